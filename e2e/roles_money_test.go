package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"whrecon/internal/source/engine"
)

const ownRoles = "custom_roles: [{name: revenue, kind: money}, {name: key, kind: dimension}, {name: goal, kind: text}]"

type ownSum struct {
	Rows        int
	AmountMinor map[string]string            `json:"amount_minor"`
	CustomMinor map[string]map[string]string `json:"custom_minor"`
}

// ownReport is what a report says of the pair's own columns and its tolerance.
type ownReport struct {
	Uncompared    []string       `json:"uncompared_columns"`
	ChangedFields map[string]int `json:"changed_fields"`
	Totals        sides[ownSum]
	Impact        map[string]map[string]string
	CustomImpact  map[string]map[string]map[string]string `json:"custom_impact"`
	Ledger        struct {
		Leftovers sides[ownSum]
		Tolerated *ownSum `json:"within_tolerance"`
	}
}

// revenueTables gives the sender two versions of 100 events and the receiver only the last. Each has a
// revenue of 20 EUR or, from e90 on, 500 JPY, which the receiver keeps as a float under another name.
func revenueTables(sender, receiver *warehouse) {
	const common = `concat('e', toString(number)) AS event_id, toDateTime(%d + number * 600, 'UTC') AS occurred_at,
		if(number < 90, 'EUR', 'JPY') AS currency, 'deposit' AS goal, 'x' AS note, if(number < 90, 20, 500) AS whole`
	sender.execf(`CREATE TABLE sent ENGINE = MergeTree ORDER BY occurred_at AS SELECT * EXCEPT whole FROM (SELECT `+common+`,
		arrayJoin([1, 2]) AS status_version, 1000 AS amount_minor, toDecimal64(whole, 2) AS revenue, 'a' AS key FROM numbers(100))`, day.Unix())
	receiver.execf(`CREATE TABLE received ENGINE = MergeTree ORDER BY occurred_at AS SELECT * EXCEPT whole FROM (SELECT `+common+`,
		toInt32(2) AS status_version, if(number = 2, 999, 1000) AS amount_minor, if(number = 5, 'b', 'a') AS key,
		transform(number, [1, 2, 4, 5, 90], [18, 20.01, 20.011, 19.99, 450], toFloat64(whole)) AS income
		FROM (SELECT arrayJoin(arrayConcat(range(1, 100), [3])) AS number))`, day.Unix())
}

var revenueDrill = drill{pair: ownRoles + ", tolerance: 0.01, compare: current", receiver: "columns: {revenue: income}"}

func checkRevenue(r *result) {
	t := r.t
	t.Helper()
	r.finds(findings{Missing: 1, Duplicate: 1, Changed: 4})
	rep := decode[ownReport](t, r.stdout.Bytes())
	equal(t, "uncompared columns", rep.Uncompared, []string{"note"})
	equal(t, "changed fields", rep.ChangedFields, map[string]int{"revenue": 3, "key": 1})
	equal(t, "the sender's revenue", rep.Totals.Sender.CustomMinor["revenue"], map[string]string{"EUR": "360000", "JPY": "10000"})
	equal(t, "the receiver's revenue", rep.Totals.Receiver.CustomMinor["revenue"], map[string]string{"EUR": "179801.1", "JPY": "4950"})
	equal(t, "revenue only at the sender", rep.Ledger.Leftovers.Sender.CustomMinor["revenue"], map[string]string{"EUR": "190000", "JPY": "5500"})
	equal(t, "revenue only at the receiver", rep.Ledger.Leftovers.Receiver.CustomMinor["revenue"], map[string]string{"EUR": "9801.1", "JPY": "450"})
	euros := rep.CustomImpact["revenue"]["EUR"]
	equal(t, "revenue at stake", []string{euros["missing"], euros["duplicate"], euros["changed"], rep.CustomImpact["revenue"]["JPY"]["changed"]},
		[]string{"2000", "2000", "-198.9", "-50"})
	equal(t, "changed amount", rep.Impact["EUR"]["changed"], "0")
	equal(t, "within the tolerance", rep.Ledger.Tolerated,
		&ownSum{1, map[string]string{"EUR": "-1"}, map[string]map[string]string{"revenue": {"EUR": "1"}}})
	mentions(t, string(r.file("changed.jsonl")), `"fields":["revenue"],"sender":{"revenue":"20"},"receiver":{"revenue":"18"}`, `"fields":["key"],`)
	mentions(t, string(r.file("missing.jsonl")), `"revenue":"20","key":"a","goal":"deposit"`)
	mentions(t, string(r.file("report.html")), "revenue JPY", "revenue -1.989 EUR", "Within tolerance, as received", "not compared: note.")
}

