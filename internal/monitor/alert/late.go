package alert

import (
	"cmp"
	"slices"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	// batchPart is the usual late share from which an hour with no rows waits for a load.
	batchPart = 0.4
	// wholePart is as good as all of an hour's events.
	wholePart = 0.9
	// With no rhythm, lateness is learnt from leastAlike hours or more.
	leastAlike = 12
	// lateParts is how many parts the earlier hours are cut into. Their median leaves out repaired outages.
	lateParts = 7
	// lateChance is how seldom more events are late than are shown as late.
	lateChance = 1e-3
)

// Lateness says how many of an hour's events usually have yet to arrive.
type Lateness struct {
	hours    []Hour
	now      time.Time
	recorded recon.Outstanding
	period   int
	// longest is how long a load may take if there is no period.
	longest int
	// loadedUntil is the end of the last hour of which the receiver has a fair part.
	loadedUntil time.Time
	// firstUnloaded is the first hour with events after that, if any.
	firstUnloaded time.Time
	// anyArrived says that some event has been seen to come late.
	anyArrived bool
	shares     map[time.Time]float64
}

// Lateness learns from the sorted hours.
func (p Policy) Lateness(hours []Hour) *Lateness {
	l := &Lateness{hours: hours, now: p.Now, recorded: p.Recorded, period: findPeriod(hours), shares: map[time.Time]float64{}}
	for i := len(hours) - 1; i >= 0 && l.loadedUntil.IsZero(); i-- {
		if h := &hours[i]; !h.Blank && float64(h.absent()+h.InFlight) < wholePart*float64(h.sent()) {
			l.loadedUntil = h.window().End
		} else if h.sent() > 0 {
			l.firstUnloaded = h.Hour
		}
	}
	l.anyArrived = slices.ContainsFunc(pointers(hours), func(h *Hour) bool { return h.Arrivals != nil && len(h.Arrivals.Late) > 0 })
	if l.period == 1 {
		l.longest = longestWait(hours)
	}
	return l
}

func (l *Lateness) age(hour time.Time) int { return max(int(l.now.Sub(hour)/time.Hour)-1, 0) }

// Awaits reports whether the hour that starts at a time is waiting for a load that is not yet due.
// An hour that is usually loaded at once still has to wait for those before it.
func (l *Lateness) Awaits(hour time.Time) bool {
	first := recon.Earliest(hour, cmp.Or(l.firstUnloaded, hour))
	return !hour.Before(l.loadedUntil) && (l.age(first) < l.longest || l.share(first) >= batchPart || l.share(hour) >= batchPart)
}

// Stale reports whether the hour must be judged again, because what was late may be lost by now.
func (l *Lateness) Stale(h *Hour) bool {
	if h.Unloaded {
		return !l.Awaits(h.Hour)
	}
	// Only a value's own hours tell when its load is due.
	return (h.ShownLate() > 0 || h.AnyUnloaded()) && h.Age != l.age(h.Hour)
}

// share is the part of the events that do arrive which is usually absent at an hour's present age.
func (l *Lateness) share(hour time.Time) float64 {
	age := l.age(hour)
	if age >= oldestArrival {
		return 0
	}
	return once(l.shares, hour, func() float64 { return max(l.recorded.At(age), l.observedShare(hour, age)) })
}

func (l *Lateness) observedShare(hour time.Time, age int) float64 {
	// The last load may have ended in this hour, at a minute that varies.
	if next := hour.Add(time.Hour); next.Equal(l.loadedUntil) && l.Awaits(next) && endsMidHour(l.hours) {
		return 1
	}
	if !l.anyArrived {
		return 0
	}
	alike := l.alike(hour, age, l.period)
	if alike == nil && l.period > 1 {
		alike = l.alike(hour, age, 1)
	}
	var counts []count
	then := age - slack(alike)
	for _, h := range alike {
		// An hour whose load has come is not like those that were still waiting for theirs.
		if late := (count{h.Arrivals.lateAt(then), h.arrived()}); !hour.Before(l.loadedUntil) || late.share() < wholePart {
			counts = append(counts, late)
		}
	}
	return median(partShares(counts, lateParts))
}

