package overview

import (
	"strings"

	"whrecon/internal/monitor/notify"
	"whrecon/internal/monitor/status"
	"whrecon/internal/output/format"
)

// Message is the daily summary, without its ID and data.
func Message(r *status.Report) notify.Message {
	m, zone := notify.Message{Event: notify.Summary, Title: "Status at " + When(r) + ": " + Tally(Counts(r))}, Zone(r)
	for _, line := range Lines(r) {
		parts := []string{format.Words(line.State)}
		parts = append(parts, line.span("day", line.Day)...)
		parts = append(parts, line.span("week", line.Week)...)
		parts = append(parts, line.Notes(zone)...)
		if !line.CheckedUntil.IsZero() {
			parts = append(parts, "checked until "+line.Checked(zone))
		}
		m.Lines = append(m.Lines, notify.Line{Label: line.Name(), Text: strings.Join(parts, "; ")})
	}
	return m
}

func (l Line) span(name string, s status.Span) []string {
	switch {
	case s.Completeness == nil:
		return nil
	case len(s.Lost) == 0:
		return []string{name + " " + l.Complete(s)}
	default:
		return []string{name + " " + l.Complete(s) + ", lost " + format.Listed("", l.Amounts(s), uint64(len(s.Lost)))}
	}
}
