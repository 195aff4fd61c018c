// Package sheet reads files as people save them, into columns of exact values.
//
// It guesses nothing: what the file's own evidence does not settle is refused
// with its place and the setting that settles it.
package sheet

import (
	"context"
	"fmt"
	"path"
	"strings"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/recon"
	"whrecon/internal/when"
)

// The limits that keep memory bounded. docs/files.md states them.
const (
	maxLine    = 1 << 20
	maxColumns = 1000
	// maxTitle is how many rows may stand above the header.
	maxTitle = 100
)

// Format is a kind of file.
type Format int

// The formats.
const (
	Delimited Format = iota
	JSONLines
	Workbook
	Parquet
	// Unsupported is a kind that people send but that whrecon does not read.
	Unsupported
)

// FormatOf goes by a file's name.
func FormatOf(name string) (format Format, gzipped bool) {
	name, gzipped = strings.CutSuffix(strings.ToLower(name), ".gz")
	switch path.Ext(name) {
	case ".jsonl", ".ndjson", ".json":
		format = JSONLines
	case ".xlsx", ".xlsm":
		format = Workbook
	case ".parquet", ".pq":
		format = Parquet
	case ".xls", ".xlsb", ".ods", ".numbers", ".pdf", ".zip", ".7z", ".rar", ".tar", ".tgz", ".bz2", ".xz", ".zst":
		format = Unsupported
	}
	return format, gzipped
}

// Input is one file on this machine.
type Input struct {
	// Name is what the user calls it.
	Name, Path string
	Format     Format
	// Gzipped is for the text formats only.
	Gzipped bool
	// Fields describes a Parquet file, whose Path is its rows as CSV with no header.
	Fields []Field
}

// Field is a column of a Parquet file.
type Field struct {
	Name          string
	Number, Float bool
}

// Options say what to read from a side's files.
type Options struct {
	Side recon.Side
	Conf config.Side
	// Custom are the roles that the pair declares.
	Custom recon.RoleList
	// Zone is that of times with no offset.
	Zone *time.Location
	// Scratch is a folder for temporary files.
	Scratch string
}

func (o Options) roles() recon.Roles { return append(recon.DefaultRoles.Names(), o.Custom.Names()...) }

// Reader reads one side's files.
type Reader struct {
	Options
	file  *config.File
	names headerNames
	parts []*part

	// Columns are what Read yields. Their Shape is complete once it has returned.
	Columns []*Column
	// Roles says what serves each role. One that nothing serves has an empty list.
	Roles map[recon.Role][]Binding

	log readLog
	// times tells whether a cell of any column is a time.
	times *when.Column
}

// part is one header and the rows under it: a file, or a sheet of one.
type part struct {
	name string
	// unit is what a place in it is called: a line or a row.
	unit   string
	header []string
	// titles are the rows above the header that are not empty.
	titles []title
	// typed formats keep their text exact, and have only data in them.
	typed bool
	// sparse is a format in which a column with no value may be left out.
	sparse bool
	// padded says that the header shows space to be put around cells.
	padded bool
	// tabbed is a text file whose cells are separated by tabs.
	tabbed bool
	open   func() (rows, error)
}

// rows walks the rows under a header. The cells are valid until the next call.
type rows interface {
	// next returns io.EOF at the end.
	next() (cells []string, line int, err error)
	// value returns a cell of the present row as it is to be read for a kind.
	// If machine is set it is a number with a decimal point, whatever the locale.
	value(cell int, as kind) (text string, machine bool, err error)
	// ended reports whether the row at a line is known not to be cut short.
	ended(line int) bool
	close()
}

// Open finds the files' headers, and the columns that the side needs.
func Open(ctx context.Context, inputs []Input, options Options) (*Reader, error) {
	r := &Reader{Options: options, file: options.Conf.File, names: newHeaderNames(options), times: when.NewColumn(options.Zone)}
	for _, input := range inputs {
		parts, err := r.partsOf(ctx, input)
		if err != nil {
			return nil, err
		}
		r.parts = append(r.parts, parts...)
	}
	return r, r.bind()
}

func (r *Reader) partsOf(ctx context.Context, input Input) ([]*part, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	switch input.Format {
	case Delimited:
		return r.delimited(input)
	case JSONLines:
		return r.jsonLines(ctx, input)
	case Workbook:
		return r.workbook(ctx, input)
	case Parquet:
		return r.parquet(input), nil
	default:
		return nil, recon.Usagef("%s: whrecon does not read this kind of file; unpack it, or save it as CSV, TSV, JSON Lines, Parquet or xlsx", input.Name)
	}
}

func (p *part) place(line int) string { return fmt.Sprintf("%s %s %d", p.name, p.unit, line) }

// setting words how to give one of the side's keys one of some values.
func (r *Reader) setting(key string, values ...string) string {
	ways := make([]string, len(values))
	for i, value := range values {
		ways[i] = fmt.Sprintf(`"%s: %s"`, key, value)
		if r.file.FromFlag {
			ways[i] = fmt.Sprintf("--%s %s=%s", strings.ReplaceAll(key, "_", "-"), r.Side, value)
		}
	}
	if r.file.FromFlag {
		return "add " + strings.Join(ways, " or ")
	}
	return fmt.Sprintf("add %s to the %s", strings.Join(ways, " or "), r.Side)
}

// quoted shows a file's text in a message, cut short and with nothing raw in it.
func quoted(text string) string {
	const longest = 60
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "…"
	}
	return fmt.Sprintf("%q", text)
}
