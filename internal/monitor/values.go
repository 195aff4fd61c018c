package monitor

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/history"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// A split pair is drilled whole, and its own state says which hours are due. Each of its
// values is a job with no warehouse, which is handed its part of every result.

// eachValue visits the jobs of some values, out of so many that the pair has.
func (j *Job) eachValue(ctx context.Context, values []string, of int, visit func(own *Job, value string, locked func(func())) error) error {
	return j.History.EachValue(ctx, values, func(h *history.History, locked func(func())) error {
		value := *h.Value
		own := &Job{
			Pair: j.Pair.ForValue(value), History: h, Notifiers: j.Notifiers, Retention: j.Retention, Now: j.now(), Clock: j.Clock,
			Formatter: j.Formatter, Announced: j.Announced, Log: j.Log.With("value", value), failures: j.failures, values: of,
		}
		// Another value's thresholds are none of this one's settings.
		own.Pair.Values = nil
		if notifiers, given := j.ValueNotifiers[value]; given {
			own.Notifiers = notifiers
		}
		return visit(own, value, locked)
	})
}

// followSplit starts the values at the checkpoint when the config's split is new. Earlier hours stay the pair's.
func (r *round) followSplit(ctx context.Context) error {
	if split := r.History.State.Split; split == nil && r.Pair.SplitBy == "" || split != nil && split.By == r.Pair.SplitBy {
		return nil
	}
	return r.store(ctx, func(s *history.State) {
		s.Split, s.CheckedUntil = nil, recon.Latest(s.CheckedUntil, r.start)
		if r.Pair.SplitBy != "" {
			s.Split = &history.Split{By: r.Pair.SplitBy, From: s.CheckedUntil, Values: []string{}}
		}
		for i := range s.Hours {
			s.Hours[i].OfValues = nil
		}
	})
}

func (r *round) reviewValues(ctx context.Context) error {
	values := r.History.Values()
	return r.eachValue(ctx, values, len(values), func(own *Job, _ string, _ func(func())) error {
		if !own.needsReview() {
			return nil
		}
		return own.History.Update(ctx, func(s *history.State) error {
			own.applyReview(s)
			return nil
		})
	})
}

// findWatched lists the segments whose traffic each value needs. Those of a split pair are read once a round.
func (r *round) findWatched(ctx context.Context, day recon.Window) (map[string][]report.Segment, error) {
	if r.Pair.SplitBy == "" {
		return map[string][]report.Segment{"": alert.Watched(r.History.State.Hours, day)}, nil
	}
	if r.watched != nil {
		return r.watched, nil
	}
	watched, values := map[string][]report.Segment{}, r.History.Values()
	err := r.eachValue(ctx, values, len(values), func(own *Job, value string, locked func(func())) error {
		locked(func() { watched[value] = r.watchedBy(own.History.State) })
		return nil
	})
	if err == nil {
		r.watched = watched
	}
	return watched, err
}

// watchedBy covers the recent days and the week before them. An older day counts only the segments that have findings.
func (r *round) watchedBy(s *history.State) []report.Segment {
	return alert.Watched(s.Hours, recon.Window{Start: recon.Earliest(r.recheckFrom(), s.CheckedUntil), End: r.closed})
}

var errUnchanged = errors.New("nothing has changed")

// storeValues gives each value its part of a result. It returns the pair's values, with any new ones.
func (r *round) storeValues(ctx context.Context, result dayResult) ([]string, error) {
	split := r.History.State.Split
	if split == nil {
		return nil, nil
	}
	values := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(split.Values), maps.Keys(result.byValue)))))
	if len(values) > config.MaxValues {
		return nil, recon.Usagef("split_by: %s has over %d values, which is the limit; split by a dimension with fewer, or make several pairs with where", split.By, config.MaxValues)
	}
	var unknown []string
	err := r.eachValue(ctx, values, len(values), func(own *Job, value string, locked func(func())) error {
		err := own.History.Update(ctx, func(s *history.State) error { return r.applyToValue(own, s, result.of(value, split.From)) })
		locked(func() {
			if r.watched != nil {
				r.watched[value] = r.watchedBy(own.History.State)
			}
			if len(own.History.State.Hours) == 0 {
				unknown = append(unknown, value)
			}
		})
		return ignore(err, errUnchanged)
	})
	// A value may have rows only from before the split.
	return slices.DeleteFunc(values, func(value string) bool { return slices.Contains(unknown, value) }), err
}

