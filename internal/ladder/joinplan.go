package ladder

import (
	"context"

	"whrecon/internal/exec"
	"whrecon/internal/recon"
	"whrecon/internal/trail"
)

const (
	// What a row costs the server in each form of the anti-join.
	antiJoinBytes        = 128
	antiJoinCurrentBytes = 384
)

// joinPlan says which form the anti-join takes, and how large its slices are.
type joinPlan struct {
	// byState sums earlier versions in the warehouse, so that they need not be fetched.
	byState bool
	// history is the side with earlier versions, if the other has a row for each ID and the versions are compared.
	history recon.Side
	// repeated has the keys of the IDs that must be fetched even so.
	repeated []uint64
	// unordered says that a query for one hour reads many more.
	unordered         bool
	memory, largeRows uint64
}

func (d *Session) planJoin(ctx context.Context, hours narrowing, counts distinctCounts) (joinPlan, error) {
	unordered, err := d.isUnordered(ctx, hours)
	plan := joinPlan{
		byState:  d.Rules.Mode == recon.Current && (counts.history.Sender || counts.history.Receiver) && !counts.overflow,
		repeated: counts.repeated, unordered: unordered, memory: d.Memory, largeRows: d.largeRows(),
	}
	for _, side := range recon.BothSides {
		if *counts.history.Of(side) && !*counts.history.Of(side.Other()) && d.Rules.Compared.Has(recon.StatusVersion) {
			plan.history = side
		}
	}
	return plan, err
}

// isLarge reports whether some segments take more than one quick slice.
func (p joinPlan) isLarge(n narrowing) bool { return n.rows() > p.quickSliceRows() }

func (p joinPlan) rowBytes() uint64 {
	if p.byState {
		return antiJoinCurrentBytes
	}
	return antiJoinBytes
}

func (p joinPlan) quickSliceRows() uint64 { return min(p.largeRows, p.memory/p.rowBytes()) }

// sliceRows is the size of the anti-join's next slice.
func (p joinPlan) sliceRows() uint64 {
	// A table that is not ordered by time is read whole for any hour, so the fewer slices the better.
	if p.unordered {
		return p.memory / p.rowBytes()
	}
	return p.quickSliceRows()
}

// skipsNarrowing reports whether one more rung, which reads as much as a slice of the anti-join, could save no more than that.
func (p joinPlan) skipsNarrowing(n narrowing) bool {
	return p.unordered && n.rows() <= 2*p.sliceRows()
}

// wastedReads, for each row that is wanted, make reading the larger part of any query.
const wastedReads = 4

// isUnordered counts the first differing hour, to see how much else the server reads
// with it. That holds for a view or a cluster too, whose order is not on show.
func (d *Session) isUnordered(ctx context.Context, hours narrowing) (unordered bool, err error) {
	if len(hours.segments) == 0 || d.Trail.Conns.CrossServer() || d.keyedRows(recon.Sender)+d.keyedRows(recon.Receiver) <= d.largeRows() {
		return false, nil
	}
	hour := hours.segments[0]
	span := d.View.Grid.Spans([]recon.Hour{hour.Hour})[0]
	var read recon.Sides[uint64]
	err = trail.OnBoth(ctx, func(ctx context.Context, side recon.Side) error {
		measured := exec.RunnerFunc(func(ctx context.Context, r exec.Request) (exec.Cost, error) {
			cost, err := d.Trail.Run(ctx, r)
			if err == nil {
				*read.Of(side) = cost.RowsRead
			}
			return cost, err
		})
		_, err := exec.One(ctx, measured, d.Plan.CountStored(recon.TaskSeek, side, span))
		return err
	})
	return read.Sender+read.Receiver > max(wastedReads*hour.Rows(), d.largeRows()/2), err
}
