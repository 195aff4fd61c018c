package alert

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	// maxSegmentMarks bounds an hour's marks. Further segments count toward its total.
	maxSegmentMarks = 32
	// leastSegments is how many the allowance for false alerts is shared among, at least.
	leastSegments = 10
	// leastContrast is the evidence that a segment fares worse than the rest.
	leastContrast = 5
)

// test holds a count against a normal. The reason has failed if its Events reach its LimitEvents.
func (e *evaluator) test(s *sample, c count, usual normal, late, chance float64) Reason {
	known := e.baseline.of(s.kind).known
	r := Reason{Rule: Share, Window: s.Window, Kind: s.kind, Events: c.events, Among: c.among, FixedThresholds: !known, LateShare: rounded(late)}
	limit := e.normalForLimit(s.kind, usual, e.mostNormal(s.kind)).plusLate(late).surprising(c.size(), chance)
	if isLoss(s.kind) {
		// One hour may swing above the ceiling, but a day may not.
		ceiling := normal{e.Thresholds.Ceiling(), noSpread}
		if !r.Span() {
			ceiling.spread = leastSpread
		}
		if most := ceiling.plusLate(late).surprising(c.size(), chance); most < limit {
			limit, r.MaxShare = most, ceiling.share
		}
	}
	r.LimitEvents = max(limit, e.fixedLimit(s.kind, c, late))
	if known {
		r.NormalShare = rounded(min(usual.share, e.mostNormal(s.kind)))
	}
	return r
}

// normalForLimit caps a normal's share at highest. In a split pair it first replaces a share of zero
// by that of one finding, since among many small values some have had none by luck alone.
func (e *evaluator) normalForLimit(kind recon.Kind, usual normal, highest float64) normal {
	if e.Values > 1 && usual.share == 0 {
		seen := e.earlier.of(kind)
		if !seen.known {
			seen = e.baseline.of(kind)
		}
		if seen.known {
			// This is the spread that estimate gives for one finding in a calm week.
			usual = normal{1 / seen.among, leastSpread + 1}
		}
	}
	usual.share = min(usual.share, highest)
	return usual
}

func rounded(share float64) float64 { return math.Round(share*1e6) / 1e6 }

func (r Reason) failed() bool { return r.Events >= r.LimitEvents }

func (e *evaluator) mostNormal(kind recon.Kind) float64 {
	if isLoss(kind) {
		return e.Thresholds.Ceiling()
	}
	return mostNormal
}

// fixedLimit is the fewest events that reach min_events and exceed min_share.
func (e *evaluator) fixedLimit(kind recon.Kind, c count, late float64) uint64 {
	share := e.Thresholds.MinShare
	if isLoss(kind) {
		share = min(share, e.Thresholds.Ceiling())
	}
	return max(e.Thresholds.MinEvents, above(share+late, c))
}

// above is the fewest events that exceed a share. Without the nudge, 0.29 × 100 comes to just under 29.
func above(share float64, c count) uint64 { return uint64(share*c.size()*(1+1e-12)) + 1 }

// normalOf assumes, with too little history, the worst share that the operator accepts.
func (e *evaluator) normalOf(kind recon.Kind, segment report.Segment) normal {
	pair := e.baseline.of(kind)
	switch {
	case !pair.known:
		return normal{e.Thresholds.MinShare, leastSpread}
	case segment == "":
		return pair.normal
	default:
		return once(e.normals, subject{kind: kind, segment: segment}, func() normal { return e.ofSegment(kind, segment) })
	}
}

func (e *evaluator) testTotal(s *sample, c count) Reason {
	usual := e.normalOf(s.kind, "")
	if len(s.hours) > 1 && e.day.Contains(s.Start) && e.earlier.of(s.kind).known {
		usual = e.earlier.of(s.kind).normal
	}
	// With no history, an hour's total gets only as much room for chance as the hours around it need, unless events are known to come late.
	if !e.baseline.of(s.kind).known && s.End.Sub(s.Start) == time.Hour && (!isAbsence(s.kind) || !e.anyLate()) {
		usual.share = min(usual.share, e.shareAround(s))
	}
	return e.test(s, c, usual, s.late, e.falseChance())
}

