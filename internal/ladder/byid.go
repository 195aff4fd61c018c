package ladder

import (
	"context"
	"errors"
	"slices"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/trail"
)

// The join by ID reads only IDs, versions and times. It cannot see a changed row, and so is a guess:
// the ledger's fingerprints decide whether an hour needs its contents compared after all.
const (
	// prefilteredIDs in one slice leave a sixteenth of its rows to the join.
	prefilteredIDs = planner.PrefilterBuckets / 16
	// denseIDs are too many to leave enough buckets alike.
	denseIDs = planner.PrefilterBuckets / 2
)

// joinByID names the IDs that differ in number or version, expecting at least so many for each row.
func (j *joiner) joinByID(ctx context.Context, n narrowing, rate float64) error {
	j.guessed = n
	if j.form.byState {
		return j.joinByVersion(ctx, n)
	}
	expected := func(segment recon.Compared) uint64 {
		sent, received := segment.Checksums.Sender.Rows, segment.Checksums.Receiver.Rows
		return max(max(sent, received)-min(sent, received), uint64(rate*float64(sent+received)))
	}
	large, whole := j.form.isLarge(n), narrowing{dimensions: n.dimensions}
	for len(n.segments) > 0 {
		var front narrowing
		front, n = n.cutBy(prefilteredIDs, expected)
		if !large || front.sum(expected) > denseIDs {
			whole.segments = append(whole.segments, front.segments...)
		} else if err := j.prefilter(ctx, front); err != nil {
			return err
		}
	}
	return j.eachSlice(whole, func(scope planner.Scope) error { return j.run(ctx, j.Plan.AntiJoinByID(scope, nil)) })
}

// prefilter sums the IDs into buckets, and joins only the buckets that differ.
func (j *joiner) prefilter(ctx context.Context, n narrowing) error {
	scope := n.scope(&j.View)
	var buckets []uint16
	compared := trail.Outcome{Examined: planner.PrefilterBuckets}
	err := exec.Each(ctx, j.Trail.OnSuccess(&compared), j.Plan.DifferingBuckets(scope), func(bucket uint16) error {
		buckets = append(buckets, bucket)
		compared.Differing++
		return nil
	})
	if err != nil || len(buckets) == 0 {
		return err
	}
	slices.Sort(buckets)
	rows := n.rows() * uint64(len(buckets)) / planner.PrefilterBuckets
	for _, scope.Slice = range planner.Slices(rows*antiJoinBytes, j.Memory) {
		if err := j.run(ctx, j.Plan.AntiJoinByID(scope, buckets)); err != nil {
			return err
		}
	}
	return nil
}

func (j *joiner) joinByVersion(ctx context.Context, n narrowing) error {
	err := j.eachSlice(n, func(scope planner.Scope) error {
		return j.run(ctx, j.Plan.AntiJoinByVersion(scope, j.form.history, j.form.repeated))
	})
	// This is the only JOIN of a drill, and a profile may limit those alone.
	if errors.Is(err, exec.ErrOverLimit) {
		j.guessed, j.superseded = narrowing{}, nil
		return j.joinContents(ctx, n)
	}
	return err
}

// rejoin compares the contents in the hours that the join by ID did not explain, and reports whether there were any.
func (j *joiner) rejoin(ctx context.Context) (bool, error) {
	if len(j.guessed.segments) == 0 {
		return false, nil
	}
	off := j.ledger.Unexplained(j.Totals)
	wrong := j.guessed.without(func(c recon.Compared) bool { return !off[c.Hour] })
	if len(wrong.segments) == 0 {
		return false, nil
	}
	j.superseded = slices.DeleteFunc(j.superseded, func(s planner.Superseded) bool { return off[s.Hour] })
	before, err := j.candidates.count()
	if err != nil {
		return false, err
	}
	first := len(j.Trail.Steps)
	if err := j.joinContents(ctx, wrong); err != nil {
		return false, err
	}
	after, err := j.candidates.count()
	// The steps of rung 5 add up to the IDs that differ, so these count only the new ones.
	steps := j.Trail.Steps[first:]
	for i := range steps {
		steps[i].Differing, steps[i].Note = 0, "the first filter did not explain some hours, so their rows' contents were compared too"
	}
	steps[0].Differing = after - before
	return true, err
}
