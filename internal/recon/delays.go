package recon

import (
	"slices"
	"sort"
	"time"
)

// EventDelay is how long an event took to reach the receiver.
type EventDelay struct {
	Occurred time.Time
	Delay    time.Duration
}

// EventDelays is a sample of events, the oldest first.
type EventDelays []EventDelay

// cut parts the events before a time from the others.
func (d EventDelays) cut(at time.Time) (before, rest EventDelays) {
	i := sort.Search(len(d), func(i int) bool { return !d[i].Occurred.Before(at) })
	return d[:i], d[i:]
}

// sampledDay is the events of 24 hours. It has at least one.
type sampledDay struct {
	end    time.Time
	events EventDelays
}

// days cuts the sample at whole days from start.
func (d EventDelays) days(start time.Time) (days []sampledDay) {
	for len(d) > 0 {
		day := sampledDay{end: start.Add(d[0].Occurred.Sub(start).Truncate(oneDay) + oneDay)}
		day.events, d = d.cut(day.end)
		days = append(days, day)
	}
	return days
}

// DailyP99 gives the p99 in seconds of each day from start that has events.
func (d EventDelays) DailyP99(start time.Time) (seconds []float64) {
	for _, day := range d.days(start) {
		delays := make([]time.Duration, len(day.events))
		for i, e := range day.events {
			delays[i] = e.Delay
		}
		seconds = append(seconds, p99(delays).Seconds())
	}
	return seconds
}

func p99(delays []time.Duration) time.Duration {
	slices.Sort(delays)
	return delays[len(delays)*99/100]
}
