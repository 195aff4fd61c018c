package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"whrecon/internal/config"

	"whrecon/internal/output"
	"whrecon/internal/output/draft"
	"whrecon/internal/output/terminal"
	"whrecon/internal/recon"
)

type initFlags struct {
	sides, dsns       recon.Sides[string]
	config, dsn, name string
	// options has the values of each of readOptionFlags.
	options [len(readOptionFlags)][]string
	force   bool
}

func (a *app) initCommand() *cobra.Command {
	var f initFlags
	command := &cobra.Command{
		Use:   "init --sender TABLE|FILE --receiver TABLE|FILE",
		Short: "Write a first config from two tables or files",
		Long: `Write a config that maps the columns of two tables or files to roles. Each guess
is marked, with other possible columns. The config never holds a password.

A table may be in ClickHouse, PostgreSQL or MySQL.
Of two tables only the names and types are read, so run check next. With a
file, the events that both sides have also show the key, the amount and how to
read the file. What they do not show is refused, with the flag to add. A flag
for files takes SIDE=VALUE for one side.

Exit codes:
  0  the config was written
  2  bad usage, password or file; or it was written, but a column must be chosen
  3  could not read the tables or write the file; running again may help`,
		Example: `  whrecon init --sender sent.csv --receiver partner.xlsx
  export ` + config.DSNVariable + `=clickhouse://reader:PASSWORD@localhost:9000/dwh
  whrecon init --sender dwh.postbacks_sent --receiver dwh.conversions
  whrecon init --sender orders --sender-dsn postgres://reader@db/shop --receiver got
  whrecon init --sender sent --receiver got --name acme --config acme.yaml
  whrecon init --sender sent --receiver 'in/*.csv' --encoding windows-1251`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.initConfig(cmd.Context(), f) },
	}
	flags := command.Flags()
	for _, side := range recon.BothSides {
		flags.StringVar(f.sides.Of(side), string(side), "", "take the "+string(side)+" from `TABLE|FILE`: DB.TABLE, a path, a quoted glob or an s3:// URL")
		flags.StringVar(f.dsns.Of(side), string(side)+"-dsn", "", "find the "+string(side)+"'s table at `DSN` (default $"+draft.DSNVariable(side)+", then --dsn)")
	}
	flags.StringVar(&f.config, "config", "", "write this `FILE` (default $"+configVariable+", then ./"+defaultConfig+")")
	flags.StringVar(&f.dsn, "dsn", "", "connect to `DSN` (default $"+config.DSNVariable+")")
	flags.StringVar(&f.name, "name", "", "call the pair `NAME` (default: the receiver's table or file)")
	for i, flag := range readOptionFlags {
		flags.StringArrayVar(&f.options[i], flag.name, nil, flag.usage)
	}
	registerForce(flags, &f.force)
	return command
}

func (a *app) initConfig(ctx context.Context, f initFlags) error {
	path := configPath(f.config)
	pair, draft, err := f.draft(path)
	if err != nil {
		return err
	}
	if err := f.guess(ctx, pair, &draft); err != nil {
		return err
	}
	if err := writeConfig(path, draft.YAML(), f.force); err != nil {
		return err
	}
	next := output.Invocation{Program: a.program, Config: f.config}.AfterInit()
	printer := terminal.Printer{Colour: a.stdout.colour(), Next: next}
	if err := printer.Draft(a.stdout, path, draft, f.notes(draft)); err != nil {
		return err
	}
	return requireColumns(path, draft)
}

// draft holds what the flags alone decide, for a config at path.
func (f initFlags) draft(path string) (pair config.Pair, d draft.Config, err error) {
	pair = config.Bare().Pairs[0]
	for _, side := range recon.BothSides {
		switch text := *f.sides.Of(side); {
		case text == "":
			return pair, d, recon.Usagef("name both tables or files, as in --sender dwh.postbacks_sent --receiver partner.csv")
		case namesFile(text):
			file := &draft.File{Label: text}
			*d.Files.Of(side) = file
			if err = pair.Sides.Of(side).UseFile(text); err == nil {
				file.Path, err = fromConfig(path, text)
			}
		default:
			*d.Tables.Of(side), err = config.ParseTable(text)
		}
		if err != nil {
			return pair, d, recon.Usagef("--%s: %w", side, err)
		}
	}
	if err := f.applyReading(&pair, &d); err != nil {
		return pair, d, err
	}
	stem, _, _ := strings.Cut(filepath.Base(f.sides.Receiver), ".")
	if err := pair.SetName(cmp.Or(f.name, d.Tables.Receiver.Name, stem)); err != nil && f.name != "" {
		return pair, d, recon.Usagef("--name: %w", err)
	}
	d.Name, d.Zone = cmp.Or(pair.Name, "postbacks"), pair.Zone.String()
	return pair, d, nil
}

// keysAsFlags renames the keys in an error, since there is no config yet.
func keysAsFlags(err error) error {
	text := strings.NewReplacer("sender.table", "--sender", "receiver.table", "--receiver", "warehouse.dsn", "--dsn",
		"sender.dsn", "--sender-dsn", "receiver.dsn", "--receiver-dsn").Replace(err.Error())
	if errors.Is(err, recon.ErrUsage) {
		return recon.Usagef("%s", text)
	}
	return errors.New(text)
}

func writeConfig(path string, text []byte, force bool) error {
	mode := os.O_EXCL
	if force {
		mode = os.O_TRUNC
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return recon.Usagef("%s exists; give another --config, or --force to replace it", path)
	}
	if err != nil {
		return recon.Usagef("--config: %w; give a file in a folder that you can write to", err)
	}
	_, err = file.Write(text)
	if err = cmp.Or(err, file.Close()); err != nil {
		// Half a config may load, and compare less than was meant.
		_ = os.Truncate(path, 0)
		return fmt.Errorf("writing the config: %w", err)
	}
	return nil
}

// requireColumns fails a config that cannot work until a person has chosen a column.
func requireColumns(path string, d draft.Config) error {
	var places []string
	lines := config.LinesOf(path)
	for _, side := range recon.BothSides {
		for _, c := range d.Sides.Of(side).Choices {
			if c.Lacking() {
				_, line := lines.Find(config.Pair{Name: d.Name}.Key(string(side), "columns", string(c.Role)))
				places = append(places, fmt.Sprintf("%s.columns.%s (line %d)", side, c.Role, line))
			}
		}
	}
	if len(places) == 0 {
		return nil
	}
	return recon.Usagef("%s is not ready: no column was found for %s; choose one there", path, strings.Join(places, " or "))
}
