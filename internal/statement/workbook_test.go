package statement

import (
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	firstEvents = "Disputed events"
	checkHead   = "Check: sender + differences = receiver"
)

func limitRows(t *testing.T, rows int) {
	t.Helper()
	usual := sheetRows
	sheetRows = rows
	t.Cleanup(func() { sheetRows = usual })
}

// checkSummary holds the cached and the recalculated summary against the lines.
func checkSummary(t *testing.T, book *excelize.File, lines []report.StatementLine) {
	t.Helper()
	summary := tables(t, book, summarySheet, "Line")
	if len(summary) != 2 || len(summary[0]) != len(lines) {
		t.Fatalf("the summary is %v, for %d lines", summary, len(lines))
	}
	same := func(cell string, want decimal.Decimal) {
		for _, got := range []string{stored(t, book, summarySheet, cell), calculated(t, book, cell)} {
			if !decimal.RequireFromString(got).Equal(want) {
				t.Errorf("%s is %s, want %s", cell, got, want)
			}
		}
	}
	for i, l := range lines {
		amounts, events := summary[0][i], summary[1][i]
		both := func(head string, want report.EventSum) {
			same(amounts[head], recon.Exponents{}.Major(l.Currency, want.Minor))
			same(events[head], decimal.NewFromInt(want.Events))
		}
		both("Sender", l.Sender)
		both("Receiver", l.Receiver)
		for _, part := range report.BridgeParts {
			both(partWords[part].Name, report.EventSum{Events: l.BridgeEvents[part], Minor: l.Bridge[part]})
			if !strings.Contains(formula(t, book, summarySheet, amounts[partWords[part].Name]), "SUMIFS") {
				t.Errorf("line %d has no formula for %s", i+1, part)
			}
		}
		if got := calculated(t, book, amounts[checkHead]); got != checkGood {
			t.Errorf("the check of line %d says %q", i+1, got)
		}
	}
}

func TestSummaryRecalculatesOverSeveralSheets(t *testing.T) {
	limitRows(t, 13)
	m := newMonth(t)
	m.everyPart("acme")
	m.lose("zeta", "500", "z")
	dir := m.publish(t)

	whole, own := openWorkbook(t, dir), openWorkbook(t, dir, "acme")
	checkSummary(t, whole, m.Lines)
	checkSummary(t, own, m.Lines[:len(m.Lines)-1])
	if got := own.GetSheetList(); !slices.Equal(got, []string{summarySheet, firstEvents, "Disputed events 2"}) {
		t.Errorf("24 events are on %q", got)
	}
	var got, want []string
	for _, sheet := range whole.GetSheetList()[1:4] {
		for _, event := range tables(t, whole, sheet, "Partner")[0] {
			got = append(got, stored(t, whole, sheet, event["Event ID"]))
		}
	}
	for _, d := range m.disputes {
		want = append(want, d.Key[0])
	}
	if !slices.Equal(got, want) {
		t.Errorf("the rows are %q, want %q", got, want)
	}
}

func TestCheckFailsWhenAnEventIsChanged(t *testing.T) {
	m := newMonth(t)
	m.lose("acme", "1250", "a")
	book := openWorkbook(t, m.publish(t), "acme")
	must(t, book.SetCellValue(firstEvents, tables(t, book, firstEvents, "Event ID")[0][0]["Difference 1: amount"], -12.49))
	if got := calculated(t, book, tables(t, book, summarySheet, "Line")[0][0][checkHead]); got != checkBad {
		t.Errorf("the check says %q", got)
	}
}

func TestDataStaysText(t *testing.T) {
	texts := [][2]string{
		{"007", "007"}, {"9223372036854775807", "9223372036854775807"}, {"=1+1", "=1+1"}, {"@SUM(A1)", "@SUM(A1)"},
		{" 1e5 ", " 1e5 "}, {"_x0041_", "_x0041_"}, {"<b>&é", "<b>&é"}, {"a\x00\n\xff\u202e\uffff", `a\x00\n\xff\u202e\uffff`},
		{strings.Repeat("x", 32767), strings.Repeat("x", 32767)},
		{strings.Repeat("😀", 20000), strings.Repeat("😀", 16383) + "…"},
	}
	m := newMonth(t)
	for _, text := range texts {
		m.lose("acme", "1", "first", text[0])
	}
	book := openWorkbook(t, m.publish(t), "acme")
	events := tables(t, book, firstEvents, "Event ID, part 1")[0]
	for i, text := range texts {
		cell := events[i]["Event ID, part 2"]
		kind, err := book.GetCellType(firstEvents, cell)
		must(t, err)
		got := stored(t, book, firstEvents, cell)
		if got != text[1] || kind != excelize.CellTypeInlineString || formula(t, book, firstEvents, cell) != "" || len(utf16.Encode([]rune(got))) > 32767 {
			t.Errorf("%.40q became %.40q, of type %d", text[0], got, kind)
		}
	}
}

