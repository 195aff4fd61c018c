package ladder

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/testenv"
)

const (
	plainPair = "sender: {table: sent}, receiver: {table: received}"
	columns   = `(event_id String, occurred_at DateTime('UTC'), recorded_at DateTime('UTC'), status_version UInt32, status String,
		amount_minor Int64, currency LowCardinality(String), event_type LowCardinality(String), geo Nullable(String), campaign String)`

	// Event a is updated in the next hour, with another amount, currency and campaign.
	a1 = `('a', '2025-03-10 00:10:00', '2025-03-10 00:10:00', 1, 'pending', 100, 'USD', 'sale', 'DE', 'spring')`
	a2 = `('a', '2025-03-10 01:10:00', '2025-03-10 01:10:00', 2, 'approved', 150, 'EUR', 'sale', 'DE', 'autumn')`
	// Event b is updated five hours later, under its own time.
	b1      = `('b', '2025-03-10 00:20:00', '2025-03-10 00:20:00', 1, 'pending', 20, 'USD', 'sale', 'DE', 'spring')`
	b2      = `('b', '2025-03-10 00:20:00', '2025-03-10 05:20:00', 2, 'approved', 25, 'USD', 'sale', 'DE', 'spring')`
	c1      = `('c', '2025-03-10 01:30:00', '2025-03-10 01:30:00', 1, 'approved', 7, 'USD', 'lead', NULL, 'it''s\xFF')`
	unkeyed = `('', '2025-03-10 01:40:00', '2025-03-10 01:40:00', 1, 'approved', 1, 'USD', 'lead', 'DE', 'spring')`
)

var threeHours = recon.Window{Start: day, End: day.Add(3 * time.Hour)}

func fill(db *testenv.DB, table, engine string, rows ...string) {
	db.Exec("CREATE TABLE " + table + columns + " ENGINE = " + cmp.Or(engine, "MergeTree") + " ORDER BY event_id")
	db.Exec("INSERT INTO " + table + " SETTINGS optimize_on_insert = 0 VALUES " + strings.Join(rows, ", "))
}

func check(t *testing.T, dsn, pair string, watched ...string) Checked {
	t.Helper()
	return checkWindow(t, openChecker(t, dsn, pair, day.Add(2*oneDay)), threeHours, map[string][]report.Segment{"": segments(watched...)})
}

func checkReport(t *testing.T, dsn, pair string) *report.Report {
	t.Helper()
	w := openChecker(t, dsn, pair, day.Add(2*oneDay))
	drilled, err := w.Check(t.Context(), threeHours, w.FullReach())
	must(t, err)
	return drilled.Report
}

func checkWindow(t *testing.T, w *Checker, window recon.Window, watched map[string][]report.Segment) Checked {
	t.Helper()
	drilled, err := w.Check(t.Context(), window, w.FullReach())
	must(t, err)
	checked, err := w.CountTraffic(t.Context(), drilled.Hours, watched)
	must(t, err)
	return checked
}

func totalsOf(hours []report.CheckedHour, side recon.Side) (lines []string) {
	for i, hour := range hours {
		totals := *hour.Totals.Of(side)
		for _, code := range slices.Sorted(maps.Keys(totals)) {
			lines = append(lines, strings.TrimSpace(fmt.Sprintf("%d: %d for %s %s", i, totals[code].Events, totals[code].Minor, code)))
		}
	}
	return lines
}

func trafficOf(hours []report.CheckedHour) (lines []string) {
	for i, hour := range hours {
		for segment, events := range hour.Traffic {
			lines = append(lines, fmt.Sprintf("%d: [%s] %d", i, spell(segment), events))
		}
	}
	slices.Sort(lines)
	return lines
}

func groupsOf(hours []report.CheckedHour) (lines []string) {
	for i, hour := range hours {
		for _, group := range hour.Groups {
			lines = append(lines, fmt.Sprintf("%d: %s", i, describe(group)))
		}
	}
	return lines
}

