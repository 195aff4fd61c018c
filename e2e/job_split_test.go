package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// oddPartner is a name that a path, a label and a shell must all keep as text.
const oddPartner = `../Acme "&" Sons`

// partnerSales has so many an hour for each partner, with IDs that tell whose they are.
func partnerSales(hours, perHour int, partners ...string) (rows []row) {
	for n, partner := range partners {
		for _, r := range steadySales(hours, perHour) {
			own := sale(fmt.Sprintf("p%d-%s", n, r.ID), r.At)
			own.Source = partner
			rows = append(rows, own)
		}
	}
	return rows
}

func inHourOf(partner string, hour int) func(int, row) bool {
	return func(_ int, r row) bool {
		return r.Source == partner && !r.At.Before(at(hour)) && r.At.Before(at(hour+1))
	}
}

// heardOf spells each message as its event and value.
func heardOf(messages []news) (heard []string) {
	for _, m := range messages {
		value := "the pair"
		if m.Data.Value != nil {
			value = *m.Data.Value
		}
		heard = append(heard, m.Event+" "+value)
	}
	slices.Sort(heard)
	return heard
}

func textUnder(t *testing.T, folder string) string {
	t.Helper()
	var all strings.Builder
	must(t, filepath.WalkDir(folder, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		all.Write(content)
		return err
	}))
	return all.String()
}

func TestEachValueHasItsOwnIncidentsExportsAndTargets(t *testing.T) {
	t.Parallel()
	sent := partnerSales(12, 30, "alpha", oddPartner, "gamma", "")
	_, received := part(sent, inHourOf("alpha", 5))
	_, received = part(received, inHourOf(oddPartner, 5))
	_, received = part(received, inHourOf("", 5))
	// Ten of gamma's events are booked under alpha.
	for i := range received {
		if r := &received[i]; inHourOf("gamma", 2)(i, *r) && r.At.Minute() < 20 {
			r.Source = "alpha"
		}
	}
	own := newHook(t)
	l := newTimeline(t, schedule{drill: drill{pair: fmt.Sprintf(
		`split_by: sender_id, values: [{value: gamma, notify: [{kind: webhook, url: %q}]}, {value: "", alert: {min_events: 100}}]`, own.url)}}, sent, received)

	l.run(at(10)).exits(exitDiffers)
	told := l.fresh()
	equal(t, "the pair's messages", heardOf(told), []string{"opened " + oddPartner, "opened alpha"})
	equal(t, "gamma's messages", heardOf(own.all()), []string{"opened gamma"})
	rebooked := own.all()[0].Data
	equal(t, "gamma's affected and missing", []int{rebooked.Affected, rebooked.Missing}, []int{10, 0})
	for _, m := range append(told, own.all()...) {
		if text := textUnder(t, m.Data.Export.Location); m.Data.Value != nil {
			for n, other := range []string{"alpha", "Acme", "gamma"} {
				mine := strings.Contains(*m.Data.Value, other)
				if has := strings.Contains(text+m.Text, other) || strings.Contains(text, fmt.Sprintf("p%d-", n)); has != mine {
					t.Errorf("the export and message of %q: has %s is %t", *m.Data.Value, other, has)
				}
			}
		}
	}
	if told[0].ID == told[1].ID {
		t.Errorf("two values' messages have the ID %s", told[0].ID)
	}
	equal(t, "alpha's gauge", l.gauge(`whrecon_alerting_incidents{pair="acme",value="alpha"}`), 1.0)

	now := at(10).Format(time.RFC3339)
	mentions(t, l.command("incidents", "show", "20250310T05", "--now", now).exits(exitUsage).output(), "--value", "alpha")
	mentions(t, l.command("history", "--value", "delta").exits(exitUsage).output(), "delta")
	mentions(t, l.command("history", "--value", "alpha").exits(exitMatch).output(), "sender_id=alpha", "#")
	for _, value := range []string{"alpha", oddPartner} {
		l.command("incidents", "mute", "20250310T05", "--value", value, "--reason", "known", "--for", "7d", "--now", now).exits(exitMatch)
	}
	mentions(t, l.run(at(11)).exits(exitDiffers).output(), "sender_id=gamma")
	l.command("incidents", "mute", "20250310T02", "--reason", "known", "--for", "7d", "--now", now).exits(exitMatch)
	l.staysQuiet(12)
}

