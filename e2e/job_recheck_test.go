package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"
)

// Rows come in any order, between runs, and the history must end up as one drill would have it.
func TestJobAgreesWithADrillOfTheDay(t *testing.T) {
	t.Parallel()
	const batches = 4
	first, last := seeds(t)
	if os.Getenv("WHRECON_TEST_SEEDS") == "" {
		last = 1
	}
	for seed := first; seed <= last; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w, g := newWarehouse(t), newGenerator(seed, modes[seed%5])
			stories := g.stories(150)
			g.damage(stories, []float64{0.03, 0.2, 0.6}[seed%3])
			sender, receiver := g.tables(stories)
			tables, l := map[string][]row{"sent": sender, "received": receiver}, g.layout()
			for _, name := range sortedKeys(tables) {
				w.load(name, l)
				rows := tables[name]
				g.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
			}
			s := w.schedule(schedule{drill: g.drill(), since: g.start.Add(-14 * oneDay)})
			for i, after := range [batches]time.Duration{9 * time.Hour, 26 * time.Hour, 40 * time.Hour, 60 * time.Hour} {
				for name, rows := range tables {
					w.insert(name, l, rows[len(rows)*i/batches:len(rows)*(i+1)/batches]...)
				}
				s.run(g.start.Add(after), "--exit-zero").exits(exitMatch)
			}
			s.run(g.now, "--exit-zero").exits(exitMatch)

			checked := s.checked(g.start)
			drilled := decode[checkedSpan](t, w.drill(g.drill()).stdout.Bytes())
			equal(t, "findings", checked.Findings, drilled.Findings)
			equal(t, "verdict", checked.Verdict, drilled.Verdict)
			for i, hour := range drilled.Hours {
				equal(t, fmt.Sprint("affected in hour ", i), checked.Hours[i].Affected, hour.Affected)
			}
		})
	}
}

func TestEventWithWrongRowsInTwoHoursIsCountedOnce(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	lost, moved := sale("lost", at(1)), sale("moved", at(1))
	update, arrived := lost.next("approved", at(3)), moved
	update.At, arrived.At = at(3), at(4)
	w.pair([]row{lost, update, moved}, []row{arrived})
	s := w.schedule(schedule{})
	for hours := 3; hours <= 7; hours++ {
		s.run(at(hours)).quiet()
	}
	checked := s.checked(day)
	equal(t, "findings", checked.Findings, findings{Missing: 1, Changed: 1})
	equal(t, "affected in the first hour", checked.Hours[1].Affected, 2)
}

func TestRunPaysOnlyForWhatChanged(t *testing.T) {
	t.Parallel()
	const perHour, granule = 2_400, 128
	w := newWarehouse(t)
	w.busyDay(24*perHour, sides[string]{"true", "true"})
	s := w.schedule(schedule{})
	s.run(at(20)).quiet()
	rowsRead := func(now time.Time) map[string]int {
		t.Helper()
		before := w.queryLog()
		s.run(now).quiet()
		rows := map[string]int{}
		for _, q := range w.queryLog() {
			if q.task != "inspect" && !slices.Contains(before, q) {
				rows[q.task] += q.readRows
			}
		}
		return rows
	}

	idle := rowsRead(at(20).Add(30 * time.Minute))
	equal(t, "the tasks of a run with nothing to do", sortedKeys(idle), []string{"changes"})
	// The rows of the five hours that have not closed are counted.
	if idle["changes"] > 2*(5*perHour+2*granule) {
		t.Errorf("finding that nothing has changed read %d rows", idle["changes"])
	}
	for _, table := range []string{"sent", "received"} {
		w.execf("INSERT INTO %[1]s SELECT * REPLACE ('late' AS event_id) FROM %[1]s WHERE occurred_at = %d LIMIT 1", table, at(5).Unix())
	}
	moved := rowsRead(at(20).Add(40 * time.Minute))
	equal(t, "the tasks of a run after a row came on both sides", sortedKeys(moved), []string{"changes", "recount"})
	if rows := moved["recount"]; rows < 2*perHour || rows > 2*(perHour+4*granule+2) {
		t.Errorf("one changed hour of %d rows a side cost %d for its recount", perHour, rows)
	}

	// One finding makes neither its day nor its search a cost of later runs.
	w.execf("INSERT INTO sent SELECT * REPLACE ('lost' AS event_id, 'lost' AS click_id, 'lost' AS payload_hash) FROM sent WHERE occurred_at = %d LIMIT 1", at(6).Unix())
	if rows := rowsRead(at(20).Add(50 * time.Minute))["totals"]; rows == 0 || rows > 2*(perHour+2*granule+2) {
		t.Errorf("a loss in one hour of %d rows a side cost %d for its totals", perHour, rows)
	}
	equal(t, "findings", s.checked(day).Findings, findings{Missing: 1})
	equal(t, "the tasks of the next hour", slices.DeleteFunc(sortedKeys(rowsRead(at(21))), func(task string) bool { return task == "watermark" }), []string{"changes", "recount", "traffic"})
}

func TestRowInFlightIsOpenUntilItIsDue(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	arrived, late := sale("arrived", at(1)), sale("late", at(1))
	late.Recorded = at(4).Add(30 * time.Minute)
	w.pair([]row{arrived, late}, []row{arrived})
	s := w.schedule(schedule{drill: drill{pair: "alert: {min_events: 1}"}})

	s.run(at(5)).quiet()
	equal(t, "verified until", s.calendar().VerifiedUntil, at(1))
	equal(t, "the hour", s.checked(day).Hours[1], checkedHour{Hour: at(1), Verdict: "open", InFlight: 1})

	// No row has changed; only time has passed.
	s.run(at(6)).exits(exitDiffers)
	equal(t, "verified until", s.calendar().VerifiedUntil, at(5))

	// A run that is repeated for an earlier time cannot put the event back in flight.
	w.insert("sent", standard, sale("both", at(1)))
	w.insert("received", standard, sale("both", at(1)))
	s.run(at(5)).exits(exitDiffers)
	s.hook.heard("opened 20250310T01")
}

