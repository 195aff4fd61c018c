package alert_test

import (
	"fmt"
	"math"
	"math/rand/v2"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	simulatedCells, simulatedCampaigns = 50, 6
	leastBackground, mostBackground    = 0.0005, 0.003
	never                              = math.MaxInt32
	// Updates come from one to ten days after their event.
	firstUpdate, lastUpdate = day, 10 * day
)

// traffic is how a pair's events come.
type traffic struct {
	name string
	// volume is the mean events an hour.
	volume float64
	// retried is the share that arrives after 1 to 48 hours. recorded says that the receiver has arrival times.
	retried  float64
	recorded bool
	// loadEvery is the hours between the receiver's loads, each up to loadJitter hours late.
	loadEvery, loadJitter int
	updated, doubled      float64
	// quietNights have no traffic from 22:00 to 07:00.
	quietNights bool
	// tail is the sigma of the amounts' logarithm.
	tail float64
	// values is how many the pair has, if this is the traffic of one.
	values int
}

// world is a pair's events: daily seasonality, Zipf-sized segments and a
// background loss that wanders. It knows nothing of the policy.
type world struct {
	*rand.Rand
	traffic
	// parts are all the pairs of a type × GEO and a campaign.
	parts   []report.Segment
	wider   [][]report.Segment
	weights []float64
	// level places the background between its bounds, on a log scale from 0 to 1.
	level, step float64
	loads       []int
	hours       []*trueHour
}

// trueHour is what happened to an hour's events. Times are the numbers of hours.
type trueHour struct {
	events  []uint64
	traffic map[report.Segment]uint64
	all     uint64
	cents   float64
	faults  []fault
	// updates counts those that are sent so many hours later.
	updates []uint64
	lost    uint64
}

// fault is a finding that shows from one time until another.
type fault struct {
	kind        recon.Kind
	part        int
	events      uint64
	cents       float64
	sent, until int
}

func newWorld(seed uint64, t traffic) *world {
	w := &world{Rand: rand.New(rand.NewPCG(seed, uint64(t.volume))), traffic: t}
	// The background crosses its range in about half a day to two weeks.
	w.level, w.step = w.Float64(), 0.05*math.Pow(6, w.Float64())
	var all float64
	for i := range simulatedCells * simulatedCampaigns {
		cell, campaign := i/simulatedCampaigns, i%simulatedCampaigns
		part := report.SegmentOf(map[recon.Role]string{
			recon.EventType: []string{"registration", "deposit"}[cell%2], recon.Geo: fmt.Sprint("G", cell/2), recon.Campaign: fmt.Sprint("C", campaign),
		})
		w.parts, w.wider = append(w.parts, part), append(w.wider, part.Wider())
		w.weights = append(w.weights, math.Pow(float64(cell+1), -1.5)*math.Pow(float64(campaign+1), -2))
		all += w.weights[i]
	}
	for i := range w.weights {
		w.weights[i] /= all
	}
	return w
}

// loadedAt returns the first run that can see what was sent in an hour.
func (w *world) loadedAt(hour int) int {
	if w.loadEvery == 0 {
		return 0
	}
	for len(w.loads) <= hour/w.loadEvery {
		w.loads = append(w.loads, (len(w.loads)+1)*w.loadEvery+w.IntN(w.loadJitter+1))
	}
	return w.loads[hour/w.loadEvery]
}

// next draws an hour with background loss only.
func (w *world) next() *trueHour {
	n := len(w.hours)
	w.level = math.Abs(w.level + w.step*w.NormFloat64())
	w.level = math.Abs(1 - math.Abs(1-w.level))
	loss := leastBackground * math.Pow(mostBackground/leastBackground, w.level)
	mean := w.volume * (1 + 0.6*math.Sin(2*math.Pi*float64(n%day-9)/day))
	if w.quietNights && (n%day >= 22 || n%day < 7) {
		mean = 0
	}
	h := &trueHour{events: make([]uint64, len(w.parts)), traffic: map[report.Segment]uint64{}}
	w.hours = append(w.hours, h)
	retried, doubled := w.retried*math.Exp(0.1*w.NormFloat64()), w.doubled*math.Exp(0.1*w.NormFloat64())
	for part, weight := range w.weights {
		events := w.poisson(mean * weight * math.Exp(0.1*w.NormFloat64()))
		if events == 0 {
			continue
		}
		h.events[part], h.all = events, h.all+events
		for _, segment := range w.wider[part] {
			h.traffic[segment] += events
		}
		lost, late := w.binomial(events, loss), w.binomial(events, retried)
		late = min(late, events-lost)
		h.lost += lost
		w.addFault(h, fault{kind: recon.Missing, part: part, events: lost, sent: n, until: never})
		for range late {
			w.addFault(h, fault{kind: recon.Missing, part: part, events: 1, sent: n, until: n + w.retry()})
		}
		w.addFault(h, fault{kind: recon.Duplicate, part: part, events: w.binomial(events-lost, doubled), sent: n, until: never})
		for range w.binomial(events, w.updated*(loss+retried)) {
			f := fault{kind: recon.StatusMismatch, part: part, events: 1, sent: n + firstUpdate + w.IntN(lastUpdate-firstUpdate), until: never}
			if w.Float64()*(loss+retried) < retried {
				f.until = f.sent + w.retry()
			}
			w.addFault(h, f)
		}
	}
	for after := 0; w.updated > 0 && after < lastUpdate; after++ {
		h.updates = append(h.updates, 0)
		if after >= firstUpdate {
			h.updates[after] = w.poisson(float64(h.all) * w.updated / (lastUpdate - firstUpdate))
		}
	}
	h.cents = w.worth(h.all)
	for _, f := range h.faults {
		if f.kind == recon.Missing {
			h.cents += f.cents - float64(f.events)*w.meanCents()
		}
	}
	return h
}

