package alert

import (
	"math"
	"slices"
	"time"
)

// periods are the hours after which a receiver's loads may repeat. 1 stands for no rhythm.
var periods = []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 24, 7 * 24}

const (
	// rhythmHours hold three of the longest period.
	rhythmHours = 22 * 24
	// loadPart is the part of an hour's events that is more than some retries.
	loadPart = 0.1
	// liveAge is the age up to which an hour's first check shows how long it waits.
	liveAge = 24
	// leastGain is more than loads that come an hour or two late can add to a period's error.
	leastGain = 0.15
)

// findPeriod returns the period that best foretells how long each of the sorted hours waited for its events.
func findPeriod(hours []Hour) int {
	hours = hours[max(len(hours)-rhythmHours, 0):]
	waits, waiting := make([]float64, len(hours)), false
	for i := range hours {
		waits[i] = math.NaN()
		if h := &hours[i]; h.observed() && h.Arrivals.FirstAge <= liveAge && 2*h.absent() < h.sent() {
			waits[i] = math.Log1p(float64(h.waited()))
			waiting = waiting || waits[i] > 0
		}
	}
	best, least := 1, math.Inf(1)
	for _, period := range periods {
		// A longer period has fewer hours to learn from, so it must do much better.
		if miss, known := periodError(waits, period); waiting && known && miss < min(least/2, least-leastGain) {
			best, least = period, miss
		}
	}
	return best
}

// periodError is how far the hours differ from those a period before. It passes
// over the worst days, so that an outage does not hide the rhythm.
func periodError(waits []float64, period int) (miss float64, known bool) {
	var days []float64
	var sum float64
	pairs := 0
	for i := len(waits) - 1; i >= period; i-- {
		step := waits[i] - waits[i-period]
		if math.IsNaN(step) {
			continue
		}
		sum += step * step
		if pairs++; pairs%24 == 0 {
			days, sum = append(days, sum/24), 0
		}
	}
	if len(days) == 0 {
		return sum / float64(max(pairs, 1)), pairs >= period
	}
	slices.Sort(days)
	return days[(len(days)-1)*7/10], pairs >= period
}

// longestWait is the age up to which an hour may wait where the loads keep no rhythm, or have not shown it yet.
// It is 0 unless most hours wait, since two repaired outages must not excuse a third.
func longestWait(hours []Hour) int {
	seen := slices.DeleteFunc(pointers(hours[max(len(hours)-baselineHours, 0):]), func(h *Hour) bool {
		return !h.observed() || 2*h.absent() >= h.sent()
	})
	earliest := oldestArrival
	for _, h := range seen {
		earliest = min(earliest, h.Arrivals.FirstAge)
	}
	var waiting, prompt int
	var waits []int
	var lastLoad time.Time
	for _, h := range seen {
		wait := h.waited()
		age := h.Arrivals.FirstAge + wait
		switch load := h.Hour.Add(time.Duration(age) * time.Hour); {
		case wait > 0 && !load.Equal(lastLoad):
			waiting, waits, lastLoad = waiting+1, append(waits, age), load
		case wait > 0:
			waiting++
		case age == earliest:
			prompt++
		}
	}
	if waiting < prompt || len(waits) < 2 {
		return 0
	}
	// Of three or more, the longest may have been a missed load.
	slices.Sort(waits)
	return withSlack(waits[max(len(waits)-2, 1)])
}

// withSlack lets a load come an hour later than usual, and a nightly one three.
func withSlack(wait int) int { return wait + 1 + wait/12 }

// endsMidHour reports whether a load of the last week has brought only a part of an hour.
func endsMidHour(hours []Hour) bool {
	const least = 0.02
	return slices.ContainsFunc(pointers(hours[max(len(hours)-baselineHours, 0):]), func(h *Hour) bool {
		return h.observed() && slices.ContainsFunc(h.Arrivals.Late, func(late uint64) bool {
			part := count{late, h.arrived()}.share()
			return part > least && part < 1-least
		})
	})
}
