package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"whrecon/internal/config"

	"whrecon/internal/output"
	"whrecon/internal/output/terminal"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/source"
	"whrecon/internal/trace"
)

type traceFlags struct {
	scope
	config, id string
	json, sql  bool
}

func (a *app) traceCommand() *cobra.Command {
	var f traceFlags
	command := &cobra.Command{
		Use:   "trace [PAIR|FUNNEL] ID",
		Short: "Show one event's timeline: each version on each side, and each delivery attempt",
		Long: `Show each version of an event on each side and each delivery attempt, in time
order, with any copy that arrived under another ID. ID is an event ID as drill
exports it or, if no event has it, a click ID. Put -- before an ID that starts
with a dash. With a funnel's name, the timeline goes through all its stages.
The name can be left out when the config has only one pair or one funnel.

The whole of each table is searched. On large tables, give the window in which
the event occurred.

Exit codes:
  0  a timeline was shown, even if it has findings
  2  bad usage, config or password; running again will not help
  3  could not search; running again may help
  4  nothing has this ID`,
		Example: `  whrecon trace 390321d5-40c9-b26c-7515-75a7034f1483
  whrecon trace acme 'click-81|0042' --day yesterday
  whrecon trace acme --json -- -7Hq2`,
		Args: afterPair("one event ID or click ID"),
		RunE: func(cmd *cobra.Command, args []string) error {
			f.pair, f.id = splitPair(args)
			return a.trace(cmd.Context(), f)
		},
	}
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if strings.HasPrefix(err.Error(), "unknown") {
			return fmt.Errorf("%w; if that is the ID, put it last, after --", err)
		}
		return err
	})
	flags := command.Flags()
	registerConfig(flags, &f.config)
	f.register(flags)
	registerJSON(flags, &f.json)
	registerSQL(flags, &f.sql)
	return command
}

func (a *app) trace(ctx context.Context, f traceFlags) error {
	if f.id == "" {
		return recon.Usagef("the ID is empty; give an event ID or a click ID")
	}
	if err := f.check(); f.hasWindow() && err != nil {
		return err
	}
	cfg, err := loadConfig(f.config)
	if err != nil {
		return err
	}
	request := trace.Request{ID: f.id}
	funnel, isFunnel := cfg.FindFunnel(f.pair)
	if isFunnel {
		request.Pair = funnel.Hops[0]
	} else if request.Pair, err = cfg.Pair(f.pair); err != nil {
		return err
	}
	if f.pair == "" && (f.id == request.Pair.Name || f.id == funnel.Name) {
		return recon.Usagef("%[1]s is the pair or the funnel; add the ID to trace, as in `trace %[1]s ID`", f.id)
	}
	request.Now, err = currentTime(f.now, time.Now(), request.Pair.Zone)
	if err != nil {
		return err
	}
	if f.hasWindow() {
		request.Window, err = f.window(request.Now, request.Pair.Zone)
		if err != nil {
			return err
		}
	}
	trace, err := a.search(ctx, cfg.Warehouse, funnel, request)
	if err != nil {
		return err
	}
	if err := a.printTrace(trace, request.Pair.Zone, f); err != nil || len(trace.Events) > 0 {
		return err
	}
	return verdict(report.NoData)
}

// search traces the request's pair if the funnel has no hops.
func (a *app) search(ctx context.Context, warehouse config.Warehouse, funnel config.Funnel, request trace.Request) (*report.Trace, error) {
	defer a.stderr.progress("Searching").Stop()
	opened := map[string]*source.Source{}
	defer func() {
		for _, sides := range opened {
			sides.Close()
		}
	}()
	tracePair := func(pair config.Pair, id string) (*report.Trace, error) {
		if opened[pair.Name] == nil {
			sides, err := source.Open(ctx, warehouse, pair)
			if err != nil {
				return nil, err
			}
			opened[pair.Name] = sides
		}
		request.Pair, request.ID = opened[pair.Name].Pair, id
		return trace.Trace(ctx, opened[pair.Name].Conns, request)
	}
	if len(funnel.Hops) == 0 {
		return tracePair(request.Pair, request.ID)
	}
	return trace.Funnel(funnel, request.ID, tracePair)
}

func (a *app) printTrace(trace *report.Trace, zone *time.Location, f traceFlags) error {
	if f.sql {
		if err := output.TraceSQL(a.sqlStream(f.json), trace); err != nil {
			return err
		}
	}
	if f.json {
		return output.JSON(a.stdout, trace)
	}
	return terminal.Printer{Zone: zone, Colour: a.stdout.colour()}.Trace(a.stdout, trace)
}
