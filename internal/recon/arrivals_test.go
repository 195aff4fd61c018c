package recon

import (
	"slices"
	"testing"
	"time"
)

func TestArrivalsLeaveUpdatesOut(t *testing.T) {
	t.Parallel()
	start := time.Date(2025, 3, 3, 0, 0, 0, 0, time.UTC)
	bySender := func(a Arrivals, sent map[uint64]Writes) EventDelays { return a.BySender(sent, false) }
	byVersion := func(a Arrivals, _ map[uint64]Writes) EventDelays { return a.ByVersion() }
	byStatus := func(a Arrivals, _ map[uint64]Writes) EventDelays { return a.ByStatus() }
	for name, tc := range map[string]struct {
		rule func(Arrivals, map[uint64]Writes) EventDelays
		// late is the delay of a tenth of the events, and of their updates.
		late time.Duration
	}{
		"by the sender":            {bySender, 2 * time.Second},
		"by version":               {byVersion, 2 * time.Second},
		"by status":                {byStatus, 2 * time.Second},
		"by the sender, some late": {bySender, 5 * time.Hour},
		"by version, some late":    {byVersion, 5 * time.Hour},
		"by status, some late":     {byStatus, 5 * time.Hour},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sent, received := map[uint64]Writes{}, map[uint64]Writes{}
			for i := range uint64(7 * 1440) {
				w := Writes{Occurred: start.Add(time.Duration(i/3*3) * time.Minute), Rows: 1, Version: Version{Kind: UnsignedVersion, Bits: 7}, Status: "pending"}
				w.Last = w.Occurred
				if i%5 == 0 {
					w.Last, w.Version.Bits, w.Status = w.Last.Add(3*oneDay), 8, "approved"
				}
				w.First = w.Last
				sent[i] = w
				w.Last = w.Last.Add(2 * time.Second)
				if i%10 == 1 {
					w.Last = w.First.Add(tc.late)
				}
				w.First = w.Last
				received[i] = w
			}
			got := tc.rule(NewArrivals(received), sent).DailyP99(start)
			if want := slices.Repeat([]float64{tc.late.Seconds()}, 7); !slices.Equal(got, want) {
				t.Errorf("the days' p99s are %v, want %v", got, want)
			}
		})
	}
}