// of returns one value's part of the hours from a time on.
func (d dayResult) of(value string, from time.Time) dayResult {
	own := dayResult{Drilled: alert.Drilled{Day: d.Day, Whole: d.Whole, Counted: d.byValue[value].Counted}, unconfirmed: d.unconfirmed}
	found := d.byValue[value].Hours
	for _, h := range d.Hours {
		switch i := slices.IndexFunc(found, func(own report.CheckedHour) bool { return own.Hour.Equal(h.Hour) }); {
		case h.Hour.Before(from):
		case i >= 0:
			own.Hours = append(own.Hours, found[i])
		default:
			own.Hours = append(own.Hours, report.CheckedHour{Hour: h.Hour})
		}
	}
	for _, s := range d.skipped {
		// A file that is owed is an incident of the pair, and not one of each value.
		if !s.Hour.Before(from) {
			own.skipped = append(own.skipped, alert.Skipped{Hour: s.Hour, Why: s.Why})
		}
	}
	return own
}

func (r *round) applyToValue(own *Job, s *history.State, result dayResult) error {
	// A value's history begins with the first result in which it has a row.
	if !slices.ContainsFunc(result.Hours, func(h report.CheckedHour) bool { return h.Rows.Sender+h.Rows.Receiver+h.Affected > 0 }) {
		unknown := func(hour time.Time) bool { return len(s.Hours) == 0 || hour.Before(s.Oldest()) }
		result.Hours = slices.DeleteFunc(slices.Clone(result.Hours), func(h report.CheckedHour) bool { return unknown(h.Hour) })
		result.skipped = slices.DeleteFunc(slices.Clone(result.skipped), func(skip alert.Skipped) bool { return unknown(skip.Hour) })
	}
	touched := map[time.Time]bool{}
	for _, h := range result.Hours {
		touched[h.Hour.UTC()] = true
	}
	for _, skip := range result.skipped {
		touched[skip.Hour.UTC()] = true
	}
	recorded := s.Recorded
	if r.recordedByValue != nil {
		s.Recorded = r.recordedByValue[*s.Value]
	}
	if len(touched) == 0 || own.isKnown(s, result) && slices.Equal(recorded, s.Recorded) {
		return errUnchanged
	}
	hours := slices.SortedFunc(maps.Keys(touched), time.Time.Compare)
	span := recon.Window{Start: hours[0], End: recon.Latest(hours[len(hours)-1], r.History.State.CheckedUntil)}
	if len(s.Hours) > 0 {
		span.Start = recon.Earliest(span.Start, s.CheckedUntil)
	}
	// The value had no row in the hours between, or it would have a record of them.
	s.Hours = alert.Fill(s.Hours, span, func(hour time.Time) bool {
		return !touched[hour.UTC()] && r.hasResult(hour) && !hour.Before(r.History.State.Split.From)
	})
	s.Thresholds = &own.Pair.Alert
	return own.apply(s, result)
}

// isKnown reports whether a result would leave a value's state as it is. Most of an old day's values have no news.
func (j *Job) isKnown(s *history.State, result dayResult) bool {
	policy := j.policy(s)
	if len(result.skipped) > 0 || policy.Reevaluate {
		return false
	}
	late := policy.Lateness(s.Hours)
	return !slices.ContainsFunc(result.Hours, func(h report.CheckedHour) bool {
		was := s.Hour(h.Hour)
		return was == nil || was.Blank || was.Unchecked != "" || late.Stale(was) || was.Rows != h.Rows || was.Fingerprints != h.Fingerprints ||
			was.InFlight != h.InFlight || was.Open != h.Open || !maps.Equal(was.Findings, h.Findings) || was.Totals.Sender.Events() != h.Totals.Sender.Events()
	})
}
