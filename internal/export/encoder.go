package export

import (
	"encoding/hex"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
)

// encoder appends lines of JSON or CSV to a buffer. An export can have tens of
// millions, so it neither reflects nor allocates.
type encoder struct {
	fileRoles
	csv  bool
	buf  []byte
	rows uint64
	// first is true until the line or object has a field.
	first bool
}

func (e *encoder) begin() {
	e.jsonOnly('{')
	e.first = true
}

func (e *encoder) end() {
	e.jsonOnly('}')
	e.buf = append(e.buf, '\n')
	e.rows++
}

func (e *encoder) jsonOnly(c byte) {
	if !e.csv {
		e.buf = append(e.buf, c)
	}
}

func (e *encoder) key(name string) {
	if !e.first {
		e.buf = append(e.buf, ',')
	}
	e.first = false
	if !e.csv {
		e.buf = append(append(append(e.buf, '"'), name...), '"', ':')
	}
}

func (e *encoder) null(name string) {
	e.key(name)
	if !e.csv {
		e.buf = append(e.buf, "null"...)
	}
}

func (e *encoder) flag(name string, v bool) {
	e.key(name)
	e.buf = strconv.AppendBool(e.buf, v)
}

func (e *encoder) count(name string, n uint64) {
	e.key(name)
	e.buf = strconv.AppendUint(e.buf, n, 10)
}

func (e *encoder) time(name string, t time.Time) {
	if t.IsZero() {
		e.null(name)
		return
	}
	e.key(name)
	e.jsonOnly('"')
	e.buf = t.UTC().AppendFormat(e.buf, time.RFC3339Nano)
	e.jsonOnly('"')
}

func (e *encoder) version(name string, v recon.Version) {
	switch v.Kind {
	case recon.NoVersion:
		e.null(name)
	case recon.TimeVersion:
		e.time(name, time.Unix(0, int64(v.Bits)))
	case recon.UnsignedVersion:
		e.count(name, v.Bits)
	case recon.SignedVersion:
		e.key(name)
		e.buf = strconv.AppendInt(e.buf, int64(v.Bits), 10)
	}
}

func (e *encoder) amount(name string, minor decimal.NullDecimal) {
	if !minor.Valid {
		e.null(name)
		return
	}
	e.key(name)
	e.jsonOnly('"')
	// Any 18 digits fit an int64, and Decimal.String would allocate.
	d := minor.Decimal
	if d.Exponent() == 0 && d.NumDigits() <= 18 {
		e.buf = strconv.AppendInt(e.buf, d.CoefficientInt64(), 10)
	} else {
		e.buf = append(e.buf, d.String()...)
	}
	e.jsonOnly('"')
}

func (e *encoder) text(name, text string) {
	e.key(name)
	switch {
	case e.csv:
		e.buf = appendCell(e.buf, text)
	case allIn(&plainInJSON, text):
		e.buf = append(append(append(e.buf, '"'), text...), '"')
	default:
		e.buf = appendJSONString(e.buf, text)
		if !utf8.ValidString(text) {
			e.key(name + "_hex")
			e.buf = append(hex.AppendEncode(append(e.buf, '"'), []byte(text)), '"')
		}
	}
}

// names is a JSON array, or one cell with spaces between the names.
func (e *encoder) names(name string, roles recon.Roles) {
	e.key(name)
	separator := byte(',')
	if e.csv {
		separator = ' '
	}
	e.jsonOnly('[')
	for i, role := range roles {
		if i > 0 {
			e.buf = append(e.buf, separator)
		}
		e.jsonOnly('"')
		e.buf = append(e.buf, role...)
		e.jsonOnly('"')
	}
	e.jsonOnly(']')
}

// object nests some of a row's roles, in JSON only.
func (e *encoder) object(name string, row *recon.Row, roles recon.Roles) {
	e.key(name)
	e.begin()
	e.roles(row, roles)
	e.buf, e.first = append(e.buf, '}'), false
}

func (e *encoder) roles(row *recon.Row, roles recon.Roles) {
	for _, role := range roles {
		e.role(row, role)
	}
}

func (e *encoder) role(row *recon.Row, role recon.Role) {
	name := string(role)
	switch role {
	case recon.OccurredAt:
		e.time(name, row.OccurredAt)
	case recon.RecordedAt:
		e.time(name, row.RecordedAt)
	case recon.StatusVersion:
		e.version(name, row.Version)
	case recon.AmountMinor:
		e.amount(name, row.Amount)
	default:
		if e.money.Has(role) {
			e.amount(name, row.Major(role))
		} else {
			e.text(name, row.Text(role))
		}
	}
}

// byteSet holds the bytes that a format can copy without a second look.
type byteSet [256]bool

var (
	plainInJSON = printableExcept(`"\`)
	// Some locales' spreadsheets split at semicolons, which would start a new cell.
	plainInCSV = printableExcept(`",;`)
)

func printableExcept(special string) (set byteSet) {
	for c := ' '; c <= '~'; c++ {
		set[c] = !strings.ContainsRune(special, c)
	}
	return set
}

func allIn(set *byteSet, text string) bool {
	for i := range len(text) {
		if !set[text[i]] {
			return false
		}
	}
	return true
}

// appendJSONString writes U+FFFD for each invalid byte.
func appendJSONString(buf []byte, text string) []byte {
	const digits = "0123456789abcdef"
	buf = append(buf, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			buf = append(buf, '\\', byte(r))
		// A terminal obeys these, and some readers end a line at U+0085, U+2028 and U+2029.
		case unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			buf = append(buf, '\\', 'u', digits[r>>12], digits[r>>8&15], digits[r>>4&15], digits[r&15])
		default:
			buf = utf8.AppendRune(buf, r)
		}
	}
	return append(buf, '"')
}

func appendCell(buf []byte, text string) []byte {
	if RunsAsFormula(text) {
		text = "'" + text
	}
	if allIn(&plainInCSV, text) {
		return append(buf, text...)
	}
	buf = append(buf, '"')
	for _, r := range text {
		if r == '"' {
			buf = append(buf, '"')
		}
		buf = utf8.AppendRune(buf, r)
	}
	return append(buf, '"')
}

// RunsAsFormula reports whether a spreadsheet would run the text as a cell.
// It allows for spreadsheets that trim a cell or fold full-width signs first.
func RunsAsFormula(text string) bool {
	for _, r := range text {
		switch r {
		case '=', '+', '-', '@', '\t', '\r', '\n', '＝', '＋', '－', '＠':
			return true
		}
		if r != 0 && !unicode.IsSpace(r) {
			break
		}
	}
	return false
}
