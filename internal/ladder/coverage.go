package ladder

import (
	"context"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/recon"
	"whrecon/internal/search"
	"whrecon/internal/trail"
	"whrecon/internal/when"
)

// Coverage is the times that a side has rows for.
type Coverage struct {
	// Oldest and Newest are the first and last true occurred_at within the side's where. They are zero if it has no rows.
	Oldest, Newest time.Time
	// Expired says that a TTL of the side's table is due for the events before it. It is zero if none is known to be.
	Expired time.Time
}

// Coverage is measured on the first call, since it reads the times of both whole tables.
func (w *Checker) Coverage(ctx context.Context) (recon.Sides[Coverage], error) {
	if w.coverage == nil {
		var sides recon.Sides[Coverage]
		t := &trail.Trail{Conns: w.conns}
		err := trail.OnBoth(ctx, func(ctx context.Context, side recon.Side) error {
			extent, err := exec.One(ctx, t, w.plan.Extent(side))
			if err != nil {
				return err
			}
			expired, err := search.Expired(ctx, t, w.plan, side)
			*sides.Of(side) = Coverage{Oldest: extent.Start, Newest: extent.End, Expired: expired}
			return err
		})
		if err != nil {
			return recon.Sides[Coverage]{}, err
		}
		w.coverage = &sides
	}
	return *w.coverage, nil
}

// coveredUntil is the end of the last day that every file has rows for, given when the files were written.
// A file that runs over into the day on which it was written may have been cut at another zone's midnight, so it covers no more than its rows.
func (w *Checker) coveredUntil(ctx context.Context, written time.Time) (time.Time, error) {
	until := w.now
	for _, side := range w.pair.Files() {
		coverage, err := w.Coverage(ctx)
		if err != nil {
			return until, err
		}
		end := coverage.Of(side).Newest
		if day := when.DayOf(end, w.pair.FileZone(side)); !end.IsZero() && (!written.Before(day.End) || day.Contains(coverage.Of(side).Oldest)) {
			end = day.End
		}
		until = recon.Earliest(until, recon.Latest(end, recon.TrueTimes.Start))
	}
	return until.UTC(), nil
}

// RowsBefore counts a side's stored rows before a time.
func (w *Checker) RowsBefore(ctx context.Context, side recon.Side, end time.Time) (uint64, error) {
	return exec.One(ctx, w.conns, w.plan.CountStored(recon.TaskRetention, side, recon.Window{Start: recon.TrueTimes.Start, End: end}))
}
