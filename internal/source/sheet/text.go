package sheet

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"whrecon/internal/recon"
)

// text is a file as checked UTF-8, in runs of whole lines.
type text struct {
	r       *Reader
	input   Input
	file    *os.File
	runs    *bufio.Scanner
	decoded bool

	// ends are the bytes at which a run may end, once the file's start has shown them.
	ends string
	// rest is what Read has left of a run, and taken what it has given since the last row.
	rest  []byte
	taken int
	// tidy, if set, changes each run for Read.
	tidy func([]byte) []byte

	// lines counts those that have ended in the runs so far.
	lines int
	// unfinished says that the last run did not end its line.
	unfinished bool
}

func (r *Reader) openText(input Input) (*text, error) {
	file, err := os.Open(input.Path)
	if err != nil {
		return nil, Unreadable(input.Name, err)
	}
	t := &text{r: r, input: input, file: file}
	var content io.Reader = bufio.NewReaderSize(file, 256<<10)
	if input.Gzipped {
		if content, err = gzip.NewReader(content); err != nil {
			t.close()
			return nil, Unreadable(input.Name, err)
		}
	}
	var named transform.Transformer = transform.Nop
	t.decoded = r.file.Encoding != nil && input.Format != Parquet
	if t.decoded {
		named = r.file.Encoding.NewDecoder()
	}
	t.runs = bufio.NewScanner(transform.NewReader(content, unicode.BOMOverride(named)))
	t.runs.Buffer(make([]byte, 64<<10), maxLine)
	t.runs.Split(t.wholeLines)
	return t, nil
}

// What may end a run: a line's end, or in a JSON array, which may be one line, an object's.
const endsLF, endsCR, endsArray = "\n", "\n\r", "\n}"

// runEnds goes by the first line's end, since a lone CR in a file of LF is a part of a cell. It is empty until that is seen.
func (t *text) runEnds(start []byte, atEOF bool) string {
	first := bytes.IndexAny(start, "\r\n")
	after := bytes.TrimLeft(start[max(first, 0):], "\r")
	switch trimmed := bytes.TrimSpace(start); {
	case t.input.Format == JSONLines && bytes.HasPrefix(trimmed, []byte{'['}):
		return endsArray
	case t.input.Format == Parquet:
		return endsLF
	case !atEOF && (first < 0 || len(after) == 0 || len(trimmed) == 0):
		return ""
	case first >= 0 && !bytes.HasPrefix(after, []byte{'\n'}):
		return endsCR
	default:
		return endsLF
	}
}

func (t *text) wholeLines(data []byte, atEOF bool) (int, []byte, error) {
	if t.ends == "" {
		t.ends = t.runEnds(data, atEOF)
	}
	end := bytes.LastIndexAny(data, t.ends) + 1
	if end == 0 && atEOF {
		end = len(data)
	}
	if end == 0 {
		return 0, nil, nil
	}
	return end, data[:end], nil
}

// withLF ends each line in LF alone. A file that went through two conversions has CR CR LF.
func (t *text) withLF(run []byte) []byte {
	if t.input.Format == Parquet || bytes.IndexByte(run, '\r') < 0 {
		return run
	}
	plain := make([]byte, 0, len(run))
	for line := range bytes.Lines(run) {
		if line, ended := bytes.CutSuffix(line, []byte{'\n'}); ended {
			plain = append(append(plain, bytes.TrimRight(line, "\r")...), '\n')
		} else {
			plain = append(plain, line...)
		}
	}
	if t.ends == endsCR {
		return bytes.ReplaceAll(plain, []byte{'\r'}, []byte{'\n'})
	}
	return plain
}

// next returns the next run, which is valid until the next call, or io.EOF.
func (t *text) next() ([]byte, error) {
	more := t.runs.Scan()
	// The scanner hands over what it has before it tells of a failed read.
	switch err := t.runs.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return nil, t.errorAt(nil, "is over %d MiB long, which is the limit; check that the name says what the file is", maxLine>>20)
	case err != nil:
		return nil, Unreadable(t.input.Name, err)
	case !more:
		return nil, io.EOF
	}
	run := t.withLF(t.runs.Bytes())
	if err := t.check(run); err != nil {
		return nil, err
	}
	t.lines, t.unfinished = t.lines+bytes.Count(run, []byte{'\n'}), run[len(run)-1] != '\n'
	return run, nil
}

var errLongRow = errors.New("a row is too long")

// Read feeds a library's reader, which would hold all that follows an unclosed quote.
func (t *text) Read(p []byte) (n int, err error) {
	if t.taken > 2*maxLine {
		return 0, errLongRow
	}
	if len(t.rest) == 0 {
		if t.rest, err = t.next(); err != nil {
			return 0, err
		}
		if t.tidy != nil {
			t.rest = t.tidy(t.rest)
		}
	}
	n = copy(p, t.rest)
	t.rest, t.taken = t.rest[n:], t.taken+n
	return n, nil
}

// ended reports whether a line break follows a line that has been read.
func (t *text) ended(line int) bool { return line <= t.lines }

func (t *text) check(run []byte) error {
	if t.input.Format == Parquet {
		return nil // its columns may be binary
	}
	if before, _, found := bytes.Cut(run, []byte{0}); found {
		return t.errorAt(before, "has a zero byte, so it is not text; end the name in .gz, .xlsx or .parquet if it is such a file, or for UTF-16 %s",
			t.r.setting("encoding", "utf-16le"))
	}
	// A decoder puts U+FFFD for what its encoding lacks, and IndexRune finds bad UTF-8 as that too.
	if t.decoded && bytes.Contains(run, []byte(string(utf8.RuneError))) {
		return t.errorAt(run[:bytes.IndexRune(run, utf8.RuneError)], "has bytes that its encoding does not; check the %s's encoding", t.r.Side)
	}
	if !utf8.Valid(run) {
		return t.errorAt(run[:bytes.IndexRune(run, utf8.RuneError)], "is not UTF-8; name its encoding: for example, %s", t.r.setting("encoding", "windows-1251", "windows-1252"))
	}
	return nil
}

// errorAt words a problem with the line that starts within before, a prefix of the present run.
func (t *text) errorAt(before []byte, format string, args ...any) error {
	line := t.lines + bytes.Count(before, []byte{'\n'}) + 1
	return recon.Usagef("%s line %d "+format, append([]any{t.input.Name, line}, args...)...)
}

func (t *text) close() { _ = t.file.Close() }

// Unreadable words a failure to open, read or unzip a user's file.
func Unreadable(name string, err error) error {
	pathErr, onDisk := errors.AsType[*fs.PathError](err)
	switch {
	case !onDisk:
		return recon.Usagef("%s is cut short, damaged or not gzip (%w); get the file again", name, err)
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission):
		return recon.Usagef("cannot read %s: %w", name, pathErr.Err)
	default:
		return err
	}
}
