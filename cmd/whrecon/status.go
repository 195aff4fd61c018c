package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"whrecon/internal/monitor/status"
	"whrecon/internal/output"
	"whrecon/internal/output/html"
	"whrecon/internal/output/terminal"
	"whrecon/internal/recon"
)

type statusFlags struct {
	storeFlags
	html string
	json bool
}

func (a *app) statusCommand() *cobra.Command {
	var f statusFlags
	command := &cobra.Command{
		Use:   "status [PAIR...]",
		Short: "Show how each pair and partner is doing, worst first",
		Long: `Show a line for each pair, and for each value of a split pair, worst first. It
reads only the store. Day and Week are the share of the events with no finding
in the last 24 hours and 7 days, and Lost is the money at stake in the others.
Late events do not count as lost.

States:
  not checked  the job never ran, has stopped or is behind
  alerting     an incident is open
  silent       neither side has an event in the last day
  muted        an incident is open, and muted
  differs      the last day has findings, but no incident
  open         no loss so far, but some events are late or on their way
  ok           the checked hours of the last day have no finding

` + storeExitCodesHelp,
		Example: `  whrecon status
  whrecon status acme --json
  whrecon status --html status.html`,
		RunE: func(cmd *cobra.Command, pairs []string) error {
			return a.status(cmd.Context(), f, pairs)
		},
	}
	flags := command.Flags()
	f.register(flags)
	registerJSON(flags, &f.json)
	flags.StringVar(&f.html, "html", "", "also write a page with a calendar and a trend for each line to `FILE`")
	return command
}

func (a *app) status(ctx context.Context, f statusFlags, names []string) error {
	session, err := a.openSession(ctx, f.storeFlags, names)
	if err != nil {
		return err
	}
	// One report has one time, so a --now with no offset is on the first pair's clocks.
	now, err := f.currentTime(session.pairs[0])
	if err != nil {
		return err
	}
	report, unread := a.readStatus(ctx, status.Reader{Store: session.store, Trends: f.html != "", Notes: true}, session, now)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if f.html != "" {
		if err := writeStatusPage(f.html, report); err != nil {
			return err
		}
	}
	if f.json {
		return errors.Join(unread, output.JSON(a.stdout, report))
	}
	return errors.Join(unread, terminal.Printer{Colour: a.stdout.colour()}.Status(a.stdout, report))
}

// readStatus has a whole report even when it fails to read some part.
func (a *app) readStatus(ctx context.Context, reader status.Reader, session *storeSession, now time.Time) (*status.Report, error) {
	defer a.stderr.progress("Reading the store").Stop()
	var pairs []*status.Pair
	var failures []error
	for _, pair := range session.pairs {
		read, err := reader.Read(ctx, &pair, now)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", pair.Name, err))
		}
		pairs = append(pairs, read)
	}
	return status.NewReport(now, pairs, status.Everything), errors.Join(failures...)
}

// writeStatusPage replaces the file, since a scheduler writes the same one again and again.
func writeStatusPage(path string, report *status.Report) error {
	var page bytes.Buffer
	if err := html.WriteStatus(&page, report); err != nil {
		return err
	}
	if err := os.WriteFile(path, page.Bytes(), 0o666); err != nil {
		return recon.Usagef("--html: %w; give a file in a folder that you can write to", err)
	}
	return nil
}
