// Package output holds what the terminal and the HTML page share: a report in words, and the
// commands to suggest next. It also writes results as JSON and their queries as SQL.
package output

import (
	"fmt"
	"strings"
	"time"

	"whrecon/internal/output/format"

	"whrecon/internal/report"
)

// ReportView puts a report into the words that the terminal and the HTML page share.
// What its methods return is escaped for a terminal.
type ReportView struct {
	*report.Report
	Clock format.Clock
}

// NewReportView shows times in the given zone.
func NewReportView(report *report.Report, zone *time.Location) ReportView {
	return ReportView{report, format.Clock{Zone: zone, Window: report.Window.Window}}
}

// HasRows reports whether either side has a row in the window.
func (v ReportView) HasRows() bool { return v.Totals.Sender.Rows > 0 || v.Totals.Receiver.Rows > 0 }

// Subject names the pair, the window and the filters.
func (v ReportView) Subject() []string {
	window, whole := v.Clock.Day()
	if !whole {
		window, whole = v.Clock.Month()
	}
	if !whole {
		window = v.Clock.Between(v.Window.Start, v.Window.End)
	}
	subject := []string{format.Value(v.Pair), fmt.Sprintf("%s (%s)", window, format.Escape(v.Window.Timezone))}
	for _, filter := range v.Only {
		values := make([]string, len(filter.Values))
		for i, text := range filter.Values {
			values[i] = format.Value(text)
		}
		subject = append(subject, fmt.Sprintf("only %s=%s", filter.Dimension, strings.Join(values, " or ")))
	}
	return subject
}

// Answer is in pieces that a line break must not split.
func (v ReportView) Answer() []string {
	switch {
	case v.Verdict == report.Differs:
		var found []string
		for _, kind := range v.KindsFound() {
			found = append(found, format.Count(v.Findings[kind])+" "+format.Words(kind))
		}
		return strings.Split(strings.Join(found, ",\n"), "\n")
	case v.Verdict == report.NoData:
		return []string{"neither side has a row"}
	case v.Verdict == report.Match && v.OtherPeriod.Events > 0:
		return []string{"no event is lost"}
	case v.Verdict == report.Match:
		return []string{"both sides agree on " + format.Counted(v.Totals.Receiver.UniqueIDs, "event")}
	case v.Window.CheckedUntil.After(v.Window.Start):
		return []string{"no finding so far"}
	default:
		return []string{"too early to check"}
	}
}

// Headline is Answer, followed by the events that the sides book in different periods.
func (v ReportView) Headline() []string {
	answer, events := v.Answer(), v.OtherPeriod.Events
	if events == 0 {
		return answer
	}
	booked := format.Counted(events, "event") + format.Plural(events, " is", " are") + " booked in different periods"
	if v.Verdict != report.Differs && v.EventTotalsDiffer() {
		answer[len(answer)-1] += ","
		return append(answer, "but the totals differ:", booked)
	}
	answer[len(answer)-1] += ";"
	return append(answer, booked)
}

// Coverage says how much of the window was checked, and why not more.
func (v ReportView) Coverage() string {
	var text string
	until := v.Window.CheckedUntil
	switch {
	case !until.Before(v.Window.End):
		text = fmt.Sprintf("The whole window was checked; the watermark is %v.", v.Clock.Short(v.Watermark))
	case until.After(v.Window.Start):
		text = fmt.Sprintf("Checked until %s; the rest is still open. %s", v.Clock.Short(until), v.watermark())
	default:
		text = "No hour of the window has closed yet. " + v.watermark()
	}
	if v.InFlight > 0 {
		text += fmt.Sprintf(" %s in flight: sent after the watermark and not yet arrived.",
			format.Count(v.InFlight)+format.Plural(v.InFlight, " row is", " rows are"))
	}
	if v.Unseen > 0 {
		text += fmt.Sprintf(" The receiver has not seen %s at all, which keeps the window open.", format.Counted(v.Unseen, "such event"))
	}
	return text
}

func (v ReportView) watermark() string {
	basis := v.WatermarkBasis
	rule := format.ShortDuration(basis.MinSeconds) + ", because the receiver has no recent arrival times"
	if basis.DelayP99Seconds != nil {
		rule = fmt.Sprintf("the p99 delay (%s) plus a reserve (%s), and by at least %s",
			format.ShortDuration(*basis.DelayP99Seconds), format.ShortDuration(basis.ReserveSeconds), format.ShortDuration(basis.MinSeconds))
	}
	now := "now"
	if !basis.FileWritten.IsZero() {
		now = fmt.Sprintf("the time a side's file was written, %s,", v.Clock.Short(basis.FileWritten))
	}
	return fmt.Sprintf("Only whole hours before the watermark, %s, are checked. It is earlier than %s by %v.", v.Clock.Short(v.Watermark), now, rule)
}
