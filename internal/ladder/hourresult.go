package ladder

import (
	"context"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// HourResult is all that is known of an hour. It lets the job judge the hour again, and
// tell whether a change in it can change its findings, without another drill.
type HourResult struct {
	// It has no Traffic.
	report.CheckedHour
	// Values has each value of a split pair that has a row or a finding in the hour.
	Values map[string]report.CheckedHour
	// Examined has the events that were fetched. All findings are among them, except rows with no ID.
	Examined []Examined
	// Unlisted says that there were too many to list.
	Unlisted bool
	// Strays says that the receiver may have an event here under keys which the sender has not.
	Strays bool
	// Rebooked says that the receiver's totals of some values rest on the findings.
	Rebooked bool
	// Placeholders has the keys of the IDs that counted as none.
	Placeholders []uint64
}

// Drilled is a drill by the hour.
type Drilled struct {
	Report *report.Report
	Hours  []HourResult
	Links  map[Link]bool
	// Spread is the furthest apart that the hours of one examined event are, and Scatter counts them all.
	Spread  time.Duration
	Scatter recon.Scatter
}

// FullReach is how far from its window a drill looks for an event's rows.
func (w *Checker) FullReach() time.Duration {
	return (&recon.View{Margin: w.pair.Margin, MaxLateness: w.pair.MaxLateness}).Reach()
}

// Check drills a window that begins on the hour, and looks only so far around it.
func (w *Checker) Check(ctx context.Context, window recon.Window, reach time.Duration) (Drilled, error) {
	d := w.newDrillByValue(window)
	d.grouping, d.shortReach = true, &reach
	events, err := w.run(ctx, d)
	if err != nil {
		return Drilled{}, err
	}
	hours := events.summary.Checked()
	for hour, groups := range events.groups.byHour() {
		hours[hour].Groups = groups
	}
	var values map[string][]report.CheckedHour
	if events.byOwner != nil {
		values, err = events.checkValues(ctx, hours)
	} else {
		err = d.countTotals(ctx, map[string][]report.CheckedHour{"": hours})
	}
	if err != nil {
		return Drilled{}, err
	}
	examined := events.examined
	drilled := Drilled{Report: d.Report, Links: examined.links, Spread: examined.spread, Scatter: examined.scatter}
	for i, hour := range hours {
		drilled.Hours = append(drilled.Hours, events.resultOf(recon.Hour(i), hour, values))
	}
	return drilled, nil
}

func (l *EventList) resultOf(hour recon.Hour, checked report.CheckedHour, values map[string][]report.CheckedHour) HourResult {
	result := HourResult{CheckedHour: checked, Placeholders: l.unkeyed}
	// A changed row may have another payload or click than the sender's.
	result.Strays = checked.Findings[recon.Unkeyed]+checked.Findings[recon.Changed]+checked.Findings[recon.Conflict] > 0
	if h := l.examined.hours[hour]; h != nil {
		result.Examined, result.Unlisted, result.Strays = h.events, h.tooMany, result.Strays || h.strays
	}
	if values == nil {
		return result
	}
	result.Values = map[string]report.CheckedHour{}
	for value, hours := range values {
		if own := hours[hour]; own.Rows.Sender+own.Rows.Receiver+own.Affected+own.InFlight > 0 || own.Totals.Receiver != nil {
			result.Values[value] = own
		}
	}
	for moved := range l.byOwner.rebooked {
		result.Rebooked = result.Rebooked || moved.hour == hour
	}
	return result
}
