package classify

import (
	"slices"
	"time"

	"whrecon/internal/recon"
)

// SentRow is a sender's row with what a resend needs beyond the roles.
type SentRow struct {
	recon.Row
	// Key has the ID's parts as the sender spells them, and Fields the config's further values.
	Key, Fields []string
}

// EventState is what the tables hold now of a lost event.
type EventState struct {
	recon.Lost
	// Sent and Received have one row for each content of each version, oldest state first.
	Sent     []SentRow
	Received []recon.Row
	// Twins has some of the rows that hold it under other IDs.
	Twins []recon.Twin
	// Hidden says why the table cannot now prove that what it lacks never arrived.
	Hidden recon.Reason
	// FurtherOn is set if a later stage of the funnel has what the receiver lacks.
	FurtherOn *recon.StageEvent
	// RetryOf is an earlier event of the sender's that has the same payload and did not arrive either.
	RetryOf string
	// SentToOthers says that the sender has the same event outside its filter too.
	SentToOthers bool
	// Delivery covers the attempts at what the receiver lacks.
	Delivery recon.Delivery
}

// Loading is the evidence on whether the receiver's table is up to date.
type Loading struct {
	// Latest is when its newest row was recorded, or else occurred. It is zero if there is none.
	Latest time.Time
	// Overdue counts the sender's later rows that have had time to show up.
	Overdue uint64
}

// SentRows returns the sender's rows without what only a resend needs.
func (s *EventState) SentRows() []recon.Row {
	rows := make([]recon.Row, len(s.Sent))
	for i := range s.Sent {
		rows[i] = s.Sent[i].Row
	}
	return rows
}

// behindAt returns the sender's earlier state at which a receiver with no shared version stands, if it does.
func (j Classifier) behindAt(s *EventState) (*recon.Row, bool) {
	var f recon.Finding
	sent := s.SentRows()
	received, _ := j.tolerate(recon.Sides[[]recon.Row]{Sender: sent, Receiver: s.Received})
	j.compareUnversioned(&f, sent, received)
	if f.Mismatch == nil || f.Mismatch.Kind != recon.Stale {
		return nil, false
	}
	states := sentStates(sent)
	return states[j.stateIndex(states, recon.LastRow(received))].Row, true
}

// Reached reports whether the receiver has the event at the state of that rank, or a later one.
// No rank means the state that the export found lacking.
func (j Classifier) Reached(s *EventState, rank recon.Version) bool {
	switch {
	case len(s.Received) == 0:
		return false
	case j.Rules.Compared.Has(recon.StatusVersion):
		return !j.Rules.Newer(rank, recon.LastRow(s.Received).Version)
	case !j.Rules.Unversioned():
		return true
	}
	at, behind := j.behindAt(s)
	if rank.Kind == recon.NoVersion {
		return !behind || !s.Stale
	}
	return !behind || !j.Rules.Newer(rank, at.Rank())
}

// Unreceived returns the sender's versions that the receiver has not reached,
// lowest first, each as the copy recorded last.
func (j Classifier) Unreceived(s *EventState) []SentRow {
	var rows []SentRow
	for i, row := range s.Sent {
		if (i+1 == len(s.Sent) || j.Rules.Newer(s.Sent[i+1].Version, row.Version)) && !j.Reached(s, row.Rank()) {
			rows = append(rows, row)
		}
	}
	return rows
}

// Conflicts reports whether the sender's copies of a version differ.
func (j Classifier) Conflicts(s *EventState, v recon.Version) bool {
	return slices.ContainsFunc(j.repeats(recon.Sender, s.SentRows(), nil), func(repeat recon.Repeat) bool {
		return repeat.Payloads > 1 && repeat.Version == v
	})
}

// Doubled reports whether the receiver holds more than once what it lacked at the export.
func (j Classifier) Doubled(s *EventState) bool {
	received, _ := j.tolerate(recon.Sides[[]recon.Row]{Sender: s.SentRows(), Receiver: s.Received})
	fresh := recon.FilterRows(received, func(row *recon.Row) bool {
		return !s.Stale || j.Rules.Unversioned() || j.Rules.Newer(row.Version, s.Had)
	})
	own := 0
	if len(fresh) > 0 && (!s.Stale || !j.Rules.Unversioned() || j.Reached(s, s.Version)) {
		own = 1
	}
	return len(s.Twins)+own > 1 || len(j.repeats(recon.Receiver, fresh, s.SentRows())) > 0
}
