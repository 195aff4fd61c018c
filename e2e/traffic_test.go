package e2e

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"time"
)

// postback is one event: its rows on both sides, and the attempts to deliver them.
type postback struct {
	sent, received []row
	log            []logRow
	// damaged keeps a second fault off an event, so that each has one true cause.
	damaged bool
}

// logRow is one attempt. An empty answer is none.
type logRow struct {
	id            string
	at            time.Time
	version       int64
	answer, error string
}

func (p *postback) first() row { return p.sent[0] }

// current is the sender's highest version, or the receiver's when only it has the event.
func (p *postback) current() row {
	if len(p.sent) == 0 {
		return p.received[len(p.received)-1]
	}
	return p.sent[len(p.sent)-1]
}

// traffic is a day of postbacks in order of time, all delivered until a fault is planted.
type traffic struct {
	*rand.Rand
	events []*postback
	// peak is the busiest time of the day.
	peak time.Duration
}

var dimensionValues = map[string][]string{
	"event_type": {"lead", "sale", "install"},
	"geo":        {"DE", "US", "BR", "IN", "FR"},
	"sender_id":  {"s1", "s2", "s3"},
	"campaign":   {"spring", "summer", "brand", "retarget"},
}

func newTraffic(seed uint64, events int) *traffic {
	tr := &traffic{Rand: rand.New(rand.NewPCG(seed, 0xca05e5))}
	tr.peak = tr.within(10*time.Hour, 20*time.Hour)
	swing, updated := 0.3+0.55*tr.Float64(), 0.1+0.2*tr.Float64()
	var times []time.Time
	for len(times) < events {
		at := tr.within(0, oneDay)
		if tr.Float64()*(1+swing) < 1+swing*math.Cos(2*math.Pi*float64(at-tr.peak)/float64(oneDay)) {
			times = append(times, day.Add(at))
		}
	}
	slices.SortFunc(times, time.Time.Compare)
	for _, at := range times {
		tr.events = append(tr.events, tr.delivered(at, updated))
	}
	return tr
}

func (tr *traffic) delivered(at time.Time, updated float64) *postback {
	first := sale(tr.uuid(), at)
	first.Type, first.Geo, first.Source, first.Campaign = tr.skewed("event_type"), tr.skewed("geo"), tr.skewed("sender_id"), tr.skewed("campaign")
	first.Amount, first.Recorded = strconv.Itoa(101+tr.IntN(9_000)), at.Add(tr.within(time.Second, 6*time.Second))
	if first.Geo == "DE" || first.Geo == "FR" {
		first.Currency = "EUR"
	}
	p := &postback{sent: []row{first}}
	if tr.Float64() < updated {
		second := first.next(anyOf(tr, "approved", "approved", "rejected"), first.Recorded.Add(tr.within(time.Minute, 3*time.Hour)))
		second.Amount = strconv.Itoa(101 + tr.IntN(9_000))
		p.sent = append(p.sent, second)
	}
	for _, r := range p.sent {
		// One delivery in thirty needs a retry, which is no fault.
		if tr.IntN(30) == 0 {
			p.log = append(p.log, logRow{id: r.ID, at: r.Recorded, version: r.Version, answer: anyOf(tr, "503", "429", "0")})
			r.Recorded = r.Recorded.Add(30 * time.Second)
		}
		p.log = append(p.log, logRow{id: r.ID, at: r.Recorded, version: r.Version, answer: "200"})
		p.received = append(p.received, r)
	}
	return p
}

// skewed makes each value of a dimension 0.6 times as common as the one before.
func (tr *traffic) skewed(dimension string) string {
	values, i := dimensionValues[dimension], 0
	for tr.Float64() < 0.6 {
		i++
	}
	return values[i%len(values)]
}

func (tr *traffic) uuid() string {
	hex := fmt.Sprintf("%016x%016x", tr.Uint64(), tr.Uint64())
	return hex[:8] + "-" + hex[8:12] + "-" + hex[12:16] + "-" + hex[16:20] + "-" + hex[20:]
}

