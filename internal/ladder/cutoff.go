package ladder

import (
	"cmp"
	"context"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/recon"
	"whrecon/internal/trail"
)

// SetCutoff measures a side's delay, and with it the latest recorded_at in the window.
func (d *Session) SetCutoff(ctx context.Context, side recon.Side, canCutOff bool) error {
	if !d.Rules.Mapped.Of(side).Has(recon.RecordedAt) {
		return nil
	}
	cutoff := d.View.Cutoffs.Of(side)
	cutoff.Until = d.View.Began.Add(recon.CutoffHorizon)
	delay, err := exec.One(ctx, d.Trail, d.Plan.Delay(side, &d.View))
	if err != nil {
		return err
	}
	*d.Delays.Of(side), cutoff.After = delay.Delay, cmp.Or(delay.Latest, time.Unix(0, 0))
	cutoff.Hides = canCutOff && d.Plan.CanCutOff(side)
	if cutoff.Hides && *d.Rules.Final.Of(side) {
		*d.mergeable.Of(side) = true
		cutoff.After, err = exec.One(ctx, d.Trail.Always(&trail.Outcome{}), d.Plan.LatestStored(side, &d.View))
	}
	if cutoff.Hides && !*d.Rules.Final.Of(side) && 2*delay.Rows > d.largeRows() && d.View.Began.Sub(cutoff.After) > quietTime {
		*d.quietRows.Of(side) = delay.Rows
	}
	return err
}

// quietTime without a new row makes one during the drill unlikely.
const quietTime = time.Hour

// sparingCutoff runs a count of a whole side. In a large and quiet window it first leaves out the cutoff,
// which costs a column. If the count then has as many rows as there were at the cutoff, none has landed.
func (d *Session) sparingCutoff(side recon.Side, count func() (asBefore bool, err error)) error {
	if cutoff := d.View.Cutoffs.Of(side); *d.quietRows.Of(side) > 0 && d.Trail.Attempt == 1 {
		cutoff.Hides = false
		asBefore, err := count()
		cutoff.Hides = true
		if err != nil || asBefore {
			return err
		}
		*d.quietRows.Of(side) = 0
	}
	_, err := count()
	return err
}

// cutsBeforeFinal reports whether a side's rows from before the cutoff can be merged away, in any hour.
func (d *Session) cutsBeforeFinal() bool { return d.mergeable.Sender || d.mergeable.Receiver }

// setFinalCutoff turns the cutoffs of those sides on or off.
func (d *Session) setFinalCutoff(on bool) {
	for _, side := range recon.BothSides {
		if *d.mergeable.Of(side) {
			d.View.Cutoffs.Of(side).Hides = on
		}
	}
}
