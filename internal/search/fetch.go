package search

import (
	"context"
	"errors"
	"maps"
	"slices"

	"whrecon/internal/classify"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/spool"
	"whrecon/internal/trail"
)

// EventLevels are the keys that a row shares with the other rows of its event.
var EventLevels = []recon.MatchLevel{recon.BySpelling, recon.ByPayload, recon.ByClick, recon.ByContent}

// fetched is what the tables hold around some events.
type fetched struct {
	index *classify.Index
	// shown has the TextKeys of the IDs that the receiver shows now.
	shown map[uint64]bool
	// someAbsent says that it showed no row of some event.
	someAbsent bool
	someExtra  bool
	// values has each ID's values of Searcher.Split.
	values recon.Sides[map[string][]string]

	// asked has the spelling keys that the receiver was searched for, sorted.
	asked []uint64
	// stored has the IDs that it stores under those, inside its filter.
	stored map[string]bool
	// next has the keys that the rows so far lead to on each side, and senderSpan the times around them.
	next       recon.Sides[planner.KeySet]
	senderSpan recon.Window
}

// fetch reads the receiver's rows that share a key with the events, and then the
// sender's that could account for those. Usually there are none, and one query is all.
func (s *Searcher) fetch(ctx context.Context, events *spool.Sorter) (*fetched, error) {
	f := &fetched{index: classify.NewIndex(&s.Plan.Rules, s.Margin), shown: map[uint64]bool{}, stored: map[string]bool{}, senderSpan: s.Span}
	f.values = recon.Sides[map[string][]string]{Sender: map[string][]string{}, Receiver: map[string][]string{}}
	f.index.MergesAcrossFilter = s.Plan.MergesAcrossFilter()
	err := EachTarget(events, func(_ []byte, e *Target) error {
		f.someAbsent, f.someExtra = f.someAbsent || !e.Extra && !e.Shown, f.someExtra || e.Extra
		for _, row := range e.Rows {
			if e.Extra {
				f.next.Sender.Add(row.Keys, EventLevels...)
			} else {
				f.next.Receiver.Add(row.Keys, EventLevels...)
				f.next.Receiver.Add(row.Keys, recon.ByMergeKey)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if !s.Plan.Rules.Shared(recon.PayloadHash) {
		f.next.Receiver[recon.ByPayload] = nil
	}
	f.asked = slices.Sorted(slices.Values(f.next.Receiver[recon.BySpelling]))
	if err := s.read(ctx, recon.Receiver, f); err != nil {
		return nil, err
	}
	if err := s.findSenders(ctx, events, f); err != nil {
		return nil, err
	}
	return f, s.findShown(ctx, f)
}

func (s *Searcher) findSenders(ctx context.Context, events *spool.Sorter, f *fetched) error {
	// A retry that arrived shows in the receiver's payload hashes, if those are the sender's.
	blind := !s.Plan.Rules.Compared.Has(recon.PayloadHash)
	if !s.Others && !s.Retries && !blind && f.index.Len() == 0 {
		return s.read(ctx, recon.Sender, f)
	}
	err := EachTarget(events, func(_ []byte, e *Target) error {
		for i := 0; !e.Extra && i < len(e.Rows); i++ {
			if s.Others {
				f.next.Sender.Add(e.Rows[i].Keys, recon.BySpelling)
			}
			if blind || s.Retries || f.index.Touches(&e.Rows[i]) {
				f.next.Sender.Add(e.Rows[i].Keys, recon.ByPayload)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := s.read(ctx, recon.Sender, f); err != nil || !blind {
		return err
	}
	// Otherwise the retries are looked for by their IDs.
	err = EachTarget(events, func(_ []byte, e *Target) error {
		for _, keys := range f.index.UnseenRetries(&e.MatchEvent) {
			if _, asked := slices.BinarySearch(f.asked, keys[recon.BySpelling]); !asked {
				f.next.Receiver.Add(keys, recon.BySpelling)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.read(ctx, recon.Receiver, f)
}

// read adds to the index a side's rows that have the keys which are next for it.
func (s *Searcher) read(ctx context.Context, side recon.Side, f *fetched) error {
	keys := *f.next.Of(side)
	*f.next.Of(side) = planner.KeySet{}
	if keys.Len() == 0 {
		return nil
	}
	query := planner.Search{Side: side, Span: s.Span, Keys: &keys, PerKey: classify.RowsPerKey, Filtered: *s.Filtered.Of(side)}
	if side == recon.Sender && !s.Span.Empty() {
		query.Span = f.senderSpan
	}
	err := s.readRows(ctx, query, f)
	// A where may be there to keep rows from an expression that fails on them.
	if errors.Is(err, exec.ErrBadRow) && !query.Filtered && s.Plan.HasFilter(side) {
		*s.Filtered.Of(side), query.Filtered = true, true
		err = s.readRows(ctx, query, f)
	}
	return err
}

func (s *Searcher) readRows(ctx context.Context, query planner.Search, f *fetched) error {
	found := trail.Outcome{Examined: uint64(query.Keys.Len())}
	return exec.Each(ctx, s.Trail.Always(&found), s.Plan.StoredRows(query), func(event planner.EventRow) error {
		id, stored := event.ID, event.Row
		row := classify.NewMatchRow(&s.Plan.Rules, id, stored, stored.Selected)
		found.Differing++
		if f.index.Len() == IndexedRows {
			return ErrTooManyRows
		}
		f.index.Add(query.Side, row)
		if values := *f.values.Of(query.Side); s.Split != "" {
			values[id] = append(values[id], recon.SpelledText(stored.Values.Get(s.Split)))
		}
		if query.Side == recon.Sender {
			return nil
		}
		f.next.Sender.Add(row.Keys, EventLevels...)
		if recon.TrueTimes.Contains(stored.OccurredAt) {
			f.senderSpan = f.senderSpan.Union(recon.Window{Start: stored.OccurredAt, End: stored.OccurredAt}.Widen(s.Reach, s.Reach))
		}
		if _, asked := slices.BinarySearch(f.asked, row.Keys[recon.BySpelling]); asked && row.InFilter {
			f.stored[id] = true
		}
		return nil
	})
}

// findShown tells the rows that the table hides from those that have only just landed.
func (s *Searcher) findShown(ctx context.Context, f *fetched) error {
	if len(f.stored) == 0 {
		return nil
	}
	asked := trail.Outcome{Examined: uint64(len(f.stored))}
	keys, err := exec.All(ctx, s.Trail.Always(&asked), s.Plan.VisibleKeys(s.Span, slices.Sorted(maps.Keys(f.stored))))
	for _, key := range keys {
		f.shown[key] = true
	}
	return err
}
