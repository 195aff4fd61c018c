package alert

import (
	"time"

	"whrecon/internal/recon"
)

// Skipped is an hour that cannot be compared.
type Skipped struct {
	Hour time.Time
	Why  Unchecked
	// Owed names the side whose file should have the hour's rows, if the other side has any.
	Owed recon.Side
}

// Skip records hours that cannot be compared. One that has a result keeps it. It changes none of its arguments.
func (p Policy) Skip(hours []Hour, skipped []Skipped) []Hour {
	e := p.newEvaluator(hours)
	for _, s := range skipped {
		h := e.place(s.Hour)
		h.Unchecked, h.InFlight, h.Late = s.Why, 0, 0
		if s.Owed != "" && !h.hasMark(Overdue) {
			h.addMark(Mark{Reason: Reason{Rule: Overdue, Window: h.window(), File: s.Owed}})
		}
	}
	if len(skipped) > 0 {
		e.day = e.hours[len(e.hours)-1].window()
		e.learn(nil)
		e.follow(skipped[0].Hour.Add(-longestPause-oneDay), nil)
	}
	return e.hours
}
