package recon

import "time"

const (
	// scatterEvents must have been looked up in full before any look-up is cut short.
	scatterEvents = 100
	// scatterShare of them may have had a row further away than a short reach.
	scatterShare = 0.01
	// scatterWeight is the most events that one drill counts as, so that an outage does not drown the others.
	scatterWeight = 5 * scatterEvents
	// scatterMemory is about how many events are remembered.
	scatterMemory = 4 * scatterWeight
)

// Scatter tells how far apart in time the rows of a pair's differing events usually are.
type Scatter struct {
	Events float64 `json:"events"`
	// Beyond counts those whose rows were further apart than each of the short reaches.
	Beyond [3]float64 `json:"beyond"`
}

func shortReaches(margin time.Duration) [3]time.Duration {
	return [3]time.Duration{0, time.Hour, max(margin, time.Hour)}
}

// Add counts an event whose first and last hours are so far apart.
func (s *Scatter) Add(apart, margin time.Duration) {
	s.Events++
	for i, reach := range shortReaches(margin) {
		if apart > reach {
			s.Beyond[i]++
		}
	}
}

// With adds what one drill has seen, and lets the oldest events fade.
func (s Scatter) With(drill Scatter) Scatter {
	drill = drill.atMost(scatterWeight)
	s.Events += drill.Events
	for i := range s.Beyond {
		s.Beyond[i] += drill.Beyond[i]
	}
	return s.atMost(scatterMemory)
}

func (s Scatter) atMost(events float64) Scatter {
	if s.Events > events {
		for i := range s.Beyond {
			s.Beyond[i] *= events / s.Events
		}
		s.Events = events
	}
	return s
}

// Reach is the shortest that holds nearly every event. It is full until enough events have been seen.
func (s Scatter) Reach(margin, full time.Duration) time.Duration {
	for i, reach := range shortReaches(margin) {
		if s.Events >= scatterEvents && s.Beyond[i] <= scatterShare*s.Events {
			return min(reach, full)
		}
	}
	return full
}
