package monitor

import (
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/monitor/history"
	"whrecon/internal/monitor/notify"
	"whrecon/internal/store"
)

// office is a store and a webhook that refuses the message with the ID "bad".
type office struct {
	t        *testing.T
	place    *store.Store
	notifier *notify.Notifier

	mu  sync.Mutex
	got []string
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newOffice(t *testing.T, outbox ...history.Delivery) *office {
	o := &office{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		o.mu.Lock()
		defer o.mu.Unlock()
		if id := r.Header.Get("Idempotency-Key"); id == "bad" {
			w.WriteHeader(http.StatusBadRequest)
		} else {
			o.got = append(o.got, id)
		}
	}))
	t.Cleanup(server.Close)
	cfg, err := config.Parse(fmt.Appendf(nil, `{warehouse: {dsn: "clickhouse://127.0.0.1:1"}, notify: [{kind: webhook, url: %q}],
  pairs: [{name: acme, sender: {table: a}, receiver: {table: b}}]}`, server.URL))
	must(t, err)
	o.notifier, err = notify.New(cfg.Notify[0])
	must(t, err)
	o.place, err = store.Open(t.Context(), t.TempDir())
	must(t, err)
	must(t, o.job(time.Now).History.Update(t.Context(), func(s *history.State) error { s.Outbox = outbox; return nil }))
	return o
}

func (o *office) job(clock func() time.Time) *Job {
	h, err := history.Open(o.t.Context(), o.place, "acme")
	must(o.t, err)
	return &Job{failures: map[*notify.Notifier]int{}, History: h, Notifiers: []*notify.Notifier{o.notifier}, Clock: clock, Log: slog.New(slog.DiscardHandler)}
}

func (o *office) check(delivered, waiting []string) {
	o.t.Helper()
	var left []string
	for _, d := range o.job(time.Now).History.State.Outbox {
		left = append(left, d.Message.ID)
	}
	if !slices.Equal(o.got, delivered) || !slices.Equal(left, waiting) {
		o.t.Errorf("delivered %q and kept %q, want %q and %q", o.got, left, delivered, waiting)
	}
}

func letter(incident, id string) history.Delivery {
	return history.Delivery{Target: "webhook", Message: notify.Message{ID: id, Incident: incident, Title: "news"}}
}

func TestRunsAtOnceSendEachMessageOnceAndInOrder(t *testing.T) {
	o := newOffice(t, letter("a", "1"), letter("a", "2"), letter("b", "3"))
	var group sync.WaitGroup
	for _, j := range []*Job{o.job(time.Now), o.job(time.Now), o.job(time.Now)} {
		group.Go(func() {
			if err := j.deliver(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	o.check([]string{"1", "2", "3"}, nil)
}

func TestDeadRunsClaimIsWaitedOutAndTakenOver(t *testing.T) {
	start := time.Now()
	// The dead run's clock was right, or a day ahead.
	for _, claimedAt := range []time.Time{start, start.AddDate(0, 0, 1)} {
		claimed := letter("a", "1")
		claimed.ClaimedBy, claimed.ClaimedAt = "dead", claimedAt
		o, now := newOffice(t, claimed), start
		must(t, o.job(func() time.Time { now = now.Add(claimSlack); return now }).deliver(t.Context()))
		o.check([]string{"1"}, nil)
		if now.Sub(start) < lease {
			t.Errorf("took the claim over after %s", now.Sub(start))
		}
	}
}

func TestRefusedMessageHoldsBackOnlyItsOwnIncident(t *testing.T) {
	gone := letter("c", "4")
	gone.Target = "slack"
	o := newOffice(t, letter("a", "bad"), letter("a", "2"), letter("b", "3"), gone)
	if err := o.job(time.Now).deliver(t.Context()); err == nil {
		t.Error("a refusal was no error")
	}
	o.check([]string{"3"}, []string{"bad", "2"})
}

func TestBrokenTargetLosesOnlyItsOwnOldestMessages(t *testing.T) {
	other := letter("a", "kept")
	other.Target = "slack"
	outbox := []history.Delivery{other}
	for i := range maxWaiting + 2 {
		outbox = enqueue(outbox, letter("a", fmt.Sprint(i)))
	}
	if len(outbox) != maxWaiting+1 || outbox[0].Message.ID != "kept" || outbox[1].Message.ID != "2" {
		t.Errorf("%d messages wait, from %q and %q on", len(outbox), outbox[0].Message.ID, outbox[1].Message.ID)
	}
}
