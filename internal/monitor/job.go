// Package monitor is the scheduled run of one pair: check, export, announce, deliver.
//
// Each step finds its work in the stored state and records it there when it is
// done, so a run can die anywhere and the next one carries on.
package monitor

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/ladder"
	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/history"
	"whrecon/internal/monitor/notify"
	"whrecon/internal/output/incidents"
	"whrecon/internal/recon"
	"whrecon/internal/source"
	"whrecon/internal/when"
)

const (
	// baselineSpan is the history that alerts need: five of each weekday.
	baselineSpan = 35 * 24 * time.Hour
	// maxCatchUpYears refuses a slip in the year, which would drill thousands of empty days.
	maxCatchUpYears = 5
)

// Job is one run of one pair.
type Job struct {
	Pair      config.Pair
	History   *history.History
	Warehouse config.Warehouse
	Notifiers []*notify.Notifier
	// ValueNotifiers has those of the values that have their own.
	ValueNotifiers map[string][]*notify.Notifier
	// Retention is 0 to keep everything.
	Retention time.Duration

	// Since is where a pair with no history starts; zero is the start of the recheck span.
	Since time.Time
	// Now may come from a flag. Clock is the real one, which runs share.
	Now   time.Time
	Clock func() time.Time
	// Formatter writes the messages.
	Formatter incidents.Formatter
	// Announced is told of each message as it is queued.
	Announced func(notify.Message)
	Log       *slog.Logger

	sides   *source.Source
	checker *ladder.Checker
	// failures counts the messages in a row that each target has not taken. The jobs of a pair's values share it.
	failures map[*notify.Notifier]int
	// values is how many the pair has, in the job of one of them.
	values int
	// results has what became of a split pair's values.
	results map[string]valueResult
	// redo has the days to drill again, since this run may have written older results over another run's in the values' states.
	redo []time.Time
}

// Run takes every step, whatever became of those before it: a warehouse that
// is down must not hold back a message, nor a full disk an alert.
func (j *Job) Run(ctx context.Context) error {
	if err := j.fits(); err != nil {
		return err
	}
	defer j.closeSides()
	j.failures = map[*notify.Notifier]int{}
	checked := j.check(ctx)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	finishValues := func(ctx context.Context) error { return j.finishValues(ctx, checked) }
	return errors.Join(checked, j.takeSteps(ctx, checked, j.watchProgress, j.export, j.announce, j.deliver, finishValues))
}

func (j *Job) closeSides() {
	if j.sides == nil {
		return
	}
	for _, side := range recon.BothSides {
		if table := j.sides.Conns.Copy(side); table != nil {
			j.Log.Info("copied", "side", side, "rows", table.Copied())
		}
	}
	j.sides.Close()
}

// takeSteps ends by publishing. The run is a success unless a step fails, or an earlier one has.
func (j *Job) takeSteps(ctx context.Context, earlier error, steps ...func(context.Context) error) error {
	var errs []error
	for _, step := range steps {
		errs = append(errs, step(ctx))
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
	failure := errors.Join(errs...)
	err := j.publish(ctx, func(s *history.State) {
		if failure == nil && earlier == nil {
			s.LastSuccess = j.Clock().UTC().Truncate(time.Second)
		}
	})
	return errors.Join(failure, err)
}

// fits refuses a state that the job cannot carry on from.
func (j *Job) fits() error {
	checkpoint := j.History.State.CheckedUntil
	startOver := "to start over, move " + j.History.Location("state") + " away and give --since"
	switch {
	case checkpoint.IsZero() && j.Since.After(j.Now):
		return recon.Usagef("--since: %s is in the future; give a time in the past", j.Since.Format(time.RFC3339))
	case checkpoint.IsZero() && !j.Since.IsZero() && j.Since.AddDate(maxCatchUpYears, 0, 0).Before(j.Now):
		return recon.Usagef("--since: %s is over %d years ago; give a later time", j.Since.Format(time.RFC3339), maxCatchUpYears)
	case !checkpoint.IsZero() && !when.StartOfHour(checkpoint, j.Pair.Zone).Equal(checkpoint):
		return recon.Usagef("timezone: the stored hours do not begin on the hour in %s; restore the previous time zone or, %s", j.Pair.Zone, startOver)
	case !j.Formatter.NowGiven && checkpoint.After(j.Now.Add(time.Hour)):
		return recon.Usagef("the store is checked until %s, which is in the future: a run had a wrong clock or --now; %s",
			checkpoint.Format(time.RFC3339), startOver)
	}
	return nil
}

// now never goes back, as when a scheduler repeats an earlier run.
func (j *Job) now() time.Time { return recon.Latest(j.Now, j.History.State.Now) }

// recheckFrom is the start of the span that every run compares again.
func (j *Job) recheckFrom() time.Time {
	return when.StartOfHour(j.now().Add(-j.Pair.Recheck), j.Pair.Zone)
}

// lookbackFrom is the start of the span that the daily pass compares.
func (j *Job) lookbackFrom() time.Time {
	return recon.Earliest(j.recheckFrom(), when.StartOfHour(j.now().Add(-j.Pair.Lookback), j.Pair.Zone))
}

func (j *Job) watching(ctx context.Context) (_ *ladder.Checker, err error) {
	if j.checker != nil {
		return j.checker, nil
	}
	if j.sides == nil {
		if j.sides, err = source.Open(ctx, j.Warehouse, j.Pair); err != nil {
			return nil, err
		}
	}
	if j.checker, err = ladder.NewChecker(ctx, j.sides.Conns, j.sides.Pair, j.now(), j.History.State.Watermark); err != nil {
		return nil, err
	}
	j.Pair.SplitBy = j.checker.SplitBy()
	j.assumeDelay()
	for _, warning := range j.checker.Warnings() {
		j.Log.Warn(warning)
	}
	return j.checker, nil
}

// keepFrom is the start of the hours that the state must hold. The two days
// make the oldest day that is compared a whole one, in any zone.
func (j *Job) keepFrom() time.Time {
	return j.History.State.CheckedUntil.Add(-max(baselineSpan, j.Pair.Lookback, j.Pair.Recheck)).AddDate(0, 0, -2)
}

func (j *Job) publish(ctx context.Context, also func(*history.State)) error {
	return j.History.Publish(ctx, j.keepFrom(), func(s *history.State, i *alert.Incident) bool {
		_, due := i.Due(s.Hours, s.Mutes, j.now())
		return due || j.needsExport(s, i) || i.Current(j.recheckFrom())
	}, also)
}
