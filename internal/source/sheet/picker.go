package sheet

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	// previewRows is about the most rows that are taken by lot.
	previewRows = 2000
	// rowsPerText keeps a wanted text such as "1" from taking every row.
	rowsPerText = 2
)

// picker fills a Preview.
type picker struct {
	Preview
	// left is how many more rows each wanted text may take.
	left   map[string]int
	picked []pickedRow
	// One row in step is taken. Even steps could fall on one kind of row only.
	rows, step int
	lots       *rand.Rand
}

type pickedRow struct {
	lot    int
	wanted bool
	cells  []Cell
}

func newPicker(s namedPart, unheaded bool, wanted []string) *picker {
	p := &picker{Preview: Preview{Sheet: s.name, Unheaded: unheaded}, left: map[string]int{}, step: 1, lots: rand.New(rand.NewPCG(1, 1))}
	for _, header := range s.part.header {
		p.Header = append(p.Header, strings.TrimSpace(header))
	}
	for _, text := range wanted {
		p.left[text] = rowsPerText
	}
	return p
}

func (p *picker) read(ctx context.Context, from *part) error {
	positions := make([]int, len(p.Header))
	for i, header := range p.Header {
		positions[i] = append(from.find(fold(header)), absent)[0]
	}
	all, err := from.open()
	if err != nil {
		return err
	}
	defer all.close()
	for ctx.Err() == nil {
		cells, _, err := all.next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case from.typed || len(cells) == len(from.header) && filled(cells) > 1:
			p.offer(all, cells, positions)
		}
	}
	return ctx.Err()
}

func (p *picker) offer(from rows, cells []string, positions []int) {
	row := pickedRow{lot: p.lots.Int(), wanted: p.wants(cells)}
	p.rows++
	if !row.wanted && row.lot%p.step != 0 {
		return
	}
	row.cells = make([]Cell, len(positions))
	for i, position := range positions {
		if position != absent {
			// Whatever is wrong with a cell is told when it is read for a role.
			text, machine, _ := from.value(position, verbatim)
			row.cells[i] = Cell{strings.Clone(text), machine}
		}
	}
	p.picked = append(p.picked, row)
	if p.rows > p.step*previewRows {
		p.step *= 2
		p.picked = slices.DeleteFunc(p.picked, func(r pickedRow) bool { return !r.wanted && r.lot%p.step != 0 })
	}
}

func (p *picker) wants(cells []string) (wanted bool) {
	if len(p.left) == 0 {
		return false
	}
	for _, cell := range cells {
		if text := (Cell{Text: cell}).Loose(); p.left[text] > 0 {
			p.left[text]--
			wanted = true
		}
	}
	return wanted
}

// done leaves out totals, footers and repeats of the header, which have no time.
func (p *picker) done() Preview {
	var timed [][]Cell
	for _, row := range p.picked {
		p.Rows = append(p.Rows, row.cells)
		if slices.ContainsFunc(row.cells, Cell.Time) {
			timed = append(timed, row.cells)
		}
	}
	// Where times are numbers, few rows or none have a date.
	if len(timed)*3 >= len(p.Rows) {
		p.Rows = timed
	}
	p.Partial = p.step > 1
	return p.Preview
}
