package main

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"whrecon/internal/config"
	"whrecon/internal/output/draft"
	"whrecon/internal/recon"
	"whrecon/internal/setup/guess"
	"whrecon/internal/source"
)

// namesFile tells a file from a table. sent.csv could be either, so it is a file if there is one.
func namesFile(text string) bool {
	if _, err := config.ParseTable(text); err != nil {
		return true
	}
	info, err := os.Stat(text)
	return err == nil && !info.IsDir() && filepath.Ext(text) != ""
}

// fromConfig spells a file's path as the config at configPath must.
func fromConfig(configPath, path string) (string, error) {
	if strings.Contains(path, "://") || filepath.IsAbs(path) {
		return path, nil
	}
	folder, err := filepath.Abs(filepath.Dir(configPath))
	if err != nil {
		return "", err
	}
	if path, err = filepath.Abs(path); err != nil {
		return "", err
	}
	path, err = filepath.Rel(folder, path)
	if strings.IndexAny(path, "~$") == 0 {
		path = "./" + path
	}
	return path, err
}

// applyReading sets the reading flags in the pair, and keeps them for the config.
func (f initFlags) applyReading(pair *config.Pair, d *draft.Config) error {
	for i, flag := range readOptionFlags {
		for _, value := range f.options[i] {
			sides := pair.Files()
			name, rest, _ := strings.Cut(value, "=")
			var err error
			switch side := recon.Side(name); {
			case flag.name == "timezone" && (side == recon.Sender || side == recon.Receiver) && *d.Files.Of(side) == nil:
				err, sides = pair.Sides.Of(side).SetZone(rest), nil
			case side == recon.Sender || side == recon.Receiver:
				err, sides, value = setReadOption(pair, flag.name, value), []recon.Side{side}, rest
			case flag.name == "timezone":
				err, sides = pair.SetZone(value), nil
			default:
				err = setReadOption(pair, flag.name, value)
			}
			if err != nil {
				return recon.Usagef("--%s: %w", flag.name, err)
			}
			for _, side := range sides {
				given := guess.Setting{Key: strings.ReplaceAll(flag.name, "-", "_"), Values: []string{value}}
				if flag.name == "header" {
					given.Values = pair.Sides.Of(side).File.Header
				}
				file := *d.Files.Of(side)
				file.Given = append(slices.DeleteFunc(file.Given, func(s guess.Setting) bool { return s.Key == given.Key }), given)
			}
		}
	}
	return nil
}

// guessWithFiles maps a pair of which one side or both are files.
func guessWithFiles(ctx context.Context, tables initTables, pair config.Pair, inputs recon.Sides[guess.Input], d *draft.Config) error {
	files, err := source.NewPreviewer(ctx, config.Bare().Warehouse, pair)
	if err != nil {
		return err
	}
	defer files.Close()
	if name, shared := files.Shared(); shared && pair.Sides.Sender.File.Sheet == pair.Sides.Receiver.File.Sheet {
		return recon.Usagef("--sender and --receiver both read %s, which would always match itself; name two files, or a --sheet for each side", name)
	}
	for _, side := range pair.Files() {
		in := inputs.Of(side)
		in.File = pair.Sides.Of(side).File
		if in.Previews, err = files.Previews(ctx, pair, side, nil); err != nil {
			return err
		}
	}
	if err := findSharedEvents(ctx, tables, files, pair, &inputs); err != nil {
		return err
	}
	if err := guessRoles(ctx, tables, inputs, pair, d); err != nil {
		return err
	}
	return tryFiles(ctx, files, *d)
}

// findSharedEvents adds to each side's rows those of the other's events, since two samples of large sides seldom meet.
func findSharedEvents(ctx context.Context, tables initTables, files *source.Previewer, pair config.Pair, inputs *recon.Sides[guess.Input]) (err error) {
	first := *inputs
	for _, side := range recon.BothSides {
		switch in, other := inputs.Of(side), *first.Of(side.Other()); {
		case tables.Of(side).other != nil:
			in.Previews, err = source.PreviewDatabase(ctx, tables.Of(side).other, other.SearchIn(in.Types))
		case in.File == nil:
			in.Previews, err = source.PreviewTable(ctx, tables.Of(side).conn, pair.Sides.Of(side).Table, other.SearchIn(in.Types))
		case in.Partial() && other.File != nil:
			in.Previews, err = files.Previews(ctx, pair, side, other.IDs())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// tryFiles reads the files by the config's own text, so that what the values did not settle is refused now, with its flag.
func tryFiles(ctx context.Context, files *source.Previewer, d draft.Config) error {
	cfg, err := config.Parse(d.YAML())
	if err != nil {
		return err
	}
	pair := cfg.Pairs[0]
	for _, side := range pair.Files() {
		if slices.ContainsFunc(d.Sides.Of(side).Choices, guess.Choice.Lacking) {
			continue
		}
		pair.Sides.Of(side).File.FromFlag = true
		if err := files.Try(ctx, pair, side); err != nil {
			return err
		}
	}
	return nil
}
