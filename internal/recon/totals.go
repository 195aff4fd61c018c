package recon

import "time"

// Totals are one side's control totals over the checked part of the window.
type Totals struct {
	Rows      uint64 `json:"rows"`
	UniqueIDs uint64 `json:"unique_ids"`
	// The two breakdowns are empty when the role is unmapped or has too many values.
	ByEventType     map[string]uint64 `json:"by_event_type"`
	ByStatusVersion map[string]uint64 `json:"by_status_version"`
	AmountMinor     Money             `json:"amount_minor"`
	CustomMinor     CustomMoney       `json:"custom_minor,omitempty"`
	MinOccurredAt   *time.Time        `json:"min_occurred_at"`
	MaxOccurredAt   *time.Time        `json:"max_occurred_at"`
	WithoutClickID  uint64            `json:"without_click_id"`
	WithoutEventID  uint64            `json:"without_event_id"`
	// WithoutOccurredAt counts over the whole table, since such rows are in no window.
	WithoutOccurredAt uint64 `json:"without_occurred_at"`
	Duplicates        uint64 `json:"duplicates"`
	Conflicts         uint64 `json:"conflicts"`
	// Delay is nil when no row has a recorded_at.
	Delay       *Delay      `json:"delay_seconds"`
	Fingerprint Fingerprint `json:"fingerprint"`
}

// Delay describes recorded_at − occurred_at in seconds. Max is exact and the
// quantiles are within 2%.
type Delay struct {
	P10  float64 `json:"p10"`
	P25  float64 `json:"p25"`
	P50  float64 `json:"p50"`
	P75  float64 `json:"p75"`
	P90  float64 `json:"p90"`
	P95  float64 `json:"p95"`
	P99  float64 `json:"p99"`
	P999 float64 `json:"p999"`
	Max  float64 `json:"max"`
}
