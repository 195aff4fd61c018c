package e2e

import (
	"fmt"
	"strconv"
	"testing"

	"whrecon/internal/testenv"
)

// warehouse is one test's database.
type warehouse struct {
	*testenv.DB
	t *testing.T
	// cluster, if set, spreads each new table over two shards.
	cluster *testenv.Sharded
}

func newWarehouse(t *testing.T) *warehouse {
	t.Helper()
	return &warehouse{DB: testenv.ClickHouse(t), t: t}
}

// profile is all the settings of the user who drills.
type profile = map[string]string

func newWarehouseWith(t *testing.T, settings profile) *warehouse {
	t.Helper()
	return &warehouse{DB: testenv.ClickHouseWithProfile(t, settings), t: t}
}

// newWarehouseWithDefaults has none of the settings that make tests cheaper, so the server compiles expressions.
func newWarehouseWithDefaults(t *testing.T) *warehouse {
	t.Helper()
	return newWarehouseWith(t, profile{"readonly": "1"})
}

// in lends the warehouse to a subtest.
func (w *warehouse) in(t *testing.T) *warehouse { return &warehouse{w.For(t), t, w.cluster} }

// onBothProtocols runs test with the reader's DSN for each.
func (w *warehouse) onBothProtocols(test func(t *testing.T, w *warehouse, dsn string)) {
	w.t.Run("native", func(t *testing.T) { test(t, w.in(t), w.ReaderDSN) })
	w.t.Run("http", func(t *testing.T) { test(t, w.in(t), w.ReaderHTTPDSN) })
}

func (w *warehouse) execf(format string, args ...any) {
	w.t.Helper()
	w.Exec(fmt.Sprintf(format, args...))
}

func (w *warehouse) count(sql string) int {
	w.t.Helper()
	return atoi(w.t, w.Strings(sql)[0][0])
}

// table makes a table from column definitions and the text of a VALUES list.
func (w *warehouse) table(name, columns, values string) {
	w.t.Helper()
	if w.cluster != nil {
		w.distribute(name, columns, "MergeTree ORDER BY tuple()", "rand()")
	} else {
		w.execf("CREATE TABLE %s (%s) ENGINE = MergeTree ORDER BY tuple()", name, columns)
	}
	if values != "" {
		w.execf("INSERT INTO %s VALUES %s", name, values)
	}
}

func (w *warehouse) load(name string, l layout, rows ...row) {
	w.t.Helper()
	w.table(name, l.columns(), l.values(rows))
}

// insert writes one part to a table whose columns are l's.
func (w *warehouse) insert(name string, l layout, rows ...row) {
	w.t.Helper()
	w.execf("INSERT INTO %s VALUES %s", name, l.values(rows))
}

// pair fills "sent" and "received" in the standard layout.
func (w *warehouse) pair(sent, received []row) {
	w.t.Helper()
	w.load("sent", standard, sent...)
	w.load("received", standard, received...)
}

// replacing makes a table that keeps each event's highest version, and that
// never gets round to dropping the others.
func (w *warehouse) replacing(name string, l layout) {
	w.t.Helper()
	w.execf("CREATE TABLE %s (%s) ENGINE = ReplacingMergeTree(status_version) ORDER BY event_id", name, l.columns())
	w.execf("SYSTEM STOP MERGES %s", name)
}

// busyDay spreads n sales evenly over the day, in 12 cells an hour, with a
// column that has no role. Each side holds the rows whose number passes its filter.
func (w *warehouse) busyDay(n int, keep sides[string]) {
	w.t.Helper()
	for name, condition := range map[string]string{"sent": keep.Sender, "received": keep.Receiver} {
		w.execf(`CREATE TABLE %s ENGINE = MergeTree ORDER BY occurred_at SETTINGS index_granularity = 128 AS
			SELECT hex(MD5(toString(number))) AS event_id, toDateTime(%d + intDiv(number * 86400, %d), 'UTC') AS occurred_at,
				1 AS status_version, 'approved' AS status, 100 AS amount_minor, 'USD' AS currency,
				['lead', 'sale', 'install'][number %% 3 + 1] AS event_type, ['DE', 'US', 'BR', 'IN'][number %% 4 + 1] AS geo,
				's1' AS sender_id, 'spring' AS campaign, concat('c', toString(number)) AS click_id,
				occurred_at + 5 AS recorded_at, 'of no use to a drill' AS request_body
			FROM numbers(%[3]d) WHERE %s`, name, day.Unix(), n, condition)
	}
}

func atoi(t *testing.T, text string) int {
	t.Helper()
	n, err := strconv.Atoi(text)
	must(t, err)
	return n
}
