package alert

import (
	"maps"
	"math"
	"slices"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	// largePart of a currency's usual day is the limit where the config gives none.
	largePart = 0.05
	// deviations is how far above its mean an amount is still normal.
	deviations = 5
)

// stake is the money of some affected events.
type stake struct {
	events uint64
	minor  decimal.Decimal
}

// stakes go by currency, and then by kind.
type stakes map[string]map[recon.Kind]stake

func (s stakes) add(g *report.FindingGroup) {
	if s[g.Currency] == nil {
		s[g.Currency] = map[recon.Kind]stake{}
	}
	was := s[g.Currency][g.Kind]
	s[g.Currency][g.Kind] = stake{was.events + g.Events, was.minor.Add(g.AtStake)}
}

func (s stakes) of(currency string) (minor decimal.Decimal) {
	for _, byKind := range s[currency] {
		minor = minor.Add(byKind.minor)
	}
	return minor
}

// stakesOf adds up those of an hour's groups that count.
func stakesOf(h *Hour, counts func(*report.FindingGroup) bool) stakes {
	s := stakes{}
	for i := range h.Groups {
		if counts == nil || counts(&h.Groups[i]) {
			s.add(&h.Groups[i])
		}
	}
	return s
}

// moneyLimit is the config's, or else a large part of the usual day. It is then worth at
// least min_events usual events, since one event is a large part of a small currency's day.
func (e *evaluator) moneyLimit(currency string) (limit, usualDay decimal.Decimal) {
	if limit, given := e.Thresholds.Amounts[currency]; given {
		return limit, usualDay
	}
	p, t := e.priceOf(currency), e.Thresholds
	return wholeMinor(max(p.day*max(largePart, t.Ceiling(), t.MinShare), p.mean*float64(max(t.MinEvents, 1)))), wholeMinor(p.day)
}

func wholeMinor(minor float64) decimal.Decimal { return decimal.NewFromFloat(math.Round(minor)) }

// most is the most that so many usual events are worth.
func (p price) most(events uint64) decimal.Decimal {
	return wholeMinor(float64(events)*p.mean + deviations*math.Sqrt(float64(events))*p.deviation)
}

// testMoney holds a currency's money at stake in some hours against its limit. Each kind
// may have the worth of its normal count, so that steady duplicates excuse only themselves.
func (e *evaluator) testMoney(hours []*Hour, currency string, found stakes) (r Reason, fails bool) {
	r = Reason{Rule: Money, Window: spanOf(hours), Currency: currency, Amount: found.of(currency)}
	if !r.Amount.IsPositive() {
		return r, false
	}
	r.LimitAmount, r.UsualDay = e.moneyLimit(currency)
	if !r.LimitAmount.IsPositive() || r.Amount.LessThan(r.LimitAmount) {
		return r, false
	}
	var priced uint64
	for _, h := range hours {
		r.Among, priced = r.Among+h.sent(), priced+h.Totals.Sender[currency].Events
	}
	for kind, s := range found[currency] {
		r.Events += s.events
		usual := e.baseline.of(kind)
		r.FixedThresholds = r.FixedThresholds || !usual.known
		if !usual.known && r.UsualDay.IsPositive() {
			usual.normal = e.normalOf(kind, "")
		}
		usual.share = min(usual.share, e.mostNormal(kind))
		events := min(s.events, usual.plusLate(e.newSample(kind, hours).late).surprising(count{s.events, priced}.size(), e.falseChance())-1)
		r.NormalAmount = r.NormalAmount.Add(decimal.Min(s.minor, e.priceOf(currency).most(events)))
	}
	return r, r.Amount.Sub(r.NormalAmount).GreaterThanOrEqual(r.LimitAmount)
}

// judgeMoney tests an hour's money, whatever its other marks.
func (e *evaluator) judgeMoney(h *Hour, found stakes) {
	for _, currency := range slices.Sorted(maps.Keys(found)) {
		r, fails := e.testMoney([]*Hour{h}, currency, found)
		if !fails {
			continue
		}
		var events uint64
		for _, s := range found[currency] {
			events += s.events
		}
		costly := r.Amount.Sub(e.priceOf(currency).most(events)).GreaterThanOrEqual(r.LimitAmount)
		if m := h.mark(r.subject()); m == nil {
			h.addMark(Mark{Reason: r, Peak: r.Amount.InexactFloat64(), Jumps: costly})
		} else if costly && !m.Jumps {
			m.Jumps, m.Told = true, false
		}
	}
}

// judgeDayMoney tests the money of the day so far that no mark accounts for.
func (e *evaluator) judgeDayMoney(d *day) {
	all, byHour := stakes{}, make([]stakes, len(d.hours))
	for i, h := range d.hours {
		byHour[i] = stakesOf(h, func(g *report.FindingGroup) bool {
			counts := h.broadly(g.Kind) == nil && h.mark(subject{rule: Money, currency: g.Currency}) == nil
			if counts {
				all.add(g)
			}
			return counts
		})
	}
	for _, currency := range slices.Sorted(maps.Keys(all)) {
		r, fails := e.testMoney(d.hours, currency, all)
		for i, h := range d.hours {
			// Hours with far less than their part would only blur when the loss was.
			if minor := byHour[i].of(currency); fails && minor.Mul(decimal.NewFromInt(2*24)).GreaterThan(r.Amount) {
				h.addMark(Mark{Reason: r, Peak: minor.InexactFloat64()})
			}
		}
	}
}
