package ladder

import (
	"hash/maphash"
	"slices"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// move is what an event adds to one part of a line's bridge.
type move struct {
	line report.LineKey
	part report.BridgePart
	report.EventSum
	tolerated bool
	// copy is the row of a duplicate.
	copy *recon.Row
}

func (m move) disputed() bool { return m.part != report.BridgeInFlight && !m.tolerated }

func (m move) entry() report.BridgeEntry {
	return report.BridgeEntry{Currency: m.line.Currency, Status: m.line.Status, Part: m.part, EventSum: m.EventSum}
}

// bridge leads from where the sender has an event to where the receiver has it.
func (b *books) bridge(e *examinedEvent, sides recon.Sides[*booking]) (moves []move) {
	sent, received := sides.Sender, sides.Receiver
	both := sent.counts() && received.counts()
	if both && sent.line == received.line && sent.current().Amount.Decimal.Equal(received.current().Amount.Decimal) {
		return nil
	}
	part := b.reason(e, sent, received)
	if sent.counts() && part != report.BridgeAmount {
		moves = append(moves, move{line: sent.line, part: part, EventSum: report.EventSum{Events: -1, Minor: sent.current().Amount.Decimal.Neg()}})
	}
	switch {
	case !received.counts():
		return moves
	case part == report.BridgeStatus:
		// It changes lines at the sender's amount, so that statuses add up to nothing and a changed amount shows as one.
		moves = append(moves, move{line: received.line, part: part, EventSum: report.EventSum{Events: 1, Minor: sent.current().Amount.Decimal}})
	case part != report.BridgeAmount:
		return append(moves, move{line: received.line, part: part, EventSum: report.EventSum{Events: 1, Minor: received.current().Amount.Decimal}})
	}
	if change := received.current().Amount.Decimal.Sub(sent.current().Amount.Decimal); !change.IsZero() {
		moves = append(moves, move{
			line: received.line, part: report.BridgeAmount, EventSum: report.EventSum{Minor: change},
			tolerated: b.Rules.Tolerates(recon.AmountMinor, sent.current(), received.current()),
		})
	}
	return moves
}

// reason gives the first part that fits an event which the sides do not have alike.
func (b *books) reason(e *examinedEvent, sent, received *booking) report.BridgePart {
	switch {
	case b.isInFlight(e, sent, received):
		return report.BridgeInFlight
	case sent == nil && b.twins[maphash.String(b.seed, e.ID)], e.found.Is(recon.Rekeyed):
		return report.BridgeOtherID
	case sent == nil:
		return report.BridgeExtra
	case e.found.Is(recon.Missing):
		return report.BridgeMissing
	case received == nil:
		return report.BridgeUnproven
	case sent.line.Value != received.line.Value || sent.current().Selected != received.current().Selected:
		return report.BridgeOtherValue
	case sent.inWindow != received.inWindow && b.Window.Contains(sent.at) && b.Window.Contains(received.at):
		// One side has it in an hour that is not closed yet.
		return report.BridgeInFlight
	case sent.inWindow != received.inWindow:
		return report.BridgeOtherPeriod
	case sent.line.Currency != received.line.Currency:
		return report.BridgeCurrency
	case sent.line.Status != received.line.Status:
		return report.BridgeStatus
	default:
		return report.BridgeAmount
	}
}

// isInFlight reports whether the sides differ only because a state is still on its way.
func (b *books) isInFlight(e *examinedEvent, sent, received *booking) bool {
	f := &e.found
	if len(f.Lost) > 0 || f.Extra != nil || f.Mismatch != nil || len(f.Changes) > 0 {
		return false
	}
	landed := func(own *booking, all []recon.Row) bool {
		return own == nil && len(all) > 0 || own != nil && len(own.rows) < len(all)
	}
	if e.arrived || landed(sent, e.Rows.Sender) || landed(received, e.Rows.Receiver) {
		return true
	}
	if sent == nil || !b.View.Recent(sent.current()) {
		return false
	}
	return received == nil || b.Rules.CompareVersions(sent.current(), received.current()) != 0 ||
		sent.line.Status != received.line.Status || len(b.Rules.ChangedFields(sent.current(), received.current())) > 0
}

// surplus gives the receiver's further copies of an event's current state, which it would pay too.
// They are in the event's window, whenever they came.
func (b *books) surplus(e *examinedEvent, received *booking) (moves []move) {
	if received == nil || !received.inWindow {
		return nil
	}
	var left uint64
	for _, repeat := range e.found.Repeats {
		if repeat.Side == recon.Receiver {
			left += repeat.Copies - 1
		}
	}
	current := received.current()
	for i := range slices.Backward(received.rows) {
		row := &received.rows[i]
		if b.Rules.CompareVersions(row, current) != 0 || b.Rules.Unversioned() && row.Status != current.Status {
			break
		}
		copies := row.Copies
		if row == current {
			copies--
		}
		copies = min(copies, left)
		left -= copies
		if copies > 0 && row.Selected {
			moves = append(moves, move{
				line: b.lineOf(row), part: report.BridgeDuplicate, EventSum: report.EventSum{Events: int64(copies), Minor: row.AmountOf(copies)}, copy: row,
			})
		}
	}
	return moves
}
