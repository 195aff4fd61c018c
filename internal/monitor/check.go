package monitor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	"whrecon/internal/ladder"
	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/changes"
	"whrecon/internal/monitor/history"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/when"
)

// maxFailedDays tells a day that cannot be drilled from a warehouse that is down.
const maxFailedDays = 3

var errOvertaken = errors.New("another run has checked the same hours")

// firstPause is how long the state must be still before an overtaken run goes on.
const firstPause = 250 * time.Millisecond

// check brings the stored hours up to date. Some work is due in every round until one finishes, so two
// runs could overtake each other for ever. The loser therefore waits for the winner, and longer each time.
func (j *Job) check(ctx context.Context) error {
	for pause := firstPause; ; pause *= 2 {
		if err := j.checkOnce(ctx); !errors.Is(err, errOvertaken) {
			return err
		}
		j.Log.Info("another run finished first; continuing from its state")
		j.checker = nil
		if err := j.awaitOtherRuns(ctx, pause); err != nil {
			return err
		}
	}
}

// awaitOtherRuns returns when no check has been stored for a whole pause.
func (j *Job) awaitOtherRuns(ctx context.Context, pause time.Duration) error {
	for {
		checks := j.History.State.Checks
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		if err := j.History.Reload(ctx); err != nil || j.History.State.Checks == checks {
			return err
		}
	}
}

// round is one try at the check, from one state.
type round struct {
	*Job
	checker *ladder.Checker
	// checks is what the state's count must still be for a result to be stored.
	checks uint64
	// start is the first hour there is a record of, or will be, and closed the new checkpoint.
	start, closed time.Time
	daily         bool
	// compared has the spans of stored hours that are held against the warehouse.
	compared []recon.Window
	// changed has those of them in which a side has other rows than the record says, or may have.
	changed map[time.Time]recon.Sides[bool]
	// checksums has the present ones of the hours for which they are known.
	checksums map[time.Time]recon.Sides[recon.Checksum]
	// markers are stored once all that they have reported is up to date.
	markers recon.Sides[changes.Marker]
	// caches are by the day's start in Unix seconds.
	caches map[int64]*dayCache
	// horizons are nil until they are needed.
	horizons   recon.Sides[*time.Time]
	recorded   recon.Outstanding
	recordedAt time.Time
	// watched and recordedByValue are a split pair's, and nil until they are needed.
	watched         map[string][]report.Segment
	recordedByValue map[string]recon.Outstanding
}

func (j *Job) checkOnce(ctx context.Context) error {
	r, err := j.newRound(ctx)
	if err != nil {
		return err
	}
	if err := r.followSplit(ctx); err != nil {
		return err
	}
	if err := r.review(ctx); err != nil {
		return err
	}
	due, err := r.dueDays(ctx)
	if err != nil {
		return err
	}
	checkpoint := r.newHours().Start
	var failures []error
	try := func(day time.Time, work *dueDay) error {
		switch err := r.checkDay(ctx, when.DayOf(day, j.Pair.Zone), work); {
		case err == nil:
			return nil
		case errors.Is(err, errOvertaken), ctx.Err() != nil:
			return err
		default:
			failures = append(failures, fmt.Errorf("checking %s: %w", day.In(j.Pair.Zone).Format(time.DateOnly), err))
		}
		// The checkpoint cannot pass a day that failed, but an old day must not stop the others.
		if work.movesPast(checkpoint) || len(failures) == maxFailedDays {
			return errors.Join(failures...)
		}
		return nil
	}
	for _, day := range inOrder(due, checkpoint) {
		if err := try(day, due[day]); err != nil {
			return err
		}
	}
	again, err := r.daysToRevisit(ctx)
	if err != nil {
		return errors.Join(append(failures, err)...)
	}
	for _, day := range inOrder(again, checkpoint) {
		if err := try(day, again[day]); err != nil {
			return err
		}
	}
	if len(failures) > 0 {
		return errors.Join(failures...)
	}
	return r.finish(ctx)
}