// within is in whole seconds, as occurred_at is.
func (tr *traffic) within(least, most time.Duration) time.Duration {
	return (least + time.Duration(tr.Int64N(int64(most-least)))).Truncate(time.Second)
}

func anyOf[T any](tr *traffic, from ...T) T { return from[tr.IntN(len(from))] }

// A choice picks events for a fault.
type choice func(*postback) bool

func during(from, to time.Duration) choice {
	return func(p *postback) bool { at := p.current().At.Sub(day); return at >= from && at < to }
}

func having(role, value string) choice {
	return func(p *postback) bool { return p.current().value(role) == value }
}

func wasUpdated(p *postback) bool { return len(p.sent) > 1 }

func (tr *traffic) share(chance float64) choice {
	return func(*postback) bool { return tr.Float64() < chance }
}

// take gives the sound events that pass every choice, and marks them as damaged.
func (tr *traffic) take(choices ...choice) (taken []*postback) {
	for _, p := range tr.events {
		if !p.damaged && !slices.ContainsFunc(choices, func(c choice) bool { return !c(p) }) {
			p.damaged, taken = true, append(taken, p)
		}
	}
	return taken
}

// takeSome takes n of them at random.
func (tr *traffic) takeSome(n int, choices ...choice) []*postback {
	taken := tr.take(choices...)
	tr.Shuffle(len(taken), func(i, j int) { taken[i], taken[j] = taken[j], taken[i] })
	n = min(n, len(taken))
	for _, p := range taken[n:] {
		p.damaged = false
	}
	return taken[:n]
}

func (tr *traffic) all() (sent, received []row, log []logRow) {
	for _, p := range tr.events {
		sent, received, log = append(sent, p.sent...), append(received, p.received...), append(log, p.log...)
	}
	return sent, received, log
}

// withLog is the config's key for the table "attempts", with further keys.
func (w *warehouse) withLog(keys string) string {
	return fmt.Sprintf("delivery_log: {table: %s.attempts, %s}", w.Name, keys)
}

// loadTraffic fills "sent", "received" and, if the pair has a log, "attempts".
func (w *warehouse) loadTraffic(tr *traffic, hasLog bool) drill {
	w.t.Helper()
	sent, received, log := tr.all()
	w.loadInBulk("sent", sent)
	w.loadInBulk("received", received)
	if !hasLog {
		return drill{}
	}
	w.loadLog("attempts", log)
	return drill{pair: w.withLog("")}
}

func (w *warehouse) loadInBulk(name string, rows []row) {
	w.t.Helper()
	w.table(name, standard.columns(), "")
	w.insertInBulk(name, rows)
}

func (w *warehouse) insertInBulk(name string, rows []row) {
	w.t.Helper()
	batch := make([][]any, len(rows))
	for i, r := range rows {
		batch[i] = []any{r.ID, r.At, uint32(r.Version), r.Status, int64(atoi(w.t, r.Amount)), r.Currency, r.Type, r.Geo, r.Source, r.Campaign, r.Click, r.Hash, r.Recorded}
	}
	w.Insert(name+" (event_id, occurred_at, status_version, status, amount_minor, currency, event_type, geo, sender_id, campaign, click_id, payload_hash, recorded_at)", batch)
}

func (w *warehouse) loadLog(name string, log []logRow) {
	w.t.Helper()
	w.table(name, "event_id String, attempted_at DateTime('UTC'), status_version UInt32, http_status String, error String", "")
	slices.SortStableFunc(log, func(a, b logRow) int { return cmp.Compare(a.id, b.id) }) // so that nothing can rely on time order
	batch := make([][]any, len(log))
	for i, a := range log {
		batch[i] = []any{a.id, a.at, uint32(a.version), a.answer, a.error}
	}
	w.Insert(name, batch)
}
