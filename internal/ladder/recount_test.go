package ladder

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"whrecon/internal/recon"
	"whrecon/internal/testenv"
)

// In the first hour, b has arrived and a is lost.
func TestRecountProvesOnlyWhatADrillWouldFind(t *testing.T) {
	t.Parallel()
	const (
		lostUpdate = `('a', '2025-03-10 00:10:00', '2025-03-10 05:10:00', 2, 'approved', 100, 'USD', 'sale', 'DE', 'spring')`
		other      = `('d', '2025-03-10 00:30:00', '2025-03-10 00:30:00', 1, 'pending', 9, 'EUR', 'sale', 'US', 'autumn')`
		rebooked   = `('b', '2025-03-10 00:20:00', '2025-03-10 05:20:00', 2, 'approved', 25, 'USD', 'sale', 'DE', 'autumn')`
		noID       = `('', '2025-03-10 00:40:00', '2025-03-10 00:40:00', 1, 'approved', 1, 'USD', 'lead', 'DE', 'spring')`
	)
	for name, test := range map[string]struct {
		pair, sent, received string
		proven               bool
	}{
		"a new event on both sides":          {sent: other, received: other, proven: true},
		"an update on both sides":            {sent: b2, received: b2, proven: true},
		"a new value on both sides":          {pair: "split_by: campaign, ", sent: other, received: other, proven: true},
		"an update that replaces":            {pair: "compare: current, ", sent: b2, received: b2, proven: true},
		"a lost event":                       {sent: other},
		"a lost update":                      {sent: b2},
		"a lost update of the last state":    {pair: "compare: current, ", sent: b2},
		"the lost event arrives":             {received: a1},
		"the lost event's update arrives":    {sent: lostUpdate, received: lostUpdate},
		"a copy on both sides":               {sent: b1, received: b1},
		"no ID on both sides":                {sent: noID, received: noID},
		"an event under two values, on both": {pair: "split_by: campaign, ", sent: rebooked, received: rebooked},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db, engine := testenv.ClickHouse(t), ""
			if test.pair == "compare: current, " {
				engine = "ReplacingMergeTree(status_version)"
			}
			fill(db, "sent", "", a1, b1)
			fill(db, "received", engine, b1)
			w := openChecker(t, db.ReaderDSN, test.pair+plainPair, day.Add(2*oneDay))
			drill := func() HourResult {
				drilled, err := w.Check(t.Context(), recon.Window{Start: day, End: day.Add(time.Hour)}, 0)
				must(t, err)
				return drilled.Hours[0]
			}
			before := drill()
			for table, row := range map[string]string{"sent": test.sent, "received": test.received} {
				if row != "" {
					db.Exec("INSERT INTO " + table + " VALUES " + row)
				}
			}
			counts, err := w.Recount(t.Context(), []time.Time{day}, []uint64{before.Examined[0].Key})
			must(t, err)
			result, proven := counts[day].Prove(before)
			if proven != test.proven {
				t.Fatalf("proven is %t, want %t", proven, test.proven)
			}
			if !proven {
				return
			}
			if diff := cmp.Diff(drill(), result, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("the result (-drill +recount):\n%s", diff)
			}
		})
	}
}
