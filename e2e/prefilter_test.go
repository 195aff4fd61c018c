package e2e

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
)

// prefilterMemory makes the anti-join's slices so small that prefilterRows are worth sieving.
const (
	prefilterMemory = 32 << 20
	prefilterRows   = 480_000
)

// prefilteredDay selects a day in which each row is there so many times, with these changes.
func prefilteredDay(copies, changes string) string {
	rows := fmt.Sprintf(`SELECT number, toString(number) AS event_id, toDateTime(%d + intDiv(number * 86400, %d), 'UTC') AS occurred_at,
		1 AS status_version, toInt64(100) AS amount_minor FROM numbers(%[2]d) ARRAY JOIN range(%s) AS copy`, day.Unix(), prefilterRows, copies)
	if changes == "" {
		return rows
	}
	return fmt.Sprintf("SELECT * REPLACE (%s) FROM (%s)", changes, rows)
}

const thinLoss = "number % 1000 != 0"

func moreExpensive(condition string) string {
	return "amount_minor + (" + condition + ") AS amount_minor"
}

func TestThePrefilterHidesNothing(t *testing.T) {
	t.Parallel()
	const lost = prefilterRows / 1000
	for name, c := range map[string]struct {
		sent, received, engine string
		want                   findings
		prefiltered, rejoined  bool
	}{
		"lost here and there": {received: prefilteredDay(thinLoss, ""), want: findings{Missing: lost}, prefiltered: true},
		"retried here and there, and one doubled": {
			sent: prefilteredDay("1 + (number % 1000 = 0)", ""), received: prefilteredDay("1 + (number = 400001)", ""), want: findings{Duplicate: 1}, prefiltered: true,
		},
		// The row with no ID also fits a lost event of the same second.
		"one changed, two whose times are swapped and one with no ID, in later hours": {
			received: prefilteredDay(thinLoss, moreExpensive("number = 400001")+", if(number = 400002, '', event_id) AS event_id, "+
				"occurred_at + 3600 * ((number = 300001) - (number = 320001)) AS occurred_at"),
			want: findings{Missing: lost - 1, Rekeyed: 2, Changed: 3, Unkeyed: 1}, prefiltered: true, rejoined: true,
		},
		"two changes that cancel in the sums": {
			received: prefilteredDay(thinLoss, "amount_minor + (number = 400001) - (number = 400002) AS amount_minor"),
			want:     findings{Missing: lost, Changed: 2}, prefiltered: true, rejoined: true,
		},
		"one changed in the first hour": {received: prefilteredDay(thinLoss, moreExpensive("number = 1")), want: findings{Missing: lost, Changed: 1}},
		// The ledger lets a replacing side's fingerprint pass, but the prefilter must not.
		"changes that cancel on a replacing side": {
			received: prefilteredDay(thinLoss, "amount_minor + (number = 400001) - (number = 400002) AS amount_minor"),
			engine:   "ReplacingMergeTree", want: findings{Missing: lost, Changed: 2}, prefiltered: true, rejoined: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWarehouseWith(t, profile{"readonly": "1", "max_memory_usage": fmt.Sprint(prefilterMemory), "max_threads": "1"})
			w.execf("CREATE TABLE sent ENGINE = MergeTree ORDER BY occurred_at AS %s", cmp.Or(c.sent, prefilteredDay("1", "")))
			w.execf("CREATE TABLE received ENGINE = %s ORDER BY (occurred_at, number) AS %s", cmp.Or(c.engine, "MergeTree"), c.received)
			rep := w.drill(drill{}).finds(c.want)
			joins := rep.steps("anti_join")
			equal(t, "attempts", rep.Trail[len(rep.Trail)-1].Attempt, 1)
			equal(t, "sieved", len(rep.steps("sieve")) > 0, c.prefiltered)
			equal(t, "joined again", slices.ContainsFunc(joins, func(s step) bool { return strings.Contains(s.Note, "first filter") }), c.rejoined)
			if c.prefiltered && !c.rejoined {
				equal(t, "IDs named when pasted", w.count("SELECT count() FROM ("+joins[1].SQL+")"), joins[1].Differing)
			}
		})
	}
}

func TestThePrefilterSumsOnShards(t *testing.T) {
	t.Parallel()
	w := newCluster(t)
	for name, rows := range map[string]string{"sent": prefilteredDay("1", ""), "received": prefilteredDay(thinLoss, "")} {
		w.distribute(name, "number UInt64, event_id String, occurred_at DateTime('UTC'), status_version UInt8, amount_minor Int64", "MergeTree ORDER BY occurred_at", "rand()")
		w.execf("INSERT INTO %s %s", name, rows)
	}
	rep := w.drill(drill{dsn: fmt.Sprint(w.DSN, "&max_memory_usage=", prefilterMemory)}).finds(findings{Missing: prefilterRows / 1000})
	equal(t, "sieves", len(rep.steps("sieve")), 1)
}
