package planner

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/digest/digestfile"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata")

const someUUID = "0190A1B2-c3d4-7e5f-8a9b-0c1d2e3f4a5b"

var (
	someKeys = []uint64{7, 11}
	someIDs  = []string{"a|1", "it's|2"}
	daySpans = []recon.Window{oneDay}
)

// goldenFile collects queries, and compares them with testdata when the test ends.
type goldenFile struct {
	t    *testing.T
	text strings.Builder
}

func newGoldenFile(t *testing.T, name string) *goldenFile {
	g := &goldenFile{t: t}
	t.Cleanup(func() { g.compare(filepath.Join("testdata", name+".sql")) })
	return g
}

func (g *goldenFile) comment(format string, args ...any) {
	fmt.Fprintf(&g.text, "-- "+format+"\n", args...)
}

// add writes down everything that goes to the server.
func (g *goldenFile) add(name string, q Statement) {
	g.comment("%s: task=%s side=%s spread=%t no_projections=%t", name, q.Task, q.Side, q.Spread, q.NoProjections)
	for _, p := range q.Params {
		switch {
		case p.IsQueryID:
			g.comment("%s = the query's ID", p.Name)
		case p.IsText:
			g.comment("%s = %q", p.Name, p.Text)
		default:
			g.comment("%s = %d", p.Name, p.Number)
		}
	}
	for _, table := range q.Tables {
		rows, _ := table.literal()
		g.comment("%s = %s", table.Name, rows)
	}
	fmt.Fprintf(&g.text, "%s;\n\n", q.SQL)
}

func (g *goldenFile) compare(path string) {
	if *update {
		if err := os.WriteFile(path, []byte(g.text.String()), 0o600); err != nil {
			g.t.Fatal(err)
		}
	}
	stored, err := os.ReadFile(path)
	if err != nil {
		g.t.Fatal(err)
	}
	got, want := strings.Split(g.text.String()+"(end)", "\n"), strings.Split(string(stored)+"(end)", "\n")
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			g.t.Fatalf("%s:%d differs; if that is meant, run the test with -update\n got: %s\nwant: %s", path, i+1, got[i], want[i])
		}
	}
}

