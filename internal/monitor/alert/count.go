package alert

import (
	"cmp"
	"slices"
)

// count is some affected events among all of the sender's.
type count struct{ events, among uint64 }

// size allows for extras, which can outnumber the sender's events.
func (c count) size() float64 { return float64(max(c.among, c.events, 1)) }

func (c count) share() float64 { return float64(c.events) / c.size() }

func (c count) plus(o count) count { return count{c.events + o.events, c.among + o.among} }

func (c count) minus(o count) count {
	return count{c.events - min(c.events, o.events), c.among - min(c.among, o.among)}
}

func pooled(counts []count) (all count) {
	for _, c := range counts {
		all = all.plus(c)
	}
	return all
}

// partShares cuts the counts into up to so many equal parts, and returns their shares, lowest first.
func partShares(counts []count, parts int) []float64 {
	shares := make([]float64, min(parts, len(counts)))
	for i := range shares {
		shares[i] = pooled(counts[i*len(counts)/len(shares) : (i+1)*len(counts)/len(shares)]).share()
	}
	slices.Sort(shares)
	return shares
}

// median is the lower one, so that it takes more than half of the values to raise it.
func median[T cmp.Ordered](values []T) (middle T) {
	if len(values) == 0 {
		return middle
	}
	return slices.Sorted(slices.Values(values))[(len(values)-1)/2]
}