// alike lists the earlier hours at the same point of a period that were seen at this age, or nil if they are too few.
func (l *Lateness) alike(hour time.Time, age, period int) (alike []*Hour) {
	if len(l.hours) == 0 {
		return nil
	}
	place := int(hour.Sub(l.hours[0].Hour) / time.Hour)
	reach := min(max(7*24, 14*period), rhythmHours)
	for i := place - period; i >= max(place-reach, 0); i -= period {
		if i < len(l.hours) && l.hours[i].observed() && l.hours[i].Arrivals.FirstAge <= age+1 {
			alike = append(alike, &l.hours[i])
		}
	}
	if len(alike) < 2 || period == 1 && len(alike) < leastAlike {
		return nil
	}
	return withoutResend(alike)
}

// withoutResend leaves out the most hours whose last events came in one run. That may have been
// the repair of a long loss, while a usual delay shows in the other hours too.
func withoutResend(alike []*Hour) []*Hour {
	age := func(h *Hour) int { return h.Arrivals.FirstAge + len(h.Arrivals.Late) }
	run := func(h *Hour) int64 { return h.Hour.Unix()/3600 + int64(age(h)) }
	var largest int64
	hours := map[int64]int{}
	for _, h := range alike {
		if len(h.Arrivals.Late) == 0 {
			continue
		}
		if hours[run(h)]++; hours[run(h)] > hours[largest] {
			largest = run(h)
		}
	}
	if hours[largest] < 2 {
		return alike
	}
	alike = slices.DeleteFunc(alike, func(h *Hour) bool { return len(h.Arrivals.Late) > 0 && (run(h) == largest || age(h) >= oldestArrival) })
	if len(alike) == 0 {
		return nil
	}
	return alike
}

// slack is by how many hours a load may come later than usual.
func slack(alike []*Hour) int {
	var waits []int
	for _, h := range alike {
		if wait := h.waited(); wait > 0 {
			waits = append(waits, h.Arrivals.FirstAge+wait)
		}
	}
	if 2*len(waits) <= len(alike) {
		return 1
	}
	slices.Sort(waits)
	usual := median(waits)
	return withSlack(usual) - usual + min(waits[(len(waits)-1)*9/10]-usual, 2*usual)
}

// expected is how many of the hour's events are usually absent at its age.
func (l *Lateness) expected(h *Hour, kind recon.Kind) float64 {
	if !isAbsence(kind) || h.Unloaded {
		return 0
	}
	return l.share(h.Hour) * float64(h.sent())
}

// setAside takes out of a drilled hour's groups the findings that are only waiting for a load or a retry.
// An update has the age of the hour in which it was sent.
func (l *Lateness) setAside(h *Hour) {
	h.Unloaded = l.Awaits(h.Hour)
	sentIn := func(g *report.FindingGroup) (hour time.Time, canBeLate bool) {
		return recon.Latest(g.Sent, h.Hour), isAbsence(g.Kind) || g.Kind == recon.StatusMismatch
	}
	// The hour's own absent events are held against the usual share instead, segment by segment.
	retried := func(g *report.FindingGroup) bool {
		hour, canBeLate := sentIn(g)
		return canBeLate && (g.Kind == recon.StatusMismatch || !g.Sent.IsZero()) && l.share(hour) > 0 && !l.Awaits(hour)
	}
	var retries uint64
	var share float64
	for i := range h.Groups {
		if g := &h.Groups[i]; retried(g) {
			retries, share = retries+g.Events, max(share, l.share(recon.Latest(g.Sent, h.Hour)))
		}
	}
	usual := !normal{}.plusLate(share).rare(retries, float64(h.sent()), falseChance)
	h.Groups = slices.DeleteFunc(slices.Clone(h.Groups), func(g report.FindingGroup) bool {
		hour, canBeLate := sentIn(&g)
		awaited := canBeLate && l.Awaits(hour) || usual && retried(&g)
		if awaited && h.Awaited == nil {
			h.Awaited = map[recon.Kind]uint64{}
		}
		if awaited {
			h.Awaited[g.Kind] += g.Events
		}
		return awaited
	})
}

// countLate returns the findings that a judged hour shows as late.
func (l *Lateness) countLate(h *Hour) (late uint64) {
	for _, kind := range lossKinds {
		late += h.Awaited[kind]
		if expected := l.expected(h, kind); expected > 0 && h.broadly(kind) == nil {
			late += min(h.rest(kind).events, normal{}.plusLate(expected).surprising(1, lateChance)-1)
		}
	}
	return min(late, h.Affected)
}