func TestGoldenDrill(t *testing.T) {
	g, p, view := newGoldenFile(t, "drill"), pairFixture{}.mustPlan(t), dayView()
	const side = recon.Sender
	whole, cells := Scope{View: view}, recon.Roles{recon.EventType, recon.Geo}
	segment := recon.Segment{Hour: 3, Values: recon.NewValues(cells, "sale", "DE")}
	narrowed := Scope{View: view, Hours: []recon.Hour{3, 4, 9}, Dimensions: cells, Segments: []recon.Segment{segment}, Slice: Slice{1, 4}}
	filtered := dayView()
	filtered.Only = []recon.Filter{{Dimension: recon.Geo, Values: []string{"DE", "FR"}}}
	scattered := Scope{View: dayView()}
	scattered.View.Grid.End = dayStart.Add(100 * time.Hour)
	for hour := range recon.Hour(maxSpans + 1) {
		scattered.Hours = append(scattered.Hours, 2*hour)
	}
	bins := recon.Bins{Start: dayStart, Step: time.Minute, Count: 90}

	g.add("null times", p.CountNullTimes(side).Statement)
	g.add("cardinality", p.EstimateCardinality(side, view).Statement)
	g.add("delay", p.Delay(side, view).Statement)
	g.add("latest stored", p.LatestStored(side, view).Statement)
	g.add("stored rows", p.CountStored(recon.TaskSeek, side, oneDay).Statement)
	g.add("daily delay", p.DailyDelay(oneDay, Sample{OneIn: 8}).Statement)
	twoHours := recon.Window{Start: dayStart, End: dayStart.Add(2 * time.Hour)}
	g.add("receiver's writes", p.ReceiverWrites(twoHours, Sample{OneIn: 8, ByTime: true}).Statement)
	g.add("sender's writes", p.SenderWrites(twoHours, Sample{OneIn: 8, ByTime: true}, someKeys).Statement)
	g.add("totals", p.Totals(side, whole, recon.Roles{recon.EventType, recon.StatusVersion}).Statement)
	g.add("totals of scattered hours", p.Totals(side, scattered, nil).Statement)
	g.add("rows with no ID", p.Unkeyed(side, Scope{View: filtered}).Statement)
	g.add("cells", p.Segments(side, recon.TaskCells, whole, p.Dimensions(recon.RungCells), 100).Statement)
	g.add("sources", p.Segments(side, recon.TaskSources, narrowed, p.Dimensions(recon.RungSources), 100).Statement)
	g.add("distinct keys", p.DistinctKeys(side, Scope{View: view}, OfIDs).Statement)
	g.add("repeats", p.Repeats(side, whole).Statement)
	g.add("differing buckets", p.DifferingBuckets(whole).Statement)
	g.add("anti-join by ID", p.AntiJoinByID(whole, []uint16{7, 65535}).Statement)
	g.add("anti-join by version", p.AntiJoinByVersion(whole, side, someKeys).Statement)
	g.add("anti-join", p.AntiJoin(narrowed).Statement)
	g.add("anti-join of current states", p.AntiJoinCurrent(whole, someKeys).Statement)
	g.add("IDs of keys", p.IDsOfKeys(side, view, someKeys).Statement)
	g.add("look-up", p.LookUp(side, filtered, LookUpKeys{Keys: someKeys}).Statement)
	g.add("frequent IDs set aside", p.WithPlaceholders(someKeys).DistinctKeys(side, whole, OfVersions).Statement)
	g.add("search inside the filter", p.StoredRows(Search{Side: side, Keys: matchKeys(), PerKey: 3, Filtered: true}).Statement)
	g.add("visible keys", p.VisibleKeys(oneDay, someIDs).Statement)
	g.add("rows by segment", p.CountBySegment(whole, recon.Roles{recon.Campaign}, []string{"spring"}, 100).Statement)
	g.add("rows by bin", p.CountByBin(view, bins, []recon.Selection{{Dimensions: cells, Values: segment.Values}}).Statement)
	g.add("any row received", p.HasReceiverRow(view, dayStart, time.Hour).Statement)
	g.add("statuses of rows", p.CountByStatus(whole, true, 20).Statement)
	g.add("statuses of events", p.CountByStatus(whole, false, 20).Statement)
	watched := []report.Segment{report.Segment(segment.Values), report.SegmentOf(map[recon.Role]string{recon.Campaign: "spr\xffing"})}
	g.add("events", p.CountEvents(side, Scope{View: view, Slice: Slice{1, 4}}, nil).Statement)
	g.add("events in segments", p.CountEvents(side, whole, watched).Statement)
	g.add("rows with no ID in segments", p.CountRows(side, whole, watched, true).Statement)
	g.add("recount", p.Recount(side, whole, someKeys).Statement)
	g.add("IDs by the hour", p.CountHourlyIDs(side, whole).Statement)
	g.add("related rows", p.Related(Search{Side: side, Keys: matchKeys()}, nil, []recon.Window{oneDay}, view.Grid).Statement)
	g.add("extent", p.Extent(side).Statement)
	g.add("some times", p.SampleTimes(oneDay, 100).Statement)
	g.add("times of keys", p.TimesOf(someKeys, oneDay).Statement)
}

func matchKeys() *KeySet {
	keys := &KeySet{}
	keys.Add(recon.MatchKeys{recon.ByClick: 5, recon.ByContent: 6}, recon.ByPayload, recon.ByClick, recon.ByContent)
	return keys
}

func TestGoldenTwoServers(t *testing.T) {
	g, p, scope := newGoldenFile(t, "two_servers"), pairFixture{}.mustPlan(t), Scope{View: dayView()}
	history := RemoteJoin{Scope: scope, From: recon.Receiver}
	current := RemoteJoin{Scope: scope, From: recon.Sender, Current: true, Repeated: someKeys}
	g.add("hash probe", HashProbe().Statement)
	g.add("keys to send", p.ReadKeyBatch(history).Statement)
	g.add("states to send", p.ReadKeyBatch(current).Statement)
	g.add("anti-join", p.RemoteAntiJoin(history, KeyBatch{{1, 2}, {3, 4}}).Statement)
	g.add("anti-join with no keys", p.RemoteAntiJoin(history, KeyBatch{{}, {}}).Statement)
	g.add("anti-join of states", p.RemoteAntiJoin(current, KeyBatch{{1}, {2}, {3}, {4}, {5}}).Statement)
	g.add("superseded", p.Superseded(recon.Sender, scope, SettledEvents{Keys: someKeys, Hours: []int32{1, 2}}).Statement)
}

