package sheet

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"whrecon/internal/config"
	"whrecon/internal/recon"
)

// workbook picks the sheet that the side names, or else the one that has the headers.
func (r *Reader) workbook(ctx context.Context, input Input) ([]*part, error) {
	stored, err := scanStorage(ctx, input)
	if err != nil {
		return nil, err
	}
	book, err := r.openWorkbook(input, stored)
	if err != nil {
		return nil, err
	}
	defer book.Close()
	var (
		fitting       []*part
		nearest       *part
		best          likeness
		all, fit, not []string
	)
	named := r.file.Sheet != "" && r.file.Sheet != config.AllSheets
	for _, sheet := range book.GetSheetList() {
		all = append(all, quoted(sheet))
		if named && fold(sheet) != fold(r.file.Sheet) {
			continue
		}
		p, like, err := r.worksheet(input, book, sheet, stored)
		if err != nil {
			return nil, err
		}
		if like.beats(best) {
			nearest, best = p, like
		}
		if r.hasRequired(p, like) {
			fitting, fit = append(fitting, p), append(fit, quoted(sheet))
		} else if like.filled > 0 {
			not = append(not, quoted(sheet))
		}
	}
	switch {
	case named && nearest == nil:
		return nil, recon.Usagef("%s has no sheet %s with anything on it; its sheets are %s", input.Name, quoted(r.file.Sheet), strings.Join(all, ", "))
	case nearest == nil:
		return nil, empty(input.Name)
	case len(fitting) == 0:
		return []*part{nearest}, nil // for the error that names what it lacks
	case len(fitting) > 1 && r.file.Sheet != config.AllSheets:
		return nil, recon.Usagef("%s has the headers on several sheets: %s; %s, which reads them all",
			input.Name, strings.Join(fit, ", "), r.setting("sheet", "NAME", "'*'"))
	}
	for _, sheet := range not {
		r.log.sheets.addPlace(input.Name + " sheet " + sheet)
	}
	return fitting, nil
}

// hasRequired reports whether a part has the headers of the required roles, as far as SQL lets that be told.
func (r *Reader) hasRequired(p *part, like likeness) bool {
	for _, role := range []recon.Role{recon.EventID, recon.OccurredAt} {
		for _, entry := range r.entries(role, nil) {
			if len(p.find(foldEntry(entry))) == 0 && !sqlShape.MatchString(string(entry)) {
				return false
			}
		}
	}
	return like.known > 0
}

func (r *Reader) worksheet(input Input, book *excelize.File, sheet string, stored *contents) (*part, likeness, error) {
	p := &part{name: input.Name + " sheet " + quoted(sheet), unit: "row"}
	var best likeness
	top, err := newCells(p, book, sheet, stored.sheets[sheet])
	if err != nil {
		return nil, best, err
	}
	defer top.rows.Close()
	var above []title
	headerRow := 0
	for range maxTitle + 1 {
		cells, row, err := top.read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, best, err
		}
		if like := r.names.likeness(cells); like.beats(best) {
			best, headerRow, p.header, p.titles = like, row, cells, slices.Clip(above)
		}
		if !blank(cells) {
			above = append(above, title{row, cells})
		}
	}
	if r.file.Header != nil && best.filled > 0 {
		best, headerRow, p.header, p.titles = r.names.likeness(r.file.Header), 0, r.file.Header, nil
	}
	p.open = func() (rows, error) {
		book, err := r.openWorkbook(input, stored)
		if err != nil {
			return nil, err
		}
		c, err := newCells(p, book, sheet, stored.sheets[sheet])
		for err == nil && c.row < headerRow {
			_, _, err = c.read()
		}
		if err != nil {
			return nil, errors.Join(err, book.Close())
		}
		return c, nil
	}
	return p, best, nil
}
