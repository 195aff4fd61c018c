package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"whrecon/internal/config"
	"whrecon/internal/export"
	"whrecon/internal/ladder"
	"whrecon/internal/output"
	"whrecon/internal/output/terminal"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

func (a *app) funnelCommand() *cobra.Command {
	var f comparisonFlags
	var force bool
	command := &cobra.Command{
		Use:   "funnel [FUNNEL] (--month M | --day D | --hour H | --from T --to T)",
		Short: "Follow one time window through all stages, and find the hop that loses events",
		Long: `Show the events and the money at each stage of a funnel, and at each hop the
loss, the delay and the cause. An event is charged to the hop where it
disappears. One that a later stage has is a gap in a stage's records, and is
never sent again. FUNNEL can be left out when the config has only one.

--out writes one page with the funnel drawn, and an export for each hop. If a
hop cannot be checked, the others are still shown, and the exit code is 2 or 3.

` + exitCodesHelp,
		Example: `  whrecon funnel --day yesterday
  whrecon funnel flow --hour 2025-11-18T14 --only geo=DE --json
  whrecon funnel flow --day 2025-11-18 --out flow-2025-11-18`,
		Args: argsBetween(0, 1, "only a funnel's name, if the config has several"),
		RunE: f.run(func(ctx context.Context) error { return a.funnel(ctx, f, force) }),
	}
	flags := command.Flags()
	f.register(flags)
	registerExport(flags, &f.out)
	registerForce(flags, &force)
	return command
}

func (a *app) funnel(ctx context.Context, f comparisonFlags, force bool) error {
	if err := f.checkWith(force); err != nil {
		return err
	}
	cfg, err := loadConfig(f.config)
	if err != nil {
		return err
	}
	funnel, err := cfg.Funnel(f.pair)
	if err != nil {
		return err
	}
	// The hops have one zone and one list of roles, so any of them can read the flags.
	f.pair = funnel.Hops[0].Name
	request, err := f.request(cfg, time.Now())
	if err != nil {
		return err
	}
	var files *export.Funnel
	if f.out != "" {
		if files, err = export.BeginFunnel(ctx, f.out, config.PairNames(funnel.Hops), request.Pair.Roles(), force); err != nil {
			return err
		}
		defer files.Close()
	}
	result, failure := a.drillHops(ctx, cfg.Warehouse, funnel, request, files)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if files != nil {
		if err := files.Publish(ctx, result); err != nil {
			return errors.Join(failure, err)
		}
	}
	return cmp.Or(a.printFunnel(result, request.Pair.Zone, f), failure, error(verdict(result.Verdict)))
}

// drillHops has a whole result even when some hops fail. files may be nil.
func (a *app) drillHops(ctx context.Context, warehouse config.Warehouse, funnel config.Funnel, request ladder.Request, files *export.Funnel) (*report.Funnel, error) {
	result := &report.Funnel{
		Format: report.FunnelFormat, Funnel: funnel.Name, Only: request.Only, Now: request.Now.UTC(), Exponents: recon.Exponents{},
		Window: report.CheckedWindow{Window: request.Window, Timezone: request.Pair.Zone.String()},
	}
	var failures []error
	for i, pair := range funnel.Hops {
		hop := report.Hop{Pair: pair.Name, From: pair.Hop.Stages.Sender, To: pair.Hop.Stages.Receiver}
		request.Pair = pair
		if files != nil {
			request.Findings = files.Hops[i].Add
		}
		progress := a.startProgress(&request)
		drilled, err := withSides(ctx, warehouse, request, ladder.DrillHop)
		if err == nil && files != nil {
			progress.Say("Writing the export")
			hop.Export, err = files.Hops[i].Location(), files.Hops[i].Publish(ctx, drilled.Report)
		}
		progress.Stop()
		if err != nil {
			hop.Error, hop.Export, drilled = err.Error(), "", report.DrilledHop{}
			failures = append(failures, fmt.Errorf("%s: %w", pair.Name, err))
		}
		result.Add(hop, drilled)
	}
	return result, errors.Join(failures...)
}

func (a *app) printFunnel(result *report.Funnel, zone *time.Location, f comparisonFlags) error {
	if f.json {
		return output.JSON(a.stdout, result)
	}
	next := output.Invocation{Program: a.program, Config: f.config, NowGiven: f.now != "", Out: f.out}.AfterFunnel(result, zone)
	return terminal.Printer{Zone: zone, Colour: a.stdout.colour(), Exported: f.out, Next: next}.Funnel(a.stdout, result)
}
