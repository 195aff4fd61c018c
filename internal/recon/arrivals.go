package recon

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

const (
	oneDay = 24 * time.Hour
	// promptly is how soon after its neighbours a row comes that was not held back.
	promptly = time.Minute
)

// Writes sums up the rows that one side stores of an event.
type Writes struct {
	Occurred time.Time
	// First and Last are when they were recorded.
	First, Last time.Time
	Rows        uint64
	// Version and Status are those of the first row.
	Version Version
	Status  string
	// Value is that of the first row too, where a split pair is measured by value.
	Value string
}

// Arrivals is a sample of a week's events, by key. It tells delay from updates where
// the receiver's first row of an event may be a later state that replaced the first.
type Arrivals struct {
	events []arrival
	// floor is the delay that all events have, as when the table is loaded nightly.
	floor time.Duration
}

type arrival struct {
	Writes
	key uint64
	// least is how long it took until the receiver had this event or any later one. An update does not move it.
	least time.Duration
}

func (a arrival) delay() time.Duration { return a.First.Sub(a.Occurred) }
func (a arrival) prompt() bool         { return a.delay() <= a.least+promptly }

// NewArrivals takes the receiver's sample of a week. It must not be empty.
func NewArrivals(received map[uint64]Writes) Arrivals {
	var a Arrivals
	for key, w := range received {
		a.events = append(a.events, arrival{Writes: w, key: key})
	}
	slices.SortFunc(a.events, func(x, y arrival) int { return cmp.Or(y.Occurred.Compare(x.Occurred), x.First.Compare(y.First)) })
	newest, reached := a.events[0].Occurred, a.events[0].First
	// Days count back from the newest event, so that each holds a whole round of loads.
	days := map[time.Duration][]time.Duration{}
	for i := range a.events {
		e := &a.events[i]
		if e.First.Before(reached) {
			reached = Latest(e.First, e.Occurred)
		}
		e.least = max(0, reached.Sub(e.Occurred))
		age := newest.Sub(e.Occurred).Truncate(oneDay)
		days[age] = append(days[age], e.least)
	}
	// The best day counts: on an old one, every event may have been updated.
	a.floor = p99(days[0])
	oldest := slices.Max(slices.Collect(maps.Keys(days)))
	for age, delays := range days {
		if age < oldest {
			a.floor = min(a.floor, p99(delays))
		}
	}
	return a
}

// Keys lists the sampled events.
func (a Arrivals) Keys() []uint64 {
	keys := make([]uint64, len(a.events))
	for i, e := range a.events {
		keys[i] = e.key
	}
	return keys
}

// ByVersion gives the delays of the events that are at their first version.
// It gives none if versions do not count up from one number.
func (a Arrivals) ByVersion() EventDelays {
	counts, all := promptValues(a.events, func(e arrival) Version { return e.Version })
	// A few rows with a lower version, such as NULL, are not where counting starts.
	maps.DeleteFunc(counts, func(v Version, n int) bool {
		return v.Kind == NoVersion || v.Kind == TimeVersion || n < 2 || 10*n < all
	})
	if len(counts) == 0 {
		return nil
	}
	first := slices.MinFunc(slices.Collect(maps.Keys(counts)), Version.Compare)
	return a.delays(func(e arrival) (time.Duration, bool) { return e.delay(), e.Version.Compare(first) <= 0 })
}

// BySender gives the delays, with that of a later state counted from when the sender recorded it.
// whole says that the sender keeps every state. It gives none if the sender lacks most of the events.
func (a Arrivals) BySender(sent map[uint64]Writes, whole bool) EventDelays {
	if 2*len(sent) < len(a.events) {
		return nil
	}
	return a.delays(func(e arrival) (time.Duration, bool) {
		s, found := sent[e.key]
		if whole && e.Rows >= s.Rows {
			return e.delay(), found
		}
		return min(e.delay(), max(a.floor, e.Last.Sub(s.Last))), found
	})
}

// ByStatus gives the delays of the events that have the status with which most arrive.
func (a Arrivals) ByStatus() EventDelays {
	// Only young events show it, where all are updated in the end.
	young := slices.DeleteFunc(slices.Clone(a.events), func(e arrival) bool { return e.least > a.floor })
	counts, _ := promptValues(young, func(e arrival) string { return e.Status })
	var first string
	for _, status := range slices.Sorted(maps.Keys(counts)) {
		if counts[status] > counts[first] {
			first = status
		}
	}
	return a.delays(func(e arrival) (time.Duration, bool) { return e.delay(), e.Status == first })
}

func promptValues[T comparable](events []arrival, value func(arrival) T) (counts map[T]int, all int) {
	counts = map[T]int{}
	for _, e := range events {
		if e.prompt() {
			counts[value(e)]++
			all++
		}
	}
	return counts, all
}

func (a Arrivals) delays(measure func(arrival) (delay time.Duration, known bool)) (delays EventDelays) {
	for _, e := range slices.Backward(a.events) {
		if delay, known := measure(e); known {
			delays = append(delays, EventDelay{e.Occurred, delay})
		}
	}
	return delays
}
