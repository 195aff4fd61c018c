package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"whrecon/internal/testenv"
)

func TestJobLivesThroughMissedRunsKillsAndTwoAtOnce(t *testing.T) {
	t.Parallel()
	w, bucket := newWarehouse(t), testenv.S3(t)
	sent := steadySales(4*24, 20)
	lost, received := split(sent, 47, 49)
	w.pair(sent, received)
	s := w.schedule(schedule{store: bucket.URL + "/recon", drill: drill{env: bucket.Env()}})

	s.run(at(5)).quiet()
	s.run(at(5)).quiet()
	equal(t, "the checkpoint", s.calendar().CheckedUntil, at(4))

	// Three days of runs are missed. Each try at catching up is killed as soon as it has stored something.
	// A target that took a message from a run which then died would rightly get it again.
	s.hook.refuse(true)
	var exits []int
	for range 5 {
		before, killed := bucket.Keys(), s.beginRun(at(80))
		for deadline := time.Now().Add(hangLimit); slices.Equal(bucket.Keys(), before) && time.Now().Before(deadline); {
			time.Sleep(5 * time.Millisecond)
		}
		must(t, killed.cmd.Process.Kill())
		exits = append(exits, killed.wait().exit)
	}
	if !slices.Contains(exits, -1) {
		t.Fatalf("no run was killed in time: exit codes %v", exits)
	}
	s.hook.refuse(false)
	// The killed runs have left hours that are due in every round, so these keep overtaking each other unless they wait.
	for _, run := range []*result{s.beginRun(at(80)), s.beginRun(at(80)), s.beginRun(at(80))} {
		run.wait().exits(exitDiffers)
	}
	opened := s.hook.heard("opened 20250311T23")[0]
	mentions(t, opened.Text, "40 events missing", "20 of 20", "2025-03-11 23:00 to 2025-03-12 01:00", "sale/DE", "400.00 USD", "outage",
		opened.Data.Export.Location, "drill acme --config "+s.config+" --from 2025-03-11T23:00:00Z --to 2025-03-12T01:00:00Z")
	missing := bucket.Read(strings.TrimPrefix(opened.Data.Export.Location, bucket.URL+"/") + "/missing.jsonl")
	equal(t, "lines in the missing set", bytes.Count(missing, []byte("\n")), len(lost))

	s.run(at(81), "--exit-zero").exits(exitMatch)
	w.insert("received", standard, lost[:20]...)
	mentions(t, s.run(at(82)).exits(exitDiffers).output(), "still alerting", "20 events missing")
	s.hook.heard("opened 20250311T23")

	w.insert("received", standard, lost[20:]...)
	one, other := s.beginRun(at(83)), s.beginRun(at(83))
	one.wait().exits(exitMatch)
	other.wait().exits(exitMatch)
	s.run(at(84)).quiet()
	s.hook.heard("opened 20250311T23", "recovered 20250311T23")

	// Every hour is in the files once.
	var hours, rows int
	for _, key := range filter(bucket.Keys(), func(key string) bool { return strings.Contains(key, "/history/") }) {
		for line := range bytes.Lines(bucket.Read(key)) {
			hour := decode[checkedSpan](t, line)
			equal(t, "the verdict in "+key, hour.Verdict, "match")
			hours, rows = hours+1, rows+hour.Sent
		}
	}
	equal(t, "hours and rows in the history files", []int{hours, rows}, []int{83, 83 * 20})
}

func TestClickHouseCanQueryTheStore(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	sent := steadySales(30, 10)
	_, received := split(sent, 3, 4)
	w.pair(sent, received)
	s := w.schedule(schedule{})
	s.run(at(31)).exits(exitDiffers)

	read := func(pattern string) string {
		names, err := filepath.Glob(filepath.Join(s.store, pattern))
		must(t, err)
		var text []byte
		for _, name := range names {
			data, err := os.ReadFile(name)
			must(t, err)
			text = append(text, data...)
		}
		return fmt.Sprintf("format(JSONEachRow, unhex('%x'))", text)
	}
	equal(t, "by day", w.Strings("SELECT toString(toDate(hour)) AS d, sum(sender_rows), sum(findings.missing) FROM "+read("*/history/*.jsonl")+" GROUP BY d ORDER BY d"),
		[][]string{{"2025-03-10", "240", "10"}, {"2025-03-11", "60", "0"}})
	equal(t, "incidents", w.Strings("SELECT id, missing, export.causes[1].code FROM "+read("*/incidents/*.json")), [][]string{{"20250310T03", "10", "outage"}})
}

