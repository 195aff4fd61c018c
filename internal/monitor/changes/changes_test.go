package changes

import (
	"fmt"
	"testing"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/source/engine"
	"whrecon/internal/testenv"
)

const byTime = " ORDER BY (occurred_at, event_id)"

var sixHours = between(0, 6)

// fill creates the table called events, with ten events in each of six hours.
func fill(db *testenv.DB, engine string) {
	db.Exec("DROP TABLE IF EXISTS events SYNC")
	db.Exec("CREATE TABLE events" + columns + " ENGINE = " + engine)
	db.Exec("INSERT INTO events " + events(0, 6, 10, 0, 1))
}

// expect calls Since on the six hours, as a run that has just started.
func (c *caller) expect(what string, thorough bool, want string) {
	c.t.Helper()
	c.inspect()
	if got := spell(c.since(thorough, sixHours), sixHours); got != want {
		c.t.Errorf("%s: got %s, want %s", what, got, want)
	}
}

func started(t *testing.T, dsn, keys string) *caller {
	t.Helper()
	c := newCaller(t, dsn, keys)
	c.expect("first call", false, "UUUUUU")
	return c
}

func TestChangeWaitsUntilItsHourIsAsked(t *testing.T) {
	db := testenv.ClickHouse(t)
	fill(db, "MergeTree PARTITION BY toHour(occurred_at)"+byTime)
	c := started(t, db.ReaderHTTPDSN, "")
	db.Exec("INSERT INTO events " + events(0, 1, 1, 10, 1))
	db.Exec("INSERT INTO events " + events(4, 5, 1, 10, 1))
	db.Exec("ALTER TABLE events UPDATE amount_minor = 2 WHERE toHour(occurred_at) = 2 SETTINGS mutations_sync = 1")
	if got := spell(c.since(true, between(3, 6)), sixHours); got != "....C." {
		t.Errorf("the last three hours: got %s", got)
	}
	c.expect("all hours", false, "C.U...")
	c.expect("again", true, "......")
}

func TestHoursFollowTheZone(t *testing.T) {
	db := testenv.ClickHouse(t)
	fill(db, "MergeTree"+byTime)
	c := newCaller(t, db.ReaderDSN, "")
	c.zone = time.FixedZone("", 5*3600+1800)
	asked := sixHours.Widen(-30*time.Minute, -30*time.Minute)
	c.since(false, asked)
	db.Exec("INSERT INTO events " + events(3, 4, 1, 10, 1))
	if got := spell(c.since(false, asked), asked); got != "..C.." {
		t.Errorf("got %s", got)
	}
}

func TestWhatCannotBeProvenIsUnknown(t *testing.T) {
	db := testenv.ClickHouse(t)
	db.Exec("CREATE TABLE allowed (name String) ENGINE = Set")
	db.Exec("CREATE TABLE rates (name String, rate Int64) ENGINE = Join(ANY, LEFT, name)")
	rate := fmt.Sprintf("joinGet('%s.rates', 'rate', toString(currency))", db.Name)
	fill(db, "MergeTree"+byTime)
	db.Exec("ALTER TABLE events ADD COLUMN aliased Int64 ALIAS " + rate + ", ADD COLUMN filled Int64 DEFAULT " + rate +
		", ADD COLUMN doubled Int64 ALIAS amount_minor * 2")
	own := "toMinor" + db.Name
	db.Exec("CREATE FUNCTION " + own + " AS x -> x * 100")
	defer db.Exec("DROP FUNCTION " + own)
	for keys, proven := range map[string]bool{
		`where: "event_type IN ('sale', 'lead') and not startsWith(lower(click_id), 'test')"`: true,
		`columns: {amount_minor: "CAST(doubled AS Int64) + JSONExtractInt(click_id, 'fee')"}`: true,
		`where: "occurred_at < now()"`:                         false,
		`where: "occurred_at < CURRENT_TIMESTAMP"`:             false,
		`where: "event_id NOT IN allowed"`:                     false,
		`where: "event_id NOT IN (allowed)"`:                   false,
		`where: "amount_minor <= (SELECT count() FROM rates)"`: false,
		`columns: {amount_minor: "` + rate + `"}`:              false,
		`columns: {amount_minor: ` + own + `(amount_minor)}`:   false,
		`columns: {amount_minor: aliased}`:                     false,
		`columns: {amount_minor: filled}`:                      false,
	} {
		started(t, db.ReaderDSN, keys).expect(keys, false, map[bool]string{true: "......", false: "UUUUUU"}[proven])
	}
	db.Exec("RENAME TABLE events TO stored")
	for _, table := range []string{"VIEW events AS SELECT * FROM stored", "TABLE events" + columns + " ENGINE = Merge(currentDatabase(), '^stored$')", "TABLE events" + columns + " ENGINE = Log"} {
		db.Exec("CREATE " + table)
		started(t, db.ReaderDSN, "").expect(table, false, "UUUUUU")
		db.Exec("DROP TABLE events SYNC")
	}
}