func (j *Job) newRound(ctx context.Context) (*round, error) {
	checker, err := j.watching(ctx)
	if err != nil {
		return nil, err
	}
	state := j.History.State
	r := &round{Job: j, checker: checker, checks: state.Checks, start: state.Oldest(), recorded: state.Recorded, recordedAt: state.RecordedAt}
	r.changed, r.checksums = map[time.Time]recon.Sides[bool]{}, map[time.Time]recon.Sides[recon.Checksum]{}
	r.markers, r.caches = state.Markers, map[int64]*dayCache{}
	switch {
	case !r.start.IsZero():
	case j.Since.IsZero():
		r.start = j.recheckFrom()
	default:
		r.start = when.StartOfHour(j.Since, j.Pair.Zone)
	}
	r.closed = recon.Latest(r.start, state.CheckedUntil)
	if !j.now().Add(-j.Pair.Watermark.Min).Before(r.closed.Add(time.Hour)) {
		watermark, err := checker.Watermark(ctx)
		if err != nil {
			return nil, err
		}
		r.closed = recon.Latest(r.closed, when.StartOfHour(watermark, j.Pair.Zone))
	}
	r.daily = state.SweptUntil.Before(r.today())
	return r, nil
}

// review lets the stored hours follow thresholds that have been raised.
func (r *round) review(ctx context.Context) error {
	if !r.needsReview() {
		return nil
	}
	if err := r.reviewValues(ctx); err != nil {
		return err
	}
	return r.store(ctx, r.applyReview)
}

func (j *Job) needsReview() bool {
	return len(j.History.State.Hours) > 0 && j.History.State.Settings != j.settings()
}

func (j *Job) applyReview(s *history.State) {
	// A state of format 1 does not say what they were.
	s.Hours = j.policy(s).Review(s.Hours, *cmp.Or(s.Thresholds, &report.Thresholds{}))
	s.Incidents, s.Thresholds = alert.Track(s.Incidents, s.Hours, j.now()), &j.Pair.Alert
}

// today is the start of the day that the new checkpoint is in.
func (r *round) today() time.Time { return when.DayOf(r.closed, r.Pair.Zone).Start }

func (r *round) closedPart(day recon.Window) recon.Window {
	return recon.Window{Start: recon.Latest(day.Start, r.start), End: recon.Earliest(day.End, r.closed)}
}

// finish records that nothing is left of the changes, of the daily pass or of a change of settings.
func (r *round) finish(ctx context.Context) error {
	state := r.History.State
	if !r.daily && state.Settings == r.settings() && reflect.DeepEqual(state.Markers, r.markers) && state.Delay.At.Equal(r.delay().At) {
		return nil
	}
	if r.daily {
		if err := r.prune(ctx); err != nil {
			return err
		}
	}
	return r.store(ctx, func(s *history.State) {
		s.Settings, s.SweptUntil, s.Markers, s.Delay = r.settings(), r.today(), r.markers, r.delay()
		if r.daily {
			s.Unconfirmed = nil
		}
		// A first run that finds no closed hour still fixes where the next one starts.
		s.CheckedUntil = recon.Latest(s.CheckedUntil, r.start)
	})
}

func (r *round) prune(ctx context.Context) error {
	if err := r.History.PruneCache(ctx, when.DayOf(r.lookbackFrom(), r.Pair.Zone).Start); err != nil || r.Retention == 0 {
		return err
	}
	return r.History.Prune(ctx, r.now().Add(-r.Retention))
}

func (r *round) store(ctx context.Context, change func(*history.State)) error {
	return r.tryStore(ctx, func(s *history.State) error {
		change(s)
		return nil
	})
}

// tryStore fails with errOvertaken if another run has stored a check since this round began.
func (r *round) tryStore(ctx context.Context, change func(*history.State) error) error {
	err := r.History.Update(ctx, func(s *history.State) error {
		if s.Checks != r.checks {
			return errOvertaken
		}
		s.Checks++
		err := change(s)
		s.Thresholds = &r.Pair.Alert
		return err
	})
	if err == nil {
		r.checks++
	}
	return err
}
