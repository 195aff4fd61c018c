package e2e

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// schedule is a config with a store and a webhook, and the commands that an operator runs on it.
type schedule struct {
	*warehouse
	drill drill
	// store is a new folder unless it is set. more is further YAML, after the list of pairs.
	store, more string
	// files, if set, is a glob that stands for the receiver's table.
	files  string
	since  time.Time
	config string
	hook   *hook
}

func (w *warehouse) schedule(s schedule) *schedule {
	dir := w.t.TempDir()
	s.warehouse, s.hook, s.config = w, newHook(w.t), filepath.Join(dir, "whrecon.yaml")
	s.store, s.since, s.drill.dsn = cmp.Or(s.store, filepath.Join(dir, "store")), cmp.Or(s.since, day), cmp.Or(s.drill.dsn, w.ReaderDSN)
	s.save()
	return &s
}

func (s *schedule) save() {
	text := fmt.Sprintf("%s%s\nstore: %q\nnotify: [{kind: webhook, url: %q}]\n", s.drill.config(s.Name), s.more, s.store, s.hook.url)
	if s.files != "" {
		text = strings.Replace(text, fmt.Sprintf("table: %q", s.Name+".received"), fmt.Sprintf("file: %q", s.files), 1)
	}
	must(s.t, os.WriteFile(s.config, []byte(text), 0o600))
}

func (s *schedule) begin(args ...string) *result {
	s.t.Helper()
	r := startAfter(s.t, s.drill.shell, s.drill.env, append(args, "--config", s.config)...)
	r.password = hookToken
	return r
}

func (s *schedule) command(args ...string) *result {
	s.t.Helper()
	return s.begin(args...).wait()
}

func (s *schedule) beginRun(now time.Time, args ...string) *result {
	s.t.Helper()
	return s.begin(append([]string{"run", "--since", s.since.Format(time.RFC3339), "--now", now.Format(time.RFC3339)}, args...)...)
}

func (s *schedule) run(now time.Time, args ...string) *result {
	s.t.Helper()
	return s.beginRun(now, args...).wait()
}

func (r *result) quiet() {
	r.t.Helper()
	equal(r.t, "the output", r.exits(exitMatch).output(), "")
}

// at is some hours into the usual day. A run then has closed all but the last of them.
func at(hours int) time.Time { return day.Add(time.Duration(hours) * time.Hour) }

type checkedSpan struct {
	Start    time.Time     `json:"start"`
	Verdict  string        `json:"verdict"`
	Sent     int           `json:"sender_rows"`
	Affected int           `json:"affected"`
	Findings findings      `json:"findings"`
	Hours    []checkedHour `json:"hours"`

	SentEvents     int   `json:"sender_events"`
	ReceivedEvents int   `json:"receiver_events"`
	SentAmount     money `json:"sender_amount_minor"`
	ReceivedAmount money `json:"receiver_amount_minor"`
	Late           int   `json:"late"`
	UncheckedHours int   `json:"unchecked_hours"`
}

type checkedHour struct {
	Hour      time.Time `json:"hour"`
	Verdict   string    `json:"verdict"`
	Alerting  bool      `json:"alerting"`
	Affected  int       `json:"affected"`
	InFlight  int       `json:"in_flight"`
	Late      int       `json:"late"`
	Unchecked string    `json:"unchecked"`
}

type calendar struct {
	CheckedUntil  time.Time     `json:"checked_until"`
	VerifiedUntil time.Time     `json:"verified_until"`
	Days          []checkedSpan `json:"days"`
}

func (s *schedule) calendar() calendar {
	s.t.Helper()
	r := s.command("history", "acme", "--days", "400", "--json").exits(exitMatch)
	return decode[struct{ Pairs []calendar }](s.t, r.stdout.Bytes()).Pairs[0]
}

func (s *schedule) checked(start time.Time) checkedSpan {
	s.t.Helper()
	days := filter(s.calendar().Days, func(d checkedSpan) bool { return d.Start.Equal(start) })
	if len(days) != 1 {
		s.t.Fatalf("the history has %d days that start at %s", len(days), start)
	}
	return days[0]
}

type incident struct {
	ID       string                  `json:"id"`
	Value    *string                 `json:"value"`
	Start    time.Time               `json:"start"`
	End      time.Time               `json:"end"`
	Alerting bool                    `json:"alerting"`
	Affected int                     `json:"affected"`
	Missing  int                     `json:"missing"`
	AtStake  money                   `json:"at_stake_minor"`
	Segments []map[string]string     `json:"segments"`
	Reasons  []struct{ Rule string } `json:"reasons"`
	Export   *struct {
		Location string       `json:"location"`
		Causes   []namedCause `json:"causes"`
	} `json:"export"`
	Note *struct{ Cause, Safeguard string } `json:"note"`
	Mute *struct{ Reason string }           `json:"mute"`
}

func (s *schedule) incidents(args ...string) []incident {
	s.t.Helper()
	r := s.command(append([]string{"incidents", "--all", "--json"}, args...)...).exits(exitMatch)
	return decode[struct{ Incidents []incident }](s.t, r.stdout.Bytes()).Incidents
}

const hookToken = "t0ken-in-the-url"

// hook is a webhook that keeps what it accepts.
type hook struct {
	t   *testing.T
	url string

	mu       sync.Mutex
	refusing bool
	got      []news
}

type news struct {
	ID, Pair, Incident, Event, Text string
	Data                            incident
}

func newHook(t *testing.T) *hook {
	h := &hook{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		defer h.mu.Unlock()
		if body, err := io.ReadAll(r.Body); err != nil || h.refusing {
			w.WriteHeader(http.StatusForbidden)
		} else {
			h.got = append(h.got, decode[news](t, body))
		}
	}))
	t.Cleanup(server.Close)
	h.url = server.URL + "/" + hookToken
	return h
}

func (h *hook) refuse(refusing bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.refusing = refusing
}

func (h *hook) all() []news {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.got)
}

// heard checks all the messages so far, each given as its event and incident.
func (h *hook) heard(want ...string) []news {
	h.t.Helper()
	h.mu.Lock()
	defer h.mu.Unlock()
	var got []string
	for _, message := range h.got {
		got = append(got, message.Event+" "+message.Incident)
	}
	if !slices.Equal(got, want) {
		h.t.Fatalf("the webhook heard [%s], want [%s]", strings.Join(got, ", "), strings.Join(want, ", "))
	}
	return slices.Clone(h.got)
}

// steadySales has so many an hour, from the usual day's start.
func steadySales(hours, perHour int) (rows []row) {
	for i := range hours * perHour {
		rows = append(rows, sale(fmt.Sprint("e", i), day.Add(time.Duration(i)*time.Hour/time.Duration(perHour)).Truncate(time.Second)))
	}
	return rows
}

// split parts the rows of some hours from the others.
func split(rows []row, from, to int) (inside, outside []row) {
	within := func(r row) bool { return !r.At.Before(at(from)) && r.At.Before(at(to)) }
	return filter(rows, within), filter(rows, func(r row) bool { return !within(r) })
}
