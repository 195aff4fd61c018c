package report

import (
	"slices"

	"whrecon/internal/recon"
)

// OtherPeriod sums the events that both sides have, but book in different windows.
type OtherPeriod struct {
	Events uint64 `json:"events"`
	// Sides has what these events add to each side's totals of events.
	recon.Sides[recon.EventSum]
	// LedgerLines has the part of each of the ledger's lines that is due to these events.
	LedgerLines []recon.LedgerLine `json:"ledger_lines"`
}

func noOtherPeriod() OtherPeriod {
	return OtherPeriod{
		Sides:       recon.Sides[recon.EventSum]{Sender: recon.EventSum{AmountMinor: recon.Money{}}, Receiver: recon.EventSum{AmountMinor: recon.Money{}}},
		LedgerLines: []recon.LedgerLine{},
	}
}

func (s *Summary) addOtherPeriod(event *recon.OtherPeriod) {
	all := &s.report.OtherPeriod
	all.Events++
	var states recon.Sides[*recon.Row]
	*states.Of(event.Side), *states.Of(event.Side.Other()) = event.Rows.Of(event.Side), event.Earlier
	for _, side := range recon.BothSides {
		if state := *states.Of(side); state != nil {
			sum := all.Of(side)
			sum.Events++
			s.addMoney(sum.AmountMinor, &sum.CustomMinor, state, 1)
		}
	}
}

// AddOtherPeriodRow counts some copies of a row that the ledger has in a class because of its event's period.
func (s *Summary) AddOtherPeriodRow(side recon.Side, class recon.Class, row *recon.Row, copies uint64) {
	lines := &s.report.OtherPeriod.LedgerLines
	i := slices.IndexFunc(*lines, func(line recon.LedgerLine) bool { return line.Class == class })
	if i < 0 {
		line := recon.LedgerLine{Class: class}
		line.Sender.AmountMinor, line.Receiver.AmountMinor = recon.Money{}, recon.Money{}
		i, *lines = len(*lines), append(*lines, line)
	}
	sum := (*lines)[i].Of(side)
	sum.Rows += copies
	s.addMoney(sum.AmountMinor, &sum.CustomMinor, row, copies)
}

func (s *Summary) addMoney(amount recon.Money, custom *recon.CustomMoney, row *recon.Row, copies uint64) {
	amount.Add(row.Currency, row.AmountOf(copies))
	rules := recon.Rules{CustomMoney: s.report.CustomMoney, Exponents: s.report.Exponents}
	custom.AddAll(rules.CustomMoneyOf(row, int64(copies)))
}
