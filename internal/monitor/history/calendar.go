package history

import (
	"context"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/when"
)

// Calendars is what `history` shows.
type Calendars struct {
	Format int         `json:"format"`
	Pairs  []*Calendar `json:"pairs"`
}

// Calendar is one pair's latest days, oldest first.
type Calendar struct {
	Pair          string    `json:"pair"`
	Value         *string   `json:"value,omitzero"`
	Timezone      string    `json:"timezone"`
	CheckedUntil  time.Time `json:"checked_until,omitzero"`
	VerifiedUntil time.Time `json:"verified_until,omitzero"`
	LastSuccess   time.Time `json:"last_success,omitzero"`
	Days          []Span    `json:"days"`
}

// Calendar reads up to so many days of a zone, back from the checkpoint.
func (h *History) Calendar(ctx context.Context, zone *time.Location, days int) (*Calendar, error) {
	s := h.State
	c := &Calendar{h.pair, h.Value, zone.String(), s.CheckedUntil, s.VerifiedUntil(), s.LastSuccess, []Span{}}
	if s.CheckedUntil.IsZero() {
		return c, nil
	}
	first := when.DayOf(s.CheckedUntil.Add(-1).In(zone).AddDate(0, 0, 1-days), zone)
	hours, err := h.hours(ctx, recon.Window{Start: first.Start, End: s.CheckedUntil})
	if err != nil || len(hours) == 0 {
		return c, err
	}
	for day := when.DayOf(hours[0].Hour, zone); day.Start.Before(s.CheckedUntil); day = when.DayOf(day.End, zone) {
		c.Days = append(c.Days, Sum(day, hours))
	}
	return c, nil
}

// Span is some consecutive hours added up, checked or not.
type Span struct {
	recon.Window
	// Verdict is what a drill of the span would say, but Open if some hour has no record or the only findings are late.
	Verdict report.Verdict `json:"verdict"`
	Counts
	// UncheckedHours are not compared, or no longer.
	UncheckedHours int    `json:"unchecked_hours"`
	Hours          []Hour `json:"hours"`
}

// Sum adds up those of the hours that begin in a window.
func Sum(window recon.Window, hours []Hour) Span {
	span := Span{Window: window, Counts: newCounts(), Hours: []Hour{}}
	verdicts := map[report.Verdict]bool{}
	for _, hour := range hours {
		if window.Contains(hour.Hour) {
			span.Hours, verdicts[hour.Verdict] = append(span.Hours, hour), true
			span.add(hour.Counts)
			if hour.Unchecked != "" {
				span.UncheckedHours++
			}
		}
	}
	span.Verdict = span.verdict(verdicts[report.Open] || time.Duration(len(span.Hours))*time.Hour < window.End.Sub(window.Start))
	if verdicts[NotChecked] && span.Verdict != report.Differs {
		span.Verdict = NotChecked
	}
	return span
}
