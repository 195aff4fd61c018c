package metrics

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/shopspring/decimal"

	"whrecon/internal/config"
	"whrecon/internal/recon"
)

func healthy(name string) Pair {
	return Pair{
		Name: name, Known: true,
		LastRun: time.Unix(3000, 0), LastSuccess: time.Unix(2000, 0), VerifiedUntil: time.Unix(1000, 0), Duration: 1500 * time.Millisecond,
		Rows: recon.Sides[uint64]{Sender: 100, Receiver: 90}, Findings: map[recon.Kind]uint64{recon.Missing: 8, recon.Changed: 2},
		Events: recon.Sides[uint64]{Sender: 80, Receiver: 72}, Affected: 9, Late: 5, InFlight: 4, UncheckedHours: 6,
		AtStake:  recon.Money{"EUR": decimal.NewFromInt(1250), "": decimal.NewFromInt(7)},
		Alerting: 1, Muted: 2, Undelivered: 3,
	}
}

func publish(t *testing.T, to config.Metrics, pairs ...Pair) {
	t.Helper()
	if err := Publish(t.Context(), to, pairs); err != nil {
		t.Error(err)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// series returns the values in a text by their name and labels.
func series(text string) map[string]string {
	all := map[string]string{}
	for line := range strings.Lines(text) {
		if name, value, _ := strings.Cut(strings.TrimSpace(line), " "); name != "#" {
			all[name] = value
		}
	}
	return all
}

func textfile(t *testing.T) config.Metrics {
	return config.Metrics{Textfile: filepath.Join(t.TempDir(), "whrecon.prom")}
}

func gateway(t *testing.T, url string) config.Metrics {
	t.Helper()
	c, err := config.Parse([]byte("warehouse: {dsn: 'http://localhost'}\npairs: [{name: a, sender: {table: a}, receiver: {table: b}}]\n" +
		"metrics: {pushgateway: '" + url + "'}"))
	if err != nil {
		t.Fatal(err)
	}
	return c.Metrics
}

func TestTextfile(t *testing.T) {
	to := textfile(t)
	publish(t, to, healthy("a"))
	want := series(`whrecon_affected_events{pair="a"} 9
whrecon_alerting_incidents{pair="a"} 1
whrecon_at_stake_minor_units{currency="EUR",pair="a"} 1250
whrecon_at_stake_minor_units{currency="none",pair="a"} 7
whrecon_events{pair="a",side="receiver"} 72
whrecon_events{pair="a",side="sender"} 80
whrecon_findings{kind="changed",pair="a"} 2
whrecon_findings{kind="conflict",pair="a"} 0
whrecon_findings{kind="duplicate",pair="a"} 0
whrecon_findings{kind="extra",pair="a"} 0
whrecon_findings{kind="missing",pair="a"} 8
whrecon_findings{kind="rekeyed",pair="a"} 0
whrecon_findings{kind="unproven",pair="a"} 0
whrecon_findings{kind="status_mismatch",pair="a"} 0
whrecon_findings{kind="unkeyed",pair="a"} 0
whrecon_in_flight_rows{pair="a"} 4
whrecon_last_run_duration_seconds{pair="a"} 1.5
whrecon_last_run_failed{pair="a"} 0
whrecon_last_run_timestamp_seconds{pair="a"} 3000
whrecon_last_success_timestamp_seconds{pair="a"} 2000
whrecon_late_events{pair="a"} 5
whrecon_muted_incidents{pair="a"} 2
whrecon_omitted_currencies{pair="a"} 0
whrecon_rows{pair="a",side="receiver"} 90
whrecon_rows{pair="a",side="sender"} 100
whrecon_unchecked_hours{pair="a"} 6
whrecon_undelivered_messages{pair="a"} 3
whrecon_verified_until_timestamp_seconds{pair="a"} 1000`)
	if diff := cmp.Diff(want, series(read(t, to.Textfile))); diff != "" {
		t.Error(diff)
	}
	for _, path := range []string{to.Textfile, to.Textfile + ".lock"} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o644 {
			t.Errorf("got %v, %v; want a file that other users can read", info, err)
		}
	}
}

func TestTextfileKeepsWhatARunDoesNotKnow(t *testing.T) {
	to := textfile(t)
	publish(t, to, healthy("a"), healthy("b"), healthy("c"))
	want := series(read(t, to.Textfile))

	settled := healthy("b")
	settled.AtStake = nil
	publish(t, to, Pair{Name: "a", Failed: true, LastRun: time.Unix(4000, 0)}, settled, Pair{Name: "new", Failed: true, LastRun: time.Unix(4000, 0)})
	for _, pair := range []string{"a", "new"} {
		want[`whrecon_last_run_failed{pair="`+pair+`"}`], want[`whrecon_last_run_timestamp_seconds{pair="`+pair+`"}`] = "1", "4000"
	}
	maps.DeleteFunc(want, func(name, _ string) bool { return strings.Contains(name, "at_stake") && strings.Contains(name, `"b"`) })
	if diff := cmp.Diff(want, series(read(t, to.Textfile))); diff != "" {
		t.Error(diff)
	}
}

func TestRunsAtOnceShareATextfile(t *testing.T) {
	to := textfile(t)
	const runs = 16
	var group sync.WaitGroup
	for i := range runs {
		group.Go(func() { publish(t, to, healthy(fmt.Sprint("p", i))) })
	}
	group.Wait()
	if got := strings.Count(read(t, to.Textfile), "whrecon_last_run_failed{"); got != runs {
		t.Errorf("the file has %d of %d pairs", got, runs)
	}
}

func TestDamagedTextfileIsReplaced(t *testing.T) {
	clean, damaged := textfile(t), textfile(t)
	if err := os.WriteFile(damaged.Textfile, []byte("# TYPE whrecon_rows gauge\nwhrecon_rows{pair=\"b\",si\x00\xff"), 0o600); err != nil {
		t.Fatal(err)
	}
	publish(t, clean, healthy("a"))
	publish(t, damaged, healthy("a"))
	if diff := cmp.Diff(read(t, clean.Textfile), read(t, damaged.Textfile)); diff != "" {
		t.Error(diff)
	}
}

func TestCurrenciesAreBounded(t *testing.T) {
	some := decimal.NewFromInt(5)
	money := recon.Money{"USD": some, "EUR": decimal.Zero, "\xff": some, "A B": some}
	for i := range 1000 {
		money[fmt.Sprint("A", i)] = some
	}
	amounts, omitted := byCurrency(money)
	if len(amounts) != maxCurrencies || amounts["USD"] != 5 || omitted != 1003-maxCurrencies {
		t.Errorf("got %v and %d omitted", amounts, omitted)
	}
}

func TestGateway(t *testing.T) {
	pushes := make(chan string, 3)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		_, password, _ := r.BasicAuth()
		got := series(string(body))
		pushes <- fmt.Sprintf("%s %s %s failed=%s success=%s alerting=%s", r.Method, r.URL, password,
			got["whrecon_last_run_failed"], got["whrecon_last_success_timestamp_seconds"], got["whrecon_alerting_incidents"])
		w.WriteHeader(http.StatusNoContent)
	}))
	defer server.Close()
	never := healthy("c")
	never.Failed, never.LastSuccess = true, time.Time{}
	publish(t, gateway(t, strings.Replace(server.URL, "//", "//u:hunter2@", 1)+"/gw/"), healthy("a"), Pair{Name: "b", Failed: true}, never)
	close(pushes)
	// PUT replaces a group, and POST only the metrics that it names.
	for _, want := range []string{
		"PUT /gw/metrics/job/whrecon/pair/a hunter2 failed=0 success=2000 alerting=1",
		"POST /gw/metrics/job/whrecon/pair/b hunter2 failed=1 success= alerting=",
		"POST /gw/metrics/job/whrecon/pair/c hunter2 failed=1 success= alerting=1",
	} {
		if got := <-pushes; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestEachPlaceFailsByItself(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, r.URL.String(), http.StatusUnauthorized)
	}))
	defer server.Close()
	to := gateway(t, server.URL+"/hunter2")
	to.Textfile = filepath.Join(t.TempDir(), "absent", "whrecon.prom")
	got := fmt.Sprint(Publish(t.Context(), to, []Pair{healthy("a")}))
	if !strings.Contains(got, "a folder that this user can write to") || !strings.Contains(got, "metrics.pushgateway: HTTP 401") || strings.Contains(got, "hunter2") {
		t.Errorf("got %s; want both failures and no secret", got)
	}
}

func TestCheck(t *testing.T) {
	t.Setenv("UNSET", "")
	for url, want := range map[string]string{
		"${UNSET}":                         "variable UNSET",
		"http://localhost/metrics":         "only the gateway's base",
		"http://localhost/metrics/job/own": "only the gateway's base",
		"http://localhost?key=1":           "only the gateway's base",
	} {
		if err := Check(gateway(t, url)); !errors.Is(err, recon.ErrUsage) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v; want %q", url, err, want)
		}
	}
	if err := Check(textfile(t)); err != nil {
		t.Error(err)
	}
}
