package statement

import (
	"strings"
	"time"

	"github.com/shopspring/decimal"
	"github.com/xuri/excelize/v2"

	"whrecon/internal/output/format"
)

const (
	// floatDigits is all that a spreadsheet keeps of a number.
	floatDigits = 15
	textFormat  = "@"
	timeFormat  = "yyyy-mm-dd hh:mm:ss"
)

// look is a cell's style.
type look struct {
	format, align, color, fill string
	size                       float64
	bold, wrap, shrink         bool
}

var (
	textLook   = look{format: textFormat, align: "left"}
	boldLook   = look{format: textFormat, bold: true}
	titleLook  = look{format: textFormat, bold: true, size: 16}
	noticeLook = look{format: textFormat, bold: true, size: 12, color: "B42318"}
)

// row is a sheet's row, of excelize.Cell or nil, in the type that excelize takes.
type row = []any

func (w *workbook) cell(l look) excelize.Cell {
	id, known := w.styles[l]
	if !known {
		style := &excelize.Style{
			CustomNumFmt: &l.format,
			Font:         &excelize.Font{Family: "Calibri", Size: max(l.size, 11), Bold: l.bold, Color: l.color},
			Alignment:    &excelize.Alignment{Horizontal: l.align, Vertical: "center", WrapText: l.wrap, ShrinkToFit: l.shrink},
		}
		if l.align == "left" {
			style.Alignment.Indent = 1 // Text would touch a number to its left.
		}
		if l.fill != "" {
			style.Fill = excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{l.fill}}
		}
		var err error
		id, err = w.file.NewStyle(style)
		w.keep(err)
		w.styles[l] = id
	}
	return excelize.Cell{StyleID: id}
}

// styled is always a string cell, which no spreadsheet reads as a formula or a number.
func (w *workbook) styled(text string, l look) excelize.Cell {
	cell := w.cell(l)
	if text != "" {
		cell.Value = shown(text, excelize.TotalCellChars)
	}
	return cell
}

func (w *workbook) text(text string) excelize.Cell { return w.styled(text, textLook) }

func (w *workbook) count(n int64) excelize.Cell {
	cell := w.cell(look{format: "#,##0"})
	cell.Value = n
	return cell
}

// number writes what a float would round as text, with all its digits.
func (w *workbook) number(n decimal.Decimal, decimals int, l look) excelize.Cell {
	// In a narrow column, a number would show as ### and a text would lose its first digits.
	n, l.shrink = trimmed(n), true
	decimals = max(decimals, -int(n.Exponent()))
	if n.NumDigits() > floatDigits {
		l.format, l.align = textFormat, "right"
		return w.styled(n.StringFixed(int32(decimals)), l)
	}
	l.format = strings.TrimSuffix("#,##0."+strings.Repeat("0", decimals), ".")
	cell := w.cell(l)
	cell.Value = n.InexactFloat64()
	return cell
}

func (w *workbook) money(currency string, minor decimal.Decimal) excelize.Cell {
	exponent := w.statement.Exponents.Of(currency)
	return w.number(minor.Shift(int32(-exponent)), exponent, look{})
}

// trimmed drops the zeros that end a fraction.
func trimmed(n decimal.Decimal) decimal.Decimal {
	if n.Exponent() == 0 {
		return n
	}
	return decimal.RequireFromString(n.String())
}

// date drops parts of a second, which a spreadsheet could round into the next month.
func (w *workbook) date(t time.Time) excelize.Cell {
	if t.IsZero() {
		return excelize.Cell{}
	}
	t = t.In(w.zone).Truncate(time.Second)
	l := look{format: timeFormat, align: "left"}
	if (format.Clock{Zone: w.zone}).Repeated(t) {
		l.format += t.Format(`" -07:00"`)
	}
	cell := w.cell(l)
	cell.Value = t
	return cell
}
