package alert

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// Policy judges the hours of one pair at one time.
type Policy struct {
	Thresholds report.Thresholds
	// Zone is the pair's; it tells days, nights and weekends. Nil means UTC.
	Zone *time.Location
	Now  time.Time
	// Recorded is what the receiver's own arrival times say of late events.
	Recorded recon.Outstanding
	// Reevaluate tests hours again that have not changed, for changed thresholds.
	Reevaluate bool
	// Values is how many values the pair has, if these are the hours of one. They share one allowance for false alerts.
	Values int
	// SplitFrom is set for a split pair's own hours. From then on they are only recorded, since its values are judged.
	SplitFrom time.Time
}

func (p *Policy) falseChance() float64 { return falseChance / float64(max(p.Values, 1)) }

// judges reports whether the hours before a time are this policy's to judge.
func (p *Policy) judges(end time.Time) bool { return p.SplitFrom.IsZero() || !end.After(p.SplitFrom) }

// Drilled is some consecutive hours of one day.
type Drilled struct {
	Day   recon.Window
	Hours []report.CheckedHour
	// Whole says that these are all the day's closed hours that can be checked.
	Whole bool
	// Counted has the segments whose traffic the hours hold.
	Counted []report.Segment
}

// evaluator is one update of the hours.
type evaluator struct {
	Policy
	hours    []Hour
	late     *Lateness
	baseline *baseline
	// earlier leaves out the day that is judged, which would excuse itself.
	earlier *baseline
	day     recon.Window
	counted map[report.Segment]bool
	// isNew has the hours that get their first result.
	isNew map[*Hour]bool

	// These are worked out when first needed.
	widerOf map[report.Segment][]report.Segment
	prices  map[string]price
	normals map[subject]normal
	factors map[report.Segment]float64
	days    []*day
}

// newEvaluator takes a copy of the hours, in which their marks can be changed.
func (p Policy) newEvaluator(hours []Hour) *evaluator {
	p.Zone = cmp.Or(p.Zone, time.UTC)
	e := &evaluator{
		Policy: p, hours: slices.Grow(slices.Clone(hours), 25), counted: map[report.Segment]bool{}, isNew: map[*Hour]bool{},
		widerOf: map[report.Segment][]report.Segment{}, prices: map[string]price{}, normals: map[subject]normal{}, factors: map[report.Segment]float64{},
	}
	for i := range e.hours {
		h := &e.hours[i]
		h.Marks, h.sentEvents = slices.Clone(h.Marks), h.sent()
	}
	return e
}

// learn sets what is usual, once the hours are in place.
// The hours before have the earlier record of each that has been replaced.
func (e *evaluator) learn(before map[*Hour]*Hour) {
	e.late = e.Lateness(e.hours)
	e.baseline = &baseline{late: e.late, kinds: map[recon.Kind]pairNormal{}}
	for _, h := range pointers(e.hours) {
		if was := before[h]; h.telling() && (was == nil || !e.isNew[h] && !rose(was, h)) {
			e.baseline.hours = append(e.baseline.hours, h)
		}
	}
	// Lost updates add up as an hour ages, so an old day is held against days of its own age.
	slices.SortStableFunc(e.baseline.hours, func(a, b *Hour) int { return cmp.Compare(a.Hour.Sub(e.day.End).Abs(), b.Hour.Sub(e.day.End).Abs()) })
	e.earlier = &baseline{late: e.late, kinds: map[recon.Kind]pairNormal{}}
	e.earlier.hours = slices.DeleteFunc(slices.Clone(e.baseline.hours), func(h *Hour) bool { return e.day.Contains(h.Hour) })
}

// place returns the record of an hour, which it makes if there is none.
func (e *evaluator) place(hour time.Time) *Hour {
	i := indexOf(e.hours, hour)
	if i == len(e.hours) || !e.hours[i].Hour.Equal(hour) {
		e.hours = slices.Insert(e.hours, i, Hour{CheckedHour: report.CheckedHour{Hour: hour.UTC()}, Blank: true})
	}
	return &e.hours[i]
}

// Update puts drilled hours among the sorted ones, and judges them. It changes none of its arguments.
func (p Policy) Update(hours []Hour, drilled Drilled) []Hour {
	e := p.newEvaluator(hours)
	e.day = drilled.Day
	for _, segment := range drilled.Counted {
		e.counted[segment] = true
	}
	for i := range drilled.Hours {
		e.place(drilled.Hours[i].Hour)
	}
	fresh, before := e.replace(drilled.Hours)
	e.learn(before)
	for h := range before {
		e.late.setAside(h)
	}
	var today *day
	if drilled.Whole && len(fresh) > 0 && e.judges(fresh[len(fresh)-1].window().End) {
		today = e.newDay(fresh, drilled.Counted)
	}
	changed := e.carryOver(before)
	from := drilled.Day.Start.Add(-longestPause - oneDay)
	e.follow(from, func(h *Hour, lasting map[subject]*loss) {
		switch found, judge := changed[h]; {
		case judge && h.empty():
			e.judgeSilence(h)
		case judge:
			e.judgeHour(h, lasting)
			e.judgeMoney(h, found)
		}
	})
	if today != nil {
		e.judgeTogether(today, changed)
		e.storeDay(today)
	}
	e.follow(from, nil)
	for h := range before {
		h.Late = e.late.countLate(h)
	}
	e.trim(fresh)
	return e.hours
}

