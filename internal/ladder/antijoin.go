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

	// guessed holds the segments that were joined by ID alone.
	guessed narrowing
	// superseded holds the sums of earlier versions, for the ledger.
	superseded []planner.Superseded
	// named counts the IDs that differ, and altered those of them that both sides hold equally often.
	named, altered uint64
	// shipped counts the IDs that a side sent to the other's server.
	shipped recon.Sides[uint64]
}

// antiJoin is rung 5: it names the IDs that differ in the narrowed segments. It tries the IDs
// alone where the columns that it spares are worth a second look-up, should that not be enough.
func (j *joiner) antiJoin(ctx context.Context, n narrowing) error {
	large := j.form.isLarge(n)
	switch {
	case j.Trail.Conns.CrossServer(), j.form.byState && j.form.history == "", !large && !j.grouping:
		return j.joinContents(ctx, n)
	// Where a slice reads the tables whole, counts that differ throughout are sign enough.
	case j.form.byState, j.form.unordered && !slices.ContainsFunc(n.segments, even):
		return j.joinByID(ctx, n, 0)
	// The job meets the same few losses again and again, and pays for each byte that it reads.
	case !large:
		if err := j.joinContents(ctx, n.without(func(c recon.Compared) bool { return !even(c) })); err != nil {
			return err
		}
		return j.joinByID(ctx, n.without(even), 0)
	}
	front, rest := n.cut(j.form.quickSliceRows() / trialShare)
	if err := j.joinContents(ctx, front); err != nil {
		return err
	}
	if j.altered > 0 {
		return j.joinContents(ctx, rest)
	}
	return j.joinByID(ctx, rest, float64(j.named)/float64(front.rows()))
}

func even(c recon.Compared) bool { return c.Checksums.Sender.Rows == c.Checksums.Receiver.Rows }

// joinContents compares the hashes of whole rows.
func (j *joiner) joinContents(ctx context.Context, n narrowing) error {
	if j.Trail.Conns.CrossServer() {
		return j.eachSpan(n, func(front narrowing) error { return j.antiJoinCrossServer(ctx, front) })
	}
	return j.eachSlice(n, func(scope planner.Scope) error {
		if j.form.byState {
			return j.run(ctx, j.Plan.AntiJoinCurrent(scope, j.form.repeated))
		}
		return j.run(ctx, j.Plan.AntiJoin(scope))
	})
}

// eachSpan takes some hours at a time.
func (j *joiner) eachSpan(n narrowing, join func(narrowing) error) error {
	for len(n.segments) > 0 {
		var front narrowing
		front, n = n.cut(j.form.sliceRows())
		if err := join(front); err != nil {
			return err
		}
	}
	return nil
}

// eachSlice cuts the spans further, by the ID's hash, if they do not fit in memory.
func (j *joiner) eachSlice(n narrowing, join func(planner.Scope) error) error {
	return j.eachSpan(n, func(front narrowing) error {
		scope := front.scope(&j.View)
		for _, scope.Slice = range planner.Slices(front.rows()*j.form.rowBytes(), j.Memory) {
			if err := join(scope); err != nil {
				return err
			}
		}
		return nil
	})
}

func (j *joiner) run(ctx context.Context, query planner.Query[planner.Difference]) error {
	var found trail.Outcome
	return exec.Each(ctx, j.Trail.OnSuccess(&found), query, func(d planner.Difference) error {
		if d.Superseded != nil {
			j.superseded = append(j.superseded, *d.Superseded)
			return nil
		}
		return j.addCandidate(d, &found)
	})
}

func (j *joiner) addCandidate(d planner.Difference, found *trail.Outcome) error {
	found.Differing++
	j.named++
	if d.Even {
		j.altered++
	}
	if !j.form.byState {
		d.Hour = everyHour
	}
	return j.candidates.add(candidateKey{d.Key, d.Hour})
}

// enterSuperseded adds the sums of earlier versions to the ledger.
func (j *joiner) enterSuperseded() {
	for _, s := range j.superseded {
		rows := s.Amounts.RowSum(s.Rows, s.Fingerprint, (*j.currencies.Of(s.Side))[s.CurrencyKey])
		j.ledger.AddSum(j.byValue.Of(s.Side).byKey[s.CurrencyKey], s.Hour, s.Side, recon.ClassVersion, rows)
	}
}
