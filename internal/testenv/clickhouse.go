package testenv

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"whrecon/internal/source/engine"
)

// endpoints are one user's DSNs for one server.
type endpoints struct{ native, http string }

// ClickHouse returns an empty database that is dropped when the test ends.
//
// The server is the local engine, unless WHRECON_TEST_DSN or WHRECON_TEST_IMAGE
// names another.
func ClickHouse(t testing.TB) *DB {
	t.Helper()
	SkipIfShort(t)
	if usesOutsideServer() {
		return outsideDB(t, map[string]string{"readonly": "1"})
	}
	e, err := sharedEngine()
	must(t, err)
	return engineDB(t, e, freshName())
}

// ClickHouseWithProfile is ClickHouse with a reader whose settings profile is
// exactly the one given, so it is not readonly unless that says so.
//
// The local engine cannot add a user while it runs, so the test gets an engine
// of its own unless the profile is that of one of commonUsers.
func ClickHouseWithProfile(t testing.TB, settings map[string]string) *DB {
	t.Helper()
	SkipIfShort(t)
	if usesOutsideServer() {
		return outsideDB(t, settings)
	}
	for _, user := range commonUsers {
		if maps.Equal(user.Settings, settings) {
			e, err := sharedEngine()
			must(t, err)
			return userDB(t, e, user)
		}
	}
	user := selectingUser("profiled", settings)
	return userDB(t, ownEngine(t, engine.Options{Users: []engine.User{user}}), user)
}

// commonUsers have the profiles that many tests ask for. Each saves those tests an engine's start.
var commonUsers = []engine.User{
	selectingUser("readonly_1", map[string]string{"readonly": "1"}),
	selectingUser("readonly_2", map[string]string{"readonly": "2"}),
	selectingUser("old_analyzer", map[string]string{"readonly": "1", "enable_analyzer": "0"}),
	selectingUser("new_analyzer", map[string]string{"readonly": "1", "enable_analyzer": "1"}),
}

func selectingUser(name string, settings map[string]string) engine.User {
	return engine.User{Name: name, Settings: settings, Grants: []string{"SELECT ON *.*"}}
}

func userDB(t testing.TB, e *engine.Engine, reader engine.User) *DB {
	t.Helper()
	return newDB(t, freshName(), endpoints{e.DSN(), e.HTTPDSN()}, endpoints{e.UserDSN(reader.Name), e.UserHTTPDSN(reader.Name)})
}

// MortalClickHouse is ClickHouse on a local engine of its own, which kill ends with SIGKILL.
func MortalClickHouse(t testing.TB) (db *DB, kill func()) {
	t.Helper()
	e := ownEngine(t, engine.Options{})
	db = engineDB(t, e, freshName())
	return db, func() {
		db.stopped = true
		// The engine sends the signal to its own process group, and so cannot answer.
		err := execOnce(t.Context(), db.DSN, "SYSTEM KILL")
		if !errors.Is(err, io.EOF) && !errors.Is(err, syscall.ECONNRESET) {
			t.Fatalf("the server outlived SYSTEM KILL: %v", err)
		}
	}
}

// OtherClickHouse is ClickHouse on a second server: always a local engine,
// whose reader is in a time zone of its own.
func OtherClickHouse(t testing.TB) *DB {
	t.Helper()
	SkipIfShort(t)
	e, err := otherEngine()
	must(t, err)
	return userDB(t, e, abroad)
}

var (
	// The engine itself always runs in UTC.
	abroad      = selectingUser("abroad", map[string]string{"readonly": "1", "session_timezone": "Asia/Kathmandu"})
	otherEngine = sharing(engine.Options{Users: []engine.User{abroad}})
)

var sharedEngine = sharing(engine.Options{Users: commonUsers})

// sharing starts an engine for the first test that asks, and keeps it for the others.
func sharing(opts engine.Options) func() (*engine.Engine, error) {
	return sync.OnceValues(func() (*engine.Engine, error) {
		e, err := startEngine(context.Background(), opts)
		if err == nil {
			atExit(e.Close)
		}
		return e, err
	})
}

var fetchEngine = sync.OnceValue(func() error { return engine.Fetch(context.Background(), os.Stderr) })

// smallTables saves the admin and the reader work that never pays on a test's few rows.
// The reader of ClickHouseWithProfile has the server's defaults, and so runs compiled code as users do.
var smallTables = map[string]string{
	"compile_expressions": "0", "compile_aggregate_expressions": "0", "compile_sort_description": "0",
	"fsync_metadata": "0",
}

func startEngine(ctx context.Context, opts engine.Options) (*engine.Engine, error) {
	if err := fetchEngine(); err != nil {
		return nil, err
	}
	opts.HTTP, opts.QueryLog, opts.Settings = true, true, smallTables
	return engine.Start(ctx, opts)
}

func ownEngine(t testing.TB, opts engine.Options) *engine.Engine {
	t.Helper()
	SkipIfShort(t)
	e, err := startEngine(t.Context(), opts)
	must(t, err)
	t.Cleanup(func() { must(t, e.Close()) })
	return e
}

func engineDB(t testing.TB, e *engine.Engine, name string) *DB {
	t.Helper()
	return newDB(t, name, endpoints{e.DSN(), e.HTTPDSN()}, endpoints{e.ReaderDSN(), e.ReaderHTTPDSN()})
}

// edit changes both DSNs alike.
func (e endpoints) edit(t testing.TB, change func(*url.URL)) endpoints {
	t.Helper()
	for _, dsn := range []*string{&e.native, &e.http} {
		u, err := url.Parse(*dsn)
		if err != nil {
			t.Fatal("a test DSN is not a URL") // The error would print its password.
		}
		change(u)
		*dsn = u.String()
	}
	return e
}

func (e endpoints) in(t testing.TB, database string) endpoints {
	t.Helper()
	return e.edit(t, func(u *url.URL) { u.Path = "/" + database })
}

func quote(text string) string {
	return fmt.Sprintf("'%s'", strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(text))
}
