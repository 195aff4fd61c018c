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

	"whrecon/internal/testenv/tracker"
)

func TestAgainstTheTruth(t *testing.T) {
	t.Parallel()
	all := tracker.QuickSeeds()
	if os.Getenv("WHRECON_TEST_SEEDS") != "" {
		all = tracker.Seeds(seeds(t))
	}
	for _, seed := range all {
		t.Run(fmt.Sprintf("seed %d", seed), func(t *testing.T) {
			t.Parallel()
			w, world := newWarehouseWithDefaults(t), tracker.New(seed)
			truth, config := world.Load(w.DB), world.Shape.Config()
			d := drill{
				pair: config.Pair, sender: config.Sender, receiver: config.Receiver,
				tables: sides[string]{tracker.SenderTable, tracker.ReceiverTable}, dsn: w.ReaderDSN,
				window: []string{"--day", tracker.Day.Format(time.DateOnly)}, now: tracker.Now,
				out: filepath.Join(t.TempDir(), "export"),
			}
			if rows := []int{0, 20, 0, 100}[seed%4]; rows > 0 {
				d.env = []string{fmt.Sprintf("WHRECON_SHORTCUT_ROWS=%d", rows)}
			}
			var log strings.Builder
			defer func() {
				if t.Failed() {
					t.Logf("%+v\n%+v %v\n%s", world.Shape, config, d.env, &log)
				}
			}()

			answer := drillAnswer(w.drill(d), &log)
			if !answer.Match {
				answer.Sent = sentByDefault(w, d, &log)
			}
			for _, v := range truth.Check(answer) {
				t.Errorf("%s\n\tbreaks: %s", v.Detail, v.Property)
			}
		})
	}
}

// drillAnswer reads every file of findings that the export has.
func drillAnswer(r *result, log *strings.Builder) tracker.Answer {
	r.t.Helper()
	rep := r.report()
	if rep.Verdict != "match" && rep.Verdict != "differs" {
		r.t.Fatalf("the verdict on a closed day with rows is %q", rep.Verdict)
	}
	a := tracker.Answer{Match: rep.Verdict == "match", Missing: r.ids("missing.jsonl"), Unkeyed: rep.Findings.Unkeyed > 0}
	for _, name := range sortedKeys(rep.Files) {
		if strings.HasSuffix(name, ".jsonl") && name != "other_period.jsonl" {
			a.Reported = append(a.Reported, r.ids(name)...)
			fmt.Fprintf(log, "%s: %q\n", name, r.ids(name))
		}
	}
	return a
}

// sentByDefault runs a plain redeliver --send on a drill's export, and lists the IDs that reach the receiver.
func sentByDefault(w *warehouse, d drill, log *strings.Builder) (ids []string) {
	t := w.t
	t.Helper()
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		ids = append(ids, r.URL.Query().Get("id"))
	}))
	defer server.Close()

	dir := t.TempDir()
	d.pair += fmt.Sprintf(", redeliver: {rate: 10000, url: %q}", server.URL+"/?id={event_id}&status={status}&payout={amount}&currency={currency}")
	config := filepath.Join(dir, "whrecon.yaml")
	must(t, os.WriteFile(config, fmt.Appendf(nil, "%sstore: %q\n", d.config(w.Name), filepath.Join(dir, "store")), 0o600))
	res := start(t, d.env, "redeliver", d.out, "--config", config, "--now", d.now.Format(time.RFC3339), "--send", "--json").wait().resendResult()
	for _, disposition := range sortedKeys(res.Fates) {
		fmt.Fprintf(log, "redeliver, %s: %q\n", disposition, res.Fates[disposition].Samples)
	}
	if res.Verdict != "done" && res.Verdict != "incomplete" {
		t.Errorf("redeliver ended as %s: %s", res.Verdict, res.Problem)
	}
	mu.Lock()
	defer mu.Unlock()
	return ids
}
