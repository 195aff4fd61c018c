package e2e

import (
	"strings"
	"testing"
	"time"
)

func TestEventsInAnotherPeriodAreListedAndAreNoFinding(t *testing.T) {
	t.Parallel()
	april := time.Date(2025, 4, 1, 0, 30, 0, 0, time.UTC)
	march := april.Add(-time.Hour)
	approved := func(id string, at time.Time) row {
		r := sale(id, at).next("approved", at.Add(time.Minute))
		r.Amount = "700"
		return r
	}
	w := newWarehouse(t)
	w.pair(
		[]row{sale("same", march), approved("same", march), sale("late", march), sale("early", april), sale("update", march), approved("update", april)},
		[]row{approved("same", march), sale("late", april), sale("early", march), approved("update", march)},
	)
	d := drill{pair: "compare: current, ignore: [occurred_at]", window: []string{"--month", "Mar 2025"}, now: april.AddDate(0, 0, 5)}
	r := w.drill(d).exits(exitMatch)
	rep := r.finds(findings{})
	checkManifest(r)
	equal(t, "the events' totals", rep.EventTotals, sides[eventSum]{eventSum{3, &money{"USD": "2700"}}, eventSum{3, &money{"USD": "2400"}}})
	equal(t, "events in another period", rep.OtherPeriod.Events, 3)
	equal(t, "their part of the totals", rep.OtherPeriod.sides, sides[eventSum]{eventSum{2, &money{"USD": "2000"}}, eventSum{2, &money{"USD": "1700"}}})
	mentions(t, string(r.file("other_period.csv")),
		"late,sender,2025-03-31T23:30:00Z,pending,1000,USD,2025-04-01T00:30:00Z,pending,1000,USD\n",
		"early,receiver,2025-04-01T00:30:00Z,", "update,receiver,2025-04-01T00:30:00Z,approved,700,")
	mentions(t, string(r.file("partner.html")), "but the totals differ", "In another period at the receiver")

	d.text = true
	shown := strings.Join(strings.Fields(w.drill(d).exits(exitMatch).output()), " ")
	mentions(t, shown, "2025-03 (UTC)", "but the totals differ: 3 events are booked in different periods", "USD 27.00 24.00 other period",
		"4 sent − 2 sender-only versions − 1 other period + 2 other period = 3 received")
	if strings.Contains(shown, "≠") {
		t.Errorf("a match has marks: %s", shown)
	}
}

func TestMoneyAtStakeByStatusOnAPageWithNoTables(t *testing.T) {
	t.Parallel()
	kept, owed, void := sale("kept", noon), sale("owed", noon), sale("void", noon)
	void.Amount = "300"
	later := noon.Add(time.Minute)
	w := newWarehouse(t)
	w.pair([]row{kept, kept.next("approved", later), owed, owed.next("approved", later), void, void.next("rejected", later)}, []row{kept.next("approved", later)})
	r := w.drill(drill{pair: "compare: current"})
	rep := r.finds(findings{Missing: 2})
	equal(t, "the events' totals", rep.EventTotals, sides[eventSum]{eventSum{3, &money{"USD": "2300"}}, eventSum{1, &money{"USD": "1000"}}})
	equal(t, "missing money", []string{rep.ImpactByStatus["approved"]["USD"]["missing"], rep.ImpactByStatus["rejected"]["USD"]["missing"]}, []string{"1000", "300"})
	page := string(r.file("partner.html"))
	mentions(t, page, "<bdi>rejected</bdi></dt><dd><p>3.00 USD")
	for _, private := range []string{w.Name, "SELECT"} {
		mentions(t, string(r.file("report.html")), private)
		if strings.Contains(page, private) {
			t.Errorf("partner.html has %q", private)
		}
	}
}