// retry draws the first run that sees a retried event, counted from the start of its hour.
func (w *world) retry() int { return int(math.Ceil(w.Float64() + 1 + 47*w.Float64())) }

func (w *world) addFault(h *trueHour, f fault) {
	if f.events > 0 {
		f.cents = w.worth(f.events)
		h.faults = append(h.faults, f)
	}
}

// lose makes each event of a segment of the last hour vanish with a probability.
func (w *world) lose(segment report.Segment, share float64) {
	h := w.hours[len(w.hours)-1]
	for part, events := range h.events {
		if segment.Holds(w.parts[part]) {
			w.loseIn(h, part, w.binomial(events, share))
		}
	}
}

func (w *world) loseIn(h *trueHour, part int, events uint64) {
	left := h.events[part]
	for _, f := range h.faults {
		if f.part == part && f.kind == recon.Missing {
			left -= f.events
		}
	}
	events = min(events, left)
	h.lost += events
	w.addFault(h, fault{kind: recon.Missing, part: part, events: events, sent: len(w.hours) - 1, until: never})
}

// plant makes a random segment of the last hour lose at least 5% and 20 events in all: exactly
// that bound, or else anything up to every event. It returns "" if no segment has 20 events.
func (w *world) plant(atBound bool) report.Segment {
	h := w.hours[len(w.hours)-1]
	for _, part := range w.Perm(len(w.parts)) {
		segment := w.wider[part][w.IntN(len(w.wider[part]))]
		events := h.traffic[segment]
		if events < 20 {
			continue
		}
		lost := max(20, (events+19)/20)
		if !atBound {
			lost = uint64(float64(lost) * math.Pow(float64(events)/float64(lost), w.Float64()))
		}
		// What the background has lost counts toward it.
		for _, f := range h.faults {
			if f.kind == recon.Missing && f.until == never && segment.Holds(w.parts[f.part]) {
				lost -= min(lost, f.events)
			}
		}
		for other, own := range h.events {
			if own > 0 && segment.Holds(w.parts[other]) {
				taken := w.drawn(own, lost, events)
				lost, events = lost-taken, events-own
				w.loseIn(h, other, taken)
			}
		}
		return segment
	}
	return ""
}

// drawn is how many of so many events are among some that are picked from all.
func (w *world) drawn(events, picked, all uint64) (hits uint64) {
	for i := range events {
		if w.Uint64N(all-i) < picked-hits {
			hits++
		}
	}
	return hits
}

// binomial is exact: it jumps from one success to the next.
func (w *world) binomial(n uint64, p float64) (hits uint64) {
	if p >= 1 {
		return n
	}
	rate := -math.Log1p(-p)
	for at := math.Ceil(w.ExpFloat64() / rate); at <= float64(n); at += math.Ceil(w.ExpFloat64() / rate) {
		hits++
	}
	return hits
}

func (w *world) poisson(mean float64) (n uint64) {
	if mean > 100 {
		return uint64(math.Round(mean + math.Sqrt(mean)*w.NormFloat64()))
	}
	for at := w.ExpFloat64(); at < mean; at += w.ExpFloat64() {
		n++
	}
	return n
}

// worth draws the cents in so many events, lognormal with a median of 5 EUR. Past 2,000 events, the rest have the mean.
func (w *world) worth(events uint64) (cents float64) {
	for range min(events, 2000) {
		cents += 500 * math.Exp(w.tail*w.NormFloat64())
	}
	return cents + float64(events-min(events, 2000))*w.meanCents()
}

func (w *world) meanCents() float64 { return 500 * math.Exp(w.tail*w.tail/2) }
