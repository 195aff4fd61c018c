// Package overview puts a status into words, which the terminal, the page and the daily summary share.
// Its text is escaped for a terminal.
package overview

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"whrecon/internal/monitor/status"
	"whrecon/internal/output/format"
)

const (
	// noteWidth cuts what a person wrote, which `incidents show` has whole.
	noteWidth = 60
	// lostWidth is small, since a line has two such lists.
	lostWidth = 26
)

// Line is a row, or a split pair as a whole.
type Line struct {
	Pair string
	// Value is empty for an unsplit pair. A split pair's own has a space and no quotes, as no value does.
	Value string
	// Values is nil except in a split pair's own line.
	Values map[status.State]int
	*status.Standing
	now time.Time
}

// Lines has the worst first, and a split pair before all its values.
func Lines(r *status.Report) []Line {
	var lines []Line
	for _, p := range r.SplitPairs {
		var values uint64
		for _, n := range p.Values {
			values += uint64(n)
		}
		lines = append(lines, Line{p.Pair, format.Counted(values, "value"), p.Values, &p.Standing, r.Now})
	}
	for _, row := range r.Rows {
		line := Line{Pair: row.Pair, Standing: &row.Standing, now: r.Now}
		if row.SplitBy != "" {
			line.Value = format.Value(row.Value)
		}
		lines = append(lines, line)
	}
	slices.SortStableFunc(lines, func(a, b Line) int {
		return slices.Index(status.States, a.State) - slices.Index(status.States, b.State)
	})
	return lines
}

// Counts has the number of rows in each state. A split pair counts only for trouble of its own.
func Counts(r *status.Report) map[status.State]int {
	counts := map[status.State]int{}
	for _, row := range r.Rows {
		counts[row.State]++
	}
	for _, p := range r.SplitPairs {
		if p.Values[p.State] == 0 {
			counts[p.State]++
		}
	}
	return counts
}

// Tally lists some counts, as in "2 alerting, 38 ok".
func Tally(counts map[status.State]int) string {
	var parts []string
	for _, state := range status.States {
		switch n := uint64(counts[state]); {
		case n > 1 && state == status.Differs:
			parts = append(parts, format.Count(n)+" differ")
		case n > 0:
			parts = append(parts, format.Count(n)+" "+format.Words(state))
		}
	}
	return strings.Join(parts, ", ")
}

// When is the report's time, in the zone that its lines share, or else in UTC.
func When(r *status.Report) string {
	zone := Zone(r)
	return fmt.Sprintf("%s (%s)", r.Now.In(zone).Format("2006-01-02 15:04"), zone)
}

// Zone is the one that all lines share, or else UTC.
func Zone(r *status.Report) *time.Location {
	if len(r.Rows) == 0 || slices.ContainsFunc(r.Rows, func(row status.Row) bool { return row.Timezone != r.Rows[0].Timezone }) {
		return time.UTC
	}
	return r.Rows[0].Config.Zone
}

// Complete rounds down, so that 100% means all. It is empty if no event tells.
func Complete(s status.Span) string {
	switch {
	case s.Completeness == nil:
		return ""
	case s.Affected == 0:
		return "100%"
	default:
		hundredths := 10_000 * (s.Events - s.Affected) / s.Events
		return fmt.Sprintf("%d.%02d%%", hundredths/100, hundredths%100)
	}
}

// Complete has a question mark where checking has stopped, so that an old 100% does not reassure.
func (l Line) Complete(s status.Span) string {
	if s.Completeness != nil && l.State == status.NotChecked {
		return Complete(s) + "?"
	}
	return Complete(s)
}

// Name is the pair and the value in one.
func (l Line) Name() string {
	if l.Values != nil {
		return l.Pair + ", " + l.Value
	}
	return strings.TrimSpace(l.Pair + " " + l.Value)
}

// Amounts has a text for each currency in which money was lost.
func (l Line) Amounts(s status.Span) []string {
	amounts := format.Amounts(l.Config.Exponents(), s.Lost)
	for i := range amounts {
		if s.Estimated {
			amounts[i] = "~" + amounts[i]
		}
	}
	return amounts
}

// Lost lists as many currencies as fit a table's cell.
func (l Line) Lost(s status.Span) string {
	return format.ListedWithin(lostWidth, "", l.Amounts(s), uint64(len(s.Lost)))
}

// Checked is how far the data is checked, with no date if that is today in the zone.
func (l Line) Checked(zone *time.Location) string {
	switch clock := (format.Clock{Zone: zone}); {
	case l.CheckedUntil.IsZero():
		return "never"
	case clock.SameDay(l.CheckedUntil, l.now):
		return clock.TimeOfDay(l.CheckedUntil)
	default:
		return clock.Full(l.CheckedUntil)
	}
}

// Notes say what the state and the figures do not, the most important first.
func (l Line) Notes(zone *time.Location) (notes []string) {
	if l.Reason != "" {
		notes = append(notes, l.Reason)
	}
	if i := l.Incident; i != nil {
		notes = append(notes, fmt.Sprintf("%s, %s old (%s)", ansi.Truncate(i.Cause, noteWidth, "…"), status.Age(time.Duration(i.AgeSeconds)*time.Second), i.ID))
		if i.Mute != nil {
			muted := "muted until " + format.Clock{Zone: zone}.Full(i.Mute.Until.Truncate(time.Minute))
			if i.Mute.Reason != "" {
				muted += ": " + ansi.Truncate(format.Escape(i.Mute.Reason), noteWidth, "…")
			}
			notes = append(notes, muted)
		}
	}
	if l.OpenIncidents > 1 {
		notes = append(notes, format.Counted(uint64(l.OpenIncidents-1), "more incident"))
	}
	switch {
	case len(l.Values) > 0:
		notes = append(notes, Tally(l.Values))
	case l.Day.Late > 0:
		notes = append(notes, format.Counted(l.Day.Late, "late event"))
	case l.State == status.Open:
		notes = append(notes, "events are still on their way")
	}
	return notes
}
