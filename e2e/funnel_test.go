package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"whrecon/internal/testenv"
)

func TestEachFaultOfAFunnelIsFoundAtItsOwnHop(t *testing.T) {
	t.Parallel()
	rows := passing(resendSales(resendIDs(40)...)...)
	for _, id := range []string{"e01", "e02", "e03"} {
		rows.from("queue", id, noRow)
	}
	for _, id := range []string{"e10", "e11"} {
		rows.from("tracker", id, func(r row) []row { return []row{r, r} })
	}
	rows.from("billing", "e20", func(r row) []row { r.Amount = "100000"; return []row{r} })
	rows.at("queue", "e30", noRow)
	g := newFunnelRig(t, rows, nil)
	g.moveToPostgres("app", rows["app"])

	res := g.funnel().finds(t, findings{Missing: 3, Unproven: 1}, findings{Duplicate: 2}, findings{Changed: 1})
	equal(t, "stages", res.totals(), []string{"40 40000 0", "36 36000 1", "37 37000 0", "37 136000 0"})
	equal(t, "the loss", res.Hops[0].Lost, funnelSum{3, map[string]string{"USD": "3000"}})
	for i, causes := range []string{"[{gap_at_receiver} {unexplained}]", "[{not_idempotent}]", "[{amount_units}]"} {
		hop := res.Hops[i]
		equal(t, "the causes on the way to "+hop.To, fmt.Sprint(hop.Causes), causes)
		if hop.AddedDelay == nil || *hop.AddedDelay < 9 || *hop.AddedDelay > 11 {
			t.Errorf("the hop to %s adds a delay of %v, want 10 seconds", hop.To, hop.AddedDelay)
		}
	}
}

const upperUUID = "390321D5-40C9-B26C-7515-75A7034F1483"

// gappyRows has one event that is lost on the way to the queue, and others that only the queue fails to record.
func gappyRows() stageRows {
	rows := passing(append(resendSales("lost", "same", "Spelled", "renamed", "twice", "fine"),
		sale("first", day), sale("last", day.Add(oneDay-time.Minute)), resendPulse())...)
	rows.from("queue", "lost", noRow)
	for _, id := range []string{"same", "Spelled", "renamed", "twice"} {
		rows.at("queue", id, noRow)
	}
	rows.from("tracker", "Spelled", func(r row) []row { r.ID, r.Click, r.Hash = "spelled", "", ""; return []row{r} })
	rows.from("tracker", "renamed", renamedTo("t-17"))
	rows.at("tracker", "twice", noRow)
	return rows
}

