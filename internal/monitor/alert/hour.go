package alert

import (
	"slices"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const oneDay = 24 * time.Hour

// Hour is a checked hour with the decision on it. Its Groups are those that
// are not awaited, and that no mark on a segment accounts for.
type Hour struct {
	report.CheckedHour
	Unchecked Unchecked `json:"unchecked,omitempty"`
	// Blank marks an unchecked hour that never had a result.
	Blank bool `json:"blank,omitempty"`

	Marks []Mark `json:"marks,omitempty"`
	// Dismissed has the marks that were lifted although no event arrived.
	Dismissed []Mark `json:"dismissed,omitempty"`

	// Awaited counts the findings that the next load or retry should mend. Late adds those that the usual delay explains.
	Awaited map[recon.Kind]uint64 `json:"awaited,omitempty"`
	Late    uint64                `json:"late,omitempty"`
	// Unloaded marks an hour whose load is still to come.
	Unloaded bool `json:"unloaded,omitempty"`
	// Reloaded is when the sender was first seen to have put its findings back in flight.
	Reloaded time.Time `json:"reloaded,omitzero"`
	// Age is the whole hours from its end to its last drill.
	Age      int       `json:"age,omitempty"`
	Arrivals *Arrivals `json:"arrivals,omitempty"`

	// Followed has the sender's events in the segments that have alerted lately.
	Followed []SegmentEvents `json:"followed,omitempty"`
	// Day is kept with the first hour of a day.
	Day []SegmentDay `json:"day,omitempty"`
	// OfValues is set in a split pair's own hours.
	OfValues *OfValues `json:"of_values,omitempty"`

	// sentEvents saves adding up the currencies, which took half of an update's time.
	sentEvents uint64
}

// Unchecked says why an hour cannot be compared.
type Unchecked string

// The reasons.
const (
	// Expired means that a TTL or the trimming of the oldest rows has taken its rows.
	Expired Unchecked = "expired"
	// NoFile means that a side's files have no row of its day.
	NoFile Unchecked = "no_file"
)

// SegmentEvents is the sender's events in one segment.
type SegmentEvents struct {
	Segment report.Segment `json:"segment"`
	Events  uint64         `json:"events,omitempty"`
}

// Alerting reports whether the hour is over a threshold.
func (h *Hour) Alerting() bool { return len(h.Marks) > 0 }

// Events counts a side's. A store of format 1 knew only rows.
func (h *Hour) Events(side recon.Side) uint64 {
	if totals := *h.Totals.Of(side); totals != nil {
		return totals.Events()
	}
	return *h.Rows.Of(side)
}

func (h *Hour) sent() uint64 {
	if h.sentEvents > 0 || h.Rows.Sender == 0 {
		return h.sentEvents
	}
	return h.Events(recon.Sender)
}

func (h *Hour) absent() uint64 { return h.Findings[recon.Missing] + h.Findings[recon.Unproven] }

func (h *Hour) arrived() uint64 { return h.sent() - min(h.absent(), h.sent()) }

func (h *Hour) window() recon.Window {
	return recon.Window{Start: h.Hour.UTC(), End: h.Hour.UTC().Add(time.Hour)}
}

// spanOf reaches from the first to the last of some sorted hours.
func spanOf(hours []*Hour) recon.Window { return hours[0].window().Union(hours[len(hours)-1].window()) }

func (h *Hour) empty() bool { return h.Rows.Sender == 0 && h.Rows.Receiver == 0 && h.Affected == 0 }

// telling reports whether the hour says anything of how much the pair loses.
func (h *Hour) telling() bool { return !h.empty() && !h.Blank && !h.Unloaded }

// rest is the hour's findings of one kind, outside the segments that are marked for it.
func (h *Hour) rest(kind recon.Kind) count {
	rest := count{h.Findings[kind], h.sent()}.minus(count{events: h.Awaited[kind]})
	for i := range h.Marks {
		if m := &h.Marks[i]; m.Kind == kind && m.Segment != "" {
			rest = rest.minus(m.own())
		}
	}
	return rest
}

// Within returns the part of the sorted hours that starts in w.
func Within(hours []Hour, w recon.Window) []Hour {
	return hours[indexOf(hours, w.Start):indexOf(hours, recon.Latest(w.Start, w.End))]
}

// indexOf finds the first of the sorted hours that starts at t or later.
func indexOf(hours []Hour, t time.Time) int {
	low, high := 0, len(hours)
	// slices.BinarySearchFunc would copy an Hour at each step.
	for low < high {
		if middle := (low + high) / 2; hours[middle].Hour.Before(t) {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// pointers lets some hours be changed in place.
func pointers(hours []Hour) []*Hour {
	listed := make([]*Hour, len(hours))
	for i := range hours {
		listed[i] = &hours[i]
	}
	return listed
}

// claim takes a segment's findings of one kind out of the hour's groups, and returns them.
func (h *Hour) claim(kind recon.Kind, segment report.Segment) (claimed []report.FindingGroup) {
	h.Groups = slices.DeleteFunc(slices.Clone(h.Groups), func(g report.FindingGroup) bool {
		if g.Kind != kind || !segment.Holds(g.Segment) {
			return false
		}
		claimed = append(claimed, g)
		return true
	})
	return claimed
}

// found counts a segment's findings of one kind among the hour's groups.
func (h *Hour) found(kind recon.Kind, segment report.Segment) (events uint64) {
	if segment == "" {
		return h.rest(kind).events
	}
	for i := range h.Groups {
		if g := &h.Groups[i]; g.Kind == kind && segment.Holds(g.Segment) {
			events += g.Events
		}
	}
	return events
}

// traffic returns the sender's events in a segment, if they were counted.
func (h *Hour) traffic(segment report.Segment) (events uint64, known bool) {
	if events, known = h.Traffic[segment]; known {
		return events, true
	}
	for _, followed := range h.Followed {
		if followed.Segment == segment {
			return followed.Events, true
		}
	}
	return 0, h.Traffic != nil
}
