package database

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/testenv"
)

func withHost(t *testing.T, dsn, address string) string {
	t.Helper()
	u, err := url.Parse(dsn)
	must(t, err)
	u.Host = address
	return u.String()
}

func hostOf(t *testing.T, dsn string) string {
	t.Helper()
	u, err := url.Parse(dsn)
	must(t, err)
	return u.Host
}

func TestTLS(t *testing.T) {
	onBoth(t, func(t *testing.T, s server) {
		s.numbered(1)
		// Each server's certificate signs itself.
		stranger := map[bool]func(testing.TB) *testenv.SQLDB{true: testenv.MariaDB, false: testenv.Postgres}[s.isPostgres](t).CAFile
		for options, encrypted := range map[string]bool{
			"": true, "sslmode=disable": false, "tls=false": false, "sslmode=require": true, "tls=skip-verify": true,
			"sslmode=verify-full&sslrootcert=" + s.CAFile: true, "ssl-mode=VERIFY_CA&ssl-ca=" + s.CAFile: true,
		} {
			r, err := open(t, s.ReaderDSN+"?"+options, "")
			must(t, err)
			status, err := r.all(t.Context(), s.either("SELECT pid, cipher FROM pg_stat_ssl WHERE pid = pg_backend_pid()", "SHOW STATUS LIKE 'Ssl_cipher'"))
			must(t, err)
			equal(t, "encrypted with "+options, status[0][1] != "", encrypted)
		}
		for options, want := range map[string]string{
			"tls=true": "certificate", "sslrootcert=" + stranger: "certificate", "sslmode=verify-ca&sslrootcert=" + stranger: "certificate",
			"sslrootcert=/no/such/file": "no such file", "sslmode=sure": "sslmode must be", "sslmode=require&tls=false": "twice", "s3cr3t=1": "does not know",
		} {
			_, err := open(t, s.ReaderDSN+"?"+options, "")
			fails(t, err, want)
			equal(t, "is bad usage: "+options, errors.Is(err, recon.ErrUsage), true)
		}
	})
}

func TestWrongLoginIsBadUsage(t *testing.T) {
	onBoth(t, func(t *testing.T, s server) {
		for dsn, want := range map[string]string{
			strings.Replace(s.ReaderDSN, "w0rd", "word", 1): s.either("password authentication failed", "Access denied"),
			s.ReaderDSN + "x": s.Name + "x",
			s.ReaderDSN:       "has no table t that this user may read",
		} {
			_, err := open(t, dsn, "")
			fails(t, err, want)
			equal(t, "is bad usage", errors.Is(err, recon.ErrUsage), true)
		}
	})
}

func TestOnlyTheDSNSaysWhereToConnect(t *testing.T) {
	s := server{testenv.Postgres(t), t, true}
	s.numbered(1)
	s.Exec("CREATE SCHEMA other; CREATE TABLE other.t (event_id text, occurred_at timestamptz)")
	s.Exec("GRANT USAGE ON SCHEMA other TO " + s.Name)
	passwords := filepath.Join(t.TempDir(), "pgpass")
	must(t, os.WriteFile(passwords, []byte("*:*:*:*:"+s.Password), 0o600))
	for name, value := range map[string]string{
		"PGPORT": "1", "PGDATABASE": "postgres", "PGOPTIONS": "-c search_path=other", "PGSSLROOTCERT": "/no/such/file", "PGSSLMODE": "verify-full",
		"PGPASSWORD": s.Password, "PGPASSFILE": passwords, "PGTARGETSESSIONATTRS": "standby", "PGTZ": "Asia/Kathmandu",
	} {
		t.Setenv(name, value)
	}
	equal(t, "rows", read(t, s.reader(""), everything), []string{"e1"})
	_, err := open(t, "postgres://"+s.Name+"@"+hostOf(t, s.ReaderDSN)+"/"+s.Name, "")
	fails(t, err, "password authentication failed")
}

