package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// shape is how a test stores its rows. A zero field is the standard table.
type shape struct {
	layouts sides[layout]
	engines sides[string]
	drill   drill
}

func (r row) under(id string) row { return r.edit(func(r *row) { r.ID = id }) }

func (r row) later(by time.Duration) row {
	return r.edit(func(r *row) { r.At, r.Recorded = r.At.Add(by), r.Recorded.Add(by) })
}

func bothWithout(roles ...string) sides[layout] {
	dropped := layout{}
	for _, role := range roles {
		dropped[role] = ""
	}
	return sides[layout]{standard.with(dropped), standard.with(dropped)}
}

// newShapedRig stores the rows among ordinary traffic. Its receiver answers 200 and stores nothing.
func newShapedRig(t *testing.T, s shape, sent, received []row) *resendRig {
	t.Helper()
	g := emptyResendRig(t)
	g.drill, g.path = s.drill, "/postback?id={event_id}&status={status}"
	g.swallow()
	usual := []row{sale("first", day), sale("last", day.Add(oneDay-time.Minute)), resendPulse()}
	for _, side := range []struct {
		name, engine string
		layout       layout
		rows         []row
	}{{"sent", s.engines.Sender, s.layouts.Sender, sent}, {"received", s.engines.Receiver, s.layouts.Receiver, received}} {
		if side.layout == nil {
			side.layout = standard
		}
		if side.engine == "" {
			side.engine = "MergeTree ORDER BY occurred_at"
		}
		g.execf("CREATE TABLE %s (%s) ENGINE = %s", side.name, side.layout.columns(), side.engine)
		g.insert(side.name, side.layout, slices.Concat(usual, side.rows)...)
	}
	return g
}

// drillAndSend drills the usual day, and then sends what a plain run would.
func (g *resendRig) drillAndSend() (drilled *result, export string) {
	g.t.Helper()
	d := g.drill
	d.now, d.out = resendNow, g.t.TempDir()+"/export"
	drilled = g.warehouse.drill(d)
	drilled.report()
	g.redeliver(d.out, "--send")
	return drilled, d.out
}

func (g *resendRig) askedIDs() (ids []string) {
	for _, r := range g.allRequests() {
		ids = append(ids, r.id)
	}
	return ids
}

