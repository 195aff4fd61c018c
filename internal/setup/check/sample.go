package check

import (
	"context"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/exec"

	"whrecon/internal/output/advice"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/setup/advise"
	"whrecon/internal/source"
)

// sampler looks at one pair's rows.
type sampler struct {
	*checker
	pair    advise.Pair
	conns   exec.Conns
	newest  recon.Sides[time.Time]
	pools   recon.Sides[sampleSpan]
	samples recon.Sides[advise.Sample]
	// busy is the side being read, to blame if that fails.
	busy recon.Side
}

func (c *checker) sample(ctx context.Context, pair advise.Pair, conns exec.Conns, now time.Time) {
	s := &sampler{checker: c, pair: pair, conns: conns}
	c.Progress("Sampling " + pair.Name)
	sampled, err := s.run(ctx, now)
	at := place{pair.Name, "sample", pair.Key(string(s.busy))}
	switch {
	case tooExpensive(err):
		c.skip(at, "it was too dear")
		c.warn(pair.Name, report.Hazard{Code: report.HazardNotSampled, Side: s.busy, Subject: err.Error(), Edits: []report.Edit{{Key: at.key}}})
	case err == nil && !sampled:
		c.skip(at, "a side has no rows")
	default:
		c.try(at, func() (string, error) { return s.describe(), err })
		if err == nil {
			c.result.Parts[len(c.result.Parts)-1].Sampled = s.pools.Of(pair.Given()[0]).whole
		}
	}
}

func (s *sampler) reader(side recon.Side) *reader {
	s.busy = side
	return &reader{conn: s.conns.For(side), plan: s.pair.Plan, side: side}
}

func (s *sampler) run(ctx context.Context, now time.Time) (sampled bool, err error) {
	// Both samples end where the side that is behind does, so that a late load is no loss.
	end := now
	for _, side := range s.pair.Given() {
		s.warn(s.pair.Name, s.pair.Engine(side)...)
		if err := s.survey(ctx, side, now); err != nil {
			return false, err
		}
		if after := s.newest.Of(side).Add(time.Second); after.Before(end) {
			end = after
		}
	}
	if end.Before(allTime.Start) {
		return false, nil
	}
	for _, side := range s.pair.Given() {
		if err := s.draw(ctx, side, end); err != nil {
			return false, err
		}
	}
	if err := s.searchLog(ctx); err != nil || s.pair.OnlySide() != "" {
		return err == nil, err
	}
	for _, side := range recon.BothSides {
		if err := s.match(ctx, side); err != nil {
			return false, err
		}
	}
	for _, side := range recon.BothSides {
		if err := s.explainUnmatched(ctx, side); err != nil {
			return false, err
		}
		if err := s.drawStatuses(ctx, side, end); err != nil {
			return false, err
		}
		if behind := s.newest.Of(side.Other()).Sub(*s.newest.Of(side)); behind > day {
			s.note(s.pair.Name, "The %s's rows end at %s, over a day before the %s's. Check that its table is still being loaded.",
				side, s.newest.Of(side).In(s.pair.Zone).Format(time.DateTime), side.Other())
		}
	}
	s.warn(s.pair.Name, s.pair.Samples(s.samples)...)
	return true, nil
}

// survey finds a side's newest row, and what its table makes of time.
func (s *sampler) survey(ctx context.Context, side recon.Side, now time.Time) error {
	r := s.reader(side)
	// Younger rows may be in flight, and serve only if there are no others.
	newest, err := r.newest(ctx, now.Add(-s.pair.Watermark.Min))
	if err == nil && newest.IsZero() {
		newest, err = r.newest(ctx, now)
	}
	*s.newest.Of(side) = newest
	if err == nil && newest.IsZero() {
		s.warn(s.pair.Name, s.pair.Empty(side))
	} else if (err == nil || tooExpensive(err)) && s.pair.Sides.Of(side).File == nil {
		if newest.IsZero() {
			newest = now
		}
		if err := s.index(ctx, r, newest); err != nil {
			return err
		}
	}
	if err != nil {
		return err
	}
	nullTimes, err := exec.One(ctx, r, r.plan.SampleNullTimes(side, sampleStatsRows))
	if tooExpensive(err) {
		s.note(s.pair.Name, "The %s's rows with no occurred_at were not counted: %v.", side, err)
		return nil
	}
	s.warn(s.pair.Name, s.pair.NullTimes(side, nullTimes.Rows, sampleStatsRows)...)
	return err
}

func (s *sampler) index(ctx context.Context, r *reader, at time.Time) error {
	if schema := r.plan.Schema(r.side); schema.Copy != nil {
		if !schema.Copy.TimeIndexed {
			s.note(s.pair.Name, "No index of the %s's table starts with %s, so %s may read the whole table for each query. Add one if the table is large.",
				r.side, schema.Roles[recon.OccurredAt][0].Written().SQL, schema.Engine)
		}
		return nil
	}
	info, err := r.conn.Table(ctx, config.Table(r.plan.Schema(r.side).Table))
	if err != nil || info == nil {
		return err
	}
	index := advise.Index{
		Second:     r.estimate(ctx, r.plan.Scan(r.side, recon.Window{Start: at, End: at.Add(time.Second)})),
		All:        r.estimate(ctx, r.plan.Scan(r.side, allTime)),
		Definition: info.EngineFull,
	}
	hazards := s.pair.FullScan(r.side, index)
	// Counting masked rows can read the whole table, so it waits until a projection would be advised.
	if len(hazards) > 0 && hazards[0].Statement != "" {
		masks, err := source.MayMaskRows(ctx, r.conn, planner.Store{Definition: *info})
		if err != nil {
			return err
		}
		if masks {
			// A drill would not use the projection, since it would show the deleted rows.
			hazards[0].Statement = ""
		}
	}
	s.warn(s.pair.Name, hazards...)
	if len(hazards) == 0 && s.pair.Unsorted(r.side, index) && 2*index.Second >= index.All {
		s.note(s.pair.Name, "The %s's sort key does not have occurred_at, so each drill is a full scan. That costs little until the table grows.", r.side)
	}
	return nil
}

func (s *sampler) describe() string {
	var drawn, found recon.Sides[uint64]
	for _, side := range s.pair.Given() {
		*drawn.Of(side), *found.Of(side) = uint64(len(s.samples.Of(side).Events)), s.samples.Of(side).Found()
	}
	return advice.SampleSummary(s.pair.Given(), s.pools.Of(s.pair.Given()[0]).whole, s.pair.Zone, drawn, found)
}
