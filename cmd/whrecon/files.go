package main

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"whrecon/internal/config"
	"whrecon/internal/recon"
)

// fileFlags give a drill's sides as files, and say how to read them.
type fileFlags struct {
	paths  recon.Sides[string]
	ignore []string
	// options has the values of each of readingFlags.
	options [len(readOptionFlags)][]string
}

// readOptionFlags are a file side's keys, with a dash for an underscore.
var readOptionFlags = [...]struct{ name, usage string }{
	{"timezone", "the time `ZONE` of days, and of a file's times with no offset (default UTC)"},
	{"encoding", "read files in the encoding `NAME`, such as windows-1251 (default UTF-8)"},
	{"date-order", "read 03/04/2026 in this `ORDER`: dmy, mdy or ymd"},
	{"decimal", "read 1,234 with this decimal `MARK`: point or comma"},
	{"sheet", "read the xlsx sheet `NAME`, or with '*' all that have the headers"},
	{"trim", "remove spaces around IDs and other text: `true|false`"},
	{"quotes", "let a quote open a quoted cell: `true|false`"},
	{"escapes", "read a backslash as an escape, as in ClickHouse's TSV: `true|false`"},
	{"header", "name the columns of a file with no header: `NAMES` between commas"},
}

func (f *fileFlags) register(flags *pflag.FlagSet) {
	for _, side := range recon.BothSides {
		flags.StringVar(f.paths.Of(side), string(side), "", "read the "+string(side)+" from `FILE`: a path, a quoted glob or an s3:// URL")
	}
	for i, flag := range readOptionFlags {
		flags.StringArrayVar(&f.options[i], flag.name, nil, flag.usage)
	}
	flags.StringSliceVar(&f.ignore, "ignore", nil, "do not compare these `ROLES`, as in occurred_at,currency")
}

// defineWholePair reports whether the flags are the whole pair, so that no config is read.
func (f *fileFlags) defineWholePair(configPath, pair string) bool {
	return f.paths.Sender != "" && f.paths.Receiver != "" && configPath == "" && pair == ""
}

// config returns a config of one pair, with the flags laid over it.
func (f *fileFlags) config(path, name string) (*config.Config, error) {
	cfg := config.Bare()
	if !f.defineWholePair(path, name) {
		var err error
		cfg, err = loadConfig(path)
		if err != nil {
			return nil, f.explain(err, name)
		}
	}
	pair, err := cfg.Pair(name)
	if err != nil {
		return nil, f.explain(err, name)
	}
	err = f.apply(&pair)
	cfg.Pairs = []config.Pair{pair}
	return cfg, err
}

// explain adds why a config was wanted at all.
func (f *fileFlags) explain(err error, pair string) error {
	switch {
	case f.paths.Sender+f.paths.Receiver == "":
		return err
	case strings.ContainsAny(pair, "./"):
		return recon.Usagef("%q was read as a pair's name; if it came from a glob, put the glob in quotes", pair)
	default:
		return recon.Usagef("%w; or, for two files and no config, give --sender and --receiver and no PAIR", err)
	}
}

func (f *fileFlags) apply(pair *config.Pair) error {
	for _, side := range recon.BothSides {
		path := *f.paths.Of(side)
		if path != "" {
			if err := pair.Sides.Of(side).UseFile(path); err != nil {
				return recon.Usagef("--%s: %w", side, err)
			}
		}
	}
	for _, role := range f.ignore {
		if err := pair.AddIgnored(strings.TrimSpace(role)); err != nil {
			return recon.Usagef("--ignore: %w", err)
		}
	}
	for i, flag := range readOptionFlags {
		for _, value := range f.options[i] {
			if err := setReadOption(pair, flag.name, value); err != nil {
				return recon.Usagef("--%s: %w", flag.name, err)
			}
		}
	}
	return nil
}

// setReadOption applies VALUE to every file, and SIDE=VALUE to one.
func setReadOption(pair *config.Pair, flag, value string) error {
	sides := pair.Files()
	name, rest, _ := strings.Cut(value, "=")
	switch side := recon.Side(name); {
	case side == recon.Sender || side == recon.Receiver:
		if !slices.Contains(sides, side) {
			return recon.Usagef("the %s is not a file", side)
		}
		sides, value = []recon.Side{side}, rest
	case len(sides) == 0:
		return recon.Usagef("it is for files, and neither side is one")
	case flag == "timezone":
		return pair.SetZone(value)
	}
	for _, side := range sides {
		if err := pair.Sides.Of(side).File.Set(strings.ReplaceAll(flag, "-", "_"), value); err != nil {
			return err
		}
	}
	return nil
}

// asArgs repeats the flags, for a command that is suggested.
func (f *fileFlags) asArgs() []string {
	var asArgs []string
	for _, side := range recon.BothSides {
		path := *f.paths.Of(side)
		if path != "" {
			asArgs = append(asArgs, "--"+string(side), path)
		}
	}
	for i, flag := range readOptionFlags {
		for _, value := range f.options[i] {
			asArgs = append(asArgs, "--"+flag.name, value)
		}
	}
	if len(f.ignore) > 0 {
		asArgs = append(asArgs, "--ignore", strings.Join(f.ignore, ","))
	}
	return asArgs
}
