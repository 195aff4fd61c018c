package testenv

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestSQLServersKeepRows(t *testing.T) {
	for name, start := range map[string]func(testing.TB) *SQLDB{"PostgreSQL": Postgres, "MariaDB": MariaDB} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := start(t)
			db.Exec("CREATE TABLE t (id varchar(9), at timestamp NULL)")
			db.Insert("t", [][]any{{"it's", time.Date(2025, 3, 10, 14, 0, 0, 0, time.UTC)}, {"b", nil}})
			got := db.Strings("SELECT id, extract(hour FROM at) FROM t ORDER BY id")
			if diff := cmp.Diff([][]string{{"b", "NULL"}, {"it's", "14"}}, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}
