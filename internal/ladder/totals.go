package ladder

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/trail"
)

// compareTotals is rungs 1 and 2. It reads the totals of some hours again, and returns all the hours that differ.
func (d *Session) compareTotals(ctx context.Context, recount []recon.Hour) (narrowing, error) {
	if len(recount) > 0 {
		err := d.oneSideAtATime(ctx, func(ctx context.Context, side recon.Side) error {
			return d.sparingCutoff(side, func() (bool, error) {
				err := d.CountSide(ctx, side, recount)
				return d.Totals.Of(side).Totals().Rows == *d.quietRows.Of(side), err
			})
		})
		if err != nil {
			return narrowing{}, err
		}
	}
	hours := recon.CompareSegments(recon.Sides[map[recon.Segment]recon.Checksum]{
		Sender: d.Totals.Sender.Checksums(), Receiver: d.Totals.Receiver.Checksums(),
	})
	var whole recon.Compared
	for _, hour := range hours {
		whole.Checksums.Sender.Add(hour.Checksums.Sender)
		whole.Checksums.Receiver.Add(hour.Checksums.Receiver)
	}
	window := trail.Outcome{Examined: 1}
	if whole.Differs() {
		window.Differing = 1
		window.Segments = []recon.SegmentDiff{{Rows: recon.Sides[uint64]{Sender: whole.Checksums.Sender.Rows, Receiver: whole.Checksums.Receiver.Rows}}}
	}
	d.Trail.Release(d.Counts, window)
	for _, side := range recon.BothSides {
		// Rung 2 and any later attempt that keeps these totals pay nothing for them.
		step := *d.Counts.Of(side)
		step.RowsRead, step.Seconds = 0, 0
	}

	differing := narrowing{segments: recon.Differing(hours)}
	byHour := differing.outcome(d.View.Grid, len(hours))
	for _, side := range recon.BothSides {
		again := **d.Counts.Of(side)
		again.Task = recon.TaskHours
		d.Trail.Record(again, byHour)
	}
	return differing, nil
}

// oneSideAtATime gives a shared server one side's work at a time. Each query takes all
// its cores, so two at once would be no faster and would need twice the memory.
func (d *Session) oneSideAtATime(ctx context.Context, work func(context.Context, recon.Side) error) error {
	if d.Trail.Conns.CrossServer() {
		return trail.OnBoth(ctx, work)
	}
	if err := work(ctx, recon.Receiver); err != nil {
		return err
	}
	return work(ctx, recon.Sender)
}

var errTooManyGroups = errors.New("too many groups")

// CountSide reads one side's totals for some hours.
func (d *Session) CountSide(ctx context.Context, side recon.Side, hours []recon.Hour) error {
	// A breakdown is given up, the likelier culprit first, rather than the drill.
	for _, spare := range []recon.Role{recon.StatusVersion, recon.EventType, ""} {
		err := d.readTotalsInParts(ctx, side, hours)
		switch {
		case !errors.Is(err, errTooManyGroups) && !errors.Is(err, exec.ErrMemory):
			return err
		case spare != "":
			*d.breakdowns.Of(side) = slices.DeleteFunc(*d.breakdowns.Of(side), func(role recon.Role) bool { return role == spare })
		case errors.Is(err, exec.ErrMemory):
			return err
		}
	}
	return recon.Usagef("%s.columns.currency: the window has more than %d combinations of hour and currency; "+
		"map the column that holds currency codes, or take a shorter window", side, planner.MaxTotalsGroups)
}

func (d *Session) readTotals(ctx context.Context, side recon.Side, hours []recon.Hour) error {
	totals, breakdowns := *d.Totals.Of(side), *d.breakdowns.Of(side)
	for _, hour := range hours {
		delete(totals, hour)
	}
	d.byValue.Of(side).forget(hours)
	if *d.currencies.Of(side) == nil {
		*d.currencies.Of(side) = map[uint64]string{}
	}
	priced, groups := d.Rules.Mapped.Of(side).Has(recon.AmountMinor), 0
	query := d.Plan.Totals(side, planner.Scope{View: &d.View, Hours: hours}, breakdowns)
	return exec.Each(ctx, d.Trail.Hold(&d.Counts), query, func(group *planner.TotalsGroup) error {
		groups++
		if groups > planner.MaxTotalsGroups {
			return errTooManyGroups
		}
		if !priced {
			group.Money = nil
		}
		(*d.currencies.Of(side))[group.CurrencyKey] = group.Currency
		totals.Add(group.Hour, &group.HourTotals)
		if d.Plan.Split() == "" {
			return nil
		}
		return d.addToValue(side, group)
	})
}

// sumUnkeyed enters the rows that cannot be matched, which no ID will lead to.
func (d *Session) sumUnkeyed(ctx context.Context, events *EventList) error {
	var mu sync.Mutex
	return trail.OnBoth(ctx, func(ctx context.Context, side recon.Side) error {
		totals := *d.Totals.Of(side)
		hours := slices.DeleteFunc(slices.Sorted(maps.Keys(totals)), func(hour recon.Hour) bool { return totals[hour].Unkeyed == 0 })
		if len(hours) == 0 {
			return nil
		}
		var found trail.Outcome
		query := d.Plan.Unkeyed(side, planner.Scope{View: &d.View, Hours: hours})
		return exec.Each(ctx, d.Trail.Always(&found), query, func(rows report.UnkeyedRows) error {
			mu.Lock()
			defer mu.Unlock()
			found.Differing += rows.Rows
			events.ledger.AddSum(rows.Value, rows.Cell.Hour, side, recon.ClassUnkeyed, rows.RowSum)
			events.summary.AddUnkeyed(rows)
			if events.groups != nil {
				events.groups.addUnkeyed("", side, rows)
			}
			if d.sharing {
				events.unkeyedBy[rows.Value] = append(events.unkeyedBy[rows.Value], rows)
			}
			if events.byOwner != nil {
				events.byOwner.addUnkeyed(side, rows)
			}
			return nil
		})
	})
}

func (d *Session) keyedRows(side recon.Side) (rows uint64) {
	for _, t := range *d.Totals.Of(side) {
		rows += t.Rows - t.Unkeyed
	}
	return rows
}
