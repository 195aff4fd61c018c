package database

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/testenv"
	"whrecon/internal/timeset"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var day = time.Date(2025, 3, 10, 0, 0, 0, 0, time.UTC)

// server is a test's database, on either product.
type server struct {
	*testenv.SQLDB
	t          *testing.T
	isPostgres bool
}

func onBoth(t *testing.T, test func(t *testing.T, s server)) {
	t.Run("PostgreSQL", func(t *testing.T) { test(t, server{testenv.Postgres(t), t, true}) })
	t.Run("MariaDB", func(t *testing.T) { test(t, server{testenv.MariaDB(t), t, false}) })
}

// either picks the product's own way to write something.
func (s server) either(postgres, mariaDB string) string {
	if s.isPostgres {
		return postgres
	}
	return mariaDB
}

// numbered makes a table of so many rows, a second apart.
func (s server) numbered(rows int) {
	s.Exec(fmt.Sprintf("CREATE TABLE t AS SELECT concat('e', seq) AS event_id, %d + seq AS occurred_at FROM ", day.Unix()-1) +
		fmt.Sprintf(s.either("generate_series(1, %d) seq", "seq_1_to_%d"), rows))
}

// open reads the table "t" as a sender with some more keys.
func open(t *testing.T, dsn, keys string) (*Reader, error) {
	t.Helper()
	conf, err := config.Parse(fmt.Appendf(nil, "warehouse: {dsn: %q, retries: 0}\npairs: [{name: acme, sender: {table: t, %s}}]", dsn, keys))
	must(t, err)
	snapshot, err := Connect(t.Context(), conf.Warehouse)
	if err != nil {
		return nil, err
	}
	t.Cleanup(snapshot.Close)
	return snapshot.Reader(t.Context(), conf.Pairs[0], recon.Sender)
}

func (s server) reader(keys string) *Reader {
	s.t.Helper()
	r, err := open(s.t, s.ReaderDSN, keys)
	must(s.t, err)
	return r
}

// readRows gives each row's first value and its occurred_at.
func readRows(ctx context.Context, r *Reader, need planner.Need) (ids []string, times []time.Time, err error) {
	occurred := slices.Index(r.Columns, r.occurred())
	err = r.Read(ctx, need, func(block []exec.Column) error {
		ids = append(ids, block[0].Texts...)
		for _, nanoseconds := range block[occurred].Numbers {
			times = append(times, time.Unix(0, nanoseconds).UTC())
		}
		return nil
	})
	return ids, times, err
}

func read(t *testing.T, r *Reader, need planner.Need) []string {
	t.Helper()
	ids, _, err := readRows(t.Context(), r, need)
	must(t, err)
	slices.Sort(ids)
	return ids
}

var everything = planner.Need{Times: timeset.All()}

func during(start time.Time, length time.Duration) planner.Need {
	return planner.Need{Times: timeset.OfWindows(recon.Window{Start: start, End: start.Add(length)})}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func fails(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "s3cr3t") {
		t.Errorf("got %v, want an error with %q and no password", err, words)
	}
}
