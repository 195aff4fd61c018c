package e2e

import (
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"
)

// 0.9% of the events arrive after 1 to 48 hours, and only those of the last hour never do.
func TestSlowRetriesAreLateAndAnOutageAmongThemAlerts(t *testing.T) {
	t.Parallel()
	const last = 4*24 + 20
	sent, random := steadySales(last+2, 400), rand.New(rand.NewPCG(1, 1))
	retried, received := part(sent, func(int, row) bool { return random.Float64() < 0.009 })
	for i := range retried {
		retried[i].Recorded = retried[i].At.Add(time.Hour + time.Duration(random.IntN(47*3600))*time.Second)
	}
	_, received = split(append(received, retried...), last, last+1)
	l := newTimeline(t, schedule{}, sent, received)

	l.staysQuiet(last-21, last-10, last+1)
	equal(t, "incidents", len(l.incidents()), 0)
	today := l.checked(at(4 * 24))
	if today.Late == 0 || !slices.ContainsFunc(today.Hours, func(h checkedHour) bool { return h.Late > 0 && h.Verdict == "open" }) {
		t.Errorf("the day has %d late events, and the hours %+v", today.Late, today.Hours)
	}
	if late := l.gauge(`whrecon_late_events{pair="acme"}`); late < float64(today.Late) {
		t.Errorf("the metrics have %g late events, and the last day alone has %d", late, today.Late)
	}

	opened := l.alerts(last+2, last+3).Data
	if opened.Start.After(at(last)) || opened.Missing < 380 {
		t.Errorf("the incident starts at %s with %d of the hour's 400 events missing", opened.Start, opened.Missing)
	}
}

// The receiver is loaded at 00:00, 06:00 and so on, and keeps the tracker's own times.
func TestSixHourlyLoads(t *testing.T) {
	t.Parallel()
	rows := steadySales(50, 20)
	loadedWith := func(t *testing.T, received []row) *timeline {
		l := newTimeline(t, schedule{}, rows, received)
		l.loaded = func(r row) time.Time { return r.Recorded.Truncate(6 * time.Hour).Add(6 * time.Hour) }
		return l
	}
	// The job runs every two hours, and sees the loads of hours 30 and 36 arrive.
	seen := loadedWith(t, rows)
	for hour := 24; hour < 36; hour += 2 {
		seen.run(at(hour))
	}
	seen.run(at(36)).exits(exitMatch)
	seen.fresh()
	seen.staysQuiet(38, 40)
	waiting := seen.checked(at(24)).Hours[12]
	equal(t, "the verdict of an hour that waits for its load", waiting.Verdict, "open")
	equal(t, "its late events", waiting.Late, 20)

	// Each future starts from a copy of the store, which saves learning the rhythm again.
	future := func(t *testing.T, lostFrom, lostTo int) *timeline {
		_, received := split(rows, lostFrom, lostTo)
		l := loadedWith(t, received)
		must(t, os.CopyFS(l.store, os.DirFS(seen.store)))
		return l
	}
	t.Run("are quiet once the rhythm has been seen", func(t *testing.T) {
		l := future(t, 0, 0)
		l.staysQuiet(42, 46, 48)
		equal(t, "the verdict of the hour that waited", l.checked(at(24)).Hours[12].Verdict, "match")
	})
	t.Run("an outage inside one alerts within two runs of it", func(t *testing.T) {
		equal(t, "the incident's start", future(t, 38, 39).alerts(42, 44).Data.Start, at(38))
	})
	t.Run("one that does not come alerts", func(t *testing.T) {
		equal(t, "the incident's start", future(t, 36, 50).alerts(42, 44, 48).Data.Start, at(36))
	})
}
