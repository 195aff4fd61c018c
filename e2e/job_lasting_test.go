package e2e

import (
	"math"
	"testing"
	"time"
)

// lastingLoss loses a tenth of the events, from the first hour on.
func lastingLoss(t *testing.T, hours int) (l *timeline, lost []row) {
	t.Helper()
	sent := steadySales(hours, 50)
	lost, received := everyNth(sent, 10, 0)
	return newTimeline(t, schedule{}, sent, received), lost
}

func TestLossFromTheFirstHourAlertsUntilItIsFixed(t *testing.T) {
	t.Parallel()
	const last = 6 * 24
	l, lost := lastingLoss(t, last+1)
	opened := l.alerts(4)
	l.run(at(last)).exits(exitDiffers)
	lasting := l.onlyIncident(at(last))
	equal(t, "the incident", lasting.ID, opened.Incident)
	equal(t, "its missing events", lasting.Missing, (last-1)*5)
	equal(t, "messages other than that it grew", eventsOf(withEvent(l.fresh(), "opened", "ended", "recovered")), nil)

	l.resend(lost, at(last+1))
	l.run(at(last + 1)).exits(exitMatch)
	equal(t, "messages once the events have arrived", eventsOf(l.fresh()), []string{"recovered"})
}

func TestSlowlyGrowingLossAlertsWithinADayOfPassingTheCeiling(t *testing.T) {
	t.Parallel()
	const hours, later, perHour = 21 * 24, 10*24 + 6, 50
	sent, owed := steadySales(hours, perHour), 0.0
	_, received := part(sent, func(i int, _ row) bool {
		before := owed
		owed += 0.003 * math.Pow(0.13/0.003, float64(i)/(hours*perHour))
		return int(owed) > int(before)
	})
	l := newTimeline(t, schedule{}, sent, received)

	// The last day's loss passes 1% early on the eighth day.
	l.alerts(8*24 + 6)
	l.run(at(later)).exits(exitDiffers)
	// An hour or two can pass with no loss.
	current := filter(l.incidents("--now", at(later).Format(time.RFC3339)), func(i incident) bool { return i.Alerting && i.End.After(at(later-5)) })
	equal(t, "incidents that still go on", len(current), 1)
}

func TestLastingLossIsOneIncidentAcrossQuietNights(t *testing.T) {
	t.Parallel()
	// A night has one event an hour, and it arrives.
	sent, _ := part(steadySales(5*24, 60), func(i int, r row) bool { return r.At.Hour() >= 8 || i%60 == 0 })
	_, received := part(sent, func(i int, r row) bool { return i%10 == 0 && r.At.Hour() >= 8 && r.At.After(at(2*24)) })
	l := newTimeline(t, schedule{}, sent, received)

	l.alerts(2*24 + 14)
	for _, hour := range []int{3*24 + 8, 4*24 + 14} {
		l.run(at(hour)).exits(exitDiffers)
	}
	equal(t, "the incident's end", l.onlyIncident(at(4*24+14)).End, at(4*24+13))
	equal(t, "messages other than that it grew", eventsOf(withEvent(l.fresh(), "opened", "ended", "recovered")), nil)
}

func TestRaisingTheCeilingEndsALastingLoss(t *testing.T) {
	t.Parallel()
	l, _ := lastingLoss(t, 60)
	l.alerts(54)

	l.drill.pair = "alert: {max_share: 15%}"
	l.save()
	l.run(at(55)).exits(exitMatch)
	equal(t, "messages", eventsOf(l.fresh()), []string{"ended"})
	l.staysQuiet(58)
}

func TestMutedLastingLossHidesNoNewOne(t *testing.T) {
	t.Parallel()
	l, _ := lastingLoss(t, 62)
	_, l.coming.Receiver = split(l.coming.Receiver, 58, 59)
	id := l.alerts(30).Incident

	l.command("incidents", "mute", id, "--reason", "known", "--for", "30d", "--now", at(30).Format(time.RFC3339)).exits(exitMatch)
	l.staysQuiet(58)
	equal(t, "muted incidents", l.gauge(`whrecon_muted_incidents{pair="acme"}`), 1)
	equal(t, "the end of the new loss", l.alerts(60).Data.End, at(59))
}
