package terminal

import (
	"fmt"

	"whrecon/internal/output"
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
)

const (
	currenciesShown = 3
	breakdownShown  = 2
)

func (s *reportPage) totals() []string {
	sender, receiver := &s.Totals.Sender, &s.Totals.Receiver
	rows := [][]string{{"", s.paint(bold, "sender"), s.paint(bold, "receiver")}}
	mark := s.paint(red, "≠")
	if excuse := s.Excuse(); excuse != "" {
		mark = s.paint(yellow, excuse)
	}
	add := func(totals []output.Total, rest uint64) {
		for _, t := range totals {
			row := []string{t.Name, t.Sender, t.Receiver, ""}
			if t.Differs() {
				row[3] = mark
			}
			rows = append(rows, row)
		}
		if rest > 0 {
			rows = append(rows, []string{"  " + format.AndMore(rest)})
		}
	}
	count := func(name string, sent, received uint64) {
		add([]output.Total{{Name: name, Sender: format.Count(sent), Receiver: format.Count(received)}}, 0)
	}

	if s.LeadsWithEvents() {
		count("events", sender.UniqueIDs, receiver.UniqueIDs)
		for _, role := range s.MoneyRoles() {
			add(format.Cut(s.EventAmountTotals(role), currenciesShown))
		}
		// With no finding, copies are only retries.
		if s.Excuse() != "" {
			mark = ""
		}
		add(s.Defects(), 0)
		mark = ""
		add(format.Cut(s.RowDetails(), 1+currenciesShown))
	} else {
		count("rows", sender.Rows, receiver.Rows)
		if !s.hasManyCauses() {
			add(format.Cut(output.DifferingTypes(sender.ByEventType, receiver.ByEventType), breakdownShown))
		}
		count("unique IDs", sender.UniqueIDs, receiver.UniqueIDs)
		add(s.Defects(), 0)
		for _, role := range s.MoneyRoles() {
			add(format.Cut(s.AmountTotals(role), currenciesShown))
		}
	}
	if (sender.Delay != nil || receiver.Delay != nil) && !s.hasManyCauses() {
		rows = append(rows, []string{"delay p50 / p99", delay(sender.Delay), delay(receiver.Delay)})
	}
	return format.Align("lrrl", rows)
}

func delay(d *recon.Delay) string {
	if d == nil {
		return "none"
	}
	return fmt.Sprintf("%s / %s", format.ShortDuration(d.P50), format.ShortDuration(d.P99))
}