func TestGoldenLogTraceAndResend(t *testing.T) {
	g, p, view := newGoldenFile(t, "log_trace_resend"), pairFixture{}.mustPlan(t), dayView()
	if err := p.AddLog(config.Side{}, logFixture.schema(recon.DeliveryLog)); err != nil {
		t.Fatal(err)
	}
	bins := recon.Bins{Start: dayStart, Step: time.Minute, Count: 90}
	g.add("attempts", p.Attempts(dayStart, someKeys).Statement)
	g.add("log's activity", p.Activity(recon.DeliveryLog, view, bins).Statement)
	g.add("sender's activity", p.Activity(recon.Sender, view, bins).Statement)
	g.add("delivered keys", p.SampleDeliveredKeys(view).Statement)
	g.add("attempts counted", p.CountAttempts(dayStart, someKeys).Statement)
	g.add("log sampled", p.CountAttemptsInSpans(daySpans, someKeys).Statement)
	g.add("trace of a click", p.TraceClick(recon.Sender, recon.Window{}, someUUID).Statement)
	g.add("trace with no ID", p.TraceUnkeyed(oneDay, matchKeys()).Statement)
	g.add("trace of attempts", p.TraceAttempts(oneDay, someIDs).Statement)
	g.add("trace of later attempts", p.TraceAttempts(recon.Window{Start: dayStart}, someIDs).Statement)
	g.add("sent now", p.SentNow(oneDay, someIDs, []recon.SQL{"lower(geo) -- why"}).Statement)
	g.add("received now", p.ReceivedNow(recon.Window{}, someIDs).Statement)
	g.add("newest", p.Newest(p.OpenEndedView(oneDay), oneDay.End).Statement)
	g.add("sent during", p.CountSentDuring(view, oneDay).Statement)
}

func TestGoldenSetup(t *testing.T) {
	g, p := newGoldenFile(t, "setup"), pairFixture{}.mustPlan(t)
	const side = recon.Sender
	table := p.SenderTable()
	g.add("tables", TableInfo(TablePattern{Database: "dwh", NameRegexp: "^a"}).Statement)
	g.add("table names", TableNames().Statement)
	g.add("columns", Columns(table).Statement)
	g.add("describe", Describe(table, "a + 1"))
	g.add("digits", Digits(table, "ts").Statement)
	g.add("estimate", Estimate(p.Scan(side, oneDay)).Statement)
	g.add("sample's counts", p.SampleStats(side, daySpans, 100).Statement)
	g.add("sample of null times", p.SampleNullTimes(side, 100).Statement)
	g.add("sample", p.SampleRows(side, daySpans, 100).Statement)
	g.add("keys by status", p.KeysByStatus(side, daySpans).Statement)
	g.add("rows by loose key", p.RowsByLooseKey(side, daySpans, someKeys, 100, "partner", "from").Statement)
	g.add("keys by column", p.CountKeysByColumn(side, daySpans, []string{"txid", "order id"}, someKeys).Statement)
}

func TestGoldenDigests(t *testing.T) {
	view := dayView()
	scope, selection := Scope{View: view}, HashSelection{Bits: 8, Blocks: []uint64{3}, Hashes: someKeys}
	keyed := func(f pairFixture, format digestfile.Format) *Plan {
		p := f.mustPlan(t)
		if format == digestfile.Format1 {
			p.KeepAllDigits()
		}
		p.UseKey([2]uint64{1, 2}, 3, format)
		return p
	}
	g := newGoldenFile(t, "digests")
	p := keyed(pairFixture{only: recon.Sender}, 2)
	g.add("probe", p.KeyedHashProbe().Statement)
	g.add("some IDs", p.SampleIDs(view).Statement)
	g.add("rows", p.CountWindow(view).Statement)
	g.add("blocks", p.Blocks(scope, false).Statement)
	g.add("blocks with histories", p.Blocks(scope, true).Statement)
	g.add("sketch of clicks", p.ClickSketch(scope, 64).Statement)
	g.add("sketch of payloads", p.PayloadSketch(scope, 64).Statement)
	g.add("sender's hashes", p.SenderHashes(view, selection).Statement)
	g.add("sender's keys", p.SenderKeys(view, someKeys).Statement)
	for _, format := range []digestfile.Format{digestfile.Format1, 2} {
		receiver := fixture{types: types{"event_id": "UUID", "status_version": "", "payload_hash": "", "amount_minor": "Float64"}}
		p = keyed(pairFixture{only: recon.Receiver, receiver: receiver}, format)
		g.comment("format %d", format)
		g.add("receiver's blocks", p.Blocks(scope, true).Statement)
		g.add("receiver's hashes", p.ReceiverHashes(view, selection, format).Statement)
		g.add("receiver's rows", p.ListStoredRows(view, false, false).Statement)
	}
}

