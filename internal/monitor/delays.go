package monitor

import (
	"context"
	"time"

	"whrecon/internal/monitor/history"
)

const (
	// delayLife, for each day that the delay was measured on, is how long it stands. The median of a week moves slowly.
	delayLife = oneDay / 7
	// recordedLife is the least time for which the receiver's arrival times stand.
	recordedLife = 6 * time.Hour
)

// assumeDelay spares the checker a pass over the week, if a recent run has made one.
// A file's delay is measured each time, since the file may be a new one.
func (j *Job) assumeDelay() {
	known := j.History.State.Delay
	if known.Rules == j.rules() && len(j.Pair.Files()) == 0 && j.now().Sub(known.At) < lifeOf(known) {
		j.checker.AssumeDelay(known.Basis)
	}
}

func lifeOf(delay history.Delay) time.Duration { return time.Duration(delay.Basis.Days) * delayLife }

// delay returns the latest measure.
func (r *round) delay() history.Delay {
	if basis, measured := r.checker.MeasuredDelay(); measured {
		return history.Delay{Basis: basis, At: r.now().UTC(), Rules: r.rules()}
	}
	return r.History.State.Delay
}

// measureArrivals learns from the receiver's arrival times how many events are usually late, unless that is known.
func (r *round) measureArrivals(ctx context.Context) (err error) {
	if r.now().Sub(r.recordedAt) < max(recordedLife, lifeOf(r.delay())) {
		return nil
	}
	if r.Pair.SplitBy == "" {
		r.recorded, err = r.checker.Outstanding(ctx)
	} else {
		r.recordedByValue, err = r.checker.OutstandingByValue(ctx)
	}
	if err == nil {
		r.recordedAt = r.now().UTC()
	}
	return err
}
