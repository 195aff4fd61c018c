package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

// neverAlerts keeps the job from drilling in full to confirm a message.
const neverAlerts = "alert: {min_events: 1000000, max_share: 99%}"

// lossyPair is a pair that loses enough events for the job to trust each hour alone, and the things that can happen to its tables.
type lossyPair struct {
	*timeline
	*rand.Rand
	now time.Time
	// sent has every event's first row, and lost those that the receiver is not going to get.
	sent, lost []row
	replacing  bool
}

func newLossyPair(t *testing.T, seed uint64, hours int, s schedule) *lossyPair {
	t.Helper()
	p := &lossyPair{Rand: rand.New(rand.NewPCG(seed, 20)), sent: steadySales(hours, 20), replacing: seed%3 == 2}
	var received []row
	for i := range p.sent {
		r := &p.sent[i]
		r.Campaign, r.Geo = []string{"spring", "autumn"}[p.IntN(2)], []string{"DE", "US"}[p.IntN(2)]
		if p.IntN(3) == 0 {
			p.lost = append(p.lost, *r)
		} else {
			received = append(received, *r)
		}
	}
	p.timeline = newTimeline(t, s, slices.Clone(p.sent), received)
	engines := sides[string]{"MergeTree ORDER BY occurred_at", "MergeTree ORDER BY (event_type, occurred_at)"}
	if p.replacing {
		engines.Receiver = "ReplacingMergeTree(status_version) ORDER BY (occurred_at, event_id)"
	}
	for table, engine := range map[string]string{"sent": engines.Sender, "received": engines.Receiver} {
		p.execf("CREATE OR REPLACE TABLE %s (%s) ENGINE = %s PARTITION BY toDate(occurred_at)", table, standard.columns(), engine)
	}
	return p
}

// past picks a row from some hours ago.
func (p *lossyPair) past(rows []row) row {
	rows = filter(rows, func(r row) bool { return r.At.Before(p.now.Add(-3 * time.Hour)) })
	return rows[p.IntN(len(rows))]
}

func (p *lossyPair) anyEvent() row { return p.past([][]row{p.sent, p.lost}[p.IntN(2)]) }

func (p *lossyPair) anyTable() string { return []string{"sent", "received"}[p.IntN(2)] }

func (p *lossyPair) someTables() []string {
	return [][]string{{"sent"}, {"received"}, {"sent", "received"}, {"sent", "received"}}[p.IntN(4)]
}

func (p *lossyPair) add(r row, tables ...string) {
	// A true recorded_at would move the watermark, and with it the daily pass.
	r.Recorded = r.At.Add(5 * time.Second)
	for _, table := range tables {
		p.insert(table, standard, r)
	}
}

// redated has a row's time in any hour so far.
func (p *lossyPair) redated(r row) row {
	r.At = p.past(p.sent).At
	return r
}

func underNewID(r row) row {
	r.ID += "-again"
	return r
}

// copyWithout copies a table with one event left out and another's amount changed.
func (p *lossyPair) copyWithout(table string) {
	p.execf("CREATE OR REPLACE TABLE copy AS %s", table)
	p.execf("INSERT INTO copy SELECT * REPLACE (amount_minor + (event_id = '%s') AS amount_minor) FROM %s WHERE event_id != '%s'", p.anyEvent().ID, table, p.anyEvent().ID)
}

