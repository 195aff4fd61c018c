package ladder

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/source"
	"whrecon/internal/testenv"
	"whrecon/internal/testenv/tracker"
	"whrecon/internal/trail"
	"whrecon/internal/when"
)

// openMonth takes the keys of a warehouse and a pair in YAML's flow style, and completes the request.
func openMonth(t *testing.T, warehouse, pair, month string, req *Request) exec.Conns {
	t.Helper()
	conf, err := config.Parse(fmt.Appendf(nil, "warehouse: {%s}\npairs:\n  - {name: acme, %s}\n", warehouse, pair))
	must(t, err)
	sides, err := source.Open(t.Context(), conf.Warehouse, conf.Pairs[0])
	must(t, err)
	t.Cleanup(sides.Close)
	req.Pair = sides.Pair
	req.Window, err = when.Month(month, req.Now, req.Pair.Zone)
	must(t, err)
	return sides.Conns
}

// closeMonth also checks what holds for any statement's disputes.
func closeMonth(t *testing.T, warehouse, pair, month string, req Request) (*report.Statement, []*report.Dispute) {
	t.Helper()
	conns := openMonth(t, warehouse, pair, month, &req)
	var disputes []*report.Dispute
	s, err := Statement(t.Context(), conns, req, func(d *report.Dispute) error {
		disputes = append(disputes, d)
		return nil
	})
	must(t, err)

	at := func(d *report.Dispute) time.Time { return cmp.Or(d.States.Sender, d.States.Receiver).OccurredAt }
	if !slices.IsSortedFunc(disputes, func(a, b *report.Dispute) int { return cmp.Or(cmp.Compare(a.Value, b.Value), at(a).Compare(at(b))) }) {
		t.Error("the disputes are not ordered by value and time")
	}
	listed, bridged := tracker.Statement{}, cellsOf(s)
	for _, d := range disputes {
		for _, e := range d.Entries {
			listed.Add(cell(report.LineKey{Value: d.Value, Currency: e.Currency, Status: e.Status}, string(e.Part)), e.Events, e.Minor.IntPart())
		}
	}
	maps.DeleteFunc(bridged, func(c tracker.Cell, _ tracker.Sum) bool { return c.Column == "sender" || c.Column == "receiver" })
	sameCells(t, "the disputes' sums", listed, bridged)
	return s, disputes
}

func cell(line report.LineKey, column string) tracker.Cell {
	return tracker.Cell{Value: line.Value, Currency: line.Currency, Status: line.Status, Column: column}
}

func cellsOf(s *report.Statement) tracker.Statement {
	cells := tracker.Statement{}
	for _, line := range s.Lines {
		cells.Add(cell(line.LineKey, "sender"), line.Sender.Events, line.Sender.Minor.IntPart())
		cells.Add(cell(line.LineKey, "receiver"), line.Receiver.Events, line.Receiver.Minor.IntPart())
		for part, minor := range line.Bridge {
			cells.Add(cell(line.LineKey, string(part)), line.BridgeEvents[part], minor.IntPart())
		}
	}
	return cells
}

func sameCells(t *testing.T, what string, got, want tracker.Statement) {
	t.Helper()
	all := maps.Clone(got)
	maps.Copy(all, want)
	for c := range all {
		if got[c] != want[c] {
			t.Errorf("%s: %+v is %+v, want %+v", what, c, got[c], want[c])
		}
	}
}

