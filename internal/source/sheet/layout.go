package sheet

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"io"
	"regexp"
	"strings"
)

const separators = ",;\t|"

// layout is how a delimited file is written, and where its rows start.
type layout struct {
	separator rune
	padded    bool
	// unquoted makes every quote text.
	unquoted bool
	// lines is how many lie before the first row.
	lines int
}

// endMark is a line of its own after a file's last. The CSV library lets the end of the
// file close a quote, and such a cell shows by holding the mark, which no text has.
const endMark = "\x00"

// splitter gives a record's cells, with its first line counted from 1.
type splitter func() (cells []string, line int, err error)

func (l layout) splitter(content io.Reader) splitter {
	content = io.MultiReader(content, strings.NewReader("\n"+endMark))
	if l.unquoted {
		return l.plainSplitter(content)
	}
	records := csv.NewReader(content)
	records.Comma, records.FieldsPerRecord, records.LazyQuotes, records.ReuseRecord = l.separator, -1, true, true
	// With tabs it would swallow empty cells.
	records.TrimLeadingSpace = l.padded && l.separator != '\t'
	return func() (cells []string, line int, err error) {
		if cells, err = records.Read(); err == nil {
			line, _ = records.FieldPos(0)
		}
		return cells, line, err
	}
}

func (l layout) plainSplitter(content io.Reader) splitter {
	lines, line := bufio.NewReader(content), 0
	return func() ([]string, int, error) {
		for {
			text, err := lines.ReadString('\n')
			line++
			if text == endMark || err == nil && text != "\n" {
				return strings.Split(strings.TrimSuffix(text, "\n"), string(l.separator)), line, nil
			}
			if err != nil {
				return nil, line, err
			}
		}
	}
}

// padding finds space between a closing quote and the end of its cell: quick rules it out, and exact has the whole cell.
type padding struct{ quick, exact *regexp.Regexp }

var paddings = func() map[rune]padding {
	all := map[rune]padding{}
	for _, separator := range separators {
		space, mark := "["+strings.ReplaceAll(" \t", string(separator), "")+"]", regexp.QuoteMeta(string(separator))
		end := space + "+(" + mark + "|$)"
		all[separator] = padding{regexp.MustCompile(`(?m)"` + end), regexp.MustCompile(`(?m)((?:^|` + mark + `)` + space + `*"(?:[^"\n]|"")*")` + end)}
	}
	return all
}()

// unpad removes such space, for the CSV library would not end the cell there.
func (l layout) unpad(lines []byte) []byte {
	// Even the quick pattern is slow on a file that has many quotes.
	if l.unquoted || !bytes.Contains(lines, []byte(`" `)) && (l.separator == '\t' || !bytes.Contains(lines, []byte("\"\t"))) {
		return lines
	}
	p := paddings[l.separator]
	// Neighbours share a separator, so one pass takes every other cell.
	for pass := 0; pass < 2 && p.quick.Match(lines); pass++ {
		lines = p.exact.ReplaceAll(lines, []byte("$1$2"))
	}
	return lines
}

// firstRecord reads the record that some lines start with.
func (l layout) firstRecord(lines [][]byte) []string {
	// A header's cells may have line breaks, but not many.
	const most = 50
	content := lines[0]
	if bytes.IndexByte(content, '"') >= 0 {
		content = bytes.Join(lines[:min(len(lines), most)], nil)
	}
	cells, line, _ := l.splitter(bytes.NewReader(l.unpad(content)))() // bytes give no error, and any text is a record
	if line > 1 {
		return nil
	}
	return cells
}

// lineBreaks counts those inside a record's cells.
func lineBreaks(cells []string) (n int) {
	for _, cell := range cells {
		n += strings.Count(cell, "\n")
	}
	return n
}
