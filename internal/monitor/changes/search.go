package changes

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/source"
)

// search is one call of Since on a table with parts. Its Marker is the new one.
//
// The parts are listed once, before anything is counted, and each count by the hour names the parts
// that it read. So the next call sees whatever happens to those rows, also between these queries.
type search struct {
	Request
	Marker
	table planner.PartTable
	asked map[time.Time]Change
	found map[time.Time]Change
	// fresh is set when nothing was known of the table.
	fresh bool
}

func (s *search) run(ctx context.Context, before Marker) error {
	state, err := exec.One(ctx, s.Conns, s.table.State())
	if err != nil || state.Create != s.table.Create {
		return err
	}
	s.Table = fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %t", state.Create, state.Identity, s.Plan.Reading(s.Side), state.Final)))
	start := recon.NewGrid(s.Kept, s.Zone).Origin
	if s.fresh = before.Table != s.Table || start.Sub(before.Hours.Start)%time.Hour != 0; s.fresh {
		before = Marker{}
	}
	if query, needed := s.table.OwnFunctions(); needed && (s.Thorough || s.fresh) {
		if own, err := exec.One(ctx, s.Conns, query); err != nil || own > 0 {
			s.Marker = Marker{}
			return err
		}
	}
	counted := before.Hours.grid().End
	end := counted
	for hour := range s.asked {
		end = recon.Latest(end, recon.Earliest(hour.Add(time.Hour), s.Kept.End))
	}
	s.Hours = before.Hours.moved(start, end)
	if err := s.listParts(ctx); err != nil || s.HidesRows {
		return err
	}

	d, err := s.followParts(ctx, before, state)
	if err != nil {
		return err
	}
	for _, p := range d.lost {
		s.Hours.doubt(p.span)
	}
	// Under the profile's FINAL, a row that replaces another does not add to the count.
	if (s.table.ReplacesAcrossHours || planner.Merges(s.table.Engine) && state.Final) && (d.added > 0 || len(d.lost) > 0) {
		s.Hours.doubt(allHours)
	}
	if err := s.doubtHidden(ctx); err != nil {
		return err
	}

	// Only then do the two lists of parts tell what the counts will find.
	steady := len(d.lost) == 0 && s.Server.Switched == 0
	if !steady {
		d.untouched = nil
	}
	newest, err := s.countNewest(ctx, counted, d.untouched)
	if err != nil {
		return err
	}
	if !steady || s.Thorough || before.Later+d.added != newest {
		s.Hours.uncheck(counted)
	}
	if err := s.countAsked(ctx); err != nil {
		return err
	}
	var left []part
	s.Parts, left = bounded(s.Parts)
	for _, p := range left {
		s.Hours.doubt(p.span)
	}
	return nil
}

// listParts does without system.parts if it must. The table's own list has no patch
// parts, and is not free when rows are hidden. Either shows in the table's total.
func (s *search) listParts(ctx context.Context) error {
	listed, err := exec.All(ctx, s.Conns, s.table.ActiveParts())
	if err != nil && source.UnlessRefused(err) == nil {
		if s.Thorough || s.fresh {
			if hides, err := source.MayMaskRows(ctx, s.Conns.For(s.Side), s.table.Store); err != nil || hides {
				s.Marker = Marker{HidesRows: true}
				return err
			}
		}
		listed, err = exec.All(ctx, s.Conns, s.table.ShownParts())
	}
	s.Parts = partsOf(listed)
	return err
}

// followParts asks for the sizes of past inserts only where they may prove that a merge replaced no row.
func (s *search) followParts(ctx context.Context, before Marker, state planner.TableState) (descent, error) {
	replicated := planner.Replicated(s.table.Engine) || planner.Shared(s.table.Engine)
	r := rules{
		replaces: planner.Merges(s.table.Engine), expiry: s.table.Expiry(), now: state.Now,
		shared: !replicated, inserts: map[int64]map[string]uint64{},
	}
	s.Server, r.renumbered = before.Server.next(state, replicated)
	d := r.follow(before.Parts, s.Parts)
	for _, query := range s.table.PastParts(before.Server.Now) {
		if !r.replaces || s.table.ReplacesAcrossHours || !slices.ContainsFunc(d.lost, s.matters) {
			break
		}
		err := exec.Each(ctx, s.Conns, query, func(e planner.Entry[string, uint64]) error {
			r.addInsert(e.Key, e.Value)
			return nil
		})
		if source.UnlessRefused(err) != nil {
			return d, err
		}
		d = r.follow(before.Parts, s.Parts)
	}
	return d, nil
}

// matters reports whether rows of the kept hours were counted in a part.
func (s *search) matters(p part) bool { return p.Last >= s.Hours.Start.Unix() }

// doubtHidden doubts, once a day, the parts that show fewer rows than they store.
// A row policy may be the cause, and can hide other rows tomorrow.
func (s *search) doubtHidden(ctx context.Context) error {
	var partitions []string
	for _, p := range s.Parts {
		if partition := p.blocks().partition; s.matters(p) && !slices.Contains(partitions, partition) {
			partitions = append(partitions, partition)
		}
	}
	if !s.Thorough || len(partitions) == 0 {
		return nil
	}
	shown, err := exec.All(ctx, s.Conns, s.table.ShownParts(partitions...))
	for _, p := range s.Parts {
		if !slices.Contains(shown, planner.ActivePart{Name: p.Name, Rows: p.Rows}) {
			s.Hours.doubt(p.span)
		}
	}
	return err
}