func TestCustomMoneyAndTolerance(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	revenueTables(w, w)
	d := revenueDrill
	d.out = filepath.Join(t.TempDir(), "export")
	checkRevenue(w.drill(d))

	text := revenueDrill
	text.text, text.args = true, []string{"--only", "key=a"}
	mentions(t, w.drill(text).exits(exitDiffers).output(), "only key=a", "revenue 20.00 EUR", "0.01 net within tolerance", "-0.01 EUR", "revenue +0.01 EUR", "not compared: note.")
	mentions(t, w.trace(d, "e1").output(), "key a", "≠ revenue 18.00 EUR, but the sender has 20.00 EUR")
	mentions(t, w.trace(d, "e2").output(), "within the tolerance of 0.01")

	w.drill(drill{pair: ownRoles}).fails(exitUsage, "receiver.columns.revenue", "custom_roles", "ignore")
	ignored := w.drill(drill{pair: ownRoles + ", compare: current", args: []string{"--ignore", "revenue,key"}})
	ignored.finds(findings{Missing: 1, Duplicate: 1, Changed: 1})
	equal(t, "uncompared columns", decode[ownReport](t, ignored.stdout.Bytes()).Uncompared, []string{"key", "note"})

	// A recent row shows that the receiver's table is still being loaded.
	w.execf("INSERT INTO received (event_id, occurred_at) VALUES ('pulse', %d)", longPast.Unix()-60)
	sent := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { sent <- r.URL.RawQuery }))
	defer server.Close()
	d.dsn, d.pair = w.ReaderDSN, d.pair+fmt.Sprintf(", redeliver: {url: %q}", server.URL+"/?id={event_id}&sum={revenue}&k={key}&g={goal}")
	config := filepath.Join(t.TempDir(), "whrecon.yaml")
	must(t, os.WriteFile(config, []byte(d.config(w.Name)+"store: store\n"), 0o600))
	start(t, nil, "redeliver", d.out, "--config", config, "--now", longPast.Format(time.RFC3339), "--send").wait().exits(exitMatch)
	equal(t, "requests", len(sent), 1)
	equal(t, "request", <-sent, "id=e0&sum=20.00&k=a&g=deposit")
}

func TestCustomMoneyAcrossServers(t *testing.T) {
	t.Parallel()
	s := newServers(t)
	revenueTables(s.sender, s.receiver)
	checkRevenue(s.drill(revenueDrill, ""))
}

func TestCustomRolesInDigests(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	revenueTables(w, w)
	sender, receiver := w.parties()
	sender.pair, sender.keys = ownRoles+", compare: current, tolerance: 0.01", `where: "event_id IN ('e5', 'e6')"`
	receiver.pair = "custom_roles: [{name: goal, kind: text}, {name: key, kind: dimension}, {name: revenue, kind: money}], compare: current, tolerance: 0.01"
	digest := sender.digest()
	compare := func(columns string) *result {
		receiver.keys = sender.keys + ", columns: {key: \"'a'\", " + columns + "}"
		return receiver.run("", "compare", digest)
	}
	equal(t, "verdict on equal rows", compare("revenue: '20.0'").digestReport().Verdict, "match")
	near := compare("revenue: income").digestReport()
	equal(t, "verdict on a difference within the tolerance", near.Verdict, "differs")
	mentions(t, fmt.Sprint(near.Warnings), "tolerance of 0.01 does not apply")

	receiver.pair = "custom_roles: [{name: goal, kind: text}, {name: key, kind: dimension}, {name: revenue, kind: text}], compare: current"
	compare("revenue: income").fails(exitUsage, "the same kind")
}

func TestCustomRolesInFiles(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	for name, text := range map[string]string{
		"ours.csv": "event_id,occurred_at,currency,revenue,key,goal,Sub ID\n" +
			"a,2025-03-10 10:00:00,EUR,1200.50,x,g,1\nb,2025-03-10 11:00:00,EUR,-10,x,g,2\nc,2025-03-10 12:00:00,EUR,,x,g,3\n",
		"theirs.csv": "event_id;occurred_at;currency;Gross;Fee;Key;Goal;sub_id\n" +
			"a;2025-03-10 10:00:00;EUR;1.201,00;0,50;x;g;1\nb;2025-03-10 11:00:00;EUR;-9,00;0;x;h;2\nc;2025-03-10 12:00:00;EUR;0;0;x;g;3\n",
		"whrecon.yaml": "pairs: [{name: acme, " + ownRoles + ", tolerance: 0.5, sender: {file: ours.csv}, receiver: {file: theirs.csv, columns: {revenue: Gross - Fee}}}]",
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	cache, err := engine.CacheDir()
	must(t, err)
	r := start(t, []string{"WHRECON_CACHE=" + cache, "WHRECON_ENGINE_LIB=" + os.Getenv("WHRECON_ENGINE_LIB")},
		"drill", "--config", filepath.Join(dir, "whrecon.yaml"), "--day", "2025-03-10", "--json", "--out", filepath.Join(dir, "export")).wait()
	r.export = os.DirFS(filepath.Join(dir, "export"))
	r.finds(findings{Changed: 2})
	rep := decode[ownReport](t, r.stdout.Bytes())
	// No tolerance makes an empty cell equal to 0.
	equal(t, "changed fields", rep.ChangedFields, map[string]int{"revenue": 2, "goal": 1})
	equal(t, "uncompared columns", rep.Uncompared, []string{"Sub ID"})
	equal(t, "the receiver's revenue", rep.Totals.Receiver.CustomMinor["revenue"], map[string]string{"EUR": "119150"})
	mentions(t, string(r.file("changed.csv")), ",-10,-9,,,g,h\n")
}

func TestCustomMoneyWithTheOldAnalyzerOverHTTP(t *testing.T) {
	t.Parallel()
	w := newWarehouseWith(t, profile{"readonly": "1", "enable_analyzer": "0"})
	revenueTables(w, w)
	d := revenueDrill
	d.dsn = w.ReaderHTTPDSN
	checkRevenue(w.drill(d))
}
