package check

import (
	"context"
	"slices"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/setup/advise"
	"whrecon/internal/setup/guess"
)

const (
	drawnRows = 2000
	// counterpartRows allows for a side that keeps many more rows of an event.
	counterpartRows = 10 * drawnRows
	// triedColumns bounds the unmapped columns that are read to explain a poor match.
	triedColumns = 12
	// leastReach covers any two time zones.
	leastReach = 26 * time.Hour
	month      = 30 * day
)

// events gathers a query's rows by ID, in the order in which they come.
func (r *reader) events(ctx context.Context, q planner.Query[planner.EventRow]) (events []advise.Event, err error) {
	index := map[string]int{}
	err = exec.Each(ctx, r, q, func(e planner.EventRow) error {
		if _, known := index[e.ID]; !known {
			index[e.ID], events = len(events), append(events, advise.Event{ID: e.ID, Key: e.Key, Parties: slices.Clone(e.Extra)})
		}
		events[index[e.ID]].Rows = append(events[index[e.ID]].Rows, *e.Row)
		return nil
	})
	return events, err
}

func (s *sampler) draw(ctx context.Context, side recon.Side, end time.Time) error {
	r := s.reader(side)
	p, err := r.pool(ctx, end, day, month)
	if err == nil && p.Rows == 0 {
		// This side starts after the other ends.
		p, err = r.pool(ctx, s.newest.Of(side).Add(time.Second), day, month)
	}
	if err != nil {
		return err
	}
	s.warn(s.pair.Name, s.pair.Unkeyed(side, p.Unkeyed, p.Rows)...)
	*s.pools.Of(side) = p
	s.samples.Of(side).Events, err = r.events(ctx, r.plan.SampleRows(side, p.spans, drawnRows))
	return err
}

func keysOf(events []advise.Event, key func(advise.Event) uint64) []uint64 {
	keys := make([]uint64, len(events))
	for i, e := range events {
		keys[i] = key(e)
	}
	return keys
}

func looseKey(e advise.Event) uint64 { return e.Key }
func textKey(e advise.Event) uint64  { return planner.TextKey(e.ID) }

// search looks for a pool's events in another table. In a large one it starts near their own times, and goes
// further only if it must and can.
func (s *sampler) search(p sampleSpan, look func(spans []recon.Window) (enough bool, err error)) error {
	reach := max(s.pair.Margin, leastReach)
	if p.thinned() {
		if enough, err := look(p.near()); enough || err != nil {
			return err
		}
	}
	_, err := look([]recon.Window{p.whole.Widen(reach, reach)})
	if p.thinned() && tooExpensive(err) {
		s.note(s.pair.Name, "The %s's events were looked for only within a minute of their own times, so a time offset would look like other keys.", p.side)
		return nil
	}
	return err
}

func (s *sampler) match(ctx context.Context, side recon.Side) error {
	sample, r := s.samples.Of(side), s.reader(side.Other())
	if len(sample.Events) == 0 {
		return nil
	}
	return s.search(*s.pools.Of(side), func(spans []recon.Window) (bool, error) {
		found, err := r.events(ctx, r.plan.RowsByLooseKey(r.side, spans, keysOf(sample.Events, looseKey), counterpartRows))
		if err == nil {
			sample.Counterparts = found
		}
		return !sample.Scarce(), err
	})
}

func (s *sampler) searchLog(ctx context.Context) error {
	events := s.samples.Sender.Events
	if s.pair.Plan.LogTable() == "" || len(events) == 0 {
		return nil
	}
	r := s.reader(recon.DeliveryLog)
	var rows uint64
	err := s.search(s.pools.Sender, func(spans []recon.Window) (_ bool, err error) {
		rows, err = exec.One(ctx, r, r.plan.CountAttemptsInSpans(spans, keysOf(events, textKey)))
		return rows > 0, err
	})
	if tooExpensive(err) {
		s.note(s.pair.Name, "The delivery log was not sampled: %v.", err)
		return nil
	}
	if err == nil {
		s.warn(s.pair.Name, s.pair.Log(rows, len(events))...)
	}
	return err
}

// explainUnmatched reads unmapped columns that may say why a side's events were not found.
func (s *sampler) explainUnmatched(ctx context.Context, side recon.Side) (err error) {
	switch sample := s.samples.Of(side); {
	case s.samples.Sender.Scarce() && s.samples.Receiver.Scarce():
		err = s.findHolder(ctx, side)
	case sample.Found() < uint64(len(sample.Events)):
		err = s.readParties(ctx, side)
	}
	if tooExpensive(err) {
		return nil
	}
	return err
}

// spare lists some of a table's columns that serve none of these roles.
func (s *sampler) spare(ctx context.Context, side recon.Side, choose func(map[string]string) []string, roles ...recon.Role) ([]string, error) {
	if s.pair.Sides.Of(side).File != nil || s.pair.Plan.Copied(side) {
		return nil, nil
	}
	schema := s.pair.Plan.Schema(side)
	types, err := exec.Map(ctx, s.conns.For(side), planner.Columns(schema.Table))
	names := slices.DeleteFunc(choose(types), func(name string) bool {
		return slices.ContainsFunc(roles, func(role recon.Role) bool {
			return slices.ContainsFunc(schema.Roles[role], func(e planner.Expression) bool { return e.SQL == planner.Identifier(name) })
		})
	})
	return names[:min(len(names), triedColumns)], err
}

func (s *sampler) findHolder(ctx context.Context, side recon.Side) error {
	sample, r := s.samples.Of(side), s.reader(side.Other())
	columns, err := s.spare(ctx, r.side, guess.IDColumns, recon.EventID)
	if err != nil || len(columns) == 0 || r.plan.KeyParts() > 1 {
		return err
	}
	return s.search(*s.pools.Of(side), func(spans []recon.Window) (bool, error) {
		q := r.plan.CountKeysByColumn(r.side, spans, columns, keysOf(sample.Events, textKey))
		counts, err := exec.One(ctx, r, q)
		if err != nil || len(counts) == 0 {
			return false, err
		}
		if best := slices.Max(counts); 2*best >= uint64(len(sample.Events)) {
			sample.Holder = columns[slices.Index(counts, best)]
		}
		return sample.Holder != "", nil
	})
}

// readParties leaves out what is compared: all of one source missing is a loss, and no reason for a filter.
func (s *sampler) readParties(ctx context.Context, side recon.Side) error {
	sample, r := s.samples.Of(side), s.reader(side)
	columns, err := s.spare(ctx, side, guess.PartyColumns, r.plan.Rules.Compared...)
	if err != nil || len(columns) == 0 {
		return err
	}
	q := r.plan.RowsByLooseKey(side, s.pools.Of(side).spans, keysOf(sample.Events, looseKey), counterpartRows, columns...)
	events, err := r.events(ctx, q)
	if err == nil {
		sample.Events, sample.Parties = events, columns
	}
	return err
}
