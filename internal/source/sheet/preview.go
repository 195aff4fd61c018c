package sheet

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/shopspring/decimal"

	"whrecon/internal/config"
	"whrecon/internal/recon"
	"whrecon/internal/when"
)

// Preview is some rows of a side's files, read before any role is known.
type Preview struct {
	// Sheet is empty for a format that has none.
	Sheet string
	// Unheaded says that the files have no header, so the columns' names are made up.
	Unheaded bool
	// Partial says that rows were left out.
	Partial bool
	Header  []string
	Rows    [][]Cell
}

// Cell is a cell's text. Machine marks a number with a decimal point, whatever the locale.
type Cell struct {
	Text    string
	Machine bool
}

// Amount reads the cell as an amount, and returns the decimal mark that it proves, if any.
func (c Cell) Amount(mark config.DecimalMark) (amount decimal.Decimal, shows config.DecimalMark, ok bool) {
	text := strings.TrimSpace(c.Text)
	n, err := readNumber(text, mark)
	if c.Machine {
		n, err = machineNumber(text)
	}
	if err == nil {
		amount, err = decimal.NewFromString(n.plain)
	}
	return amount, n.shows, err == nil
}

// Empty reports whether the cell has no value.
func (c Cell) Empty() bool {
	text := strings.TrimSpace(c.Text)
	return none(text) || len(text) > 1 && zeroTime.MatchString(text)
}

// Loose is the cell's text without its letter case and the space around it.
func (c Cell) Loose() string { return strings.ToLower(strings.TrimSpace(c.Text)) }

// Time reports whether the cell is a date or a time in some order and zone. A bare number is not.
func (c Cell) Time() bool {
	text := strings.TrimSpace(c.Text)
	if storedNumber.MatchString(text) {
		return false
	}
	_, err := when.NewColumn(time.UTC).Read(text, "")
	return !errors.Is(err, when.ErrNoTime)
}

// SameHeader reports whether two headers are one to the reader.
func SameHeader(a, b string) bool { return fold(a) == fold(b) }

// worded reports whether a folded cell could be a header, when no header is known yet.
func worded(key string) bool {
	letters := 0
	for _, c := range key {
		switch {
		case unicode.IsLetter(c):
			letters++
		case unicode.IsDigit(c):
			letters--
		}
	}
	return letters > 0
}

// Previews returns a Preview for each sheet's name, or one in all for other formats. Each has
// rows from all over the files, and a few for each Loose text that is wanted.
func Previews(ctx context.Context, inputs []Input, options Options, wanted []string) ([]Preview, error) {
	r := &Reader{Options: options, file: options.Conf.File, times: when.NewColumn(options.Zone)}
	var pickers []*picker
	for _, input := range inputs {
		sheets, unheaded, err := r.sheetsOf(ctx, input)
		if err != nil {
			return nil, err
		}
		for _, s := range sheets {
			// In a glob, each workbook may call its only sheet by another name.
			i := slices.IndexFunc(pickers, func(p *picker) bool { return p.Sheet == s.name || len(sheets) == 1 })
			if i < 0 {
				i, pickers = len(pickers), append(pickers, newPicker(s, unheaded, wanted))
			}
			if err := pickers[i].read(ctx, s.part); err != nil {
				return nil, err
			}
		}
	}
	previews := make([]Preview, len(pickers))
	for i, p := range pickers {
		previews[i] = p.done()
	}
	return previews, nil
}

type namedPart struct {
	name string
	part *part
}

func (r *Reader) sheetsOf(ctx context.Context, input Input) (sheets []namedPart, unheaded bool, err error) {
	if sheets, err = r.namedParts(ctx, input); err != nil {
		return nil, false, err
	}
	first := sheets[0].part
	if len(first.header) > maxColumns {
		return nil, false, recon.Usagef("%s has over %d columns, which is the limit; export only those that are compared", first.name, maxColumns)
	}
	if r.file.Header != nil || first.typed || len(sheets) > 1 || !slices.ContainsFunc(first.header, isData) {
		return sheets, false, nil
	}
	file := *r.file
	for i := range first.header {
		file.Header = append(file.Header, fmt.Sprint("column", i+1))
	}
	r.file = &file
	sheets, err = r.namedParts(ctx, input)
	return sheets, true, err
}

// isData is true of a time, or of a number too long to head a column.
func isData(cell string) bool {
	return Cell{Text: cell}.Time() || len(cell) > len("2026") && storedNumber.MatchString(cell)
}

func (r *Reader) namedParts(ctx context.Context, input Input) (sheets []namedPart, err error) {
	if input.Format != Workbook {
		parts, err := r.partsOf(ctx, input)
		if err != nil {
			return nil, err
		}
		return []namedPart{{part: parts[0]}}, nil
	}
	stored, err := scanStorage(ctx, input)
	if err != nil {
		return nil, err
	}
	book, err := r.openWorkbook(input, stored)
	if err != nil {
		return nil, err
	}
	defer book.Close()
	for _, name := range book.GetSheetList() {
		if r.file.Sheet != "" && r.file.Sheet != config.AllSheets && fold(name) != fold(r.file.Sheet) {
			continue
		}
		p, like, err := r.worksheet(input, book, name, stored)
		if err != nil {
			return nil, err
		}
		if like.filled > 0 {
			sheets = append(sheets, namedPart{name, p})
		}
	}
	if len(sheets) == 0 {
		// The reader has the words for a wrong name and for an empty workbook.
		_, err = r.workbook(ctx, input)
		return nil, err
	}
	return sheets, nil
}
