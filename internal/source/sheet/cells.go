package sheet

import (
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

const (
	// floatDigits is how many digits of a number a spreadsheet keeps.
	floatDigits = 15
	// A date's number lies between these, which are about 1971 and 2105 in both of Excel's calendars.
	firstSerial, lastSerial = 24_000, 76_000
)

// cells is the rows of a sheet, as they are stored rather than as they are shown.
type cells struct {
	part       *part
	book       *excelize.File
	stored     storages
	rows       *excelize.Rows
	from1904   bool
	dateStyles map[storage]bool

	row     int
	present []string
}

func newCells(p *part, book *excelize.File, sheet string, stored storages) (*cells, error) {
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return nil, notWorkbook(p.name, err)
	}
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, notWorkbook(p.name, err)
	}
	return &cells{part: p, book: book, stored: stored, rows: rows, dateStyles: map[storage]bool{},
		from1904: properties.Date1904 != nil && *properties.Date1904}, nil
}

func (c *cells) read() (row []string, number int, err error) {
	if c.rows.Next() {
		c.row++
		row, err = c.rows.Columns(excelize.Options{RawCellValue: true})
	} else if err = c.rows.Error(); err == nil {
		return nil, 0, io.EOF
	}
	if err != nil {
		return nil, 0, notWorkbook(c.part.place(c.row), err)
	}
	return row, c.row, nil
}

// next gives every row the header's width. A sheet has no separator to slip,
// so a cell beside the table is only a remark.
func (c *cells) next() ([]string, int, error) {
	row, number, err := c.read()
	c.present = make([]string, len(c.part.header))
	copy(c.present, row)
	return c.present, number, err
}

func (c *cells) ended(int) bool { return true }

func (c *cells) close() { _, _ = c.rows.Close(), c.book.Close() }

var storedNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?([Ee][+-]?\d{1,3})?$`)

func (c *cells) value(cell int, as kind) (string, bool, error) {
	text, stored := c.present[cell], c.stored.at(c.row-1, cell)
	if stored == asText || !storedNumber.MatchString(text) {
		return text, false, nil
	}
	number, _ := strconv.ParseFloat(text, 64) // out of range it is infinite, which no kind takes
	whole := !strings.ContainsAny(text, ".Ee")
	// A day's fraction is good to a microsecond at best, and a spreadsheet shows milliseconds.
	clock := time.Duration(math.Round((number-math.Floor(number))*86_400_000)) * time.Millisecond
	switch serial := number > firstSerial && number < lastSerial; {
	case as == timeOfDay && number >= 0 && number < 1:
		return time.Time{}.Add(clock).Format("15:04:05.999"), false, nil
	case serial && (as == instant || (as == version || as == verbatim) && c.showsDate(stored)):
		t, err := excelize.ExcelDateToTime(math.Floor(number), c.from1904)
		return t.Add(clock).Format("2006-01-02 15:04:05.999"), false, err
	case as == identifier && math.Abs(number) >= 1e15:
		return text, false, errRounded
	case whole:
		return text, true, nil
	}
	// What lies past these digits is the noise of binary fractions: 19.99 is stored as 19.989999999999998.
	number, _ = strconv.ParseFloat(strconv.FormatFloat(number, 'e', floatDigits-1, 64), 64)
	return strconv.FormatFloat(number, 'f', -1, 64), true, nil
}

// literals are the parts of a number format that are no placeholders.
var literals = regexp.MustCompile(`"[^"]*"|\[[^]]*]|\\.`)

func (c *cells) showsDate(stored storage) bool {
	date, known := c.dateStyles[stored]
	if known {
		return date
	}
	switch style, err := c.book.GetStyle(int(stored)); {
	case err != nil:
	case style.CustomNumFmt != nil:
		date = strings.ContainsAny(literals.ReplaceAllString(*style.CustomNumFmt, ""), "dyDY")
	default:
		// These are the built-in formats of dates, the later ones East Asian.
		id := style.NumFmt
		date = id >= 14 && id <= 22 || id >= 27 && id <= 36 || id >= 50 && id <= 58
	}
	c.dateStyles[stored] = date
	return date
}