// tableChanges leave each event's rows in its hour.
var tableChanges = map[string]func(p *lossyPair){
	"a lost event arrives": func(p *lossyPair) { p.add(p.past(p.lost), "received") },
	"an update":            func(p *lossyPair) { p.add(p.anyEvent().next("approved", time.Time{}), p.someTables()...) },
	"a copy":               func(p *lossyPair) { p.add(p.anyEvent(), p.someTables()...) },
	"a late event":         func(p *lossyPair) { p.add(sale(fmt.Sprint("late", p.Uint32()), p.past(p.sent).At), "sent", "received") },
	"a merge":              func(p *lossyPair) { p.execf("OPTIMIZE TABLE %s FINAL", p.anyTable()) },
	"a lightweight delete": func(p *lossyPair) { p.execf("DELETE FROM %s WHERE event_id = '%s'", p.anyTable(), p.anyEvent().ID) },
	"a delete and an insert": func(p *lossyPair) {
		r, table := p.anyEvent(), p.anyTable()
		p.remove(table, "event_id = '"+r.ID+"'")
		r.Amount = "7"
		p.add(r, table)
	},
	"a mutation": func(p *lossyPair) {
		id := p.anyEvent().ID
		for _, table := range p.someTables() {
			p.execf("ALTER TABLE %s UPDATE amount_minor = 5 WHERE event_id = '%s' SETTINGS mutations_sync = 1", table, id)
		}
	},
	"a replaced partition": func(p *lossyPair) {
		table := p.anyTable()
		p.copyWithout(table)
		p.execf("ALTER TABLE %s REPLACE PARTITION '%s' FROM copy", table, p.past(p.sent).At.Format(time.DateOnly))
	},
	"a reloaded table": func(p *lossyPair) {
		table := p.anyTable()
		p.copyWithout(table)
		p.execf("TRUNCATE TABLE %s", table)
		p.execf("INSERT INTO %s SELECT * FROM copy", table)
	},
	"an exchanged table": func(p *lossyPair) {
		table := p.anyTable()
		p.copyWithout(table)
		p.execf("EXCHANGE TABLES %s AND copy", table)
	},
}

// farChanges give a lost event a row in another hour.
var farChanges = map[string]func(p *lossyPair, lost row){
	"it arrives with another time":         func(p *lossyPair, r row) { p.add(p.redated(r), "received") },
	"it arrives under another ID":          func(p *lossyPair, r row) { p.add(underNewID(p.redated(r)), "received") },
	"it is retried under another ID":       func(p *lossyPair, r row) { p.add(underNewID(p.redated(r)), "sent", "received") },
	"an update with its own time arrives":  func(p *lossyPair, r row) { p.add(p.redated(r).next("approved", time.Time{}), "sent", "received") },
	"an update with its own time is lost":  func(p *lossyPair, r row) { p.add(p.redated(r).next("approved", time.Time{}), "sent") },
	"both sides repeat it at another time": func(p *lossyPair, r row) { p.add(p.redated(r), "sent", "received") },
}

// runAt returns the job's log.
func (p *lossyPair) runAt(now time.Time) string {
	p.t.Helper()
	p.now = now
	p.coming.Sender = p.arrive("sent", p.coming.Sender, whenRecorded, now)
	p.coming.Receiver = p.arrive("received", p.coming.Receiver, whenRecorded, now)
	return p.schedule.run(now, "--exit-zero", "--log", "text").exits(exitMatch).output()
}

// agreesWithDrills holds each whole day of the history against a drill of it.
func (p *lossyPair) agreesWithDrills() {
	p.t.Helper()
	calendar := p.calendar()
	equal(p.t, "the checkpoint", calendar.CheckedUntil, p.now.Add(-time.Hour))
	for _, checked := range calendar.Days {
		if len(checked.Hours) < 24 {
			continue
		}
		d, date := p.drill, checked.Start.Format(time.DateOnly)
		d.now, d.window = p.now, []string{"--day", date}
		output := p.warehouse.drill(d).stdout.Bytes()
		drilled := decode[checkedSpan](p.t, output)
		totals := decode[struct {
			Totals sides[struct {
				Rows      int
				UniqueIDs int `json:"unique_ids"`
			}]
		}](p.t, output).Totals
		// A delete makes every absent event near it unproven until its part is merged. The history keeps what could be proven at the time.
		for _, f := range []*findings{&checked.Findings, &drilled.Findings} {
			f.Missing, f.Unproven = f.Missing+f.Unproven, 0
		}
		equal(p.t, "the findings of "+date, checked.Findings, drilled.Findings)
		equal(p.t, "the rows and events of "+date, []int{checked.Sent, checked.SentEvents, checked.ReceivedEvents}, []int{totals.Sender.Rows, totals.Sender.UniqueIDs, totals.Receiver.UniqueIDs})
		for i, hour := range drilled.Hours {
			equal(p.t, fmt.Sprint("affected in hour ", i, " of ", date), checked.Hours[i].Affected, hour.Affected)
		}
	}
}

