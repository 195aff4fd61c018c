package html

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"whrecon/internal/monitor/status"
	"whrecon/internal/output/format"
	"whrecon/internal/output/overview"
)

const dayLabel = "Jan 2"

// calendarDay says in its title all that its shade does.
type calendarDay struct{ Class, Title string }

func calendarOf(line overview.Line) []calendarDay {
	days := make([]calendarDay, len(line.Trend.Days))
	for i, day := range line.Trend.Days {
		class, text := shade(day)
		if day.Hours > 0 && !whollyChecked(day) {
			text += "; " + format.Counted(uint64(day.Hours), "hour") + " checked"
		}
		days[i] = calendarDay{class, day.Start.In(line.Config.Zone).Format(dayLabel) + ": " + text}
	}
	return days
}

func whollyChecked(day status.Span) bool {
	return time.Duration(day.Hours)*time.Hour >= day.End.Sub(day.Start)
}

// shade keeps green for a day that is over, checked and whole.
func shade(day status.Span) (class, text string) {
	switch {
	case day.Hours == 0:
		return "gap", "not checked"
	case day.Completeness == nil:
		return "idle", "no events"
	}
	text = overview.Complete(day) + " of " + format.Count(day.Events)
	switch {
	case day.Affected > 0:
		level := 1
		for _, oneIn := range []uint64{1000, 100, 10} {
			if day.Affected*oneIn > day.Events {
				level++
			}
		}
		return fmt.Sprint("loss", level), text
	case day.Open:
		return "part", text + " so far"
	case !whollyChecked(day):
		return "part", text
	default:
		return "full", text
	}
}

// weekLabels are empty where the pairs' zones do not agree on the date.
func weekLabels(r *status.Report) (labels []string) {
	date := func(row status.Row) string { return r.Now.In(row.Config.Zone).Format(time.DateOnly) }
	if len(r.Rows) == 0 || slices.ContainsFunc(r.Rows, func(row status.Row) bool { return date(row) != date(r.Rows[0]) }) {
		return nil
	}
	for back := status.CalendarDays - 1; back > 0; back -= 7 {
		labels = append(labels, r.Now.In(r.Rows[0].Config.Zone).AddDate(0, 0, -back).Format(dayLabel))
	}
	return labels
}

// trend has two SVG paths, in a box of trendStep for each day by trendHeight.
type trend struct{ Events, Complete, Text string }

const trendStep, trendHeight, trendMargin = 5, 30, 2

func trendOf(line overview.Line) trend {
	var most uint64
	for _, day := range line.Trend.Days {
		most = max(most, day.Events)
	}
	var events, complete strings.Builder
	joined := false
	for i, day := range line.Trend.Days {
		if day.Completeness == nil {
			joined = false
			continue
		}
		x, y := i*trendStep+trendStep/2, trendMargin+(trendHeight-2*trendMargin)*depth(1-*day.Completeness)
		fmt.Fprintf(&events, "M%d %dv-%d", x, trendHeight, max(1, trendHeight*2/3*day.Events/most))
		if joined {
			fmt.Fprintf(&complete, "L%d %.0f", x, y)
		} else {
			// A day with no neighbours is a dot.
			fmt.Fprintf(&complete, "M%d %.0fh0", x, y)
		}
		joined = true
	}
	t := trend{Events: events.String(), Complete: complete.String()}
	if before := overview.Complete(line.Trend.WeekBefore); before != "" {
		t.Text = "week before: " + before
	}
	return t
}

// depth is from 0 for no loss to 1 for all. All lines share the scale, and each tenfold loss is one step, so 0.1% still shows.
func depth(lost float64) float64 { return math.Log10(1+9999*lost) / 4 }
