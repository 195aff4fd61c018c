package ladder

import (
	"context"
	"slices"
	"time"

	"whrecon/internal/diagnose"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// maxSharedSegments is the most segments that are counted for all parts together.
const maxSharedSegments = 10 * maxSegments

// answeredFor is answered for a query that serves several parts.
func answeredFor(parts []*part, err error) (answered bool, failure error) {
	for _, p := range parts {
		answered, failure = p.answered(err)
	}
	return answered, failure
}

// countTraffic counts what the sender has in each part's hours and segments with findings, and draws up its questions.
func (s *SharedDrill) countTraffic(ctx context.Context) error {
	for _, p := range s.parts {
		p.counts.Traffic = p.trafficByHour()
	}
	cells, err := s.countSegments(ctx, s.where(func(p *part) bool { return len(p.scope.Hours()) > 0 }), recon.CellDimensions, nil)
	if err != nil {
		return err
	}
	for p, rows := range cells {
		p.counts.Cells = rows
	}
	for _, dimension := range s.whole.Rules.Mapped.Sender.Among(s.whole.scope.Dimensions()...) {
		worst := map[*part][]string{}
		parts := s.where(func(p *part) bool {
			worst[p] = p.scope.Worst(dimension)
			return len(worst[p]) > 0
		})
		counted, err := s.countSegments(ctx, parts, recon.Roles{dimension}, worst)
		if err != nil {
			return err
		}
		for p, rows := range counted {
			p.counts.ByDimension[dimension] = rows
		}
	}
	for _, p := range s.parts {
		p.counts.questions = p.scope.Questions(p.counts.Traffic)
	}
	return nil
}

// countSegments counts the sender's rows in the parts' hours with findings. With texts, it counts only those of the one dimension.
func (s *SharedDrill) countSegments(ctx context.Context, parts []*part, dimensions recon.Roles, texts map[*part][]string) (map[*part]diagnose.Hourly, error) {
	counted := map[*part]diagnose.Hourly{}
	if len(parts) == 0 {
		return counted, nil
	}
	d, split := s.whole, recon.Roles{s.whole.Plan.Split()}
	scope, askers := planner.Scope{View: &d.View, Dimensions: split}, map[recon.Segment][]*part{}
	var wanted []string
	for _, p := range parts {
		counted[p], wanted = diagnose.Hourly{}, append(wanted, texts[p]...)
		for _, hour := range p.inWhole(p.scope.Hours()) {
			for _, text := range recon.UnspelledTexts(p.value) {
				segment := recon.Segment{Hour: hour, Values: recon.NewValues(split, text)}
				scope.Hours, scope.Segments, askers[segment] = append(scope.Hours, hour), append(scope.Segments, segment), append(askers[segment], p)
			}
		}
	}
	slices.Sort(scope.Hours)
	scope.Hours = slices.Compact(scope.Hours)
	grouping, groups := dimensions, 0
	if !grouping.Has(split[0]) {
		grouping = slices.Concat(grouping, split)
	}
	err := exec.Each(ctx, d.Trail.Conns, d.Plan.CountBySegment(scope, grouping, wanted, maxSharedSegments), func(count planner.Entry[recon.Segment, uint64]) error {
		groups++
		hour, values := count.Key.Hour, count.Key.Values
		for _, p := range askers[recon.Segment{Hour: hour, Values: values.Only(split)}] {
			if texts == nil || slices.Contains(texts[p], values.Get(dimensions[0])) {
				counted[p][recon.Segment{Hour: hour - p.first, Values: values.Only(dimensions)}] += count.Value
			}
		}
		return nil
	})
	if answered, err := answeredFor(parts, err); !answered {
		return nil, err
	}
	for _, p := range parts {
		if groups > maxSharedSegments || len(counted[p]) > maxSegments {
			p.Note(tooManySegments, dimensions)
			delete(counted, p)
		}
	}
	return counted, nil
}

func (s *SharedDrill) countStatuses(ctx context.Context, oneRowEach bool) error {
	d := s.whole
	parts := s.where(func(p *part) bool { return p.mismatched && d.Rules.Compared.Has(recon.Status) })
	if len(parts) == 0 {
		return nil
	}
	shares, counts := []planner.Slice{{}}, map[int]map[string]uint64{}
	if !oneRowEach {
		shares = planner.Slices(keyedRowsIn(parts, recon.Sender)*statusBytes, d.Memory)
	}
	for _, p := range parts {
		counts[p.index] = map[string]uint64{}
	}
	for _, slice := range shares {
		query := d.Plan.CountByStatusInParts(planner.Scope{View: &d.View, Slice: slice}, planned(parts), oneRowEach, diagnose.MaxStatuses)
		err := exec.Each(ctx, d.Trail.Conns, query, func(status planner.InPart[planner.Entry[string, uint64]]) error {
			counts[status.Index][status.Row.Key] += status.Row.Value
			return nil
		})
		if answered, err := answeredFor(parts, err); !answered {
			return err
		}
	}
	for _, p := range parts {
		if len(counts[p.index]) > diagnose.MaxStatuses {
			p.Note(tooManyStatuses)
		} else {
			p.counts.Statuses = counts[p.index]
		}
	}
	return nil
}

// countTimelines counts the sender's rows in the bins of each part that asks for them.
func (s *SharedDrill) countTimelines(ctx context.Context) error {
	d := s.whole
	parts := s.where(func(p *part) bool { return p.counts.questions.Fine })
	if len(parts) == 0 {
		return nil
	}
	// A bin's counts are of all rows, and then of each candidate's.
	columns, timelines := map[int][]report.Segment{}, map[int]map[recon.Bin][]uint64{}
	for _, p := range parts {
		columns[p.index], timelines[p.index] = []report.Segment{""}, map[recon.Bin][]uint64{}
		for _, candidate := range p.counts.questions.Candidates {
			columns[p.index] = append(columns[p.index], d.Plan.SegmentIn(p.value, candidate))
		}
	}
	err := exec.Each(ctx, d.Trail.Conns, d.Plan.CountByBinInParts(&d.View, planned(parts)), func(count planner.InPart[planner.BinCount]) error {
		timeline, bin := timelines[count.Index], count.Row.Bin
		if timeline[bin] == nil {
			timeline[bin] = make([]uint64, len(columns[count.Index]))
		}
		for i, segment := range columns[count.Index] {
			if segment == count.Row.Segment {
				timeline[bin][i] += count.Row.Rows
			}
		}
		return nil
	})
	if answered, err := answeredFor(parts, err); !answered {
		return err
	}
	for _, p := range parts {
		p.counts.Timeline = timelines[p.index]
	}
	return nil
}

// lookAtMargins tells each part with a timeline whether the receiver has its value's rows just before and after it.
func (s *SharedDrill) lookAtMargins(ctx context.Context) error {
	d := s.whole
	parts := s.where(func(p *part) bool { return p.counts.Timeline != nil })
	if len(parts) == 0 {
		return nil
	}
	near := d.View.Near()
	grid := recon.Grid{Window: near, Origin: d.View.Grid.Floor(near.Start)}
	err := exec.Each(ctx, d.Trail.Conns, d.Plan.ReceiverPeriods(grid), func(hour planner.Entry[recon.Segment, recon.Period]) error {
		for _, p := range s.byValue[recon.SpelledText(hour.Key.Values.Get(d.Plan.Split()))] {
			// A part is on the hour, so an hour's rows are all on one side of its edge.
			inMargin := func(t time.Time) bool { return p.View.Near().Contains(t) && !p.View.Grid.Contains(t) }
			first, last := hour.Value.Start, hour.Value.End
			p.counts.Before = p.counts.Before || inMargin(last) && last.Before(p.View.Grid.Start)
			p.counts.After = p.counts.After || inMargin(first) && first.After(p.View.Grid.Start)
		}
		return nil
	})
	_, err = answeredFor(parts, err)
	return err
}