// The receiver lacks c and the update of b, and has a's first state twice.
func TestCheckCountsEventsNotRows(t *testing.T) {
	t.Parallel()
	sent, received := []string{a1, a2, b1, b2, c1, unkeyed, unkeyed}, []string{a1, a1, a2, b1}
	oneServer := func(db *testenv.DB) *testenv.DB {
		fill(db, "sent", "", sent...)
		fill(db, "received", "", received...)
		return db
	}
	for name, prepare := range map[string]func(*testing.T) (dsn, pair string){
		"native": func(t *testing.T) (string, string) { return oneServer(testenv.ClickHouse(t)).ReaderDSN, plainPair },
		"http":   func(t *testing.T) (string, string) { return oneServer(testenv.ClickHouse(t)).ReaderHTTPDSN, plainPair },
		"old analyzer": func(t *testing.T) (string, string) {
			return oneServer(testenv.ClickHouseWithProfile(t, map[string]string{"readonly": "1", "enable_analyzer": "0"})).ReaderDSN, plainPair
		},
		"two servers": func(t *testing.T) (string, string) {
			db, other := testenv.ClickHouse(t), testenv.OtherClickHouse(t)
			fill(db, "sent", "", sent...)
			fill(other, "received", "", received...)
			return db.ReaderDSN, fmt.Sprintf("sender: {table: sent}, receiver: {table: received, dsn: %q}", other.ReaderDSN)
		},
		"shards": func(t *testing.T) (string, string) {
			cluster := testenv.Cluster(t)
			for table, rows := range map[string][]string{"sent": sent, "received": received} {
				cluster.ExecEverywhere("CREATE TABLE " + table + "_shard" + columns + " ENGINE = MergeTree ORDER BY event_id")
				cluster.Exec(fmt.Sprintf("CREATE TABLE %s AS %[1]s_shard ENGINE = Distributed(%s, %s, %[1]s_shard, status_version)", table, testenv.ClusterName, cluster.Name))
				cluster.Exec("INSERT INTO " + table + " SETTINGS distributed_foreground_insert = 1 VALUES " + strings.Join(rows, ", "))
			}
			return cluster.ReaderDSN, plainPair
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dsn, pair := prepare(t)
			checked := check(t, dsn, pair, "", "campaign=autumn", "sender_id=unmapped", "geo=DE campaign=spring")
			sameLines(t, "sent", totalsOf(checked.Hours, recon.Sender), "0: 1 for 150 EUR", "0: 1 for 25 USD", "1: 3 for 9 USD")
			sameLines(t, "received", totalsOf(checked.Hours, recon.Receiver), "0: 1 for 150 EUR", "0: 1 for 20 USD")
			sameLines(t, "groups", groupsOf(checked.Hours),
				"0: 1 duplicate [event_type=sale geo=DE campaign=spring] 0 EUR",
				"0: 1 status_mismatch [event_type=sale geo=DE campaign=spring] 25 USD sent 5",
				`1: 1 missing [event_type=lead geo= campaign=it's\xff] 7 USD`,
				"1: 2 unkeyed [event_type=lead geo=DE] 0 USD")
			sameLines(t, "traffic", trafficOf(checked.Hours),
				"0: [] 2", "0: [campaign=spring] 2", "0: [event_type=sale geo=DE] 2", "0: [event_type=sale] 2", "0: [geo=DE campaign=spring] 2", "0: [geo=DE] 2",
				"1: [] 3", `1: [campaign=it's\xff] 1`, "1: [campaign=spring] 2", "1: [event_type=lead geo=DE] 2", "1: [event_type=lead geo=] 1",
				"1: [event_type=lead] 3", "1: [geo=DE campaign=spring] 2", "1: [geo=DE] 2", "1: [geo=] 1")
			if !slices.Contains(checked.Counted, segment("campaign=autumn")) || slices.Contains(checked.Counted, segment("sender_id=unmapped")) {
				t.Errorf("counted %q", checked.Counted)
			}
		})
	}
}

