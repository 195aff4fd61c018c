package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"whrecon/internal/config"
	"whrecon/internal/ladder"
	"whrecon/internal/output"
	"whrecon/internal/output/terminal"
	"whrecon/internal/report"
)

type drillFlags struct {
	comparisonFlags
	files      fileFlags
	sql, force bool
}

func (a *app) drillCommand() *cobra.Command {
	var f drillFlags
	command := &cobra.Command{
		Use:   "drill [PAIR] (--month M | --day D | --hour H | --from T --to T)",
		Short: "Compare one time window, and find the events that differ",
		Long: `Compare a pair's two sides over one time window, and find the IDs of the events
that differ. PAIR can be left out when the config has only one. Days, hours and
times with no offset are in the pair's time zone.

Two files whose headers are the roles' names (event_id, occurred_at, status,
amount, ...) need no config and no server: give --sender and --receiver. The
flags that say how to read files apply to both, or to one as in
--encoding receiver=windows-1251.

` + exitCodesHelp,
		Example: `  whrecon drill acme --day yesterday
  whrecon drill acme --hour 2025-11-18T14 --only geo=DE --only geo=FR --sql
  whrecon drill --sender sent.csv --receiver partner.xlsx --day 2025-11-18
  whrecon drill acme --month 2025-11 --json
  whrecon drill acme --day 2025-11-18 --out s3://recon/acme/2025-11-18`,
		Args: optionalPair,
		RunE: f.run(func(ctx context.Context) error { return a.drill(ctx, f) }),
	}
	flags := command.Flags()
	f.register(flags)
	registerSQL(flags, &f.sql)
	registerExport(flags, &f.out)
	registerForce(flags, &f.force)
	f.files.register(flags)
	return command
}

func (a *app) drill(ctx context.Context, f drillFlags) error {
	warehouse, request, err := f.pairRequest(&f.files, f.force)
	if err != nil {
		return err
	}
	report, err := a.reconcile(ctx, warehouse, request, f.out, f.force)
	if err != nil {
		return err
	}
	if err := a.print(report, request.Pair.Zone, f); err != nil {
		return err
	}
	return verdict(report.Verdict)
}

// reconcile runs a drill, and exports it unless out is empty.
func (a *app) reconcile(ctx context.Context, warehouse config.Warehouse, request ladder.Request, out string, force bool) (*report.Report, error) {
	progress := a.startProgress(&request)
	defer progress.Stop()
	return runAndExport(ctx, out, request.Pair.Roles(), force, func(findings findingSink) (*report.Report, error) {
		request.Findings = findings
		report, err := withSides(ctx, warehouse, request, ladder.Drill)
		if err == nil && findings != nil {
			progress.Say("Writing the export")
		}
		return report, err
	})
}

func (a *app) print(report *report.Report, zone *time.Location, f drillFlags) error {
	if f.sql {
		// The queries come first, so that the verdict stays on the screen.
		if err := output.SQL(a.sqlStream(f.json), report); err != nil {
			return err
		}
	}
	if f.json {
		return output.JSON(a.stdout, report)
	}
	next := output.Invocation{Program: a.program, Config: f.config, NowGiven: f.now != "", Out: f.out,
		Files: f.files.asArgs(), NoConfig: f.files.defineWholePair(f.config, f.pair)}.Next(report, zone)
	return terminal.Printer{Zone: zone, Colour: a.stdout.colour(), Exported: f.out, Next: next}.Report(a.stdout, report)
}
