package testenv

import (
	"fmt"
	"testing"

	"whrecon/internal/source/engine"
)

// ClickHouseWithAccessControl starts an engine for this test alone, on which the admin can
// create row policies. narrowDSN logs in as a readonly=1 user who has no grant on a system table.
func ClickHouseWithAccessControl(t testing.TB) (db *DB, narrowDSN string) {
	t.Helper()
	name := freshName()
	narrow := engine.User{Name: "narrow", Settings: map[string]string{"readonly": "1"}, Grants: []string{"SELECT ON " + name + ".*"}}
	config := fmt.Sprintf("<access_control_path>%s</access_control_path>", t.TempDir())
	e := ownEngine(t, engine.Options{ExtraConfig: config, Users: []engine.User{narrow}})
	return engineDB(t, e, name), endpoints{e.UserDSN(narrow.Name), e.UserHTTPDSN(narrow.Name)}.in(t, name).native
}
