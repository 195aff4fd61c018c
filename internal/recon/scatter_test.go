package recon

import (
	"slices"
	"testing"
	"time"
)

func TestScatterGivesTheShortestReachThatHoldsNearlyAll(t *testing.T) {
	t.Parallel()
	const margin, full = 26 * time.Hour, 720 * time.Hour
	type drill map[time.Duration]int
	for name, test := range map[string]struct {
		drills []drill
		want   time.Duration
	}{
		"nothing seen":                  {nil, full},
		"too few seen":                  {[]drill{{0: 99}}, full},
		"all in their hour":             {[]drill{{0: 50}, {0: 50}}, 0},
		"one in a hundred far away":     {[]drill{{0: 99, full: 1}}, 0},
		"two in a hundred far away":     {[]drill{{0: 98, full: 2}}, full},
		"some over the hour's edge":     {[]drill{{0: 90, time.Hour: 10}}, time.Hour},
		"some in another time zone":     {[]drill{{0: 90, 3 * time.Hour: 10}}, margin},
		"an outage among far events":    {[]drill{{0: 80, full: 20}, {0: 100_000}}, full},
		"far events that were long ago": {slices.Insert(slices.Repeat([]drill{{0: 500}}, 12), 0, drill{full: 100}), 0},
	} {
		var scatter Scatter
		for _, events := range test.drills {
			var seen Scatter
			for apart, n := range events {
				for range n {
					seen.Add(apart, margin)
				}
			}
			scatter = scatter.With(seen)
		}
		if got := scatter.Reach(margin, full); got != test.want {
			t.Errorf("%s: the reach is %s, want %s", name, got, test.want)
		}
	}
}

func TestWindowWithoutOthers(t *testing.T) {
	t.Parallel()
	hours := func(ends ...int64) (windows []Window) {
		for pair := range slices.Chunk(ends, 2) {
			windows = append(windows, Window{time.Unix(3600*pair[0], 0), time.Unix(3600*pair[1], 0)})
		}
		return windows
	}
	for _, test := range []struct{ others, want []Window }{
		{nil, hours(10, 20)},
		{hours(0, 5, 25, 30), hours(10, 20)},
		{hours(5, 12, 14, 15, 19, 30), hours(12, 14, 15, 19)},
		{hours(10, 20), nil},
	} {
		if got := hours(10, 20)[0].Without(test.others); !slices.Equal(got, test.want) {
			t.Errorf("without %v: got %v, want %v", test.others, got, test.want)
		}
	}
}
