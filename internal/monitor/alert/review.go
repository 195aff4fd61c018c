package alert

import (
	"slices"
	"time"

	"whrecon/internal/report"
)

// leastAccepted is how long a loss must have lasted for a higher ceiling to accept it. A shorter one is a sudden change still.
const leastAccepted = 12 * time.Hour

// Review dismisses the marks that thresholds which have been raised no longer give. Their
// hours then count in the baseline. It changes none of its arguments.
func (p Policy) Review(hours []Hour, before report.Thresholds) []Hour {
	if len(hours) == 0 {
		return hours
	}
	e := p.newEvaluator(hours)
	e.day = hours[len(hours)-1].window()
	e.learn(nil)
	for _, l := range e.follow(time.Time{}, nil) {
		if e.accepts(l, before) {
			for _, h := range l.hours {
				h.dismiss(func(m Mark) bool { return m.subject() == l.subject })
			}
		}
	}
	for _, h := range pointers(e.hours) {
		h.dismiss(func(m Mark) bool { return m.Rule == Money && e.acceptsMoney(h, m, before) })
	}
	e.follow(time.Time{}, nil)
	return e.hours
}

func (h *Hour) dismiss(lifted func(Mark) bool) {
	for _, m := range h.Marks {
		if lifted(m) {
			h.Dismissed = append(slices.Clip(h.Dismissed), m)
		}
	}
	h.Marks = slices.DeleteFunc(h.Marks, lifted)
}

func (e *evaluator) accepts(l *loss, before report.Thresholds) bool {
	if l.rule != Share {
		return false
	}
	var most uint64
	for _, h := range l.hours {
		most = max(most, h.mark(l.subject).Events)
	}
	now, share, lasted := e.Thresholds, l.level.share(), l.last().Hour.Sub(l.hours[0].Hour)+time.Hour
	return now.MinEvents > before.MinEvents && most < now.MinEvents ||
		now.MinShare > before.MinShare && share <= now.MinShare && (!isLoss(l.kind) || share <= now.Ceiling()) ||
		now.Ceiling() > before.Ceiling() && share <= now.Ceiling() && isLoss(l.kind) && lasted >= leastAccepted
}

// acceptsMoney also lets go of the money of an accepted loss, unless it was costlier than its events explain.
func (e *evaluator) acceptsMoney(h *Hour, m Mark, before report.Thresholds) bool {
	limit, _ := e.moneyLimit(m.Currency)
	_, given := e.Thresholds.Amounts[m.Currency]
	_, wasGiven := before.Amounts[m.Currency]
	switch {
	case !given && len(h.Dismissed) > 0 && !h.hasMark(Share) && !m.Jumps:
		return true
	case given || wasGiven || e.Thresholds.Ceiling() > before.Ceiling() || e.Thresholds.MinEvents > before.MinEvents:
		return !limit.IsPositive() || m.Amount.Sub(m.NormalAmount).LessThan(limit)
	default:
		return false
	}
}
