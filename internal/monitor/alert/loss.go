package alert

import (
	"math"
	"time"
)

const (
	// fading makes a loss's level that of about its last day.
	fading = 1 - 1.0/24
	// endEvidence and goOnEvidence are the log-likelihood ratios that end a loss and that continue it.
	endEvidence, goOnEvidence = 11, 1
	// longestPause ends a loss in a segment that has no more traffic.
	longestPause = detailDays * oneDay
	// underCeiling is the part of the ceiling that a loss must fall to, so that one near it does not come and go.
	underCeiling = 0.8
)

// loss is the marked hours of one subject that belong together. Hours with little
// or no traffic say nothing, so it lasts through a quiet night.
type loss struct {
	subject
	// hours are the marked ones since it began or last jumped.
	hours []*Hour
	// level is its recent share, and since the share after its last mark. Both leave out late events.
	level, since rate
	// sinceLate is the late events that since leaves out.
	sinceLate float64
	// part is the segment's part of all events, for hours in which it was not counted.
	part float64
	// unnamed is the most segments that any of its hours could not name.
	unnamed int
}

func (l *loss) last() *Hour { return l.hours[len(l.hours)-1] }

// follow joins the marks from a time on into losses, and gives each its course.
// visit, if set, can mark each hour first. It returns every loss that it has met.
func (e *evaluator) follow(from time.Time, visit func(*Hour, map[subject]*loss)) (all []*loss) {
	lasting, latest := map[subject]*loss{}, map[subject]*Hour{}
	for _, h := range pointers(e.hours[indexOf(e.hours, from):]) {
		if visit != nil {
			visit(h, lasting)
		}
		for on, l := range lasting {
			if course := e.course(l, h); course != Lasting {
				l.last().mark(on).Course = course
				delete(lasting, on)
			}
		}
		for i := range h.Marks {
			m := &h.Marks[i]
			on := m.subject()
			// The money of an outage ends with the outage.
			if m.Course = ""; m.Rule == Money && h.hasMark(Share) {
				continue
			}
			if m.Apart {
				all = append(all, e.extend(nil, h, m))
				continue
			}
			if before := latest[on]; before != nil && (lasting[on] != nil || m.Contains(before.Hour)) {
				m.Joins, before.mark(on).Course = before.Hour, ""
			}
			if l := e.extend(lasting[on], h, m); l != lasting[on] {
				lasting[on], all = l, append(all, l)
			}
			latest[on], m.Course = h, Lasting
		}
	}
	return all
}

// extend adds a marked hour to a loss, or begins another.
func (e *evaluator) extend(l *loss, h *Hour, m *Mark) *loss {
	late := e.lateShare(h, m.subject())
	if l != nil && m.Rule == Share {
		m.Jumps = m.Unnamed > l.unnamed || !explains(l.level.share()+late, m.own())
	}
	if l == nil || m.Rule == Share && m.Jumps {
		l = &loss{subject: m.subject()}
	}
	l.unnamed = max(l.unnamed, m.Unnamed)
	size := m.own().size()
	l.level = rate{l.level.events * fading, l.level.among * fading}.plus(l.since).plus(rate{max(float64(m.Held)-late*size, 0), size})
	l.hours, l.since, l.sinceLate, l.part = append(l.hours, h), rate{}, 0, float64(m.Traffic)/float64(max(h.sent(), 1))
	return l
}

func (e *evaluator) lateShare(h *Hour, on subject) float64 {
	share := e.late.expected(h, on.kind) / float64(max(h.sent(), 1))
	if share == 0 || on.segment == "" {
		return share
	}
	return min(share*e.lateFactor(on.segment), 1)
}

// own is an unmarked hour's part in a loss.
func (e *evaluator) own(l *loss, h *Hour) rate {
	c := h.rest(l.kind)
	if l.segment != "" {
		traffic, known := h.traffic(l.segment)
		if !known {
			traffic = uint64(l.part * float64(h.sent()))
		}
		c = count{h.found(l.kind, l.segment), traffic}
	}
	size, late := float64(max(c.among, c.events)), e.lateShare(h, l.subject)
	// Where many events may be late, those that are absent say nothing of a loss.
	if late >= loadPart && c.share() > l.level.share()/2 {
		return rate{}
	}
	return rate{max(float64(c.events)-late*size, -l.level.share()*size), size}
}

// course says what a loss has come to by the end of an hour.
func (e *evaluator) course(l *loss, h *Hour) Course {
	pause := h.Hour.Sub(l.last().Hour)
	switch {
	case h.mark(l.subject) != nil:
		return Lasting
	case pause > longestPause:
		return Stopped
	case !h.telling():
		return Lasting
	case l.rule == Money && len(l.hours) > 1 && pause <= oneDay:
		// Money reaches its limit only in the busy hours of each day.
		return Lasting
	case l.rule != Share:
		return Stopped
	}
	own := e.own(l, h)
	l.since, l.sinceLate = l.since.plus(own), l.sinceLate+own.among*e.lateShare(h, l.subject)
	// The number of late events varies too, which weakens the evidence.
	late := min(l.sinceLate/max(l.since.among, 1), loadPart)
	evidence := contrast(l.level.plus(rate{events: late * l.level.among}), l.since.plus(rate{events: late * l.since.among}))
	switch share := l.level.plus(l.since).share(); {
	case l.since.share() < l.level.share()/2 && evidence >= endEvidence:
		return Stopped
	case l.since.among >= l.level.among/24 && e.isUsual(l, share) && (!isLoss(l.kind) || share <= underCeiling*e.Thresholds.Ceiling()):
		return Usual
	default:
		return Lasting
	}
}

// isUsual reports whether the baseline has come to hold a share.
func (e *evaluator) isUsual(l *loss, share float64) bool {
	return e.baseline.of(l.kind).known && share <= e.mostNormal(l.kind) && share <= 1.5*e.normalOf(l.kind, l.segment).share
}

// continues reports whether the hours since a loss's last mark are more like the loss than like the normal.
func (e *evaluator) continues(l *loss, h *Hour) bool {
	level, own, late := l.level.share(), e.own(l, h), e.lateShare(h, l.subject)
	if own.events <= 0 || e.isUsual(l, level) {
		return false
	}
	usual := max(min(e.normalOf(l.kind, l.segment).share, e.mostNormal(l.kind), level/2), level/100)
	since := l.since.plus(own)
	return (since.events+late*since.among)*math.Log((level+late)/(usual+late))-since.among*(level-usual) >= goOnEvidence
}
