package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// timeline is a schedule whose tables hold, at each run, only the rows that have arrived by then.
type timeline struct {
	*schedule
	// coming holds the rows that each table has yet to get.
	coming sides[[]row]
	// loaded gives the time from which the receiver shows a row.
	loaded   func(row) time.Time
	textfile string
	// told counts the messages that the test has seen.
	told int
}

func whenRecorded(r row) time.Time { return r.Recorded }

func newTimeline(t *testing.T, s schedule, sent, received []row) *timeline {
	t.Helper()
	w, textfile := newWarehouse(t), filepath.Join(t.TempDir(), "whrecon.prom")
	w.pair(nil, nil)
	s.more += fmt.Sprintf("\nmetrics: {textfile: %q}", textfile)
	return &timeline{schedule: w.schedule(s), coming: sides[[]row]{sent, received}, loaded: whenRecorded, textfile: textfile}
}

// run adds the rows that have arrived by now, and runs the job.
func (l *timeline) run(now time.Time) *result {
	l.t.Helper()
	l.coming.Sender = l.arrive("sent", l.coming.Sender, whenRecorded, now)
	l.coming.Receiver = l.arrive("received", l.coming.Receiver, l.loaded, now)
	return l.schedule.run(now)
}

func (l *timeline) arrive(table string, rows []row, when func(row) time.Time, now time.Time) (later []row) {
	l.t.Helper()
	later, due := part(rows, func(_ int, r row) bool { return when(r).After(now) })
	if len(due) > 0 {
		l.insertInBulk(table, due)
	}
	return later
}

// resend has the receiver record rows at a later time.
func (l *timeline) resend(rows []row, when time.Time) {
	for _, r := range rows {
		r.Recorded = when
		l.coming.Receiver = append(l.coming.Receiver, r)
	}
}

func (l *timeline) remove(table, condition string) {
	l.t.Helper()
	l.execf("ALTER TABLE %s DELETE WHERE %s SETTINGS mutations_sync = 1", table, condition)
}

// fresh returns the messages since it was last called.
func (l *timeline) fresh() []news {
	all := l.hook.all()
	fresh := all[l.told:]
	l.told = len(all)
	return fresh
}

// staysQuiet runs the job at each of these hours, and expects exit 0 and no message.
func (l *timeline) staysQuiet(hours ...int) {
	l.t.Helper()
	for _, hour := range hours {
		r := l.run(at(hour))
		if fresh := l.fresh(); r.exit != exitMatch || len(fresh) > 0 {
			l.t.Fatalf("the run at hour %d exits %d and announces %q:\n%s", hour, r.exit, eventsOf(fresh), r.output())
		}
	}
}

// alerts runs the job at each of these hours, and expects the last run to exit 1.
// It returns the latest message that told of a loss: a new incident, or one that grew.
func (l *timeline) alerts(hours ...int) news {
	l.t.Helper()
	var r *result
	for _, hour := range hours {
		r = l.run(at(hour))
	}
	fresh := l.fresh()
	losses := withEvent(fresh, "opened", "grew")
	if r.exit != exitDiffers || len(losses) == 0 {
		l.t.Fatalf("the runs at hours %d announce %q, and the last exits %d:\n%s", hours, eventsOf(fresh), r.exit, r.output())
	}
	return losses[len(losses)-1]
}

// onlyIncident expects the store to hold one incident.
func (l *timeline) onlyIncident(now time.Time) incident {
	l.t.Helper()
	all := l.incidents("--now", now.Format(time.RFC3339))
	if len(all) != 1 {
		l.t.Fatalf("%d incidents, want 1; the messages were %q", len(all), eventsOf(l.hook.all()))
	}
	return all[0]
}

// gauge reads one series, such as whrecon_late_events{pair="acme"}, from the last run's metrics.
func (l *timeline) gauge(series string) float64 {
	l.t.Helper()
	published, err := os.ReadFile(l.textfile)
	must(l.t, err)
	for line := range strings.Lines(string(published)) {
		if text, ok := strings.CutPrefix(line, series+" "); ok {
			value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
			must(l.t, err)
			return value
		}
	}
	l.t.Fatalf("the metrics have no %s", series)
	return 0
}

func withEvent(messages []news, events ...string) []news {
	return filter(messages, func(m news) bool { return slices.Contains(events, m.Event) })
}

func eventsOf(messages []news) (events []string) {
	for _, m := range messages {
		events = append(events, m.Event)
	}
	return events
}

func (i incident) breaks(t *testing.T, rule string) {
	t.Helper()
	if !slices.Contains(i.Reasons, struct{ Rule string }{rule}) {
		t.Errorf("the incident's rules are %v, want %s among them", i.Reasons, rule)
	}
}

// part separates the rows that pass a test from the others.
func part(rows []row, test func(i int, r row) bool) (passed, others []row) {
	for i, r := range rows {
		if test(i, r) {
			passed = append(passed, r)
		} else {
			others = append(others, r)
		}
	}
	return passed, others
}

// everyNth separates one row in n, from some hour on, from the others.
func everyNth(rows []row, n, from int) (taken, others []row) {
	return part(rows, func(i int, r row) bool { return i%n == n/2 && !r.At.Before(at(from)) })
}

// trickle has a sale at each interval, with IDs of its own and a mark such as a GEO.
func trickle(hours int, interval time.Duration, mark func(*row)) (rows []row) {
	for when := day.Add(interval / 2); when.Before(at(hours)); when = when.Add(interval) {
		r := sale(fmt.Sprint("t", len(rows)), when)
		mark(&r)
		rows = append(rows, r)
	}
	return rows
}
