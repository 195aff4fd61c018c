package alert_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/shopspring/decimal"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// cell is some of an hour's events that are alike. They have no amount unless they are given one.
type cell struct {
	segment          report.Segment
	kind             recon.Kind
	affected, events uint64
	currency         string
	cents            int64
}

// some is events of a pair that has no dimensions, of which some are missing.
func some(missing, events uint64) cell {
	return cell{kind: recon.Missing, affected: missing, events: events, currency: "EUR"}
}

func geo(code string, missing, events uint64) cell { return some(missing, events).in(recon.Geo, code) }

// geos are n segments that are all alike.
func geos(n int, missing, events uint64) []cell {
	cells := make([]cell, n)
	for i := range cells {
		cells[i] = geo(fmt.Sprintf("G%d", i), missing, events)
	}
	return cells
}

func (c cell) in(role recon.Role, value string) cell {
	values := c.segment.Values()
	values[role] = value
	c.segment = report.SegmentOf(values)
	return c
}

func (c cell) as(kind recon.Kind) cell {
	c.kind = kind
	return c
}

// each gives every event an amount in whole units.
func (c cell) each(amount int64, currency string) cell {
	c.cents, c.currency = 100*amount, currency
	return c
}

func (c cell) worth(events uint64) decimal.Decimal {
	return decimal.NewFromInt(c.cents * int64(events))
}

// hourOf is what a drill finds among these events.
func hourOf(cells ...cell) report.CheckedHour {
	h := report.CheckedHour{Traffic: map[report.Segment]uint64{}}
	for _, c := range cells {
		received := c.events
		switch c.kind { //nolint:exhaustive // the other kinds have one row a side
		case recon.Missing, recon.Unproven:
			received -= c.affected
		case recon.Extra:
			received += c.affected
		case recon.Duplicate:
			h.Rows.Receiver += c.affected
		}
		h.Rows.Sender, h.Rows.Receiver = h.Rows.Sender+c.events, h.Rows.Receiver+received
		h.Totals.Sender.Add(c.currency, report.CurrencyTotal{Events: c.events, Minor: c.worth(c.events)})
		h.Totals.Receiver.Add(c.currency, report.CurrencyTotal{Events: received, Minor: c.worth(received)})
		for _, segment := range c.segment.Wider() {
			h.Traffic[segment] += c.events
		}
		if c.affected > 0 {
			addGroup(&h, report.FindingGroup{Kind: c.kind, Segment: c.segment, Events: c.affected, Currency: c.currency, AtStake: c.worth(c.affected)})
		}
	}
	h.Fingerprints = recon.Sides[recon.Fingerprint]{Sender: recon.Fingerprint(h.Rows.Sender), Receiver: recon.Fingerprint(h.Rows.Receiver)}
	return h
}

func addGroup(h *report.CheckedHour, g report.FindingGroup) {
	if h.Findings == nil {
		h.Findings, h.AtStake = map[recon.Kind]uint64{}, recon.Money{}
	}
	h.Groups, h.Affected = append(h.Groups, g), h.Affected+g.Events
	h.Findings[g.Kind] += g.Events
	if g.AtStake.IsPositive() {
		h.AtStake[g.Currency] = h.AtStake[g.Currency].Add(g.AtStake)
	}
}

func lost(missing, events uint64) report.CheckedHour { return hourOf(some(missing, events)) }

// costly is one lost event.
func costly(euros int64) cell { return some(1, 1).each(euros, "EUR") }

func euros(n int64) recon.Money { return recon.Money{"EUR": decimal.NewFromInt(n * 100)} }

// start is the first hour that has a baseline and a day's room before midnight.
const start = 2 * day

// threeGeos is a pair with one large GEO and two small ones. Every event is worth 10 EUR.
func threeGeos(de, kz, br uint64, more ...cell) report.CheckedHour {
	return hourOf(append(more, geo("DE", de, 10_000).each(10, "EUR"), geo("KZ", kz, 100).each(10, "EUR"), geo("BR", br, 30).each(10, "EUR"))...)
}

var (
	healthy = threeGeos(0, 0, 0)
	gap     = threeGeos(0, 100, 0)
	twoGaps = threeGeos(0, 100, 30)
	outage  = threeGeos(10_000, 100, 30)
	silent  = hourOf()
)

// repeat closes n such hours.
func (j *job) repeat(n int, h report.CheckedHour) *job {
	for range n {
		j.close(h)
	}
	return j
}

// closeUntil closes the hours before one.
func (j *job) closeUntil(end int, hour func(n int) report.CheckedHour) *job {
	for j.closed < end {
		j.close(hour(j.closed))
	}
	return j
}

