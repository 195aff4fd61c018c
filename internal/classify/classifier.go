package classify

import (
	"cmp"
	"slices"
	"time"

	"whrecon/internal/recon"
)

// Classify decides what is wrong with the events that the ladder singles out.
type Classifier struct {
	Rules *recon.Rules
	View  *recon.View
}

// With returns a classifier for questions that need no window.
func With(rules *recon.Rules) Classifier { return Classifier{Rules: rules} }

// Result is the classifier's answer for one event.
type Result struct {
	recon.Finding
	Unmatched []UnmatchedRow
	// Counted holds each side's rows that are in its totals, and CountedRepeats
	// the versions repeated among them.
	Counted        recon.Sides[[]recon.Row]
	CountedRepeats []recon.Repeat
	// Unseen marks an event in flight of which the receiver has no row.
	Unseen bool
	// Unsettled marks a finding that rests on a row the receiver has only just
	// recorded, whose partner may still be on its way into the sender's table.
	Unsettled bool
}

// settling is how long one side's load may trail the other's unnoticed.
const settling = time.Minute

// Listed reports whether the event belongs in an export.
func (j *Result) Listed() bool { return len(j.Repeats) > 0 || j.OtherPeriod != nil || j.Count() > 0 }

// LostRows counts the rows in the sender's totals of an event that the receiver lacks.
func (j *Result) LostRows() (rows uint64) {
	for i := 0; len(j.Lost) > 0 && i < len(j.Counted.Sender); i++ {
		rows += j.Counted.Sender[i].Copies
	}
	return rows
}

// Classify weighs all the rows of one event.
func (j Classifier) Classify(event *recon.Event) Result {
	var all, beforeCutoff recon.Sides[[]recon.Row]
	var result Result
	var own ownHashes
	all.Sender, all.Receiver = OldestStateFirst(event.Rows.Sender), OldestStateFirst(event.Rows.Receiver)
	all.Receiver, own = j.tolerate(all)
	for _, side := range recon.BothSides {
		rows := *all.Of(side)
		*beforeCutoff.Of(side) = recon.FilterRows(rows, func(r *recon.Row) bool { return !j.View.Fresh(side, r) })
		counted := recon.FilterRows(rows, func(r *recon.Row) bool { return j.View.Counts(side, r) })
		*result.Counted.Of(side) = counted
		result.CountedRepeats = append(result.CountedRepeats, j.repeats(side, counted, all.Sender)...)
	}
	if len(result.Counted.Sender)+len(result.Counted.Receiver) == 0 {
		// Its ID only shares a key with that of a candidate.
		return Result{}
	}
	result.Finding = j.fewestFindings(all, beforeCutoff)
	result.ID = event.ID
	result.Unmatched = j.unmatchedRows(result.Counted, all, beforeCutoff, own)
	result.Unseen = len(all.Receiver) == 0 && slices.ContainsFunc(result.Unmatched, func(l UnmatchedRow) bool {
		return l.Class == recon.ClassInFlight
	})
	result.OtherPeriod = j.otherPeriod(&result, all)
	result.Unsettled = j.unsettled(&result.Finding, beforeCutoff.Receiver)
	j.locate(&result)
	return result
}

// OldestStateFirst returns one side's rows of an event in order, and leaves its argument alone.
func OldestStateFirst(rows []recon.Row) []recon.Row {
	if len(rows) < 2 {
		return rows
	}
	rows = slices.Clone(rows)
	slices.SortFunc(rows, func(a, b recon.Row) int { return recon.CompareStates(&a, &b) })
	return rows
}

// fewestFindings lets rows that landed during the drill clear an event but never
// give it a finding: their partners may have landed a moment too late to be read.
func (j Classifier) fewestFindings(all, beforeCutoff recon.Sides[[]recon.Row]) recon.Finding {
	best := j.compare(all)
	if len(all.Sender) == len(beforeCutoff.Sender) && len(all.Receiver) == len(beforeCutoff.Receiver) {
		return best
	}
	for _, rows := range []recon.Sides[[]recon.Row]{{Sender: all.Sender, Receiver: beforeCutoff.Receiver}, {Sender: beforeCutoff.Sender, Receiver: all.Receiver}, beforeCutoff} {
		// An ID that a side does hold is never missing or extra.
		if len(rows.Sender) == 0 && len(all.Sender) > 0 || len(rows.Receiver) == 0 && len(all.Receiver) > 0 {
			continue
		}
		if other := j.compare(rows); other.Count() < best.Count() {
			best = other
		}
	}
	return best
}

// Compare compares two sides' rows, each oldest state first.
func (j Classifier) Compare(rows recon.Sides[[]recon.Row]) recon.Finding {
	rows.Receiver, _ = j.tolerate(rows)
	return j.compare(rows)
}

