package monitor

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"whrecon/internal/ladder"
	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/history"
	"whrecon/internal/recon"
)

const (
	oneDay = 24 * time.Hour
	// spareHours is how far a long catch-up lets the state outgrow its span.
	spareHours = 7 * oneDay
)

// checkDay brings some hours of a day up to date, and stores the result.
func (r *round) checkDay(ctx context.Context, day recon.Window, due *dueDay) error {
	err := r.checkAndStore(ctx, day, due)
	if err != nil {
		// It may hold results that the state has not.
		delete(r.caches, day.Start.Unix())
	}
	if err == nil && r.History.State.Oldest().Before(r.keepFrom().Add(-spareHours)) {
		err = r.publish(ctx, func(*history.State) {})
		r.start = r.History.State.Oldest()
	}
	return err
}

var errUnconfirmed = errors.New("a message would rest on a short look-up")

func (r *round) checkAndStore(ctx context.Context, day recon.Window, due *dueDay) error {
	u, err := r.updateDay(ctx, day, due)
	if err != nil {
		return err
	}
	// Nobody is told of findings that a longer look could change.
	if err = u.judgeAndStore(ctx); errors.Is(err, errUnconfirmed) {
		if err = u.drillWhole(ctx, r.checker.FullReach()); err == nil {
			err = u.judgeAndStore(ctx)
		}
	}
	if err != nil || due.related == nil {
		return err
	}
	// Only now is it true that the day's record takes those rows into account.
	u.cache.Related = *due.related
	return r.writeCache(ctx, day, u.cache)
}

// judgeAndStore writes the pair's state last, so that a run which dies before that checks the day again.
func (u *dayUpdate) judgeAndStore(ctx context.Context) error {
	day, state := u.day.Start, u.History.State
	result, err := u.toJudge(ctx)
	if err != nil || len(result.Hours)+len(result.skipped) == 0 && !slices.ContainsFunc(slices.Concat(state.Revisit, state.Partial), day.Equal) {
		return err
	}
	result.unconfirmed = u.unconfirmed || !u.whole && slices.ContainsFunc(state.Unconfirmed, day.Equal)
	values, err := u.storeValues(ctx, result)
	if err != nil {
		return err
	}
	if err := u.writeCache(ctx, u.day, u.cache); err != nil {
		return err
	}
	err = u.tryStore(ctx, func(s *history.State) error {
		s.Recorded, s.RecordedAt = u.recorded, u.recordedAt
		u.noteWorkLeft(s)
		if s.Split != nil {
			s.Split.Values = values
		}
		return u.apply(s, result)
	})
	u.redo = without(u.redo, day)
	if errors.Is(err, errOvertaken) && len(values) > 0 {
		u.redo = with(u.redo, day)
	}
	return err
}

// toJudge adds to the updated hours what the alerts need.
func (u *dayUpdate) toJudge(ctx context.Context) (dayResult, error) {
	results := u.results()
	result := dayResult{Drilled: alert.Drilled{Day: u.day, Whole: len(results)+len(u.skipped) == len(hoursOf(u.closedPart(u.day)))}}
	for _, hour := range slices.SortedFunc(maps.Keys(u.skipped), time.Time.Compare) {
		if s, record := u.skipped[hour], u.record(hour); record == nil || record.Unchecked != s.Why {
			result.skipped = append(result.skipped, s)
		}
	}
	if len(result.skipped) > 0 {
		u.Log.Info("some hours cannot be checked", "from", result.skipped[0].Hour, "hours", len(result.skipped), "why", result.skipped[0].Why)
	}
	if len(results) == 0 {
		return result, nil
	}
	if slices.ContainsFunc(results, func(h ladder.HourResult) bool { return h.Affected > 0 }) {
		if err := u.measureArrivals(ctx); err != nil {
			return result, err
		}
	}
	watched, err := u.findWatched(ctx, u.day)
	if err != nil {
		return result, err
	}
	checked, err := u.checker.CountTraffic(ctx, results, watched)
	result.Hours, result.Counted, result.byValue = checked.Hours, checked.Counted, checked.Values
	return result, err
}

// noteWorkLeft enters in a state, which does not have the new results yet, what later steps must do.
func (u *dayUpdate) noteWorkLeft(s *history.State) {
	day := u.day.Start
	if u.whole && !u.unconfirmed {
		s.Revisit, s.Unconfirmed = without(s.Revisit, day), without(s.Unconfirmed, day)
	}
	if u.unconfirmed {
		s.Unconfirmed = with(s.Unconfirmed, day)
	}
	if s.Partial = without(s.Partial, day); !u.complete {
		s.Partial = with(s.Partial, day)
	}
	s.Revisit = with(s.Revisit, u.revisit...)
	for _, drilled := range u.drills {
		s.Revisit, s.Watermark = with(s.Revisit, without(u.settled(s, drilled), day)...), drilled.Report.Watermark
	}
	for _, seen := range u.scatter {
		s.Scatter = s.Scatter.With(seen)
	}
}

// hasNews reports whether an incident is to be announced or exported.
func (j *Job) hasNews(s *history.State) bool {
	return slices.ContainsFunc(s.Incidents, func(i alert.Incident) bool {
		_, due := i.Due(s.Hours, s.Mutes, j.now())
		return i.Alerting && due || j.needsExport(s, &i)
	})
}

// dayResult is what a run has found of some hours of a day.
type dayResult struct {
	alert.Drilled
	skipped []alert.Skipped
	byValue map[string]ladder.CountedHours
	// unconfirmed says that some of its events were not looked up at the full reach.
	unconfirmed bool
}

// apply judges a result, and enters it in a state. That must not be stored after an error.
func (j *Job) apply(s *history.State, result dayResult) error {
	s.Hours = j.policy(s).Skip(s.Hours, result.skipped)
	if len(result.Hours) > 0 {
		s.Hours = j.policy(s).Update(s.Hours, result.Drilled)
	}
	s.Now, s.Incidents = j.now().UTC(), alert.Track(s.Incidents, s.Hours, j.now())
	if n := len(s.Hours); n > 0 {
		s.CheckedUntil = recon.Latest(s.CheckedUntil, s.Hours[n-1].Hour.Add(time.Hour))
	}
	s.Verified = s.VerifiedUntil()
	if result.unconfirmed && j.hasNews(s) {
		return errUnconfirmed
	}
	return nil
}

func (j *Job) policy(s *history.State) alert.Policy {
	p := alert.Policy{Thresholds: j.Pair.Alert, Zone: j.Pair.Zone, Now: j.now(), Recorded: s.Recorded, Reevaluate: s.Settings != j.settings(), Values: j.values}
	if s.Split != nil {
		p.SplitFrom = s.Split.From
	}
	return p
}

func with(days []time.Time, more ...time.Time) []time.Time {
	days = append(days, more...)
	slices.SortFunc(days, time.Time.Compare)
	return slices.CompactFunc(days, time.Time.Equal)
}

func without(days []time.Time, day time.Time) []time.Time { return slices.DeleteFunc(days, day.Equal) }