func TestRepeatAcrossHoursIsFoundOnceADay(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	rows := append(steadySales(3*24, 1), sale("twice", at(2)), sale("twice", at(9)))
	w.pair(rows, rows)
	s := w.schedule(schedule{})
	s.run(at(5)).quiet()
	s.run(at(12)).quiet()
	equal(t, "findings before the day closes", s.checked(day).Findings, findings{})
	s.run(at(25)).quiet()
	equal(t, "findings once it has closed", s.checked(day).Findings, findings{Duplicate: 1, Conflict: 1})

	// A copy that comes after its day has closed waits for the next daily pass.
	s.run(at(49)).quiet()
	for _, table := range []string{"sent", "received"} {
		w.insert(table, standard, sale("e30", at(40)), sale("new", at(20)))
	}
	s.run(at(50)).quiet()
	equal(t, "the first day's findings after a change", s.checked(day).Findings, findings{Duplicate: 1, Conflict: 1})
	s.run(at(73)).quiet()
	equal(t, "the second day's findings", s.checked(at(24)).Findings, findings{Duplicate: 1, Conflict: 1})
}

func TestDailyPassFindsLostUpdatesAndForgivesExpiredRows(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	rows := steadySales(5*24, 10)
	w.pair(rows, rows)
	s := w.schedule(schedule{drill: drill{pair: "recheck: 24h"}})
	s.run(at(4*24 + 5)).quiet()

	updated, _ := split(rows, 30, 31)
	for i := range updated {
		updated[i] = updated[i].next("approved", at(4*24+5))
	}
	w.insert("sent", standard, updated...)
	w.execf("ALTER TABLE received DELETE WHERE occurred_at < %d SETTINGS mutations_sync = 1", at(7).Unix()+1800)
	s.run(at(4*24 + 9)).quiet()

	s.run(at(5*24 + 1)).exits(exitDiffers)
	mentions(t, s.hook.heard("opened 20250311T06")[0].Text, "10 events affected", "status out of date")
	equal(t, "the day whose rows expired", s.checked(day).Verdict, "match")
}

func TestLateArrivalOnAnotherDaySettlesItsHour(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	sent := steadySales(4, 10)
	lost, received := split(sent, 2, 3)
	w.pair(sent, received)
	s := w.schedule(schedule{drill: drill{pair: "ignore: [occurred_at]"}})
	s.run(at(6)).exits(exitDiffers)

	for i := range lost {
		lost[i].At, lost[i].Recorded = at(4*24), at(4*24)
	}
	w.insert("received", standard, lost...)
	s.run(at(4*24 + 2)).exits(exitMatch)
	s.hook.heard("opened 20250310T02", "recovered 20250310T02")
	equal(t, "the day's verdict", s.checked(day).Verdict, "match")
}

func TestOldHistoryLeavesTheStateAndThenTheStore(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	sent := steadySales(4, 10)
	_, received := split(sent, 2, 3)
	w.pair(sent, received)
	s := w.schedule(schedule{more: "lookback: 7d\nretention: 44d"})
	stored := func(pattern string) int {
		names, err := filepath.Glob(filepath.Join(s.store, "acme", pattern))
		must(t, err)
		return len(names)
	}
	// The incident is new, though its hours leave the state at once.
	s.run(at(40 * 24)).exits(exitDiffers)
	s.run(at(44 * 24)).quiet()
	s.hook.heard("opened 20250310T02")
	s.command("incidents", "note", "20250310T02", "--cause", "found late").exits(exitMatch)
	equal(t, "the first day's findings", s.checked(day).Findings, findings{Missing: 10})
	equal(t, "days, incidents and exports", []int{stored("history/*"), stored("incidents/*"), stored("exports/*/*/report.json")}, []int{44, 1, 1})
	equal(t, "the old incident's note", s.incidents()[0].Note.Cause, "found late")

	states, err := filepath.Glob(filepath.Join(s.store, "acme", "state", "*"))
	must(t, err)
	text, err := os.ReadFile(states[len(states)-1])
	must(t, err)
	state := decode[struct {
		Hours     []checkedHour
		Incidents []incident
	}](t, text)
	if len(states) > 8 || len(state.Hours) > 38*24 || len(state.Incidents) > 0 {
		t.Errorf("%d revisions, the last with %d hours and %d incidents", len(states), len(state.Hours), len(state.Incidents))
	}

	s.run(at(47 * 24)).quiet()
	equal(t, "days, incidents, notes and exports' files", []int{stored("history/*"), stored("incidents/*"), stored("notes/*"), stored("exports/*/*/*")}, []int{44, 0, 0, 0})
}

func TestRowsRemovedDuringAPauseDoNotHideTheRestOfTheirDay(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	sent := steadySales(2*24+4, 10)
	_, received := split(sent, 10, 11)
	w.pair(sent, received)
	s := w.schedule(schedule{drill: drill{pair: "recheck: 24h"}})
	s.run(at(5)).quiet()

	w.Exec("ALTER TABLE received DELETE WHERE event_id = 'e0' SETTINGS mutations_sync = 1")
	s.run(at(2*24 + 5)).exits(exitDiffers)
	s.hook.heard("opened 20250310T10")
	checked := s.checked(day)
	equal(t, "hours with a record", len(checked.Hours), 24)
	equal(t, "findings", checked.Findings, findings{Missing: 10})
}
