package alert

import (
	"math"
	"slices"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// outagePart is the share from which an hour that alerts as a whole says nothing more of its segments.
const outagePart = 0.3

// sample is what gets tested for one kind of finding: an hour, a day or a week.
type sample struct {
	recon.Window
	kind  recon.Kind
	hours []*Hour
	// late is the share that is usually still absent.
	late float64
	// all and segments have the findings that no marked segment holds.
	all      count
	segments map[report.Segment]*count
	// outside is the part of all that is on days which did not count a segment.
	outside map[report.Segment]count
	// unnamed counts the segments that fail and have no room for a mark.
	unnamed int
	// broad says that some of the hours alert as a whole.
	broad bool
	// level is the share of a loss across all segments that has gone on until now.
	level float64
}

func (h *Hour) inOutage(kind recon.Kind) bool {
	m := h.broadly(kind)
	return m != nil && m.own().share() >= outagePart
}

func (e *evaluator) newSample(kind recon.Kind, hours []*Hour) *sample {
	s := &sample{Window: spanOf(hours), kind: kind, segments: map[report.Segment]*count{}}
	var late rate
	for _, h := range hours {
		if h.telling() && (len(hours) == 1 || !h.inOutage(kind)) {
			s.hours, s.all, s.broad = append(s.hours, h), s.all.plus(h.rest(kind)), s.broad || h.broadly(kind) != nil
			late = late.plus(rate{e.late.expected(h, kind), float64(h.sent())})
		}
	}
	s.late = late.share()
	return s
}

// addFindings adds an hour's groups to the segments that are counted.
func (e *evaluator) addFindings(s *sample, h *Hour, counted func(report.Segment) bool) {
	for i := range h.Groups {
		if h.Groups[i].Kind != s.kind {
			continue
		}
		for _, segment := range e.wider(h.Groups[i].Segment) {
			if !counted(segment) {
				continue
			}
			if s.segments[segment] == nil {
				s.segments[segment] = &count{}
			}
			s.segments[segment].events += h.Groups[i].Events
		}
	}
}

func (e *evaluator) hourSample(kind recon.Kind, h *Hour) *sample {
	s := e.newSample(kind, []*Hour{h})
	e.addFindings(s, h, func(segment report.Segment) bool { return e.counted[segment] })
	for segment, c := range s.segments {
		c.among = h.Traffic[segment]
	}
	return s
}

// daysSample counts each segment on the days that know its traffic.
func (e *evaluator) daysSample(kind recon.Kind, days []*day) *sample {
	var hours []*Hour
	for _, d := range days {
		hours = append(hours, d.hours...)
	}
	s := e.newSample(kind, hours)
	s.outside = map[report.Segment]count{}
	all, sent := make([]count, len(days)), make([]uint64, len(days))
	for i, d := range days {
		for _, h := range d.hours {
			if h.telling() && !h.inOutage(kind) {
				all[i], sent[i] = all[i].plus(h.rest(kind)), sent[i]+h.sent()
				e.addFindings(s, h, func(segment report.Segment) bool { return d.segments[segment] != nil })
			}
		}
	}
	for segment, c := range s.segments {
		for i, d := range days {
			if record := d.segments[segment]; record != nil {
				// The hours of an outage are left out of the segment's traffic too.
				c.among += uint64(math.Round(float64(record.Events) * count{sent[i], d.segments[""].Events}.share()))
			} else {
				s.outside[segment] = s.outside[segment].plus(all[i])
			}
		}
	}
	return s
}

// unmarked is the sample of the hours that do not alert as a whole.
func (e *evaluator) unmarked(s *sample) *sample {
	hours := slices.DeleteFunc(slices.Clone(s.hours), func(h *Hour) bool { return h.broadly(s.kind) != nil })
	if len(hours) == 0 {
		return &sample{}
	}
	return e.newSample(s.kind, hours)
}

// bearing returns the hours that hold a loss: those with its findings, in the stretch where they are dense.
// The test was of the whole sample, since picking the hours first would find clusters in chance.
func (s *sample) bearing(segment report.Segment) (hours []*Hour) {
	found := make([]float64, len(s.hours))
	var all rate
	for i, h := range s.hours {
		found[i] = float64(h.found(s.kind, segment))
		all = all.plus(rate{found[i], float64(h.sent())})
	}
	var from, start, end int
	var sum, best float64
	for i, h := range s.hours {
		if sum <= 0 {
			from, sum = i, 0
		}
		sum += found[i] - all.events*float64(h.sent())/max(all.among, 1)/2
		if sum > best {
			start, end, best = from, i+1, sum
		}
	}
	// A segment that loses one event in a day has no dense stretch, and all its findings count.
	if segment != "" && s.segments[segment] != nil && s.segments[segment].share() >= outagePart {
		start, end = 0, len(s.hours)
	}
	for i := start; i < end; i++ {
		if found[i] > 0 {
			hours = append(hours, s.hours[i])
		}
	}
	return hours
}
