package changes

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/source/engine"
	"whrecon/internal/testenv"
)

// Rows fall into six hours around the end of a month, so that counts often come out equal.
const firstHour, lastHour, perInsert = 45, 51, 4

// randomTable applies random operations to the table called events.
type randomTable struct {
	*rand.Rand
	db     *testenv.DB
	engine string
	// serial makes each ID and amount new.
	serial int
	log    []string
}

func (r *randomTable) pick(options ...string) string { return options[r.IntN(len(options))] }

func (r *randomTable) exec(statements ...string) {
	for _, sql := range statements {
		r.log = append(r.log, strings.Join(strings.Fields(strings.Replace(sql, columns, "(…)", 1)), " "))
		r.db.Exec(sql)
	}
}

func (r *randomTable) next() int { r.serial += perInsert; return r.serial }

func (r *randomTable) hour() int { return firstHour + r.IntN(lastHour-firstHour) }

func (r *randomTable) inHour(hour int) string {
	return fmt.Sprintf("occurred_at >= toDateTime(%d) AND occurred_at < toDateTime(%d)", at(hour).Unix(), at(hour+1).Unix())
}

func (r *randomTable) create(name string) string { return "CREATE TABLE " + name + columns + r.engine }

// copied fills the table called other with the rows of events, under other amounts.
func (r *randomTable) copied() {
	r.exec("DROP TABLE IF EXISTS other SYNC", r.create("other"), fmt.Sprintf("INSERT INTO other SELECT * REPLACE (%d AS amount_minor) FROM events", r.next()))
}

// add only inserts or merges.
func (r *randomTable) add() {
	hour := r.hour()
	switch r.IntN(6) {
	case 0, 1:
		r.exec("INSERT INTO events " + events(hour, hour+1+r.IntN(2), perInsert, r.next(), 1))
	case 2:
		r.exec(fmt.Sprintf("INSERT INTO events SELECT * REPLACE (%d AS amount_minor) FROM events WHERE %s LIMIT 2", r.next(), r.inHour(hour)))
	case 3:
		r.exec("INSERT INTO events SELECT * REPLACE (occurred_at + INTERVAL 1 HOUR AS occurred_at) FROM events WHERE " + r.inHour(hour) + " LIMIT 1")
	default:
		r.exec("OPTIMIZE TABLE events" + r.pick("", " FINAL"))
	}
}

// rewrite changes or removes rows, mostly so that the counts stay as they were.
func (r *randomTable) rewrite() {
	ids := r.db.Strings("SELECT DISTINCT _partition_id FROM events ORDER BY 1")
	if len(ids) == 0 {
		return
	}
	where, partition := r.inHour(r.hour()), "ID '"+ids[r.IntN(len(ids))][0]+"'"
	reload := "INSERT INTO events SELECT * FROM other"
	reloadPartition := reload + " WHERE _partition_id = " + strings.TrimPrefix(partition, "ID ")
	operations := [][]string{
		{fmt.Sprintf("ALTER TABLE events UPDATE amount_minor = %d WHERE %s SETTINGS mutations_sync = 1", r.next(), where)},
		{"ALTER TABLE events DELETE WHERE " + where + " SETTINGS mutations_sync = 1", reload + " WHERE " + where},
		{"DELETE FROM events WHERE " + where, reload + " WHERE " + where},
		{"ALTER TABLE events DROP PARTITION " + partition, reloadPartition},
		{"ALTER TABLE events DETACH PARTITION " + partition, "ALTER TABLE events ATTACH PARTITION " + partition},
		{"ALTER TABLE events MOVE PARTITION " + partition + " TO TABLE other", "ALTER TABLE events ATTACH PARTITION " + partition + " FROM other"},
		{"ALTER TABLE events REPLACE PARTITION " + partition + " FROM other"},
		{"TRUNCATE TABLE events", reload},
		// The block numbers then start again.
		{"TRUNCATE TABLE events; DETACH TABLE events SYNC; ATTACH TABLE events", reload},
		{"EXCHANGE TABLES events AND other"},
		{"DROP TABLE events SYNC; RENAME TABLE other TO events"},
		{"DROP TABLE events SYNC; " + r.create("events"), reload},
	}
	if strings.Contains(r.engine, "block_number") {
		update := []string{fmt.Sprintf("UPDATE events SET amount_minor = %d WHERE %s", r.next(), where)}
		remove := []string{"DELETE FROM events WHERE " + where + " SETTINGS lightweight_delete_mode = 'lightweight_update_force'", reload + " WHERE " + where}
		operations = append(operations, update, update, update, remove)
	}
	operation := operations[r.IntN(len(operations))]
	r.copied()
	if strings.Contains(r.engine, "block_number") && strings.Contains(operation[0], "PARTITION") {
		// The server moves no partition that has patches.
		r.exec("ALTER TABLE events APPLY PATCHES SETTINGS mutations_sync = 1")
	}
	r.exec(strings.Split(operation[0], "; ")...)
	if r.IntN(4) > 0 {
		r.exec(operation[1:]...)
	}
}