func TestUndeliveredMessageFailsTheRunAndIsSentByTheNext(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	sent := steadySales(6, 10)
	lost, received := split(sent, 2, 3)
	w.pair(sent, received)
	s := w.schedule(schedule{})

	s.hook.refuse(true)
	mentions(t, s.run(at(5), "--exit-zero").exits(exitFailed).stderr.String(), "not delivered", "403")
	w.insert("received", standard, lost...)
	s.run(at(6)).exits(exitFailed)

	// Not even a warehouse that is gone holds the messages back.
	s.hook.refuse(false)
	w.Exec("RENAME TABLE sent TO away")
	s.run(at(6)).exits(exitUsage)
	s.hook.heard("opened 20250310T02", "recovered 20250310T02")
	w.Exec("RENAME TABLE away TO sent")
	s.run(at(6)).quiet()
	s.hook.heard("opened 20250310T02", "recovered 20250310T02")
}

func TestOnePairsFailureStopsNeitherTheOthersNorTheMetrics(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	sent := steadySales(6, 10)
	_, received := split(sent, 2, 3)
	w.pair(sent, received)
	textfile := filepath.Join(t.TempDir(), "whrecon.prom")
	s := w.schedule(schedule{
		drill: drill{sender: "where: 'NOT throwIf(true)'"},
		more:  fmt.Sprintf("  - {name: globex, sender: {table: %[1]s.sent}, receiver: {table: %[1]s.received}}\nmetrics: {textfile: %q}", w.Name, textfile),
	})

	r := s.run(at(6), "--log", "json")
	if r.exit != exitFailed && r.exit != exitUsage {
		t.Fatalf("exit %d: %s", r.exit, r.output())
	}
	var levels []string
	for line := range bytes.Lines(r.stderr.Bytes()) {
		levels = append(levels, decode[struct{ Level string }](t, line).Level)
	}
	equal(t, "the log's last level", levels[len(levels)-1], "ERROR")
	equal(t, "the pair that was announced", s.hook.heard("opened 20250310T02")[0].Pair, "globex")
	equal(t, "the failed pair's checkpoint", s.calendar().CheckedUntil, time.Time{})

	published, err := os.ReadFile(textfile)
	must(t, err)
	mentions(t, string(published), `whrecon_last_run_failed{pair="acme"} 1`, `whrecon_last_run_failed{pair="globex"} 0`,
		`whrecon_alerting_incidents{pair="globex"} 1`, `whrecon_findings{kind="missing",pair="globex"} 10`,
		fmt.Sprintf(`whrecon_verified_until_timestamp_seconds{pair="globex"} %g`, float64(at(5).Unix())), `whrecon_last_success_timestamp_seconds{pair="globex"}`)
	if strings.Contains(string(published), `whrecon_last_success_timestamp_seconds{pair="acme"}`) {
		t.Error("the pair that never succeeded has a time of success")
	}
	s.run(at(6), "globex").exits(exitDiffers)
}

func TestThresholdsDecideWhoIsToldAndNotWhatIsFound(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	sent := steadySales(3, 100)
	sent[150].Amount, sent[150].Currency = "90000", "EUR"
	w.pair(sent, append(sent[:150:150], sent[152:]...))
	s := w.schedule(schedule{})
	s.run(at(4)).quiet()
	equal(t, "the day's findings", s.checked(day).Findings, findings{Missing: 2})

	s.drill.pair = "alert: {amounts: [{currency: EUR, minor: 50000}]}"
	s.save()
	s.run(at(4)).exits(exitDiffers)
	mentions(t, s.hook.heard("opened 20250310T01")[0].Text, "900.00 EUR at stake", "the limit is 500.00 EUR")

	s.drill.pair = ""
	s.save()
	s.run(at(4)).exits(exitMatch)
	mentions(t, s.hook.heard("opened 20250310T01", "ended 20250310T01")[1].Text, "2 events still affected")
}

