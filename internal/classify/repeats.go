package classify

import (
	"whrecon/internal/recon"
)

// slot identifies the copies of one version on one side.
type slot struct {
	version recon.Version
	content uint64
	// visit tells apart the times at which an event with no version had the same content.
	visit uint64
}

// slotOf gives states that have no version a slot for each content. A version
// of the receiver's own only orders its rows: a second copy gets a new one too.
func (j Classifier) slotOf(side recon.Side, row *recon.Row) slot {
	if j.Rules.OrdersByArrival(side) || side == recon.Receiver && j.Rules.Unversioned() {
		return slot{content: row.Hash}
	}
	return slot{version: row.Version}
}

// repeats lists the versions that one side's rows hold more than once. With no
// shared version, the rows that were sent say how many states the receiver may hold.
func (j Classifier) repeats(side recon.Side, rows, sent []recon.Row) []recon.Repeat {
	if len(rows) == 0 || len(rows) == 1 && rows[0].Copies == 1 {
		return nil
	}
	groupOf := map[slot]int{}
	var groups [][]*recon.Row
	for i, s := range j.slots(side, rows, sent) {
		if _, seen := groupOf[s]; !seen {
			groupOf[s] = len(groups)
			groups = append(groups, nil)
		}
		groups[groupOf[s]] = append(groups[groupOf[s]], &rows[i])
	}
	var repeats []recon.Repeat
	for _, copies := range groups {
		if len(copies) > 1 || copies[0].Copies > 1 {
			repeats = append(repeats, j.newRepeat(side, copies))
		}
	}
	return repeats
}

// slots gives each row its slot.
func (j Classifier) slots(side recon.Side, rows, sent []recon.Row) []slot {
	slots := make([]slot, len(rows))
	for i := range rows {
		slots[i] = j.slotOf(side, &rows[i])
	}
	if !j.Rules.Unversioned() {
		return slots
	}
	if side == recon.Receiver {
		j.fitToSentStates(slots, rows, sent)
	}
	// Nothing can order the contents that tie for the latest state, so they are differing copies of one version.
	tied := recon.CopiesByContent(j.currentCopies(side, rows))
	for i := 0; len(tied) > 1 && i < len(rows); i++ {
		if tied[rows[i].Hash] > 0 && slots[i].content != 0 {
			slots[i] = slots[len(rows)-1]
		}
	}
	return slots
}

func (j Classifier) newRepeat(side recon.Side, copies []*recon.Row) recon.Repeat {
	repeat := recon.Repeat{Side: side, Version: copies[0].Version, Surplus: recon.Money{}}
	contents := map[uint64]bool{}
	for i, row := range copies {
		contents[row.Hash] = true
		repeat.Copies += row.Copies
		surplus := row.Copies
		if i == 0 {
			surplus--
		}
		if surplus > 0 {
			repeat.Surplus.Add(row.Currency, row.AmountOf(surplus))
			repeat.CustomSurplus.AddAll(j.Rules.CustomMoneyOf(row, int64(surplus)))
		}
	}
	repeat.Payloads = uint64(len(contents))
	return repeat
}
