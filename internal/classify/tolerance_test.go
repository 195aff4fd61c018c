package classify

import (
	"fmt"
	"hash/maphash"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
)

// payment is a row that was recorded, and dated, some minutes into the day.
type payment struct {
	minute           int
	version          uint64
	status, currency string
	minor            int64
}

func tolerantRules(mode recon.Mode, versioned bool) *recon.Rules {
	compared := recon.Roles{recon.EventID, recon.Status, recon.AmountMinor, recon.Currency}
	if versioned {
		compared = append(compared, recon.StatusVersion)
	}
	mapped := append(recon.Roles{recon.RecordedAt}, compared...)
	return &recon.Rules{Mode: mode, Compared: compared, Mapped: recon.Sides[recon.Roles]{Sender: mapped, Receiver: mapped}, Tolerance: decimal.New(1, -2)}
}

func TestTolerance(t *testing.T) {
	start := time.Date(2025, 3, 10, 0, 0, 0, 0, time.UTC)
	view := &recon.View{Grid: recon.NewGrid(recon.Window{Start: start, End: start.AddDate(0, 0, 1)}, time.UTC), Watermark: start.AddDate(0, 0, 9), Began: start.AddDate(0, 0, 9)}
	rows := func(payments []payment) (all []recon.Row) {
		for _, p := range payments {
			at := start.Add(time.Duration(p.minute) * time.Minute)
			row := recon.Row{
				OccurredAt: at, RecordedAt: at, Status: p.status, Currency: p.currency, Amount: decimal.NewNullDecimal(decimal.NewFromInt(p.minor)),
				Copies: 1, Selected: true, Hash: maphash.String(seed, fmt.Sprint(p.version, p.status, p.currency, p.minor)),
			}
			if p.version > 0 {
				row.Version = recon.Version{Kind: recon.UnsignedVersion, Bits: p.version}
			}
			all = append(all, row)
		}
		return all
	}
	history, unversioned := tolerantRules(recon.History, true), tolerantRules(recon.Current, false)
	for name, c := range map[string]struct {
		rules          *recon.Rules
		sent, received []payment
		// want has the findings, and the rows and money that were tolerated.
		want string
	}{
		"at the limit":       {history, []payment{{1, 1, "a", "EUR", 100}}, []payment{{1, 1, "a", "EUR", 101}}, "[] 1 map[EUR:1]"},
		"past it":            {history, []payment{{1, 1, "a", "EUR", 100}}, []payment{{1, 1, "a", "EUR", 102}}, "[changed]"},
		"a yen is too much":  {history, []payment{{1, 1, "a", "JPY", 100}}, []payment{{1, 1, "a", "JPY", 101}}, "[changed]"},
		"another currency":   {history, []payment{{1, 1, "a", "EUR", 100}}, []payment{{1, 1, "a", "USD", 100}}, "[changed]"},
		"another status":     {history, []payment{{1, 1, "a", "EUR", 100}}, []payment{{1, 1, "b", "EUR", 101}}, "[status_mismatch]"},
		"in the next hour":   {history, []payment{{59, 1, "a", "EUR", 100}}, []payment{{61, 1, "a", "EUR", 99}}, "[] 1 map[EUR:-1]"},
		"doubled":            {history, []payment{{1, 1, "a", "EUR", 100}}, []payment{{1, 1, "a", "EUR", 101}, {2, 1, "a", "EUR", 101}}, "[duplicate] 1 map[EUR:1]"},
		"each version":       {history, []payment{{1, 1, "a", "EUR", 100}, {2, 2, "b", "EUR", 200}}, []payment{{1, 1, "a", "EUR", 101}, {2, 2, "b", "EUR", 201}}, "[] 2 map[EUR:2]"},
		"behind":             {unversioned, []payment{{1, 0, "a", "EUR", 100}, {2, 0, "b", "EUR", 100}}, []payment{{1, 0, "a", "EUR", 101}}, "[status_mismatch] 1 map[EUR:1]"},
		"a copy is no state": {unversioned, []payment{{1, 0, "a", "EUR", 100}}, []payment{{1, 0, "a", "EUR", 100}, {1, 0, "a", "EUR", 101}}, "[duplicate conflict]"},
		"one row for two":    {unversioned, []payment{{1, 0, "a", "EUR", 100}, {2, 0, "a", "EUR", 102}}, []payment{{2, 0, "a", "EUR", 101}}, "[status_mismatch] 1 map[EUR:-1]"},
	} {
		event := recon.Event{ID: "e", Rows: recon.Sides[[]recon.Row]{Sender: rows(c.sent), Receiver: rows(c.received)}}
		result, builder := Classifier{c.rules, view}.Classify(&event), NewLedgerBuilder(c.rules)
		for _, l := range result.Unmatched {
			builder.AddRow(view.Grid.HourOf(l.Row.OccurredAt), l)
		}
		totals := recon.Sides[recon.HourlyTotals]{Sender: recon.HourlyTotals{}, Receiver: recon.HourlyTotals{}}
		for _, side := range recon.BothSides {
			for _, row := range *event.Rows.Of(side) {
				sum := recon.RowSum{Rows: 1, Fingerprint: recon.Fingerprint(row.Hash), Money: recon.Money{row.Currency: row.Amount.Decimal}}
				totals.Of(side).Add(view.Grid.HourOf(row.OccurredAt), &recon.HourTotals{RowSum: sum, Period: &recon.Period{}})
			}
		}
		var kinds []recon.Kind
		for _, kind := range recon.AllKinds {
			if result.Is(kind) {
				kinds = append(kinds, kind)
			}
		}
		ledger, off := builder.Balance(totals)
		got := fmt.Sprint(kinds)
		if sum := ledger.Tolerated; sum != nil {
			got += fmt.Sprintf(" %d %v", sum.Rows, sum.AmountMinor)
		}
		if got != c.want || len(off) > 0 {
			t.Errorf("%s: got %s, want %s; hours that do not balance: %v", name, got, c.want, off)
		}
	}
}

// A row with no ID and no click is told by its content, in which the amount is then only near.
func TestAToleratedAmountStillShowsThatAnEventArrived(t *testing.T) {
	rules := tolerantRules(recon.Current, false)
	row := func(id string, minor int64) MatchRow {
		stored := recon.Row{Currency: "EUR", Amount: decimal.NewNullDecimal(decimal.NewFromInt(minor))}
		stored.MatchKeys[recon.ByContent] = 7
		return NewMatchRow(rules, id, &stored, true)
	}
	for minor, want := range map[int64]int{99: 1, 101: 1, 102: 0} {
		x := NewIndex(rules, time.Hour)
		x.Add(recon.Sender, row("e", 100))
		x.Add(recon.Receiver, row("", minor))
		if twins := x.Find(&MatchEvent{ID: "e", Rows: []MatchRow{row("e", 100)}}).Twins; len(twins) != want {
			t.Errorf("a row of %d gives the twins %v", minor, twins)
		}
	}
}