// WHRECON_TEST_STATEMENT_SEEDS runs a range of seeds, as in 100-200.
func TestStatementsOfSimulatedTrackers(t *testing.T) {
	t.Parallel()
	var first, last uint64
	_, err := fmt.Sscanf(cmp.Or(os.Getenv("WHRECON_TEST_STATEMENT_SEEDS"), "1-3"), "%d-%d", &first, &last)
	must(t, err)
	for _, seed := range tracker.Seeds(first, last) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			world, err := tracker.NewMonthEnd(seed)
			must(t, err)
			db, c := testenv.ClickHouse(t), world.Config()
			pair := fmt.Sprintf("%s, sender: {table: sent, %s}, receiver: {table: received, %s}", c.Pair, c.Sender, c.Receiver)
			req := Request{Now: world.Now, ShortcutRows: []uint64{0, 20}[seed%2]}
			if world.Only != "" {
				req.Only = []recon.Filter{{Dimension: recon.Geo, Values: []string{world.Only}}}
			}
			t.Logf("%+v\n%s, only %q", world.Shape, pair, world.Only)
			for i, want := range world.LoadStatements(db) {
				s, disputes := closeMonth(t, fmt.Sprintf("dsn: %q", db.ReaderDSN), pair, world.Months[i], req)
				sameCells(t, world.Months[i], withOneSidedIDs(s, disputes), want)
				for c := range want {
					if s.Verdict != report.Differs && !slices.Contains([]string{"sender", "receiver", "amount"}, c.Column) {
						t.Errorf("%s is %s, though it has %+v", world.Months[i], s.Verdict, c)
					}
				}
			}
		})
	}
}

// withOneSidedIDs joins the parts that the simulator's statement does not tell apart.
func withOneSidedIDs(s *report.Statement, disputes []*report.Dispute) tracker.Statement {
	cells := cellsOf(s)
	for _, d := range disputes {
		for _, e := range d.Entries {
			column := tracker.OnlyReceived
			switch {
			case e.Part == report.BridgeMissing, e.Part == report.BridgeUnproven, e.Part == report.BridgeOtherID && e.Events < 0:
				column = tracker.OnlySent
			case e.Part != report.BridgeExtra && e.Part != report.BridgeOtherID:
				continue
			}
			line := report.LineKey{Value: d.Value, Currency: e.Currency, Status: e.Status}
			cells.Add(cell(line, string(e.Part)), -e.Events, -e.Minor.IntPart())
			cells.Add(cell(line, column), e.Events, e.Minor.IntPart())
		}
	}
	return cells
}

// loadMonth takes rows of: ID, time, version, status, amount, currency, campaign, click ID.
func loadMonth(db *testenv.DB, table string, rows ...string) {
	db.Exec("CREATE TABLE " + table + ` (event_id String, occurred_at DateTime('UTC'), status_version UInt8, status LowCardinality(String),
		amount_minor Nullable(Int64), currency LowCardinality(String), campaign LowCardinality(String), click_id String,
		recorded_at DateTime('UTC') DEFAULT if(event_id = 'flying', toDateTime('2025-12-20 00:00:00', 'UTC'), occurred_at)) ENGINE = MergeTree ORDER BY occurred_at`)
	db.Exec("INSERT INTO " + table + " (* EXCEPT recorded_at) VALUES (" + strings.Join(rows, "), (") + ")")
}

func describeDispute(d *report.Dispute) string {
	words := []string{fmt.Sprintf("%s %v:", d.Value, d.Key)}
	for _, e := range d.Entries {
		words = append(words, fmt.Sprintf("%s %s %s %+d %s;", e.Currency, e.Status, e.Part, e.Events, e.Minor))
	}
	return strings.Join(words, " ") + fmt.Sprintf(" sender %t, receiver %t, copies %d, other ID %q", d.States.Sender != nil, d.States.Receiver != nil, d.Copies, d.OtherID)
}

