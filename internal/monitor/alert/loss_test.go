package alert_test

import (
	"slices"
	"testing"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

func ceiling(share float64) func(*report.Thresholds) {
	return func(t *report.Thresholds) { t.MaxShare = &share }
}

func TestALossOverTheCeilingAlertsForAsLongAsItLasts(t *testing.T) {
	for _, tc := range []struct {
		name string
		hour report.CheckedHour
	}{
		{"a tenth", lost(100, 1000)},
		{"just over it", lost(110, 10_000)},
		{"under min_events an hour", lost(1, 50)},
		{"status updates", hourOf(some(30, 1000).as(recon.StatusMismatch))},
		{"two kinds that are each under it", hourOf(some(70, 5000), some(70, 5000).as(recon.Changed))},
		{"every GEO alike", hourOf(geos(4, 5, 250)...)},
	} {
		t.Run(tc.name, func(t *testing.T) {
			j := after(day, tc.hour)
			for j.closed < week {
				if j.close(tc.hour); !j.failing() || !j.wantOne(t).Lasting {
					t.Fatalf("it has gone quiet in hour %d; messages are %v", j.closed-1, j.messages)
				}
			}
			if slices.ContainsFunc(j.messages[1:], func(m message) bool { return m.News != alert.Grew }) || len(j.messages) > 5 {
				t.Errorf("messages are %v, want one at each fourfold growth", j.messages)
			}
		})
	}
}

func TestALossThatCreepsUpAlertsWithinADayOfTheCeiling(t *testing.T) {
	// It passes 1% in hour 140.
	j := newJob().closeUntil(140+day, func(n int) report.CheckedHour { return lost(30+uint64(n)/2, 10_000) })
	j.wantFailing(t, true)
	same(t, 0.01, j.wantOne(t).Reasons[0].MaxShare)
}

func TestTheCeilingComesFromTheConfig(t *testing.T) {
	for _, tc := range []struct {
		name    string
		change  func(*report.Thresholds)
		missing uint64
		want    bool
	}{
		{"under a higher one", ceiling(0.05), 300, false},
		{"over a higher one", ceiling(0.05), 600, true},
		{"over one that is under min_share", ceiling(0.001), 20, true},
		{"of zero", ceiling(0), 1, true},
		{"a higher min_share lifts the default", func(t *report.Thresholds) { t.MinShare = 0.05 }, 300, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			j := newJob()
			tc.change(&j.policy.Thresholds)
			j.repeat(6*day, lost(tc.missing, 10_000)).wantFailing(t, tc.want)
		})
	}
}

// byDay is a pair that is busy from 08:00 on.
func byDay(busy, night report.CheckedHour) func(int) report.CheckedHour {
	return func(n int) report.CheckedHour {
		if n%day < 8 {
			return night
		}
		return busy
	}
}

func TestALastingLossIsOneIncidentAcrossQuietNights(t *testing.T) {
	for _, tc := range []struct {
		name              string
		usual, bad, night report.CheckedHour
	}{
		{"empty nights", lost(0, 500), lost(50, 500), silent},
		{"nights of a few events", lost(0, 500), lost(50, 500), lost(0, 3)},
		{"a GEO that sleeps", healthy, gap, hourOf(geo("DE", 0, 5000))},
	} {
		t.Run(tc.name, func(t *testing.T) {
			j := newJob().closeUntil(start, byDay(tc.usual, tc.night)).closeUntil(start+5*day, byDay(tc.bad, tc.night))
			j.wantIncidents(t, span(start+8, j.closed))
			j.wantNews(t, alert.Opened, alert.Grew, alert.Grew, alert.Grew)
			j.read().closeUntil(j.closed+day, byDay(tc.usual, tc.night)).wantMessages(t, ended(5*day+8))
		})
	}
}

func TestANewLossOnTopOfALastingOneIsAnnounced(t *testing.T) {
	tenth := []cell{geo("DE", 500, 5000), geo("FR", 500, 5000)}
	usual := after(70, hourOf(append(tenth, geo("KZ", 3, 30))...)).read()
	for _, tc := range []struct {
		name string
		hour report.CheckedHour
		want []alert.News
	}{
		{"none", hourOf(append(tenth, geo("KZ", 6, 30))...), nil},
		{"a small GEO", hourOf(append(tenth, geo("KZ", 30, 30))...), []alert.News{alert.Grew}},
		{"three times the share", hourOf(geo("DE", 1500, 5000), geo("FR", 1500, 5000)), []alert.News{alert.Grew}},
		{"another kind", hourOf(append(tenth, geo("KZ", 300, 300).as(recon.Changed))...), []alert.News{alert.Grew}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			j := usual.fork().repeat(3, tc.hour)
			j.wantNews(t, tc.want...)
			j.wantOne(t)
		})
	}
}

func TestALossOfAnOldDayCountsFromWhenItIsFound(t *testing.T) {
	j := after(6*day, lost(0, 1000)).revise(day+3, hourOf(some(500, 1000).as(recon.StatusMismatch)))
	j.wantNews(t, alert.Opened)
	j.repeat(recheck-1, lost(0, 1000)).wantFailing(t, true)
	j.repeat(2, lost(0, 1000)).wantFailing(t, false)
	j.revise(day+3, hourOf(some(900, 1000).as(recon.StatusMismatch))).wantFailing(t, true)
}
