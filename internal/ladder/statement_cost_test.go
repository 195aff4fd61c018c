package ladder

import (
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"whrecon/internal/testenv"
)

// WHRECON_TEST_MONTH_EVENTS is the size of a month. Only a large one says anything of the cost.
func TestStatementCostsLittleMoreThanADrill(t *testing.T) {
	events, _ := strconv.Atoi(os.Getenv("WHRECON_TEST_MONTH_EVENTS"))
	if events == 0 {
		t.Skip("set WHRECON_TEST_MONTH_EVENTS")
	}
	for _, updated := range []string{"0", "number % 3 = 0"} {
		db := testenv.ClickHouse(t)
		for table, kept := range map[string]string{"sent": "1", "received": "cityHash64(number, 1) % 5000 != 0"} {
			db.Exec("CREATE TABLE " + table + ` (event_id String, occurred_at DateTime, recorded_at DateTime, status_version UInt8,
				status LowCardinality(String), amount_minor Int64, currency LowCardinality(String), event_type LowCardinality(String),
				geo LowCardinality(String), campaign LowCardinality(String), click_id String) ENGINE = MergeTree ORDER BY occurred_at`)
			db.Exec("SYSTEM STOP MERGES " + table)
			// The tables also hold October, and the first days of December.
			db.Exec(fmt.Sprintf(`INSERT INTO %s SELECT hex(cityHash64(number)), toDateTime('2025-10-01', 'UTC') + intDiv(number * 30 * 86400, %d) AS at,
				at + 5 * v, v, if(v = 1, 'hold', 'paid'), number %% 9000, ['EUR', 'USD'][number %% 2 + 1], ['a', 'b', 'c'][number %% 3 + 1],
				['DE', 'FR', 'US', 'BR', 'GB'][number %% 5 + 1], concat('p', toString(cityHash64(number, 3) %% 40)), hex(cityHash64(number, 2))
				FROM numbers(%d) ARRAY JOIN [1, 2] AS v WHERE (v = 1 OR %s) AND %s`, table, events, events*22/10, updated, kept))
		}
		req := Request{Now: time.Date(2025, 12, 7, 0, 0, 0, 0, time.UTC)}
		conns := openMonth(t, fmt.Sprintf("dsn: %q", db.ReaderDSN), "split_by: campaign, "+monthPair, "2025-11", &req)
		drillSeconds, drillRows := serverCost(t, db, func() error {
			_, err := Drill(t.Context(), conns, req)
			return err
		})
		seconds, rows := serverCost(t, db, func() error {
			_, err := Statement(t.Context(), conns, req, nil)
			return err
		})
		t.Logf("updated where %s: drill %.1f s and %.0f rows, statement %.1f s and %.0f rows", updated, drillSeconds, drillRows, seconds, rows)
		if rows > 3*drillRows {
			t.Error("the statement read over three times the rows of the drill")
		}
	}
}

// serverCost gives the CPU seconds and the rows read of some work's queries.
func serverCost(t *testing.T, db *testenv.DB, work func() error) (seconds, rows float64) {
	t.Helper()
	began := db.Strings("SELECT now64(6)")[0][0]
	clock := time.Now()
	must(t, work())
	t.Logf("took %.1f s", time.Since(clock).Seconds())
	db.FlushLogs()
	cost := db.Strings(`SELECT sum(ProfileEvents['UserTimeMicroseconds'] + ProfileEvents['SystemTimeMicroseconds']) / 1e6, sum(read_rows)
		FROM system.query_log WHERE type = 'QueryFinish' AND current_database = currentDatabase() AND query NOT LIKE '%system.%'
		AND event_time_microseconds > '` + began + "'")[0]
	_, err := fmt.Sscan(cost[0]+" "+cost[1], &seconds, &rows)
	must(t, err)
	return seconds, rows
}
