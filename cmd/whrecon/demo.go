package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"whrecon/internal/config"
	"whrecon/internal/demo"
	"whrecon/internal/monitor/metrics"
	"whrecon/internal/monitor/status"
	"whrecon/internal/output"
	"whrecon/internal/output/terminal"
	"whrecon/internal/source/engine"
	"whrecon/internal/store"
)

func (a *app) demoCommand() *cobra.Command {
	var keep bool
	command := &cobra.Command{
		Use:   "demo",
		Short: "Compare a day of sample data on a local ClickHouse",
		Long: `Start a local ClickHouse, load a day of sample data with a delivery log and five
problems, and compare it as a readonly user. Then run the scheduled job on it, and
show the status of its five partners. The first run downloads ClickHouse.
The demo exits 0 when the comparison ran, even though it finds differences.`,
		Example: `  whrecon demo
  whrecon demo --keep`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.demo(cmd.Context(), keep) },
	}
	command.Flags().BoolVar(&keep, "keep", false, "keep ClickHouse running until Ctrl-C, with a config and commands to try")
	return command
}

func (a *app) demo(ctx context.Context, keep bool) error {
	if err := engine.Fetch(ctx, a.stderr); err != nil {
		return err
	}
	progress := a.stderr.progress("Starting a local ClickHouse and loading a day")
	d, err := demo.Start(ctx)
	progress.Stop()
	if err != nil {
		return err
	}
	defer d.Close()

	request, err := (&scope{day: demo.Day, now: demo.Now}).request(d.Config, time.Time{})
	if err != nil {
		return err
	}
	report, err := a.reconcile(ctx, d.Config.Warehouse, request, "", false)
	if err != nil {
		return err
	}
	printer := terminal.Printer{Zone: request.Pair.Zone, Colour: a.stdout.colour()}
	if err := printer.Report(a.stdout, report); err != nil {
		return err
	}
	if keep {
		// The job is left for the user to run, who then sees its messages.
		return a.keepRunning(ctx, d, printer)
	}
	partners, err := a.demoStatus(ctx, d, request.Now)
	if err != nil {
		return err
	}
	printer.Next = []output.Suggestion{
		{Purpose: "Keep the demo running, and try the other commands on its data", Command: []string{a.program, "demo", "--keep"}},
	}
	fmt.Fprintln(a.stdout)
	return printer.Status(a.stdout, partners)
}

// demoStatus runs the job without its messages. It reads no config file, over which the environment's DSN would win.
func (a *app) demoStatus(ctx context.Context, d *demo.Demo, now time.Time) (*status.Report, error) {
	defer a.stderr.progress("Running the scheduled job for each partner").Stop()
	folder, err := os.MkdirTemp("", "whrecon-demo-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	place, err := store.Open(ctx, folder)
	if err != nil {
		return nil, err
	}
	quiet := &app{program: a.program, stdout: &stream{w: io.Discard}, stderr: &stream{w: io.Discard}}
	job := &jobRunner{
		app: quiet, storeSession: &storeSession{config: d.Config, store: place, pairs: d.Config.Pairs},
		flags: runFlags{storeFlags: storeFlags{now: demo.Now}, since: demo.Day}, log: slog.New(slog.DiscardHandler),
	}
	if err := job.runPair(ctx, job.pairs[0], &metrics.Pair{}); err != nil {
		return nil, err
	}
	return quiet.readStatus(ctx, status.Reader{Store: place}, job.storeSession, now)
}

// keepRunning waits for Ctrl-C, which is how it is meant to end and so is no failure.
func (a *app) keepRunning(ctx context.Context, d *demo.Demo, printer terminal.Printer) error {
	path, text, err := d.WriteConfig()
	if err != nil {
		return err
	}
	program := []string{a.program}
	if os.Getenv(config.DSNVariable) != "" {
		// It would win over the file, and send these commands to a real warehouse.
		program = []string{"env", "-u", config.DSNVariable, a.program}
	}
	try := func(purpose, command string, args ...string) output.Suggestion {
		return output.Suggestion{Purpose: purpose, Command: slices.Concat(program, []string{command, "--config", path}, args)}
	}
	err = printer.DemoGuide(a.stdout, path, text, []output.Suggestion{
		try("An hour with two problems at once", "drill", "--hour", demo.Hour),
		try("The timeline of a lost deposit", "trace", demo.LostEvent),
		try("One GEO, with the queries", "drill", "--day", demo.Day, "--only", "geo=DE", "--sql"),
		try("Every finding, in files", "drill", "--day", demo.Day, "--out", "demo-export"),
		try("What could be sent again, and what must not be", "redeliver", "demo-export", "--receiver-is-quiet"),
		try("The scheduled job, on the morning after", "run", "--since", demo.Day, "--now", demo.Now),
		try("Each partner, worst first, and as a page", "status", "--now", demo.Now, "--html", "demo-status.html"),
		try("What it has checked, hour by hour", "history"),
		try("Its incidents", "incidents"),
	})
	if err != nil {
		return err
	}
	fmt.Fprintln(a.stderr, "\nClickHouse is running; use another terminal for the commands. Ctrl-C stops it and removes the config.")
	<-ctx.Done()
	return nil
}
