package classify

import (
	"slices"

	"whrecon/internal/recon"
)

// otherPeriod looks for a state that one side books in the window and the other outside it.
// It reads only selected rows, so that it tells nothing of a value that --only leaves out.
func (j Classifier) otherPeriod(result *Result, all recon.Sides[[]recon.Row]) *recon.OtherPeriod {
	for _, side := range recon.BothSides {
		state, arrived := result.bookedState(side)
		if !arrived {
			continue
		}
		others := *all.Of(side.Other())
		outside := recon.FilterRows(others, func(r *recon.Row) bool { return r.Selected && !j.View.InWindow(r) })
		if len(outside) == 0 {
			continue
		}
		same := func(r recon.Row) bool { return r.Hash == state.Hash }
		inside, partner := recon.FilterRows(others, j.View.InWindow), slices.IndexFunc(outside, same)
		if len(inside) > 0 && (partner < 0 || slices.ContainsFunc(inside, same)) {
			continue
		}
		if partner < 0 {
			partner = len(outside) - 1
		}
		found := &recon.OtherPeriod{Side: side}
		*found.Rows.Of(side), *found.Rows.Of(side.Other()) = *state, outside[partner]
		found.Earlier, _ = result.bookedState(side.Other())
		return found
	}
	return nil
}

// bookedState is the last of a side's counted rows that is not in flight, or else the last of all. It is nil if there is none.
func (j *Result) bookedState(side recon.Side) (state *recon.Row, arrived bool) {
	rows := *j.Counted.Of(side)
	if len(rows) == 0 {
		return nil, false
	}
	for i := range slices.Backward(rows) {
		inFlight := func(l UnmatchedRow) bool {
			return l.Class == recon.ClassInFlight && l.Side == side && l.Row.Hash == rows[i].Hash
		}
		if !slices.ContainsFunc(j.Unmatched, inFlight) {
			return &rows[i], true
		}
	}
	return recon.LastRow(rows), false
}

// OtherPeriodRows returns the unmatched rows that are so only because of the event's period.
func (j *Result) OtherPeriodRows() (rows []UnmatchedRow) {
	period := j.OtherPeriod
	for _, l := range j.Unmatched {
		if period == nil || l.Side != period.Side || l.Class != recon.ClassVersion && l.Class != recon.ClassChanged {
			continue
		}
		if period.Earlier == nil || l.Row.Version == period.Rows.Of(l.Side).Version && l.Row.Hash == period.Rows.Of(l.Side).Hash {
			rows = append(rows, l)
		}
	}
	return rows
}
