package format

import (
	"fmt"
	"math"
	"strings"
	"time"

	"whrecon/internal/recon"
)

// ShortDuration shows seconds in the largest unit that suits them.
func ShortDuration(seconds float64) string {
	unit, size := "s", 1.0
	length := math.Abs(seconds)
	switch {
	case length >= 2*86400:
		unit, size = "d", 86400
	case length >= 3600:
		unit, size = "h", 3600
	case length >= 60:
		unit, size = "m", 60
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", seconds/size), ".0") + unit
}

// Clock formats times in the pair's zone.
type Clock struct {
	Zone   *time.Location
	Window recon.Window
}

// Full has the date, and seconds only where there are some.
func (c Clock) Full(t time.Time) string {
	return t.In(c.Zone).Format(time.DateOnly) + " " + c.TimeOfDay(t)
}

// Short leaves the date out when the window lies within one day, and t in it.
func (c Clock) Short(t time.Time) string {
	if c.SameDay(t, c.Window.Start) && c.SameDay(t, c.Window.End.Add(-1)) {
		return c.TimeOfDay(t)
	}
	return c.Full(t)
}

// TimeOfDay adds the offset in an hour that occurs twice.
func (c Clock) TimeOfDay(t time.Time) string {
	text := strings.TrimSuffix(t.In(c.Zone).Format(time.TimeOnly), ":00")
	if c.Repeated(t) {
		text += t.In(c.Zone).Format("-07:00")
	}
	return text
}

// Repeated reports whether clocks show this hour twice, as they go back.
func (c Clock) Repeated(t time.Time) bool {
	hour := t.In(c.Zone).Hour()
	return t.Add(-time.Hour).In(c.Zone).Hour() == hour || t.Add(time.Hour).In(c.Zone).Hour() == hour
}

// SameDay reports whether two times have the same date in the pair's zone.
func (c Clock) SameDay(a, b time.Time) bool {
	return a.In(c.Zone).Format(time.DateOnly) == b.In(c.Zone).Format(time.DateOnly)
}

// Between gives the date once if both times share it.
func (c Clock) Between(start, end time.Time) string {
	if c.SameDay(start, end) {
		return c.Full(start) + " to " + c.TimeOfDay(end)
	}
	return c.Full(start) + " to " + c.Full(end)
}

// Day returns the window's date, if it is exactly one of the pair's days.
func (c Clock) Day() (date string, whole bool) {
	start, end := c.Window.Start, c.Window.End
	whole = c.SameDay(start, end.Add(-1)) && !c.SameDay(start, start.Add(-1)) && !c.SameDay(start, end)
	return start.In(c.Zone).Format(time.DateOnly), whole
}

// Month returns the window's month, if it is exactly one of the pair's calendar months.
func (c Clock) Month() (month string, whole bool) {
	of := func(t time.Time) string { return t.In(c.Zone).Format("2006-01") }
	month = of(c.Window.Start)
	return month, of(c.Window.End.Add(-1)) == month && of(c.Window.Start.Add(-1)) != month && of(c.Window.End) != month
}

// WindowFlags never say "yesterday", which would mean another day tomorrow.
func (c Clock) WindowFlags() []string {
	date, whole := c.Day()
	if whole {
		return []string{"--day", date}
	}
	if month, whole := c.Month(); whole {
		return []string{"--month", month}
	}
	start, end := c.Window.Start.In(c.Zone), c.Window.End.In(c.Zone)
	onTheHour := start.Minute() == 0 && start.Second() == 0 && start.Nanosecond() == 0
	if onTheHour && end.Sub(start) == time.Hour && !c.Repeated(start) {
		return []string{"--hour", start.Format("2006-01-02T15")}
	}
	return []string{"--from", start.Format(time.RFC3339Nano), "--to", end.Format(time.RFC3339Nano)}
}

// Label names the window in a form that is safe in a file name.
func (c Clock) Label() string {
	date, whole := c.Day()
	if whole {
		return date
	}
	if month, whole := c.Month(); whole {
		return month
	}
	return c.Window.Start.In(c.Zone).Format("2006-01-02T1504")
}
