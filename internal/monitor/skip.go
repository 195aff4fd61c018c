package monitor

import (
	"context"
	"slices"
	"time"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/when"
)

// survivors is the most that is left of the rows before a time, as one in so many, if the oldest rows were trimmed.
// A table that is trimmed by arrival keeps the late rows of older hours.
const survivors = 10

// uncheckable lists those of some sorted hours that cannot be compared, since a side's rows have expired or its file has none.
// Rows that are gone for any other reason are a finding.
func (r *round) uncheckable(ctx context.Context, hours []time.Time) (skipped []alert.Skipped, err error) {
	hourly := !r.History.State.CheckedUntil.Before(r.closed.Add(-oneDay))
	for _, hour := range hours {
		// An hourly run reaches a new hour long before any TTL does.
		recent := hourly && !hour.Before(r.recheckFrom())
		s, record := alert.Skipped{Hour: hour}, r.record(hour)
		switch {
		case record != nil && record.Unchecked == alert.Expired:
			s.Why = alert.Expired
		case recent && !recon.AnyContains(r.compared, hour) && len(r.Pair.Files()) == 0:
			continue
		}
		for _, side := range recon.BothSides {
			if s.Why == "" {
				if s, err = r.whyUncheckable(ctx, side, hour); err != nil {
					return nil, err
				}
			}
		}
		if s.Why != "" {
			skipped = append(skipped, s)
		}
	}
	return skipped, nil
}

// record returns an hour's stored record, or nil.
func (r *round) record(hour time.Time) *alert.Hour { return r.History.State.Hour(hour) }

func (r *round) hasResult(hour time.Time) bool { return r.record(hour) != nil && !r.record(hour).Blank }

func (r *round) whyUncheckable(ctx context.Context, side recon.Side, hour time.Time) (alert.Skipped, error) {
	s := alert.Skipped{Hour: hour}
	gone, err := r.removed(ctx, side, hour)
	switch {
	case err != nil:
		return s, err
	case gone:
		s.Why = alert.Expired
	case r.Pair.Sides.Of(side).File != nil:
		return r.outsideFile(ctx, side, hour)
	}
	return s, nil
}

// removed reports whether an hour lacks rows that a TTL, or the trimming of the oldest rows, has taken.
func (r *round) removed(ctx context.Context, side recon.Side, hour time.Time) (bool, error) {
	if r.hasResult(hour) {
		if has, had, err := r.rows(ctx, side, hour); err != nil || has >= had {
			return false, err
		}
	}
	horizon, err := r.horizon(ctx, side)
	if err != nil || !hour.Before(horizon) {
		return false, err
	}
	has, had, err := r.rows(ctx, side, hour)
	return has < had || has == 0 && r.Pair.Sides.Of(side).File == nil, err
}

// rows returns what a side has in an hour, and what it had. With no record, that is taken to be what the other side has.
func (r *round) rows(ctx context.Context, side recon.Side, hour time.Time) (has, had uint64, err error) {
	sums, err := r.presentChecksums(ctx, hour)
	if r.hasResult(hour) {
		return sums.Of(side).Rows, *r.record(hour).Rows.Of(side), err
	}
	return sums.Of(side).Rows, sums.Of(side.Other()).Rows, err
}

// presentChecksums returns the warehouse's for an hour. If this round does not know them, it reads all that it lacks of the hour's day.
func (r *round) presentChecksums(ctx context.Context, hour time.Time) (recon.Sides[recon.Checksum], error) {
	known := func(hour time.Time) bool {
		_, known := r.checksums[hour.UTC()]
		return known
	}
	var err error
	if !known(hour) {
		err = r.readChecksums(ctx, slices.DeleteFunc(hoursOf(when.DayOf(hour, r.Pair.Zone)), known))
	}
	return r.checksums[hour.UTC()], err
}

// horizon is the time before which a side's rows may have been removed for their age.
func (r *round) horizon(ctx context.Context, side recon.Side) (time.Time, error) {
	if known := *r.horizons.Of(side); known != nil {
		return *known, nil
	}
	coverage, err := r.checker.Coverage(ctx)
	if err != nil {
		return time.Time{}, err
	}
	trimmed, err := r.trimmedUntil(ctx, side)
	horizon := recon.Latest(coverage.Of(side).Expired, trimmed)
	*r.horizons.Of(side) = &horizon
	return horizon, err
}

// trimmedUntil follows the oldest hours for as long as their rows are gone, and includes the hour in which they begin.
// A table's trimming never reaches the recheck span: losing that is an incident. A file may be replaced by the next day's.
func (r *round) trimmedUntil(ctx context.Context, side recon.Side) (time.Time, error) {
	state, end := r.History.State, r.recheckFrom()
	if r.Pair.Sides.Of(side).File != nil {
		end = state.CheckedUntil
	}
	first := slices.IndexFunc(state.Hours, func(h alert.Hour) bool { return *h.Rows.Of(side) > 0 })
	if first < 0 {
		return time.Time{}, nil
	}
	start := recon.Latest(state.Hours[first].Hour, recon.Earliest(r.lookbackFrom(), state.CheckedUntil.Add(-oneDay)))
	var expected uint64
	until := start
	for whole := false; !whole && until.Before(end); until = until.Add(time.Hour) {
		if record := r.record(until); record != nil && record.Unchecked == alert.Expired {
			expected += *record.Rows.Of(side)
			continue
		}
		has, had, err := r.rows(ctx, side, until)
		if err != nil {
			return time.Time{}, err
		}
		// One row of one may be a survivor.
		whole, expected = 2*has > had && has > 1, expected+had-min(has, had)
	}
	older, err := r.checker.RowsBefore(ctx, side, start)
	if err != nil || older*survivors > expected {
		return time.Time{}, err
	}
	return until, nil
}

// outsideFile skips an hour of a day that a side's files have no row for. They owe that day if they had an earlier one.
func (r *round) outsideFile(ctx context.Context, side recon.Side, hour time.Time) (alert.Skipped, error) {
	s, day := alert.Skipped{Hour: hour}, when.DayOf(hour, r.Pair.FileZone(side))
	var expected uint64
	for t := when.StartOfHour(day.Start, r.Pair.Zone); t.Before(day.End); t = t.Add(time.Hour) {
		has, had, err := r.rows(ctx, side, t)
		if err != nil || has > 0 {
			return s, err
		}
		expected += had
	}
	if expected == 0 && r.hasResult(hour) {
		return s, nil
	}
	coverage, err := r.checker.Coverage(ctx)
	oldest := coverage.Of(side).Oldest
	began := !oldest.IsZero() && oldest.Before(hour) || slices.ContainsFunc(r.History.State.Within(recon.Window{End: hour}), func(h alert.Hour) bool { return *h.Rows.Of(side) > 0 })
	if expected > 0 || !began {
		s.Why = alert.NoFile
	}
	if began && !r.hasResult(hour) && expected >= max(r.Pair.Alert.MinEvents, 1) {
		s.Owed = side
	}
	return s, err
}