func TestAnEventThatArrivedIsNotMissing(t *testing.T) {
	t.Parallel()
	a := sale("101", noon)
	v2 := a.next("approved", a.Recorded.Add(time.Hour))
	byArrival := drill{pair: "ignore: [occurred_at]"}
	noKeys := shape{layouts: bothWithout("click_id", "payload_hash")}
	for _, c := range []struct {
		name           string
		shape          shape
		sent, received []row
		want           findings
		words          []string
	}{
		{"dated by its click", shape{drill: byArrival}, []row{a}, []row{a.later(-2 * oneDay)}, findings{}, nil},
		{"dated weeks before", shape{}, []row{a}, []row{a.later(-25 * oneDay)}, findings{Changed: 1}, nil},
		{"the update is in the window and the first version is not", shape{},
			[]row{a.later(-3 * oneDay), v2}, []row{a.later(-3 * oneDay)}, findings{StatusMismatch: 1}, []string{`"stale":1`}},
		{"seconds read as milliseconds", shape{layouts: sides[layout]{Receiver: standard.with(layout{"occurred_at": "DateTime64(3, 'UTC')"})}},
			[]row{a}, []row{a.edit(func(r *row) { r.At = time.UnixMilli(noon.Unix()) })}, findings{Changed: 1}, nil},
		{"milliseconds read as seconds", shape{}, []row{a}, []row{a.edit(func(r *row) { r.At = time.Unix(1<<32-1, 0) })}, findings{Changed: 1}, nil},
		{"in upper case", noKeys, []row{a.under("ab-1")}, []row{a.under("AB-1")}, findings{Rekeyed: 1, Extra: 1}, []string{"id_spelling", "letter case"}},
		{"as a float", noKeys, []row{a}, []row{a.under("101.0")}, findings{Rekeyed: 1, Extra: 1}, []string{"id_spelling", "decimal point"}},
		{"padded", noKeys, []row{a}, []row{a.under(" 101 ")}, findings{Rekeyed: 1, Extra: 1}, []string{"space around"}},
		{"without its zeros", noKeys, []row{a.under("00101")}, []row{a}, findings{Rekeyed: 1, Extra: 1}, []string{"leading zeros"}},
		{"respelled on another day", noKeys, []row{a.under("ab")}, []row{a.under("AB").later(-9 * oneDay)}, findings{Rekeyed: 1}, []string{"letter case"}},
		{"under a new ID at an earlier version", shape{layouts: bothWithout("payload_hash")},
			[]row{v2.edit(func(r *row) { r.Amount = "900" })}, []row{a.under("new")}, findings{Rekeyed: 1, Extra: 1}, []string{"replayed_under_new_id"}},
		{"with no ID", shape{}, []row{a}, []row{a.under("")}, findings{Rekeyed: 1, Unkeyed: 1}, []string{"id_lost"}},
		{"under the ID 0", shape{}, []row{a}, []row{a.under("0")}, findings{Rekeyed: 1, Extra: 1}, []string{"id_lost"}},
		{"with no ID and nothing but its content", noKeys, []row{a}, []row{a.under("")}, findings{Rekeyed: 1, Unkeyed: 1}, nil},
		{"under a macro, at its time of arrival", shape{layouts: noKeys.layouts, drill: byArrival},
			[]row{a}, []row{a.under("{txid}").later(time.Minute)}, findings{Rekeyed: 1, Extra: 1}, nil},
		{"as the sender's retry", shape{}, []row{a, a.under("again").later(time.Hour)}, []row{a.under("again").later(time.Hour)}, findings{Rekeyed: 1}, []string{"arrived as again"}},
		{"as a retry, to a receiver that keeps only IDs", shape{layouts: sides[layout]{standard, noKeys.layouts.Receiver}},
			[]row{a, a.under("again").later(2 * oneDay)}, []row{a.under("again").later(2 * oneDay)}, findings{Rekeyed: 1}, nil},
		{"replaced by a second purchase on its click", shape{engines: sides[string]{Receiver: "ReplacingMergeTree ORDER BY click_id"}},
			[]row{a, secondPurchase(a)}, []row{a, secondPurchase(a)}, findings{Unproven: 1}, []string{`"replaced":1`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			g := newShapedRig(t, c.shape, c.sent, c.received)
			r, _ := g.drillAndSend()
			r.finds(c.want)
			mentions(t, strings.ReplaceAll(r.stdout.String(), `": `, `":`), c.words...)
			equal(t, "sent again", g.askedIDs(), nil)
			traced := g.stories(g.drill, c.sent[0].ID).Events[0].Findings
			equal(t, "trace: missing, rekeyed, unproven", []bool{slices.Contains(traced, "missing"), slices.Contains(traced, "rekeyed"), slices.Contains(traced, "unproven")},
				[]bool{false, c.want.Rekeyed > 0, c.want.Unproven > 0})
		})
	}
}

func secondPurchase(first row) row {
	return sale(first.ID+"-second", first.At.Add(time.Hour)).edit(func(r *row) { r.Click, r.Amount = first.Click, "2500" })
}

// sharedTables keeps each row's partner in its campaign.
var sharedTables = drill{sender: `where: "campaign = 'spring'"`, receiver: `where: "campaign = 'spring'"`}

func (r row) ofAnotherPartner() row { return r.edit(func(r *row) { r.Campaign = "rival-partner" }) }

