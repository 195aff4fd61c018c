package database

import (
	"flag"
	"fmt"
	"net/url"
	"os"
	osexec "os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/recon"
	"whrecon/internal/source"
	"whrecon/internal/testenv"
)

var rows = flag.Int("rows", 1_000_000, "rows in the table")

func TestMain(m *testing.M) { testenv.Main(m) }

func BenchmarkPostgreSQL(b *testing.B) {
	db := testenv.Postgres(b)
	db.Exec(fmt.Sprintf(`CREATE UNLOGGED TABLE events AS SELECT md5(n::text)::uuid AS event_id, at AS occurred_at, 1 AS status_version,
		(ARRAY['pending', 'approved', 'rejected'])[1 + n %% 3] AS status, (n %% 9973 / 100.0)::numeric(18, 2) AS amount, 'USD' AS currency,
		(ARRAY['lead', 'sale', 'install', 'deposit'])[1 + n %% 4] AS event_type, 'G' || n %% 23 AS geo, n %% 11 AS sender_id,
		'campaign-' || n %% 101 AS campaign, to_hex(hashint8extended(n, 1)) AS click_id, hashint8extended(n, 2)::text AS payload_hash,
		at + interval '5 seconds' AS recorded_at
		FROM generate_series(0::bigint, %[1]d - 1) n, LATERAL (SELECT timestamptz '2025-07-02' + n * 86400000 / %[1]d * interval '1 ms' AS at) times`, *rows))
	db.Exec("VACUUM ANALYZE events")
	compare(b, db, "psql", "--no-psqlrc", db.ReaderDSN+"?sslmode=disable", "--command", "COPY events TO STDOUT")
}

func BenchmarkMariaDB(b *testing.B) {
	db := testenv.MariaDB(b)
	db.Exec(fmt.Sprintf(`SET unique_checks = 0, foreign_key_checks = 0;
		CREATE TABLE events (event_id binary(16), occurred_at timestamp(3) NULL, status_version int, status varchar(9), amount decimal(18, 2), currency char(3),
			event_type varchar(9), geo varchar(3), sender_id int, campaign varchar(20), click_id varchar(20), payload_hash varchar(20), recorded_at timestamp(3) NULL);
		INSERT INTO events SELECT unhex(md5(seq)), from_unixtime(1751414400 + seq * 86400 / %[1]d), 1, elt(1 + seq %% 3, 'pending', 'approved', 'rejected'),
			seq %% 9973 / 100, 'USD', elt(1 + seq %% 4, 'lead', 'sale', 'install', 'deposit'), concat('G', seq %% 23), seq %% 11, concat('campaign-', seq %% 101),
			left(md5(-1 - CAST(seq AS SIGNED)), 16), concat(crc32(seq), crc32(seq + 1)), from_unixtime(1751414405 + seq * 86400 / %[1]d)
		FROM seq_0_to_%[2]d`, *rows, *rows-1))
	u, err := url.Parse(db.ReaderDSN)
	must(b, err)
	compare(b, db, "mariadb-dump", "--no-defaults", "--skip-ssl", "--single-transaction", "--host", u.Hostname(), "--port", u.Port(),
		"--user", db.Name, "--password="+db.Password, db.Name, "events")
}

// compare throws the dump away, while the copy is written to disk. The copy includes the engine's start.
func compare(b *testing.B, db *testenv.SQLDB, dump ...string) {
	conf, err := config.Parse(fmt.Appendf(nil, "pairs: [{name: bench, sender: {dsn: %q, table: events}}]", db.ReaderDSN+"?sslmode=disable"))
	must(b, err)
	for b.Loop() {
		measure(b, db, "dump", func() { must(b, osexec.CommandContext(b.Context(), dump[0], dump[1:]...).Run()) })
		measure(b, db, "copy", func() {
			sides, err := source.OpenSide(b.Context(), conf.Warehouse, conf.Pairs[0], recon.Sender)
			must(b, err)
			defer sides.Close()
			plan, err := source.Inspect(b.Context(), sides.Conns, sides.Pair)
			must(b, err)
			day := recon.Window{Start: time.Date(2025, 7, 2, 0, 0, 0, 0, time.UTC), End: time.Date(2025, 7, 3, 0, 0, 0, 0, time.UTC)}
			copied, err := exec.One(b.Context(), sides.Conns, plan.CountWindow(&recon.View{Grid: recon.NewGrid(day, time.UTC)}))
			must(b, err)
			if copied != uint64(*rows) {
				b.Fatalf("%d rows were copied, not %d", copied, *rows)
			}
		})
	}
	b.ReportMetric(float64(usage(syscall.RUSAGE_SELF).Maxrss)/1024, "whrecon-MiB")
	b.ReportMetric(float64(usage(syscall.RUSAGE_CHILDREN).Maxrss)/1024, "engine-MiB")
}

func measure(b *testing.B, db *testenv.SQLDB, name string, work func()) {
	began, client, server := time.Now(), clientCPU(), serverCPU(db)
	work()
	b.ReportMetric(time.Since(began).Seconds(), name+"-wall-s")
	// PostgreSQL counts a connection's time for a moment in neither its own process nor the parent.
	time.Sleep(time.Second)
	b.ReportMetric(clientCPU()-client, name+"-client-CPU-s")
	b.ReportMetric(serverCPU(db)-server, name+"-server-CPU-s")
}

func usage(who int) (u syscall.Rusage) {
	_ = syscall.Getrusage(who, &u) // fails only for a wrong argument
	return u
}

// clientCPU counts this process and the children that have ended: the dump's client, or the engine.
func clientCPU() float64 {
	self, children := usage(syscall.RUSAGE_SELF), usage(syscall.RUSAGE_CHILDREN)
	return time.Duration(self.Utime.Nano() + self.Stime.Nano() + children.Utime.Nano() + children.Stime.Nano()).Seconds()
}

// serverCPU counts the processes that work in the server's folder, and their children that have ended.
func serverCPU(db *testenv.SQLDB) (seconds float64) {
	processes, _ := filepath.Glob("/proc/[0-9]*") // The pattern is valid.
	for _, process := range processes {
		folder, _ := os.Readlink(process + "/cwd") // One that has ended is left out.
		stat, err := os.ReadFile(process + "/stat")
		if err != nil || !strings.HasPrefix(folder, filepath.Dir(db.CAFile)) {
			continue
		}
		_, fields, _ := strings.Cut(string(stat), ") ")
		for _, field := range strings.Fields(fields)[11:15] {
			ticks, _ := strconv.ParseFloat(field, 64) // They are numbers.
			seconds += ticks / 100
		}
	}
	return seconds
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