func TestEventRowReadsAsAnAccountantExpects(t *testing.T) {
	m := newMonth(t)
	d := m.differ("acme", report.BridgeCurrency, m.state("KWD", "approved", "1234500"), m.state("JPY", "hold", "1500"), "a")
	d.States.Sender.OccurredAt = m.Window.End.Add(-time.Millisecond).UTC()
	d.States.Receiver.OccurredAt = time.Date(2026, 10, 25, 1, 30, 0, 0, time.UTC)
	d.States.Sender.ClickID, d.Copies, d.OtherID = "c1", 2, "A"
	d.Delivery = &recon.Delivery{Class: recon.Rejected, Attempts: 3, Last: recon.Attempt{At: m.Window.Start.UTC(), Answer: "403"}}
	book := openWorkbook(t, m.publish(t), "acme")
	event := tables(t, book, firstEvents, "Event ID")[0][0]
	for head, want := range map[string]string{
		"Reason":        "The two sides give the event different currencies.",
		"Sender's time": "2026-10-31 23:59:59", "Last attempt": "2026-10-01 00:00:00",
		"Sender's amount": "1,234.500", "Receiver's amount": "1,500", "Difference 1: amount": "-1,234.500", "Difference 2: summary line": "1",
		"Sender's click ID": "c1", "Receiver's copies": "2", "ID on the other side": "A",
		"Delivery": "Sent, but the receiver refused it", "Attempts": "3", "Last answer": "403",
	} {
		if got, err := book.GetCellValue(firstEvents, event[head]); got != want {
			t.Errorf("%s is %q, want %q (%v)", head, got, want, err)
		}
	}
	id, err := book.GetCellStyle(firstEvents, event["Receiver's time"])
	must(t, err)
	style, err := book.GetStyle(id)
	must(t, err)
	if got := *style.CustomNumFmt; got != `yyyy-mm-dd hh:mm:ss" +01:00"` {
		t.Errorf("an hour that occurs twice has the format %s", got)
	}
	for _, head := range []string{"Sender's time", "Receiver's time", "Sender's amount"} {
		if kind, err := book.GetCellType(firstEvents, event[head]); err != nil || kind != excelize.CellTypeUnset {
			t.Errorf("%s is not a number: %d, %v", head, kind, err)
		}
	}
}

func TestLongAmountsKeepEveryDigit(t *testing.T) {
	m := newMonth(t)
	m.lose("acme", "1234567890123456789", "a")
	m.differ("acme", report.BridgeMissing, m.state("USD", "approved", "5"), nil, "b")
	book := openWorkbook(t, m.publish(t), "acme")
	lines := tables(t, book, summarySheet, "Line")[0]
	got := []string{
		stored(t, book, firstEvents, tables(t, book, firstEvents, "Event ID")[0][0]["Sender's amount"]),
		calculated(t, book, lines[0]["Missing"]), calculated(t, book, lines[0][checkHead]), calculated(t, book, lines[1][checkHead]),
	}
	if want := []string{"12345678901234567.89", "-12345678901234567.89", checkedBefore, checkGood}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFormulaTooLongForExcelIsLeftOut(t *testing.T) {
	limitRows(t, 2)
	m := newMonth(t)
	m.SplitBy = ""
	for range 80 {
		m.lose("", "100", "a")
	}
	book := openWorkbook(t, m.publish(t))
	cell := tables(t, book, summarySheet, "Line")[0][0]["Missing"]
	if text, got := formula(t, book, summarySheet, cell), stored(t, book, summarySheet, cell); text != "" || got != "-80" {
		t.Errorf("got %s, with a formula of %d characters", got, len(text))
	}
}

func TestEverythingHasWords(t *testing.T) {
	for _, part := range report.BridgeParts {
		if partWords[part].Name == "" {
			t.Errorf("no words for %s", part)
		}
	}
	for _, class := range recon.AllDeliveryClasses {
		if deliveryWords[class] == "" {
			t.Errorf("no words for %s", class)
		}
	}
}
