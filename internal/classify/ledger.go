package classify

import (
	"maps"
	"slices"

	"whrecon/internal/recon"
)

// LedgerBuilder collects the unmatched rows, which come from the IDs, and then holds them
// against the totals, which come from the aggregates.
type LedgerBuilder struct {
	rules   *recon.Rules
	entries map[entry]*recon.RowSum
}

type entry struct {
	hour  recon.Hour
	side  recon.Side
	class recon.Class
}

// NewLedgerBuilder returns an empty ledger.
func NewLedgerBuilder(rules *recon.Rules) *LedgerBuilder {
	return &LedgerBuilder{rules, map[entry]*recon.RowSum{}}
}

func (b *LedgerBuilder) sumOf(e entry) *recon.RowSum {
	h := b.entries[e]
	if h == nil {
		h = &recon.RowSum{Money: recon.Money{}}
		b.entries[e] = h
	}
	return h
}

// Add records unmatched rows that the warehouse has summed.
func (b *LedgerBuilder) Add(hour recon.Hour, side recon.Side, class recon.Class, rows recon.RowSum) {
	b.sumOf(entry{hour, side, class}).Add(rows)
}

// AddRow records the unmatched row of a classified event.
func (b *LedgerBuilder) AddRow(hour recon.Hour, l UnmatchedRow) {
	h := b.sumOf(entry{hour, l.Side, l.Class})
	h.Fingerprint += recon.Fingerprint(l.Row.Hash * l.Copies)
	addCopies(h, b.rules, l.Row, l.Copies)
}

// MoveRow puts an unmatched row that has been entered into another class.
func (b *LedgerBuilder) MoveRow(hour recon.Hour, l UnmatchedRow, to recon.Class) {
	b.RemoveRow(hour, l)
	l.Class = to
	b.AddRow(hour, l)
}

// RemoveRow takes out an unmatched row that has been entered.
func (b *LedgerBuilder) RemoveRow(hour recon.Hour, l UnmatchedRow) {
	from := entry{hour, l.Side, l.Class}
	h := b.sumOf(from)
	h.Rows -= l.Copies
	h.Fingerprint -= recon.Fingerprint(l.Row.Hash * l.Copies)
	h.Money.Add(l.Row.Currency, l.Row.AmountOf(l.Copies).Neg())
	h.Custom.AddAll(b.rules.CustomMoneyOf(l.Row, -int64(l.Copies)))
	if h.Rows == 0 {
		delete(b.entries, from)
	}
}

// Keep forgets the unmatched rows of every class but one.
func (b *LedgerBuilder) Keep(class recon.Class) {
	maps.DeleteFunc(b.entries, func(e entry, _ *recon.RowSum) bool { return e.class != class })
}

// InFlight returns the sender's rows in flight in one hour.
func (b *LedgerBuilder) InFlight(hour recon.Hour) uint64 {
	if h := b.entries[entry{hour, recon.Sender, recon.ClassInFlight}]; h != nil {
		return h.Rows
	}
	return 0
}

// scales gives each hour's equation, with no subtraction: a side's rows and the other
// side's unmatched rows come to the same on both.
func (b *LedgerBuilder) scales(totals recon.Sides[recon.HourlyTotals]) map[recon.Hour]*recon.Sides[recon.RowSum] {
	scales := map[recon.Hour]*recon.Sides[recon.RowSum]{}
	weigh := func(hour recon.Hour, side recon.Side, rows recon.RowSum) {
		if scales[hour] == nil {
			scales[hour] = &recon.Sides[recon.RowSum]{}
		}
		scales[hour].Of(side).Add(rows)
	}
	for _, side := range recon.BothSides {
		for hour, t := range *totals.Of(side) {
			weigh(hour, side, t.RowSum)
		}
	}
	for e, rows := range b.entries {
		weigh(e.hour, e.side.Other(), *rows)
	}
	return scales
}

