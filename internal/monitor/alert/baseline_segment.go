package alert

import (
	"slices"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	// priorEvents is the weight of the pair's normal in a segment's.
	priorEvents = 3
	// ownChance is how unlikely a segment's record must be under the pair's
	// normal to count as a normal of its own.
	ownChance = 1e-3
)

// ofSegment returns a segment's normal: the pair's, until its own record on the other days says more.
func (e *evaluator) ofSegment(kind recon.Kind, segment report.Segment) normal {
	pair := e.baseline.of(kind)
	var own count
	for _, day := range e.otherDays() {
		if record := day.segments[segment]; record != nil {
			events := day.healthy(kind, record)
			late := uint64(min(day.lateShare(kind, e.late)*e.lateFactor(segment), 1) * float64(record.Events))
			own = own.plus(count{events - min(events, late), record.Events})
		}
	}
	events, spread := float64(own.events), max(pair.spread, leastSpread)
	switch {
	case own.events >= priorEvents && normal{share: pair.share}.rare(own.events, own.size(), ownChance):
		return normal{own.share(), spread + 1/events}
	case pair.share == 0:
		return normal{}
	default:
		// The days on which a segment has no finding may not be counted, so its record can only raise its normal a little.
		return normal{max(pair.share, (events+priorEvents)/(own.size()+priorEvents/pair.share)), spread + 0.5/(events+priorEvents)}
	}
}

// healthy counts a segment's findings of a day that were taken as normal, or met only the fixed thresholds.
func (d *day) healthy(kind recon.Kind, record *SegmentDay) uint64 {
	on := subject{rule: Share, kind: kind, segment: record.Segment}
	var fixed, dismissed uint64
	for _, h := range d.hours {
		if m := h.mark(on); m != nil && m.FixedThresholds {
			fixed += m.Held
		}
		if i := slices.IndexFunc(h.Dismissed, func(m Mark) bool { return m.subject() == on }); i >= 0 {
			dismissed += h.Dismissed[i].Held
		}
	}
	return max(record.Found[kind], dismissed) + fixed
}

// lateFactor is how much more often a segment's events are late than the pair's, as for a source with a slow queue.
func (e *evaluator) lateFactor(segment report.Segment) float64 {
	return once(e.factors, segment, func() float64 { return e.findLateFactor(segment) })
}

func (e *evaluator) findLateFactor(segment report.Segment) float64 {
	var factors []float64
	for _, day := range e.otherDays() {
		record, all := day.segments[segment], day.segments[""]
		if record != nil && all != nil && all.arrived().events > 0 && record.Events > 0 {
			own, factor := record.arrived(), 1.0
			if !explains(all.arrived().share()/leeway, own) {
				factor = own.share() / all.arrived().share()
			}
			factors = append(factors, factor)
		}
	}
	// One day could be a gap that was repaired.
	if len(factors) < 2 {
		return 1
	}
	return median(factors)
}
