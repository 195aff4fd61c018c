package testenv

import (
	"context"
	"database/sql"
	"fmt"
	"net/url"
	"strings"
	"testing"
)

// SQLDB is one test's database on PostgreSQL or MariaDB. Its methods run as the admin,
// in one session whose time zone is UTC, and end the test on an error.
type SQLDB struct {
	Name string
	// DSN logs in as the admin. ReaderDSN logs in as the user Name, who may only SELECT.
	DSN, ReaderDSN string
	// Password is the reader's. It is URL-encoded in ReaderDSN.
	Password string
	// CAFile holds the certificate of the server, which is valid for 127.0.0.1.
	CAFile string

	t      testing.TB
	conn   *sql.Conn
	marker func(n int) string
}

// readerPassword has characters that a URL must escape.
const readerPassword = "s3cr3t/p@ss w0rd"

func newSQLDB(t testing.TB, server *sqlServer, name string, admin *sql.DB) *SQLDB {
	t.Helper()
	conn, err := admin.Conn(t.Context())
	must(t, err)
	t.Cleanup(func() {
		must(t, conn.Close())
		must(t, admin.Close())
	})
	dsn := func(user *url.Userinfo) string {
		return (&url.URL{Scheme: server.scheme, User: user, Host: server.address, Path: "/" + name}).String()
	}
	return &SQLDB{
		Name: name, DSN: dsn(url.UserPassword(adminUser, adminPassword)), ReaderDSN: dsn(url.UserPassword(name, readerPassword)),
		Password: readerPassword, CAFile: server.certificate(), t: t, conn: conn,
	}
}

// For returns the same database, failing t instead. A subtest must not fail its parent directly.
func (db *SQLDB) For(t testing.TB) *SQLDB {
	sub := *db
	sub.t = t
	return &sub
}

// Exec runs one statement, or several with no arguments.
func (db *SQLDB) Exec(sql string, args ...any) {
	db.t.Helper()
	_, err := db.conn.ExecContext(context.Background(), sql, args...)
	db.check(sql, err)
}

// Strings runs a SELECT and returns each value as text, and NULL as "NULL".
func (db *SQLDB) Strings(query string) [][]string {
	db.t.Helper()
	rows, err := db.conn.QueryContext(context.Background(), query)
	db.check(query, err)
	defer rows.Close()
	names, err := rows.Columns()
	db.check(query, err)
	var table [][]string
	for rows.Next() {
		values, targets := make([]sql.NullString, len(names)), make([]any, len(names))
		for i := range values {
			targets[i] = &values[i]
		}
		db.check(query, rows.Scan(targets...))
		row := make([]string, len(names))
		for i, value := range values {
			row[i] = "NULL"
			if value.Valid {
				row[i] = value.String
			}
		}
		table = append(table, row)
	}
	db.check(query, rows.Err())
	return table
}

// Insert writes rows. table may end in a column list: "events (id, ts)".
func (db *SQLDB) Insert(table string, rows [][]any) {
	db.t.Helper()
	const batch = 1000
	for ; len(rows) > 0; rows = rows[min(batch, len(rows)):] {
		var tuples []string
		var args []any
		for _, row := range rows[:min(batch, len(rows))] {
			markers := make([]string, len(row))
			for i, value := range row {
				args = append(args, value)
				markers[i] = db.marker(len(args))
			}
			tuples = append(tuples, "("+strings.Join(markers, ", ")+")")
		}
		db.Exec(fmt.Sprintf("INSERT INTO %s VALUES %s", table, strings.Join(tuples, ", ")), args...)
	}
}

func (db *SQLDB) check(sql string, err error) {
	db.t.Helper()
	if err != nil {
		db.t.Fatalf("%v\nin: %.2000s", err, sql)
	}
}
