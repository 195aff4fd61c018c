package alert

import (
	"fmt"
	"slices"
	"time"

	"whrecon/internal/recon"
)

// Track brings the incidents up to date with the sorted hours, and returns them
// oldest first. Incidents that come to touch are merged into the one opened
// first. It changes none of its arguments, and a second call changes nothing.
func Track(incidents []Incident, hours []Hour, now time.Time) []Incident {
	if len(hours) == 0 {
		return slices.Clone(incidents)
	}
	all := slices.DeleteFunc(slices.Clone(incidents), func(i Incident) bool { return i.Overdue })
	for _, window := range alertingSpans(hours) {
		all = append(all, Incident{Window: window})
	}
	sortIncidents(all)

	var tracked []Incident
	for _, next := range all {
		if last := len(tracked) - 1; last >= 0 && !next.Start.After(tracked[last].End) {
			tracked[last] = merge(tracked[last], next)
		} else {
			tracked = append(tracked, next)
		}
	}
	for n := range tracked {
		i := &tracked[n]
		if i.ID == "" {
			i.ID, i.OpenedAt = newID(incidents, i.Start), now.UTC()
		}
		i.refresh(hours, now)
	}
	tracked = append(tracked, slices.DeleteFunc(slices.Clone(incidents), func(i Incident) bool { return !i.Overdue })...)
	sortIncidents(tracked)
	return tracked
}

// alertingSpans lists the alerting hours, each with the pause since the last hour of its losses.
func alertingSpans(hours []Hour) (spans []recon.Window) {
	for _, h := range pointers(hours) {
		if !h.Alerting() {
			continue
		}
		span := h.window()
		for i := range h.Marks {
			if joins := h.Marks[i].Joins; !joins.IsZero() {
				span.Start = recon.Earliest(span.Start, joins)
			}
		}
		spans = recon.AppendJoined(spans, span)
	}
	return spans
}

func sortIncidents(incidents []Incident) {
	slices.SortStableFunc(incidents, func(a, b Incident) int { return a.Start.Compare(b.Start) })
}

// newID needs a number only where a stopped checkpoint and a loss begin in the same hour.
func newID(incidents []Incident, start time.Time) string {
	hour := start.UTC().Format("20060102T15")
	id := hour
	for n := 2; slices.ContainsFunc(incidents, func(i Incident) bool { return i.Is(id) }); n++ {
		id = fmt.Sprintf("%s-%d", hour, n)
	}
	return id
}

// merge joins two incidents. One without an ID is only some alerting hours.
func merge(earlier, later Incident) Incident {
	kept, absorbed := earlier, later
	if earlier.ID == "" || later.ID != "" && later.OpenedAt.Before(earlier.OpenedAt) {
		kept, absorbed = later, earlier
	}
	kept.Window = earlier.Union(later.Window)
	if absorbed.ID == "" {
		return kept
	}
	kept.Merged = slices.Concat(kept.Merged, []string{absorbed.ID}, absorbed.Merged)
	kept.PeakEvents += absorbed.PeakEvents
	kept.Past, kept.PastEnd = kept.Past.plus(absorbed.Past), recon.Latest(kept.PastEnd, absorbed.PastEnd)
	kept.Hours = slices.Concat(earlier.Hours, later.Hours)
	kept.Announced = kept.Announced.plus(absorbed.Announced)
	return kept
}