func TestAGapIsCountedOnceAndNeverSentAgain(t *testing.T) {
	t.Parallel()
	g := newFunnelRig(t, gappyRows(), nil)
	var mu sync.Mutex
	var asked []string
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		asked = append(asked, r.URL.Path)
	}))
	t.Cleanup(server.Close)
	for _, name := range stageNames[1:] {
		g.stageKeys[name] = fmt.Sprintf("redeliver: {url: '%s/%s/{event_id}'}", server.URL, name)
	}
	out := filepath.Join(g.dir, "out")
	export := filepath.Join(out, "flow.app-queue")

	res := g.funnel("--out", out).finds(t, findings{Missing: 1, Unproven: 4}, findings{}, findings{})
	equal(t, "stages", res.totals(), []string{"8 8000 0", "3 3000 4", "6 6000 0", "7 7000 0"})
	equal(t, "the loss", res.Hops[0].Lost, funnelSum{1, map[string]string{"USD": "1000"}})
	equal(t, "missing.jsonl", (&result{t: t, export: os.DirFS(export)}).ids("missing.jsonl"), []string{"lost"})
	page, err := os.ReadFile(filepath.Join(out, "funnel.html"))
	must(t, err)
	mentions(t, string(page), "4 events passed with no record here", `href="flow.app-queue/report.html"`)
	mentions(t, g.run("funnel", "--day", "2025-03-10", "--out", out).exits(exitUsage).output(), "--force")
	mentions(t, g.run("funnel", "flow", "--day", "2025-03-10").exits(exitDiffers).output(),
		"app: 8 events, 80.00 USD", "app → queue: 1 missing, 4 not recorded by queue", "1 event (12%), worth 10.00 USD", "drill flow.app-queue")
	mentions(t, g.run("redeliver", out).exits(exitUsage).output(), "one hop")

	t.Log("each hop is a pair to drill")
	g.run("drill", "flow.app-queue", "--day", "2025-03-10", "--json").finds(findings{Missing: 1, Unproven: 4})
	g.run("drill", "flow.queue-tracker", "--day", "2025-03-10", "--json").finds(findings{Extra: 3})
	mentions(t, g.run("drill", "flow", "--day", "2025-03-10").exits(exitUsage).output(), "flow.app-queue, flow.queue-tracker, flow.tracker-billing")

	held := resendDispositions{"same": "further_on", "Spelled": "further_on", "renamed": "further_on", "twice": "further_on"}
	send := []string{"redeliver", export, "--send", "--release", "unproven", "--json"}

	t.Log("nothing is sent while a later stage cannot be read")
	g.execf("RENAME TABLE billing TO away")
	mentions(t, g.run(send...).exits(exitUsage).output(), "stage billing could not be searched")
	g.execf("RENAME TABLE away TO billing")

	t.Log("the later stages are searched again at the time of sending, over all time")
	late := sale("lost", noon)
	late.ID, late.At = "b-99", noon.Add(-100*oneDay)
	g.insert("billing", standard, late)
	held["lost"] = "further_on"
	g.run(send...).resendResult().gives("done", held)

	t.Log("a gap stays one when the later stages have dropped it, and a stage with no later row proves nothing")
	g.execf("TRUNCATE TABLE billing")
	g.execf("TRUNCATE TABLE tracker")
	held["lost"] = "unproven"
	g.run("redeliver", export, "--send", "--json").resendResult().gives("incomplete", held)
	held["lost"] = "delivered"
	g.run(send...).resendResult().gives("done", held)

	t.Log("the next hop waits for the queue to pass that copy on")
	g.insert("queue", standard, sale("lost", noon))
	g.insert("tracker", standard, resendPulse())
	g.insert("billing", standard, resendPulse())
	next := filepath.Join(g.dir, "next")
	g.run("drill", "flow.queue-tracker", "--hour", "2025-03-10T12", "--out", next).exits(exitDiffers)
	g.run("redeliver", next, "--json").resendResult().gives("planned", resendDispositions{"lost": "young", "fine": "to_send"})
	equal(t, "requests", asked, []string{"/queue/lost"})
}

func TestAnEventThatReachesALaterStageDuringAResendIsHeld(t *testing.T) {
	t.Parallel()
	sales := resendSales("first", "second")
	rows := passing(append(sales, resendPulse())...)
	rows.from("tracker", "first", noRow)
	rows.from("tracker", "second", noRow)
	g := newFunnelRig(t, rows, nil)
	billing := g.moveToPostgres("billing", rows["billing"])
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		insertOrders(billing, sales[1])
		time.Sleep(1100 * time.Millisecond)
	}))
	t.Cleanup(server.Close)
	g.stageKeys["tracker"] = fmt.Sprintf("redeliver: {url: '%s/{event_id}', look_every: 1s}", server.URL)
	out := filepath.Join(g.dir, "out")
	g.run("drill", "flow.queue-tracker", "--day", "2025-03-10", "--out", out, "--json").finds(findings{Missing: 2})
	g.run("redeliver", out, "--send", "--json").resendResult().gives("done", resendDispositions{"first": "delivered", "second": "further_on"})
}

func TestAnUpdateThatALaterStageHasIsNotSentAgain(t *testing.T) {
	t.Parallel()
	sales := resendSales("unrecorded", "lost")
	rows := passing(append(sales, sales[0].next("approved", noon.Add(time.Hour)), sales[1].next("approved", noon.Add(time.Hour)), resendPulse())...)
	onlyFirst := func(r row) []row { return map[int64][]row{1: {r}}[r.Version] }
	rows.at("queue", "unrecorded", onlyFirst)
	rows.from("queue", "lost", onlyFirst)
	g := newFunnelRig(t, rows, nil)
	out := filepath.Join(g.dir, "out")
	g.run("drill", "flow.app-queue", "--day", "2025-03-10", "--out", out).exits(exitDiffers)
	g.run("redeliver", out, "--release", "stale", "--json").resendResult().gives("planned", resendDispositions{"unrecorded": "further_on", "lost": "to_send"})
}

