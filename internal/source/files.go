package source

import (
	"context"
	"slices"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/source/sheet"
)

// loadFiles makes a table in the local engine of each side that is kept in files.
func (s *Source) loadFiles(ctx context.Context) (err error) {
	sides := s.Pair.Files()
	var readers recon.Sides[*sheet.Reader]
	var files recon.Sides[[]found]
	// Both headers are checked before any long read.
	for _, side := range sides {
		conf := s.Pair.Sides.Of(side)
		if *files.Of(side), err = s.local.locate(ctx, side, conf.File); err != nil {
			return err
		}
		inputs, err := s.local.inputs(ctx, *files.Of(side))
		if err != nil {
			return err
		}
		options := sheet.Options{Side: side, Conf: *conf, Custom: s.Pair.CustomRoles, Zone: s.Pair.FileZone(side), Scratch: s.local.engine.Scratch()}
		if *readers.Of(side), err = sheet.Open(ctx, inputs, options); err != nil {
			return err
		}
	}
	for _, side := range sides {
		conf := s.Pair.Sides.Of(side)
		conf.Table = config.Table{Database: localDatabase, Name: string(side), Label: conf.File.Label}
		if err := s.local.load(ctx, planner.TableName(conf.Table), *readers.Of(side)); err != nil {
			return err
		}
	}
	for _, side := range sides {
		conf, reader := s.Pair.Sides.Of(side), *readers.Of(side)
		// The caller's pair shares the File.
		file := *conf.File
		file.Snapshot = reader.Snapshot(lastModified(*files.Of(side)))
		file.Snapshot.SQL = reader.AsSQL(planner.Identifier)
		if side == recon.Receiver {
			file.Snapshot.Warnings = append(file.Snapshot.Warnings, s.sharedFileWarning(files)...)
		}
		conf.File, conf.Columns, *s.Conns.Of(side) = &file, roles(reader, *readers.Of(side.Other())), s.local.reader
	}
	return nil
}

// sharedFileWarning is for a glob that takes in the other side's file too, which hides every loss in it.
func (s *Source) sharedFileWarning(files recon.Sides[[]found]) []string {
	sender, receiver := s.Pair.Sides.Sender, s.Pair.Sides.Receiver
	for _, f := range files.Sender {
		if slices.ContainsFunc(files.Receiver, f.is) && sender.Where == receiver.Where && sender.File.Sheet == receiver.File.Sheet {
			return []string{"Both sides read " + f.name + ", so none of its events can be found missing: check the paths."}
		}
	}
	return nil
}

// inputs makes files ready for the sheet package, which reads neither Parquet nor a gzipped workbook.
func (l *local) inputs(ctx context.Context, files []found) (inputs []sheet.Input, err error) {
	for _, f := range files {
		input := sheet.Input{Name: f.name, Path: f.path}
		input.Format, input.Gzipped = sheet.FormatOf(f.name)
		if input.Gzipped && (input.Format == sheet.Workbook || input.Format == sheet.Parquet) {
			input.Gzipped = false
			input.Path, err = l.unzip(ctx, f)
		}
		if err == nil && input.Format == sheet.Parquet {
			err = l.convertParquet(ctx, &input)
		}
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, input)
	}
	return inputs, nil
}

func (l *local) load(ctx context.Context, table planner.TableName, reader *sheet.Reader) error {
	for _, statement := range createTable(table, reader.Columns) {
		if err := l.admin.Execute(ctx, statement); err != nil {
			return err
		}
	}
	return l.insert(ctx, table, nil, func(ctx context.Context, emit func([]exec.Column) error) error {
		return reader.Read(ctx, func(block sheet.Block) error {
			columns := make([]exec.Column, len(block))
			for i, values := range block {
				columns[i] = exec.Column(values)
			}
			return emit(columns)
		})
	})
}