func TestAValueThatComesIsWatchedAndOneThatGoesSilentAlerts(t *testing.T) {
	t.Parallel()
	const stops, begins = 4 * 24, 4*24 - 6
	sent, _ := part(partnerSales(stops+4, 25, "steady", "leaving", "new"), func(_ int, r row) bool {
		return r.Source == "steady" || r.Source == "leaving" && r.At.Before(at(stops)) || r.Source == "new" && !r.At.Before(at(begins))
	})
	_, received := part(sent, inHourOf("new", stops))
	l := newTimeline(t, schedule{drill: drill{pair: "split_by: sender_id"}}, sent, received)
	l.staysQuiet(begins, stops+1)
	l.run(at(stops + 2)).exits(exitDiffers)
	told := l.fresh()
	equal(t, "the messages", heardOf(told), []string{"opened leaving", "opened new"})
	for _, m := range told {
		m.Data.breaks(t, map[string]string{"leaving": "silence", "new": "share"}[*m.Data.Value])
	}
}

func TestOneValuesLoadsExcuseNoOthersLoss(t *testing.T) {
	t.Parallel()
	const outage = 3*6 + 1
	sent := partnerSales(outage+3, 30, "batch", "prompt")
	_, received := part(sent, inHourOf("prompt", outage))
	l := newTimeline(t, schedule{drill: drill{pair: "split_by: sender_id"}}, sent, received)
	l.loaded = func(r row) time.Time {
		if r.Source == "batch" {
			return r.At.Truncate(6 * time.Hour).Add(6 * time.Hour)
		}
		return r.Recorded
	}
	// Two loads teach the job that the one partner's events are late.
	for _, hour := range []int{2, 4, 6, 8, 10, 12, 18} {
		l.run(at(hour))
	}
	l.fresh()
	l.staysQuiet(outage + 1)
	l.run(at(outage + 2)).exits(exitDiffers)
	equal(t, "the messages", heardOf(l.fresh()), []string{"opened prompt"})
	equal(t, "the late events", l.gauge(`whrecon_late_events{pair="acme",value="batch"}`), 60.0)
}

func TestSplittingAPairKeepsItsIncidents(t *testing.T) {
	t.Parallel()
	sent := partnerSales(10, 30, "alpha", "beta")
	_, received := part(sent, inHourOf("alpha", 1))
	_, received = part(received, inHourOf("beta", 7))
	l := newTimeline(t, schedule{}, sent, received)
	l.alerts(6)
	l.drill.pair = "split_by: sender_id"
	l.save()
	l.run(at(9)).exits(exitDiffers)
	equal(t, "the messages", heardOf(l.fresh()), []string{"opened beta"})
	equal(t, "the incidents", len(filter(l.incidents(), func(i incident) bool { return i.Alerting })), 2)
}

func TestAnEventIsResentOnlyByItsOwnValuesBlock(t *testing.T) {
	t.Parallel()
	usual, special := sale("usual", noon), sale("special", noon)
	special.Source = "own"
	g := newResendRig(t, []row{usual, special}, nil)
	g.drill.pair = fmt.Sprintf(`split_by: sender_id, values: [{value: own, redeliver: {url: "%s/own%s"}}]`, g.server.URL, g.path)
	g.redeliver(g.export(drill{}), "--send").gives("incomplete", resendDispositions{"usual": "delivered", "special": "unfit"})
	own := g.export(drill{args: []string{"--only", "sender_id=own"}})
	g.redeliver(own, "--send").gives("done", resendDispositions{"special": "delivered"})
	var paths []string
	for _, request := range g.requests {
		paths = append(paths, request.id+" "+request.URL.Path)
	}
	equal(t, "the requests", paths, []string{"usual /postback", "special /own/postback"})
}

func TestOneValuesIncidentIsResentAndVerified(t *testing.T) {
	t.Parallel()
	lost := resendSales(resendIDs(11)...)
	for i := range 5 {
		lost[i].Source = "other"
	}
	// With no traffic around the loss, the value's rows at the receiver would seem to be cut off.
	around := []row{sale("before", day), sale("after", day.Add(oneDay-time.Minute))}
	around[0].Source, around[1].Source = "other", "other"
	g := newResendRig(t, append(lost, around...), around)
	g.drill.pair = "split_by: sender_id"
	start(t, nil, "run", "--config", g.configFile(), "--since", day.Format(time.DateOnly), "--now", at(26).Format(time.RFC3339)).wait().exits(exitDiffers)
	const incident = "--incident=20250310T12"
	g.refuses(incident, nil, "--value", "other")
	g.redeliver(incident, "--value", "other", "--send").is("done", resendCounts{"delivered": 5})
	g.begin("verify", incident, "--value", "other", "--json").wait().resendResult().is("repaired", resendCounts{"once": 5})
	g.redeliver(incident, "--value", "s1").is("planned", resendCounts{"to_send": 6})
}