// replace puts in the new results. It returns their hours, and the earlier record of each that has been replaced.
func (e *evaluator) replace(results []report.CheckedHour) (fresh []*Hour, before map[*Hour]*Hour) {
	before = map[*Hour]*Hour{}
	for _, result := range results {
		h := e.place(result.Hour)
		was := *h
		result.Hour, fresh = h.Hour, append(fresh, h)
		if result.Traffic == nil {
			result.Traffic = map[report.Segment]uint64{}
		}
		// An hour can have other rows in flight for long, which must not keep an old result for ever.
		if since := cmp.Or(was.Reloaded, e.Now.UTC()); backInFlight(&was, &result) && e.Now.Sub(since) < oldestArrival*time.Hour {
			h.InFlight, h.Traffic, h.Reloaded = result.InFlight, result.Traffic, since
			continue
		}
		*h = Hour{CheckedHour: result, Dismissed: was.Dismissed, Day: was.Day, OfValues: was.OfValues, Age: max(int(e.Now.Sub(h.Hour)/time.Hour)-1, 0)}
		h.sentEvents = h.sent()
		h.observe(&was)
		// Until it is judged, it counts in the baseline as it did.
		h.Marks, h.Unloaded = was.Marks, was.Unloaded
		before[h], e.isNew[h] = &was, was.Blank || was.Unloaded
	}
	return fresh, before
}

// carryOver keeps the marks that still stand. It returns the hours that must be tested, with their money at stake.
func (e *evaluator) carryOver(before map[*Hour]*Hour) map[*Hour]stakes {
	changed := map[*Hour]stakes{}
	for h, was := range before {
		found := stakesOf(h, nil)
		h.Marks = nil
		h.carryMarks(was, found)
		if !e.judges(h.window().End) {
			continue
		}
		// Where nothing that counts has changed, neither does the decision.
		if e.Reevaluate || e.isNew[h] || was.Late > 0 || rose(was, h) || len(h.Marks) < len(was.Marks) || h.empty() != was.empty() {
			changed[h] = found
		}
	}
	return changed
}

// rose reports whether an hour has more of any finding than it had.
func rose(was, is *Hour) bool {
	// New events may be lost while as many old ones arrive.
	if is.Affected > 0 && is.sent() > was.sent() {
		return true
	}
	for kind, n := range is.Findings {
		if n > was.Findings[kind] {
			return true
		}
	}
	for code, minor := range is.AtStake {
		if minor.GreaterThan(was.AtStake[code]) {
			return true
		}
	}
	return false
}

// judgeTogether tests the day, the week and the ceiling, where an hour that has changed has findings left.
func (e *evaluator) judgeTogether(today *day, changed map[*Hour]stakes) {
	hours := slices.SortedFunc(maps.Keys(changed), func(a, b *Hour) int { return a.Hour.Compare(b.Hour) })
	left := func(kind recon.Kind) bool {
		return slices.ContainsFunc(hours, func(h *Hour) bool { return h.rest(kind).events > 0 })
	}
	earlier := slices.DeleteFunc(slices.Clone(e.otherDays()), func(d *day) bool {
		return d.hours[0].Hour.After(e.day.Start) || d.hours[0].Hour.Before(e.day.Start.Add(-detailDays*oneDay+time.Hour))
	})
	for _, kind := range recon.AllKinds {
		if left(kind) && len(today.hours) > 1 {
			e.judgeDays([]*day{today}, kind)
		}
		if left(kind) && len(earlier) > 0 {
			e.judgeDays(append(earlier, today), kind)
		}
	}
	if slices.ContainsFunc(lossKinds, left) {
		// An hour is in the last day of each of the next 23 too.
		for _, h := range pointers(Within(e.hours, spanOf(hours).Widen(0, oneDay-time.Hour))) {
			e.judgeCeiling(h)
		}
	}
	if len(today.hours) > 1 && slices.ContainsFunc(recon.AllKinds, left) {
		e.judgeDayMoney(today)
	}
}

// otherDays lists the days around the one that is judged.
func (e *evaluator) otherDays() []*day {
	if e.days == nil {
		e.days = slices.DeleteFunc(storedDays(e.hours, e.day.Widen(detailDays*oneDay, detailDays*oneDay), e.Zone), func(d *day) bool {
			return e.day.Contains(d.hours[0].Hour)
		})
	}
	return e.days
}

func (e *evaluator) wider(segment report.Segment) []report.Segment {
	return once(e.widerOf, segment, segment.Wider)
}

// once works out the value of a key the first time that it is needed.
func once[K comparable, V any](known map[K]V, key K, work func() V) V {
	value, done := known[key]
	if !done {
		value = work()
		known[key] = value
	}
	return value
}

// anyLate reports whether the pair's events are known to come late at times.
func (e *evaluator) anyLate() bool {
	return len(e.Recorded) > 0 || slices.ContainsFunc(e.baseline.hours, func(h *Hour) bool {
		return h.Arrivals != nil && h.Arrivals.lateAt(0) > 0 && h.waited() == 0
	})
}
