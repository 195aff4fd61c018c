package e2e

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"
)

type statementSum struct {
	Events int             `json:"events"`
	Minor  decimal.Decimal `json:"amount_minor"`
}

type statementLine struct {
	Currency, Status string
	Sender, Receiver statementSum
	Bridge           map[string]decimal.Decimal
}

// The sender's file has every state, dated by the change. The receiver's has only the last.
func TestStatementOfTwoFilesHasTheSameSumsInItsWorkbook(t *testing.T) {
	t.Parallel()
	const header = "event_id,occurred_at,status_version,status,amount,currency\n"
	sent := saved(t, "sent.csv", header+`carried,2025-10-31 12:00:00,1,hold,1.00,EUR
carried,2025-11-02 12:00:00,2,approved,1.00,EUR
lost,2025-11-03 12:00:00,1,hold,20.00,EUR
lost,2025-11-04 12:00:00,2,approved,20.50,EUR
doubled,2025-11-05 12:00:00,1,approved,300.00,EUR
late,2025-11-30 23:59:59,1,approved,4000.00,EUR
stale,2025-11-06 12:00:00,1,hold,500,JPY
stale,2025-11-07 12:00:00,2,approved,500,JPY
`)
	received := saved(t, "received.csv", header+`carried,2025-11-02 12:00:00,2,approved,1.00,EUR
doubled,2025-11-05 12:00:00,1,approved,300.00,EUR
doubled,2025-11-05 12:00:00,1,approved,300.00,EUR
late,2025-12-01 00:00:01,1,approved,4000.00,EUR
stale,2025-11-06 12:00:00,1,hold,500,JPY
`)
	config := saved(t, "whrecon.yaml", fmt.Sprintf("pairs: [{name: acme, timezone: Europe/Berlin, compare: current, sender: {file: %q}, receiver: {file: %q}}]", sent, received))
	out := filepath.Join(t.TempDir(), "november")
	r, _ := startOnFiles(t, nil, "statement", "--config", config, "--month", "2025-11", "--json", "--out", out)
	lines := decode[struct{ Lines []statementLine }](t, r.wait().exits(exitDiffers).stdout.Bytes()).Lines

	var described []string
	for _, line := range lines {
		maps.DeleteFunc(line.Bridge, func(_ string, minor decimal.Decimal) bool { return minor.IsZero() })
		described = append(described, fmt.Sprint(line))
	}
	equal(t, "lines", described, []string{
		"{EUR approved {4 432150} {3 60100} map[duplicate:30000 missing:-2050 other_period:-400000]}",
		"{JPY approved {1 500} {0 0} map[status:-500]}",
		"{JPY hold {0 0} {1 500} map[status:500]}",
	})

	book, err := excelize.OpenFile(filepath.Join(out, "statement.xlsx"))
	must(t, err)
	defer book.Close()
	for _, line := range lines {
		want := []decimal.Decimal{line.Sender.Minor, line.Receiver.Minor}
		want = slices.AppendSeq(want, maps.Values(line.Bridge))
		var major []string
		for _, minor := range slices.DeleteFunc(want, decimal.Decimal.IsZero) {
			major = append(major, minor.Shift(map[string]int32{"EUR": -2}[line.Currency]).String())
		}
		slices.Sort(major)
		equal(t, line.Currency+" "+line.Status, recalculatedAmounts(t, book, line), major)
	}
}

// recalculatedAmounts works out the formulas in a line's first row of the summary, and sorts the amounts that are not zero.
func recalculatedAmounts(t *testing.T, book *excelize.File, line statementLine) (amounts []string) {
	t.Helper()
	rows, err := book.GetRows("Summary")
	must(t, err)
	n := slices.IndexFunc(rows, func(row []string) bool {
		return slices.Contains(row, line.Currency) && slices.Contains(row, line.Status)
	})
	if n < 0 {
		t.Fatalf("no line for %s %s in %q", line.Currency, line.Status, rows)
	}
	for column := max(slices.Index(rows[n], line.Currency), slices.Index(rows[n], line.Status)) + 1; column < len(rows[n]); column++ {
		cell, err := excelize.CoordinatesToCellName(column+1, n+1)
		must(t, err)
		text, err := book.CalcCellValue("Summary", cell, excelize.Options{RawCellValue: true})
		must(t, err)
		if amount, err := decimal.NewFromString(cmp.Or(strings.TrimSpace(text), "0")); err == nil && !amount.IsZero() {
			amounts = append(amounts, amount.String())
		}
	}
	slices.Sort(amounts)
	return amounts
}
