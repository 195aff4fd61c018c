package ladder

import (
	"context"
	"fmt"

	"whrecon/internal/exec"
	"whrecon/internal/recon"
	"whrecon/internal/trail"
)

// prepare takes from each side what is measured once, however often the ladder is redone.
func (d *Session) prepare(ctx context.Context) error {
	// Hiding one side's new rows but not the other's would only part them.
	canCutOff := true
	for _, side := range recon.BothSides {
		canCutOff = canCutOff && (d.Rules.Mapped.Of(side).Has(recon.RecordedAt) || *d.Rules.Final.Of(side))
	}
	err := trail.OnBoth(ctx, func(ctx context.Context, side recon.Side) error {
		nullTimes, err := exec.One(ctx, d.Trail, d.Plan.CountNullTimes(side))
		if err != nil {
			return err
		}
		*d.nullTimes.Of(side) = nullTimes
		if err := d.ChooseBreakdowns(ctx, side); err != nil {
			return err
		}
		return d.SetCutoff(ctx, side, canCutOff)
	})
	d.warnOfNullTimes()
	return err
}

func (d *Session) warnOfNullTimes() {
	for _, side := range recon.BothSides {
		if n := *d.nullTimes.Of(side); n > 0 {
			d.Warn("The %s has rows with no occurred_at, which are in no window: %d.", side, n)
		}
	}
}

// ChooseBreakdowns picks the roles that have few enough values to list a side's totals by.
func (d *Session) ChooseBreakdowns(ctx context.Context, side recon.Side) error {
	distinct, err := exec.One(ctx, d.Trail, d.Plan.EstimateCardinality(side, &d.View))
	if err != nil {
		return err
	}
	for role, values := range map[recon.Role]uint64{recon.EventType: distinct.EventTypes, recon.StatusVersion: distinct.Versions} {
		if values <= recon.MaxBreakdown && d.Rules.Mapped.Of(side).Has(role) {
			*d.breakdowns.Of(side) = append(*d.breakdowns.Of(side), role)
		}
	}
	return nil
}

// Warn adds a warning to the report.
func (d *Session) Warn(format string, args ...any) {
	d.Report.Warnings = append(d.Report.Warnings, fmt.Sprintf(format, args...))
}

// Note adds a note to the report.
func (d *Session) Note(format string, args ...any) {
	d.Report.Notes = append(d.Report.Notes, fmt.Sprintf(format, args...))
}
