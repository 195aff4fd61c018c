package e2e

import (
	"math"
	"slices"
	"testing"
	"time"
)

func TestSteadyDuplicatesHideNoLoss(t *testing.T) {
	t.Parallel()
	const from, to = 3*24 + 18, 4*24 + 6
	sent := steadySales(to+1, 50)
	twice, _ := part(sent, func(i int, _ row) bool { return i%25 < 2 })
	lost, received := part(sent, func(i int, r row) bool {
		return slices.Contains([]int{5, 20, 40}, i%50) && r.At.After(at(from)) && r.At.Before(at(to))
	})
	l := newTimeline(t, schedule{}, sent, append(received, twice...))
	l.run(at(from))
	equal(t, "incidents opened for the duplicates", len(withEvent(l.fresh(), "opened")), 1)

	message := l.alerts(to + 1)
	mentions(t, message.Text, "missing")
	if missing := message.Data.Missing; missing < len(lost)/2 {
		t.Errorf("the message has %d of the %d missing events", missing, len(lost))
	}
}

func TestCampaignThatHoldsALossIsNamed(t *testing.T) {
	t.Parallel()
	const from = 2 * 24
	for name, c := range map[string]struct {
		interval time.Duration
		// One in so many of the other campaigns' events is lost too.
		others int
		hours  int
	}{
		"lost whole, under the ceiling": {interval: 2 * time.Hour, others: math.MaxInt, hours: from + 4*24},
		"most of a loss":                {interval: 10 * time.Minute, others: 120, hours: from + 30},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rest, small := steadySales(c.hours, 60), trickle(c.hours, c.interval, func(r *row) { r.Campaign = "autumn" })
			_, received := everyNth(rest, c.others, from)
			before, _ := split(small, 0, from)
			l := newTimeline(t, schedule{}, slices.Concat(rest, small), slices.Concat(received, before))

			message := l.alerts(from + 25)
			mentions(t, message.Text, "campaign=autumn")
			if !slices.ContainsFunc(message.Data.Segments, func(s map[string]string) bool { return s["campaign"] == "autumn" }) {
				t.Errorf("the segments are %v", message.Data.Segments)
			}
			l.run(at(c.hours)).exits(exitDiffers)
			if end := l.onlyIncident(at(c.hours)).End; end.Before(at(c.hours - 3)) {
				t.Errorf("the incident ends at %s, though the loss goes on", end)
			}
		})
	}
}

func TestSegmentOfThreeEventsADayIsJudgedOverDays(t *testing.T) {
	t.Parallel()
	const hours, from = 10 * 24, 3 * 24
	// The segment is 0.6% of the traffic, so the ceiling does not catch it.
	rest, small := steadySales(hours, 20), trickle(hours, 8*time.Hour, func(r *row) { r.Geo = "IS" })
	before, _ := split(small, 0, from)
	l := newTimeline(t, schedule{}, slices.Concat(rest, small), slices.Concat(rest, before))

	mentions(t, l.alerts(hours).Text, "sale/IS")
	equal(t, "the segments", l.onlyIncident(at(hours)).Segments, []map[string]string{{"event_type": "sale", "geo": "IS"}})
}

func TestOneCostlyLossAlertsWithNoLimitSet(t *testing.T) {
	t.Parallel()
	const cheap, costly = 50 * 10, 54 * 10
	sent := steadySales(56, 10)
	for i := range sent {
		sent[i].Currency = "EUR"
	}
	sent[costly].Amount = "5000000"
	_, received := part(sent, func(i int, _ row) bool { return i == cheap || i == costly })
	l := newTimeline(t, schedule{}, sent, received)

	l.staysQuiet(53)
	opened := l.alerts(56).Data
	opened.breaks(t, "money")
	equal(t, "at stake", opened.AtStake, money{"EUR": "5000000"})
}
