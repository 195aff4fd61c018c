package alert

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// groupsPerHour and maxFollowed bound the stored state however many segments a pair has.
const groupsPerHour, maxFollowed = 12, 2 * maxSegmentMarks

// trim drops the detail that nothing will read again.
func (e *evaluator) trim(fresh []*Hour) {
	if len(e.hours) == 0 {
		return
	}
	followed := e.followed()
	shares := map[report.Segment]float64{}
	for _, h := range fresh {
		for _, record := range h.Day {
			for _, events := range record.Found {
				shares[record.Segment] = max(shares[record.Segment], count{events, record.Events}.share())
			}
		}
	}
	for _, h := range fresh {
		h.Groups, h.Followed = e.suspicious(h.Groups, shares), nil
		for _, segment := range followed {
			h.Followed = append(h.Followed, SegmentEvents{segment, h.Traffic[segment]})
		}
		h.Traffic = nil
	}
	end := e.hours[len(e.hours)-1].Hour
	for i := range indexOf(e.hours, end.Add(-(detailDays+1)*oneDay)) {
		h := &e.hours[i]
		h.Groups, h.Followed, h.Day = nil, nil, nil
		if end.Sub(h.Hour) > rhythmHours*time.Hour {
			h.Arrivals = nil
		}
	}
}

// followed lists the counted segments whose loss has not been over for long, the latest first.
func (e *evaluator) followed() (segments []report.Segment) {
	for _, h := range slices.Backward(pointers(Within(e.hours, e.day.Widen(longestPause, 0)))) {
		for _, m := range h.Marks {
			if e.counted[m.Segment] && len(segments) < maxFollowed && !slices.Contains(segments, m.Segment) {
				segments = append(segments, m.Segment)
			}
		}
	}
	return segments
}

// suspicious keeps the groups in the segments that lost the most of their day. Only those can fail the test of a week.
func (e *evaluator) suspicious(groups []report.FindingGroup, shares map[report.Segment]float64) []report.FindingGroup {
	type key struct {
		kind    recon.Kind
		segment report.Segment
	}
	events, worst := map[key]uint64{}, map[key]float64{}
	for _, g := range groups {
		k := key{g.Kind, g.Segment}
		for _, segment := range e.wider(g.Segment) {
			worst[k] = max(worst[k], shares[segment])
		}
		if worst[k] > min(e.Thresholds.MinShare, e.Thresholds.Ceiling()) {
			events[k] += g.Events
		}
	}
	keys := slices.SortedFunc(maps.Keys(events), func(a, b key) int {
		return cmp.Or(cmp.Compare(worst[b], worst[a]), cmp.Compare(a.segment, b.segment), cmp.Compare(a.kind, b.kind))
	})
	var kept []report.FindingGroup
	for _, k := range keys[:min(len(keys), groupsPerHour)] {
		kept = append(kept, report.FindingGroup{Kind: k.kind, Segment: k.segment, Events: events[k]})
	}
	return kept
}
