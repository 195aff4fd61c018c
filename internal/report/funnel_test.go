package report

import (
	"testing"

	"whrecon/internal/recon"
)

func TestCopiesAreChargedToTheFirstHopThatSeesThem(t *testing.T) {
	drilled := func(duplicates uint64, causes ...Cause) DrilledHop {
		r := &Report{Findings: map[recon.Kind]uint64{recon.Duplicate: duplicates}, Causes: causes}
		r.Totals.Sender.Rows = 10
		return DrilledHop{Report: r}
	}
	carried := Cause{Code: RepeatedEarlier, Events: 2, Evidence: map[string]float64{"duplicate": 2}}
	for name, test := range map[string]struct {
		before DrilledHop
		want   uint64
	}{
		"the hop before has them":  {drilled(2), 1},
		"the hop before sees none": {drilled(0), 3},
		"the hop before failed":    {DrilledHop{}, 3},
	} {
		f := Funnel{Exponents: recon.Exponents{}}
		f.Add(Hop{From: "a", To: "b"}, test.before)
		f.Add(Hop{From: "b", To: "c"}, drilled(3, carried))
		if got := f.Hops[1].Findings[recon.Duplicate]; got != test.want {
			t.Errorf("%s: the second hop has %d duplicates, want %d", name, got, test.want)
		}
	}
}
