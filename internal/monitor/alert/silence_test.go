package alert_test

import (
	"testing"
	"time"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

func TestSilence(t *testing.T) {
	busy := lost(0, 500)
	always := func(int) report.CheckedHour { return busy }
	weekdays := func(n int) report.CheckedHour {
		if n%week < 5*day {
			return busy
		}
		return silent
	}
	for _, tc := range []struct {
		name        string
		usual       func(int) report.CheckedHour
		from, hours int
		want        string
	}{
		{"where traffic is usual", always, week + 5*day, 1, "silence"},
		{"on the fourth day", always, 3 * day, 1, "silence"},
		{"one hour of the third day", always, 2 * day, 1, ""},
		{"half of the second day", always, day, 12, "silence"},
		{"from the first evening on", always, 20, 2 * day, "silence"},
		{"from the first Friday on", always, 4 * day, 72, "silence"},
		{"before any traffic", always, 0, 3 * day, ""},
		{"one hour at a trickle", func(int) report.CheckedHour { return lost(0, 10) }, week, 1, ""},
		{"a day at a trickle", func(int) report.CheckedHour { return lost(0, 10) }, week, day, "silence"},
		{"on a usual night", byDay(busy, silent), week, 8, ""},
		{"on the day after it", byDay(busy, silent), week, 9, "silence"},
		{"on the second weekend off", weekdays, week + 5*day, 2 * day, ""},
		{"on the Monday after it", weekdays, week + 5*day, 2*day + 1, "silence"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			j := newJob().closeUntil(tc.from, tc.usual).read().repeat(tc.hours, silent)
			j.wantLast(t, tc.want)
			j.wantFailing(t, tc.want != "")
			same(t, tc.want != "", len(j.messages) > 0)
		})
	}
}

func TestASilenceNeverBecomesUsual(t *testing.T) {
	j := after(week, lost(0, 500))
	for j.closed < keptHours+2*week {
		// A run a day keeps the test quick.
		for range day {
			j.warehouse = append(j.warehouse, report.CheckedHour{Hour: at(len(j.warehouse))})
		}
		j.run(j.closed+day, j.closed+day)
	}
	j.wantIncidents(t, span(week, j.closed))
	same(t, 500, j.reasons(j.closed - 1)[0].UsualRows)
}

func TestASilenceIsOneIncidentAcrossNights(t *testing.T) {
	j := newJob().closeUntil(week, byDay(lost(0, 500), silent)).repeat(3*day, silent)
	j.wantIncidents(t, span(week+8, j.closed))
	j.read().closeUntil(j.closed+day, byDay(lost(0, 500), silent)).wantNews(t, alert.Ended)
}

func TestSilenceFollowsThePairsClocks(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	// Two weeks of office hours, then the first Monday of winter time.
	first := time.Date(2026, time.October, 12, 0, 0, 0, 0, berlin)
	last := alert.Drilled{Day: recon.Window{Start: first.AddDate(0, 0, 14), End: first.AddDate(0, 0, 15)}, Whole: true}
	var hours []alert.Hour
	for hour := first; hour.Before(last.Day.End); hour = hour.Add(time.Hour) {
		h := silent
		if hour.Hour() >= 9 && hour.Hour() < 18 {
			h = lost(0, 500)
		}
		if h.Hour = hour.UTC(); last.Day.Contains(hour) {
			last.Hours = append(last.Hours, h)
		} else {
			hours = append(hours, alert.Hour{CheckedHour: h})
		}
	}
	for zone, want := range map[*time.Location]int{berlin: 0, time.UTC: 1} {
		same(t, want, len(alert.Track(nil, alert.Policy{Zone: zone, Now: last.Day.End}.Update(hours, last), last.Day.End)))
	}
}
