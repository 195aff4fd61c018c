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
	add := func(totals []output.Total, rest uint64) {
		for _, t := range totals {
			mark := ""
			if t.Differs() {
				mark = s.paint(red, "≠")
			}
			rows = append(rows, []string{t.Name, t.Sender, t.Receiver, mark})
		}
		if rest > 0 {
			rows = append(rows, []string{"  " + format.AndMore(rest)})
		}
	}

	add([]output.Total{{Name: "rows", Sender: format.Count(sender.Rows), Receiver: format.Count(receiver.Rows)}}, 0)
	if !s.hasManyCauses() {
		add(format.Cut(output.DifferingTypes(sender.ByEventType, receiver.ByEventType), breakdownShown))
	}
	add([]output.Total{{Name: "unique IDs", Sender: format.Count(sender.UniqueIDs), Receiver: format.Count(receiver.UniqueIDs)}}, 0)
	add(s.Defects(), 0)
	for _, role := range s.MoneyRoles() {
		add(format.Cut(s.AmountTotals(role), currenciesShown))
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
