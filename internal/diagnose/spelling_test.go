package diagnose_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"

	"whrecon/internal/classify"
	"whrecon/internal/diagnose"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/testenv/causeday"
)

// coupon stands for a role that is not one of the defaults.
const coupon recon.Role = "coupon"

// explainOne diagnoses a single finding of a pair that has the role coupon.
func explainOne(f recon.Finding, mappings recon.Sides[diagnose.Mapping]) []report.Cause {
	own := *rules
	own.Roles = append(slices.Clone(own.Roles), recon.RoleSpec{Name: coupon, Kind: recon.TextRole})
	f.Where.OccurredAt, f.Last = grid.Start, grid.Start
	rep := &report.Report{}
	diagnoser := diagnose.NewDiagnoser(rep, &own, mappings, grid, diagnose.Questions{})
	diagnoser.Add(&classify.Result{Finding: f})
	diagnoser.Explain(diagnose.Counts{})
	return rep.Causes
}

// checkOne wants a cause of the code that says the words; or, for no words, only an unexplained event.
func checkOne(t *testing.T, causes []report.Cause, code report.CauseCode, words string) {
	t.Helper()
	if words == "" {
		code = report.Unexplained
	}
	if len(causes) != 1 || causes[0].Code != code || !strings.Contains(fmt.Sprint(causes[0].Summary, causes[0].Config), words) {
		t.Errorf("got %+v, want only %s with %q", causes, code, words)
	}
}

func TestSpellingOfText(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		role                  recon.Role
		sent, received, words string
	}{
		{recon.Geo, "de", "DE", `geo values differ only in letter case, as in "de" at the sender and "DE" at the receiver`},
		{recon.Geo, "Köln", "KÖLN", "letter case"},
		{recon.Campaign, "Köln sale", "Ko\u0308ln\u00a0sale", "Unicode form"},
		{recon.Campaign, "101", "101.0", "only in a decimal point,"},
		{recon.SenderID, "007", "7", "only in leading zeros,"},
		{recon.Currency, "EUR", "EUR\x00", "only in space around them,"},
		{recon.ClickID, "ab", " AB", "space around them and letter case"},
		{recon.PayloadHash, "ff", "FF", "payload_hash values"},
		{coupon, "0", "00.0", "coupon values differ only in a decimal point and leading zeros"},
		{recon.Geo, "US", "UK", ""},
		{recon.Geo, "\xff", "\xfe", ""},
		{recon.Campaign, "0", "", ""},
		{recon.Campaign, "100", "10", ""},
		{recon.Campaign, "1.10", "1.1", ""},
		{recon.Campaign, "app 2.0", "app 2", ""},
		{recon.Campaign, "a-b", "ab", ""},
		{recon.ClickID, "0ab", "ab", ""},
	} {
		t.Run(fmt.Sprintf("%q and %q", c.sent, c.received), func(t *testing.T) {
			t.Parallel()
			change := recon.Change{Fields: recon.Roles{c.role}}
			change.Rows.Sender.SetTexts(change.Fields, []string{c.sent})
			change.Rows.Receiver.SetTexts(change.Fields, []string{c.received})
			checkOne(t, explainOne(recon.Finding{Changes: []recon.Change{change}}, recon.Sides[diagnose.Mapping]{}), report.ValueSpelling, c.words)
		})
	}
}

func TestRounding(t *testing.T) {
	t.Parallel()
	var (
		cents    = diagnose.Column{SQL: "pay", Type: "Decimal(18, 2)", Exact: true, Scale: 2}
		fine     = diagnose.Column{SQL: "pay", Type: "Decimal(38, 18)", Exact: true, Scale: 18}
		whole    = diagnose.Column{SQL: "pay", Type: "Int64", Exact: true}
		float    = diagnose.Column{SQL: "pay", Type: "Float32"}
		mappedAs = func(c diagnose.Column) diagnose.Mapping {
			return diagnose.Mapping{Columns: map[recon.Role][]diagnose.Column{recon.Amount: {c}}}
		}
	)
	for _, c := range []struct {
		sent, received string
		column         diagnose.Column
		words          string
	}{
		{"1.5000000000000002", "1.50", cents, "1.5000000000000002 at the sender and 1.50 at the receiver"},
		{"0.30000000000000004", "0.29999999999999993", fine, "round(pay, 2)"},
		{"19.99", "19.989999771118164", fine, "round(pay, 2)"},
		{"1234567.89", "1234567.875", fine, "toFloat32"},
		{"1234567.89", "1234567.9", float, "toFloat32"},
		{"-1.505", "-1.51", cents, "round(pay, 2)"},
		{"1.505", "1.50", cents, "roundBankers(pay, 2)"},
		{"0.00123", "0.0012", fine, "round(pay, 4)"},
		{"12.49", "12", whole, "round(pay, 0)"},
		{"12.49", "12", cents, ""},
		{"12.51", "12", whole, ""},
		{"1.50", "1.51", cents, ""},
		{"1.50", "1.51", float, ""},
		{"1.54", "1.50", cents, ""},
		{"1.509", "1.50", cents, ""},
		{"0.0012", "0.0013", fine, ""},
		{"1234567.89", "1234567.90", cents, ""},
		{"1234567890123.45", "1234567890123.46", cents, ""},
	} {
		t.Run(c.sent+" and "+c.received+" as "+c.column.Type, func(t *testing.T) {
			t.Parallel()
			change := recon.Change{Fields: recon.Roles{recon.AmountMinor}}
			change.Rows.Sender.Amount = decimal.NewNullDecimal(decimal.RequireFromString(c.sent).Shift(2))
			change.Rows.Receiver.Amount = decimal.NewNullDecimal(decimal.RequireFromString(c.received).Shift(2))
			mappings := recon.Sides[diagnose.Mapping]{Sender: mappedAs(fine), Receiver: mappedAs(c.column)}
			checkOne(t, explainOne(recon.Finding{Changes: []recon.Change{change}}, mappings), report.AmountRounding, c.words)
		})
	}
}

func TestSpellingOfCompositeKeys(t *testing.T) {
	t.Parallel()
	key := diagnose.Mapping{Columns: map[recon.Role][]diagnose.Column{recon.EventID: {{SQL: "shop", Type: "String"}, {SQL: "n", Type: "String"}}}}
	for received, words := range map[string]string{
		`A\|b|7`:     "event_id: [lower(shop), n]",
		`a\|b | 7`:   "only in space around them,",
		`"a\|b"|7.0`: "quotes around them and a decimal point",
		`a\|b|007`:   "only in leading zeros,",
	} {
		f := recon.Finding{ID: received, ReplayOf: `a\|b|7`, Extra: &recon.Row{}}
		checkOne(t, explainOne(f, recon.Sides[diagnose.Mapping]{Sender: key, Receiver: key}), report.IDSpelling, words)
	}
}

func TestSpellingAmongOtherCauses(t *testing.T) {
	t.Parallel()
	day := steadyDay(false, func(n int, event *causeday.Event) {
		between(0, 6, stored(func(r *causeday.Row) { r.Geo, r.Amount = strings.ToLower(r.Geo), r.Amount*100 }))(n, event)
		between(5, 7, stored(func(r *causeday.Row) { r.Campaign = "another" }))(n, event)
		every(1, stored(func(r *causeday.Row) { r.Status = "Approved" }))(n, event)
	})
	const sales = " map[event_type:sale]"
	checkCauses(t, explain(day, findingsOf(day)), "value_spelling 1440"+sales, "amount_units 6"+sales, "value_spelling 6"+sales, "unexplained 2"+sales)
}