func (j Classifier) compare(rows recon.Sides[[]recon.Row]) recon.Finding {
	due := j.due(rows)
	f := recon.Finding{Repeats: append(j.repeats(recon.Sender, due, nil), j.repeats(recon.Receiver, rows.Receiver, rows.Sender)...)}
	switch {
	case len(due) > 0:
		f.Current = *recon.LastRow(due)
	case len(rows.Sender) > 0:
		f.Current = *recon.LastRow(rows.Sender)
	default:
		f.Current = *recon.LastRow(rows.Receiver)
		f.Extra = recon.LastRow(rows.Receiver)
		return f
	}
	switch {
	case len(rows.Receiver) == 0:
		f.Lost = j.lostVersions(due)
	case j.replacedDuringDrill(rows):
	case j.Rules.Unversioned():
		j.compareUnversioned(&f, due, rows.Receiver)
	case j.Rules.Mode == recon.Current:
		j.compareCurrent(&f, due, rows.Receiver)
	default:
		j.compareHistory(&f, due, rows.Receiver)
	}
	return f
}

// due returns the sender's rows that are not in flight.
func (j Classifier) due(rows recon.Sides[[]recon.Row]) []recon.Row {
	arrived := j.arrivalsOf(rows)
	return recon.FilterRows(rows.Sender, func(r *recon.Row) bool { return !j.inFlight(r, arrived) })
}

// arrivals is what the receiver has of an event.
type arrivals struct {
	rows []recon.Row
	// caughtUp is, without versions, the last of the sender's rows that is like the receiver's own last.
	caughtUp *recon.Row
}

func (j Classifier) arrivalsOf(rows recon.Sides[[]recon.Row]) arrivals {
	arrived := arrivals{rows: rows.Receiver}
	for i := 0; len(rows.Receiver) > 0 && j.Rules.Unversioned() && i < len(rows.Sender); i++ {
		if rows.Sender[i].Hash == recon.LastRow(rows.Receiver).Hash {
			arrived.caughtUp = &rows.Sender[i]
		}
	}
	return arrived
}

// inFlight reports whether a sender's row is recent and has not arrived.
func (j Classifier) inFlight(row *recon.Row, arrived arrivals) bool {
	switch {
	case !j.View.Recent(row):
		return false
	case len(arrived.rows) == 0:
		return true
	case j.Rules.Mode == recon.History:
		return !j.holdsVersion(arrived.rows, row)
	case j.Rules.Unversioned():
		return arrived.caughtUp == nil || !j.notAfter(row, arrived.caughtUp)
	default:
		return j.Rules.CompareVersions(row, recon.LastRow(arrived.rows)) > 0
	}
}

func (j Classifier) notAfter(a, b *recon.Row) bool {
	return cmp.Or(a.Version.Compare(b.Version), a.RecordedAt.Compare(b.RecordedAt)) <= 0
}

// replacedDuringDrill reports whether the receiver's state was overwritten
// just now by one that the sender's table does not show yet.
func (j Classifier) replacedDuringDrill(rows recon.Sides[[]recon.Row]) bool {
	state := recon.LastRow(rows.Receiver)
	if !j.Rules.Final.Receiver || !j.View.Cutoffs.Receiver.Covers(state.RecordedAt) {
		return false
	}
	if !j.View.InWindow(state) && !state.RecordedAt.After(j.View.Began) {
		return false
	}
	return j.Rules.CompareVersions(state, recon.LastRow(rows.Sender)) >= 0 && state.Hash != recon.LastRow(rows.Sender).Hash
}

// lostVersions returns one row for each version in the window: the copy
// recorded last, and only the current state where states have no version.
func (j Classifier) lostVersions(due []recon.Row) []recon.Row {
	inWindow := recon.FilterRows(due, j.View.InWindow)
	if len(inWindow) == 1 {
		return inWindow
	}
	lost := make([]recon.Row, 0, len(inWindow))
	for i := range inWindow {
		if i+1 == len(inWindow) || inWindow[i].Version != inWindow[i+1].Version {
			lost = append(lost, inWindow[i])
		}
	}
	return lost
}

func (j Classifier) unsettled(f *recon.Finding, receiver []recon.Row) bool {
	if f.Extra == nil && (f.Mismatch == nil || f.Mismatch.Kind == recon.Stale) {
		return false
	}
	young := recon.SnapshotCutoff{After: j.View.Began.Add(-settling), Until: j.View.Cutoffs.Receiver.Until}
	return slices.ContainsFunc(receiver, func(r recon.Row) bool { return young.Covers(r.RecordedAt) })
}

// locate dates a finding by the rows that are wrong: the sender's unpaired
// ones, or else the receiver's, or else (both sides alike) all of them.
func (j Classifier) locate(result *Result) {
	var first, last *recon.Row
	include := func(row *recon.Row) {
		if first == nil || row.OccurredAt.Before(first.OccurredAt) {
			first = row
		}
		if last == nil || row.OccurredAt.After(last.OccurredAt) {
			last = row
		}
	}
	for _, side := range recon.BothSides {
		located := first != nil
		for _, l := range result.Unmatched {
			if !located && l.Side == side && l.Class != recon.ClassInFlight && l.Class != recon.ClassTolerated {
				include(l.Row)
			}
		}
	}
	for _, side := range recon.BothSides {
		rows, located := *result.Counted.Of(side), first != nil
		for i := 0; !located && i < len(rows); i++ {
			include(&rows[i])
		}
	}
	result.Where, result.Last = *first, last.OccurredAt
}
