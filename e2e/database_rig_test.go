package e2e

import (
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"whrecon/internal/source/engine"
	"whrecon/internal/testenv"
)

// place is a server that can hold a side.
type place string

const (
	inClickHouse place = "ClickHouse"
	inPostgres   place = "PostgreSQL"
	inMariaDB    place = "MariaDB"
)

// databases are one test's, on all three servers.
type databases struct {
	*warehouse
	other map[place]*testenv.SQLDB
}

func newDatabases(t *testing.T) *databases {
	t.Helper()
	return &databases{newWarehouse(t), map[place]*testenv.SQLDB{inPostgres: testenv.Postgres(t), inMariaDB: testenv.MariaDB(t)}}
}

func (d *databases) dsn(at place) string {
	if at == inClickHouse {
		return d.ReaderDSN
	}
	return d.other[at].ReaderDSN
}

// standardIn is the standard layout in another database's types.
func standardIn(at place) layout {
	l := layout{"status_version": "bigint", "amount_minor": "numeric(20, 4)", "occurred_at": "timestamptz", "recorded_at": "timestamp"}
	if at == inMariaDB {
		l["occurred_at"], l["recorded_at"] = "datetime(6)", "timestamp(6) NULL"
	}
	for role := range standard {
		if l[role] == "" {
			l[role] = "varchar(100)"
		}
	}
	return l
}

// put makes a table in the standard layout, with some changes to it.
func (d *databases) put(at place, name string, changes layout, rows ...row) {
	d.t.Helper()
	if at == inClickHouse {
		d.load(name, standard.with(changes), rows...)
		return
	}
	l := standardIn(at).with(changes)
	d.other[at].Exec(fmt.Sprintf("CREATE TABLE %s (%s)", name, l.columns()))
	d.add(at, name, l, rows...)
}

func (d *databases) add(at place, name string, l layout, rows ...row) {
	d.t.Helper()
	values := make([][]any, len(rows))
	for i, r := range rows {
		for _, role := range sortedKeys(l) {
			var value any = r.value(role)
			switch isTime := strings.Contains(l[role], "time"); {
			case value == "":
				value = nil
			case isTime:
				value = map[string]time.Time{"occurred_at": r.At, "recorded_at": r.Recorded, "status_version": time.Unix(r.Version, 0)}[role].UTC()
			}
			values[i] = append(values[i], value)
		}
	}
	d.other[at].Insert(name, values)
}

// config reads the tables "sent" and "received". The keys are in YAML's flow style.
func (d *databases) config(at sides[place], pair string, keys sides[string]) *configFile {
	d.t.Helper()
	f := newConfigFile(d.t, "", fmt.Sprintf("store: %q\npairs:\n  - {name: acme,\n     sender: {dsn: {env: SENT}, table: sent, %s},\n"+
		"     receiver: {dsn: {env: RECEIVED}, table: received, %s},\n     %s}\n", d.t.TempDir(), keys.Sender, keys.Receiver, pair))
	f.env = append(withEngine(d.t), "SENT="+d.dsn(at.Sender), "RECEIVED="+d.dsn(at.Receiver))
	return f
}

func withEngine(t *testing.T) []string {
	t.Helper()
	must(t, engine.Fetch(t.Context(), io.Discard))
	cache, err := engine.CacheDir()
	must(t, err)
	return []string{"WHRECON_CACHE=" + cache, "WHRECON_ENGINE_LIB=" + os.Getenv("WHRECON_ENGINE_LIB")}
}

// command runs one at a time, and checks that the readers' password is not shown.
func (d *databases) command(f *configFile, now time.Time, args ...string) *result {
	d.t.Helper()
	r := f.run(append(args, "--now", now.Format(time.RFC3339))...)
	if password := d.other[inPostgres].Password; strings.Contains(r.output(), password) || strings.Contains(r.output(), url.PathEscape(password)) {
		d.t.Errorf("the output holds the password:\n%s", r.output())
	}
	return r
}

// drillDay drills the usual day, and returns the export's place too.
func (d *databases) drillDay(f *configFile, now time.Time) (*result, string) {
	d.t.Helper()
	out := d.t.TempDir() + "/export"
	r := d.command(f, now, "drill", "--json", "--out", out, "--day", day.Format(time.DateOnly))
	r.export = os.DirFS(out)
	return r, out
}

// copied counts the rows that a drill took from other databases.
func (r *result) copied() (rows int) {
	r.t.Helper()
	steps := decode[struct {
		Preparation, Trail []struct {
			Rows int `json:"rows_copied"`
		}
	}](r.t, r.stdout.Bytes())
	for _, step := range append(steps.Preparation, steps.Trail...) {
		rows += step.Rows
	}
	return rows
}
