package e2e

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// threeHourOutage loses all 60 events of hours 26 to 28.
func threeHourOutage(t *testing.T) *timeline {
	t.Helper()
	sent := steadySales(36, 20)
	_, received := split(sent, 26, 29)
	return newTimeline(t, schedule{}, sent, received)
}

func TestOutageEndsWithItsCauseAndTheCommandToResend(t *testing.T) {
	t.Parallel()
	l := threeHourOutage(t)
	id := l.alerts(28).Incident
	l.run(at(30)).exits(exitDiffers)
	equal(t, "messages that it is over, before a healthy hour has closed", eventsOf(withEvent(l.fresh(), "ended", "recovered")), nil)

	l.run(at(31)).exits(exitDiffers)
	fresh := l.fresh()
	if len(fresh) != 1 || fresh[0].Event != "ended" {
		t.Fatalf("the first healthy hour brought the messages %q, want ended", eventsOf(fresh))
	}
	mentions(t, fresh[0].Text, "outage", "600.00 USD", "redeliver", "--incident "+id)
	equal(t, "missing events", fresh[0].Data.Missing, 60)

	l.run(at(34)).exits(exitDiffers)
	equal(t, "later messages", eventsOf(l.fresh()), nil)
}

func TestOutageThatIsOverWhenFoundGetsOneMessage(t *testing.T) {
	t.Parallel()
	l := threeHourOutage(t)
	mentions(t, l.alerts(33, 34).Text, "outage", "600.00 USD", "redeliver", "--incident 20250311T02")
	l.hook.heard("opened 20250311T02")
}

func TestCommandInTheLastMessageRepairsTheLoss(t *testing.T) {
	t.Parallel()
	sales, healthy := resendSales(resendIDs(8)...), trickle(5*24, 10*time.Minute, func(*row) {})
	sent := slices.Concat(sales, healthy)
	for _, r := range sales[6:] {
		sent = append(sent, r.next("approved", r.Recorded.Add(time.Minute)))
	}
	g := newResendRig(t, sent, slices.Concat(sales[6:], healthy))
	config, env := g.configFile(), []string{"TOKEN=" + resendToken}
	run := func(now time.Time) *result {
		return start(t, env, "run", "--config", config, "--since", day.Format(time.DateOnly), "--now", now.Format(time.RFC3339)).wait()
	}
	message := run(resendNow).exits(exitDiffers).stdout.String()
	printed := regexp.MustCompile(`(?m)^Resend +\S+ (.*)$`).FindStringSubmatch(message)
	if printed == nil {
		t.Fatalf("the message has no command:\n%s", message)
	}
	follow := func(more ...string) *result {
		return start(t, env, slices.Concat(strings.Fields(printed[1]), more, []string{"--now", resendNow.Format(time.RFC3339)})...).wait()
	}

	follow().exits(exitMatch)
	equal(t, "the requests of the plan", g.asked(), nil)
	follow("--send").exits(exitMatch)
	equal(t, "the requests", g.asked(), []string{"e00/1", "e01/1", "e02/1", "e03/1", "e04/1", "e05/1", "e06/2", "e07/2"}, anyOrder[string]())
	mentions(t, run(resendNow.Add(time.Hour)).exits(exitMatch).output(), "recovered", "no finding is left")
}

func TestReloadingTheSendersDayIsNoRecovery(t *testing.T) {
	t.Parallel()
	l := threeHourOutage(t)
	l.alerts(33)

	reloaded := at(33).Add(30 * time.Minute)
	l.execf("ALTER TABLE sent UPDATE recorded_at = toDateTime64(%d, 6) WHERE occurred_at >= %d SETTINGS mutations_sync = 1", reloaded.Unix(), at(24).Unix())
	for _, hour := range []int{34, 36} {
		r := l.run(at(hour))
		equal(t, "messages after the reload", eventsOf(l.fresh()), nil)
		r.exits(exitDiffers)
		equal(t, "missing events", l.onlyIncident(at(hour)).Missing, 60)
	}
}