func TestStatementHasEveryPartOnTwoServers(t *testing.T) {
	t.Parallel()
	ours := testenv.ClickHouseWithProfile(t, map[string]string{"readonly": "1", "enable_analyzer": "0"})
	theirs := testenv.OtherClickHouse(t)
	loadMonth(ours, "sent",
		"'october', '2025-10-31', 1, 'hold', 1, 'EUR', 'a', ''", "'october', '2025-11-02', 2, 'paid', 1, 'EUR', 'a', ''",
		"'whole', '2025-11-01', 1, 'hold', 2, 'EUR', 'a', ''", "'whole', '2025-11-02', 2, 'paid', 3, 'EUR', 'a', ''",
		"'lost', '2025-11-02', 1, 'paid', 10, 'EUR', 'a', ''",
		"'doubled', '2025-11-03', 1, 'paid', 20, 'EUR', 'a', ''",
		"'stale', '2025-11-04', 1, 'hold', 30, 'EUR', 'a', ''", "'stale', '2025-12-04', 2, 'paid', 35, 'EUR', 'a', ''",
		"'unpriced', '2025-11-05', 1, 'paid', 40, 'EUR', 'a', ''",
		"'dollars', '2025-11-06', 1, 'paid', 50, 'EUR', 'a', ''",
		"'moved', '2025-11-07', 1, 'paid', 60, 'EUR', 'a', ''",
		"'old', '2025-11-08', 1, 'paid', 70, 'EUR', 'a', 'c1'",
		"'hidden', '2025-11-09', 1, 'paid', 75, 'EUR', 'a', 'c2'",
		"'flying', '2025-11-10', 1, 'paid', 80, 'EUR', 'a', ''",
		"'late', '2025-11-30 23:59:59', 1, 'paid', 90, 'EUR', 'a', ''",
		"'rounded', '2025-11-11', 1, 'paid', 100, 'EUR', 'c', ''",
		"'secret', '2025-11-14', 1, 'paid', 130, 'EUR', 'a', 'c3'")
	loadMonth(theirs, "received",
		"'october', '2025-10-31', 1, 'hold', 1, 'EUR', 'a', ''", "'october', '2025-11-02', 2, 'OK', 1, 'EUR', 'a', ''",
		"'whole', '2025-11-01', 1, 'hold', 2, 'EUR', 'a', ''", "'whole', '2025-11-02', 2, 'OK', 3, 'EUR', 'a', ''",
		"'doubled', '2025-11-03', 1, 'OK', 20, 'EUR', 'a', ''", "'doubled', '2025-11-03', 1, 'OK', 20, 'EUR', 'a', ''",
		"'stale', '2025-11-04', 1, 'hold', 30, 'EUR', 'a', ''",
		"'unpriced', '2025-11-05', 1, 'OK', NULL, 'EUR', 'a', ''",
		"'dollars', '2025-11-06', 1, 'OK', 55, 'USD', 'a', ''",
		"'moved', '2025-11-07', 1, 'OK', 60, 'EUR', 'b', ''",
		"'new', '2025-11-08', 1, 'OK', 70, 'EUR', 'a', 'c1'",
		"'hidden', '2025-11-09', 1, 'OK', 75, 'EUR', 'test', 'c2'",
		"'late', '2025-12-01 00:00:01', 1, 'OK', 90, 'EUR', 'a', ''",
		"'rounded', '2025-11-11', 1, 'OK', 101, 'EUR', 'c', ''",
		"'invented', '2025-11-12', 1, 'OK', 110, 'EUR', 'a', ''",
		"'', '2025-11-13', 1, 'OK', 120, 'EUR', 'a', ''",
		"'theirs', '2025-11-14', 1, 'OK', 130, 'EUR', 'b', 'c3'")
	warehouse := fmt.Sprintf("dsn: %q", ours.ReaderDSN)
	pair := fmt.Sprintf(`split_by: campaign, tolerance: 0.01, sender: {table: sent},
		receiver: {table: received, dsn: %q, where: "campaign != 'test'", statuses: [{from: [OK], to: paid}, {from: [hold], to: hold}]}`, theirs.ReaderDSN)
	pair = strings.ReplaceAll(pair, "\n\t\t", " ")
	req := Request{Now: time.Date(2025, 12, 20, 0, 0, 0, 0, time.UTC)}

	s, disputes := closeMonth(t, warehouse, pair, "2025-11", req)
	var got []string
	for _, d := range disputes {
		got = append(got, describeDispute(d))
	}
	sameLines(t, "disputes", got,
		`a [lost]: EUR paid missing -1 -10; sender true, receiver false, copies 0, other ID ""`,
		`a [doubled]: EUR paid duplicate +1 20; sender true, receiver true, copies 2, other ID ""`,
		`a [stale]: EUR paid status -1 -35; EUR hold status +1 35; EUR hold amount +0 -5; sender true, receiver true, copies 0, other ID ""`,
		`a [unpriced]: EUR paid amount +0 -40; sender true, receiver true, copies 0, other ID ""`,
		`a [dollars]: EUR paid currency -1 -50; USD paid currency +1 55; sender true, receiver true, copies 0, other ID ""`,
		`a [moved]: EUR paid other_value -1 -60; sender true, receiver false, copies 0, other ID ""`,
		`a [new]: EUR paid other_id +1 70; sender false, receiver true, copies 0, other ID "old"`,
		`a [old]: EUR paid other_id -1 -70; sender true, receiver false, copies 0, other ID "new"`,
		`a [hidden]: EUR paid unproven -1 -75; sender true, receiver false, copies 0, other ID ""`,
		`a [flying]: EUR paid in_flight -1 -80; sender true, receiver false, copies 0, other ID ""`,
		`a [invented]: EUR paid extra +1 110; sender false, receiver true, copies 0, other ID ""`,
		`a []: EUR paid no_id +1 120; sender false, receiver true, copies 0, other ID ""`,
		`a [secret]: EUR paid other_id -1 -130; sender true, receiver false, copies 0, other ID ""`,
		`a [late]: EUR paid other_period -1 -90; sender true, receiver true, copies 0, other ID ""`,
		`b [moved]: EUR paid other_value +1 60; sender false, receiver true, copies 0, other ID ""`,
		`b [theirs]: EUR paid other_id +1 130; sender false, receiver true, copies 0, other ID ""`,
		`c [rounded]: EUR paid amount +0 1; sender true, receiver true, copies 0, other ID ""`)
	paid := s.Lines[1]
	sameLines(t, "a's paid euros", []string{fmt.Sprint(s.Verdict, " ", paid.LineKey, paid.Sender, paid.Receiver)}, "differs {a EUR paid} {12 663} {7 343}")

	req.Only = []recon.Filter{{Dimension: recon.Campaign, Values: []string{"c"}}}
	tolerated, _ := closeMonth(t, warehouse, pair, "2025-11", req)
	req.Now = time.Date(2025, 11, 20, 0, 0, 0, 0, time.UTC)
	early, _ := closeMonth(t, warehouse, pair, "2025-11", req)
	sameLines(t, "verdicts", []string{string(tolerated.Verdict), string(early.Verdict)}, "match", "open")
}