// Each schema gets the queries whose text depends on it most.
func TestGoldenSchemas(t *testing.T) {
	const replacing, aView = "ReplacingMergeTree", "SELECT *, toUInt64(raw) AS n FROM dwh.receiver AS r WHERE geo != ''"
	composite := fixture{Side: mapping(recon.EventID, "click_id", "sender_id"), key: "sender_id, click_id"}
	for name, f := range map[string]pairFixture{
		"uuid_and_text": {receiver: fixture{key: "event_id", types: types{"event_id": "Nullable(UUID)", "click_id": "UUID", "occurred_at": "Nullable(DateTime64(6))"}}},
		"integers": {
			sender:   fixture{types: types{"event_id": "UInt32", "status_version": "UInt64", "amount_minor": "Nullable(Int32)"}},
			receiver: fixture{key: "event_id", types: types{"event_id": "Int64", "status_version": "Int8"}},
		},
		"composite_key": {sender: composite, receiver: composite},
		"floats": {
			sender:   fixture{types: types{"amount_minor": "", "amount": "Float64"}},
			receiver: fixture{Side: config.Side{Exponents: recon.Exponents{"USD": 3}}, types: types{"amount_minor": "", "amount": "Nullable(String)"}},
		},
		"few_roles": {
			sender:   fixture{types: types{"status_version": "DateTime64(3)", "amount_minor": "", "amount": "Decimal(18, 4)", "currency": ""}},
			receiver: fixture{types: types{"status_version": "", "amount_minor": "", "currency": "", "recorded_at": "", "click_id": "", "event_id": "FixedString(4)"}},
			ignore:   recon.Roles{recon.AmountMinor, recon.OccurredAt},
		},
		"statuses": {receiver: fixture{Side: config.Side{Statuses: []recon.StatusWord{{From: "OK", To: "approved"}, {From: "отказ", To: "rejected"}}}}},
		"where": {receiver: fixture{
			Side:  config.Side{Where: "occurred > '2020-01-01' OR raw != ''", Columns: map[recon.Role][]recon.SQL{recon.EventID: {"toUInt64(raw)"}, recon.OccurredAt: {"toDateTime(occurred)"}}},
			types: types{"raw": "String", "occurred": "DateTime64(3)"}, expressions: types{"toUInt64(raw)": "UInt64", "toDateTime(occurred)": "DateTime"},
			key: "occurred", rights: Rights{Masked: true, NoConditionCache: true},
		}},
		"final":           {receiver: fixture{engine: replacing, key: "event_id"}},
		"final_by_click":  {receiver: fixture{engine: replacing, key: "click_id"}},
		"final_by_row_id": {receiver: fixture{engine: replacing, key: "occurred_at, n", types: types{"n": "UInt64"}}},
		"view":            {receiver: fixture{engine: replacing, key: "event_id", types: types{"raw": "String"}, path: viewOf(aView)}},
		"grouping_view": {receiver: fixture{
			Side: config.Side{Final: new(true)}, engine: replacing, types: types{"at": "DateTime64(3)"},
			path: viewOf("SELECT any(toDateTime(at)) AS occurred_at FROM dwh.receiver GROUP BY event_id"),
		}},
		"view_of_a_time": {receiver: fixture{
			types: types{"at": "DateTime64(3)"}, path: viewOf("SELECT toDateTime(at) AS occurred_at FROM dwh.receiver"),
			edit: func(s *Schema) { delete(s.Columns, "at") },
		}},
		"distributed": {receiver: fixture{engine: replacing, path: []Definition{{Name: TableName{Database: "dwh", Name: "all"}, Engine: "Distributed"}}}},
		"projection": {receiver: fixture{
			elements: ", PROJECTION p (SELECT geo, count() GROUP BY geo)", edit: func(s *Schema) { s.Behind[0].MasksUnderProjection = true },
		}},
	} {
		t.Run(name, func(t *testing.T) { addSchemaQueries(newGoldenFile(t, "schema_"+name), f.mustPlan(t)) })
	}
}