// Unexplained marks the hours in which the unmatched rows do not account for all, the fingerprint included.
// It is stricter than Balance, which lets a replacing side's fingerprint pass.
func (b *LedgerBuilder) Unexplained(totals recon.Sides[recon.HourlyTotals]) map[recon.Hour]bool {
	off := map[recon.Hour]bool{}
	for hour, s := range b.scales(totals) {
		off[hour] = s.Sender.Fingerprint != s.Receiver.Fingerprint || b.imbalance(s.Sender, s.Receiver) > 0
	}
	return off
}

// Balance returns the ledger and the hours in which it is off.
func (b *LedgerBuilder) Balance(totals recon.Sides[recon.HourlyTotals]) (recon.Ledger, []recon.Hour) {
	var all, unmatched recon.Sides[recon.RowSum]
	lines := map[recon.Class]*recon.Sides[recon.RowSum]{}
	for _, side := range recon.BothSides {
		for _, t := range *totals.Of(side) {
			all.Of(side).Add(t.RowSum)
		}
	}
	for e, rows := range b.entries {
		unmatched.Of(e.side).Add(*rows)
		if lines[e.class] == nil {
			lines[e.class] = &recon.Sides[recon.RowSum]{}
		}
		lines[e.class].Of(e.side).Add(*rows)
	}

	ledger := recon.Ledger{Totals: b.sums(all), Unmatched: b.sums(unmatched), Lines: []recon.LedgerLine{}, MoneyChecked: b.rules.MoneyComparable()}
	for _, class := range recon.AllClasses {
		if line := lines[class]; line != nil {
			ledger.Lines = append(ledger.Lines, recon.LedgerLine{Class: class, Sides: b.sums(*line)})
		}
	}
	if line := lines[recon.ClassTolerated]; line != nil {
		ledger.Tolerated = difference(b.sums(*line))
	}
	var off []recon.Hour
	scales := b.scales(totals)
	for _, hour := range slices.Sorted(maps.Keys(scales)) {
		if by := b.imbalance(scales[hour].Sender, scales[hour].Receiver); by > 0 {
			ledger.Unexplained += by
			off = append(off, hour)
		}
	}
	return ledger, off
}

// checksFingerprints is false with a replacing side. A status update there changes a
// row that no cutoff can hide, and so the fingerprint, but neither the rows nor the money.
func (b *LedgerBuilder) checksFingerprints() bool {
	return !b.rules.Final.Sender && !b.rules.Final.Receiver
}

func (b *LedgerBuilder) imbalance(x, y recon.RowSum) uint64 {
	if x.Rows != y.Rows {
		return max(x.Rows, y.Rows) - min(x.Rows, y.Rows)
	}
	if x.Fingerprint != y.Fingerprint && b.checksFingerprints() {
		return 1
	}
	if b.rules.MoneyComparable() && !x.Money.Equal(y.Money) {
		return 1
	}
	if slices.ContainsFunc(b.rules.LedgerMoney(), func(role recon.Role) bool { return !x.Custom[role].Equal(y.Custom[role]) }) {
		return 1
	}
	return 0
}

func (b *LedgerBuilder) sums(h recon.Sides[recon.RowSum]) recon.Sides[recon.Sum] {
	sum := func(h recon.RowSum) recon.Sum {
		s := recon.Sum{Rows: h.Rows, AmountMinor: recon.Money{}, CustomMinor: h.Custom.Only(b.rules.LedgerMoney())}
		if b.rules.MoneyComparable() {
			s.AmountMinor.AddAll(h.Money)
		}
		return s
	}
	return recon.Sides[recon.Sum]{Sender: sum(h.Sender), Receiver: sum(h.Receiver)}
}

// difference is the receiver's money minus the sender's, for rows that are on both sides.
func difference(line recon.Sides[recon.Sum]) *recon.Sum {
	net := line.Receiver
	for code, minor := range line.Sender.AmountMinor {
		net.AmountMinor.Add(code, minor.Neg())
	}
	for role, money := range line.Sender.CustomMinor {
		for code, minor := range money {
			net.CustomMinor.Add(role, code, minor.Neg())
		}
	}
	return &net
}
