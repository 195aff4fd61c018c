package e2e

import (
	"fmt"
	"testing"
)

// nextDailyPass is the hour of the first run after checkedWeek that looks at old days.
const nextDailyPass = 7*24 + 1

// checkedWeek has lost nothing, and the job has checked it into its seventh day.
func checkedWeek(t *testing.T) (l *timeline, rows []row) {
	t.Helper()
	rows = steadySales(8*24, 10)
	l = newTimeline(t, schedule{}, rows, rows)
	l.staysQuiet(6*24 + 5)
	return l, rows
}

// loseApprovals has the sender alone approve some events, just after checkedWeek's run.
func (l *timeline) loseApprovals(rows []row) {
	for _, r := range rows {
		l.coming.Sender = append(l.coming.Sender, r.next("approved", at(6*24+6)))
	}
}

func TestLostUpdatesOfAnOldDayCountInTheExitCodeAndTheGauges(t *testing.T) {
	t.Parallel()
	l, rows := checkedWeek(t)
	old, _ := split(rows, 24, 48)
	l.loseApprovals(old)

	equal(t, "affected events", l.alerts(nextDailyPass).Data.Affected, len(old))
	l.run(at(nextDailyPass + 1)).exits(exitDiffers)
	for series, want := range map[string]float64{
		`whrecon_alerting_incidents{pair="acme"}`:                  1,
		`whrecon_affected_events{pair="acme"}`:                     240,
		`whrecon_findings{kind="status_mismatch",pair="acme"}`:     240,
		`whrecon_at_stake_minor_units{currency="USD",pair="acme"}`: 240_000,
	} {
		equal(t, series, l.gauge(series), want)
	}

	// The repair need not wait for the next daily pass.
	for _, r := range old {
		l.coming.Receiver = append(l.coming.Receiver, r.next("approved", at(nextDailyPass+1)))
	}
	l.run(at(nextDailyPass + 2)).exits(exitMatch)
	equal(t, "messages once the updates have arrived", eventsOf(l.fresh()), []string{"recovered"})
}

func TestEventErasedOnBothSidesHidesNoLostUpdatesOfItsDay(t *testing.T) {
	t.Parallel()
	l, rows := checkedWeek(t)
	old, _ := split(rows, 24, 48)
	for _, table := range []string{"sent", "received"} {
		l.remove(table, "event_id = "+quote(old[0].ID))
	}
	l.loseApprovals(old[1:])

	equal(t, "affected events", l.alerts(nextDailyPass).Data.Affected, len(old)-1)
	checked := l.checked(at(24))
	equal(t, "the day's verdict", checked.Verdict, "differs")
	equal(t, "its findings", checked.Findings, findings{StatusMismatch: len(old) - 1})
}

func TestHalfOfAnOldDayGoneFromTheReceiverIsAnIncident(t *testing.T) {
	t.Parallel()
	l, _ := checkedWeek(t)
	// A TTL would take the first half too, but not while older days are whole.
	l.remove("received", fmt.Sprintf("occurred_at >= %d AND occurred_at < %d", at(2*24).Unix(), at(2*24+12).Unix()))

	equal(t, "missing events", l.alerts(nextDailyPass).Data.Missing, 120)
	checked := l.checked(at(2 * 24))
	equal(t, "the day's findings", checked.Findings, findings{Missing: 120})
	equal(t, "its unchecked hours", checked.UncheckedHours, 0)
}