func TestLineMustBalanceInEventsAndMoney(t *testing.T) {
	t.Parallel()
	lines := statementLines{}
	key := report.LineKey{Currency: "EUR", Status: "paid"}
	lines.addToSide(recon.Sender, key, report.EventSum{Events: 2, Minor: decimal.NewFromInt(30)})
	lines.addToSide(recon.Receiver, key, report.EventSum{Events: 1, Minor: decimal.NewFromInt(10)})
	for _, step := range []struct {
		events, minor int64
		balances      bool
	}{{0, -20, false}, {-1, 5, false}, {0, -5, true}} {
		sum := report.EventSum{Events: step.events, Minor: decimal.NewFromInt(step.minor)}
		lines.addToBridge("", report.BridgeEntry{Currency: "EUR", Status: "paid", Part: report.BridgeMissing, EventSum: sum})
		if off := lines.unbalanced(); (off == nil) != step.balances {
			t.Errorf("after %+v, the line that is off is %v", step, off)
		}
	}
}

var afterNovember = time.Date(2026, 1, 10, 0, 0, 0, 0, time.UTC)

const monthPair = "sender: {table: sent}, receiver: {table: received}"

func TestStatementIsCountedAgainUntilItBalances(t *testing.T) {
	t.Parallel()
	for _, writes := range []int{1, maxAttempts} {
		db := testenv.ClickHouse(t)
		loadMonth(db, "sent", "'lost', '2025-11-03', 1, 'paid', 10, 'EUR', 'a', ''", "'whole', '2025-11-04', 1, 'paid', 20, 'EUR', 'a', ''")
		loadMonth(db, "received", "'whole', '2025-11-04', 1, 'paid', 20, 'EUR', 'a', ''")
		var mu sync.Mutex
		written, drilled := 0, false
		// A backdated row lands after each drill has balanced, and before the lines are summed.
		req := Request{Now: afterNovember, Progress: func(p trail.Progress) {
			mu.Lock()
			defer mu.Unlock()
			if drilled && p.Task == recon.TaskTotals && written < writes {
				written++
				db.Exec(fmt.Sprintf("INSERT INTO received (* EXCEPT recorded_at) VALUES ('new%d', '2025-11-02', 1, 'paid', 5, 'EUR', 'a', '')", written))
			}
			drilled = p.Task == recon.TaskLookUp || drilled && p.Task != recon.TaskTotals
		}}
		conns, disputes := openMonth(t, fmt.Sprintf("dsn: %q", db.ReaderDSN), monthPair, "2025-11", &req), 0
		s, err := Statement(t.Context(), conns, req, func(*report.Dispute) error {
			disputes++
			return nil
		})
		if writes == 1 {
			must(t, err)
			sameLines(t, "after one write", []string{fmt.Sprint(s.Lines[0].Receiver, s.Lines[0].Bridge[report.BridgeExtra], disputes)}, "{2 25} 5 2")
		} else if s != nil || disputes > 0 || err == nil || errors.Is(err, recon.ErrUsage) || !strings.Contains(err.Error(), "statement did not balance") {
			t.Errorf("with steady writes: statement %v, %d disputes, error %v", s, disputes, err)
		}
	}
}

