package alert_test

import (
	"fmt"
	"slices"
	"testing"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

func TestAnHourAfterTwoDays(t *testing.T) {
	clean, thin, leaky := after(start, lost(0, 1000)), after(start, lost(3, 1000)), after(start, lost(70, 10_000))
	leakyGeo := after(3*day, hourOf(geo("DE", 10, 10_000), geo("BR", 8, 1000), geo("KZ", 1, 1000)))
	for _, tc := range []struct {
		name  string
		usual *job
		hour  report.CheckedHour
		want  string
	}{
		{"ten of a hundred", clean, lost(10, 100), "total"},
		{"ten of a million", clean, lost(10, 1_000_000), ""},
		{"under min_events", clean, lost(4, 4), ""},
		{"at min_events", clean, lost(5, 100), "total"},
		{"at min_share", clean, lost(50, 10_000), ""},
		{"over min_share", clean, lost(51, 10_000), "total"},
		{"extras without a sender's row", clean, hourOf(some(7, 0).as(recon.Extra)), "extra total"},
		{"chance at a low volume", thin, lost(8, 1000), ""},
		{"beyond chance at a low volume", thin, lost(25, 1000), "total"},
		{"a steady loss over min_share", leaky, lost(85, 10_000), ""},
		{"five times the steady loss", leaky, lost(350, 10_000), "total"},
		{"a small GEO lost whole", clean, hourOf(geo("DE", 20, 100_000), geo("KZ", 12, 12)), "KZ"},
		{"a large GEO lost whole", clean, hourOf(geo("DE", 0, 1000), geo("BR", 900, 900)), "BR"},
		{"a GEO's own steady loss", leakyGeo, hourOf(geo("DE", 10, 10_000), geo("BR", 17, 1000)), ""},
		{"the same loss in another GEO", leakyGeo, hourOf(geo("DE", 10, 10_000), geo("KZ", 17, 1000)), "KZ"},
		{"a GEO far over its own loss", leakyGeo, hourOf(geo("DE", 10, 100_000), geo("BR", 300, 1000)), "BR"},
		{"an outage blames no segment", clean, hourOf(geos(50, 30, 100)...), "total"},
		{"nor either of two", clean, hourOf(geos(2, 30, 100)...), "total"},
		{"but one that is hit harder", clean, hourOf(append(geos(50, 30, 1000), geo("KZ", 20, 20))...), "KZ, total"},
	} {
		t.Run(tc.name, func(t *testing.T) { tc.usual.fork().repeat(1, tc.hour).wantLast(t, tc.want) })
	}
}

func TestTheFirstHour(t *testing.T) {
	for _, tc := range []struct {
		name string
		hour report.CheckedHour
		want string
	}{
		{"the total is taken literally", lost(6, 1000), "total"},
		{"at min_share", lost(5, 1000), ""},
		{"a segment may be unlucky", hourOf(geo("DE", 0, 10_000), geo("KZ", 6, 1000)), ""},
		{"but not this unlucky", hourOf(geo("DE", 0, 10_000), geo("KZ", 20, 400)), "KZ"},
		{"money", hourOf(some(0, 1000), costly(500)), "EUR"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			j := limited().repeat(1, tc.hour)
			j.wantLast(t, tc.want)
			same(t, false, slices.ContainsFunc(j.reasons(0), func(r alert.Reason) bool { return !r.FixedThresholds }))
		})
	}
}

func TestAReasonHasItsNumbers(t *testing.T) {
	usual := after(start, lost(2, 1000))
	reasons := usual.fork().repeat(1, lost(100, 1000)).reasons(start)
	limit := reasons[0].LimitEvents
	same(t, []alert.Reason{
		{Rule: alert.Share, Window: span(48, 49), Kind: recon.Missing, Events: 100, Among: 1000, NormalShare: 0.002, LimitEvents: limit},
	}, reasons)
	usual.fork().repeat(1, lost(limit, 1000)).wantLast(t, "total")
	usual.fork().repeat(1, lost(limit-1, 1000)).wantLast(t, "")
}

func TestSharesAreOfEvents(t *testing.T) {
	h := lost(100, 100)
	h.Rows.Sender = 200
	same(t, 1, after(1, h).reasons(0)[0].Share())
}

func TestEverySingleLossInACleanPair(t *testing.T) {
	j := newJob()
	j.policy.Thresholds = report.Thresholds{MinEvents: 1}
	ceiling(0)(&j.policy.Thresholds)
	for n := range 5 * day {
		if n%7 == 0 {
			j.close(lost(1, 1_000_000))
		} else {
			j.close(lost(0, 1_000_000))
		}
		if got := j.hour(n).Alerting(); got != (n%7 == 0) {
			t.Fatalf("hour %d: alerting is %t", n, got)
		}
	}
}

