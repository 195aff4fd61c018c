package sheet

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"whrecon/internal/recon"
)

// cursor is a walk's present row.
type cursor struct {
	ctx       context.Context
	part      *part
	rows      rows
	positions [][]int
	// time and currency are the positions of those roles, or absent.
	time, currency int

	cells []string
	line  int
	// gap says that the row before was empty, and end is the line of a row that only the end can have.
	gap bool
	end int
	// figures is the first such line that has a digit other than 0.
	figures int
}

func (at *cursor) value(column int, as kind) (text string, machine bool, err error) {
	switch positions := at.positions[column]; {
	case len(positions) > 1:
		text, err = at.joinedTime(positions)
		return text, false, err
	case positions[0] == absent:
		return "", false, nil
	default:
		return at.rows.value(positions[0], as)
	}
}

// walk visits the rows of a part that are data, and logs the others.
func (r *Reader) walk(ctx context.Context, p *part, visit func(*cursor) error) (err error) {
	at := &cursor{ctx: ctx, part: p}
	if at.positions, err = r.positions(p); err != nil {
		return err
	}
	at.time, at.currency = r.position(recon.OccurredAt, at.positions), r.position(recon.Currency, at.positions)
	if err := r.skipTitles(at); err != nil {
		return err
	}
	if at.rows, err = p.open(); err != nil {
		return err
	}
	defer at.rows.close()
	var found bool
	for err == nil {
		var data bool
		if data, err = r.advance(at); data {
			found, err = true, visit(at)
		}
	}
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case !found && at.figures != 0:
		return recon.Usagef("%s has figures, but there is no row of data; check that the rows have the header's separator and cells, or get the file again", p.place(at.figures))
	default:
		return nil
	}
}

func (r *Reader) skipTitles(at *cursor) error {
	for _, t := range at.part.titles {
		if at.time != absent && len(t.cells) > at.time && filled(t.cells)*2 > len(at.part.header) && len(t.cells) >= len(at.part.header)-1 {
			text := strings.TrimSpace(t.cells[at.time])
			if (r.isTime(text) || storedNumber.MatchString(text)) && filled(t.cells) > 2 {
				return recon.Usagef("%s looks like data, but stands above the header; move the header to the top, or remove the row", at.part.place(t.line))
			}
		}
		r.log.titles.add(at.part, t.line)
	}
	return nil
}

// advance moves to the next row, and reports whether it is data.
func (r *Reader) advance(at *cursor) (data bool, err error) {
	before, p := at.cells, at.part
	next := at.line + 1
	if at.cells, at.line, err = at.rows.next(); err != nil {
		return false, err
	}
	if at.line%1024 == 0 || at.line != next {
		if err := at.ctx.Err(); err != nil {
			return false, err
		}
	}
	if p.typed {
		return true, nil
	}
	// Empty lines never come as rows.
	gap := at.gap || before != nil && at.line > next
	at.gap = false
	// Nearly every row is told to be data by its time, which is long and ends in a digit.
	if at.time != absent && at.end == 0 && len(at.cells) == len(p.header) && looksLikeTime(at.cells[at.time]) && at.cells[at.time] != p.header[at.time] {
		return true, nil
	}
	switch {
	case blank(at.cells):
		at.gap = true
		r.log.blanks.add(p, at.line)
	case at.repeatsHeader():
		at.end = 0
		r.log.headers.add(p, at.line)
	case at.isTotals():
		at.skipEnd(&r.log.totals)
	case (gap || at.end != 0) && at.isRemark():
		at.end = at.line
		r.log.remarks.add(p, at.line)
	case r.isFooter(at):
		at.skipEnd(&r.log.footers)
	case len(at.cells) != len(p.header):
		return false, r.wrongWidth(at)
	case at.end != 0:
		return false, recon.Usagef("%s looks like totals or a footer, but %s %d goes on with data; remove the row, or if it is an event give it a time and all its cells", p.place(at.end), p.unit, at.line)
	default:
		return true, nil
	}
	return false, nil
}

func (r *Reader) wrongWidth(at *cursor) error {
	advice := "if the file is cut short get it again, and otherwise quote any cell that holds the separator"
	switch {
	case len(at.cells) > len(at.part.header):
	case !at.rows.ended(at.line):
		advice = "if the file is cut short get it again, and if this is a footer put a line break after it"
	case slices.ContainsFunc(at.cells, func(cell string) bool { return strings.Contains(cell, `"`) }):
		advice = "if quotes are only text in this file, " + r.setting("quotes", "false") + ", and otherwise get it again"
	default:
		advice = "if the file is cut short get it again, and otherwise give the row all its cells"
	}
	return recon.Usagef("%s does not have the header's %d cells, but %d; %s", at.part.place(at.line), len(at.part.header), len(at.cells), advice)
}

// looksLikeTime allows for the Z of UTC.
func looksLikeTime(text string) bool {
	text = strings.TrimSuffix(text, "Z")
	return len(text) >= len("2026-07-31") && text[len(text)-1]-'0' <= 9
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// repeatsHeader is true where files were joined end to end.
func (at *cursor) repeatsHeader() bool {
	return slices.EqualFunc(at.cells, at.part.header, func(cell, header string) bool { return fold(cell) == fold(header) })
}