// shareAround is the middle share of the other hours within half a day of a sample.
func (e *evaluator) shareAround(s *sample) float64 {
	var counts []count
	for _, h := range pointers(Within(e.hours, s.Widen(oneDay/2, oneDay/2))) {
		if h.telling() && !s.Contains(h.Hour) {
			counts = append(counts, h.rest(s.kind))
		}
	}
	if len(counts) < leastHours/4 {
		return 0
	}
	return median(partShares(counts, 3))
}

// testSegment holds a segment against its normal, and against the rest of the sample, since an outage hits every segment.
func (e *evaluator) testSegment(s *sample, segment report.Segment) (r Reason, standsOut bool) {
	c := *s.segments[segment]
	late := s.late
	if late > 0 {
		late = min(late*e.lateFactor(segment), 1)
	}
	r = e.test(s, c, e.normalOf(s.kind, segment), late, e.segmentChance())
	r.Segment = segment
	if !r.failed() {
		return r, false
	}
	rest := s.around(segment)
	around := normal{max(rest.share(), s.level), lateSpread}
	if s.broad || s.level > 0 || e.testTotal(s, rest).failed() {
		around.share *= leeway
	}
	return r, s.gain(segment) >= leastContrast && around.rare(c.events, c.size(), ownChance*ownChance)
}

func (e *evaluator) segmentChance() float64 {
	return e.falseChance() / float64(max(len(e.counted), leastSegments))
}

// suspect is a segment that can be marked. gain says how well it accounts for the sample's findings.
type suspect struct {
	Reason
	gain float64
}

// around is the other segments, on the days that counted this one.
func (s *sample) around(segment report.Segment) count {
	return s.all.minus(s.outside[segment]).minus(*s.segments[segment])
}

func (s *sample) gain(segment report.Segment) float64 {
	c, rest := *s.segments[segment], s.around(segment)
	return contrast(rate{float64(c.events), c.size()}, rate{float64(rest.events), float64(rest.among)})
}

// suspects lists the segments that fail, or that continue a loss, the best account first.
func (e *evaluator) suspects(s *sample, continues func(report.Segment) bool) (found []suspect) {
	for _, segment := range slices.Sorted(maps.Keys(s.segments)) {
		c, goesOn := *s.segments[segment], continues(segment)
		if c.events == 0 || !goesOn && c.events < e.fixedLimit(s.kind, c, s.late) {
			continue
		}
		switch r, standsOut := e.testSegment(s, segment); {
		case goesOn:
			// A loss keeps its name, or a mute would lose track of it.
			found = append(found, suspect{r, math.Inf(1)})
		case standsOut:
			found = append(found, suspect{r, s.gain(segment)})
		}
	}
	slices.SortStableFunc(found, func(a, b suspect) int {
		return cmp.Or(cmp.Compare(b.gain, a.gain), cmp.Compare(len(b.Segment), len(a.Segment)))
	})
	return found
}

// markSegments marks the segment that best accounts for the findings, takes them out, and looks again.
func (e *evaluator) markSegments(s *sample, continues func(report.Segment) bool) {
	if len(s.hours) == 0 {
		return
	}
	// An earlier hour keeps few groups, which bounds its marks.
	for marks := len(s.hours[len(s.hours)-1].Marks); marks < maxSegmentMarks; marks++ {
		found := e.suspects(s, continues)
		if len(found) == 0 {
			return
		}
		best := found[0]
		// Where a campaign is all of a GEO, either may be at fault.
		for _, other := range found[1:] {
			if other.count() == best.count() && !other.Segment.Holds(best.Segment) && !continues(best.Segment) && e.sameFindings(s, best.Segment, other.Segment) {
				best.Also = append(best.Also, other.Segment)
			}
		}
		e.markSegment(s, best.Reason)
	}
	for segment, c := range s.segments {
		if c.events < e.fixedLimit(s.kind, *c, s.late) {
			continue
		}
		if r, _ := e.testSegment(s, segment); r.failed() {
			s.unnamed++
		}
	}
}

