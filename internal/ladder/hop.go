package ladder

import (
	"context"
	"errors"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// lastStateBytes is what the server needs to find one ID's last state.
const lastStateBytes = 512

// DrillHop is Drill for a funnel, which shows each stage's money even where the drill has no need of it.
func DrillHop(ctx context.Context, conns exec.Conns, req Request) (hop report.DrilledHop, err error) {
	d, err := drill(ctx, conns, req)
	if err != nil {
		return hop, err
	}
	hop.Report = d.Report
	for _, side := range recon.BothSides {
		money, totals := hop.Money.Of(side), d.Report.Totals.Of(side)
		switch known := d.Report.EventTotals.Of(side).AmountMinor; {
		case !d.Rules.Mapped.Of(side).Has(recon.AmountMinor):
		case known != nil:
			*money = known
		case totals.Rows == totals.UniqueIDs:
			*money = recon.Money{}
			money.AddAll(totals.AmountMinor)
		default:
			if *money, err = d.sumLastStates(ctx, side); err != nil {
				return report.DrilledHop{}, err
			}
		}
	}
	return hop, nil
}

func (d *Session) sumLastStates(ctx context.Context, side recon.Side) (recon.Money, error) {
	money := recon.Money{}
	for _, slice := range planner.Slices(d.Report.Totals.Of(side).UniqueIDs*lastStateBytes, d.Memory) {
		sums, err := exec.Map(ctx, d.Trail.Conns, d.Plan.MoneyOfLastStates(side, planner.Scope{View: &d.View, Slice: slice}))
		if errors.Is(err, exec.ErrMemory) && d.Memory/4 >= MinMemory {
			d.Memory /= 4
			return d.sumLastStates(ctx, side)
		}
		if err != nil {
			return nil, err
		}
		money.AddAll(sums)
	}
	return money, nil
}
