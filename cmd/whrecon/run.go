package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/spf13/cobra"

	"whrecon/internal/config"
	"whrecon/internal/monitor"
	"whrecon/internal/monitor/history"
	"whrecon/internal/monitor/metrics"
	"whrecon/internal/monitor/notify"
	"whrecon/internal/output"
	"whrecon/internal/output/terminal"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/retry"
	"whrecon/internal/store"
	"whrecon/internal/when"
)

type runFlags struct {
	storeFlags
	since, log string
	exitZero   bool
}

func (a *app) runCommand() *cobra.Command {
	var f runFlags
	command := &cobra.Command{
		Use:   "run [PAIR...]",
		Short: "Check new and recent hours and send alerts; for cron or another scheduler",
		Long: `For every pair, or the named ones: check the hours that closed since the last
run, drill the recent hours whose rows have changed, export incidents and send
alerts to the targets under notify. It prints nothing when there is no news, and
it is safe to kill, to repeat and to start twice. The config needs a store.

Exit codes:
  0  no incident of the recheck period is alerting, or all of them are muted
  1  an incident is alerting; --exit-zero changes only this code to 0
  2  bad usage, config or password; running again will not help
  3  could not check, store or deliver a message; the next run tries again`,
		Example: `  whrecon run
  whrecon run acme --since 2025-11-01
  whrecon run --exit-zero --log json`,
		RunE: func(cmd *cobra.Command, pairs []string) error {
			return a.runJob(cmd.Context(), f, pairs)
		},
	}
	flags := command.Flags()
	f.register(flags)
	flags.StringVar(&f.since, "since", "", "start a pair that has no history at the time `T` (default: the start of the recheck period)")
	flags.BoolVar(&f.exitZero, "exit-zero", false, "exit 0 while an incident is alerting, for schedulers that retry a failure")
	flags.StringVar(&f.log, "log", "", "log each step to standard error, as `FORMAT` text or json")
	return command
}

// jobRunner is one use of run, over all its pairs.
type jobRunner struct {
	*app
	*storeSession
	flags    runFlags
	log      *slog.Logger
	alerting bool
}

func (a *app) runJob(ctx context.Context, f runFlags, names []string) error {
	log, err := a.logger(f.log)
	if err != nil {
		return err
	}
	if f.log != "" {
		ctx = retry.WithListener(ctx, func(fault error) { log.Warn(fault.Error()) })
	}
	s := &jobRunner{app: a, flags: f, log: log}
	outcome := s.runPairs(ctx, names)
	if outcome != nil && f.log != "" {
		log.Error(outcome.Error())
		return loggedError{outcome}
	}
	if outcome == nil && s.alerting && !f.exitZero {
		return verdict(report.Differs)
	}
	return outcome
}

func (a *app) logger(format string) (*slog.Logger, error) {
	switch format {
	case "":
		return slog.New(slog.DiscardHandler), nil
	case "text":
		return slog.New(slog.NewTextHandler(a.stderr, nil)), nil
	case "json":
		return slog.New(slog.NewJSONHandler(output.InertJSON{To: a.stderr}, nil)), nil
	default:
		return nil, recon.Usagef("--log %q: give text or json", format)
	}
}

func (s *jobRunner) runPairs(ctx context.Context, names []string) (err error) {
	s.storeSession, err = s.openSession(ctx, s.flags.storeFlags, names)
	if err != nil {
		return err
	}
	if err := metrics.Check(s.config.Metrics); err != nil {
		return err
	}
	// Two runs at once agree on the state, and on who sends a message, by creating an object.
	if err := s.store.ProveExclusive(ctx, store.WriteTestName); err != nil {
		return errors.Join(fmt.Errorf("store: %w", err), s.publishFailure(ctx))
	}
	var failures []error
	var measured []metrics.Pair
	for _, pair := range s.pairs {
		began := time.Now()
		m := metrics.Pair{Name: pair.Name, LastRun: began}
		err := s.runPair(ctx, pair, &m)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		m.Failed, m.Duration = err != nil, time.Since(began)
		if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", pair.Name, err))
		}
		s.log.Info("finished", "pair", pair.Name, "failed", m.Failed, "seconds", float64(m.Duration.Milliseconds())/1000,
			"verified_until", m.VerifiedUntil, "affected", m.Affected, "alerting", m.Alerting, "muted", m.Muted)
		measured = append(measured, m)
	}
	return errors.Join(append(failures, metrics.Publish(ctx, s.config.Metrics, measured), s.sendSummaries(ctx))...)
}

// publishFailure tells the monitoring that no pair could be checked.
func (s *jobRunner) publishFailure(ctx context.Context) error {
	failed := make([]metrics.Pair, len(s.pairs))
	for i, pair := range s.pairs {
		failed[i] = metrics.Pair{Name: pair.Name, LastRun: time.Now(), Failed: true}
	}
	return metrics.Publish(ctx, s.config.Metrics, failed)
}

func (s *jobRunner) runPair(ctx context.Context, pair config.Pair, m *metrics.Pair) error {
	j, err := s.newJob(ctx, pair)
	if err != nil {
		return err
	}
	type incidentKey struct{ value, id string }
	announced := map[incidentKey]bool{}
	j.Announced = func(message notify.Message) {
		announced[incidentKey{message.Value, message.Incident}] = true
		// The stream keeps a failure for the exit code.
		_ = terminal.Printer{Colour: s.stdout.colour()}.News(s.stdout, message)
	}
	err = j.Run(ctx)
	j.Measure(m)
	for _, incident := range j.Alerting() {
		s.alerting = s.alerting || incident.Mute == nil
		if incident.Mute == nil && !announced[incidentKey{incident.ValueText(), incident.ID}] {
			fmt.Fprintln(s.stdout, s.formatter(pair).Reminder(incident))
		}
	}
	return err
}

func (s *jobRunner) newJob(ctx context.Context, pair config.Pair) (j *monitor.Job, err error) {
	j = &monitor.Job{
		Pair: pair, Warehouse: s.config.Warehouse, Retention: s.config.Retention,
		Clock: time.Now, Formatter: s.formatter(pair), Log: s.log.With("pair", pair.Name),
	}
	j.Now, err = s.flags.currentTime(pair)
	if err != nil {
		return nil, err
	}
	if s.flags.since != "" {
		j.Since, err = parseSince(s.flags.since, j.Now, pair.Zone)
		if err != nil {
			return nil, fmt.Errorf("--since: %w", err)
		}
	}
	if j.Notifiers, err = newNotifiers(s.config.Targets(&pair, nil)); err != nil {
		return nil, err
	}
	j.ValueNotifiers = map[string][]*notify.Notifier{}
	for _, own := range pair.Values {
		notifiers, err := newNotifiers(own.Notify)
		if err != nil {
			return nil, err
		}
		for i := 0; i < len(own.Values) && own.Notify != nil; i++ {
			j.ValueNotifiers[own.Values[i]] = notifiers
		}
	}
	j.History, err = history.Open(ctx, s.store, pair.Name)
	return j, err
}

func newNotifiers(targets []config.Target) (notifiers []*notify.Notifier, err error) {
	for _, target := range targets {
		notifier, err := notify.New(target)
		if err != nil {
			return nil, err
		}
		notifiers = append(notifiers, notifier)
	}
	return notifiers, nil
}

// parseSince also takes today and yesterday.
func parseSince(text string, now time.Time, zone *time.Location) (time.Time, error) {
	day, err := when.Day(text, now, zone)
	if err != nil {
		day.Start, err = when.Time(text, zone)
	}
	return day.Start, err
}
