package main

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"whrecon/internal/monitor/history"
	"whrecon/internal/output"
	"whrecon/internal/output/incidents"
	"whrecon/internal/output/terminal"
)

// incidentsListed is how many of each pair's or value's latest are read, unless all are asked for.
const incidentsListed = 20

type incidentsFlags struct {
	storeFlags
	chosen    valueFlag
	all, json bool
}

func (a *app) incidentsCommand() *cobra.Command {
	command := a.listCommand("incidents [PAIR...]")
	command.Short = "List the scheduled job's incidents; show, annotate or mute one"
	command.Example = `  whrecon incidents
  whrecon incidents show 20251118T13
  whrecon incidents note 20251118T13 --cause "expired certificate" --safeguard "renewal is monitored"
  whrecon incidents mute 20251118T13 --reason "the partner has paused DE" --for 7d`
	command.AddCommand(a.listCommand("list [PAIR...]"), a.showCommand(), a.noteCommand(), a.muteCommand(), a.unmuteCommand())
	return command
}

func (a *app) listCommand(use string) *cobra.Command {
	var f incidentsFlags
	command := &cobra.Command{
		Use:   use,
		Short: "List incidents, newest first",
		Long: `An incident is a stretch of hours in which a loss was over a pair's alert
thresholds. Its ID is the UTC hour in which it began. Times are in the pair's zone.

` + storeExitCodesHelp,
		Example: `  whrecon incidents list
  whrecon incidents list acme --all --json`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, pairs []string) error {
			return a.listIncidents(cmd.Context(), f, pairs)
		},
	}
	flags := command.Flags()
	f.register(flags)
	f.chosen.register(flags)
	flags.BoolVar(&f.all, "all", false, "list older ones too")
	registerJSON(flags, &f.json)
	return command
}

func (a *app) listIncidents(ctx context.Context, f incidentsFlags, names []string) error {
	session, err := a.openSession(ctx, f.storeFlags, names)
	if err != nil {
		return err
	}
	list, formatters := history.Incidents{Format: history.Format, Incidents: []history.Incident{}}, map[string]incidents.Formatter{}
	for _, pair := range session.pairs {
		now, err := f.currentTime(pair)
		if err != nil {
			return err
		}
		formatters[pair.Name] = session.formatter(pair)
		if err := session.eachHistory(ctx, pair, f.chosen, func(h *history.History) error { return addIncidents(ctx, &list, h, now, f.all) }); err != nil {
			return err
		}
	}
	if err := session.checkValue(f.chosen); err != nil {
		return err
	}
	slices.SortStableFunc(list.Incidents, func(a, b history.Incident) int {
		return cmp.Or(b.Start.Compare(a.Start), cmp.Compare(a.ValueText(), b.ValueText()))
	})
	if f.json {
		return output.JSON(a.stdout, &list)
	}
	return terminal.Printer{Colour: a.stdout.colour()}.Incidents(a.stdout, formatters, &list)
}

func addIncidents(ctx context.Context, list *history.Incidents, h *history.History, now time.Time, all bool) error {
	ids, err := h.IncidentIDs(ctx)
	if err != nil {
		return err
	}
	for i, id := range ids {
		live := h.State.Incident(id)
		if !all && i < len(ids)-incidentsListed && (live == nil || !live.Alerting) {
			list.Older++
			continue
		}
		incident, err := h.Incident(ctx, id, now)
		if err != nil {
			return err
		}
		list.Incidents = append(list.Incidents, incident)
	}
	return nil
}
