package report

import "whrecon/internal/recon"

// defaultMaxShare is the ceiling where the config gives none.
const defaultMaxShare = 0.01

// Thresholds decide who is told of findings, never what a report says.
type Thresholds struct {
	MinEvents uint64  `json:"min_events"`
	MinShare  float64 `json:"min_share"`
	// MaxShare is nil unless the config gives it.
	MaxShare *float64 `json:"max_share,omitempty"`
	// Amounts has a limit in minor units for some currencies.
	Amounts recon.Money `json:"amounts"`
}

// Ceiling is the share of a day's events whose loss no baseline can make normal.
// By default it is not below a share that the config accepts.
func (t Thresholds) Ceiling() float64 {
	if t.MaxShare != nil {
		return *t.MaxShare
	}
	return max(defaultMaxShare, t.MinShare)
}