// Among a thousand values that lose one event in 500, some lose none for two days and five on the third.
func TestAValuesCleanDaysMayBeLuck(t *testing.T) {
	for _, tc := range []struct {
		name           string
		values         int
		hours          int
		lostEach, want uint64
	}{
		{"five in a day", 1000, 5, 1, 0},
		{"five in an hour", 1000, 1, 5, 1},
		{"one in each hour of a day", 1000, day, 1, 1},
		{"five in a day, in a pair that is not split", 0, 5, 1, 1},
	} {
		t.Run(tc.name, func(t *testing.T) {
			j := newJob()
			j.policy.Values = tc.values
			j.repeat(start, lost(0, 20)).repeat(tc.hours, lost(tc.lostEach, 20)).repeat(day-tc.hours, lost(0, 20))
			same(t, tc.want, uint64(len(j.incidents)))
		})
	}
}

func TestManySegmentsRaiseTheBar(t *testing.T) {
	usual, unlucky := after(start, lost(30, 10_000)), geo("KZ", 14, 300)
	usual.fork().repeat(1, hourOf(unlucky, geo("DE", 900, 300_000))).wantLast(t, "KZ")
	usual.fork().repeat(1, hourOf(append(geos(5000, 1, 300), unlucky)...)).wantLast(t, "")
}

func TestTheBaseline(t *testing.T) {
	usual := lost(20, 10_000)
	t.Run("leaves out a long incident", func(t *testing.T) {
		after(start, usual).repeat(8*day, lost(300, 10_000)).repeat(day, usual).repeat(1, lost(100, 10_000)).wantLast(t, "total")
	})
	t.Run("is not lifted by a few hours under the thresholds", func(t *testing.T) {
		j := newJob()
		j.policy.Thresholds.MinShare = 0.5
		j.repeat(start, usual).repeat(2, lost(4000, 10_000)).repeat(day-2, usual).wantMessages(t)
		j.policy.Thresholds.MinShare = 0.005
		j.repeat(1, lost(200, 10_000)).wantLast(t, "total")
	})
	t.Run("follows a background that drifts under the ceiling", func(t *testing.T) {
		j := after(start, usual)
		sudden := j.fork()
		j.closeUntil(start+10*day, func(n int) report.CheckedHour { return lost(20+uint64(n-start)/4, 10_000) }).wantMessages(t)
		sudden.repeat(1, j.warehouse[j.closed-1]).wantLast(t, "total")
	})
	t.Run("forgets a first day that was an outage", func(t *testing.T) {
		after(day, lost(1000, 10_000)).repeat(day, usual).repeat(1, lost(300, 10_000)).wantLast(t, "total")
	})
	t.Run("learns from the healthy segments beside a lasting gap", func(t *testing.T) {
		j := after(3*day, hourOf(geo("DE", 20, 10_000), geo("KZ", 500, 500)))
		j.wantLast(t, "KZ")
		same(t, false, j.reasons(j.closed - 1)[0].FixedThresholds)
	})
	t.Run("learns a first loss that is under the ceiling", func(t *testing.T) {
		j := after(6*day, lost(70, 10_000))
		j.wantLast(t, "")
		j.wantFailing(t, false)
	})
}

func TestTheDaySoFar(t *testing.T) {
	usual := hourOf(geo("DE", 10, 10_000), geo("KZ", 0, 2))
	morning := after(start+5, usual)
	t.Run("a GEO that loses its two events every hour", func(t *testing.T) {
		j := morning.fork().repeat(2*day, hourOf(geo("DE", 10, 10_000), geo("KZ", 2, 2)))
		j.wantReasons(t, 53, "KZ")
		j.wantIncidents(t, span(53, 101))
		j.wantNews(t, alert.Opened, alert.Grew, alert.Grew)
	})
	t.Run("a thin loss of the total", func(t *testing.T) {
		after(start, lost(0, 100)).repeat(2, lost(3, 100)).wantIncidents(t, span(start, start+2))
	})
	t.Run("a thin loss under the ceiling does not excuse itself", func(t *testing.T) {
		after(start, lost(0, 300)).repeat(12, lost(2, 300)).wantFailing(t, true)
	})
	for name, bad := range map[string]report.CheckedHour{
		"of one GEO":   hourOf(geo("DE", 9000, 10_000), geo("KZ", 2, 2)),
		"of every GEO": hourOf(geos(50, 100, 200)...),
	} {
		t.Run("one bad hour stays one hour, "+name, func(t *testing.T) {
			morning.fork().repeat(1, bad).repeat(30, usual).wantIncidents(t, span(53, 54))
		})
	}
}

