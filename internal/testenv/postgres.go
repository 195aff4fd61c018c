package testenv

import (
	"database/sql"
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // The driver "pgx".
)

// Postgres returns an empty database on a real PostgreSQL. The server's time zone is Asia/Tokyo,
// so that nothing works only because it is UTC. The reader may read the tables of the schema "public".
func Postgres(t testing.TB) *SQLDB {
	t.Helper()
	_, absent := postgresFolder()
	needs(t, "install postgresql", absent)
	server, err := sharedPostgres()
	must(t, err)
	name := freshName()
	for _, statement := range []string{"CREATE DATABASE " + name, fmt.Sprintf("CREATE USER %s PASSWORD '%s'", name, readerPassword)} {
		_, err := server.admin.ExecContext(t.Context(), statement)
		must(t, err)
	}
	admin, err := openPostgres(server.address, name)
	must(t, err)
	db := newSQLDB(t, server, name, admin)
	db.marker = func(n int) string { return "$" + strconv.Itoa(n) }
	db.Exec("ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO " + name)
	return db
}

// postgresFolder finds the server's programs, which Debian keeps off the PATH.
func postgresFolder() (string, error) {
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 { // The pattern is valid.
		return filepath.Dir(found[len(found)-1]), nil
	}
	initdb, err := exec.LookPath("initdb")
	return filepath.Dir(initdb), err
}

var sharedPostgres = sync.OnceValues(func() (*sqlServer, error) {
	return startPostgres(`echo ` + adminPassword + ` >password
		"$2/initdb" --pgdata data --username ` + adminUser + ` --pwfile password --auth scram-sha-256 --encoding UTF8 --no-locale --no-sync`)
})

// PostgresStandby copies the server of Postgres, and returns the address of that copy.
// If it is not connected, it never hears from its primary again.
func PostgresStandby(t testing.TB, connected bool) (address string) {
	t.Helper()
	primary, err := sharedPostgres()
	must(t, err)
	setup := fmt.Sprintf(`"$2/pg_basebackup" --pgdata data --dbname postgres://%s:%s@%s/ --checkpoint fast --no-sync --write-recovery-conf`,
		adminUser, adminPassword, primary.address)
	if !connected {
		setup += "\n: >data/postgresql.auto.conf"
	}
	standby, err := startPostgres(setup)
	must(t, err)
	return standby.address
}

// startPostgres takes a script that makes the folder "data".
func startPostgres(setup string) (*sqlServer, error) {
	bin, err := postgresFolder()
	if err != nil {
		return nil, err
	}
	const script = `
		"$2/postgres" -D data -p "$1" -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c timezone=Asia/Tokyo \
			-c fsync=off -c synchronous_commit=off -c full_page_writes=off -c max_connections=200 \
			-c ssl=on -c ssl_cert_file="$PWD/server.crt" -c ssl_key_file="$PWD/server.key" &`
	return startSQLServer("postgres", setup+script, "QUIT", func(address string) (*sql.DB, error) { return openPostgres(address, "postgres") }, bin)
}

func openPostgres(address, database string) (*sql.DB, error) {
	return sql.Open("pgx", fmt.Sprintf("postgres://%s:%s@%s/%s?sslmode=disable&timezone=UTC", adminUser, adminPassword, address, database))
}
