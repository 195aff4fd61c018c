// Package testenv gives tests a real ClickHouse, PostgreSQL, MariaDB and S3 server.
//
// Each server starts when the first test asks for it, is shared by the tests
// of one binary, and ends with that binary. A server that cannot be had is a failure
// that says what to install. A test skips only under -short, or outside CI for a lack of ZooKeeper, PostgreSQL or MariaDB.
package testenv

import (
	"crypto/rand"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
)

var shared struct {
	sync.Mutex
	stops []func() error
}

// Main runs the tests, stops the shared servers and exits. Call it from TestMain.
func Main(m *testing.M) { os.Exit(Run(m)) }

// Run is Main for a TestMain that exits by itself.
func Run(m *testing.M) (exitCode int) {
	exitCode = m.Run()
	shared.Lock()
	defer shared.Unlock()
	for _, stop := range slices.Backward(shared.stops) {
		if err := stop(); err != nil {
			fmt.Fprintln(os.Stderr, "stopping a test server:", err)
			exitCode = max(exitCode, 1)
		}
	}
	return exitCode
}

// SkipIfShort skips a test that needs a server. The functions that return a server call it.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("it needs a server")
	}
}

func atExit(stop func() error) {
	shared.Lock()
	defer shared.Unlock()
	shared.stops = append(shared.stops, stop)
}

// freshName suits a database, a user and a bucket alike, and is unique even
// when several test binaries share a server.
func freshName() string { return "test" + strings.ToLower(rand.Text()[:12]) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
