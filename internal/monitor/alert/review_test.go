package alert_test

import (
	"testing"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/report"
)

func TestARaisedCeilingAcceptsALastingLoss(t *testing.T) {
	for name, bad := range map[string]report.CheckedHour{
		"of the total": hourOf(tens(300, 10_000)),
		"of one GEO":   hourOf(geo("DE", 0, 10_000), geo("KZ", 30, 1000)),
	} {
		lasting := after(start, healthy).repeat(5*day, bad).read()
		t.Run(name, func(t *testing.T) {
			j := lasting.fork().configure(ceiling(0.05))
			j.wantFailing(t, false)
			j.repeat(2*day, bad).wantNews(t, alert.Ended)
			same(t, true, j.wantOne(t).RecoveredAt.IsZero())
			j.read().repeat(1, outage).wantNews(t, alert.Opened)
		})
		t.Run(name+", unless it is still higher", func(t *testing.T) {
			j := lasting.fork().configure(ceiling(0.02)).repeat(2, bad)
			j.wantFailing(t, true)
			j.wantMessages(t)
		})
	}
	t.Run("but not an outage within it", func(t *testing.T) {
		bad := lost(300, 10_000)
		j := after(start, bad).repeat(1, lost(9000, 10_000)).repeat(day, bad).configure(ceiling(0.05))
		j.wantReasons(t, start, "total")
		j.wantLast(t, "")
		j.wantFailing(t, true)
	})
}

func TestChangedThresholds(t *testing.T) {
	usual := limited().repeat(start, hourOf(tens(0, 1000)))
	minEvents := func(n uint64) func(*report.Thresholds) { return func(t *report.Thresholds) { t.MinEvents = n } }
	minShare := func(share float64) func(*report.Thresholds) { return func(t *report.Thresholds) { t.MinShare = share } }
	limit := func(n int64) func(*report.Thresholds) { return func(t *report.Thresholds) { t.Amounts = euros(n) } }
	twenty, dear := hourOf(tens(20, 1000)), hourOf(tens(0, 1000), costly(900))
	for _, tc := range []struct {
		name   string
		hour   report.CheckedHour
		change func(*report.Thresholds)
		want   string
		news   []alert.News
	}{
		{"min_events over the loss", twenty, minEvents(21), "", []alert.News{alert.Ended}},
		{"min_events at the loss", twenty, minEvents(20), "total", nil},
		{"min_share over the loss", twenty, minShare(0.03), "", []alert.News{alert.Ended}},
		{"min_share under the loss", twenty, minShare(0.01), "total", nil},
		{"a ceiling over a sudden loss", twenty, ceiling(0.05), "total", nil},
		{"a limit over the money", dear, limit(901), "", []alert.News{alert.Ended}},
		{"a limit at the money", dear, limit(900), "EUR", nil},
		{"another threshold than the money's", dear, minEvents(50), "EUR", nil},
		{"a lower limit", hourOf(tens(0, 1000), costly(300)), limit(200), "EUR", []alert.News{alert.Opened}},
		{"a lower min_share", lost(40, 10_000), minShare(0.001), "total", []alert.News{alert.Opened}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			j := usual.fork().repeat(1, tc.hour).repeat(3, hourOf(tens(0, 1000))).read().configure(tc.change)
			j.wantReasons(t, start, tc.want)
			j.wantNews(t, tc.news...)
			j.wantFailing(t, tc.want != "")
		})
	}
	t.Run("a ceiling that is lowered again", func(t *testing.T) {
		bad := lost(300, 10_000)
		j := after(3*day, bad).configure(ceiling(0.05)).repeat(day, bad).read().configure(ceiling(0.01))
		j.wantNews(t, alert.Opened)
		j.wantFailing(t, true)
	})
}
