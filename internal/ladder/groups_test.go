package ladder

import (
	"slices"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/classify"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// testGroups is for a sender with a GEO and a campaign, and a receiver with only a GEO.
func testGroups(mode recon.Mode, versioned bool, limit int) (groups *findingGroups, add func(sent, received []recon.Row)) {
	rules := &recon.Rules{
		Roles: recon.DefaultRoles, Mode: mode, Compared: recon.Roles{recon.Status},
		Mapped: recon.Sides[recon.Roles]{Sender: recon.Roles{recon.StatusVersion, recon.Geo, recon.Campaign}, Receiver: recon.Roles{recon.Geo}},
	}
	if versioned {
		rules.Compared = append(rules.Compared, recon.StatusVersion)
	}
	view := &recon.View{Grid: recon.NewGrid(threeHours, time.UTC), Watermark: day.Add(oneDay), Began: day.Add(oneDay)}
	groups = newFindingGroups(rules, view, limit)
	return groups, func(sent, received []recon.Row) {
		received = slices.Clone(received)
		for i := range received {
			received[i].Values = received[i].Values.Only(recon.Roles{recon.Geo})
		}
		result := classify.Classifier{Rules: rules, View: view}.Classify(&recon.Event{Rows: recon.Sides[[]recon.Row]{Sender: sent, Receiver: received}})
		groups.add("", &result)
	}
}

// written is a version of an event of hour 0, recorded in some hour.
func written(version uint64, hour int, geo string) recon.Row {
	return recon.Row{
		OccurredAt: day.Add(time.Minute), RecordedAt: day.Add(time.Duration(hour)*time.Hour + time.Minute), Version: recon.Version{Kind: recon.UnsignedVersion, Bits: version},
		Amount: decimal.NewNullDecimal(decimal.NewFromInt(10)), Currency: "EUR", Values: recon.NewValues(recon.Roles{recon.Geo, recon.Campaign}, geo, "x"),
		Copies: 1, Hash: version, Selected: true,
	}
}

func firstHour(groups *findingGroups) (lines []string) {
	for _, group := range groups.byHour()[0] {
		lines = append(lines, describe(group))
	}
	return lines
}

func TestGroupOfAnEvent(t *testing.T) {
	t.Parallel()
	type rows = []recon.Row
	v1, v2, v3 := written(1, 0, "DE"), written(2, 4, "DE"), written(3, 9, "DE")
	timed := func(row recon.Row) recon.Row {
		row.Version, row.RecordedAt = recon.Version{Kind: recon.TimeVersion, Bits: uint64(row.RecordedAt.UnixNano())}, time.Time{}
		return row
	}
	const mismatch = "1 status_mismatch [geo=DE campaign=x] 10 EUR"
	for name, tc := range map[string]struct {
		mode           recon.Mode
		unversioned    bool
		sent, received rows
		want           []string
	}{
		"missing":                        {recon.History, false, rows{v1, v2}, nil, []string{"1 missing [geo=DE campaign=x] 10 EUR"}},
		"missing, sent in the next hour": {recon.History, false, rows{written(1, 1, "DE")}, nil, []string{"1 missing [geo=DE campaign=x] 10 EUR"}},
		"missing, sent later":            {recon.History, false, rows{v3, written(1, 2, "DE")}, nil, []string{"1 missing [geo=DE campaign=x] 10 EUR sent 2"}},
		"two versions behind":            {recon.History, false, rows{v1, v2, v3}, rows{v1}, []string{mismatch + " sent 4"}},
		"behind, having skipped one":     {recon.Current, false, rows{v1, v2, v3}, rows{v2}, []string{mismatch + " sent 9"}},
		"behind, with no shared version": {recon.Current, true, rows{v1, v2}, rows{v1}, []string{mismatch + " sent 4"}},
		"behind, with a time version":    {recon.Current, false, rows{timed(v3)}, rows{timed(v1)}, []string{mismatch + " sent 9"}},
		"a gap":                          {recon.History, false, rows{v1, v2, v3}, rows{v1, v3}, []string{mismatch + " sent 4"}},
		"a gap at the sender":            {recon.History, false, rows{v1, v3}, rows{v1, v2, v3}, []string{mismatch}},
		"ahead":                          {recon.History, false, rows{v2}, rows{v2, v3}, []string{mismatch}},
		"extra":                          {recon.History, false, nil, rows{v2}, []string{"1 extra [geo=DE] 10 EUR"}},
		"two kinds": {recon.History, false, rows{v1, v2}, rows{v1, v1}, []string{
			"1 duplicate [geo=DE campaign=x] 10 EUR", "1 status_mismatch [geo=DE campaign=x] 0 EUR sent 4",
		}},
	} {
		groups, add := testGroups(tc.mode, !tc.unversioned, maxGroups)
		add(tc.sent, tc.received)
		sameLines(t, name, firstHour(groups), tc.want...)
	}
}

func TestTooManyGroupsLoseDetailButNoEvent(t *testing.T) {
	t.Parallel()
	groups, add := testGroups(recon.History, true, 2)
	for _, row := range []recon.Row{written(1, 0, "DE"), written(1, 5, "US"), written(1, 5, "US"), written(1, 7, "DE"), written(1, 7, "US"), written(1, 0, "FR")} {
		add([]recon.Row{row}, nil)
	}
	sameLines(t, "groups", firstHour(groups),
		"2 missing [] 20 EUR", "2 missing [geo=DE campaign=x] 20 EUR", "2 missing [geo=US campaign=x] 20 EUR sent 5")
}

func TestWatchedSegmentsAreCountedAndThenTheWorst(t *testing.T) {
	t.Parallel()
	groups, add := testGroups(recon.History, true, maxGroups)
	for _, geo := range []string{"DE", "US", "US", "FR", "FR", "FR"} {
		add([]recon.Row{written(1, 0, geo)}, nil)
	}
	got := toCount([]report.CheckedHour{{Groups: groups.byHour()[1]}, {Groups: groups.byHour()[0]}}, groups.dimensions, segments("geo=BR", "geo=FR", "geo=BR", "geo=DE event_type=unmapped"), 2)
	if want := segments("geo=BR", "geo=FR", "campaign=x", "geo=US"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
