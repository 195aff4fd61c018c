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
		w.outstanding = &shares
	}
	return *w.outstanding, nil
}

func (d *Session) measureOutstanding(ctx context.Context) (recon.Outstanding, error) {
	if !d.Rules.Mapped.Receiver.Has(recon.RecordedAt) {
		return nil, nil
	}
	now := d.knownUntil().Truncate(time.Second)
	week := recon.Window{Start: now.Add(-watermarkSpan), End: now}
	rows, err := exec.One(ctx, d.Trail, d.Plan.CountStored(recon.TaskWatermark, recon.Receiver, week))
	if err != nil {
		return nil, err
	}
	var delays recon.EventDelays
	var told bool
	err = d.Trail.Conns.RetryInterrupted(ctx, func() (err error) {
		delays, told, err = d.withoutUpdates(ctx, week, rows, outstandingEvents)
		return err
	})
	// Updates that pass for late arrivals would excuse a loss.
	if err != nil || !told && !d.Plan.KeepsStates(recon.Receiver) {
		return nil, err
	}
	return delays.Outstanding(week), nil
}
