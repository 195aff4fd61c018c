package statement

import (
	"fmt"
	"strings"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"

	"whrecon/internal/report"
)

const (
	// maxFormula is the longest formula that Excel opens.
	maxFormula = 8192
	// textRows is more than the heading and the notes take.
	textRows  = 40
	checkGood = "OK"
	checkBad  = "DOES NOT ADD UP"
	// checkedBefore stands in for the check on a line that has no formulas.
	checkedBefore = "Too large to recalculate"
)

// measure is what one of the summary's two tables adds up.
type measure struct {
	title string
	// column is its place in a group of entry columns.
	column int
}

var measures = []measure{{"Amounts", entryAmount}, {"Numbers of events", entryEvents}}

// figures is one line in one measure.
type figures struct {
	// values has the sender, the parts and the receiver.
	values []decimal.Decimal
	// decimals are shown, and sums are rounded to precision.
	decimals, precision int
	// recalculates is false if a spreadsheet's sums could be wrong in the last digit.
	recalculates bool
}

func (v *view) figures(l line, m measure) figures {
	sums := []report.EventSum{l.Sender}
	for _, part := range v.parts {
		sums = append(sums, l.tally.parts[part])
	}
	sums = append(sums, l.Receiver)

	f := figures{recalculates: true}
	if m.column == entryEvents {
		for _, sum := range sums {
			f.values = append(f.values, decimal.NewFromInt(sum.Events))
		}
		return f
	}
	f.decimals = v.statement.Exponents.Of(l.Currency)
	for _, sum := range sums {
		f.values = append(f.values, sum.Minor.Shift(int32(-f.decimals)))
	}
	gross := l.tally.gross.Add(trimmed(l.Sender.Minor).Abs()).Add(trimmed(l.Receiver.Minor).Abs())
	// One digit is kept spare for what the additions lose.
	f.precision, f.recalculates = f.decimals-int(gross.Exponent()), gross.NumDigits() < floatDigits
	return f
}

func (w *workbook) summaryColumns() []column {
	columns := []column{{"Line", 12, false}}
	if w.overview {
		columns = append(columns, column{"Partner", 24, false})
	}
	columns = append(columns, column{"Currency", 11, false}, column{"Status", 16, false}, column{"Sender", 18, true})
	for _, part := range w.parts {
		columns = append(columns, column{partWords[part].Name, 15, true})
	}
	return append(columns, column{"Receiver", 18, true}, column{"Check: sender + differences = receiver", 25, false})
}

func (w *workbook) writeSummary(from *sources) error {
	columns := w.summaryColumns()
	w.keep(w.file.SetSheetView(summarySheet, 0, &excelize.ViewOptions{ShowGridLines: new(false)}))
	s, err := w.beginSheet(summarySheet, columns, len(measures)*len(w.lines)+textRows, 1)
	if err != nil {
		return err
	}
	h := w.heading()
	s.write(row{w.styled(h.Title, titleLook)}, excelize.RowOpts{Height: 26})
	if h.Open != "" {
		s.write(row{w.styled(h.Open, noticeLook)})
	}
	s.write(row{w.styled(h.Result, boldLook)})
	s.write(nil)
	for _, f := range h.Facts {
		s.write(row{w.styled(f.Name, boldLook), w.text(f.Value)})
	}
	s.write(nil)
	s.sentence(howToRead)

	all := true
	for _, m := range measures {
		s.write(nil)
		s.write(row{w.styled(m.title, boldLook)})
		s.head(columns)
		for _, l := range w.lines {
			all = s.writeLine(l, m, from) && all
		}
	}
	s.writeNotes(all)
	return s.end()
}

func (s *sheet) sentence(text string) { s.write(row{s.styled(text, look{format: textFormat})}) }

func (s *sheet) writeNotes(recalculates bool) {
	s.write(nil)
	for _, f := range legend(s.parts) {
		s.sentence(f.Name + ": " + f.Value)
	}
	if s.disputes > 0 {
		s.write(nil)
		s.sentence("Each difference above is a sum over the disputed events. The last columns of an event say what it adds, and to which line.")
	}
	if sheets := (s.disputes + sheetRows - 2) / (sheetRows - 1); sheets > 1 {
		s.sentence(fmt.Sprintf("The disputed events fill %d sheets.", sheets))
	}
	if !recalculates {
		s.sentence(checkedBefore + ": this line has no formulas. It was checked exactly when the file was made.")
		s.sentence("A spreadsheet keeps only 15 digits, so longer amounts are written as text, and SUM skips them.")
	}
}

// writeLine reports whether the line could have formulas.
func (s *sheet) writeLine(l line, m measure, from *sources) bool {
	plain := look{}
	if l.number%2 == 0 {
		plain.fill = "F5F7FA"
	}
	label, total := plain, plain
	label.format, label.align, total.bold = textFormat, "left", true

	cells := row{s.number(decimal.NewFromInt(int64(l.number)), 0, look{align: "left", fill: plain.fill})}
	if s.overview {
		cells = append(cells, s.styled(orNone(l.Value), label))
	}
	cells = append(cells, s.styled(orNone(l.Currency), label), s.styled(orNone(l.Status), label))

	f, at := s.figures(l, m), s.rows+1
	formulas := make([]string, len(s.parts))
	for i, part := range s.parts {
		formulas[i] = s.sumOfEntries(from.of(bridgeCell{l.number, part}), m, at, part, f.precision)
		f.recalculates = f.recalculates && len(formulas[i]) <= maxFormula
	}
	senderColumn := len(cells) + 1
	cells = append(cells, s.number(f.values[0], f.decimals, total))
	for i, formula := range formulas {
		cell := s.number(f.values[i+1], f.decimals, plain)
		if f.recalculates {
			cell.Formula = formula
		}
		cells = append(cells, cell)
	}
	cells = append(cells, s.number(f.values[len(f.values)-1], f.decimals, total))

	check := s.styled(checkedBefore, label)
	if f.recalculates {
		// A formula in a cell that is formatted as text turns into text when it is edited.
		label.format = "General"
		// Publish has made sure of the cached answer.
		check = s.styled(checkGood, label)
		check.Formula = fmt.Sprintf(`IF(ROUND(SUM(%s:%s)-%s,%d)=0,"%s","%s")`,
			s.cellName(senderColumn, at), s.cellName(len(cells)-1, at), s.cellName(len(cells), at), f.precision, checkGood, checkBad)
	}
	s.write(append(cells, check))
	return f.recalculates
}

// sumOfEntries spans whole sheets, so that sorting the events changes nothing.
func (w *workbook) sumOfEntries(from []source, m measure, summaryRow int, part report.BridgePart, precision int) string {
	terms := make([]string, len(from))
	for i, source := range from {
		span := func(offset int) string {
			return fmt.Sprintf("'%s'!$%s$2:$%[2]s$%d", source.sheet, w.columnName(source.firstColumn+offset), source.lastRow)
		}
		terms[i] = fmt.Sprintf(`SUMIFS(%s,%s,$A%d,%s,"%s")`, span(m.column), span(entryLine), summaryRow, span(entryPart), partWords[part].Name)
	}
	return fmt.Sprintf("ROUND(%s,%d)", strings.Join(terms, "+"), precision)
}