func TestCheckTotalsOfOtherSides(t *testing.T) {
	t.Parallel()
	db := testenv.ClickHouse(t)
	fill(db, "history", "", b2, b1, c1)
	fill(db, "current", "ReplacingMergeTree(status_version)", b1, b2, c1)
	file := filepath.Join(t.TempDir(), "export.csv")
	must(t, os.WriteFile(file, []byte("event_id,occurred_at,status_version,status,amount,currency,geo\n"+
		"b,2025-03-10T00:20:00Z,1,pending,0.20,USD,DE\nb,2025-03-10T00:20:00Z,2,approved,0.25,USD,DE\nc,2025-03-10T01:30:00Z,1,approved,0.07,USD,\n"), 0o600))
	both := func(columns string) string {
		return fmt.Sprintf("sender: {table: history, columns: {%s}}, receiver: {table: current, columns: {%[1]s}}", columns)
	}
	dollars := []string{"0: 1 for 25 USD", "1: 1 for 7 USD"}
	for name, tc := range map[string]struct {
		pair string
		want []string
	}{
		"FINAL at the receiver": {both(""), dollars},
		"FINAL at the sender":   {"sender: {table: current}, receiver: {table: history}", dollars},
		"no version":            {both("status_version: null"), dollars},
		"no currency":           {both("currency: null"), []string{"0: 1 for 25", "1: 1 for 7"}},
		"no money":              {both("currency: null, amount_minor: null"), []string{"0: 1 for 0", "1: 1 for 0"}},
		"a file":                {fmt.Sprintf("sender: {file: %q}, receiver: {table: current}", file), dollars},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checked := check(t, db.ReaderDSN, tc.pair, "geo=DE")
			sameLines(t, "sent", totalsOf(checked.Hours, recon.Sender), tc.want...)
			sameLines(t, "received", totalsOf(checked.Hours, recon.Receiver), tc.want...)
			sameLines(t, "traffic", trafficOf(checked.Hours), "0: [geo=DE] 1")
		})
	}
}

func TestOneRowAnEventNeedsNoQuery(t *testing.T) {
	t.Parallel()
	db := testenv.ClickHouse(t)
	fill(db, "sent", "", a2, b1, c1)
	fill(db, "received", "", a2, b1, c1)
	for queries, watched := range [][]string{nil, {"geo=DE", "campaign=spring"}} {
		checked := check(t, db.ReaderDSN, plainPair, watched...)
		sameLines(t, "sent", totalsOf(checked.Hours, recon.Sender), "0: 1 for 20 USD", "1: 1 for 150 EUR", "1: 1 for 7 USD")
		db.FlushLogs()
		got := db.Strings("SELECT count() FROM system.query_log WHERE current_database = currentDatabase() AND type = 'QueryFinish' AND query LIKE concat('%_wh_', 'shape%')")
		sameLines(t, "queries", got[0], fmt.Sprint(queries))
	}
}

func TestEventsAreCountedInSlicesAndBeforeTheCutoff(t *testing.T) {
	t.Parallel()
	db := testenv.ClickHouse(t)
	fill(db, "sent", "", a1, a2, b1, b2, c1)
	fill(db, "received", "", a1, a2, b1, b2, c1)
	checker := openChecker(t, db.ReaderDSN, plainPair, day.Add(2*oneDay))
	d := checker.newDrill(threeHours)
	events, err := checker.run(t.Context(), d)
	must(t, err)
	db.Exec("INSERT INTO sent SELECT * REPLACE ('new' AS event_id, recorded_at + 86400 AS recorded_at) FROM sent")
	d.Memory = eventBytes
	hours := events.summary.Checked()
	must(t, d.countTotals(t.Context(), map[string][]report.CheckedHour{"": hours}))
	sameLines(t, "sent", totalsOf(hours, recon.Sender), "0: 1 for 150 EUR", "0: 1 for 25 USD", "1: 1 for 7 USD")
}