func addSchemaQueries(g *goldenFile, p *Plan) {
	const side = recon.Receiver
	view, schema := dayView(), p.Schema(side)
	view.Cutoffs.Receiver.Hides = p.CanCutOff(side)
	scope := Scope{View: view}
	g.comment("mode=%s compared=[%s] not_compared=[%s] hashes=%q", p.Rules.Mode, p.Rules.Compared, p.NotCompared, p.HashKinds())
	g.comment("same_versions=%t filter=%t merges_across_filter=%t keeps_states=%t", p.SameVersions(), p.HasFilter(side), p.MergesAcrossFilter(), p.KeepsStates(side))
	g.comment("notes=%q warnings=%q", p.Notes, p.Warnings)
	g.add("null times", p.CountNullTimes(side).Statement)
	g.add("anti-join", p.AntiJoinCurrent(scope, nil).Statement)
	g.add("look-up", p.LookUp(side, view, LookUpKeys{Keys: someKeys, IDs: someIDs}).Statement)
	g.add("search", p.StoredRows(Search{Side: side, Span: oneDay, Keys: matchKeys(), PerKey: 3}).Statement)
	g.add("trace", p.TraceIDs(side, oneDay, []string{"12", "a|1", someUUID}).Statement)
	if q, needed := p.AmbiguousHistories(scope); needed {
		g.add("doubtful histories", q.Statement)
	}
	if q, needed := schema.Behind[0].SharedRowIDs(schema); needed {
		g.add("shared row IDs", q.Statement)
	}
	if q, needed := schema.Behind[0].InvalidTimes(schema); needed {
		g.add("times out of range", q.Statement)
	}
	if p.MapsStatuses(side) {
		g.add("unmapped statuses", p.Unmapped(side, view).Statement)
	}
	if len(schema.Views) > 0 {
		g.add("view probe", schema.ViewProbe("geo = 'DE'").Statement)
	}
}

func TestGoldenRetention(t *testing.T) {
	g := newGoldenFile(t, "retention")
	for _, receiver := range []fixture{
		{types: types{"day": "Date"}, clauses: "PARTITION BY toDate(occurred_at) TTL day + toIntervalDay(30), recorded_at + toIntervalDay(9)"},
		{key: "geo, occurred_at", clauses: "TTL occurred_at + toIntervalDay(sender_id)", elements: ", PROJECTION p (SELECT count())"},
	} {
		p := pairFixture{receiver: receiver}.mustPlan(t)
		for _, rule := range p.TTLs(recon.Receiver) {
			g.comment("TTL %s of %s: adds_time=%t", rule, rule.Table(), rule.AddsTime())
			g.add("lead", rule.Lead(rule.Inputs[0], oneDay).Statement)
			g.add("due", rule.Due(oneDay, time.Hour, []time.Duration{time.Minute}).Statement)
		}
		masks := p.UnreadMasks()[0]
		g.add("rows stored", masks.Stored().Statement)
		g.add("rows visible", masks.Shown().Statement)
		for _, q := range masks.PartsStored() {
			g.add("parts stored", q.Statement)
		}
		g.add("parts visible", masks.PartsShown().Statement)
		if q, needed := masks.Runs([]string{"all_1_1_0_2"}, 10); needed {
			g.add("runs", q.Statement)
		}
	}
}

func TestGoldenReplicas(t *testing.T) {
	g := newGoldenFile(t, "replicas")
	p := pairFixture{receiver: fixture{edit: func(s *Schema) {
		s.Replicas = Replicas{Shared: true, Tables: []Replica{{Table: s.Table}, {Table: TableName{Name: "local"}, Cluster: "main"}}}
	}}}.mustPlan(t)
	g.add("guarded query", p.CountNullTimes(recon.Receiver).Statement)
	g.add("replica probe", p.Schema(recon.Receiver).ReplicaProbe(recon.Receiver).Statement)
	g.add("Keeper's uptime", KeeperUptime().Statement)
	g.add("Keeper probe", KeeperProbe().Statement)
}
