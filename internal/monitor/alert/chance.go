package alert

import (
	"math"
	"sort"
)

// normal is the share of events that is usually affected. Counts around it are
// negative binomial: Poisson, with a rate that itself varies.
type normal struct {
	share float64
	// spread is the variance of that rate over its squared mean.
	spread float64
}

const (
	// falseChance is the probability of a false alert that one test may have.
	// The segments of one test share such an allowance.
	falseChance = 2e-5
	// noSpread is as good as Poisson, and keeps the arithmetic finite.
	noSpread = 1e-3
	// lateSpread lets the share of late events vary by about a seventh.
	lateSpread = 0.02
)

// plusLate adds the events that are usually still on their way.
func (n normal) plusLate(late float64) normal {
	if late == 0 {
		return n
	}
	sum := n.share + late
	return normal{sum, (n.share*n.share*n.spread + late*late*lateSpread) / (sum * sum)}
}

// rare reports whether so many events among size have a probability under chance.
// It uses the saddlepoint approximation, which costs the same at any volume.
func (n normal) rare(events uint64, size, chance float64) bool {
	x, mean, shape := float64(events), n.share*size, 1/max(n.spread, noSpread)
	if x <= mean || mean == 0 {
		return x > mean
	}
	exponent := x*math.Log(x/mean) - (x+shape)*math.Log((x+shape)/(mean+shape))
	width := (1 - mean*(x+shape)/(x*(mean+shape))) * math.Sqrt(2*math.Pi*x*(x+shape)/shape)
	return exponent+math.Log(max(width, 1)*chance) >= 0
}

// surprising returns the fewest events that are rare.
func (n normal) surprising(size, chance float64) uint64 {
	high := uint64(max(n.share*size, 0)) + 1
	for !n.rare(high, size, chance) {
		high *= 2
	}
	return uint64(sort.Search(int(high), func(events int) bool { return n.rare(uint64(events), size, chance) }))
}

// explains reports whether losing about this share accounts for a count.
func explains(share float64, c count) bool {
	return !normal{share: leeway * share}.rare(c.events, c.size(), falseChance/maxConcerns)
}

// rate is a count that need not be whole, since late events are taken off and old hours fade.
type rate struct{ events, among float64 }

func (r rate) plus(o rate) rate { return rate{r.events + o.events, r.among + o.among} }

func (r rate) share() float64 { return min(max(r.events, 0)/max(r.among, 1), 1) }

// likelihood is the logarithm of the chance of the rate's events, if each has this probability.
func (r rate) likelihood(p float64) float64 {
	const least = 1e-12
	own := r.share()
	return r.among * (own*math.Log(max(p, least)) + (1-own)*math.Log(max(1-p, least)))
}

// contrast is the log-likelihood ratio of two rates having shares of their own.
func contrast(a, b rate) float64 {
	a.events, b.events = a.share()*a.among, b.share()*b.among
	both := a.plus(b)
	return a.likelihood(a.share()) + b.likelihood(b.share()) - both.likelihood(both.share())
}
