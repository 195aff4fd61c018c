package ladder

import (
	"context"
	"errors"
	"slices"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

// partIDBytes is what a row costs the server when each part's IDs are counted.
const partIDBytes = 48

// measure counts what the parts' reports need and the whole drill could not give. Each step serves all parts,
// and sets their figures only when it has them all, so it can be run again.
func (s *SharedDrill) measure(ctx context.Context, a *attempt) error {
	d := s.whole.Session
	var oneRowEach recon.Sides[bool]
	var steps []func() error
	for _, side := range recon.BothSides {
		*oneRowEach.Of(side) = d.keyedRows(side) == a.counts.uniqueIDs(side, a.events.onlyIn)
		steps = append(steps,
			func() error { return s.countIDs(ctx, side, *oneRowEach.Of(side)) },
			func() error { return s.measureDelays(ctx, side) },
			func() error { return s.countNullTimes(ctx, side) },
			func() error { return s.countUnmapped(ctx, side) })
	}
	steps = append(steps,
		func() error { return s.countTraffic(ctx) },
		func() error { return s.countStatuses(ctx, oneRowEach.Sender) },
		func() error { return s.countTimelines(ctx) },
		func() error { return s.lookAtMargins(ctx) })
	for _, step := range steps {
		if err := d.Trail.Conns.RetryInterrupted(ctx, step); err != nil {
			return err
		}
	}
	return nil
}

// where lists the parts that have a closed hour and pass a test.
func (s *SharedDrill) where(test func(*part) bool) []*part {
	return slices.DeleteFunc(slices.Clone(s.parts), func(p *part) bool { return p.View.Grid.Empty() || !test(p) })
}

func planned(parts []*part) []planner.ValuePart {
	list := make([]planner.ValuePart, len(parts))
	for i, p := range parts {
		questions := p.counts.questions
		list[i] = planner.ValuePart{Index: p.index, Value: p.value, Hours: p.inWhole(p.View.Grid.Hours()), Bins: questions.Bins, Selections: questions.Candidates}
	}
	return list
}

func keyedRowsIn(parts []*part, side recon.Side) (rows uint64) {
	for _, p := range parts {
		rows += p.keyedRows(side)
	}
	return rows
}

func (s *SharedDrill) countIDs(ctx context.Context, side recon.Side, oneRowEach bool) error {
	for _, p := range s.parts {
		*p.counts.ids.Of(side) = new(p.keyedRows(side))
	}
	parts := s.where(func(p *part) bool { return !oneRowEach && p.keyedRows(side) > 1 })
	if len(parts) == 0 {
		return nil
	}
	bytes := keyedRowsIn(parts, side) * partIDBytes
	for try := 1; ; try++ {
		err := s.countIDsInSlices(ctx, side, parts, planner.Slices(bytes, s.whole.Memory))
		if !errors.Is(err, exec.ErrMemory) || try == eventTries {
			return err
		}
		bytes = 4 * max(bytes, s.whole.Memory)
	}
}

func (s *SharedDrill) countIDsInSlices(ctx context.Context, side recon.Side, parts []*part, shares []planner.Slice) error {
	d, ids := s.whole, map[int]uint64{}
	for _, slice := range shares {
		query := d.Plan.CountIDsInParts(side, planner.Scope{View: &d.View, Slice: slice}, planned(parts))
		err := exec.Each(ctx, d.Trail.Conns, query, func(count planner.InPart[uint64]) error {
			ids[count.Index] += count.Row
			return nil
		})
		if err != nil {
			return err
		}
	}
	for _, p := range parts {
		*p.counts.ids.Of(side) = new(ids[p.index])
	}
	return nil
}

func (s *SharedDrill) measureDelays(ctx context.Context, side recon.Side) error {
	d := s.whole
	parts := s.where(func(p *part) bool { return len(*p.Totals.Of(side)) > 0 })
	if len(parts) == 0 || *d.Delays.Of(side) == nil {
		return nil
	}
	return exec.Each(ctx, d.Trail.Conns, d.Plan.DelayInParts(side, &d.View, planned(parts)), func(delay planner.InPart[*recon.Delay]) error {
		*s.parts[delay.Index].Delays.Of(side) = delay.Row
		return nil
	})
}

func (s *SharedDrill) countNullTimes(ctx context.Context, side recon.Side) error {
	d := s.whole
	if *d.nullTimes.Of(side) == 0 {
		return nil
	}
	return exec.Each(ctx, d.Trail.Conns, d.Plan.CountNullTimesByValue(side), func(count planner.Entry[string, uint64]) error {
		for _, p := range s.byValue[recon.SpelledText(count.Key)] {
			*p.nullTimes.Of(side) = count.Value
		}
		return nil
	})
}

func (s *SharedDrill) countUnmapped(ctx context.Context, side recon.Side) error {
	d := s.whole
	parts := s.where(func(*part) bool { return d.Plan.MapsStatuses(side) })
	if len(parts) == 0 {
		return nil
	}
	statuses, err := exec.All(ctx, d.Trail.Conns, d.Plan.UnmappedInParts(side, &d.View, planned(parts)))
	if errors.Is(err, exec.ErrMemory) {
		for _, p := range parts {
			p.Warn(tooManyUnmapped, side)
		}
		return nil
	}
	if err != nil {
		return err
	}
	for _, p := range parts {
		*p.counts.unmapped.Of(side) = &recon.Unmapped{Commonest: []recon.StatusRows{}}
	}
	for _, status := range statuses {
		addUnmapped(*s.parts[status.Index].counts.unmapped.Of(side), status.Row)
	}
	return nil
}