func TestARealLossIsFoundAndSent(t *testing.T) {
	t.Parallel()
	a := sale("101", noon)
	var emptyBodies []row
	for _, r := range resendSales(resendIDs(60)...) {
		emptyBodies = append(emptyBodies, r.edit(func(r *row) { r.Hash = "d41d8cd98f00b204e9800998ecf8427e" }))
	}
	testPostback := emptyBodies[0].under("test").later(8 * oneDay).edit(func(r *row) { r.Click = "" })
	theirs := sale("101", noon.Add(-3*oneDay)).ofAnotherPartner().edit(func(r *row) { r.Click, r.Hash, r.Amount = "their-click", "their-hash", "77" })
	for _, c := range []struct {
		name           string
		shape          shape
		sent, received []row
		lost           []string
	}{
		{"every payload hash is the same", shape{}, emptyBodies, append(slices.Clone(emptyBodies[20:]), testPostback), resendIDs(20)},
		{"and there is no click ID", shape{layouts: bothWithout("click_id")}, emptyBodies, append(slices.Clone(emptyBodies[20:]), testPostback), resendIDs(20)},
		{"a second purchase on a click", shape{layouts: bothWithout("payload_hash")}, []row{a, secondPurchase(a)}, []row{a}, []string{"101-second"}},
		{"a second purchase, with the first replayed", shape{layouts: bothWithout("payload_hash")},
			[]row{a, secondPurchase(a)}, []row{a, a.under("replay").later(2 * oneDay)}, []string{"101-second"}},
		{"two IDs that differ only in case", shape{}, []row{sale("aB", noon), sale("Ab", noon).edit(func(r *row) { r.Click, r.Hash = "c", "h" })}, []row{sale("aB", noon)}, []string{"Ab"}},
		{"another partner's own event with the ID", shape{drill: sharedTables}, []row{a}, []row{theirs}, []string{"101"}},
		{"and no key to tell it by", shape{drill: sharedTables, layouts: bothWithout("click_id", "payload_hash")}, []row{a}, []row{theirs}, []string{"101"}},
		{"the same event sent to two partners", shape{drill: sharedTables}, []row{a, a.ofAnotherPartner()}, []row{a.ofAnotherPartner()}, []string{"101"}},
		{"a TTL that is years away", shape{engines: sides[string]{Receiver: "MergeTree ORDER BY occurred_at TTL occurred_at + INTERVAL 30 YEAR"}}, []row{a}, nil, []string{"101"}},
		{"the only purchase on a click that is the sorting key", shape{engines: sides[string]{Receiver: "ReplacingMergeTree ORDER BY click_id"}}, []row{a}, nil, []string{"101"}},
		{"a table ordered by ID", shape{engines: sides[string]{"MergeTree ORDER BY event_id", "ReplacingMergeTree ORDER BY event_id"}}, []row{a}, nil, []string{"101"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			g := newShapedRig(t, c.shape, c.sent, c.received)
			r, _ := g.drillAndSend()
			r.finds(findings{Missing: len(c.lost)})
			equal(t, "sent again", g.askedIDs(), c.lost)
		})
	}
}

func TestAnEventOutsideTheFilterIsUnproven(t *testing.T) {
	t.Parallel()
	a, b := sale("a", noon), sale("b", noon)
	g := newShapedRig(t, shape{drill: sharedTables}, []row{a, b}, []row{a.ofAnotherPartner(), b.under("their-own-id").ofAnotherPartner()})
	r, export := g.drillAndSend()
	rep := r.finds(findings{Unproven: 2})
	equal(t, "reasons", lines[unprovenLine](r, "unproven.jsonl"), []unprovenLine{{"a", "outside_filter"}, {"b", "outside_filter"}})
	equal(t, "missing.jsonl", r.ids("missing.jsonl"), nil)
	equal(t, "at stake", rep.Impact["USD"], money{"unproven": "2000"})
	equal(t, "the ledger's class", fmt.Sprintf("%d %s %d", len(rep.Ledger.Lines), rep.Ledger.Lines[0].Class, rep.Ledger.Lines[0].Sender.Rows), "1 unproven 2")

	shown := r.output() + string(r.file("report.html")) + g.trace(g.drill, "a").output() + g.trace(g.drill, "b", "--json").output() +
		g.begin("redeliver", export, "--list").wait().output()
	for _, theirs := range []string{"rival-partner", "their-own-id"} {
		if strings.Contains(shown, theirs) {
			t.Errorf("%q, from outside the filter, is shown", theirs)
		}
	}

	equal(t, "sent by default", g.askedIDs(), nil)
	g.verify(export).gives("not_repaired", resendDispositions{"a": "unproven", "b": "unproven"})
	g.redeliver(export, "--send", "--release", "unproven").gives("done", resendDispositions{"a": "delivered", "b": "delivered"})
}

type unprovenLine struct {
	ID     string `json:"event_id"`
	Reason string
}

func TestADeletedEventIsUnproven(t *testing.T) {
	t.Parallel()
	a := sale("a", noon)
	g := newShapedRig(t, shape{}, []row{a, sale("lost", noon)}, nil)
	g.Exec("RENAME TABLE received TO plain")
	g.execf("CREATE TABLE received (%s, is_deleted UInt8) ENGINE = ReplacingMergeTree(recorded_at, is_deleted) ORDER BY event_id", standard.columns())
	g.Exec("SYSTEM STOP MERGES received")
	g.Exec("INSERT INTO received SELECT *, 0 FROM plain UNION ALL SELECT *, 0 FROM sent WHERE event_id = 'a'")
	g.Exec("INSERT INTO received SELECT * REPLACE (recorded_at + 60 AS recorded_at), 1 FROM sent WHERE event_id = 'a'")

	r, export := g.drillAndSend()
	r.finds(findings{Missing: 1, Unproven: 1})
	equal(t, "unproven.jsonl", lines[unprovenLine](r, "unproven.jsonl"), []unprovenLine{{"a", "deleted"}})

	// The export still knows, once the rows are gone.
	g.Exec("TRUNCATE TABLE received")
	g.Exec("INSERT INTO received SELECT *, 0 FROM plain")
	g.redeliver(export, "--send").gives("incomplete", resendDispositions{"a": "unproven", "lost": "already_sent"})
	equal(t, "sent again", g.askedIDs(), []string{"lost"})
}

