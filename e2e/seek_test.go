package e2e

import (
	"slices"
	"strings"
	"testing"
)

func TestATableThatIsReadWholeForAnyHour(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	// Rows 50,000 to 99,999 are the second hour, and every third row is in DE.
	w.large(1_200_000, "event_id", "1", "NOT (number BETWEEN 50000 AND 99999 AND number % 300 = 0)")
	w.Exec("CREATE VIEW shown AS SELECT * FROM received")
	rep := w.drill(drill{tables: sides[string]{Receiver: "shown"}}).finds(findings{Missing: 167})
	equal(t, "steps on rungs 3 and 4", len(rep.steps("cells"))+len(rep.steps("sources")), 0)
	equal(t, "anti-joins", len(rep.steps("anti_join")), 1)
	mentions(t, strings.Join(rep.Notes, " "), "not ordered by time")
}

func TestAnOutageIsNotNarrowed(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	// Three whole hours are lost, and a tenth of the next.
	w.large(120_000, "occurred_at", "1", "number NOT BETWEEN 10000 AND 25499")
	rep := w.drill(drill{env: []string{"WHRECON_SHORTCUT_ROWS=80000"}}).finds(findings{Missing: 15_500})
	equal(t, "steps on rungs 3 and 4", len(rep.steps("cells"))+len(rep.steps("sources")), 0)
	mentions(t, strings.Join(rep.Notes, " "), "empty on the other side")
}

// No first slice has vouched for the prefilter here, so the ledger alone must notice the changed row.
func TestAnUnorderedTableIsPrefilteredAtOnce(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.large(1_200_000, "event_id", "1", "number % 1000 != 0 AND number != 1")
	w.Exec("INSERT INTO received SELECT * REPLACE ('FR' AS geo) FROM sent WHERE event_id = cityHash64(toUInt64(1))")
	rep := w.drill(drill{limits: []string{"max_query_memory: 96MiB"}}).finds(findings{Missing: 1200, Changed: 1})
	first := slices.IndexFunc(rep.Trail, func(s step) bool { return s.Rung == 5 })
	equal(t, "the first step on rung 5", rep.Trail[first].Task, "sieve")
	joins := rep.steps("anti_join")
	mentions(t, joins[len(joins)-1].Note, "first filter")
}
