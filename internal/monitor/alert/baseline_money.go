package alert

import (
	"cmp"
	"math"
	"slices"

	"whrecon/internal/recon"
)

// price is what a currency's events are usually worth, in minor units.
type price struct{ day, mean, deviation float64 }

func (e *evaluator) priceOf(currency string) price {
	return once(e.prices, currency, func() price { return e.findPrice(currency) })
}

// findPrice learns from the week up to the last hour.
func (e *evaluator) findPrice(currency string) price {
	type worth struct{ events, minor, atStake float64 }
	var hours []worth
	var events, counted float64
	for _, h := range pointers(e.hours[max(len(e.hours)-baselineHours, 0):]) {
		// Neither an hour of format 1 nor one before the first traffic knows any money.
		if h.Totals.Sender == nil && (counted == 0 || !h.empty()) {
			continue
		}
		total := h.Totals.Sender[currency]
		if received := h.Totals.Of(recon.Receiver); (*received)[currency].Events > total.Events {
			total = (*received)[currency]
		}
		events, counted = events+float64(total.Events), counted+1
		if total.Events > 0 {
			hours = append(hours, worth{float64(total.Events), math.Abs(total.Minor.InexactFloat64()), h.AtStake[currency].InexactFloat64()})
		}
	}
	var p price
	// One costly event must not excuse the next, or itself.
	slices.SortFunc(hours, func(a, b worth) int { return cmp.Compare(a.minor/a.events, b.minor/b.events) })
	if len(hours) == 1 {
		hours[0].minor = max(hours[0].minor-hours[0].atStake, 0)
	} else {
		hours = hours[:len(hours)*99/100]
	}
	var all worth
	for _, h := range hours {
		all.events, all.minor = all.events+h.events, all.minor+h.minor
	}
	if all.events > 0 {
		p.mean = all.minor / all.events
		p.day = p.mean * events * 24 / counted
		for _, h := range hours {
			off := h.minor - h.events*p.mean
			p.deviation += off * off / all.events
		}
		p.deviation = math.Sqrt(p.deviation)
	}
	return p
}
