package alert

import (
	"time"

	"whrecon/internal/recon"
)

// Figures add up over hours.
type Figures struct {
	Events  uint64      `json:"events"`
	Missing uint64      `json:"missing"`
	AtStake recon.Money `json:"at_stake,omitempty"`
	// Flagged are the findings that marks point at. Unlike Events, they leave
	// out the background loss of healthy segments.
	Flagged       uint64 `json:"flagged,omitempty"`
	AlertingHours int    `json:"alerting_hours,omitempty"`
	// SilentHours have no rows to compare.
	SilentHours int `json:"silent_hours,omitempty"`
}

// HourFigures are one hour's part of an incident.
type HourFigures struct {
	Hour time.Time `json:"hour"`
	Figures
}

func figuresOf(h *Hour) Figures {
	f := Figures{Events: h.Affected, Missing: h.Findings[recon.Missing], Flagged: h.flagged()}
	if len(h.AtStake) > 0 {
		f.AtStake = h.AtStake
	}
	if h.Alerting() {
		f.AlertingHours = 1
	}
	if h.hasMark(Silence) || h.hasMark(Overdue) {
		f.SilentHours = 1
	}
	return f
}

func (h *Hour) flagged() (events uint64) {
	for i := range h.Marks {
		events += h.Marks[i].Held
	}
	return events
}

func (f Figures) plus(o Figures) Figures {
	f.Events += o.Events
	f.Missing += o.Missing
	f.Flagged += o.Flagged
	f.AlertingHours += o.AlertingHours
	f.SilentHours += o.SilentHours
	if len(o.AtStake) > 0 {
		sum := recon.Money{}
		sum.AddAll(f.AtStake)
		sum.AddAll(o.AtStake)
		f.AtStake = sum
	}
	return f
}