func TestNoChangeIsMissed(t *testing.T) {
	db, dsns := testenv.ClickHouseWithUsers(t, engine.User{Name: "narrow", Settings: map[string]string{"readonly": "1"}})
	first, last, isRange := strings.Cut(cmp.Or(os.Getenv("WHRECON_TEST_SEEDS"), "4"), "-")
	if !isRange {
		first, last = "1", first
	}
	from, _ := strconv.Atoi(first)
	to, err := strconv.Atoi(last)
	must(t, err)
	var quiet, changed int
	for seed := from; seed <= to; seed++ {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			r := &randomTable{Rand: rand.New(rand.NewPCG(uint64(seed), 0)), db: db.For(t)}
			r.engine = fmt.Sprintf(" ENGINE = %s %s ORDER BY (%s) SETTINGS index_granularity = 4%s",
				[]string{"MergeTree", "ReplacingMergeTree(status_version)"}[seed%2],
				r.pick("", "PARTITION BY toYYYYMM(occurred_at)", "PARTITION BY event_type"),
				r.pick("occurred_at, event_id", "event_type, occurred_at, event_id", "occurred_at, event_id", "event_id"),
				r.pick("", ", enable_block_number_column = 1, enable_block_offset_column = 1"))
			r.exec("DROP TABLE IF EXISTS events SYNC", r.create("events"), "INSERT INTO events "+events(firstHour, lastHour, perInsert, 0, 1))
			narrow := seed%3 == 0
			q, c := r.play(t, map[bool]string{false: db.ReaderDSN, true: dsns["narrow"]}[narrow], narrow)
			quiet, changed = quiet+q, changed+c
		})
	}
	t.Logf("%d hours were proven unchanged, and %d had changed", quiet, changed)
	if to > from && (quiet == 0 || changed == 0) {
		t.Error("the test needs hours of both kinds")
	}
}

// play keeps fingerprints as the scheduled run does, and holds them against the true ones.
func (r *randomTable) play(t *testing.T, dsn string, narrow bool) (quiet, changed int) {
	dsn, proxy := testenv.ClickHouseProxy(t, dsn)
	c := newCaller(t, dsn, r.pick("", "", "where: \"event_type != 'lead'\""))
	stored := map[time.Time]recon.Checksum{}
	// Without system.parts, a rewrite may wait for the daily pass.
	var waiting bool
	change := func() {
		if r.IntN(5) > 0 {
			r.add()
		} else {
			r.rewrite()
			waiting = narrow
		}
	}
	for step := range 24 {
		for range r.IntN(4) {
			change()
		}
		c.inspect()
		asked, thorough, raced := between(firstHour+r.IntN(3), min(firstHour+3+step/2, lastHour+1)), r.IntN(4) == 0, false
		waiting = waiting && !thorough
		if r.IntN(4) == 0 {
			proxy.Before(func(request string) {
				if request == string(recon.TaskChanges) && r.IntN(2) == 0 {
					r.log, raced = append(r.log, "-- before a query:"), true
					change()
				}
			})
		}
		found := c.since(thorough, asked)
		proxy.Before(nil)
		r.log = append(r.log, fmt.Sprintf("-- from hour %v, thorough %t: %s %v", asked.Start.Sub(origin).Hours(), thorough, spell(found, asked), c.marker.Parts))
		truth := c.fingerprints(asked)
		for hour := asked.Start; hour.Before(asked.End); hour = hour.Add(time.Hour) {
			old, known := stored[hour]
			switch same := known && old == truth[hour]; {
			case found[hour] != Unchanged:
				stored[hour] = truth[hour]
				if known && !same {
					changed++
				}
			case same:
				quiet++
			case !raced && !waiting:
				t.Fatalf("hour %v was missed after:\n%s", hour.Sub(origin).Hours(), strings.Join(r.log, "\n"))
			}
		}
	}
	return quiet, changed
}
