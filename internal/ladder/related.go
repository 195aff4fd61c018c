package ladder

import (
	"context"
	"errors"
	"fmt"
	"maps"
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

// matchKey is a key at one level.
type matchKey struct {
	level recon.MatchLevel
	key   uint64
}

func eachKey(keys recon.MatchKeys, visit func(matchKey)) {
	for level, key := range keys {
		if key != 0 {
			visit(matchKey{recon.MatchLevel(level), key})
		}
	}
}

// ExaminedKeys gathers the keys of some hours' examined events.
type ExaminedKeys struct {
	// hours has those in which the events with each key are.
	hours map[matchKey][]time.Time
	texts map[uint64]string
}

// NewExaminedKeys returns an empty set.
func NewExaminedKeys() ExaminedKeys {
	return ExaminedKeys{map[matchKey][]time.Time{}, map[uint64]string{}}
}

// Len counts the keys.
func (e ExaminedKeys) Len() int { return len(e.hours) }

// Add enters an hour's events.
func (e ExaminedKeys) Add(result *HourResult) {
	for _, event := range result.Examined {
		maps.Copy(e.texts, event.Texts)
		for _, keys := range event.Match {
			eachKey(keys, func(key matchKey) {
				if !slices.Contains(e.hours[key], result.Hour) {
					e.hours[key] = append(e.hours[key], result.Hour)
				}
			})
		}
	}
}

// Shares reports whether one of an hour's events has a key of those entered.
func (e ExaminedKeys) Shares(result *HourResult) (shares bool) {
	for _, event := range result.Examined {
		for _, keys := range event.Match {
			eachKey(keys, func(key matchKey) { shares = shares || len(e.hours[key]) > 0 })
		}
	}
	return shares
}

// Related looks for the keys of examined events in all the hours around them, in one pass a side. For each hour whose events
// have a key in another hour, or outside the receiver's filter, it returns a checksum of where those rows are.
//
// In the covered hours, every row of the receiver has its sender's row, so only the sender is read there.
func (w *Checker) Related(ctx context.Context, keys ExaminedKeys, covered []recon.Window) (sums map[time.Time]uint64, err error) {
	var span recon.Window
	all := make([]matchKey, 0, keys.Len())
	for key, hours := range keys.hours {
		all = append(all, key)
		for _, hour := range hours {
			if far := w.farFrom(hour); span.Empty() {
				span = far
			} else {
				span = span.Union(far)
			}
		}
	}
	spans := recon.Sides[[]recon.Window]{Sender: []recon.Window{span}, Receiver: []recon.Window{span}}
	if !w.plan.HasFilter(recon.Receiver) {
		spans.Receiver = span.Without(covered)
	}
	err = w.inLessMemory(ctx, func(memory uint64) error {
		sums = map[time.Time]uint64{}
		for some := range slices.Chunk(all, int(min(maxBatch, memory/search.LookUpBytes))) {
			for _, side := range recon.BothSides {
				found, err := w.readRelated(ctx, side, some, keys.texts, *spans.Of(side))
				if err != nil {
					return err
				}
				w.sumRelated(side, keys, found, covered, sums)
			}
		}
		return nil
	})
	return sums, err
}

// farFrom is where the drill of an hour's day would look. No day has more than 25 hours.
func (w *Checker) farFrom(hour time.Time) recon.Window {
	reach := w.FullReach() + 25*time.Hour
	return recon.Window{Start: hour, End: hour}.Widen(reach, reach)
}

func (w *Checker) readRelated(ctx context.Context, side recon.Side, keys []matchKey, texts map[uint64]string, spans []recon.Window) (map[matchKey][]planner.RelatedRows, error) {
	query := planner.Search{Side: side, Keys: &planner.KeySet{}, Filtered: side == recon.Sender}
	for _, key := range keys {
		if slices.Contains(*relatedLevels.Of(side), key.level) {
			query.Keys[key.level] = append(query.Keys[key.level], key.key)
		}
	}
	if query.Keys.Len() == 0 || len(spans) == 0 {
		return nil, nil
	}
	grid := recon.NewGrid(recon.Window{Start: spans[0].Start, End: spans[0].Start.Add(time.Hour)}, w.pair.Zone)
	var found map[matchKey][]planner.RelatedRows
	read := func() error {
		found = map[matchKey][]planner.RelatedRows{}
		return exec.Each(ctx, w.conns, w.plan.Related(query, texts, spans, grid), func(rows planner.RelatedRows) error {
			rows.OccurredAt = grid.Floor(rows.OccurredAt)
			eachKey(rows.Keys, func(key matchKey) {
				if len(found[key]) <= classify.RowsPerKey {
					found[key] = append(found[key], rows)
				}
			})
			return nil
		})
	}
	err := read()
	// A where may be there to keep rows from an expression that fails on them.
	if errors.Is(err, exec.ErrBadRow) && !query.Filtered {
		query.Filtered = true
		err = read()
	}
	return found, err
}

func (w *Checker) sumRelated(side recon.Side, keys ExaminedKeys, found map[matchKey][]planner.RelatedRows, covered []recon.Window, sums map[time.Time]uint64) {
	for key, groups := range found {
		var rows uint64
		for _, group := range groups {
			rows += group.Rows
		}
		// A key that so many rows share is no evidence, and would change every day.
		if rows > classify.RowsPerKey {
			continue
		}
		for _, group := range groups {
			// The sender's own rows stand for these, and other events may share a click.
			if side == recon.Receiver && group.InFilter && recon.AnyContains(covered, group.OccurredAt) {
				continue
			}
			for _, hour := range keys.hours[key] {
				inReach := w.farFrom(hour).Contains(group.OccurredAt) || !recon.TrueTimes.Contains(group.OccurredAt)
				if inReach && (!group.OccurredAt.Equal(hour) || !group.InFilter) {
					sums[hour] += group.Rows * planner.TextKey(fmt.Sprint(side, key, group.OccurredAt.Unix()))
				}
			}
		}
	}
}
