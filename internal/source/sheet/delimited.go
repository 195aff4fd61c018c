package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"whrecon/internal/recon"
)

// delimited finds how a file is written, and its header.
func (r *Reader) delimited(input Input) ([]*part, error) {
	head, err := r.head(input)
	if err != nil {
		return nil, err
	}
	p, lines := &part{name: input.Name, unit: "line"}, slices.Collect(bytes.Lines(head))
	l, start, cells := r.findHeader(lines)
	switch {
	case len(bytes.TrimSpace(head)) == 0 && r.file.Header != nil:
		l.separator = ','
	case blank(cells):
		return nil, empty(input.Name)
	}
	if p.header, l.lines = r.file.Header, start; p.header == nil {
		if err := r.checkQuotes(p, l, cells, start+1); err != nil {
			return nil, err
		}
		p.header, l.lines = cells, start+1+lineBreaks(cells)
		raw := l.firstRecord(lines[start:])
		// One stray space is a slip, and says nothing of the cells.
		p.padded = len(raw) > 1 && !slices.ContainsFunc(raw[1:], func(header string) bool { return header == strings.TrimSpace(header) })
	}
	l.padded, p.tabbed = p.padded && (r.file.Trim == nil || *r.file.Trim), l.separator == '\t'
	for i := range start {
		if cells := l.firstRecord(lines[i : i+1]); !blank(cells) {
			p.titles = append(p.titles, title{i + 1, cells})
		}
	}
	p.open = func() (rows, error) { return r.openRecords(input, p, l) }
	return []*part{p}, nil
}

// findHeader returns the line that, with some separator, has the most known names.
// Where the config gives the header, it is the first line with that many cells.
func (r *Reader) findHeader(lines [][]byte) (l layout, start int, header []string) {
	var best likeness
	for i := range lines {
		for _, separator := range separators {
			tried := layout{separator: separator, padded: true, unquoted: r.file.Quotes != nil && !*r.file.Quotes}
			cells := tried.firstRecord(lines[i:])
			like := r.names.likeness(cells)
			if r.file.Header != nil {
				like.known = 0
				if len(cells) == len(r.file.Header) && like.filled > 0 {
					like.known = 1
				}
			}
			if like.beats(best) {
				best, l, start, header = like, tried, i, cells
			}
		}
	}
	l.padded = false
	return l, start, header
}

func empty(name string) error {
	return recon.Usagef("%s is empty, with not even a header; get the file again", name)
}

// head returns the lines among which the header must be.
func (r *Reader) head(input Input) ([]byte, error) {
	t, err := r.openText(input)
	if err != nil {
		return nil, err
	}
	defer t.close()
	var head []byte
	for lines := 0; lines <= maxTitle && len(head) < maxLine/4; {
		run, err := t.next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		for line := range bytes.Lines(run) {
			lines++
			if lines <= maxTitle+1 {
				head = append(head, line...)
			}
		}
	}
	return head, nil
}

// records is the rows of a delimited file.
type records struct {
	*text
	part   *part
	layout layout
	split  splitter
	cells  []string
	line   int
}

func (r *Reader) openRecords(input Input, p *part, l layout) (*records, error) {
	t, err := r.openText(input)
	if err != nil {
		return nil, err
	}
	if !p.typed {
		t.tidy = l.unpad
	}
	content := bufio.NewReader(t)
	for range l.lines {
		if _, err := content.ReadBytes('\n'); err != nil && !errors.Is(err, io.EOF) {
			t.close()
			return nil, err
		}
		t.taken = 0
	}
	return &records{text: t, part: p, layout: l, split: l.splitter(content), line: l.lines}, nil
}

func (d *records) next() (cells []string, line int, err error) {
	switch d.cells, line, err = d.split(); {
	case errors.Is(err, errLongRow):
		return nil, 0, recon.Usagef("%s: the row after it is over %d MiB long; close its quote, or if quotes are only text in this file, %s",
			d.part.place(d.line), maxLine>>20, d.r.setting("quotes", "false"))
	case err != nil:
		return nil, 0, err
	case len(d.cells) == 1 && d.cells[0] == endMark:
		if d.unfinished && d.line > d.layout.lines {
			d.r.log.unfinished.add(d.part, d.line)
		}
		return nil, 0, io.EOF
	}
	d.line, d.taken = d.layout.lines+line, 0
	if !d.part.typed && lineBreaks(d.cells) > 0 {
		d.r.log.multiline.add(d.part, d.line)
		err = d.r.checkQuotes(d.part, d.layout, d.cells, d.line)
	}
	return d.cells, d.line, err
}

// checkQuotes refuses a record in which a quote has taken the rest of the file, or may have taken other rows.
func (r *Reader) checkQuotes(p *part, l layout, cells []string, line int) error {
	asText := r.setting("quotes", "false")
	if strings.HasSuffix(cells[len(cells)-1], endMark) {
		return recon.Usagef("%s: a quote is not closed; if the file is cut short get it again, and if quotes are only text in this file, %s", p.place(line), asText)
	}
	separator := string(l.separator)
	lines, width := strings.Split(strings.Join(cells, separator), "\n"), max(len(p.header), len(cells))
	if len(lines) == 1 || r.file.Quotes != nil {
		return nil
	}
	allFit, anyEvent := width > 1 && lines[len(lines)-1] != "", false
	for i, text := range lines {
		own := strings.Split(text, separator)
		allFit = allFit && (len(own) == width || text == "")
		anyEvent = anyEvent || i > 0 && 2*len(own) > width && r.holdsTime(own)
	}
	if allFit || anyEvent {
		return recon.Usagef("%s: a quoted cell runs on to line %d, over what looks like other rows. If they are rows, %s; if they are the cell's text, %s",
			p.place(line), line+len(lines)-1, asText, r.setting("quotes", "true"))
	}
	return nil
}

// escapes are those of ClickHouse's TSV, and of PostgreSQL's and MySQL's text.
var (
	escaped   = regexp.MustCompile(`\\['\\tn]`)
	unescaper = strings.NewReplacer(`\'`, "'", `\\`, `\`, `\t`, "\t", `\n`, "\n", `\r`, "\r", `\b`, "\b", `\f`, "\f", `\0`, "\x00")
)

func (d *records) value(cell int, as kind) (string, bool, error) {
	switch text, escapes := d.cells[cell], d.r.file.Escapes; {
	case strings.IndexByte(text, '\\') < 0:
		return text, false, nil
	case text == `\N`:
		// This is NULL in the exports of ClickHouse, MySQL and PostgreSQL.
		return "", false, nil
	case escapes != nil && *escapes:
		return unescaper.Replace(text), false, nil
	case escapes == nil && d.part.tabbed && (as == label || as == identifier) && escaped.MatchString(text):
		return text, false, fmt.Errorf("has a backslash. If a database wrote it as an escape, %s; if it is a part of the text, %s",
			d.r.setting("escapes", "true"), d.r.setting("escapes", "false"))
	default:
		return text, false, nil
	}
}
