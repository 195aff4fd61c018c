package ladder

import (
	"context"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/recon"
)

// outstandingEvents is more than the watermark fetches, since slow retries are rarer than one in a hundred.
const outstandingEvents = 50_000

// Outstanding is measured on the first call, from the receiver's arrival times of the past week. It is nil if there are none.
func (w *Checker) Outstanding(ctx context.Context) (recon.Outstanding, error) {
	if w.outstanding == nil {
		shares, err := w.newDrill(recon.Window{}).measureOutstanding(ctx)
		if err != nil {
			return nil, err
		}
		w.outstanding = new(shares[""])
	}
	return *w.outstanding, nil
}

// OutstandingByValue is Outstanding for each value of a split pair, from its own events in the same sample.
// It leaves out a value that has no share.
func (w *Checker) OutstandingByValue(ctx context.Context) (_ map[string]recon.Outstanding, err error) {
	if w.outstandingByValue == nil {
		w.outstandingByValue, err = w.newDrillByValue(recon.Window{}).measureOutstanding(ctx)
	}
	return w.outstandingByValue, err
}

func (d *Session) measureOutstanding(ctx context.Context) (map[string]recon.Outstanding, error) {
	values := map[string]recon.Outstanding{}
	if !d.Rules.Mapped.Receiver.Has(recon.RecordedAt) {
		return values, nil
	}
	now := d.knownUntil().Truncate(time.Second)
	week := recon.Window{Start: now.Add(-watermarkSpan), End: now}
	rows, err := exec.One(ctx, d.Trail, d.Plan.CountStored(recon.TaskWatermark, recon.Receiver, week))
	if err != nil {
		return nil, err
	}
	var measured map[string]measuredDelays
	err = d.Trail.Conns.RetryInterrupted(ctx, func() (err error) {
		measured, err = d.withoutUpdates(ctx, week, rows, outstandingEvents)
		return err
	})
	if err != nil {
		return nil, err
	}
	for value, delays := range measured {
		// Updates that pass for late arrivals would excuse a loss.
		if shares := delays.Outstanding(week); shares != nil && (delays.told || d.Plan.KeepsStates(recon.Receiver)) {
			values[value] = shares
		}
	}
	return values, nil
}