func TestStatementInSlices(t *testing.T) {
	t.Parallel()
	db := testenv.ClickHouse(t)
	// Of 300,000 events, each tenth has an update, each 1,000th began in October, and each 3,000th is lost.
	for table, filter := range map[string]string{"sent": "1", "received": "number % 3000 != 1"} {
		db.Exec("CREATE TABLE " + table + ` ENGINE = MergeTree ORDER BY occurred_at AS SELECT number + 1000 AS event_id, status_version,
			toDateTime(1761955200 + if(number % 1000 = 0 AND status_version = 1, -1, toInt32(intDiv(number, 100))), 'UTC') AS occurred_at,
			['hold', 'paid'][status_version] AS status, 7 AS amount_minor
			FROM numbers(300000) ARRAY JOIN [1, 2] AS status_version WHERE (status_version = 1 OR number % 10 = 0) AND ` + filter)
	}
	s, _ := closeMonth(t, fmt.Sprintf("dsn: %q, max_query_memory: 64MiB", db.ReaderDSN), monthPair, "2025-11", Request{Now: afterNovember})
	sameCells(t, "November", cellsOf(s), tracker.Statement{
		{Status: "hold", Column: "sender"}:   {Events: 270_000, Minor: 7 * 270_000},
		{Status: "hold", Column: "missing"}:  {Events: -100, Minor: -700},
		{Status: "hold", Column: "receiver"}: {Events: 269_900, Minor: 7 * 269_900},
		{Status: "paid", Column: "sender"}:   {Events: 29_700, Minor: 7 * 29_700},
		{Status: "paid", Column: "receiver"}: {Events: 29_700, Minor: 7 * 29_700},
	})
}

func TestStatementRefusesMoneyThatIsNotCompared(t *testing.T) {
	t.Parallel()
	db := testenv.ClickHouse(t)
	for _, table := range []string{"sent", "received"} {
		loadMonth(db, table, "'whole', '2025-11-04', 1, 'paid', 20, 'EUR', 'a', ''")
	}
	req := Request{Now: afterNovember}
	conns := openMonth(t, fmt.Sprintf("dsn: %q", db.ReaderDSN), "ignore: [currency], "+monthPair, "2025-11", &req)
	if _, err := Statement(t.Context(), conns, req, nil); !errors.Is(err, recon.ErrUsage) || !strings.Contains(err.Error(), "columns.currency") {
		t.Errorf("error %v", err)
	}
}
