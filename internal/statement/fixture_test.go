package statement

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"

	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// month is October 2026 in Berlin, where the clocks go back on the 25th.
type month struct {
	report.Statement
	zone     *time.Location
	lines    map[report.LineKey]*report.StatementLine
	disputes []*report.Dispute
}

func newMonth(t testing.TB) *month {
	t.Helper()
	zone, err := time.LoadLocation("Europe/Berlin")
	must(t, err)
	start := time.Date(2026, 10, 1, 0, 0, 0, 0, zone)
	end := start.AddDate(0, 1, 0)
	return &month{zone: zone, lines: map[report.LineKey]*report.StatementLine{}, Statement: report.Statement{
		Format: report.StatementFormat, Pair: "network", Verdict: report.Differs, Now: end.Add(57 * time.Hour), SplitBy: "source",
		Window: report.CheckedWindow{Window: recon.Window{Start: start, End: end}, CheckedUntil: end, Timezone: zone.String()},
	}}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (m *month) line(key report.LineKey) *report.StatementLine {
	if m.lines[key] == nil {
		m.lines[key] = &report.StatementLine{LineKey: key, Bridge: map[report.BridgePart]decimal.Decimal{}, BridgeEvents: map[report.BridgePart]int64{}}
	}
	return m.lines[key]
}

func grow(sum *report.EventSum, events int64, minor decimal.Decimal) {
	sum.Events, sum.Minor = sum.Events+events, sum.Minor.Add(minor)
}

// agree adds events that both sides have alike.
func (m *month) agree(value, currency, status string, events, minor int64) {
	l := m.line(report.LineKey{Value: value, Currency: currency, Status: status})
	grow(&l.Sender, events, decimal.NewFromInt(minor))
	grow(&l.Receiver, events, decimal.NewFromInt(minor))
}

func (m *month) state(currency, status, minor string) *report.EventState {
	return &report.EventState{
		OccurredAt: m.Window.Start.Add(time.Duration(len(m.disputes)+1) * 9001 * time.Second),
		Currency:   currency, Status: status, Minor: decimal.NewNullDecimal(decimal.RequireFromString(minor)),
	}
}

// differ adds an event that leaves the sender's line and enters the receiver's. Either state can be nil.
func (m *month) differ(value string, part report.BridgePart, sender, receiver *report.EventState, key ...string) *report.Dispute {
	d := &report.Dispute{Value: value, Key: key, States: recon.Sides[*report.EventState]{Sender: sender, Receiver: receiver}}
	enter := func(state *report.EventState, sign int64) *report.StatementLine {
		entry := report.BridgeEntry{Currency: state.Currency, Status: state.Status, Part: part}
		grow(&entry.EventSum, sign, state.Minor.Decimal.Mul(decimal.NewFromInt(sign)))
		d.Entries = append(d.Entries, entry)
		l := m.line(lineOf(value, entry))
		l.Bridge[part] = l.Bridge[part].Add(entry.Minor)
		l.BridgeEvents[part] += sign
		return l
	}
	if sender != nil {
		grow(&enter(sender, -1).Sender, 1, sender.Minor.Decimal)
	}
	if receiver != nil {
		grow(&enter(receiver, 1).Receiver, 1, receiver.Minor.Decimal)
	}
	m.disputes = append(m.disputes, d)
	return d
}

func (m *month) lose(value, minor string, key ...string) *report.Dispute {
	return m.differ(value, report.BridgeMissing, m.state("EUR", "approved", minor), nil, key...)
}

// everyPart gives a partner each kind of dispute, on statuses that SUMIFS would mix up.
func (m *month) everyPart(value string) {
	statuses := []string{"approved", "Approved", "app*", "", ">0"}
	for i, part := range report.BridgeParts {
		currency := []string{"EUR", "EUR", "JPY", "KWD"}[i%4]
		m.agree(value, currency, statuses[i%5], 10, 12345)
		m.differ(value, part, m.state(currency, statuses[i%5], fmt.Sprint(1001+i)), m.state(currency, statuses[(i+1)%5], "710"), fmt.Sprint("both", i))
		m.differ(value, part, m.state(currency, statuses[i%5], "33.5"), nil, fmt.Sprint("one", i))
	}
}

func (m *month) statement() *report.Statement {
	m.Lines = nil
	for l := range maps.Values(m.lines) {
		m.Lines = append(m.Lines, *l)
	}
	slices.SortFunc(m.Lines, func(a, b report.StatementLine) int {
		return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(a.Currency, b.Currency), cmp.Compare(a.Status, b.Status))
	})
	return &m.Statement
}

func (m *month) begin(t testing.TB, location string) *Files {
	t.Helper()
	files, err := Begin(t.Context(), location, m.zone)
	must(t, err)
	t.Cleanup(func() { _ = files.Close() })
	for _, d := range m.disputes {
		must(t, files.Add(d))
	}
	return files
}

// publish returns the folder of the files.
func (m *month) publish(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	must(t, m.begin(t, dir).Publish(t.Context(), m.statement()))
	return dir
}

func openWorkbook(t *testing.T, folder ...string) *excelize.File {
	t.Helper()
	book, err := excelize.OpenFile(filepath.Join(append(folder, WorkbookName)...))
	must(t, err)
	t.Cleanup(func() { _ = book.Close() })
	return book
}

// tableRow has the names of a row's cells, by their columns' heads.
type tableRow map[string]string

// tables finds each table whose first head is given. A table ends at an empty row.
func tables(t *testing.T, book *excelize.File, sheet, firstHead string) [][]tableRow {
	t.Helper()
	rows, err := book.GetRows(sheet, excelize.Options{RawCellValue: true})
	must(t, err)
	var found [][]tableRow
	var head []string
	for y, cells := range rows {
		switch {
		case len(cells) == 0:
			head = nil
		case head == nil && cells[0] == firstHead:
			head, found = cells, append(found, nil)
		case head != nil:
			names := tableRow{}
			for x, name := range head {
				names[name], err = excelize.CoordinatesToCellName(x+1, y+1)
				must(t, err)
			}
			found[len(found)-1] = append(found[len(found)-1], names)
		}
	}
	return found
}

func stored(t *testing.T, book *excelize.File, sheet, cell string) string {
	t.Helper()
	value, err := book.GetCellValue(sheet, cell, excelize.Options{RawCellValue: true})
	must(t, err)
	return value
}

func formula(t *testing.T, book *excelize.File, sheet, cell string) string {
	t.Helper()
	text, err := book.GetCellFormula(sheet, cell)
	must(t, err)
	return text
}

func calculated(t *testing.T, book *excelize.File, cell string) string {
	t.Helper()
	value, err := book.CalcCellValue(summarySheet, cell, excelize.Options{RawCellValue: true})
	must(t, err)
	return value
}
