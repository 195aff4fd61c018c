package changes

import (
	"fmt"
	"strconv"
	"testing"

	"whrecon/internal/recon"
	"whrecon/internal/testenv"
)

const eventsPerHour = 2000

func bytesRead(t testing.TB, db *testenv.DB, task recon.Task) float64 {
	t.Helper()
	db.FlushLogs()
	bytes, err := strconv.ParseFloat(db.Strings(fmt.Sprintf(
		"SELECT sum(read_bytes) FROM system.query_log WHERE current_database = currentDatabase() AND query_id LIKE 'whrecon-%%-%s'", task))[0][0], 64)
	must(t, err)
	return bytes
}

// cost is in hashes of one hour's rows, and is the mean of some runs.
type cost struct{ hourly, daily, unknownHours float64 }

// measure loads some hours and then runs after each further one, with a daily pass at the end.
func measure(t testing.TB, engine string, history, perInsert, runs int, afterInsert func(db *testenv.DB, hour int)) (c cost) {
	db := testenv.ClickHouse(t)
	db.Exec("CREATE TABLE events" + columns + " ENGINE = " + engine + " SETTINGS index_granularity = 256")
	for hour := 0; hour < history; hour += perInsert {
		db.Exec("INSERT INTO events " + events(hour, hour+perInsert, eventsPerHour, 0, 1))
	}
	job := newCaller(t, db.ReaderDSN, "")
	job.since(true, between(0, history))
	job.fingerprints(between(0, history))
	oneHour, start := bytesRead(t, db, recon.TaskHours)/float64(history), bytesRead(t, db, recon.TaskChanges)
	count := func(asked recon.Window, thorough bool) {
		for _, change := range job.since(thorough, asked) {
			if change == Unknown {
				c.unknownHours += 1 / float64(runs)
			}
		}
	}
	for hour := history; hour < history+runs; hour++ {
		db.Exec("INSERT INTO events " + events(hour, hour+1, eventsPerHour, 0, 1))
		afterInsert(db, hour)
		count(between(hour+1-72, hour+1), false)
	}
	afterRuns := bytesRead(t, db, recon.TaskChanges)
	count(between(0, history+runs), true)
	c.hourly, c.daily = (afterRuns-start)/oneHour/float64(runs), (bytesRead(t, db, recon.TaskChanges)-afterRuns)/oneHour
	return c
}

var layouts = map[string]string{
	"month, time": "PARTITION BY toYYYYMM(occurred_at) ORDER BY (occurred_at, event_id)",
	"day, time":   "PARTITION BY toDate(occurred_at) ORDER BY (occurred_at, event_id)",
	"none, time":  "ORDER BY (occurred_at, event_id)",
	"month, type": "PARTITION BY toYYYYMM(occurred_at) ORDER BY (event_type, occurred_at, event_id)",
	"day, type":   "PARTITION BY toDate(occurred_at) ORDER BY (event_type, occurred_at, event_id)",
	"none, type":  "ORDER BY (event_type, occurred_at, event_id)",
}

func TestCleanTrafficReadsAFractionOfAnHour(t *testing.T) {
	for layout, engine := range map[string]string{"month, time": "MergeTree", "day, time": "ReplacingMergeTree", "none, type": "MergeTree"} {
		t.Run(layout, func(t *testing.T) {
			c := measure(t, engine+" "+layouts[layout], 96, 24, 4, func(db *testenv.DB, hour int) {
				if hour%2 == 1 {
					db.Exec("OPTIMIZE TABLE events FINAL")
				}
			})
			if c.hourly == 0 || c.hourly > 0.2 || c.daily > 0.2 || c.unknownHours > 0 {
				t.Errorf("%+v, want under a fifth of an hour's bytes and no Unknown hour", c)
			}
		})
	}
}

// BenchmarkDay runs for a day on 15 days that were inserted hour by hour, with the server's own merges.
func BenchmarkDay(b *testing.B) {
	traffics := map[string]func(*testenv.DB, int){
		"clean": func(*testenv.DB, int) {},
		// Each new block is in the largest part before the run sees it.
		"merged": func(db *testenv.DB, _ int) { db.Exec("OPTIMIZE TABLE events FINAL") },
		"updated": func(db *testenv.DB, hour int) {
			db.Exec("INSERT INTO events " + events(hour-240, hour-24, 3, hour%600*3, hour))
		},
	}
	for traffic, afterInsert := range traffics {
		for _, engine := range []string{"MergeTree", "ReplacingMergeTree"} {
			for name, layout := range layouts {
				b.Run(traffic+"/"+engine+"/"+name, func(b *testing.B) {
					for b.Loop() {
						c := measure(b, engine+" "+layout, 15*24, 1, 24, afterInsert)
						b.ReportMetric(c.hourly, "hours-read/run")
						b.ReportMetric(c.daily, "hours-read/daily-pass")
						b.ReportMetric(c.unknownHours, "unknown-hours/run")
					}
				})
			}
		}
	}
}