func TestAnotherDefinitionOrConfigStartsAgain(t *testing.T) {
	db := testenv.ClickHouse(t)
	fill(db, "MergeTree"+byTime)
	db.Exec("ALTER TABLE events ADD COLUMN geo String DEFAULT 'DE'")
	c := started(t, db.ReaderDSN, "")
	db.Exec("ALTER TABLE events MODIFY COLUMN geo DEFAULT 'FR'")
	c.expect("another default", false, "UUUUUU")
	for _, keys := range []string{`where: "event_type = 'sale'"`, "columns: {amount_minor: amount_minor + 1}", "statuses: [{from: [pending], to: approved}]"} {
		other := newCaller(t, db.ReaderDSN, keys)
		other.marker = c.marker
		other.expect(keys, false, "UUUUUU")
	}
	c.expect("no change", false, "......")
}

func TestTTL(t *testing.T) {
	db := testenv.ClickHouse(t)
	for ttl, want := range map[string]string{
		"toDateTime(occurred_at) + INTERVAL 50 YEAR": ".....C",
		// The insert makes up for the row that expires.
		"toDateTime(occurred_at) + INTERVAL 1 DAY WHERE toHour(occurred_at) = 5 AND event_type = 'signup'": "UUUUUU",
	} {
		db.Exec("DROP TABLE IF EXISTS events SYNC")
		db.Exec("CREATE TABLE events" + columns + " ENGINE = MergeTree" + byTime + " TTL " + ttl)
		db.Exec("SYSTEM STOP MERGES events")
		db.Exec("INSERT INTO events " + events(0, 6, 4, 0, 1))
		c := started(t, db.ReaderDSN, "")
		db.Exec("INSERT INTO events " + events(5, 7, 1, 4, 1))
		db.Exec("SYSTEM START MERGES events")
		db.Exec("OPTIMIZE TABLE events FINAL")
		c.expect(ttl, false, want)
	}
}

func TestProfileWithFinal(t *testing.T) {
	db := testenv.ClickHouseWithProfile(t, map[string]string{"readonly": "1", "final": "1"})
	fill(db, "ReplacingMergeTree"+byTime)
	c := started(t, db.ReaderDSN, "")
	db.Exec("INSERT INTO events " + events(2, 3, 1, 0, 2))
	c.expect("an update", false, "UUUUUU")
}

func TestReportedHoursAreReadAgainBehindALoadBalancer(t *testing.T) {
	db := testenv.ClickHouse(t)
	fill(db, "MergeTree"+byTime)
	c := started(t, db.ReaderDSN, "")
	c.marker.Server.Switched = switchMemory
	db.Exec("INSERT INTO events " + events(2, 3, 1, 10, 1))
	for _, want := range []string{"..C...", "..U...", "......"} {
		c.expect("after an insert", false, want)
	}
}

// The engine cannot store a row policy. A filter in the profile hides rows in the same way.
func TestHiddenRowsAndTheLogOfParts(t *testing.T) {
	grants := map[string][]string{"wide": {"SELECT ON *.*"}, "narrow": nil}
	var users []engine.User
	for name := range grants {
		for _, hidden := range []string{"", "0", "1"} {
			settings := map[string]string{"readonly": "1"}
			if hidden != "" {
				settings["additional_table_filters"] = "{'events':'toSecond(occurred_at) % 2 != " + hidden + "'}"
			}
			users = append(users, engine.User{Name: name + hidden, Settings: settings, Grants: grants[name]})
		}
	}
	db, dsns := testenv.ClickHouseWithUsers(t, users...)
	for name := range grants {
		t.Run(name, func(t *testing.T) {
			fill(db.For(t), "MergeTree"+byTime)
			c := started(t, dsns[name], "")
			c.expect("no filter", true, "......")
			if hashed := c.marker.Parts[0].Hash != ""; hashed != (name == "wide") {
				t.Errorf("system.parts was read: %t", hashed)
			}
			even, odd := started(t, dsns[name+"1"], ""), newCaller(t, dsns[name+"0"], "")
			odd.marker = even.marker
			odd.expect("a filter that hides as many other rows", true, "UUUUUU")
		})
	}
	t.Run("the log of parts proves that a merge replaced no row", func(t *testing.T) {
		db := db.For(t)
		fill(db, "ReplacingMergeTree"+byTime+
			" SETTINGS old_parts_lifetime = 0, cleanup_delay_period = 0, max_cleanup_delay_period = 1, cleanup_delay_period_random_add = 0")
		c := started(t, db.ReaderDSN, "")
		for _, step := range []struct {
			firstID int
			want    string
		}{{10, ".....C"}, {0, "UUUUUU"}} {
			db.Exec("INSERT INTO events " + events(5, 6, 1, step.firstID, 2))
			db.Exec("OPTIMIZE TABLE events FINAL")
			for len(db.Strings("SELECT name FROM system.parts WHERE database = currentDatabase() AND table = 'events' AND NOT active")) > 0 {
				time.Sleep(50 * time.Millisecond)
			}
			db.Exec("SYSTEM FLUSH LOGS")
			c.expect("after a merge", false, step.want)
		}
	})
}

func TestFailureLeavesNoMarker(t *testing.T) {
	db := testenv.ClickHouse(t)
	fill(db, "MergeTree"+byTime)
	c := started(t, db.ReaderDSN, "")
	db.Exec("DROP TABLE events SYNC")
	found, marker, err := Since(t.Context(), Request{c.source.Conns, c.plan, recon.Sender, c.zone, c.kept, []recon.Window{sixHours}, false}, c.marker)
	if got := spell(found, sixHours); err != nil || got != "UUUUUU" || marker.Table != "" {
		t.Errorf("got %s, %+v, %v", got, marker, err)
	}
}
