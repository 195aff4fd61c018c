package ladder

import (
	"context"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/recon"
	"whrecon/internal/search"
	"whrecon/internal/trail"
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