func TestBrokenStreamIsAnError(t *testing.T) {
	onBoth(t, func(t *testing.T, s server) {
		s.numbered(20_000)
		proxy := testenv.NewProxy(t, hostOf(t, s.ReaderDSN), func(piece []byte, _ bool) string {
			return map[bool]string{true: "rows"}[strings.Contains(string(piece), ", 1 FROM")]
		})
		r, err := open(t, withHost(t, s.ReaderDSN, proxy.Address)+"?sslmode=disable", "")
		must(t, err)
		for _, fault := range []testenv.Fault{{Kind: testenv.Cut, Point: 100_000}, {Kind: testenv.Reset, Point: 100_000}, {Kind: testenv.Cut, Point: testenv.LastByte}} {
			fault.Request = "rows"
			proxy.Plant(fault)
			_, _, err := readRows(t.Context(), r, everything)
			if !proxy.Fired() || !errors.Is(err, ErrTransient) {
				t.Errorf("%s at %s: got %v, want a transient error", fault.Kind, fault.Point, err)
			}
			must(t, r.Renew(t.Context()))
		}

		ctx, cancel := context.WithCancel(t.Context())
		proxy.Plant(testenv.Fault{Request: "rows", Kind: testenv.Stall, Point: 100_000, Then: cancel})
		_, _, err = readRows(ctx, r, everything)
		equal(t, "cancelled", errors.Is(err, context.Canceled), true)
		must(t, r.Renew(t.Context()))

		proxy.Plant(testenv.Fault{Request: "rows", Kind: testenv.Stall, Point: 100_000})
		r.server.QueryTimeout = 300 * time.Millisecond
		_, _, err = readRows(t.Context(), r, everything)
		fails(t, err, "warehouse.query_timeout")

		proxy.Plant(testenv.Fault{})
		r.server.QueryTimeout = time.Minute
		must(t, r.Renew(t.Context()))
		equal(t, "rows", len(read(t, r, everything)), 20_000)
	})
}

func TestPostgresStandbyMustBeInTouch(t *testing.T) {
	s := server{testenv.Postgres(t), t, true}
	s.numbered(1)
	_, err := open(t, withHost(t, s.ReaderDSN, testenv.PostgresStandby(t, false)), "")
	fails(t, err, "is a replica that is not connected to its primary")

	connected := withHost(t, s.ReaderDSN, testenv.PostgresStandby(t, true))
	// It takes queries a moment before it has connected.
	for range 100 {
		if _, err = open(t, connected, ""); err == nil {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	must(t, err)
}

func TestPostgresPolicyMayNotHideRowsUnasked(t *testing.T) {
	s := server{testenv.Postgres(t), t, true}
	s.numbered(2)
	s.Exec("ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY first ON t USING (event_id = 'e1')")
	_, err := open(t, s.ReaderDSN, "")
	fails(t, err, "BYPASSRLS")
	r, err := open(t, s.ReaderDSN+"?row_security=on", "")
	must(t, err)
	equal(t, "rows", read(t, r, everything), []string{"e1"})
}

func TestMariaDBServerSettings(t *testing.T) {
	s := server{testenv.OwnMariaDB(t), t, false}
	s.numbered(3)
	s.Exec("SET GLOBAL sql_select_limit = 1, GLOBAL sql_mode = 'ANSI,NO_BACKSLASH_ESCAPES,TRADITIONAL', GLOBAL tx_isolation = 'READ-UNCOMMITTED'")
	r := s.reader("")
	s.Exec("DELETE FROM t WHERE event_id = 'e3'")
	equal(t, "rows", read(t, r, everything), []string{"e1", "e2", "e3"})

	// The replica is never started, so it connects to nothing.
	s.Exec("SET GLOBAL read_only = 1; CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = 1")
	_, err := open(t, s.ReaderDSN, "")
	fails(t, err, "GRANT SLAVE MONITOR")
	s.Exec("GRANT SLAVE MONITOR ON *.* TO " + s.Name)
	_, err = open(t, s.ReaderDSN, "")
	fails(t, err, "is a replica that has stopped")
	s.Exec("RESET SLAVE ALL")
	s.reader("")
}
