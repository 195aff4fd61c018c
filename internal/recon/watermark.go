package recon

import (
	"slices"
	"time"
)

// WatermarkRule says how far behind now the data is taken to be complete.
type WatermarkRule struct {
	Reserve time.Duration
	Min     time.Duration
}

// Apply returns the watermark, given each recent day's p99 delay in seconds.
// It takes their median, so that one repaired outage does not blind a week.
func (w WatermarkRule) Apply(now time.Time, dailyP99 []float64) (time.Time, WatermarkBasis) {
	basis := WatermarkBasis{Days: len(dailyP99), ReserveSeconds: w.Reserve.Seconds(), MinSeconds: w.Min.Seconds()}
	lag := w.Min
	if n := len(dailyP99); n > 0 {
		sorted := slices.Sorted(slices.Values(dailyP99))
		median := max(0, (sorted[(n-1)/2]+sorted[n/2])/2)
		basis.DelayP99Seconds = &median
		lag = max(lag, time.Duration(median*float64(time.Second))+w.Reserve)
	}
	return now.Add(-lag).Truncate(time.Second).UTC(), basis
}

// WatermarkBasis holds what the watermark was computed from.
type WatermarkBasis struct {
	// DelayP99Seconds is nil when the receiver has no arrival times in the past week.
	DelayP99Seconds *float64 `json:"delay_p99_seconds"`
	Days            int      `json:"days"`
	ReserveSeconds  float64  `json:"reserve_seconds"`
	MinSeconds      float64  `json:"min_seconds"`
	// FileWritten stands in for now when a side is a file that was written earlier.
	FileWritten time.Time `json:"file_written,omitzero"`
}

// DailyDelays returns days from which Apply gives the same delay again.
func (b WatermarkBasis) DailyDelays() []float64 {
	if b.DelayP99Seconds == nil {
		return nil
	}
	return slices.Repeat([]float64{*b.DelayP99Seconds}, b.Days)
}
