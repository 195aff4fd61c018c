package alert

import (
	"time"

	"whrecon/internal/recon"
)

// OfValues sums up what the values of a split pair have made of an hour.
type OfValues struct {
	Late     uint64 `json:"late,omitempty"`
	Alerting bool   `json:"alerting,omitempty"`
	// Unloaded says that some value's load is still to come.
	Unloaded bool `json:"unloaded,omitempty"`
}

// Add enters one value's hour.
func (o *OfValues) Add(h *Hour) {
	o.Late, o.Alerting, o.Unloaded = o.Late+h.Late, o.Alerting || h.Alerting(), o.Unloaded || h.Unloaded && h.Unchecked == ""
}

// AnyAlerting reports whether the hour is over a threshold, or that of any of its values.
func (h *Hour) AnyAlerting() bool { return h.Alerting() || h.OfValues != nil && h.OfValues.Alerting }

// AnyUnloaded reports whether a load is still to come for the hour, or for any of its values.
func (h *Hour) AnyUnloaded() bool { return h.Unloaded || h.OfValues != nil && h.OfValues.Unloaded }

// ShownLate is how many of the affected events usually still arrive. Each value knows its own delay better than its pair does.
func (h *Hour) ShownLate() uint64 {
	if h.OfValues != nil {
		return min(h.OfValues.Late, h.Affected)
	}
	return h.Late
}

// Fill gives a record to each hour of a window that lacks one. It is an hour with no rows if checked says so, and otherwise blank.
func Fill(hours []Hour, window recon.Window, checked func(time.Time) bool) []Hour {
	e := &evaluator{hours: hours}
	for hour := window.Start; hour.Before(window.End); hour = hour.Add(time.Hour) {
		before := len(e.hours)
		if h := e.place(hour); len(e.hours) > before {
			h.Blank = !checked(hour)
		}
	}
	return e.hours
}
