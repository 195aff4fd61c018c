package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"whrecon/internal/config"
	"whrecon/internal/monitor/history"
	"whrecon/internal/output"
	"whrecon/internal/output/terminal"
	"whrecon/internal/recon"
)

const maxHistoryDays = 3660

type historyFlags struct {
	storeFlags
	chosen valueFlag
	days   int
	json   bool
}

func (a *app) historyCommand() *cobra.Command {
	var f historyFlags
	command := &cobra.Command{
		Use:   "history [PAIR...]",
		Short: "Show the scheduled job's results for each day and hour",
		Long: `Show the latest days that run has checked, with a mark for each hour. It reads
only the store. Complete is the share of the events that have no finding. A
pair with split_by shows all its values together, unless --value picks one.

` + storeExitCodesHelp,
		Example: `  whrecon history
  whrecon history acme --days 90 --json`,
		RunE: func(cmd *cobra.Command, pairs []string) error {
			return a.history(cmd.Context(), f, pairs)
		},
	}
	flags := command.Flags()
	registerConfig(flags, &f.config)
	f.chosen.register(flags)
	flags.IntVar(&f.days, "days", 14, "show the last `N` days that were checked")
	registerJSON(flags, &f.json)
	return command
}

func (a *app) history(ctx context.Context, f historyFlags, names []string) error {
	if f.days < 1 || f.days > maxHistoryDays {
		return recon.Usagef("--days %d: give a number from 1 to %d", f.days, maxHistoryDays)
	}
	session, err := a.openSession(ctx, f.storeFlags, names)
	if err != nil {
		return err
	}
	all := history.Calendars{Format: history.Format}
	var shown []config.Pair
	for _, pair := range session.pairs {
		h, err := history.Open(ctx, session.store, pair.Name)
		if err == nil && f.chosen.value != nil {
			h, err = h.OpenValue(ctx, *f.chosen.value)
		}
		if err != nil {
			return err
		}
		if h.Value != nil && h.State.Revision == 0 {
			continue
		}
		calendar, err := h.Calendar(ctx, pair.Zone, f.days)
		if err != nil {
			return err
		}
		all.Pairs, shown = append(all.Pairs, calendar), append(shown, pair)
	}
	if len(shown) == 0 {
		return session.checkValue(f.chosen)
	}
	if f.json {
		return output.JSON(a.stdout, &all)
	}
	for i, pair := range shown {
		if i > 0 {
			fmt.Fprintln(a.stdout)
		}
		if err := (terminal.Printer{Colour: a.stdout.colour()}).Calendar(a.stdout, session.formatter(pair), all.Pairs[i]); err != nil {
			return err
		}
	}
	return nil
}
