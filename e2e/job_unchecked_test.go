package e2e

import (
	"fmt"
	"testing"
	"time"

	"whrecon/internal/testenv"
)

func TestSilenceFromTheFirstFridayIsAnIncident(t *testing.T) {
	t.Parallel()
	const friday = 4 * 24
	rows := steadySales(friday, 30)
	l := newTimeline(t, schedule{}, rows, rows)
	l.staysQuiet(friday)

	opened := l.alerts(friday + 24).Data
	opened.breaks(t, "silence")
	equal(t, "the silence's start", opened.Start, at(friday))
	l.run(at(friday + 72)).exits(exitDiffers)
	equal(t, "the silence's end", l.onlyIncident(at(friday+72)).End, at(friday+71))
}

func TestCheckpointThatStopsIsOverdue(t *testing.T) {
	t.Parallel()
	rows := steadySales(16, 10)
	l := newTimeline(t, schedule{drill: drill{limits: noRetries}}, rows, rows)
	dsn, proxy := testenv.ClickHouseProxy(t, l.ReaderDSN)
	l.drill.dsn = dsn
	l.save()
	l.staysQuiet(5)

	proxy.Plant(testenv.Fault{Request: testenv.Hello, Kind: testenv.Reset, Point: testenv.Unsent, Lasting: true})
	l.run(at(7)).exits(exitFailed)
	l.hook.heard()
	l.run(at(13)).exits(exitFailed)
	equal(t, "messages", eventsOf(l.hook.all()), []string{"opened"})
	l.onlyIncident(at(13)).breaks(t, "overdue")

	proxy.Plant(testenv.Fault{})
	l.run(at(14)).exits(exitMatch)
}

func TestDaysThatATTLRemovedDuringAPauseAreNotChecked(t *testing.T) {
	t.Parallel()
	// A TTL goes by the server's own clock.
	now := time.Now().UTC().Truncate(time.Hour)
	first := now.Truncate(oneDay).Add(-12 * oneDay)
	rows := steadySales(13*24, 10)
	shift(rows, first.Sub(day))
	l := newTimeline(t, schedule{since: first}, rows, rows)
	l.run(first.Add(2 * oneDay)).quiet()

	l.coming.Receiver = l.arrive("received", l.coming.Receiver, whenRecorded, now)
	l.Exec("ALTER TABLE received MODIFY TTL occurred_at + INTERVAL 5 DAY SETTINGS mutations_sync = 1")
	l.run(now).exits(exitMatch)
	l.hook.heard()

	recorded, paused, kept := l.checked(first), l.checked(first.Add(4*oneDay)), l.checked(first.Add(9*oneDay))
	equal(t, "the hours that are not checked", []int{recorded.UncheckedHours, paused.UncheckedHours, kept.UncheckedHours}, []int{24, 24, 0})
	equal(t, "an hour from before the pause", recorded.Hours[0], checkedHour{Hour: first, Verdict: "match", Unchecked: "expired"})
	equal(t, "that day's events at the receiver", recorded.ReceivedEvents, 240)
	equal(t, "an hour of the pause", paused.Hours[0], checkedHour{Hour: paused.Start, Verdict: "not_checked", Unchecked: "expired"})
	equal(t, "that day's findings", paused.Findings, findings{})
	equal(t, "the verdict of a day that the TTL has not reached", kept.Verdict, "match")
	mentions(t, l.command("history", "acme", "--days", "400").exits(exitMatch).output(), "no longer checked", "not checked")
}

func TestDaysTrimmedFromTheReceiverAreGivenUp(t *testing.T) {
	t.Parallel()
	l, _ := checkedWeek(t)
	l.remove("received", fmt.Sprint("occurred_at < ", at(36).Unix()))
	l.staysQuiet(nextDailyPass)
	equal(t, "incidents", len(l.incidents()), 0)

	gone := l.checked(day)
	equal(t, "an hour that is gone", gone.Hours[12], checkedHour{Hour: noon, Verdict: "match", Unchecked: "expired"})
	equal(t, "its day's events at the receiver", gone.ReceivedEvents, 240)
	equal(t, "the hours that are no longer checked", []int{gone.UncheckedHours, l.checked(at(2 * 24)).UncheckedHours}, []int{24, 0})
	if hours := l.gauge(`whrecon_unchecked_hours{pair="acme"}`); hours < 36 || hours > 48 {
		t.Errorf("the metrics have %g unchecked hours, want the 36 that are gone, or their two days", hours)
	}
	mentions(t, l.command("history", "acme", "--days", "400").exits(exitMatch).output(), "no longer checked")
}
