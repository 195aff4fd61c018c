package ladder

import (
	"context"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/trail"
)

// What a row costs the server in each query for distinct IDs, with room for arrays that double.
const (
	distinctKeysBytes = 24
	repeatsBytes      = 96
)

// maxRepeated is the most repeated IDs that the anti-join is told about.
const maxRepeated = 500_000

// distinctCounts is what is known of the IDs over the whole window, which does not add
// up across hours.
type distinctCounts struct {
	// ids is nil for a side whose count follows from the other's and the classified IDs.
	ids recon.Sides[*uint64]
	// history marks a side with a version and more rows than IDs.
	history  recon.Sides[bool]
	repeated []uint64
	overflow bool
	// changed is set if the rows no longer fit the totals. Even with no cutoff, only new events change a replacing side's count.
	changed bool
}

// idCounter is the stage that counts distinct IDs.
type idCounter struct {
	*Session
	candidates *candidateKeys
	counts     distinctCounts
}

// countDistinct counts each side's IDs, and adds the repeated ones to the candidates.
func (d *Session) countDistinct(ctx context.Context, hours narrowing, candidates *candidateKeys) (distinctCounts, error) {
	c := idCounter{Session: d, candidates: candidates}
	err := c.run(ctx, len(hours.segments) == 0)
	return c.counts, err
}

// run counts distinct IDs and makes candidates of the repeated ones. One
// side's count is enough wherever an ID that the other side holds differently
// is sure to be classified.
func (c *idCounter) run(ctx context.Context, agree bool) error {
	first := recon.Receiver
	if c.keyedRows(recon.Sender) < c.keyedRows(recon.Receiver) {
		first = recon.Sender
	}
	err := c.countIDs(ctx, first)
	switch {
	case err != nil:
	case !c.Plan.SameVersions():
		err = c.countIDs(ctx, first.Other())
	case !agree && c.Rules.Mode == recon.Current && c.Rules.Compared.Has(recon.StatusVersion):
		err = c.checkVersions(ctx, first.Other())
	}
	if err != nil {
		return err
	}
	return c.findAmbiguousHistories(ctx)
}

// checkVersions finds the repeated versions of a side whose IDs need no count. The anti-join
// would set them aside with the earlier ones.
func (c *idCounter) checkVersions(ctx context.Context, side recon.Side) error {
	if c.keepsVersions(side) {
		if distinct, err := c.proveDistinct(ctx, side, planner.OfVersions); err != nil || distinct {
			*c.counts.history.Of(side) = true
			return err
		}
	}
	return c.countIDs(ctx, side)
}

// findAmbiguousHistories makes candidates of the sender's IDs whose rows may be separate payments.
func (c *idCounter) findAmbiguousHistories(ctx context.Context) error {
	rows := c.keyedRows(recon.Sender)
	if ids := c.counts.ids.Sender; ids == nil || *ids == rows {
		return nil
	}
	for _, slice := range planner.Slices(rows*repeatsBytes, c.Memory) {
		query, needed := c.Plan.AmbiguousHistories(planner.Scope{View: &c.View, Slice: slice})
		if !needed {
			return nil
		}
		var found trail.Outcome
		err := exec.Each(ctx, c.Trail.OnSuccess(&found), query, func(key uint64) error {
			found.Differing++
			return c.addRepeated(key)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *idCounter) addRepeated(key uint64) error {
	c.counts.overflow = c.counts.overflow || len(c.counts.repeated) == maxRepeated
	if !c.counts.overflow {
		c.counts.repeated = append(c.counts.repeated, key)
	}
	return c.candidates.add(candidateKey{key: key, hour: noHour})
}

func (c *idCounter) countIDs(ctx context.Context, side recon.Side) error {
	expected := c.keyedRows(side)
	*c.counts.ids.Of(side) = &expected
	if expected == 0 {
		return nil
	}
	if !c.keepsVersions(side) {
		if distinct, err := c.proveDistinct(ctx, side, planner.OfIDs); err != nil || distinct {
			return err
		}
	}
	rows, ids, err := c.findRepeats(ctx, side, expected)
	c.counts.changed = c.counts.changed || rows != expected
	*c.counts.ids.Of(side), *c.counts.history.Of(side) = &ids, ids < expected && c.Rules.Mapped.Of(side).Has(recon.StatusVersion)
	return err
}

// proveDistinct is the cheap proof that every row has a key of its own.
func (c *idCounter) proveDistinct(ctx context.Context, side recon.Side, keys planner.KeyKind) (distinct bool, err error) {
	var changed bool
	err = c.sparingCutoff(side, func() (bool, error) {
		var rows uint64
		rows, distinct, err = c.countKeys(ctx, side, keys)
		changed = distinct && rows != c.keyedRows(side)
		return !changed, err
	})
	c.counts.changed = c.counts.changed || changed
	return distinct, err
}

// countKeys stops at the first slice in which some key has two rows.
func (c *idCounter) countKeys(ctx context.Context, side recon.Side, keys planner.KeyKind) (rows uint64, distinct bool, err error) {
	scope := planner.Scope{View: &c.View}
	for _, scope.Slice = range planner.Slices(c.keyedRows(side)*distinctKeysBytes, c.Memory) {
		var counts planner.IDCounts
		var found trail.Outcome
		err := exec.Each(ctx, c.Trail.OnSuccess(&found), c.Plan.DistinctKeys(side, scope, keys), func(read planner.IDCounts) error {
			counts, found.Examined = read, read.IDs
			return nil
		})
		if err != nil || counts.IDs != counts.Rows {
			return 0, false, err
		}
		rows += counts.Rows
	}
	return rows, true, nil
}

// keepsVersions reports whether some of a side's IDs are all but sure to have several rows.
func (c *idCounter) keepsVersions(side recon.Side) bool {
	return !*c.Rules.Final.Of(side) && len(c.Totals.Of(side).Totals().ByStatusVersion) > 1
}

func (c *idCounter) findRepeats(ctx context.Context, side recon.Side, expected uint64) (rows, ids uint64, err error) {
	for _, slice := range planner.Slices(expected*repeatsBytes, c.Memory) {
		var found trail.Outcome
		query := c.Plan.Repeats(side, planner.Scope{View: &c.View, Slice: slice})
		err := exec.Each(ctx, c.Trail.OnSuccess(&found), query, func(r planner.Repeat) error {
			if r.Rows > 0 {
				rows += r.Rows
				found.Examined += r.IDs
				return nil
			}
			found.Differing++
			return c.addRepeated(r.Key)
		})
		if err != nil {
			return 0, 0, err
		}
		ids += found.Examined
	}
	return rows, ids, nil
}

// uniqueIDs returns a side's exact count once every candidate has been classified.
func (c *distinctCounts) uniqueIDs(side recon.Side, onlyIn recon.Sides[uint64]) uint64 {
	if ids := *c.ids.Of(side); ids != nil {
		return *ids
	}
	if other := *c.ids.Of(side.Other()); other != nil {
		return *other - *onlyIn.Of(side.Other()) + *onlyIn.Of(side)
	}
	return 0
}