func TestOutstanding(t *testing.T) {
	t.Parallel()
	const (
		retried = "if(n % 111 = 0, 3600 + cityHash64(n) % (47 * 3600), 2)"
		updated = "if(n % 5 = 0, 2 * 86400, 0)"
		// An updated event has only its last state.
		state = "if(n % 5 = 0, 2, 1) AS status_version, toString(status_version) AS status"
	)
	db := testenv.ClickHouse(t)
	for table, delay := range map[string]string{"sent": updated, "received": updated + " + " + retried} {
		db.Exec(fmt.Sprintf(`CREATE TABLE %s ENGINE = ReplacingMergeTree ORDER BY event_id AS SELECT number AS n, toString(n) AS event_id,
			toDateTime(%d - n * 15, 'UTC') AS occurred_at, toDateTime(occurred_at + %s, 'UTC') AS recorded_at, %s
			FROM numbers(40320) WHERE recorded_at < %[2]d`, table, day.Unix(), delay, state))
	}
	slowRetries := map[int]float64{0: 0.009, 24: 0.0045, 48: 0}
	for name, tc := range map[string]struct {
		sender, receiver string
		want             map[int]float64
	}{
		"by version":                 {"", "", slowRetries},
		"by the sender":              {"", "status_version: null", slowRetries},
		"by status":                  {"recorded_at: null", "status_version: null", slowRetries},
		"no arrival times":           {"", "recorded_at: null", nil},
		"nothing to tell updates by": {"recorded_at: null, status: null", "status_version: null, status: null", nil},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			pair := fmt.Sprintf("sender: {table: sent, columns: {%s}}, receiver: {table: received, columns: {%s}}", tc.sender, tc.receiver)
			got, err := openChecker(t, db.ReaderDSN, pair, day).Outstanding(t.Context())
			must(t, err)
			if len(got) > 48 || (got == nil) != (tc.want == nil) {
				t.Fatalf("got %v", got)
			}
			for age, want := range tc.want {
				if share := got.At(age); share < 0.75*want || share > 1.25*want {
					t.Errorf("%v are outstanding at age %d, want about %v", share, age, want)
				}
			}
		})
	}
}

func TestCoverage(t *testing.T) {
	t.Parallel()
	db, now := testenv.ClickHouse(t), time.Now().UTC().Truncate(time.Second)
	for table, ttl := range map[string]string{
		"kept": "", "month": "TTL occurred_at + INTERVAL 30 DAY", "week": "TTL occurred_at + INTERVAL 7 DAY", "unknown": "TTL occurred_at + toIntervalDay(days)",
	} {
		db.Exec("CREATE TABLE " + table + " (event_id String, occurred_at DateTime('UTC'), days UInt8) ENGINE = MergeTree ORDER BY event_id " + ttl)
	}
	for _, table := range []string{"kept", "month"} {
		db.Exec(fmt.Sprintf("INSERT INTO %s SELECT toString(number), %d - number * 86400, number FROM numbers(4)", table, now.Unix()))
	}
	db.Exec("INSERT INTO kept VALUES ('no time', 0, 0), ('seconds as milliseconds', 1700000, 0), ('too late', 4294967295, 0)")
	for pair, want := range map[string]recon.Sides[Coverage]{
		"sender: {table: month, where: days > 0}, receiver: {table: kept}": {
			Sender:   Coverage{Oldest: now.Add(-3 * oneDay), Newest: now.Add(-oneDay), Expired: now.Add(-30 * oneDay)},
			Receiver: Coverage{Oldest: now.Add(-3 * oneDay), Newest: now},
		},
		"sender: {table: unknown}, receiver: {table: week}": {Receiver: Coverage{Expired: now.Add(-7 * oneDay)}},
	} {
		sides, err := openChecker(t, db.ReaderDSN, pair, now).Coverage(t.Context())
		must(t, err)
		for _, side := range recon.BothSides {
			// The server's clock runs on.
			got, want := sides.Of(side), want.Of(side)
			if !got.Oldest.Equal(want.Oldest) || !got.Newest.Equal(want.Newest) || got.Expired.Sub(want.Expired).Abs() > 5*time.Minute {
				t.Errorf("%s: the %s covers %v, want %v", pair, side, got, want)
			}
		}
	}
}
