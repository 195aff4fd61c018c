package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"

	"whrecon/internal/recon"
	"whrecon/internal/when"
)

// File is a side that is kept in files, and how to read them.
type File struct {
	// Path is a path, a glob or an s3:// URL, and Label the same as it was typed.
	Path, Label string
	// Zone is nil for the pair's.
	Zone *time.Location
	// Encoding is nil for UTF-8.
	Encoding encoding.Encoding
	// Header names the columns of a file that has no header.
	Header []string
	// DateOrder, Decimal, Sheet and the switches are zero where the file has to tell.
	DateOrder when.Order
	Decimal   DecimalMark
	Sheet     string
	Trim      *bool
	// Quotes says whether a quote can open a cell, and Escapes whether a backslash starts an escape.
	Quotes, Escapes *bool
	// FromFlag says that the way out of an error is a flag rather than a key.
	FromFlag bool

	// Snapshot is zero until the files have been read.
	Snapshot Snapshot
}

// Snapshot is what reading a side's files has shown.
type Snapshot struct {
	// Taken is the latest that the files can know of, or zero if that is not known.
	Taken           time.Time
	Notes, Warnings []string
	// SQL reads each role from the files' headers as it was read, or is empty.
	SQL map[recon.Role][]recon.SQL
	// Headers has all the files' headers, each with the roles that are read from it.
	Headers map[string]recon.Roles
}

// DecimalMark is what parts a number's whole from its fraction.
type DecimalMark string

// The decimal marks.
const (
	Point DecimalMark = "point"
	Comma DecimalMark = "comma"
)

// AllSheets as a File's Sheet reads every sheet that has the headers.
const AllSheets = "*"

// fileOption is a key of a file side that is also a flag.
type fileOption struct {
	key string
	set func(text string, f *File) error
}

var fileOptions = []fileOption{
	{"timezone", func(text string, f *File) (err error) { f.Zone, err = parseZone(text); return err }},
	{"encoding", func(text string, f *File) (err error) { f.Encoding, err = parseEncoding(text); return err }},
	{"date_order", func(text string, f *File) (err error) { f.DateOrder, err = parseDateOrder(text); return err }},
	{"decimal", func(text string, f *File) (err error) { f.Decimal, err = parseDecimalMark(text); return err }},
	{"sheet", func(text string, f *File) error { f.Sheet = text; return nil }},
	{"trim", func(text string, f *File) (err error) { f.Trim, err = parseSwitch(text); return err }},
	{"quotes", func(text string, f *File) (err error) { f.Quotes, err = parseSwitch(text); return err }},
	{"escapes", func(text string, f *File) (err error) { f.Escapes, err = parseSwitch(text); return err }},
	{"header", func(text string, f *File) error { f.Header = strings.Split(text, ","); return nil }},
}

// Set sets one of the keys that say how the files are read.
func (f *File) Set(key, text string) error {
	return fileOptions[slices.IndexFunc(fileOptions, func(o fileOption) bool { return o.key == key })].set(text, f)
}

// readTableOrFile reads a sender or a receiver, or with more keys a stage.
func readTableOrFile(v value, side *Side, more ...field[Side]) error {
	// A mistake in the keys is left to the reading below.
	entries, _ := v.entries()
	if _, isFile := findEntry(entries, "file"); !isFile {
		return readSide(v, slices.Concat(sideFields, fileFields(readTableOption), more), side)
	}
	side.File = &File{}
	keys := fields[Side]{{"columns", readFileColumns}}
	for _, key := range []string{"table", "dsn", "final"} {
		keys = append(keys, field[Side]{key, func(v value, _ *Side) error {
			return v.errorf("this side is a file, and the key is for a table; remove one of the two")
		}})
	}
	return slices.Concat(keys, sideFields, fileFields(readFileOption), more).read(v, side)
}

func fileFields(read func(fileOption, value, *Side) error) fields[Side] {
	keys := fields[Side]{{"file", func(v value, s *Side) (err error) {
		s.File.Label, err = parsed(v, parseFilePath)
		if err == nil {
			s.File.Path = besideFile(v.file, s.File.Label)
		}
		return err
	}}}
	for _, option := range fileOptions {
		keys = append(keys, field[Side]{option.key, func(v value, s *Side) error { return read(option, v, s) }})
	}
	return keys
}

func readFileOption(option fileOption, v value, s *Side) error {
	if option.key == "header" && v.isList() {
		return readHeader(v, s.File)
	}
	_, err := parsed(v, func(text string) (*File, error) { return s.File, option.set(text, s.File) })
	return err
}

// readHeader lets a column that is not needed go without a name.
func readHeader(v value, f *File) error {
	for _, item := range v.items() {
		name, err := item.text()
		if err != nil {
			return err
		}
		f.Header = append(f.Header, name)
	}
	return nil
}

// readTableOption refuses all but the zone, of which only the DSN can tell whether it has a use.
func readTableOption(option fileOption, v value, s *Side) (err error) {
	if option.key == "timezone" {
		s.Zone, err = parsed(v, parseZone)
		return err
	}
	return v.errorf(`is for a side with "file:" in place of "table:"; remove it`)
}

// readFileColumns takes any text, since a header may hold a comma or a quote.
// What turns out to be no header goes through CheckExpression.
func readFileColumns(v value, s *Side) (err error) {
	s.Columns, err = readColumnsAs(v, v.roles(), recon.Roles{recon.OccurredAt, recon.RecordedAt}, func(text string) (recon.SQL, error) { return recon.SQL(text), nil })
	return err
}

// CheckExpression says why text is not one whole SQL expression, if it is not.
func CheckExpression(text recon.SQL) error {
	_, err := parseExpression(string(text))
	return err
}

func parseFilePath(text string) (string, error) {
	switch {
	case strings.HasPrefix(text, "s3://"):
		return text, nil
	case strings.Contains(text, "://"):
		return "", errors.New("is a URL that whrecon does not fetch; give a path, a glob or s3://BUCKET/KEY")
	}
	return parsePath(text)
}

func parseEncoding(text string) (encoding.Encoding, error) {
	named, err := htmlindex.Get(text)
	switch {
	case err != nil || named == encoding.Replacement:
		return nil, fmt.Errorf("%s is not an encoding; give a name such as windows-1251, windows-1252, koi8-r, shift_jis or utf-16le", shown(text))
	case named == unicode.UTF8:
		// Its decoder would paper over bad bytes.
		return nil, nil
	}
	return named, nil
}

func parseDateOrder(text string) (when.Order, error) {
	if order := when.Order(strings.ToLower(text)); order == when.DayFirst || order == when.MonthFirst || order == when.YearFirst {
		return order, nil
	}
	return "", fmt.Errorf("%s is not an order; give dmy for 31/07/2026, mdy for 07/31/2026 or ymd for 26/07/31", shown(text))
}

func parseDecimalMark(text string) (DecimalMark, error) {
	switch strings.ToLower(text) {
	case string(Point), "dot", ".":
		return Point, nil
	case string(Comma), ",":
		return Comma, nil
	}
	return "", fmt.Errorf("%s is not a decimal mark; give point for 1,234.56 or comma for 1.234,56", shown(text))
}

// ListAdvice says how to read a file's time from several columns.
func ListAdvice(role recon.Role) string {
	return fmt.Sprintf(`list their headers, as in "%s: [Date, Time]", with the zone's as a third if there is one`, role)
}
