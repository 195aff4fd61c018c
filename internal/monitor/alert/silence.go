package alert

import (
	"slices"
	"time"

	"whrecon/internal/recon"
)

const (
	// leastUsualRows is the traffic under which an empty hour can be chance, and leastUsualRun that of several in a row.
	leastUsualRows, leastUsualRun = 20, 60
	// With under leastDays of history, a silence must take leastNewHours that had traffic before.
	leastDays, leastNewHours = 3, 12
	// longestNewSilence is for a pair that has had traffic in fewer hours than that.
	longestNewSilence = 48
)

// judgeSilence tests the empty hours that end with this one.
func (e *evaluator) judgeSilence(last *Hour) {
	end := indexOf(e.hours, last.window().End)
	start := end
	for start > 0 && e.hours[start-1].empty() && !e.hours[start-1].Blank {
		start--
	}
	first := slices.IndexFunc(e.hours[:start], func(h Hour) bool { return !h.empty() })
	history := time.Duration(start-first) * time.Hour
	lasting := slices.ContainsFunc(e.hours[start:end], func(h Hour) bool { return h.Alerting() })
	if !lasting && first < 0 {
		return
	}
	if lasting {
		start = end - 1
	}
	var silent []Mark
	var sum, most uint64
	for i := start; i < end; i++ {
		h := &e.hours[i]
		usual, firstWeek := usualRows(e.hours[max(first, 0):i], h.Hour.In(e.Zone))
		if usual > 0 && !h.Unloaded && !h.Alerting() {
			silent = append(silent, Mark{Reason: Reason{Rule: Silence, Window: h.window(), UsualRows: usual, FixedThresholds: firstWeek}})
			sum, most = sum+usual, max(most, usual)
		}
	}
	fails := (most >= leastUsualRows || sum >= leastUsualRun) && sum >= e.Thresholds.MinEvents
	if lasting || fails && (history >= leastDays*oneDay || len(silent) >= leastNewHours || end-start >= longestNewSilence) {
		for _, m := range silent {
			e.hours[indexOf(e.hours, m.Start)].addMark(m)
		}
	}
}

// usualRows returns the traffic of this hour of the week, or in the first week of this hour of the day.
func usualRows(past []Hour, at time.Time) (usual uint64, firstWeek bool) {
	var daily, weekly []uint64
	var resumed, offTwice bool
	offWeeks := 0
	for _, h := range slices.Backward(pointers(past)) {
		then := h.Hour.In(at.Location())
		resumed = resumed || !h.empty()
		if then.Hour() != at.Hour() || h.Blank {
			continue
		}
		rows := max(h.Events(recon.Sender), h.Events(recon.Receiver))
		m := h.mark(subject{rule: Silence})
		// A silent hour hands on what was expected of it, so that a long silence never becomes usual.
		// But one on the first weekend, after which traffic came back, was a day off.
		if m != nil && (!resumed || !m.FixedThresholds || !isWeekend(then.Weekday())) {
			rows = m.UsualRows
		}
		daily = append(daily, rows)
		if then.Weekday() == at.Weekday() {
			if m != nil && resumed && offWeeks == len(weekly) {
				offWeeks++
			}
			weekly, offTwice = append(weekly, rows), offWeeks >= 2
		}
	}
	switch {
	case offTwice:
		return 0, false
	case len(weekly) > 1:
		return median(weekly), false
	case len(weekly) == 1:
		// One busy hour a week ago may have been a single burst.
		return min(weekly[0], median(daily)), false
	default:
		return median(daily), true
	}
}

// isWeekend holds the days that are free in some country.
func isWeekend(day time.Weekday) bool { return day == time.Sunday || day >= time.Friday }
