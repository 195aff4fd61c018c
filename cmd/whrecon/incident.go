package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"whrecon/internal/config"
	"whrecon/internal/monitor/history"
	"whrecon/internal/output"
	"whrecon/internal/output/format"
	"whrecon/internal/output/terminal"
	"whrecon/internal/recon"
	"whrecon/internal/store"
)

// maxNoteBytes is the bytes in a cause, a safeguard or a reason.
const maxNoteBytes = 4096

// selectedIncident is the incident that a command is about.
type selectedIncident struct {
	history.Incident
	pair    config.Pair
	history *history.History
	now     time.Time
}

// incidentCommand makes a command that changes one incident, and then shows it.
func (a *app) incidentCommand(name, short, example string, change func(context.Context, selectedIncident) error) *cobra.Command {
	var f incidentsFlags
	command := &cobra.Command{
		Use:     name + " [PAIR] ID",
		Short:   short,
		Long:    short + ".\n\n" + storeExitCodesHelp,
		Example: "  whrecon incidents " + name + " 20251118T13" + example,
		Args:    argsBetween(1, 2, "one incident's ID, as `incidents` lists it, after the pair's name if several pairs have it"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.incident(cmd.Context(), f, args, change)
		},
	}
	f.register(command.Flags())
	f.chosen.register(command.Flags())
	registerJSON(command.Flags(), &f.json)
	return command
}

func (a *app) incident(ctx context.Context, f incidentsFlags, args []string, change func(context.Context, selectedIncident) error) error {
	session, err := a.openSession(ctx, f.storeFlags, args[:len(args)-1])
	if err != nil {
		return err
	}
	c, err := session.selectIncident(ctx, f.storeFlags, f.chosen, args[len(args)-1])
	if err != nil {
		return err
	}
	if err := change(ctx, c); err != nil {
		return err
	}
	c.Incident, err = c.history.Incident(ctx, c.ID, c.now)
	if err != nil {
		return err
	}
	if f.json {
		return output.JSON(a.stdout, &c.Incident)
	}
	return terminal.Printer{Colour: a.stdout.colour()}.Incident(a.stdout, session.formatter(c.pair), c.Incident)
}

func (session *storeSession) selectIncident(ctx context.Context, f storeFlags, chosen valueFlag, id string) (found selectedIncident, err error) {
	id = strings.ToUpper(strings.TrimSpace(id))
	var pairs, values []string
	for _, pair := range session.pairs {
		now, err := f.currentTime(pair)
		if err != nil {
			return found, err
		}
		// The pair's own incident needs no --value, so it comes before its values'.
		own := false
		err = session.eachHistory(ctx, pair, chosen, func(h *history.History) error {
			incident, err := h.Incident(ctx, id, now)
			if errors.Is(err, store.ErrNotFound) || own {
				return nil
			}
			found, pairs, own = selectedIncident{incident, pair, h, now}, slices.Compact(append(pairs, pair.Name)), h.Value == nil
			if !own {
				values = append(values, format.Value(*h.Value))
			}
			return err
		})
		if err != nil {
			return found, err
		}
	}
	slices.Sort(values)
	switch {
	case len(pairs) == 0:
		return found, cmp.Or(session.checkValue(chosen), recon.Usagef("there is no incident %q; `incidents --all` lists them", id))
	case len(pairs) > 1:
		return found, recon.Usagef("several pairs have an incident %s; put one of them before the ID: %s", id, strings.Join(pairs, ", "))
	case len(values) > 1:
		return found, recon.Usagef("several values have an incident %s; give one with --value: %s", id, format.ListedWithin(format.BodyWidth, "", values, uint64(len(values))))
	default:
		return found, nil
	}
}

func (a *app) showCommand() *cobra.Command {
	return a.incidentCommand("show", "Show one incident", "", func(context.Context, selectedIncident) error { return nil })
}

func (a *app) noteCommand() *cobra.Command {
	var cause, safeguard string
	command := a.incidentCommand("note", "Record an incident's confirmed cause, and how you will prevent it",
		` --cause "expired certificate" --safeguard "renewal is monitored"`, func(ctx context.Context, c selectedIncident) error {
			if err := checkNoteLengths("give --cause, --safeguard or both", cause, safeguard); err != nil {
				return err
			}
			earlier := cmp.Or(c.Note, &history.Note{})
			return c.history.SaveNote(ctx, history.Note{
				Incident: c.ID, Cause: cmp.Or(cause, earlier.Cause), Safeguard: cmp.Or(safeguard, earlier.Safeguard), At: c.now,
			})
		})
	command.Flags().StringVar(&cause, "cause", "", "the confirmed cause, as `TEXT`")
	command.Flags().StringVar(&safeguard, "safeguard", "", "what prevents it from happening again, as `TEXT`")
	return command
}

func checkNoteLengths(ifNone string, remarks ...string) error {
	if strings.TrimSpace(strings.Join(remarks, "")) == "" {
		return recon.Usagef("%s", ifNone)
	}
	if slices.ContainsFunc(remarks, func(text string) bool { return len(text) > maxNoteBytes }) {
		return recon.Usagef("a text is over %d bytes; shorten it, or refer to a document", maxNoteBytes)
	}
	return nil
}