// after returns a job with the default thresholds that has seen n such hours.
func after(n int, h report.CheckedHour) *job { return newJob().repeat(n, h) }

// limited returns a job with a limit of 500 EUR.
func limited() *job {
	j := newJob()
	j.policy.Thresholds.Amounts = euros(500)
	return j
}

// fork lets several stories go on from one history.
func (j *job) fork() *job {
	f := *j
	f.warehouse, f.hours, f.incidents = slices.Clone(j.warehouse), slices.Clone(j.hours), slices.Clone(j.incidents)
	f.mutes, f.messages = slices.Clone(j.mutes), slices.Clone(j.messages)
	f.view = func(hour int) report.CheckedHour { return f.warehouse[hour] }
	return &f
}

// read forgets the messages so far.
func (j *job) read() *job {
	j.messages = nil
	return j
}

func (j *job) latest() *alert.Incident { return &j.incidents[len(j.incidents)-1] }

// mute mutes the latest incident for so many hours.
func (j *job) mute(hours int) *job {
	j.mutes = append(j.mutes, alert.NewMute(*j.latest(), "known", at(j.closed+hours)))
	return j
}

// These count their hours from start.
func opened(hour int) message    { return message{start + hour, alert.Opened} }
func grew(hour int) message      { return message{start + hour, alert.Grew} }
func changed(hour int) message   { return message{start + hour, alert.Changed} }
func ended(hour int) message     { return message{start + hour, alert.Ended} }
func recovered(hour int) message { return message{start + hour, alert.Recovered} }

func nameOf(segment report.Segment) string {
	var texts []string
	for _, text := range recon.Values(segment).All() {
		texts = append(texts, text)
	}
	return strings.Join(texts, "/")
}

// brief names the reasons in alphabetical order, such as "EUR, KZ, duplicate total".
func brief(reasons []alert.Reason) string {
	var names []string
	for _, r := range reasons {
		name := string(r.Rule)
		switch {
		case r.Rule == alert.Money:
			name = r.Currency
		case r.Segment != "":
			name = nameOf(r.Segment)
		case r.Rule == alert.Share:
			name = "total"
		}
		if r.Rule == alert.Share && r.Kind != recon.Missing {
			name = string(r.Kind) + " " + name
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return strings.Join(names, ", ")
}

func (j *job) reasons(hour int) (reasons []alert.Reason) {
	for _, m := range j.hour(hour).Marks {
		reasons = append(reasons, m.Reason)
	}
	return reasons
}

func (j *job) wantReasons(t *testing.T, hour int, want string) {
	t.Helper()
	if got := brief(j.reasons(hour)); got != want {
		t.Errorf("hour %d alerts for %q, want %q", hour, got, want)
	}
}

func (j *job) wantLast(t *testing.T, want string) {
	t.Helper()
	j.wantReasons(t, j.closed-1, want)
}

func (j *job) wantMessages(t *testing.T, want ...message) {
	t.Helper()
	if !slices.Equal(want, j.messages) {
		t.Errorf("messages are %v, want %v", j.messages, want)
	}
}

// wantNews leaves open when each message is sent.
func (j *job) wantNews(t *testing.T, want ...alert.News) {
	t.Helper()
	if !slices.EqualFunc(want, j.messages, func(news alert.News, m message) bool { return news == m.News }) {
		t.Errorf("messages are %v, want %v", j.messages, want)
	}
}

func (j *job) wantIncidents(t *testing.T, want ...recon.Window) {
	t.Helper()
	var got []recon.Window
	for n := range j.incidents {
		got = append(got, j.incidents[n].Window)
	}
	if !slices.EqualFunc(want, got, func(a, b recon.Window) bool { return a.Start.Equal(b.Start) && a.End.Equal(b.End) }) {
		t.Fatalf("incidents are %v, want %v", got, want)
	}
}

// wantOne returns the only incident.
func (j *job) wantOne(t *testing.T) *alert.Incident {
	t.Helper()
	if len(j.incidents) != 1 {
		t.Fatalf("%d incidents, want one; messages are %v", len(j.incidents), j.messages)
	}
	return &j.incidents[0]
}

func (j *job) wantFailing(t *testing.T, want bool) {
	t.Helper()
	if got := j.failing(); got != want {
		t.Errorf("after hour %d, failing is %t; messages are %v", j.closed-1, got, j.messages)
	}
}

func same[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func encode[T any](t *testing.T, value T) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// stored returns the value as the next run would read it.
func stored[T any](t *testing.T, value T) (read T) {
	t.Helper()
	if err := json.Unmarshal([]byte(encode(t, value)), &read); err != nil {
		t.Fatal(err)
	}
	return read
}
