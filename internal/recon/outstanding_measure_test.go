package recon

import (
	"math"
	"testing"
	"time"
)

func TestOutstandingIsWhatUsuallyComesLate(t *testing.T) {
	t.Parallel()
	now := time.Date(2025, 3, 10, 0, 0, 0, 0, time.UTC)
	week := Window{now.Add(-7 * oneDay), now}
	// Each gives the delay of the nth event, which is of some age.
	type delayOf func(n int, age time.Duration) time.Duration
	slowRetries := func(n int, _ time.Duration) time.Duration {
		if n%111 != 0 {
			return 0
		}
		return time.Hour + time.Duration(n/111*29%47)*time.Hour + time.Hour/4
	}
	outages := func(n int, age time.Duration) time.Duration {
		if day := (age - 1) / oneDay; (day == 5 || day == 6) && n%2 == 0 {
			return 100 * time.Hour
		}
		return 0
	}
	every := func(n int, delay time.Duration) delayOf {
		return func(i int, _ time.Duration) time.Duration { return delay * time.Duration(1-min(1, i%n)) }
	}
	for name, tc := range map[string]struct {
		held   time.Duration
		delay  delayOf
		length int
		want   map[int]float64
	}{
		"no events":                {0, slowRetries, 0, nil},
		"all prompt":               {7 * oneDay, every(1, 29*time.Minute), 0, nil},
		"slow retries":             {7 * oneDay, slowRetries, 47, map[int]float64{0: 0.009, 24: 0.0045}},
		"two repaired outages":     {7 * oneDay, outages, 0, nil},
		"later than is measured":   {7 * oneDay, every(1, 130*time.Hour), 120, map[int]float64{119: 1}},
		"retries after three days": {7 * oneDay, every(100, 72*time.Hour), 72, map[int]float64{71: 0.01}},
		"three days":               {3 * oneDay, every(10, 3*time.Hour), 3, map[int]float64{0: 0.1, 2: 0.1}},
		"one day":                  {oneDay, every(10, 2*time.Hour), 2, map[int]float64{0: 0.09, 1: 0.09}},
		"an outage on the only day": {oneDay, func(_ int, age time.Duration) time.Duration {
			return max(0, age-15*time.Hour)
		}, 0, nil},
	} {
		var delays EventDelays
		for n, age := 0, tc.held; age > 0; n, age = n+1, age-10*time.Second {
			if delay := tc.delay(n, age); delay < age {
				delays = append(delays, EventDelay{now.Add(-age), delay})
			}
		}
		got := delays.Outstanding(week)
		if len(got) != tc.length {
			t.Errorf("%s: got %d ages, want %d: %v", name, len(got), tc.length, got)
		}
		for age, want := range tc.want {
			if math.Abs(got.At(age)-want) > want/10 {
				t.Errorf("%s: %v at age %d, want about %v", name, got.At(age), age, want)
			}
		}
	}
}
