package testenv

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestMain(m *testing.M) { Main(m) }

func wantRows(t *testing.T, got [][]string, want ...[]string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("rows (-want +got):\n%s", diff)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got error %v, want one with %q", err, text)
	}
}

func TestRowsComeBackAsText(t *testing.T) {
	db := ClickHouse(t)
	db.Exec("CREATE TABLE events (id LowCardinality(String), n Nullable(Int64), ts DateTime('UTC')) ENGINE = MergeTree ORDER BY id")
	noon := time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
	db.Insert("events", [][]any{{"a\t'\xff", int64(-1), noon}, {"b", nil, noon}})
	wantRows(t, db.Strings("SELECT * FROM events ORDER BY id DESC"),
		[]string{"b", "NULL", "2026-03-01 12:00:00"}, []string{"a\t'\xff", "-1", "2026-03-01 12:00:00"})
	wantRows(t, ClickHouse(t).Strings("SELECT count() FROM system.tables WHERE database = currentDatabase()"), []string{"0"})
}

func TestReaderOnlySelectsAndIsLogged(t *testing.T) {
	db := ClickHouse(t)
	db.Exec("CREATE TABLE events (n Int64) ENGINE = Memory")
	const query = "SELECT throwIf(getSetting('readonly') != 1), count() FROM events"
	must(t, execOnce(t.Context(), db.ReaderDSN, query))
	wantError(t, execOnce(t.Context(), db.ReaderDSN, "TRUNCATE TABLE events"), "Not enough privileges")
	db.FlushLogs()
	wantRows(t, db.Strings(`SELECT uniqExact(query_id) FROM system.query_log
		WHERE current_database = currentDatabase() AND startsWith(query, 'SELECT throwIf')`), []string{"1"})
}

func TestProfileBindsOnlyTheReader(t *testing.T) {
	db := ClickHouseWithProfile(t, map[string]string{"readonly": "2", "max_rows_to_read": "10"})
	db.Exec("CREATE TABLE events ENGINE = MergeTree ORDER BY number AS SELECT number FROM numbers(100)")
	wantRows(t, db.Strings("SELECT sum(number) FROM events"), []string{"4950"})
	wantError(t, execOnce(t.Context(), db.ReaderDSN, "SELECT sum(number) FROM events"), "max_rows_to_read")
}

func TestOnlyAReaderWithAProfileCompilesQueries(t *testing.T) {
	const compiles = "SELECT throwIf(getSetting('compile_expressions') OR getSetting('compile_aggregate_expressions'))"
	wantError(t, execOnce(t.Context(), ClickHouseWithProfile(t, map[string]string{"readonly": "1"}).ReaderDSN, compiles), "code: 395")
	if !usesOutsideServer() {
		must(t, execOnce(t.Context(), ClickHouse(t).ReaderDSN, compiles))
	}
}

func TestClusterSpreadsRowsAndLosesAShard(t *testing.T) {
	c := Cluster(t)
	c.ExecEverywhere("CREATE TABLE part (n UInt64) ENGINE = MergeTree ORDER BY n")
	c.Exec("CREATE TABLE whole AS part ENGINE = Distributed(" + ClusterName + ", currentDatabase(), part, n)")
	c.Insert("whole", [][]any{{uint64(1)}, {uint64(2)}, {uint64(4)}})
	wantRows(t, c.Shards[0].Strings("SELECT sum(n) FROM part"), []string{"6"})
	wantRows(t, c.Shards[1].Strings("SELECT sum(n) FROM part"), []string{"1"})
	must(t, execOnce(t.Context(), c.ReaderDSN, "SELECT throwIf(sum(n) != 7) FROM whole"))

	c.StopShard(1)
	wantError(t, execOnce(t.Context(), c.ReaderDSN, "SELECT sum(n) FROM whole"), "All connection tries failed")
}

func TestBucketsAreEmptyAndOnLoopback(t *testing.T) {
	first, second := S3(t), S3(t)
	if first.URL == second.URL || len(first.Keys()) != 0 {
		t.Errorf("%s and %s are not two empty buckets", first.URL, second.URL)
	}
	u, err := url.Parse(first.Endpoint)
	must(t, err)
	if u.Hostname() != "127.0.0.1" {
		t.Errorf("the server is at %s", first.Endpoint)
	}
}

func TestS3ServerThatCannotBeBuiltSaysWhy(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("WHRECON_CACHE", t.TempDir())
	_, err := installVersity()
	wantError(t, err, "go install")
}
