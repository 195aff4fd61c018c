package alert

import (
	"cmp"
	"math"
	"slices"

	"whrecon/internal/recon"
)

const (
	// The baseline is of baselineHours with traffic, and needs leastHours.
	baselineHours = 7 * 24
	leastHours    = 24
	// mostNormal is the share from which no kind of finding is normal. For a loss it is the ceiling.
	mostNormal = 0.2
	// leastSpread keeps a calm week from making the next ordinary swing an
	// alert, and mostSpread keeps a wild one from hiding an outage.
	leastSpread, mostSpread = 0.08, 0.5
)

// baseline is what the hours that were judged before say is normal.
type baseline struct {
	// hours have traffic, and the nearest to the judged day is first.
	hours []*Hour
	late  *Lateness
	kinds map[recon.Kind]pairNormal
}

// pairNormal is not known with too little history.
type pairNormal struct {
	normal
	known bool
	// among is how many events it was measured on.
	among float64
}

// of returns the pair's normal for a kind of finding, before any ceiling.
func (b *baseline) of(kind recon.Kind) pairNormal {
	return once(b.kinds, kind, func() pairNormal {
		counts := b.healthy(kind)
		if len(counts) < leastHours {
			return pairNormal{}
		}
		week, lastDay := estimate(counts), estimate(counts[:leastHours])
		return pairNormal{normal{max(week.share, lastDay.share), week.spread}, true, pooled(counts).size()}
	})
}

// healthy returns the nearest hours without late events and marked segments, so that a lasting gap
// in one does not starve the baseline of the others. An hour that alerts as a whole is left out,
// unless it failed only the fixed thresholds and the last day is like it: that could never be learnt.
func (b *baseline) healthy(kind recon.Kind) (counts []count) {
	var lastDay []count
	for _, h := range b.hours[:min(len(b.hours), leastHours)] {
		lastDay = append(lastDay, h.rest(kind))
	}
	steady := median(partShares(lastDay, 3))
	// Fewer late events than usual in one hour make up for more in the next.
	var credit float64
	for _, h := range b.hours {
		rest := h.rest(kind)
		if m := h.broadly(kind); rest == (count{}) || m != nil && !(m.FixedThresholds && explains(steady, rest)) {
			continue
		}
		expected := b.late.expected(h, kind)
		// So many late events would drown the few that are lost.
		if expected > loadPart*rest.size() {
			continue
		}
		credit += expected
		late := min(rest.events, uint64(credit))
		credit -= float64(late)
		counts = append(counts, rest.minus(count{events: late}))
		if len(counts) == baselineHours {
			break
		}
	}
	return counts
}

// estimate fits a normal to hourly counts.
func estimate(counts []count) normal {
	counts = clipped(counts)
	all := pooled(counts)
	if all.events == 0 {
		return normal{}
	}
	var excess, scale float64
	for _, c := range counts {
		mean := all.share() * c.size()
		excess += math.Pow(float64(c.events)-mean, 2) - mean
		scale += mean * mean
	}
	return normal{all.share(), min(max(excess/scale, leastSpread), mostSpread) + 1/float64(all.events)}
}

// clipped pulls in the few hours that stand far above the others: losses that
// stayed under the thresholds.
func clipped(counts []count) []count {
	sorted := slices.SortedFunc(slices.Values(counts), func(a, b count) int { return cmp.Compare(a.share(), b.share()) })
	typical := pooled(sorted[:len(sorted)*9/10]).share()
	counts = slices.Clone(counts)
	for i, c := range counts {
		mean := typical * c.size()
		counts[i].events = min(c.events, uint64(3*mean+3*math.Sqrt(mean)+3))
	}
	return counts
}