func TestEachKindIsJudgedByItself(t *testing.T) {
	twice := some(800, 10_000).as(recon.Duplicate)
	usual := after(6*day, hourOf(twice, some(0, 1000))).read()
	for _, tc := range []struct {
		name string
		hour report.CheckedHour
		want string
	}{
		{"steady duplicates are normal", hourOf(twice, some(0, 1000)), ""},
		{"and excuse no loss", hourOf(twice, some(100, 1000)), "total"},
		{"even if they stop", hourOf(some(660, 11_000)), "total"},
		{"nor lost updates", hourOf(twice, some(100, 1000).as(recon.StatusMismatch)), "status_mismatch total"},
		{"nor extras", hourOf(twice, some(100, 1000).as(recon.Extra)), "extra total"},
		{"nor far more duplicates", hourOf(some(6000, 11_000).as(recon.Duplicate)), "duplicate total"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			j := usual.fork().repeat(1, tc.hour)
			j.wantLast(t, tc.want)
			j.wantFailing(t, tc.want != "")
			same(t, tc.want != "", len(j.messages) == 1)
		})
	}
	t.Run("a loss while the duplicates still alert", func(t *testing.T) {
		after(6, hourOf(twice, some(0, 1000))).read().repeat(1, hourOf(twice, some(100, 1000))).wantNews(t, alert.Grew)
	})
	t.Run("everything twice is never normal", func(t *testing.T) {
		after(5*day, hourOf(some(1000, 1000).as(recon.Duplicate))).wantLast(t, "duplicate total")
	})
}

// campaigns has every mix of two GEOs, two sources and three campaigns, of which c2 is small.
func campaigns(loses func(geo, source, campaign string) bool) report.CheckedHour {
	var cells []cell
	for n := range 12 {
		code, source, campaign := []string{"DE", "FR"}[n%2], fmt.Sprint("s", n/2%2), fmt.Sprint("c", n/4)
		c := geo(code, 0, []uint64{1000, 1000, 4}[n/4]).in(recon.EventType, "deposit").in(recon.SenderID, source).in(recon.Campaign, campaign)
		if loses(code, source, campaign) {
			c.affected = c.events
		} else if n < 8 {
			c.affected = 1
		}
		cells = append(cells, c)
	}
	return hourOf(cells...)
}

func TestTheSegmentThatHoldsTheLossIsNamed(t *testing.T) {
	usual := after(start, campaigns(func(_, _, _ string) bool { return false }))
	for want, loses := range map[string]func(geo, source, campaign string) bool{
		"c2":    func(_, _, campaign string) bool { return campaign == "c2" },
		"c1":    func(_, _, campaign string) bool { return campaign == "c1" },
		"s1":    func(_, source, _ string) bool { return source == "s1" },
		"total": func(_, _, _ string) bool { return true },
	} {
		t.Run(want, func(t *testing.T) {
			j := usual.fork().repeat(1, campaigns(loses))
			same(t, want, brief(j.wantOne(t).Reasons))
		})
	}
	t.Run("none, where all lose alike after clean days", func(t *testing.T) {
		same(t, "total", brief(after(start, healthy).repeat(2, threeGeos(2000, 20, 6)).wantOne(t).Reasons))
	})
	t.Run("a small campaign never becomes normal", func(t *testing.T) {
		j := usual.fork().repeat(9*day, campaigns(func(_, _, campaign string) bool { return campaign == "c2" }))
		j.wantIncidents(t, span(start, j.closed))
		j.wantLast(t, "c2")
	})
	t.Run("a campaign that is all of a GEO has both names", func(t *testing.T) {
		j := usual.fork().repeat(1, hourOf(geo("DE", 0, 9000).in(recon.Campaign, "c0"), geo("KZ", 50, 50).in(recon.Campaign, "c9")))
		var names []string
		for _, segment := range j.wantOne(t).Segments {
			names = append(names, nameOf(segment))
		}
		same(t, []string{"KZ", "c9"}, slices.Sorted(slices.Values(names)))
	})
}

func TestASegmentOfThreeEventsADay(t *testing.T) {
	for name, background := range map[string]uint64{"in a clean pair": 0, "in a pair that loses a little": 2} {
		t.Run(name, func(t *testing.T) {
			hour := func(n int) report.CheckedHour {
				var events, missing uint64
				if n%8 == 3 {
					events = 1
				}
				if n >= start && n < start+week {
					missing = events
				}
				return hourOf(geo("DE", background, 1000), geo("KZ", missing, events))
			}
			j := newJob().closeUntil(start+3*day, hour)
			j.wantFailing(t, true)
			j.closeUntil(start+week, hour).wantIncidents(t, span(start+3, start+week-4))
			same(t, "KZ", brief(j.latest().Reasons))
			same(t, true, j.latest().Lasting)
			j.read().closeUntil(start+week+3*day, hour).wantNews(t, alert.Ended)
		})
	}
}

func TestAnHourOfManyGapsHidesNoSmallSegmentLater(t *testing.T) {
	hour := func(gaps, kz uint64) report.CheckedHour {
		return hourOf(append(geos(40, gaps, 20), geo("DE", 0, 100_000), geo("KZ", kz, 1))...)
	}
	after(day, hour(0, 0)).repeat(1, hour(20, 0)).repeat(1, hour(0, 0)).repeat(8, hour(0, 1)).wantLast(t, "KZ")
}
