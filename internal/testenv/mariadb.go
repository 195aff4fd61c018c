package testenv

import (
	"database/sql"
	"fmt"
	"os/exec"
	"sync"
	"testing"

	_ "github.com/go-sql-driver/mysql" // The driver "mysql".
)

// MariaDB returns an empty database on a real MariaDB. The server's time zone is +09:00, so that
// nothing works only because it is UTC, and its collation ignores letter case and trailing spaces.
func MariaDB(t testing.TB) *SQLDB {
	t.Helper()
	return mariaDBOn(t, sharedMariaDB)
}

// OwnMariaDB is MariaDB on a server of the test's own, whose global settings it may change.
func OwnMariaDB(t testing.TB) *SQLDB {
	t.Helper()
	return mariaDBOn(t, startMariaDB)
}

func mariaDBOn(t testing.TB, start func() (*sqlServer, error)) *SQLDB {
	t.Helper()
	_, absent := exec.LookPath("mariadb-install-db")
	needs(t, "install mariadb-server", absent)
	server, err := start()
	must(t, err)
	name := freshName()
	_, err = server.admin.ExecContext(t.Context(), fmt.Sprintf(
		"CREATE DATABASE %[1]s; CREATE USER %[1]s IDENTIFIED BY '%[2]s'; GRANT SELECT ON %[1]s.* TO %[1]s", name, readerPassword))
	must(t, err)
	admin, err := openMariaDB(server.address, name)
	must(t, err)
	db := newSQLDB(t, server, name, admin)
	db.marker = func(int) string { return "?" }
	return db
}

var sharedMariaDB = sync.OnceValues(startMariaDB)

func startMariaDB() (*sqlServer, error) {
	const script = `PATH=$PATH:/usr/sbin
		echo "GRANT ALL ON *.* TO ` + adminUser + ` IDENTIFIED BY '` + adminPassword + `' WITH GRANT OPTION;" >init.sql
		small="--innodb-log-file-size=32M --innodb-flush-log-at-trx-commit=0 --innodb-doublewrite=0 --innodb-use-native-aio=0 --debug-no-sync"
		mariadb-install-db --no-defaults --datadir="$PWD/data" --skip-test-db --skip-name-resolve $small
		mariadbd --no-defaults --datadir="$PWD/data" --port="$1" --bind-address=127.0.0.1 --socket="$PWD/socket" --skip-name-resolve $small \
			--log-warnings=1 --init-file="$PWD/init.sql" --default-time-zone=+09:00 --character-set-server=utf8mb4 --collation-server=utf8mb4_general_ci \
			--ssl-cert="$PWD/server.crt" --ssl-key="$PWD/server.key" &`
	return startSQLServer("mysql", script, "KILL", func(address string) (*sql.DB, error) { return openMariaDB(address, "") })
}

func openMariaDB(address, database string) (*sql.DB, error) {
	return sql.Open("mysql", fmt.Sprintf("%s:%s@tcp(%s)/%s?multiStatements=true&time_zone=%%27%%2B00:00%%27", adminUser, adminPassword, address, database))
}