func TestTheJobWatchesEachHop(t *testing.T) {
	t.Parallel()
	g := newFunnelRig(t, gappyRows(), map[string]layout{"billing": {"sender_id": ""}})
	g.keys, g.now = "split_by: sender_id, recheck: 30h, lookback: 0, alert: {min_events: 1}", day.Add(oneDay+3*time.Hour)
	g.run("check", "flow").exits(exitMatch)
	g.run("run", "flow").exits(exitDiffers)
	exports, err := filepath.Glob(filepath.Join(g.dir, "store", "flow.app-queue", "*", "*", "*", "*", "*", "missing.jsonl"))
	must(t, err)
	if len(exports) != 1 {
		t.Fatalf("the first hop has the exports %v, want one", exports)
	}
	equal(t, "missing.jsonl", (&result{t: t, export: os.DirFS(filepath.Dir(exports[0]))}).ids("missing.jsonl"), []string{"lost"})
	mentions(t, g.run("status", "flow").exits(exitMatch).output(), "flow.app-queue", "flow.queue-tracker", "flow.tracker-billing")
}

func TestAHopComparesWhatBothItsStagesHave(t *testing.T) {
	t.Parallel()
	sales := append(resendSales("a", "b", "replayed", upperUUID), sale("midnight", day.Add(-time.Second)))
	update := sales[0].next("approved", noon.Add(time.Hour))
	update.Amount = "1500"
	rows := passing(append(sales, update)...)
	rows.at("queue", upperUUID, noRow)
	rows.at("queue", "midnight", noRow)
	rows.from("tracker", upperUUID, renamedTo(strings.ToLower(upperUUID)))
	rows.from("tracker", "replayed", func(r row) []row { return []row{r, renamedTo("copy")(r)[0]} })
	for _, name := range stageNames[2:] {
		for i := range rows[name] {
			rows[name][i].At = rows[name][i].At.Add(time.Minute)
		}
	}
	g := newFunnelRig(t, rows, map[string]layout{
		"queue":   {"amount_minor": "", "currency": "", "click_id": "", "payload_hash": ""},
		"billing": {"status_version": ""},
	})
	g.keys = "compare: history, custom_roles: [{name: goal, kind: text}]"
	g.stageKeys["app"], g.stageKeys["queue"] = "columns: {goal: geo}", "columns: {goal: geo}"
	g.stageKeys["tracker"] = "ignore: occurred_at"

	// The gap of the day before is that day's. The copy has an original that did pass the queue, so it is no gap.
	res := g.funnel().finds(t, findings{Unproven: 1}, findings{Extra: 1}, findings{})
	equal(t, "stages", res.totals(), []string{"4 4500 0", "3 - 1", "6 6500 0", "6 6500 0"})
	equal(t, "not compared", res.Hops[0].NotCompared, []string{"amount_minor", "currency", "click_id", "payload_hash"})
	equal(t, "the added delay between stages that date events differently", res.Hops[1].AddedDelay, nil)
}

func TestAFunnelThatIsOpenOrFailedIsNoMatch(t *testing.T) {
	t.Parallel()
	rows := passing(resendSales("a", "b")...)
	g := newFunnelRig(t, rows, nil)
	equal(t, "verdicts", g.funnel().verdicts(), []string{"match", "match", "match", "match"})
	equal(t, "with no rows", g.funnel("--only", "geo=FR").verdicts(), []string{"no_data", "no_data", "no_data", "no_data"})

	young := sale("young", noon)
	young.Recorded = g.now.Add(-time.Minute)
	g.insert("app", standard, young)
	g.insert("tracker", standard, sale("young", noon))
	g.insert("billing", standard, sale("young", noon))
	equal(t, "with a queue that is slow to record", g.funnel().verdicts(), []string{"open", "open", "match", "match"})

	g.insert("app", standard, sale("absent", noon))
	g.execf("DROP TABLE billing")
	res := g.funnel()
	equal(t, "with a stage that is gone", res.verdicts(), []string{"failed", "differs", "match", "failed"})
	equal(t, "stages", res.totals()[3], "? - 0")
	equal(t, "what cannot be proven lost", res.Hops[0].Findings, findings{Unproven: 1})
	mentions(t, strings.Join(res.Hops[0].Warnings, " "), "stage billing could not be searched")
	mentions(t, res.Hops[2].Error, "no table", "the receiver is billing")
}

