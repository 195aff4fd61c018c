package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"whrecon/internal/output"
	"whrecon/internal/recon"
	"whrecon/internal/redeliver"
)

func (a *app) redeliverCommand() *cobra.Command {
	var f redeliverFlags
	command := &cobra.Command{
		Use:   "redeliver (EXPORT | [PAIR] --incident ID) [--send | --to-file PATH_OR_URL]",
		Short: "Send an export's lost events again, each at most once",
		Long: `Send the missing events of an export again, as the pair's redeliver block says.
EXPORT is a folder or s3://BUCKET/PREFIX that drill --out wrote. Without --send
or --to-file this only shows the plan.

Just before sending, whrecon checks the receiver again and holds back events
that may already be paid. Each event is recorded in a journal in the config's
store before it is sent, so it is safe to run again, even after a crash.

Exit codes:
  0  the plan was shown, or every event has been sent or has arrived
  1  some events are held back, or the receiver refused them
  2  bad usage, config, password or export, or the plan is refused
  3  could not check, the receiver's table gets no new rows, or the run stopped
  4  some events are in doubt: they may or may not have arrived`,
		Example: `  whrecon redeliver acme-2025-11-18
  whrecon redeliver acme-2025-11-18 --send --limit 1
  whrecon redeliver s3://recon/acme/2025-11-18 --send --release stale
  whrecon redeliver --incident 20251118T13 --send
  whrecon redeliver acme-2025-11-18 --to-file for-keitaro --currency EUR`,
		Args: f.takesExport,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd.Flags()); err != nil {
				return err
			}
			return a.redeliver(cmd.Context(), f, args)
		},
	}
	f.register(command.Flags())
	return command
}

func (a *app) redeliver(ctx context.Context, f redeliverFlags, args []string) error {
	w, err := a.openRepair(ctx, f.repairFlags, args)
	if err != nil {
		return err
	}
	defer w.close()
	request := redeliver.Request{DryRun: f.isDry(), Limit: f.limit, Currency: f.onlyCurrency, Release: f.released, Quiet: f.quiet}
	request.Caps, err = f.caps(w.Pair)
	if err != nil {
		return err
	}
	if err := w.checkTargetConfigured(f); err != nil {
		return err
	}
	if f.toFile != "" {
		request.Files, err = openStore(ctx, "--to-file", f.toFile)
		if err != nil {
			return err
		}
	}
	if err := w.connect(ctx); err != nil {
		return err
	}
	request.Source = w.Source
	result, err := redeliver.Run(ctx, request)
	if result == nil {
		return err
	}
	made := output.Resend{Kept: f.kept(), Act: w.sendFlags(f), Limit: f.limit}
	return w.finish(result, err, func(in output.Invocation) []output.Suggestion { return in.AfterRedeliver(result, w.Pair.Zone, made) })
}

// checkTargetConfigured refuses a config that lacks what the flags ask for. A dry run needs nothing.
func (w *repair) checkTargetConfigured(f redeliverFlags) error {
	conf := w.Pair.Redelivery()
	switch {
	case f.send && !conf.URL.IsSet():
		return recon.Usagef(`%s: missing; --send needs it, as in "redeliver: {url: 'https://HOST/postback?id={event_id}'}"`, w.Pair.Key("redeliver", "url"))
	case f.toFile != "" && conf.File == nil:
		return recon.Usagef(`%s: missing; --to-file needs it, as in "redeliver: {file: {columns: [click_id, amount, currency, event_id, status]}}"`, w.Pair.Key("redeliver", "file"))
	case f.isDry():
		return nil
	default:
		_, err := w.config.StoreLocation()
		return err
	}
}

func (w *repair) sendFlags(f redeliverFlags) []string {
	conf := w.Pair.Redelivery()
	switch {
	case w.Journal == nil:
		return nil
	case f.toFile != "":
		return []string{"--to-file", f.toFile}
	case conf.URL.IsSet():
		return []string{"--send"}
	case conf.File != nil:
		return []string{"--to-file", strings.ToLower(w.Pair.Name) + "-import"}
	default:
		return nil
	}
}
