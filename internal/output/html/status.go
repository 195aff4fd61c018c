package html

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"time"

	"whrecon/internal/monitor/status"
	"whrecon/internal/output/format"
	"whrecon/internal/output/overview"
)

//go:embed templates/status.css
var statusStyle string

// unfolded is how many lines a group may have and still start open. The worst group always does.
const unfolded = 50

var stateMeanings = map[status.State]string{
	status.NotChecked: "Nothing is known of the latest hours, so any loss may be hidden.",
	status.Alerting:   "An incident is open.",
	status.Silent:     "Neither side has an event in the last day.",
	status.Muted:      "An incident is open, and someone has muted it.",
	status.Differs:    "The last day has findings, but no incident.",
	status.Open:       "The last day has no loss so far, but some events are late or on their way.",
	status.OK:         "The checked hours of the last day have no finding.",
}

type statusPage struct {
	Style  template.CSS
	Policy string

	When, Title, Tally, Tone, Mark string
	// Weeks name the first day of each week of the calendars.
	Weeks  []string
	Groups []statusGroup
}

type statusGroup struct {
	State                status.State
	Name, Count, Meaning string
	Open                 bool
	Lines                []statusLine
}

type statusLine struct {
	Pair, Value, Checked string
	Whole                bool
	Notes                []string
	Spans                []statusSpan
	Days                 []calendarDay
	Trend                trend
}

type statusSpan struct {
	Name, Complete string
	Lost           []string
}

// WriteStatus writes a status, read with its trends, as one page that loads nothing and runs nothing.
func WriteStatus(w io.Writer, r *status.Report) error {
	style, counts, zone := styleSheet+statusStyle, overview.Counts(r), overview.Zone(r)
	page := statusPage{Style: template.CSS(style), Policy: policyFor(style), When: overview.When(r), Tally: overview.Tally(counts), Weeks: weekLabels(r)}
	page.headline(counts)
	var splitPairs []statusLine
	byState := map[status.State][]statusLine{}
	for _, line := range overview.Lines(r) {
		if line.Values != nil && line.Values[line.State] > 0 && line.Incident == nil {
			splitPairs = append(splitPairs, newStatusLine(line, zone))
		} else {
			byState[line.State] = append(byState[line.State], newStatusLine(line, zone))
		}
	}
	for _, state := range status.States {
		if lines := byState[state]; len(lines) > 0 {
			page.Groups = append(page.Groups, statusGroup{
				State: state, Name: stateName(state), Count: format.Count(uint64(len(lines))), Meaning: stateMeanings[state],
				Open: len(page.Groups) == 0 || len(lines) <= unfolded, Lines: lines,
			})
		}
	}
	if len(splitPairs) > 0 {
		totals := statusGroup{State: "totals", Name: "Totals", Meaning: "All values of a split pair together.", Open: true, Lines: splitPairs}
		page.Groups = append([]statusGroup{totals}, page.Groups...)
	}
	if err := templates().ExecuteTemplate(w, "status.html", page); err != nil {
		return fmt.Errorf("drawing the status page: %w", err)
	}
	return nil
}

func stateName(state status.State) string {
	if state == status.OK {
		return "OK"
	}
	return capital(format.Words(state))
}

func (p *statusPage) headline(counts map[status.State]int) {
	all := 0
	for _, n := range counts {
		all += n
	}
	switch urgent := uint64(counts[status.NotChecked] + counts[status.Alerting] + counts[status.Silent]); {
	case urgent > 0:
		p.Tone, p.Mark = "differs", "!"
		p.Title = fmt.Sprintf("%s of %s %s attention", format.Count(urgent), format.Count(uint64(all)), format.Plural(urgent, "needs", "need"))
	case counts[status.OK] < all:
		p.Tone, p.Mark, p.Title = "open", "…", "Nothing is alerting, but not all is complete"
	default:
		p.Tone, p.Mark, p.Title = "match", "✓", "No finding in the last day's checked hours"
	}
}

func newStatusLine(line overview.Line, zone *time.Location) statusLine {
	shown := statusLine{Pair: line.Pair, Value: line.Value, Whole: line.Values != nil, Checked: line.Checked(zone), Notes: line.Notes(zone)}
	span := func(name string, s status.Span) statusSpan {
		amounts, rest := format.Cut(line.Amounts(s), 3)
		if rest > 0 {
			amounts = append(amounts, format.AndMore(rest))
		}
		if len(amounts) > 0 {
			amounts[0] = "lost " + amounts[0]
		}
		return statusSpan{name, cmp.Or(line.Complete(s), "–"), amounts}
	}
	shown.Spans = []statusSpan{span("Last day", line.Day), span("Last week", line.Week)}
	if line.Trend != nil {
		shown.Days, shown.Trend = calendarOf(line), trendOf(line)
	}
	return shown
}
