package summary

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"whrecon/internal/monitor/status"
	st "whrecon/internal/monitor/status/statustest"
)

// inbox keeps the bodies that were posted, by their path.
type inbox struct {
	mu     sync.Mutex
	bodies map[string][]string
	down   bool
}

func (i *inbox) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.down {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	i.bodies[r.URL.Path] = append(i.bodies[r.URL.Path], string(body))
}

func setUp(t *testing.T, text string) (*st.Store, *inbox) {
	t.Helper()
	got := &inbox{bodies: map[string][]string{}}
	server := httptest.NewServer(got)
	t.Cleanup(server.Close)
	return st.New(t, strings.ReplaceAll(text, "URL", server.URL)), got
}

func onePair(t *testing.T, at string) (*st.Store, *inbox) {
	t.Helper()
	return setUp(t, "pairs: [{name: one, timezone: Europe/Berlin, sender: {table: a}, receiver: {table: b}}]\n"+
		"notify: [{kind: webhook, url: 'URL/ops', summary: '"+at+"'}, {kind: webhook, url: 'URL/none'}]")
}

func run(t *testing.T, s *st.Store, after time.Duration) error {
	t.Helper()
	return Sender{Config: s.Config, Store: s.Store, Now: st.Now.Add(after), Clock: time.Now, Log: slog.New(slog.DiscardHandler)}.Send(t.Context(), s.Config.Pairs)
}

func TestOnceADayFromTheFirstRunAfterItsTime(t *testing.T) {
	type step struct{ hoursAfterNine, sent int }
	for at, steps := range map[string][]step{
		"09:00": {{-1, 0}, {0, 1}, {1, 1}, {23, 1}, {25, 2}, {0, 2}, {24 * 5, 3}},
		"23:30": {{14, 0}, {15, 1}, {16, 1}, {39, 2}},
	} {
		s, got := onePair(t, at)
		for _, step := range steps {
			if err := run(t, s, time.Duration(step.hoursAfterNine)*time.Hour); err != nil || len(got.bodies["/ops"]) != step.sent {
				t.Errorf("%s, %+v: %d were sent, %v", at, step, len(got.bodies["/ops"]), err)
			}
		}
		if names, err := s.List(t.Context(), folder); len(names) != 1 || len(got.bodies) != 1 {
			t.Errorf("the store keeps %v, %v; %d targets got one", names, err, len(got.bodies))
		}
	}
}

func TestRunsAtOnceSendOne(t *testing.T) {
	s, got := onePair(t, "09:00")
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if err := run(t, s, 0); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if sent := got.bodies["/ops"]; len(sent) != 1 || !strings.Contains(sent[0], "no run has checked it yet") {
		t.Errorf("got %q", sent)
	}
}

func TestATargetThatWasDownGetsItLater(t *testing.T) {
	s, got := onePair(t, "09:00")
	got.down = true
	if err := run(t, s, 0); err == nil || !strings.Contains(err.Error(), "the next run will try again") {
		t.Errorf("got %v", err)
	}
	got.down = false
	if err := run(t, s, 16*time.Hour); err != nil || len(got.bodies["/ops"]) != 1 || !strings.Contains(got.bodies["/ops"][0], `/2025-11-19"`) {
		t.Errorf("after midnight: %q, %v", got.bodies, err)
	}
}

func TestTheClaimOfAKilledRunRunsOut(t *testing.T) {
	s, got := onePair(t, "09:00")
	const left = 400 * time.Millisecond
	began := time.Now()
	dead := record{s.Store, folder + audiences(s.Config, s.Config.Pairs)[0].key() + "/", "2025-11-19", func() time.Time { return began.Add(left - lease) }}
	if _, _, err := dead.claim(t.Context()); err != nil {
		t.Fatal(err)
	}
	if err := run(t, s, 0); err != nil || len(got.bodies["/ops"]) != 1 || time.Since(began) < left {
		t.Errorf("%d were sent after %s, %v", len(got.bodies["/ops"]), time.Since(began), err)
	}
}

func TestATargetSeesOnlyWhatItIsToldAbout(t *testing.T) {
	s, got := setUp(t, `
notify: [{kind: webhook, url: 'URL/ops', summary: '09:00', pairs: net}]
pairs:
- {name: plain, sender: {table: a}, receiver: {table: b}}
- name: net
  split_by: sender_id
  sender: {table: a}
  receiver: {table: b}
  values:
  - {value: acme, notify: [{kind: webhook, url: 'URL/acme', summary: '08:00'}]}
  - {value: globex, notify: [{kind: webhook, url: 'URL/globex', summary: '08:00'}]}
  - {value: initech, alert: {min_events: 1}}`)
	check := func(after time.Duration, want map[string]string) {
		t.Helper()
		clear(got.bodies)
		if err := run(t, s, after); err != nil {
			t.Fatal(err)
		}
		for path, values := range want {
			var body struct{ Data status.Report }
			text := strings.Join(got.bodies[path], "")
			if err := json.Unmarshal([]byte(text), &body); err != nil {
				t.Fatal(path, err)
			}
			var seen []string
			for _, row := range body.Data.Rows {
				seen = append(seen, row.Value)
			}
			for _, whole := range body.Data.SplitPairs {
				seen = append(seen, fmt.Sprint("totals of ", whole.Week.Events))
			}
			if fmt.Sprintf("%q", seen) != values {
				t.Errorf("%s has %q, want %s", path, seen, values)
			}
			for _, word := range []string{"plain", "acme", "globex", "initech", "private"} {
				if strings.Contains(text, word) != strings.Contains(values, word) {
					t.Errorf("%s is wrong about %s: %s", path, word, text)
				}
			}
		}
	}
	s.Pair("net")
	check(time.Hour, map[string]string{"/ops": `[""]`, "/acme": `["acme"]`, "/globex": `["globex"]`})
	s.Split("net", map[string][]st.Change{"acme": {st.Outage(5, 20), st.Muted("private")}, "globex": nil, "initech": nil})
	check(25*time.Hour, map[string]string{"/ops": `["initech" "totals of 0"]`, "/acme": `["acme"]`, "/globex": `["globex"]`})
}

func TestAChatGetsTheWorstThatFit(t *testing.T) {
	s, got := setUp(t, "pairs: [{name: net, split_by: sender_id, sender: {table: a}, receiver: {table: b}}]\n"+
		"notify: [{kind: slack, url: 'URL/chat', summary: '08:00'}]")
	values := map[string][]st.Change{"z<!channel>": {st.Outage(5, 20)}}
	for i := range 59 {
		values[fmt.Sprint("p", i)] = nil
	}
	s.Hours = 6
	s.Split("net", values)
	if err := run(t, s, 0); err != nil {
		t.Fatal(err)
	}
	var body struct {
		Blocks []struct{ Text struct{ Text string } }
	}
	if err := json.Unmarshal([]byte(got.bodies["/chat"][0]), &body); err != nil || len(body.Blocks) != 42 {
		t.Fatalf("%d blocks, %v", len(body.Blocks), err)
	}
	for i, want := range map[int]string{
		0:  "Status at 2025-11-19 08:00 (UTC): 1 alerting, 59 ok",
		2:  "net z&lt;!channel&gt;: alerting; day 96.66%, lost 40.00 EUR; week 96.66%, lost 40.00 EUR; outage, 5 hours old (20251119T03); checked until 07:00",
		41: "… and 21 more; see whrecon status",
	} {
		if got := body.Blocks[i].Text.Text; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
