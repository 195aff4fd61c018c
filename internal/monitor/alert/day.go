package alert

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	// detailDays is how far back segments are remembered, and over how long a small one is tested.
	detailDays = 7
	// segmentsPerDay bounds the stored state however many segments a pair has.
	segmentsPerDay = 200
)

// SegmentDay is one segment over the checked hours of a day.
type SegmentDay struct {
	Segment report.Segment `json:"segment"`
	Events  uint64         `json:"events,omitempty"`
	// Found counts the findings that no mark accounts for.
	Found map[recon.Kind]uint64 `json:"found,omitempty"`
	// FirstAbsent counts the events that were absent when their hour was first checked, and Absent those that still are.
	FirstAbsent uint64 `json:"first_absent,omitempty"`
	Absent      uint64 `json:"absent,omitempty"`
}

func (s *SegmentDay) arrived() count {
	return count{s.FirstAbsent, s.Events}.minus(count{events: s.Absent})
}

// day is the hours of one of the pair's days, with its counted segments.
type day struct {
	hours    []*Hour
	segments map[report.Segment]*SegmentDay
}

// storedDays lists the days in a window that still have their segments, oldest first.
func storedDays(hours []Hour, window recon.Window, zone *time.Location) (days []*day) {
	var date int
	for _, h := range pointers(Within(hours, window)) {
		if next := h.Hour.In(zone).YearDay(); len(days) == 0 || next != date {
			days, date = append(days, &day{segments: map[report.Segment]*SegmentDay{}}), next
		}
		d := days[len(days)-1]
		d.hours = append(d.hours, h)
		for i := range h.Day {
			d.segments[h.Day[i].Segment] = &h.Day[i]
		}
	}
	return days
}

// newDay counts a day that was drilled whole, before any mark has taken its groups.
func (e *evaluator) newDay(hours []*Hour, counted []report.Segment) *day {
	d := &day{hours, map[report.Segment]*SegmentDay{"": {}}}
	for _, segment := range counted {
		d.segments[segment] = &SegmentDay{Segment: segment}
	}
	for _, h := range hours {
		for _, was := range h.Day {
			if record := d.segments[was.Segment]; record != nil {
				record.FirstAbsent = was.FirstAbsent
			}
		}
		if !h.telling() {
			continue
		}
		d.segments[""].Events += h.sent()
		for segment, events := range h.Traffic {
			if record := d.segments[segment]; record != nil {
				record.Events += events
			}
		}
		e.eachRecord(d, h, func(record *SegmentDay, g *report.FindingGroup) {
			if isAbsence(g.Kind) {
				record.Absent += g.Events
				if e.isNew[h] {
					record.FirstAbsent += g.Events
				}
			}
		})
	}
	return d
}

func (e *evaluator) eachRecord(d *day, h *Hour, visit func(*SegmentDay, *report.FindingGroup)) {
	for i := range h.Groups {
		visit(d.segments[""], &h.Groups[i])
		for _, segment := range e.wider(h.Groups[i].Segment) {
			if record := d.segments[segment]; record != nil {
				visit(record, &h.Groups[i])
			}
		}
	}
}

// storeDay keeps the segments of a judged day with its first hour, those that stand out most first.
func (e *evaluator) storeDay(d *day) {
	for _, h := range d.hours {
		h.Day = nil
		e.eachRecord(d, h, func(record *SegmentDay, g *report.FindingGroup) {
			if record.Found == nil {
				record.Found = map[recon.Kind]uint64{}
			}
			if h.broadly(g.Kind) == nil {
				record.Found[g.Kind] += g.Events
			}
		})
	}
	weights := map[*SegmentDay]float64{}
	for _, record := range d.segments {
		found := record.FirstAbsent
		for _, events := range record.Found {
			found = max(found, events)
		}
		if found > 0 || record.Events > 0 {
			weights[record] = float64(found) * count{found, record.Events}.share()
		}
	}
	delete(weights, d.segments[""])
	records := slices.SortedFunc(maps.Keys(weights), func(a, b *SegmentDay) int {
		return cmp.Or(cmp.Compare(weights[b], weights[a]), cmp.Compare(a.Segment, b.Segment))
	})
	if len(records) == 0 {
		return
	}
	for _, record := range append(records[:min(len(records), segmentsPerDay)], d.segments[""]) {
		d.hours[0].Day = append(d.hours[0].Day, *record)
	}
}

func (d *day) lateShare(kind recon.Kind, late *Lateness) float64 {
	var all rate
	for _, h := range d.hours {
		if h.telling() {
			all = all.plus(rate{late.expected(h, kind), float64(h.sent())})
		}
	}
	return all.share()
}

// Watched lists the segments whose events the drill of a day must count even if they have no finding:
// those that have had one in the week before, or that alert.
func Watched(hours []Hour, day recon.Window) []report.Segment {
	watched := map[report.Segment]bool{}
	for _, h := range pointers(Within(hours, day.Widen(detailDays*oneDay, 0))) {
		for _, record := range h.Day {
			if len(record.Found) > 0 || record.FirstAbsent > 0 {
				watched[record.Segment] = true
			}
		}
		for i := range h.Marks {
			watched[h.Marks[i].Segment] = true
		}
	}
	delete(watched, "")
	return slices.Sorted(maps.Keys(watched))
}