func TestAFunnelWithAFileGoesToS3(t *testing.T) {
	t.Parallel()
	rows := passing(append(resendSales("gap", "lost"), resendPulse())...)
	rows.at("tracker", "gap", noRow)
	rows.from("tracker", "lost", noRow)
	delete(rows, "billing")
	g, bucket := newFunnelRig(t, rows, nil), testenv.S3(t)
	must(t, os.WriteFile(filepath.Join(g.dir, "billing.csv"), []byte("event_id,occurred_at\ngap,2025-03-10 12:00:00\nnext,2025-03-11 12:00:00\n"), 0o600))
	g.places["billing"], g.env = "file: billing.csv", append(engineEnv(t), bucket.Env()...)
	g.funnel("--out", bucket.URL+"/day").finds(t, findings{}, findings{Missing: 1, Unproven: 1}, findings{})
	g.run("redeliver", bucket.URL+"/day/flow.queue-tracker", "--json").resendResult().gives("planned", resendDispositions{"gap": "further_on", "lost": "to_send"})
}

func TestTraceFollowsAnEventThroughAllStages(t *testing.T) {
	t.Parallel()
	rows := gappyRows()
	rows.from("queue", "fine", renamedTo("q-5"))
	rows.at("billing", "q-5", noRow)
	g := newFunnelRig(t, rows, map[string]layout{"billing": {"click_id": ""}})
	type timelines struct {
		Funnel string
		Events []struct {
			ID       string `json:"event_id"`
			Findings []string
			Entries  []struct{ Stage string }
		}
	}
	for id, want := range map[string][]string{
		"click-first": {"first [] [{app} {queue} {tracker} {billing}]"},
		"lost":        {"lost [missing] [{app}]"},
		"same":        {"same [unproven] [{app} {tracker} {billing}]"},
		"t-17":        {"renamed [unproven] [{app}]", "t-17 [] [{tracker} {billing}]"},
		"fine":        {"fine [rekeyed] [{app}]", "q-5 [missing extra] [{queue} {tracker}]"},
	} {
		found := decode[timelines](t, g.run("trace", id, "--json").exits(exitMatch).stdout.Bytes())
		var got []string
		for _, event := range found.Events {
			got = append(got, fmt.Sprint(event.ID, " ", event.Findings, " ", event.Entries))
		}
		equal(t, "the timelines of "+id, got, want)
		equal(t, "funnel", found.Funnel, "flow")
	}
	mentions(t, g.run("trace", "flow", "same").exits(exitMatch).output(), "app → queue", "It passed queue with no record there")
	g.run("trace", "flow", "nobody").exits(exitOpen)
}

func TestADigestOfAHopCallsNoEventMissing(t *testing.T) {
	t.Parallel()
	g := newFunnelRig(t, gappyRows(), nil)
	in := func(name string) string { return filepath.Join(g.dir, name) }
	must(t, os.WriteFile(in("key"), []byte(strings.Repeat("0123456789abcdef", 4)), 0o600))
	exchange := func(command, side string, args ...string) *result {
		return g.run(append([]string{command, "flow.app-queue", "--side", side, "--key-file", in("key"), "--json"}, args...)...)
	}
	exchange("digest", "sender", "--day", "2025-03-10", "--out", in("ours")).exits(exitMatch)
	exchange("compare", "receiver", in("ours"), "--reply", in("reply")).exits(exitDiffers)
	equal(t, "findings", decode[report](t, exchange("compare", "sender", in("reply"), "--out", in("out")).exits(exitDiffers).stdout.Bytes()).Findings, findings{Unproven: 5})
	g.run("redeliver", in("out"), "--release", "digest,unproven", "--json").resendResult().is("planned", resendCounts{"further_on": 4, "to_send": 1})
}
