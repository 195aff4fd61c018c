package ladder

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/source"
	"whrecon/internal/testenv"
)

// figures flattens all that adds up in some hours. Fingerprints wrap, as they should.
func figures(hours []report.CheckedHour, into map[string]uint64) map[string]uint64 {
	for _, h := range hours {
		add := func(n uint64, name ...any) {
			if n != 0 {
				into[fmt.Sprintln(h.Hour.Hour(), name)] += n
			}
		}
		add(h.Affected, "affected")
		add(h.InFlight, "in flight")
		for _, side := range recon.BothSides {
			add(*h.Rows.Of(side), side, "rows")
			add(uint64(*h.Fingerprints.Of(side)), side, "fingerprint")
			for code, total := range *h.Totals.Of(side) {
				add(total.Events, side, "events", code)
				add(uint64(total.Minor.IntPart()), side, "money", code)
			}
		}
		for kind, n := range h.Findings {
			add(n, kind)
		}
		for code, minor := range h.AtStake {
			add(uint64(minor.IntPart()), "at stake", code)
		}
		for _, group := range h.Groups {
			add(group.Events, "grouped", group.Kind)
		}
	}
	return into
}

func lines[V any](m map[string]V) (all []string) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		all = append(all, fmt.Sprint(strings.TrimSpace(key), " ", m[key]))
	}
	return all
}

// sameSets names the lines that only one of two lists has.
func sameSets(t *testing.T, what string, got, want []string) {
	t.Helper()
	only := func(a, b []string) []string {
		a = slices.DeleteFunc(slices.Clone(a), func(line string) bool { return slices.Contains(b, line) })
		return a[:min(len(a), 5)]
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s has %q, and lacks %q", what, only(got, want), only(want, got))
	}
}

// addsUp holds a split pair's values against the hours of a check of the whole pair.
func addsUp(t *testing.T, checked, whole Checked) {
	t.Helper()
	sums := map[string]uint64{}
	for _, value := range checked.Values {
		figures(value.Hours, sums)
	}
	sameSets(t, "the sum of the values", lines(sums), lines(figures(whole.Hours, map[string]uint64{})))
}

func checkDay(t *testing.T, w *Checker, watched map[string][]report.Segment) Checked {
	t.Helper()
	checked := checkWindow(t, w, wholeDay, watched)
	if (checked.Values == nil) != (w.pair.SplitBy == "") {
		t.Errorf("a pair that is split by %q has %d values", w.pair.SplitBy, len(checked.Values))
	}
	return checked
}

// truthOf counts each partner's findings and events by the hour, from the fates.
func truthOf(db *testenv.DB) (truth []string) {
	for name, count := range map[string]string{
		"missing": fmt.Sprint("fate = ", fateLost), "changed": fmt.Sprint("fate = ", fateRebooked), "rekeyed": fmt.Sprint("fate = ", fateRekeyed),
		"duplicate": fmt.Sprint("fate = ", fateDoubled), "status_mismatch": fmt.Sprint("fate = ", fateStale),
		"extra": fmt.Sprintf("fate IN (%d, %d)", fateExtra, fateRekeyed), "unkeyed": fmt.Sprintf("states * (fate = %d)", fateUnkeyed),
		"open":     fmt.Sprintf("states * (fate = %d)", fateInFlight),
		"sent":     fmt.Sprintf("multiIf(fate = %d, 0, fate = %d, states, 1)", fateExtra, fateUnkeyed),
		"german":   fmt.Sprintf("(geo = 'DE') * multiIf(fate = %d, 0, fate = %d, states, 1)", fateExtra, fateUnkeyed),
		"received": fmt.Sprintf("fate NOT IN (%d, %d, %d)", fateLost, fateUnkeyed, fateInFlight),
	} {
		partner := "owner"
		if name == "extra" || name == "received" {
			partner = fmt.Sprintf("if(fate = %d, neighbour, owner)", fateRekeyed)
		}
		for _, row := range db.Strings(fmt.Sprintf("SELECT %s AS who, toHour(occurred_at) AS h, sum(%s) AS n FROM events WHERE toDate(occurred_at) = '2025-03-10' GROUP BY who, h HAVING n > 0", partner, count)) {
			truth = append(truth, strings.Join(row, " ")+" "+name)
		}
	}
	slices.Sort(truth)
	return truth
}

func foundIn(t *testing.T, values map[string]CountedHours) (found []string) {
	t.Helper()
	for value, own := range values {
		for i, h := range own.Hours {
			counts := map[string]uint64{"sent": h.Totals.Sender.Events(), "received": h.Totals.Receiver.Events(), "german": h.Traffic[segment("geo=DE")]}
			for kind, n := range h.Findings {
				counts[string(kind)] = n
			}
			if h.Open {
				counts["open"] = h.InFlight
			}
			for name, n := range counts {
				if n > 0 {
					found = append(found, fmt.Sprint(value, " ", i, " ", n, " ", name))
				}
			}
			if named := fmt.Sprint(h.Groups, h.Traffic, own.Counted); strings.Contains(named, "partner") {
				t.Fatalf("a segment has the split dimension: %q", named)
			}
		}
	}
	slices.Sort(found)
	return found
}