func TestRedeliverLooksThroughTheWholeTable(t *testing.T) {
	t.Parallel()
	rows := resendSales("old", "rekeyed", "lost")
	g := newShapedRig(t, shape{}, rows, []row{rows[0].later(-400 * oneDay), rows[1].under("new").later(-400 * oneDay)})
	export := g.export(drill{})
	g.redeliver(export, "--send").gives("done", resendDispositions{"old": "arrived", "rekeyed": "twin", "lost": "delivered"})
}

func TestOfTwoLostRetriesOneIsSent(t *testing.T) {
	t.Parallel()
	a := sale("a", noon)
	g := newShapedRig(t, shape{}, []row{a, a.under("again").later(time.Hour)}, nil)
	g.redeliver(g.export(drill{}), "--send").gives("incomplete", resendDispositions{"a": "delivered", "again": "retry"})
}

func TestLookUpUsesAnIndexOnTheID(t *testing.T) {
	t.Parallel()
	for name, engine := range map[string]string{
		"primary key": ") ENGINE = MergeTree ORDER BY event_id",
		"skip index":  ", INDEX by_id event_id TYPE bloom_filter(0.001) GRANULARITY 1) ENGINE = MergeTree ORDER BY occurred_at",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const rows = 40_000
			w := newWarehouse(t)
			for table, amount := range map[string]string{"sent": "100", "received": "if(number = 20500, 99, 100)"} {
				w.execf("CREATE TABLE %s (event_id String, occurred_at DateTime('UTC'), amount_minor Int64 %s SETTINGS index_granularity = 128", table, engine)
				w.execf("INSERT INTO %s SELECT hex(MD5(toString(number))), %d + intDiv(number * 86400, 1000), %s FROM numbers(%d)", table, day.Add(-20*oneDay).Unix(), amount, rows)
			}
			var read int
			for _, s := range w.drill(drill{}).finds(findings{Changed: 1}).Trail {
				if s.Task == "look_up" && s.Examined > 0 {
					read += s.RowsRead
				}
			}
			if read == 0 || read > rows/20 {
				t.Errorf("the look-up of one ID read %d rows of tables that hold %d each", read, rows)
			}
		})
	}
}

func TestAFilterThatKeepsBadRowsFromAnExpression(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.pair(resendSales("1", "2"), []row{sale("1", noon), sale("junk", noon).ofAnotherPartner()})
	withID := func(sql string) drill {
		mapping := fmt.Sprintf(`where: "campaign = 'spring'", columns: {event_id: %q}`, sql)
		return drill{sender: mapping, receiver: mapping}
	}
	w.drill(withID("toUInt64(event_id)")).finds(findings{Missing: 1})

	// Where no form of the SQL can read those rows, they may hold anything.
	rep := w.drill(withID("intDiv(toUInt64OrZero(event_id), length(event_id) = 1)")).finds(findings{Unproven: 1})
	mentions(t, strings.Join(rep.Warnings, " "), "outside its where could not be read")
}

func TestPlaceholderIDs(t *testing.T) {
	t.Parallel()
	for id, n := range map[string]int{"0": 8_000, "{txid}": 41_000, "no-such-id": 41_000} {
		t.Run(id, func(t *testing.T) {
			t.Parallel()
			w := newWarehouse(t)
			w.busyDay(n+2, sides[string]{"1", "0"})
			w.execf("INSERT INTO received SELECT * REPLACE (if(click_id = 'c0', event_id, %s) AS event_id) FROM sent WHERE click_id != 'c1' SETTINGS prefer_column_name_to_alias = 1", quote(id))
			r := w.drill(drill{})
			rep := r.finds(findings{Missing: 1, Rekeyed: n, Unkeyed: n})
			mentions(t, strings.Join(rep.Warnings, " "), fmt.Sprintf("%q", id))
			mentions(t, r.stdout.String(), "id_lost")
		})
	}
}
