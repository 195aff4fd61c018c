package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"whrecon/internal/config"
	"whrecon/internal/output"
	"whrecon/internal/output/advice"
	"whrecon/internal/output/terminal"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/setup/check"
)

type checkFlags struct {
	config, now  string
	notify, json bool
}

func (a *app) checkCommand() *cobra.Command {
	var f checkFlags
	command := &cobra.Command{
		Use:   "check [PAIR...]",
		Short: "Validate the config against your data",
		Long: `For every pair, or the named ones: test the connections, permissions and
columns. Then look in a sample of the newest rows for problems that would give
wrong results, and say which line to change. Also test the store and the metrics
targets. It writes and removes one small object in the store, and never sends a
postback.

Exit codes:
  0  no check failed; there may be warnings
  2  bad usage, config, password or permissions; running again will not help
  3  something could not be reached; running again may help`,
		Example: `  whrecon check
  whrecon check acme --now 2025-11-19T09:00
  whrecon check --notify --json`,
		RunE: func(cmd *cobra.Command, pairs []string) error { return a.check(cmd.Context(), f, pairs) },
	}
	flags := command.Flags()
	registerConfig(flags, &f.config)
	registerNow(flags, &f.now)
	flags.BoolVar(&f.notify, "notify", false, "send a test message to each target under notify")
	registerJSON(flags, &f.json)
	return command
}

func (a *app) check(ctx context.Context, f checkFlags, names []string) error {
	path := configPath(f.config)
	cfg, err := loadConfig(path)
	if err != nil {
		return err
	}
	pairsToCheck, err := f.pairsToCheck(cfg, names)
	if err != nil {
		return err
	}
	progress := a.stderr.progress("Connecting")
	result, err := check.Run(ctx, check.Request{Config: cfg, Lines: config.LinesOf(path), Pairs: pairsToCheck, Notify: f.notify, Progress: progress.Say})
	progress.Stop()
	if err != nil {
		return err
	}
	advice.Describe(result)
	if f.json {
		return cmp.Or(output.JSON(a.stdout, result), failedParts(result))
	}
	next := output.Invocation{Program: a.program, Config: f.config, NowGiven: f.now != ""}.AfterCheck(result, func(pair string) (time.Time, []string) {
		s := pairsToCheck[slices.IndexFunc(pairsToCheck, func(s check.Subject) bool { return s.Name == pair })]
		return s.Now.In(s.Zone), commandToCompare(s.Pair)
	})
	return cmp.Or(terminal.Printer{Colour: a.stdout.colour(), Next: next}.Checkup(a.stdout, path, result), failedParts(result))
}

// commandToCompare is nil for a pair that has one side.
func commandToCompare(pair config.Pair) []string {
	switch {
	case pair.OnlySide() != "":
		return nil
	case pair.Hop != nil:
		return []string{"funnel", pair.Hop.Funnel}
	default:
		return []string{"drill", pair.Name}
	}
}

// pairsToCheck takes every pair if none is named.
func (f checkFlags) pairsToCheck(cfg *config.Config, names []string) (pairsToCheck []check.Subject, err error) {
	pairs, err := cfg.Select(names...)
	if err != nil {
		return nil, err
	}
	for _, pair := range pairs {
		now, err := currentTime(f.now, time.Now(), pair.Zone)
		if err != nil {
			return nil, err
		}
		pairsToCheck = append(pairsToCheck, check.Subject{Pair: pair, Now: now})
	}
	return pairsToCheck, nil
}

// failedParts is a usage error if any part's is, since running again cannot then pass.
func failedParts(result *report.Checkup) error {
	var names []string
	var causes []error
	for _, part := range result.Parts {
		if part.Err != nil {
			names, causes = append(names, strings.TrimSpace(part.Pair+" "+part.Name)), append(causes, part.Err)
		}
	}
	if len(names) == 0 {
		return nil
	}
	err := fmt.Errorf("the check failed at: %s", strings.Join(names, ", "))
	if exitCode(errors.Join(causes...)) == exitUsage {
		return recon.Usagef("%w", err)
	}
	return err
}