func TestJobAgreesWithDrillsAfterAnyChanges(t *testing.T) {
	t.Parallel()
	first, last := seeds(t)
	if os.Getenv("WHRECON_TEST_SEEDS") == "" {
		first, last = 2, 2
	}
	for seed := first; seed <= last; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			pair := neverAlerts + []string{"", ", recheck: 24h", ", split_by: campaign", ", compare: current"}[seed%4]
			p := newLossyPair(t, seed, 3*24, schedule{drill: drill{pair: pair}})
			logs := []string{p.runAt(at(23))}
			for _, hour := range []int{25, 33, 41, 49, 60, 73} {
				for range 4 {
					name := sortedKeys(tableChanges)[p.IntN(len(tableChanges))]
					t.Log("before hour ", hour, ": ", name)
					tableChanges[name](p)
				}
				if hour > 25 && p.IntN(2) == 0 {
					name, lost := sortedKeys(farChanges)[p.IntN(len(farChanges))], p.past(p.lost)
					t.Log("before hour ", hour, ", ", lost.ID, ": ", name)
					farChanges[name](p, lost)
				}
				logs = append(logs, p.runAt(at(hour)))
				if hour == 49 || hour == 73 {
					p.agreesWithDrills()
				}
			}
			mentions(t, strings.Join(logs, ""), "reach=0s", "msg=recounted")
		})
	}
}

// Each change comes beyond the recheck span, where only the daily pass can see it.
func TestRowsInOtherHoursReachAnOldFindingWithinADay(t *testing.T) {
	t.Parallel()
	p := newLossyPair(t, 1, 7*24, schedule{drill: drill{pair: neverAlerts + ", recheck: 2h"}})
	p.runAt(at(6*24 + 23))
	// Each of the first days has one of the lost events, and the last has their other rows.
	p.sent = filter(p.sent, func(r row) bool { return !r.At.Before(at(6 * 24)) })
	for i, name := range sortedKeys(farChanges) {
		farChanges[name](p, filter(p.lost, func(r row) bool { return r.At.After(at(i * 24)) })[0])
	}
	p.runAt(at(7*24 + 1))
	p.agreesWithDrills()
}

func TestNoMessageRestsOnAShortLookUp(t *testing.T) {
	t.Parallel()
	sent := steadySales(32, 200)
	_, received := everyNth(sent, 40, 0)
	// The receiver has had these events for a day, in a later state. With compare: current, their earlier rows are no finding.
	var early []row
	for i := range 150 {
		r := sale(fmt.Sprint("early", i), at(30))
		later := r.next("approved", at(3))
		later.At = at(3)
		sent, early = append(sent, r), append(early, later)
	}
	l := newTimeline(t, schedule{drill: drill{pair: "compare: current, recheck: 2h, alert: {min_events: 140, max_share: 99%}"}}, slices.Concat(sent, early), slices.Concat(received, early))
	l.staysQuiet(30)
	l.coming.Sender, l.coming.Receiver = l.arrive("sent", l.coming.Sender, whenRecorded, at(32)), l.arrive("received", l.coming.Receiver, whenRecorded, at(32))
	log := l.schedule.run(at(32), "--log", "text").exits(exitMatch).output()
	mentions(t, log, "reach=0s verdict=differs sender_rows=550 receiver_rows=390 affected=160")
	equal(t, "messages and incidents", []int{len(l.fresh()), len(l.incidents())}, []int{0, 0})
	equal(t, "affected in their hour", l.checked(at(24)).Hours[6].Affected, 5)
}
