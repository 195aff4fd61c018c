package alert_test

import (
	"math"
	"testing"
)

// The values of a split pair must together stay within one pair's allowance for false incidents.
// Their sizes go from 2,000 events an hour down to 8.
func TestSimulationOfFortyValues(t *testing.T) {
	t.Parallel()
	const values = 40
	first, last, given := seeds(t)
	hours, step := quarter, uint64(1)
	if !given {
		hours, step = 10*day, 4
	}
	var o score
	for seed := first; seed <= last; seed++ {
		for value := uint64(0); value < values; value += step {
			o.simulate(t, seed*values+value, traffic{volume: 2000 * math.Pow(float64(value+1), -1.5), tail: 1, values: values}, hours)
		}
	}
	quarters := float64(hours) * float64(last-first+1) / quarter
	t.Logf("RESULT %d planted, %d caught; %.2f false a quarter (%d), and %d while learning", o.planted, o.caught, float64(o.falseIncidents)/quarters, o.falseIncidents, o.whileLearning)
	if float64(o.falseIncidents) > quarters {
		t.Error("more than one false incident a quarter")
	}
	if o.planted == 0 || o.caught*100 < o.planted*99 {
		t.Error("under 99% of the planted losses were caught")
	}
}
