package ladder

import (
	"context"
	"slices"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/trail"
)

// The prefilter is a shortcut through rung 5 for a difference that is spread thin.
// It sees only IDs that are lost, added or repeated, and so is a guess: the
// ledger's fingerprints decide whether an hour needs the whole anti-join after all.
const (
	// prefilteredIDs in one slice leave a sixteenth of its rows to the anti-join.
	prefilteredIDs = planner.PrefilterBuckets / 16
	// denseIDs are too many to leave enough buckets alike.
	denseIDs = planner.PrefilterBuckets / 2
	// prefilteredSlices of the anti-join must be left, to repay a second look-up if the guess fails.
	prefilteredSlices = 2
)

// joinsByID reports whether the anti-join may first try the IDs alone.
func (j *joiner) joinsByID() bool { return !j.form.byState && !j.Trail.Conns.CrossServer() }

// bucketPrefilter names the IDs that differ in number, expecting so many for each row. It
// returns the segments in which they are too dense for that.
func (j *joiner) bucketPrefilter(ctx context.Context, n narrowing, rate float64) (dense narrowing, err error) {
	expected := func(segment recon.Compared) uint64 {
		sent, received := segment.Checksums.Sender.Rows, segment.Checksums.Receiver.Rows
		return max(max(sent, received)-min(sent, received), uint64(rate*float64(sent+received)))
	}
	dense.dimensions = n.dimensions
	for len(n.segments) > 0 {
		var front narrowing
		front, n = n.cutBy(prefilteredIDs, expected)
		if front.sum(expected) > denseIDs {
			dense.segments = append(dense.segments, front.segments...)
			continue
		}
		if err := j.prefilterSlice(ctx, front); err != nil {
			return dense, err
		}
	}
	return dense, nil
}

func (j *joiner) prefilterSlice(ctx context.Context, n narrowing) error {
	scope := n.scope(&j.View)
	buckets := []uint64{}
	compared := trail.Outcome{Examined: planner.PrefilterBuckets}
	err := exec.Each(ctx, j.Trail.OnSuccess(&compared), j.Plan.DifferingBuckets(scope), func(bucket uint64) error {
		buckets = append(buckets, bucket)
		compared.Differing++
		return nil
	})
	if err != nil {
		return err
	}
	slices.Sort(buckets)
	return j.joinByID(ctx, n, buckets)
}

// joinByID names the IDs that differ in number or version: in some buckets, or in all if that is nil.
func (j *joiner) joinByID(ctx context.Context, n narrowing, buckets []uint64) error {
	j.prefiltered = narrowing{n.dimensions, append(j.prefiltered.segments, n.segments...)}
	scope, rows := n.scope(&j.View), n.rows()
	if buckets != nil {
		rows = (rows*uint64(len(buckets)) + planner.PrefilterBuckets - 1) / planner.PrefilterBuckets
	}
	if rows == 0 {
		return nil
	}
	for _, scope.Slice = range planner.Slices(rows*antiJoinBytes, j.Memory) {
		var found joined
		err := exec.Each(ctx, j.Trail.OnSuccess(&found.Outcome), j.Plan.AntiJoinByID(scope, buckets), j.candidateAdder(&found, false))
		if err != nil {
			return err
		}
	}
	return nil
}

// rejoin gives the whole anti-join to the prefiltered hours that do not balance, and reports whether there were any.
func (j *joiner) rejoin(ctx context.Context) (bool, error) {
	if len(j.prefiltered.segments) == 0 {
		return false, nil
	}
	off := j.ledger.Unexplained(j.Totals)
	wrong := j.prefiltered.without(func(c recon.Compared) bool { return !off[c.Hour] })
	j.rejoining = len(wrong.segments) > 0
	return j.rejoining, j.joinAll(ctx, wrong)
}
