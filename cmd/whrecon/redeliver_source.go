package main

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"whrecon/internal/config"
	"whrecon/internal/export"
	"whrecon/internal/output"
	"whrecon/internal/output/terminal"
	"whrecon/internal/recon"
	"whrecon/internal/redeliver"
	"whrecon/internal/redeliver/journal"
	"whrecon/internal/report"
	"whrecon/internal/source"
	"whrecon/internal/store"
)

// repairFlags are those that redeliver and verify share.
type repairFlags struct {
	config, now, incident string
	chosen                valueFlag
	json, list            bool
}

func (f *repairFlags) register(flags *pflag.FlagSet) {
	registerConfig(flags, &f.config)
	registerNow(flags, &f.now)
	registerJSON(flags, &f.json)
	flags.StringVar(&f.incident, "incident", "", "use the latest export of the incident `ID` from the store")
	f.chosen.register(flags)
	flags.BoolVar(&f.list, "list", false, "print a line of JSON for every event, and the result on standard error")
}

func (f *repairFlags) check() error {
	if f.json && f.list {
		return recon.Usagef("--json and --list both write to standard output; give one")
	}
	return nil
}

func (f *repairFlags) takesExport(cmd *cobra.Command, args []string) error {
	if cmd.Flags().Changed("incident") {
		return argsBetween(0, 1, "no export with --incident, only the pair's name if several pairs have that incident")(cmd, args)
	}
	return argsBetween(1, 1, "one export: the folder or s3:// URL that `drill --out` wrote, which names its own pair; or --incident ID")(cmd, args)
}

// exportOf returns the place of the export that the arguments name.
func (a *app) exportOf(ctx context.Context, f repairFlags, args []string) (string, error) {
	if f.incident == "" && f.chosen.value != nil {
		return "", recon.Usagef("--value goes with --incident; for one value's export, drill with --only and --out")
	}
	if f.incident == "" && len(args) == 1 {
		return args[0], nil
	}
	flags := storeFlags{f.config, f.now}
	session, err := a.openSession(ctx, flags, args)
	if err != nil {
		return "", err
	}
	c, err := session.selectIncident(ctx, flags, f.chosen, f.incident)
	if err != nil {
		return "", err
	}
	if c.Export == nil {
		return "", recon.Usagef("incident %s has no export: it has no findings, or the job has not written one yet; drill its hours with --out", c.ID)
	}
	return c.history.ExportPlace(c.Export), nil
}

// repair is an export with its pair and journal open.
type repair struct {
	redeliver.Source
	app      *app
	flags    repairFlags
	config   *config.Config
	progress *terminal.Progress
	sides    *source.Source
}

func (a *app) openRepair(ctx context.Context, f repairFlags, args []string) (*repair, error) {
	location, err := a.exportOf(ctx, f, args)
	if err != nil {
		return nil, err
	}
	cfg, err := loadConfig(f.config)
	if err != nil {
		return nil, err
	}
	w := &repair{app: a, flags: f, config: cfg}
	w.Pairs = cfg.Pairs
	// UTC also drops the monotonic reading, which stands still while a machine sleeps.
	w.Clock = func() time.Time { return time.Now().UTC() }
	if f.list {
		w.Each = export.DispositionLines(a.stdout)
	}
	if !f.list || !a.stdout.terminal {
		w.progress = a.stderr.progress("Checking the export")
	}
	w.Progress = w.progress.Say
	if err := w.open(ctx, location); err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

func (w *repair) open(ctx context.Context, location string) (err error) {
	w.Export, err = export.Read(ctx, location)
	if err != nil {
		return err
	}
	w.Pair, err = w.config.Pair(w.Export.Pair)
	if err != nil {
		return recon.Usagef("%s is an export of the pair %q, which the config does not have; give the config that made it", w.Export.Location, w.Export.Pair)
	}
	for _, filter := range w.Export.Only {
		if filter.Dimension == w.Pair.SplitBy && len(filter.Values) > 0 {
			w.Pair = w.Pair.ForValue(recon.SpelledText(filter.Values[0]))
		}
	}
	if w.flags.now != "" {
		w.Now, err = currentTime(w.flags.now, w.Clock(), w.Pair.Zone)
		if err != nil {
			return err
		}
	}
	if w.config.Store == "" {
		return nil
	}
	place, err := openStore(ctx, "store", w.config.Store)
	if err == nil {
		w.Journal = journal.In(place)
	}
	return err
}

func openStore(ctx context.Context, key, location string) (*store.Store, error) {
	place, err := store.Open(ctx, location)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", key, err)
	}
	return place, nil
}

func (w *repair) connect(ctx context.Context) (err error) {
	w.progress.Say("Connecting")
	if w.Export.Digest == nil {
		w.sides, err = source.Open(ctx, w.config.Warehouse, w.Pair)
	} else {
		w.sides, err = source.OpenSide(ctx, w.config.Warehouse, w.Pair, recon.Sender)
	}
	if err == nil {
		w.Conns, w.Pair = w.sides.Conns, w.sides.Pair
	}
	return err
}

func (w *repair) close() {
	w.progress.Stop()
	if w.sides != nil {
		w.sides.Close()
	}
	if w.Export != nil {
		w.Export.Close()
	}
}

// repairExits has the verdicts that exit with 1 or 4, as a drill's would.
var repairExits = map[report.RepairVerdict]error{
	report.RepairIncomplete: verdict(report.Differs), report.RepairDoubled: verdict(report.Differs), report.NotRepaired: verdict(report.Differs),
	report.RepairInDoubt: verdict(report.Open), report.RepairAwaited: verdict(report.Open),
}

// finish prints a result, also that of a run which stopped, and returns what decides the exit code.
func (w *repair) finish(result *report.Repair, stopped error, next func(output.Invocation) []output.Suggestion) error {
	w.progress.Stop()
	if w.flags.json {
		return cmp.Or(output.JSON(w.app.stdout, result), stopped, repairExits[result.Verdict])
	}
	out := w.app.sqlStream(w.flags.list)
	invocation := output.Invocation{Program: w.app.program, Config: w.flags.config, NowGiven: w.flags.now != ""}
	printer := terminal.Printer{Zone: w.Pair.Zone, Colour: out.colour(), Next: next(invocation)}
	return cmp.Or(printer.Repair(out, result), stopped, repairExits[result.Verdict])
}
