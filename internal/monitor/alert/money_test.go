package alert_test

import (
	"testing"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// tens are events of 10 EUR.
func tens(missing, events uint64) cell { return some(missing, events).each(10, "EUR") }

func TestMoneyWithALimit(t *testing.T) {
	clean, leaky := limited().repeat(start, hourOf(tens(0, 1000))), limited().repeat(3*day, hourOf(tens(200, 100_000)))
	for _, tc := range []struct {
		name  string
		usual *job
		hour  report.CheckedHour
		want  string
	}{
		{"under it", clean, hourOf(tens(0, 1000), costly(499)), ""},
		{"at it", clean, hourOf(tens(0, 1000), costly(500)), "EUR"},
		{"another currency", clean, hourOf(tens(0, 1000), some(1, 1000).each(600, "USD")), ""},
		{"the usual money", leaky, hourOf(tens(300, 100_000)), ""},
		{"the usual events and a costly one", leaky, hourOf(tens(200, 100_000), costly(600)), "EUR"},
		{"unusually many events under min_share", limited().repeat(start, hourOf(tens(10, 100_000))), hourOf(tens(400, 100_000)), "EUR"},
	} {
		t.Run(tc.name, func(t *testing.T) { tc.usual.fork().repeat(1, tc.hour).wantLast(t, tc.want) })
	}
	t.Run("costly losses add up over a day", func(t *testing.T) {
		j := clean.fork()
		for range 3 {
			j.repeat(2, hourOf(tens(0, 1000))).repeat(1, hourOf(tens(0, 1000), costly(200)))
		}
		j.wantMessages(t, opened(8))
		j.wantIncidents(t, span(start+2, start+9))
	})
	t.Run("also beside a lasting gap", func(t *testing.T) {
		free := []cell{geo("DE", 0, 1000).each(10, "EUR"), geo("KZ", 20, 20).each(1, "EUR")}
		j := limited().repeat(3*day, hourOf(free...)).read()
		for _, j := range []*job{j.fork().mute(week), j} {
			j.repeat(3, hourOf(append(free, costly(200).in(recon.Geo, "DE"))...)).wantNews(t, alert.Grew)
		}
	})
	t.Run("one costly hour stays one hour", func(t *testing.T) {
		usual := hourOf(tens(2, 1000))
		limited().repeat(start+5, usual).repeat(1, hourOf(tens(2, 1000), costly(5000))).repeat(10, usual).wantIncidents(t, span(53, 54))
	})
	t.Run("one costly loss does not excuse the next", func(t *testing.T) {
		for _, usual := range []cell{tens(0, 1000), tens(1, 1000)} {
			j := limited().repeat(day, hourOf(usual)).repeat(1, hourOf(usual, costly(450))).repeat(day-1, hourOf(usual))
			j.repeat(1, hourOf(usual, costly(550))).wantLast(t, "EUR")
		}
	})
}

func TestMoneyWithNoLimit(t *testing.T) {
	// A usual day is 24,000 EUR and 240 GBP.
	cells := func(more ...cell) report.CheckedHour {
		return hourOf(append(more, tens(0, 100), some(0, 1).each(10, "GBP"))...)
	}
	usual := after(start, cells())
	for _, tc := range []struct {
		name string
		lost cell
		want string
	}{
		{"twice the usual day", costly(50_000), "EUR"},
		{"a fifth of it", costly(5000), "EUR"},
		{"a hundredth of it", costly(240), ""},
		{"a large part of a small currency's day", some(1, 1).each(240, "GBP"), "GBP"},
		{"one usual event of a small currency", some(1, 1).each(10, "GBP"), ""},
		{"a costly event with another amount", costly(50_000).as(recon.Changed), "EUR"},
	} {
		t.Run(tc.name, func(t *testing.T) { usual.fork().repeat(1, cells(tc.lost)).wantLast(t, tc.want) })
	}
	for name, hours := range map[string]int{"in the first hour": 0, "in the second": 1, "in the tenth": 9} {
		t.Run(name, func(t *testing.T) { after(hours, cells()).repeat(1, cells(costly(50_000))).wantLast(t, "EUR") })
	}
	t.Run("the reason gives the usual day", func(t *testing.T) {
		r := usual.fork().repeat(1, cells(costly(50_000))).reasons(start)[0]
		same(t, euros(50_000)["EUR"], r.Amount)
		if day := r.UsualDay.IntPart() / 100; day < 23_900 || day > 24_100 {
			t.Errorf("the usual day is %d EUR, want 24,000", day)
		}
	})
	t.Run("a costly loss every day never becomes usual", func(t *testing.T) {
		j := usual.fork()
		for range 6 {
			j.read().repeat(1, cells(costly(50_000))).wantLast(t, "EUR")
			same(t, 1, len(j.messages))
			j.repeat(day-1, cells())
		}
	})
	t.Run("costly losses in hours that follow each other", func(t *testing.T) {
		j := usual.fork()
		for range 8 {
			// So many events keep the share under min_share.
			j.repeat(1, cells(costly(50_000), some(0, 1000).each(1, "USD"))).wantLast(t, "EUR")
		}
	})
}

func TestACostlyLossBesideALastingOne(t *testing.T) {
	for name, lasting := range map[string][]cell{
		"a gap":      {geo("DE", 0, 100).each(10, "EUR"), geo("KZ", 20, 20).each(10, "EUR")},
		"a tenth":    {geo("DE", 10, 100).each(10, "EUR"), geo("KZ", 2, 20).each(10, "EUR")},
		"duplicates": {geo("DE", 8, 100).each(10, "EUR").as(recon.Duplicate)},
	} {
		t.Run(name, func(t *testing.T) {
			j := after(3*day, hourOf(lasting...)).read()
			muted, bad := j.fork().mute(week), hourOf(append(lasting, costly(5000).in(recon.Geo, "DE"))...)
			for _, j := range []*job{j, muted} {
				j.repeat(1, bad).wantFailing(t, true)
				same(t, 1, len(j.messages))
			}
		})
	}
}

func TestALastingLossOfCostlyEventsIsNotNewEveryHour(t *testing.T) {
	for name, deposits := range map[string]uint64{"one an hour": 1, "a whole segment": 10} {
		t.Run(name, func(t *testing.T) {
			hour := func(missing uint64) report.CheckedHour {
				return hourOf(some(0, 1000).each(1, "EUR").in(recon.EventType, "lead"), some(missing, 10).each(600, "EUR").in(recon.EventType, "deposit"))
			}
			j := limited().repeat(start, hour(0)).repeat(20, hour(deposits))
			if len(j.messages) == 0 || len(j.messages) > 4 {
				t.Errorf("messages are %v, want one at each fourfold growth", j.messages)
			}
		})
	}
}
