package terminal

import (
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"whrecon/internal/monitor/history"
	"whrecon/internal/monitor/notify"
	"whrecon/internal/output"
	"whrecon/internal/output/format"
	"whrecon/internal/output/incidents"
	"whrecon/internal/recon"
)

// News prints a message as the job announces it.
func (t Printer) News(w io.Writer, message notify.Message) error {
	p := &page{colour: t.Colour}
	heading := map[notify.Event]style{notify.Opened: red, notify.Grew: red, notify.Changed: red, notify.Ended: yellow, notify.Recovered: green}[message.Event]
	p.WriteString(p.paint(heading, message.Title) + "\n")
	p.facts(message.Lines)
	p.WriteByte('\n')
	return p.writeTo(w)
}

func (p *page) facts(lines []notify.Line) {
	for i, line := range lines {
		if i > 0 && lines[i-1].Label == line.Label {
			line.Label = ""
		}
		if line.Code {
			p.continued(bold, line.Label, []string{p.paint(cyan, line.Text)})
		} else {
			p.continued(bold, line.Label, format.Wrap(line.Text))
		}
	}
}

func incidentState(s incidents.View) (string, style) {
	switch {
	case !s.ClosedAt.IsZero():
		return "closed", yellow
	case !s.Alerting:
		return "recovered", green
	case s.Mute != nil:
		return "muted", yellow
	default:
		return "alerting", red
	}
}

// Incident prints all that is known of one.
func (t Printer) Incident(w io.Writer, d incidents.Formatter, incident history.Incident) error {
	p, s := &page{colour: t.Colour}, d.View(incident)
	state, colour := incidentState(s)
	p.continued(colour, strings.ToUpper(state), format.Wrap(fmt.Sprintf("%s, incident %s: %s", s.Owner(), s.ID, s.Headline())))
	lines := s.Facts()
	add := func(label, text string) {
		if text != "" {
			lines = append(lines, notify.Line{Label: label, Text: format.Escape(text)})
		}
	}
	if s.Export != nil {
		add("Segments", s.SegmentNames(format.BodyWidth))
	}
	seen := "opened at " + s.Clock.Full(s.OpenedAt)
	if !s.Alerting {
		seen += ", " + state + " at " + s.Clock.Full(recon.Latest(s.RecoveredAt, s.ClosedAt))
	}
	add("Noticed", seen)
	if s.Mute != nil {
		add("Muted", "until "+s.Clock.Full(s.Mute.Until)+": "+s.Mute.Reason)
	}
	if s.Note != nil {
		add("Confirmed", s.Note.Cause)
		add("Safeguard", s.Note.Safeguard)
	}
	p.facts(lines)
	if s.Note == nil {
		note := append(s.IncidentCommand("incidents", "note", s.Pair, s.ID), "--cause", "TEXT", "--safeguard", "TEXT")
		p.section(bold, "Next", p.suggestions([]output.Suggestion{{Purpose: "Record the cause, and how you will prevent it", Command: note}}))
	}
	return p.writeTo(w)
}

// Incidents prints a table, given each pair's formatter.
func (t Printer) Incidents(w io.Writer, formatters map[string]incidents.Formatter, list *history.Incidents) error {
	p := &page{colour: t.Colour}
	if len(list.Incidents) == 0 {
		p.WriteString("No incidents.\n")
		return p.writeTo(w)
	}
	rows := [][]string{{"Pair", "Incident", "State", "When", "Affected", "Peak", "At stake", "Segments", "Cause"}}
	for _, incident := range list.Incidents {
		s := formatters[incident.Pair].View(incident)
		state, colour := incidentState(s)
		rows = append(rows, []string{
			s.Owner(), s.ID, p.paint(colour, state), s.Clock.Between(s.Start, s.End), format.Count(s.Affected), format.Count(s.PeakAffected),
			s.FewAmounts(s.AtStake), s.SegmentNames(incidents.ListedWidth), ansi.Truncate(s.LeadingCause(), incidents.ListedWidth, "…"),
		})
	}
	p.table("llllrrlll", rows)
	if list.Older > 0 {
		p.WriteString(p.paint(faint, fmt.Sprintf("and %s older; --all lists them", format.Count(list.Older))) + "\n")
	}
	return p.writeTo(w)
}
