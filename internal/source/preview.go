package source

import (
	"context"
	"slices"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/source/database"
	"whrecon/internal/source/sheet"
)

// Previewer looks into a pair's files before there is a config for them.
type Previewer struct {
	local  *local
	files  recon.Sides[[]found]
	inputs recon.Sides[[]sheet.Input]
}

// NewPreviewer finds the pair's files. The caller must Close the result.
func NewPreviewer(ctx context.Context, limits config.Warehouse, pair config.Pair) (*Previewer, error) {
	l, err := startLocal(ctx, limits, "files")
	if err != nil {
		return nil, err
	}
	p := &Previewer{local: l}
	for _, side := range pair.Files() {
		if *p.files.Of(side), err = l.locate(ctx, side, pair.Sides.Of(side).File); err == nil {
			*p.inputs.Of(side), err = l.inputs(ctx, *p.files.Of(side))
		}
		if err != nil {
			l.close()
			return nil, err
		}
	}
	return p, nil
}

// Close removes the temporary files.
func (p *Previewer) Close() { p.local.close() }

// Shared names a file that is on both sides, if there is one.
func (p *Previewer) Shared() (name string, ok bool) {
	for _, f := range p.files.Sender {
		if slices.ContainsFunc(p.files.Receiver, f.is) {
			return f.name, true
		}
	}
	return "", false
}

func (p *Previewer) options(pair config.Pair, side recon.Side) sheet.Options {
	return sheet.Options{Side: side, Conf: *pair.Sides.Of(side), Zone: pair.FileZone(side), Scratch: p.local.engine.Scratch()}
}

// Previews is sheet.Previews for a side.
func (p *Previewer) Previews(ctx context.Context, pair config.Pair, side recon.Side, wanted []string) ([]sheet.Preview, error) {
	return sheet.Previews(ctx, *p.inputs.Of(side), p.options(pair, side), wanted)
}

// Try reads all of a side's rows as a drill would, and keeps none.
func (p *Previewer) Try(ctx context.Context, pair config.Pair, side recon.Side) error {
	reader, err := sheet.Open(ctx, *p.inputs.Of(side), p.options(pair, side))
	if err != nil {
		return err
	}
	return reader.Read(ctx, func(sheet.Block) error { return nil })
}

// PreviewTable returns the rows that a search finds, or none if the user may not run it.
func PreviewTable(ctx context.Context, conn *exec.Conn, table config.Table, search planner.IDSearch) ([]sheet.Preview, error) {
	if len(search.IDs) == 0 || len(search.In) == 0 {
		return nil, nil
	}
	query, header := search.Rows(planner.TableName(table))
	rows, err := exec.All(ctx, conn, query)
	return previewOf(search, header, rows), UnlessRefused(err)
}

// PreviewDatabase is PreviewTable for a table in PostgreSQL or MySQL.
func PreviewDatabase(ctx context.Context, table *database.Table, search planner.IDSearch) ([]sheet.Preview, error) {
	if len(search.IDs) == 0 || len(search.In) == 0 {
		return nil, nil
	}
	header, rows, err := table.Search(ctx, search)
	return previewOf(search, header, rows), err
}

func previewOf(search planner.IDSearch, header []string, rows [][]string) []sheet.Preview {
	preview := sheet.Preview{Header: header}
	for _, texts := range rows {
		row := make([]sheet.Cell, len(texts))
		for i, text := range texts {
			kind, _ := planner.KindOf(search.Types[header[i]])
			row[i] = sheet.Cell{Text: text, Machine: kind == planner.KindInteger || kind == planner.KindFraction}
		}
		preview.Rows = append(preview.Rows, row)
	}
	return []sheet.Preview{preview}
}
