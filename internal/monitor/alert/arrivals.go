package alert

import "slices"

// oldestArrival is the age in hours up to which events count as late: a long weekend and two days.
const oldestArrival = 120

// Arrivals is what the job has seen of an hour's events coming in.
type Arrivals struct {
	// FirstAge is the hour's age when it was first checked.
	FirstAge int `json:"first_age"`
	// Late has, for each age from that one on, the events that were absent then and have arrived since.
	Late []uint64 `json:"late,omitempty"`
}

// lateAt gives an age before the first the earliest count that is known.
func (a *Arrivals) lateAt(age int) uint64 {
	if i := max(age-a.FirstAge, 0); i < len(a.Late) {
		return a.Late[i]
	}
	return 0
}

// observe notes what has arrived since the hour's last drill, if it had one.
func (h *Hour) observe(was *Hour) {
	if was == nil || was.Blank {
		if h.Age < oldestArrival {
			h.Arrivals = &Arrivals{FirstAge: h.Age}
		}
		return
	}
	h.Arrivals = was.Arrivals
	arrived := was.absent() - min(was.absent(), h.absent())
	// Both tables may be loaded together.
	if was.empty() && h.sent() >= leastUsualRows {
		arrived = h.arrived()
	}
	if h.Arrivals == nil || arrived == 0 || h.withdrawn(was) {
		return
	}
	late := slices.Clone(h.Arrivals.Late)
	for i := range min(h.Age, oldestArrival) - h.Arrivals.FirstAge {
		if i == len(late) {
			late = append(late, 0)
		}
		late[i] += arrived
	}
	h.Arrivals = &Arrivals{h.Arrivals.FirstAge, late}
}

// waited returns for how many hours a fair part of the hour's events stayed away after its first check.
func (h *Hour) waited() int {
	least := max(loadPart*float64(h.sent()), 1)
	i := slices.IndexFunc(h.Arrivals.Late, func(late uint64) bool { return float64(late) < least })
	if i < 0 {
		return len(h.Arrivals.Late)
	}
	return i
}

// observed reports whether the hour can show how events arrive.
func (h *Hour) observed() bool { return h.Arrivals != nil && h.telling() && h.arrived() > 0 }
