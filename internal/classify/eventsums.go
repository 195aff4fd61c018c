package classify

import "whrecon/internal/recon"

// EventSums turns the totals of rows into totals of events, each at its last state in the window, with no query.
//
// An event that was not classified has the same state on both sides. So if one side has a single row for each
// such event, its rows give its money, and the classified events give the other side's difference from that.
type EventSums struct {
	// earlier sums the classified events' rows other than that state.
	earlier recon.Sides[recon.RowSum]
	// unshared sums the states that the other side may not have.
	unshared recon.Sides[recon.RowSum]
}

// Add takes in a classified event.
func (s *EventSums) Add(rules *recon.Rules, j *Result) {
	var states recon.Sides[*recon.Row]
	for _, side := range recon.BothSides {
		rows := *j.Counted.Of(side)
		*states.Of(side), _ = j.bookedState(side)
		for i := range rows {
			copies := rows[i].Copies
			if &rows[i] == *states.Of(side) {
				copies--
			}
			if copies > 0 {
				addCopies(s.earlier.Of(side), rules, &rows[i], copies)
			}
		}
	}
	// A tolerated row has its partner's hash, but its own money.
	if states.Sender != nil && states.Receiver != nil && states.Sender.Hash == states.Receiver.Hash && !rules.Tolerant() {
		return
	}
	for _, side := range recon.BothSides {
		if state := *states.Of(side); state != nil {
			addCopies(s.unshared.Of(side), rules, state, 1)
		}
	}
}

// Totals returns each side's events with their money. The money is nil if the ledger
// has no money or both sides have earlier states that were never fetched.
func (s *EventSums) Totals(ledger *recon.Ledger, events recon.Sides[uint64]) (totals recon.Sides[recon.EventSum]) {
	totals.Sender.Events, totals.Receiver.Events = events.Sender, events.Receiver
	for _, side := range recon.BothSides {
		all, earlier := *ledger.Totals.Of(side), s.earlier.Of(side)
		var unkeyed recon.Sum
		for _, line := range ledger.Lines {
			if line.Class == recon.ClassUnkeyed {
				unkeyed = *line.Of(side)
			}
		}
		if !ledger.MoneyChecked || all.Rows != unkeyed.Rows+earlier.Rows+*events.Of(side) {
			continue
		}
		own := all.Minus(unkeyed).Minus(earlier.Sum())
		other := own.Minus(s.unshared.Of(side).Sum()).Plus(s.unshared.Of(side.Other()).Sum())
		totals.Of(side).AmountMinor, totals.Of(side).CustomMinor = own.AmountMinor, own.CustomMinor
		totals.Of(side.Other()).AmountMinor, totals.Of(side.Other()).CustomMinor = other.AmountMinor, other.CustomMinor
		break
	}
	return totals
}

func addCopies(sum *recon.RowSum, rules *recon.Rules, row *recon.Row, copies uint64) {
	if sum.Money == nil {
		sum.Money = recon.Money{}
	}
	sum.Rows += copies
	sum.Money.Add(row.Currency, row.AmountOf(copies))
	sum.Custom.AddAll(rules.CustomMoneyOf(row, int64(copies)))
}
