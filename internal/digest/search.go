package digest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"whrecon/internal/classify"
	"whrecon/internal/digest/digestfile"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/search"
	"whrecon/internal/spool"
	"whrecon/internal/trail"
)

// hashID stands for an ID of which only the hash is known.
func hashID(hash uint64) string { return fmt.Sprintf("hash:%016x", hash) }

func matchKeys(row *digestfile.Row) (keys recon.MatchKeys) {
	copy(keys[:], row.Keys[:])
	return keys
}

// ruleRow gives either party's row to the rule.
func (r *replyReader) ruleRow(row *digestfile.Row, inFilter bool) classify.MatchRow {
	c := classify.MatchRow{
		ID: hashID(row.Hash), Keys: matchKeys(row), Type: uint64(row.Type), Money: uint64(row.Money), Status: uint64(row.Status),
		Second: int64(row.Second), Version: recon.Version{Bits: uint64(row.Version)}, InFilter: inFilter,
	}
	if r.reply.MergesClicks {
		c.Keys[recon.ByMergeKey] = c.Keys[recon.ByClick]
	}
	return c
}

// searchedEvents bounds the keys that Go holds for one search of a reply.
const searchedEvents = 250_000

// searchReply is the search of a drill, with a reply's rows in place of the receiver's table.
func (r *replyReader) searchReply(ctx context.Context, events *spool.Sorter) error {
	return search.InParts(events, uint64(search.BatchSize(r.Plan, r.Memory, searchedEvents)), func(part *spool.Sorter) error {
		s := &replySearch{replyReader: r, index: classify.NewIndex(r.Rules, r.View.Margin), senderSpan: r.View.Far(), unasked: map[string]bool{}}
		for _, step := range []func(context.Context, *spool.Sorter) error{s.readReceiver, s.readSender} {
			if err := step(ctx, part); err != nil {
				return err
			}
		}
		return search.EachTarget(part, func(place []byte, e *search.Target) error { return errors.Join(ctx.Err(), s.mark(place, e)) })
	})
}

// replySearch looks for some of the lost events.
type replySearch struct {
	*replyReader
	index *classify.Index
	// senderKeys are those that the receiver's rows lead to, and senderSpan the times around those rows.
	senderKeys planner.KeySet
	senderSpan recon.Window
	// unasked has the sender's IDs that the reply says nothing of.
	unasked map[string]bool
}

func (s *replySearch) add(side recon.Side, row classify.MatchRow) error {
	if s.index.Len() >= search.IndexedRows {
		return search.ErrTooManyRows
	}
	s.index.Add(side, row)
	return nil
}

func (s *replySearch) readReceiver(ctx context.Context, events *spool.Sorter) error {
	// room is how many more rows each key may bring. Keys of different levels are never equal.
	room := map[uint64]int16{}
	err := search.EachTarget(events, func(_ []byte, e *search.Target) error {
		for _, row := range e.Rows {
			for _, key := range row.Keys {
				room[key] = classify.RowsPerKey
			}
		}
		return nil
	})
	delete(room, 0)
	if err != nil {
		return err
	}
	return s.reply.EachRow(func(listed *digestfile.Row) error {
		wanted := false
		for _, key := range listed.Keys {
			if room[key] > 0 {
				room[key], wanted = room[key]-1, true
			}
		}
		if !wanted {
			return ctx.Err()
		}
		row := s.ruleRow(listed, true)
		if row.Keys[recon.ByContent] != 0 {
			row.ID = "" // only a row with no real ID has this key
		}
		if at := row.Time(); recon.TrueTimes.Contains(at) {
			s.senderSpan = s.senderSpan.Union(recon.Window{Start: at, End: at}.Widen(s.View.Reach(), s.View.Reach()))
		}
		s.senderKeys.Add(row.Keys, search.EventLevels...)
		return s.add(recon.Receiver, row)
	})
}

// readSender adds the sender's rows that could account for the receiver's, and its retries.
func (s *replySearch) readSender(ctx context.Context, events *spool.Sorter) error {
	// A retry that arrived shows in the receiver's payload hashes, if those are the sender's.
	blind := !s.Rules.Compared.Has(recon.PayloadHash)
	err := search.EachTarget(events, func(_ []byte, e *search.Target) error {
		for i := range e.Rows {
			if blind || s.index.Touches(&e.Rows[i]) {
				s.senderKeys.Add(e.Rows[i].Keys, recon.ByPayload)
			}
		}
		return nil
	})
	if err != nil || s.senderKeys.Len() == 0 {
		return err
	}
	// inDigest has the IDs that no key would have brought into the reply.
	inDigest := map[uint64]bool{}
	read := func(filtered bool) error {
		query := s.Plan.StoredRows(planner.Search{Side: recon.Sender, Span: s.senderSpan, Keys: &s.senderKeys, PerKey: classify.RowsPerKey, Filtered: filtered})
		return exec.Each(ctx, s.Trail.Always(&trail.Outcome{}), query, func(event planner.EventRow) error {
			hash, id, stored := event.Key, event.ID, event.Row
			row := s.ruleRow(new(s.hasher.Row(hash, stored)), stored.Selected)
			if id == "" {
				row.ID = ""
			} else if blind && (row.Keys[recon.ByClick] == 0 || !s.Rules.Compared.Has(recon.ClickID)) {
				inDigest[hash] = inDigest[hash] || s.digested.Counts(recon.Sender, stored)
			}
			return s.add(recon.Sender, row)
		})
	}
	// A where may be there to keep rows from an expression that fails on them.
	err = read(false)
	if errors.Is(err, exec.ErrBadRow) && s.Plan.HasFilter(recon.Sender) {
		err = read(true)
	}
	if err != nil || len(inDigest) == 0 {
		return err
	}
	// The receiver has those of the digest's IDs that are not absent, and it may have any other.
	err = eachHash(s.absent, func(hash uint64) error {
		delete(inDigest, hash)
		return nil
	})
	for hash, known := range inDigest {
		s.unasked[hashID(hash)] = !known
		s.index.Add(recon.Receiver, classify.MatchRow{ID: hashID(hash), InFilter: true})
	}
	return err
}

// mark says why an event is not missing, if it is not.
func (s *replySearch) mark(place []byte, e *search.Target) error {
	found := s.index.Find(&e.MatchEvent)
	if i := slices.IndexFunc(found.Twins, func(twin recon.Twin) bool { return !twin.Retry || !s.unasked[twin.ID] }); i >= 0 {
		return s.events.MarkRekeyed(place, found.Twins[i])
	}
	if reason := cmp.Or(found.Hidden, s.cannotProve(e, len(found.Twins) > 0)); reason != "" {
		return s.events.MarkUnproven(place, reason)
	}
	return nil
}

// cannotProve says why a reply may show no trace of an event that did arrive.
func (r *replyReader) cannotProve(e *search.Target, retried bool) recon.Reason {
	if r.outsideFilter[e.ID] {
		return recon.ReasonOutsideFilter
	}
	for _, span := range r.reply.Unprovable {
		if slices.ContainsFunc(e.Rows, func(row classify.MatchRow) bool { return span.Contains(row.Time()) }) {
			return span.Reason
		}
	}
	switch {
	case r.reply.MergesClicks && slices.ContainsFunc(e.Rows, func(row classify.MatchRow) bool { return row.Keys[recon.ByClick] == 0 }):
		return recon.ReasonReplaced
	case retried:
		return recon.ReasonNotSearched
	case len(r.Trail.Conns.Later) > 0:
		// A reply says nothing of a funnel's later stages. They are searched before a resend.
		return recon.ReasonLaterStage
	default:
		return ""
	}
}
