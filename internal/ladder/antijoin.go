package ladder

import (
	"context"
	"slices"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/trail"
)

// joiner is the stage that runs the anti-join. It adds the IDs that differ to the
// candidates, and the sums of earlier versions to the ledger.
type joiner struct {
	*Session
	form       joinPlan
	candidates *candidateKeys
	ledger     *ledgers

	// prefiltered holds the segments whose IDs were only counted, and rejoining is
	// set once some of them get the whole anti-join.
	prefiltered narrowing
	rejoining   bool
	// shipped counts the IDs that a side sent to the other's server.
	shipped recon.Sides[uint64]
}

// joined is what an anti-join showed.
type joined struct {
	trail.Outcome
	// altered counts the IDs that both sides hold equally often.
	altered uint64
}

// antiJoin is rung 5: it names the IDs that differ in the narrowed segments.
// Its first slice shows whether the prefilter is worth trying on the rest.
func (j *joiner) antiJoin(ctx context.Context, n narrowing) error {
	size := j.form.quickSliceRows()
	front, rest := n.cut(size)
	switch small := rest.rows() < prefilteredSlices*size; {
	case !j.joinsByID(), small && !j.grouping:
		return j.joinAll(ctx, n)
	case small:
		// The job meets the same few losses again and again, and pays for each byte that it reads.
		if err := j.joinByID(ctx, n.without(even), nil); err != nil {
			return err
		}
		return j.joinAll(ctx, n.without(func(c recon.Compared) bool { return !even(c) }))
	}
	// Where a slice reads the tables whole, counts that differ throughout are sign enough.
	if j.form.unordered && !slices.ContainsFunc(n.segments, even) {
		front, rest = narrowing{}, n
	}
	found, err := j.join(ctx, front)
	if err == nil && found.altered == 0 {
		rest, err = j.bucketPrefilter(ctx, rest, float64(found.Differing)/float64(max(1, front.rows())))
	}
	if err != nil {
		return err
	}
	return j.joinAll(ctx, rest)
}

func even(c recon.Compared) bool { return c.Checksums.Sender.Rows == c.Checksums.Receiver.Rows }

func (j *joiner) joinAll(ctx context.Context, n narrowing) error {
	for len(n.segments) > 0 {
		var front narrowing
		front, n = n.cut(j.form.sliceRows())
		if _, err := j.join(ctx, front); err != nil {
			return err
		}
	}
	return nil
}

// join takes some hours, in slices by the ID's hash if they do not fit in memory.
func (j *joiner) join(ctx context.Context, n narrowing) (all joined, err error) {
	switch {
	case len(n.segments) == 0:
		return all, nil
	case j.Trail.Conns.CrossServer():
		return all, j.antiJoinCrossServer(ctx, n)
	}
	scope := n.scope(&j.View)
	for _, scope.Slice = range planner.Slices(n.rows()*j.form.rowBytes(), j.Memory) {
		found, err := j.joinSlice(ctx, scope)
		if err != nil {
			return all, err
		}
		all.Differing, all.altered = all.Differing+found.Differing, all.altered+found.altered
	}
	return all, nil
}

func (j *joiner) joinSlice(ctx context.Context, scope planner.Scope) (found joined, err error) {
	var query planner.Query[planner.Difference]
	if j.form.byState {
		query = j.Plan.AntiJoinCurrent(scope, j.form.repeated)
	} else {
		query = j.Plan.AntiJoin(scope)
	}
	if j.rejoining {
		found.Note = "the first filter did not explain some hours, so their rows' contents were compared too"
	}
	name := j.candidateAdder(&found, j.form.byState)
	err = exec.Each(ctx, j.Trail.OnSuccess(&found.Outcome), query, func(d planner.Difference) error {
		if d.Superseded != nil {
			j.enterSuperseded(*d.Superseded)
			return nil
		}
		err := name(d)
		if j.rejoining {
			found.Differing = found.altered
		}
		return err
	})
	return found, err
}

// candidateAdder makes a candidate of each ID that an anti-join names.
func (j *joiner) candidateAdder(found *joined, current bool) func(planner.Difference) error {
	return func(s planner.Difference) error {
		found.Differing++
		if s.Even {
			found.altered++
		}
		if !current {
			s.Hour = everyHour
		}
		return j.candidates.add(candidateKey{s.Key, s.Hour})
	}
}

func (j *joiner) enterSuperseded(s planner.Superseded) {
	rows := s.Amounts.RowSum(s.Rows, s.Fingerprint, (*j.currencies.Of(s.Side))[s.CurrencyKey])
	j.ledger.AddSum(j.byValue.Of(s.Side).byKey[s.CurrencyKey], s.Hour, s.Side, recon.ClassVersion, rows)
}
