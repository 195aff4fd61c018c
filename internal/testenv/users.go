package testenv

import (
	"testing"

	"whrecon/internal/source/engine"
)

// ClickHouseWithUsers starts an engine for this test alone, which keeps system.part_log.
// It returns the DSN of each user by name. Each may read the test's database, beside its own grants.
func ClickHouseWithUsers(t testing.TB, users ...engine.User) (db *DB, dsns map[string]string) {
	t.Helper()
	name := freshName()
	for i := range users {
		users[i].Grants = append(users[i].Grants, "SELECT ON "+name+".*")
	}
	e := ownEngine(t, engine.Options{ExtraConfig: "<part_log><database>system</database><table>part_log</table></part_log>", Users: users})
	dsns = map[string]string{}
	for _, user := range users {
		dsns[user.Name] = endpoints{e.UserDSN(user.Name), e.UserHTTPDSN(user.Name)}.in(t, name).native
	}
	return engineDB(t, e, name), dsns
}
