package terminal

import (
	"fmt"
	"io"
	"math"
	"strings"
	"time"

	"whrecon/internal/monitor/history"
	"whrecon/internal/output/format"
	"whrecon/internal/output/incidents"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

type mark struct {
	glyph, meaning string
	style          style
}

var (
	alertingMark = mark{"#", "alerting", red}
	lateMark     = mark{"~", "late events", yellow}
	expiredMark  = mark{",", "no longer checked", faint}
	marks        = map[report.Verdict]mark{
		report.Match:       {".", "match", green},
		report.Differs:     {"x", "findings under the thresholds", yellow},
		report.Open:        {"?", "events in flight", yellow},
		report.NoData:      {"-", "no rows", faint},
		history.NotChecked: {"!", "cannot be checked: rows expired, or no file", yellow},
	}
)

func markOf(hour history.Hour) mark {
	switch {
	case hour.Alerting:
		return alertingMark
	case hour.Unchecked != "" && hour.Verdict != history.NotChecked:
		return expiredMark
	case hour.Verdict == report.Open && hour.Late > 0:
		return lateMark
	default:
		return marks[hour.Verdict]
	}
}

// Calendar prints a line for each day, with a mark for each hour.
func (t Printer) Calendar(w io.Writer, d incidents.Formatter, calendar *history.Calendar) error {
	p := &page{colour: t.Colour}
	c := format.Clock{Zone: d.Zone}
	if calendar.CheckedUntil.IsZero() {
		fmt.Fprintf(p, "%s: no history yet; `%s` starts one\n", calendar.Pair, format.ShellCommand(d.Command("run", calendar.Pair)...))
		return p.writeTo(w)
	}
	heading := fmt.Sprintf("%s (%s): checked until %s", d.Name(calendar.Pair, calendar.Value), calendar.Timezone, c.Full(calendar.CheckedUntil))
	if calendar.VerifiedUntil.Before(calendar.CheckedUntil) {
		heading += ", with events still expected from " + c.Full(calendar.VerifiedUntil)
	}
	p.WriteString(p.paint(bold, heading) + "\n\n")
	rows := [][]string{{"Day", "0     6     12    18", "Verdict", "Sent", "Affected", "Missing", "Late", "Complete", "At stake"}}
	shown := map[mark]bool{marks[report.Match]: true, marks[report.Differs]: true, alertingMark: true}
	for _, day := range calendar.Days {
		rows = append(rows, []string{
			day.Start.In(d.Zone).Format("2006-01-02 Mon"), p.hourMarks(day), p.dayVerdict(day), format.Count(day.SenderEvents), format.Count(day.Affected),
			format.Count(day.Findings[recon.Missing]), format.Count(day.Late), completeness(day), d.FewAmounts(day.AtStake),
		})
		for _, hour := range day.Hours {
			shown[markOf(hour)] = true
		}
	}
	p.table("lllrrrrrl", rows)
	var legend []string
	for _, m := range []mark{
		marks[report.Match], marks[report.Differs], alertingMark, lateMark, marks[report.Open], marks[report.NoData], expiredMark, marks[history.NotChecked],
	} {
		if shown[m] {
			legend = append(legend, p.paint(m.style, m.glyph)+" "+m.meaning)
		}
	}
	p.WriteString("\n" + strings.Join(legend, "   ") + "   blank: no record\n")
	return p.writeTo(w)
}

func (p *page) dayVerdict(day history.Span) string {
	switch {
	case day.Verdict == history.NotChecked:
		return p.paint(yellow, format.Words(day.Verdict))
	case day.UncheckedHours > 0:
		return p.paint(faint, format.Words(day.Verdict)+", "+expiredMark.meaning)
	default:
		return p.paint(verdictStyles[day.Verdict], format.Words(day.Verdict))
	}
}

func (p *page) hourMarks(day history.Span) string {
	var line strings.Builder
	next := day.Start
	for _, hour := range day.Hours {
		m := markOf(hour)
		line.WriteString(strings.Repeat(" ", max(0, int(hour.Hour.Sub(next)/time.Hour))) + p.paint(m.style, m.glyph))
		next = hour.Hour.Add(time.Hour)
	}
	return line.String()
}

// completeness is the share of the events with no finding. It rounds down, so that 100% means all.
func completeness(day history.Span) string {
	events := max(day.SenderEvents+day.Findings[recon.Extra], day.Affected)
	switch {
	case events == 0 || day.Verdict == history.NotChecked:
		return ""
	case day.Affected == 0:
		return "100%"
	default:
		return fmt.Sprintf("%.2f%%", math.Floor(1e4*float64(events-day.Affected)/float64(events))/100)
	}
}
