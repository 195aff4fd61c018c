package status_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/history"
	"whrecon/internal/monitor/status"
	st "whrecon/internal/monitor/status/statustest"
)

const network = `pairs:
- {name: net, timezone: Europe/Berlin, split_by: sender_id, sender: {table: a}, receiver: {table: b}, values: [{value: listed, alert: {min_events: 1}}]}
`

func read(t *testing.T, s *st.Store, now time.Time) *status.Report {
	t.Helper()
	pair, err := status.Reader{Store: s.Store, Notes: true, Trends: true}.Read(t.Context(), &s.Config.Pairs[0], now)
	if err != nil {
		t.Fatal(err)
	}
	return status.NewReport(now, []*status.Pair{pair}, status.Everything)
}

func states(r *status.Report) (rows []string) {
	for _, row := range r.Rows {
		rows = append(rows, strings.TrimSpace(fmt.Sprintf("%q %s %s", row.Value, row.State, row.Reason)))
	}
	return rows
}

func TestWorstFirst(t *testing.T) {
	s := st.New(t, network)
	s.Split("net", map[string][]st.Change{
		"":          nil,
		"last week": {st.Missing(40, 9, 0)},
		"late":      {st.Missing(2, 90, 90)},
		"leaky":     {st.Missing(5, 2, 0)},
		"muted":     {st.Outage(5, 99), st.Muted("known")},
		"quiet":     {st.Quiet(30)},
		"small":     {st.Outage(5, 20)},
		"large":     {st.Outage(5, 80)},
		"stale":     {st.Behind(4)},
		"expired":   {func(s *history.State) { s.Hours[40].Blank, s.Hours[40].Unchecked = true, alert.Expired }},
	})
	r := read(t, s, st.Now.Add(time.Minute))
	if diff := cmp.Diff([]string{
		`"expired" not_checked 1 hour of the last day cannot be checked`, `"stale" not_checked the last 5 hours are not checked`,
		`"large" alerting`, `"small" alerting`, `"listed" silent the job has seen no event of it`, `"quiet" silent no events in the last day`,
		`"muted" muted`, `"leaky" differs`, `"late" open`, `"last week" ok`, `"" ok`,
	}, states(r)); diff != "" {
		t.Error(diff)
	}
	if whole := r.SplitPairs[0]; whole.State != status.NotChecked || whole.Values[status.Alerting] != 2 {
		t.Errorf("the pair does not stand for its worst value: %+v", whole)
	}
}

func TestFiguresCountBackFromNow(t *testing.T) {
	s := st.New(t, "pairs: [{name: one, sender: {table: a}, receiver: {table: b}}]")
	s.Pair("one", st.Missing(25, 50, 0), st.Outage(24, 20), st.Missing(3, 10, 7), st.Missing(2, 30, 30))
	for after, want := range map[time.Duration]string{
		0:               "23 hours, 23 of 2300, 37 late, 0.9900, 4600 estimated true; week 73, 14600",
		2 * time.Hour:   "21 hours, 3 of 2100, 37 late, 0.9986, 600 estimated true; week 73, 14600",
		-23 * time.Hour: "24 hours, 70 of 2400, 0 late, 0.9708, 14000 estimated false; week 70, 14000",
	} {
		row := read(t, s, st.Now.Add(after)).Rows[0]
		d := row.Day
		if got := fmt.Sprintf("%d hours, %d of %d, %d late, %.4f, %s estimated %t; week %d, %s",
			d.Hours, d.Affected, d.Events, d.Late, *d.Completeness, d.Lost["EUR"], d.Estimated, row.Week.Affected, row.Week.Lost["EUR"]); got != want {
			t.Errorf("after %s: got %s, want %s", after, got, want)
		}
	}
}

func TestATimeLongAgoIsReadFromTheFiles(t *testing.T) {
	s := st.New(t, "pairs: [{name: one, sender: {table: a}, receiver: {table: b}}]")
	s.Hours = 96
	h := s.Pair("one", st.Missing(80, 5, 0))
	if err := h.Publish(t.Context(), st.Now.Add(-24*time.Hour), nil, func(*history.State) {}); err != nil {
		t.Fatal(err)
	}
	if day := read(t, s, st.Now.Add(-72*time.Hour)).Rows[0].Day; len(h.State.Hours) > 48 || day.Affected != 5 || day.Hours != 24 {
		t.Errorf("got %+v, with %d hours in the state", day, len(h.State.Hours))
	}
}

func TestNotCheckingIsNeverGoodNews(t *testing.T) {
	s := st.New(t, network)
	if diff := cmp.Diff([]string{`"" not_checked no run has checked it yet`}, states(read(t, s, st.Now))); diff != "" {
		t.Error(diff)
	}

	s.Split("net", map[string][]st.Change{"listed": {st.Outage(5, 20)}})
	row := read(t, s, st.Now.AddDate(0, 0, 10)).Rows[0]
	if row.State != status.NotChecked || row.Reason != "the job last ran 10 days ago" || row.Week.Completeness != nil || row.Incident == nil {
		t.Errorf("after the job stopped: %+v", row)
	}

	s.Split("net", map[string][]st.Change{"listed": nil}, st.Overdue)
	r := read(t, s, st.Now)
	if diff := cmp.Diff([]string{`"listed" not_checked the checkpoint has stopped`}, states(r)); diff != "" {
		t.Error(diff)
	}
	if i := r.SplitPairs[0].Incident; i == nil || i.Cause != "not checked" {
		t.Errorf("the pair's own incident is %+v", i)
	}
}

func TestASlowReceiverIsNotBehind(t *testing.T) {
	s := st.New(t, "pairs: [{name: one, sender: {table: a}, receiver: {table: b}}]")
	s.Pair("one", st.Behind(8), func(s *history.State) { s.Watermark = s.CheckedUntil })
	if row := read(t, s, st.Now).Rows[0]; row.State != status.OK {
		t.Errorf("got %s: %s", row.State, row.Reason)
	}
}

func TestIncidentIsTheWorstThatIsNotMuted(t *testing.T) {
	s := st.New(t, "pairs: [{name: one, sender: {table: a}, receiver: {table: b}}]")
	h := s.Pair("one", st.Outage(20, 90), st.Muted("known"), st.Outage(10, 30), st.Outage(5, 20))
	if err := h.SaveNote(t.Context(), history.Note{Incident: "20251118T22", Cause: "a deploy"}); err != nil {
		t.Fatal(err)
	}
	row := read(t, s, st.Now).Rows[0]
	if i := row.Incident; row.OpenIncidents != 3 || i.ID != "20251118T22" || i.AgeSeconds != 10*3600 || i.Cause != "a deploy" || i.Mute != nil {
		t.Errorf("got %+v of %d", i, row.OpenIncidents)
	}
}

func TestADamagedValueHidesNoOther(t *testing.T) {
	s := st.New(t, network)
	h := s.Split("net", map[string][]st.Change{"listed": nil, "damaged": nil})
	own, err := h.OpenValue(t.Context(), "damaged")
	if err == nil {
		err = s.Put(t.Context(), strings.TrimPrefix(own.Location("state/000000000009.json"), s.Location("")+"/"), strings.NewReader("{"))
	}
	if err != nil {
		t.Fatal(err)
	}
	pair, err := status.Reader{Store: s.Store}.Read(t.Context(), &s.Config.Pairs[0], st.Now)
	got := states(status.NewReport(st.Now, []*status.Pair{pair}, status.Everything))
	if diff := cmp.Diff([]string{`"damaged" not_checked its state cannot be read`, `"listed" ok`}, got); err == nil || diff != "" {
		t.Error(err, diff)
	}
}
