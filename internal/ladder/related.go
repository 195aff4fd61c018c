package ladder

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"whrecon/internal/classify"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/search"
)

// relatedLevels are the keys by which a side's row in another hour can change an event's finding.
// A click is evidence only for a row whose ID the sender lacks.
var relatedLevels = recon.Sides[[]recon.MatchLevel]{
	Sender:   []recon.MatchLevel{recon.BySpelling, recon.ByPayload},
	Receiver: []recon.MatchLevel{recon.BySpelling, recon.ByPayload, recon.ByClick},
}

// relatedSearch is one look for the keys of examined events.
type relatedSearch struct {
	*Checker
	keys    *ExaminedKeys
	covered []recon.Window
	// sums has a checksum for each hour with related rows.
	sums map[time.Time]uint64
}

// Related looks for the keys of examined events in all the hours around them. For each hour whose events have
// a key in another hour, or outside the receiver's filter, it returns a checksum of where those rows are.
//
// In the covered hours, every row of the receiver has its sender's row, so only the sender is read there.
func (w *Checker) Related(ctx context.Context, keys *ExaminedKeys, covered []recon.Window) (map[time.Time]uint64, error) {
	all := keys.all()
	if len(all) == 0 {
		return nil, nil
	}
	span := w.farFrom(all[0].hour())
	for _, key := range all {
		span = span.Union(w.farFrom(key.hour()))
	}
	spans := recon.Sides[[]recon.Window]{Sender: []recon.Window{span}, Receiver: []recon.Window{span}}
	if !w.plan.HasFilter(recon.Receiver) {
		spans.Receiver = span.Without(covered)
	}
	s := relatedSearch{Checker: w, keys: keys, covered: covered}
	err := w.inLessMemory(ctx, func(memory uint64) error {
		s.sums = map[time.Time]uint64{}
		for _, side := range recon.BothSides {
			if err := s.searchSide(ctx, side, *spans.Of(side), search.BatchSize(w.plan, memory, maxBatch)); err != nil {
				return err
			}
		}
		return nil
	})
	return s.sums, err
}

// farFrom is where the drill of an hour's day would look. No day has more than 25 hours.
func (w *Checker) farFrom(hour time.Time) recon.Window {
	reach := w.FullReach() + 25*time.Hour
	return recon.Window{Start: hour, End: hour}.Widen(reach, reach)
}

// searchSide asks for each key once, so many at a time.
func (s *relatedSearch) searchSide(ctx context.Context, side recon.Side, spans []recon.Window, batch int) error {
	var wanted planner.KeySet
	all := s.keys.all()
	for i, key := range all {
		isNew := i == 0 || all[i-1].compare(matchKey{key.level, key.key}) != 0
		if isNew && slices.Contains(*relatedLevels.Of(side), key.level) {
			wanted[key.level] = append(wanted[key.level], key.key)
		}
		if n := wanted.Len(); len(spans) == 0 || n == 0 || n < batch && i < len(all)-1 {
			continue
		}
		query := planner.Search{Side: side, Keys: &wanted, Filtered: side == recon.Sender}
		err := s.read(ctx, query, spans)
		// A where may be there to keep rows from an expression that fails on them.
		if errors.Is(err, exec.ErrBadRow) && !query.Filtered {
			query.Filtered = true
			err = s.read(ctx, query, spans)
		}
		if err != nil {
			return err
		}
		wanted = planner.KeySet{}
	}
	return nil
}

// relatedRows is the rows with one key that bear on the events of one hour.
type relatedRows struct{ rows, checksum uint64 }

func (s *relatedSearch) read(ctx context.Context, query planner.Search, spans []recon.Window) error {
	grid := recon.NewGrid(spans[0], s.pair.Zone)
	found := map[keyInHour]relatedRows{}
	err := exec.Each(ctx, s.conns, s.plan.Related(query, s.keys.texts, spans, grid), func(group planner.RelatedRows) error {
		at := grid.Floor(group.OccurredAt)
		// The sender's own rows stand for these, and other events may share a click.
		if query.Side == recon.Receiver && group.InFilter && recon.AnyContains(s.covered, at) {
			return nil
		}
		eachKey(group.Keys, func(key matchKey) {
			for _, examined := range s.keys.hoursOf(key) {
				inReach := s.farFrom(examined.hour()).Contains(at) || !recon.TrueTimes.Contains(at)
				if sum := found[examined]; inReach && (!at.Equal(examined.hour()) || !group.InFilter) {
					place := planner.TextKey(fmt.Sprint(query.Side, key, at.Unix()))
					found[examined] = relatedRows{sum.rows + group.Rows, sum.checksum + group.Rows*place}
				}
			}
		})
		return nil
	})
	if err != nil {
		return err
	}
	for examined, sum := range found {
		// A key that so many rows share is no evidence, and would change every day.
		if sum.rows <= classify.RowsPerKey {
			s.sums[examined.hour()] += sum.checksum
		}
	}
	return nil
}
