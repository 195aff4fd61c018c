package e2e

import (
	"regexp"
	"slices"
	"testing"
	"time"
)

func TestUpdateToALostEventDoesNotTakeBackWhatWasVerified(t *testing.T) {
	t.Parallel()
	const lost = 25
	sent := steadySales(52, 10)
	update := sent[lost].next("approved", at(50).Add(30*time.Minute))
	l := newTimeline(t, schedule{}, append(sent, update), slices.Concat(sent[:lost], sent[lost+1:]))
	l.staysQuiet(50)
	equal(t, "verified until", l.calendar().VerifiedUntil, at(49))

	l.staysQuiet(51)
	if until := l.calendar().VerifiedUntil; until.Before(at(49)) {
		t.Errorf("verified until went back to %s", until)
	}
	if until := l.gauge(`whrecon_verified_until_timestamp_seconds{pair="acme"}`); until < float64(at(49).Unix()) {
		t.Errorf("its gauge went back to %.0f", until)
	}
}

func TestCompletenessAndTotalsAreOfEventsAndNotRows(t *testing.T) {
	t.Parallel()
	var sent []row
	for _, r := range steadySales(52, 10) {
		sent = append(sent, r, r.next("approved", r.Recorded.Add(time.Minute)))
	}
	_, received := split(sent, 24, 48)
	l := newTimeline(t, schedule{}, sent, received)
	l.alerts(51)

	shown := l.command("history", "acme", "--days", "400").exits(exitMatch).output()
	if !regexp.MustCompile(`03-11.* 0(\.0+)?%`).MatchString(shown) {
		t.Errorf("the day that was lost is not 0%% complete:\n%s", shown)
	}
	whole, lost := l.checked(day), l.checked(at(24))
	equal(t, "rows sent", lost.Sent, 480)
	equal(t, "events of the whole day and the lost one", []int{whole.SentEvents, whole.ReceivedEvents, lost.SentEvents, lost.ReceivedEvents}, []int{240, 240, 240, 0})
	amount := money{"USD": "240000"}
	equal(t, "their money", []money{whole.SentAmount, whole.ReceivedAmount, lost.SentAmount, lost.ReceivedAmount}, []money{amount, amount, amount, nil})
	equal(t, "events in the metrics", []float64{l.gauge(`whrecon_events{pair="acme",side="sender"}`), l.gauge(`whrecon_events{pair="acme",side="receiver"}`)}, []float64{500, 260})
}