func TestSilenceOnBothSidesIsAnAlert(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	sent := steadySales(15*24, 30)
	unloaded, loaded := split(sent, 14*24+9, 14*24+11)
	w.loadInBulk("sent", loaded)
	w.loadInBulk("received", loaded)
	s := w.schedule(schedule{})
	s.run(at(14*24 + 13)).exits(exitDiffers)
	mentions(t, s.hook.heard("opened 20250324T09")[0].Text, "no traffic on either side", "usually has about 30")

	w.insert("sent", standard, unloaded...)
	w.insert("received", standard, unloaded...)
	s.run(at(14*24 + 14)).exits(exitMatch)
	s.hook.heard("opened 20250324T09", "recovered 20250324T09")
}

func TestNotesAndMutes(t *testing.T) {
	t.Parallel()
	const id, hostile = "20250310T02", "<!channel>\x1b[31m\n'DE"
	w := newWarehouse(t)
	received := steadySales(12, 40)
	sent := slices.Clone(received)
	for i := range 12 * 10 {
		gap := sale(fmt.Sprint("gap", i), at(2).Add(time.Duration(i)*6*time.Minute))
		gap.Geo = hostile
		sent = append(sent, gap)
	}
	_, received = split(received, 8, 9)
	w.pair(sent, received)
	s := w.schedule(schedule{})
	now := func(hours int) string { return "--now=" + at(hours).Format(time.RFC3339) }
	if r := s.run(at(4)).exits(exitDiffers); strings.Contains(r.output(), "\x1b") {
		t.Errorf("a GEO reached the terminal as it is: %q", r.output())
	}

	s.command("incidents", "note", id, "--cause", "a filter").exits(exitMatch)
	s.command("incidents", "note", "acme", strings.ToLower(id), "--safeguard", "a test").exits(exitMatch)
	s.command("incidents", "mute", id, "--reason", "known", "--for", "2h", now(4)).exits(exitMatch)
	listed := s.incidents(now(4))[0]
	equal(t, "the note and the mute", []string{listed.Note.Cause, listed.Note.Safeguard, listed.Mute.Reason}, []string{"a filter", "a test", "known"})
	mentions(t, s.command("incidents", now(4)).exits(exitMatch).output(), id, "muted", "a filter", "100.00 USD")
	s.run(at(5)).quiet()
	s.run(at(6)).exits(exitDiffers)

	s.command("incidents", "mute", id, "--reason", "known", "--until", "2025-04-01", now(6)).exits(exitMatch)
	s.command("incidents", "unmute", id, now(6)).exits(exitMatch)
	s.run(at(6)).exits(exitDiffers)
	s.command("incidents", "mute", id, "--reason", "known", "--until", "2025-04-01", now(6)).exits(exitMatch)
	s.run(at(9)).quiet()
	s.hook.heard("opened " + id)

	// The mute does not cover the outage that joins the gap.
	s.run(at(10)).exits(exitDiffers)
	s.hook.heard("opened "+id, "grew "+id)
}

func TestBadUseOfTheJobNamesItsCause(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	sent := steadySales(3, 10)
	w.pair(sent, sent[10:])
	s := w.schedule(schedule{})
	refused := func(r *result, words ...string) {
		t.Helper()
		mentions(t, r.exits(exitUsage).stderr.String(), words...)
	}
	refused(s.command("run", "--since", "2095-03-10"), "--since", "in the future")
	refused(s.command("run", "--since", "2005-03-10"), "--since", "5 years")
	refused(s.command("run", "--since", "03/04/2025"), "--since")
	refused(s.command("run", "acne"), `"acme"`)
	refused(s.command("run", "--log", "xml"), "text or json")
	refused(s.command("history", "--days", "0"), "--days")

	s.run(at(4)).exits(exitDiffers)
	refused(s.command("incidents", "show", "../state/000000000001"), "no incident")
	refused(s.command("incidents", "note", "20250310T00"), "--cause")
	refused(s.command("incidents", "mute", "20250310T00", "--for", "1d"), "--reason")
	refused(s.command("incidents", "mute", "20250310T00", "--reason", "known"), "must expire")
	refused(s.command("incidents", "mute", "20250310T00", "--reason", "known", "--until", "2020-01-01"), "has passed")
	refused(s.command("incidents", "unmute", "20250310T00"), "not muted")

	s.drill.pair = "timezone: Asia/Kolkata"
	s.save()
	refused(s.run(at(5)), "timezone", "previous time zone")

	ahead := w.schedule(schedule{since: time.Now().AddDate(1, 0, 0)})
	ahead.run(ahead.since.Add(3 * time.Hour)).quiet()
	refused(ahead.command("run"), "in the future", "start over")
}