// watchGermany also watches a segment of the split dimension, which must be left out.
func watchGermany(partners int) map[string][]report.Segment {
	watched := map[string][]report.Segment{}
	for n := range partners {
		watched[partnerName(n)] = segments("geo=DE", "partner="+partnerName(n))
	}
	return watched
}

func TestValuesAgreeWithTheTruth(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		network
		twoServers, file bool
		// compared is how many parts get a drill of their own, which is most of the cost.
		compared int
	}{
		"current, two servers": {network: network{seed: 3, current: true}, twoServers: true, compared: 1},
		"history, a file":      {network: network{seed: 4}, file: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tc.partners, tc.events = 3, 3000
			db, receiver := testenv.ClickHouse(t), ""
			tc.load(db)
			if tc.twoServers {
				other := testenv.OtherClickHouse(t)
				tc.load(other)
				receiver = fmt.Sprintf("table: received, dsn: %q", other.ReaderDSN)
			}
			pair := tc.pair(receiver) + byPartner + ", delivery_log: {table: attempts}"
			if tc.file {
				pair = fmt.Sprintf("split_by: sender_id, sender: {table: sent, %s}, receiver: {file: %q, %[1]s}", "columns: {sender_id: partner}", csvOf(t, db, "received"))
			}
			split := openChecker(t, db.ReaderDSN, pair, day.Add(2*oneDay))
			checked := checkDay(t, split, watchGermany(tc.partners))
			addsUp(t, checked, checked)
			sameSets(t, "the check", foundIn(t, checked.Values), truthOf(db))
			checkParts(t, split, []ValuePart{{partnerName(2), outageOf(2)}, {partnerName(2), wholeDay}}, tc.compared)
		})
	}
}

func TestLimitOnGroupsKeepsTheValue(t *testing.T) {
	t.Parallel()
	groups := newFindingGroups(&recon.Rules{Roles: recon.DefaultRoles}, &recon.View{}, 1)
	for _, value := range []string{"a", "b", "", "b"} {
		groups.enter(groupKey{value: value, kind: recon.Missing, segment: segment("geo=DE")}, 1, report.CurrencyTotal{}.Minor)
	}
	events := map[string]uint64{}
	for value, sums := range groups.byValue() {
		events[value] = groups.with(sums).byHour()[0][0].Events
	}
	sameLines(t, "events", lines(events), " 1", "a 1", "b 2")
}

func TestSplitsThatCannotWork(t *testing.T) {
	t.Parallel()
	db := testenv.ClickHouse(t)
	db.Exec(fmt.Sprintf("CREATE TABLE many ENGINE = MergeTree ORDER BY occurred_at AS SELECT toString(number) AS event_id, "+
		"toDateTime(%d, 'UTC') AS occurred_at, event_id AS campaign FROM numbers(%d)", day.Unix(), config.MaxValues+1))
	refused := func(err error, want string) {
		t.Helper()
		if !errors.Is(err, recon.ErrUsage) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a usage error with %q", err, want)
		}
	}
	checker := openChecker(t, db.ReaderDSN, "sender: {table: many}, receiver: {table: many, where: '1'}, split_by: campaign", day.Add(2*oneDay))
	_, err := checker.Check(t.Context(), wholeDay, 0)
	refused(err, "campaign has more than 2000 values")

	d := checker.newDrillByValue(wholeDay)
	d.View.Grid = recon.NewGrid(wholeDay, time.UTC)
	refused(d.countValues(t.Context(), recon.Sender), "campaign has more than 2000 values")

	conf, err := config.Parse(fmt.Appendf(nil, "warehouse: {dsn: %q}\npairs:\n  - {name: acme, split_by: campaign, "+
		"sender: {table: many}, receiver: {table: many, columns: {campaign: null}}}\n", db.ReaderDSN))
	must(t, err)
	sides, err := source.Open(t.Context(), conf.Warehouse, conf.Pairs[0])
	must(t, err)
	defer sides.Close()
	_, err = NewChecker(t.Context(), sides.Conns, sides.Pair, day, time.Time{})
	refused(err, "map receiver.columns.campaign")
}

func TestASlowPartnerHasItsOwnShare(t *testing.T) {
	t.Parallel()
	db := testenv.ClickHouse(t)
	for table, delay := range map[string]string{"sent": "0", "received": "if(campaign = '7' AND cityHash64(number) % 2 = 0, 5 * 3600, 2)"} {
		db.Exec(fmt.Sprintf(`CREATE TABLE %s ENGINE = MergeTree ORDER BY occurred_at AS SELECT toString(number) AS event_id, toString(number %% 40) AS campaign,
			toDateTime(%d - number * 30, 'UTC') AS occurred_at, toDateTime(occurred_at + %s, 'UTC') AS recorded_at FROM numbers(20160) WHERE recorded_at < %[2]d`, table, day.Unix(), delay))
	}
	shares, err := openChecker(t, db.ReaderDSN, plainPair+", split_by: campaign", day).OutstandingByValue(t.Context())
	must(t, err)
	if slow := shares["7"]; len(shares) != 1 || len(slow) != 5 || slow.At(4) < 0.35 || slow.At(0) > 0.65 {
		t.Errorf("got %v, want about half of value 7 for five hours", shares)
	}
}
