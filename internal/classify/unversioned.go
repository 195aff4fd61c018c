package classify

import (
	"slices"

	"whrecon/internal/recon"
)

// This file holds the rules for a pair with no shared version. An event's rows
// are then a history only where they read as one: each earlier row is either an
// earlier state, which the other side need not keep, or a payment of its own.

// state is one of the sender's rows, with its retries folded into it.
type state struct {
	*recon.Row
	// superseded is false for the current state, and for a row that later ones do not replace.
	superseded bool
}

// sentStates reads the sender's rows, oldest first, as a history.
func sentStates(rows []recon.Row) []state {
	var states []state
	for i := range rows {
		if i+1 == len(rows) || !isRetry(&rows[i], &rows[i+1]) {
			states = append(states, state{Row: &rows[i]})
		}
	}
	// A table that gives an update its event's time gives another time only to another event.
	keepsTime := false
	for i := 1; i < len(states); i++ {
		keepsTime = keepsTime || states[i-1].OccurredAt.Equal(states[i].OccurredAt)
	}
	nextWithStatus := map[string]*recon.Row{}
	for i := len(states) - 2; i >= 0; i-- {
		row, next := states[i].Row, states[i+1].Row
		nextWithStatus[next.Status] = next
		again := nextWithStatus[row.Status]
		switch {
		case row.Version != next.Version && row.Version.Kind != recon.TimeVersion:
			states[i].superseded = true // the sender numbers its states
		case recon.DifferentClicks(row, next):
		case row.OccurredAt.Equal(next.OccurredAt):
			states[i].superseded = true
		default:
			states[i].superseded = row.Status != next.Status && (!keepsTime || again == nil)
		}
	}
	return states
}

// isRetry reports whether the next row only repeats a row. The hash leaves out a time that is not compared.
func isRetry(row, next *recon.Row) bool {
	return row.Hash == next.Hash && row.Version == next.Version && (row.PayloadHash != "" || row.OccurredAt.Equal(next.OccurredAt))
}

func (j Classifier) sameAmount(a, b *recon.Row) bool {
	return a.Currency == b.Currency && a.Amount.Valid == b.Amount.Valid &&
		(a.Amount.Decimal.Equal(b.Amount.Decimal) || j.Rules.Tolerates(recon.AmountMinor, a, b))
}

func (j Classifier) sameMoney(a, b *recon.Row) bool {
	return j.sameAmount(a, b) && !slices.ContainsFunc(j.Rules.CustomMoney, func(role recon.Role) bool {
		return a.Text(role) != b.Text(role) && !j.Rules.Tolerates(role, a, b)
	})
}

// timesSent counts the states that have each content.
func timesSent(states []state) map[uint64]uint64 {
	times := make(map[uint64]uint64, len(states))
	for _, s := range states {
		times[s.Hash]++
	}
	return times
}

// fitToSentStates lets the receiver hold a content as often as the sender had it,
// and makes a row that is no earlier state a copy of the row beside it.
func (j Classifier) fitToSentStates(slots []slot, received, sent []recon.Row) {
	times, seen := timesSent(sentStates(sent)), map[uint64]uint64{}
	for i := range received {
		hash := received[i].Hash
		slots[i].visit = min(seen[hash], max(times[hash], 1)-1)
		seen[hash]++
	}
	for i := len(received) - 2; i >= 0; i-- {
		if times[received[i].Hash] == 0 && !j.isEarlierState(&received[i], &received[i+1]) {
			slots[i] = slots[i+1]
		}
	}
	for i := 1; i < len(received); i++ {
		if times[received[i].Hash] == 0 && slots[i-1] != slots[i] && !j.isEarlierState(&received[i-1], &received[i]) {
			joinSlots(slots[i:], slots[i-1])
		}
	}
}

// joinSlots gives the first row, and its copies that follow it, another slot.
func joinSlots(slots []slot, to slot) {
	from := slots[0]
	for i := 0; i < len(slots) && slots[i] == from; i++ {
		slots[i] = to
	}
}

// isEarlierState reports whether a receiver's row that the sender does not have
// can be a state that the sender has since overwritten.
func (j Classifier) isEarlierState(row, next *recon.Row) bool {
	if recon.DifferentClicks(row, next) {
		return false
	}
	// A time that is not compared may be the arrival's, which every row has anew.
	sameEvent := row.OccurredAt.Equal(next.OccurredAt) || !j.Rules.Compared.Has(recon.OccurredAt) && j.Rules.Final.Sender
	return row.Status != next.Status || sameEvent && !j.sameMoney(row, next)
}

// stateIndex returns the index of the state that a receiver's row holds, or −1.
func (j Classifier) stateIndex(states []state, row *recon.Row) int {
	sameState := func(sent *recon.Row) bool {
		return j.Rules.Compared.Has(recon.Status) && sent.Status == row.Status && (!j.Rules.MoneyComparable() || j.sameAmount(sent, row))
	}
	// A row that differs in another field is still at its state.
	for _, holds := range []func(*recon.Row) bool{func(sent *recon.Row) bool { return sent.Hash == row.Hash }, sameState} {
		for i, s := range slices.Backward(states) {
			if holds(s.Row) {
				return i
			}
		}
	}
	return -1
}

// compareUnversioned compares the current states, and then the rows that no later one replaces.
func (j Classifier) compareUnversioned(f *recon.Finding, sender, receiver []recon.Row) {
	if len(sender) == 0 {
		return // all that the sender keeps is in flight
	}
	states, held := sentStates(sender), recon.CopiesByContent(receiver)
	current := recon.Sides[[]recon.Row]{Sender: j.currentCopies(recon.Sender, sender), Receiver: j.currentCopies(recon.Receiver, receiver)}
	rows := recon.Sides[recon.Row]{Sender: *recon.LastRow(sender), Receiver: *recon.LastRow(receiver)}
	at := j.stateIndex(states, &rows.Receiver)
	behind := at >= 0 && recon.CompareStates(states[at].Row, &current.Sender[0]) < 0 && len(recon.CopiesByContent(current.Receiver)) == 1
	switch arrived := held[rows.Sender.Hash] >= timesSent(states)[rows.Sender.Hash]; {
	case behind && !states[at].superseded && states[at].Hash == rows.Receiver.Hash:
		// Separate payments may arrive in any order. Those that did not are found below.
		if held[rows.Sender.Hash] == 0 {
			f.Mismatch = &recon.Mismatch{Kind: recon.Gap, Rows: rows}
		}
	case behind && !arrived:
		f.Mismatch = &recon.Mismatch{Kind: recon.Stale, Rows: rows}
	default:
		j.compareCopies(f, current.Sender, current.Receiver)
		if len(f.Changes) > 0 {
			f.Changes[0].Latest = true
		}
	}
	// A receiver's row holds one payment, so equal payments need a row each.
	held[rows.Sender.Hash] -= min(1, held[rows.Sender.Hash])
	for _, s := range states[:len(states)-1] {
		switch {
		case s.superseded || f.Mismatch != nil || recon.CompareStates(s.Row, &current.Sender[0]) >= 0:
		case held[s.Hash] == 0:
			f.Mismatch = &recon.Mismatch{Kind: recon.Gap, Rows: recon.Sides[recon.Row]{Sender: *s.Row, Receiver: rows.Receiver}}
		default:
			held[s.Hash]--
		}
	}
}