func (e *evaluator) sameFindings(s *sample, a, b report.Segment) bool {
	return !slices.ContainsFunc(s.hours, func(h *Hour) bool {
		return slices.ContainsFunc(h.Groups, func(g report.FindingGroup) bool { return g.Kind == s.kind && a.Holds(g.Segment) != b.Holds(g.Segment) })
	})
}

func (e *evaluator) markSegment(s *sample, r Reason) {
	for _, h := range s.bearing(r.Segment) {
		for _, g := range h.markShare(r) {
			s.all = s.all.minus(count{events: g.Events})
			for _, segment := range e.wider(g.Segment) {
				if c := s.segments[segment]; c != nil {
					*c = c.minus(count{events: g.Events})
				}
			}
		}
	}
	s.all = s.all.minus(count{among: r.Among})
	delete(s.segments, r.Segment)
}

// judgeHour tests one hour, where the losses that are lasting may go on.
func (e *evaluator) judgeHour(h *Hour, lasting map[subject]*loss) {
	for _, kind := range recon.AllKinds {
		if h.rest(kind).events == 0 {
			continue
		}
		continues := func(segment report.Segment) bool {
			l := lasting[subject{rule: Share, kind: kind, segment: segment}]
			return l != nil && e.continues(l, h)
		}
		s := e.hourSample(kind, h)
		if l := lasting[subject{rule: Share, kind: kind}]; l != nil {
			s.level = min(l.level.share(), s.all.share())
		}
		e.markSegments(s, continues)
		if m := h.broadly(kind); m != nil {
			h.measure(m)
		} else if r := e.testTotal(s, h.rest(kind)); r.failed() || continues("") || s.unnamed > 0 {
			r.Unnamed = s.unnamed
			h.markShare(r)
		}
	}
}

// judgeDays tests some days together, for losses too thin to fail any one hour.
func (e *evaluator) judgeDays(days []*day, kind recon.Kind) {
	s := e.daysSample(kind, days)
	e.markSegments(s, func(report.Segment) bool { return false })
	if s = e.unmarked(s); s.all.events > 0 {
		if r := e.testTotal(s, s.all); r.failed() {
			for _, h := range s.bearing("") {
				h.markShare(r)
			}
		}
	}
}

// judgeCeiling holds the loss of all kinds in the 24 hours up to an hour's end against max_share. No baseline has a say.
func (e *evaluator) judgeCeiling(last *Hour) {
	window := last.window().Widen(oneDay-time.Hour, 0)
	hours := slices.DeleteFunc(pointers(Within(e.hours, window)), func(h *Hour) bool {
		return !h.telling() || slices.ContainsFunc(lossKinds, func(kind recon.Kind) bool { return h.broadly(kind) != nil })
	})
	if len(hours) == 0 {
		return
	}
	all, worst := count{among: math.MaxUint64}, &sample{}
	var late float64
	for _, kind := range lossKinds {
		s := e.newSample(kind, hours)
		all, late = count{all.events + s.all.events, min(all.among, s.all.among)}, max(late, s.late)
		if s.all.events > worst.all.events {
			worst = s
		}
	}
	ceiling := e.Thresholds.Ceiling()
	// Events that are only late must not pass the limit by chance, with a small true loss beside them.
	chance := normal{share: min(ceiling/4, late)}.plusLate(late).surprising(all.size(), e.falseChance())
	if e.Values > 1 {
		// Among many small values, some pass the ceiling each day by chance. A loss that lasts soon passes this limit too.
		usual := e.normalForLimit(worst.kind, e.normalOf(worst.kind, ""), ceiling/2)
		chance = max(chance, usual.plusLate(late).surprising(all.size(), e.falseChance()))
	}
	r := Reason{
		Rule: Share, Window: worst.Window, Kind: worst.kind, Events: all.events, Among: all.among, LateShare: rounded(late), MaxShare: ceiling,
		LimitEvents: max(e.Thresholds.MinEvents, above(ceiling+late, all), chance), FixedThresholds: !e.baseline.of(recon.Missing).known,
	}
	if r.failed() {
		for _, h := range worst.bearing("") {
			h.markShare(r)
		}
	}
}
