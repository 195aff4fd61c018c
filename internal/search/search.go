// Package search looks for lost events in the receiver's table as it is stored, and says
// which of them the table cannot prove absent. Every command that calls an event missing asks it first.
package search

import (
	"context"
	"errors"
	"math"
	"slices"
	"time"

	"whrecon/internal/classify"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/spool"
	"whrecon/internal/trail"
)

const (
	// searchedEvents bounds the keys that Go holds for one search.
	searchedEvents = 500_000
	// IndexedRows bounds the rows that it holds. A search that finds more is done again in smaller parts.
	IndexedRows = 120_000
)

// ErrTooManyRows makes InParts try again with fewer events.
var ErrTooManyRows = errors.New("too many rows share a key with one event")

// Searcher looks for events in the receiver's table as it is stored. It is the
// one place where drill, run, trace, redeliver and verify learn that an event never arrived.
type Searcher struct {
	Plan  *planner.Plan
	Trail *trail.Trail
	// Span is where the receiver is searched; a zero one is all time. Reach is how far apart an event's rows can be.
	Span          recon.Window
	Margin, Reach time.Duration
	Memory        uint64
	// Retries also looks for the sender's retries that did not arrive, which takes a query on its table.
	Retries bool
	// Others also looks for the events among the sender's rows outside its filter.
	Others bool
	// BeforeResend also asks that each later stage of a funnel has a row as new as the event.
	BeforeResend bool
	// Split, if set, is the dimension that Result.Values are of.
	Split recon.Role

	// Filtered is set for a side whose rows outside its where could not be read.
	Filtered recon.Sides[bool]
	// unread has the other stages of a funnel that could not be searched.
	unread map[string]error
}

// Target is an event to look for, or an extra whose original is wanted.
type Target struct {
	classify.MatchEvent
	Extra bool
	// Behind says that the receiver shows the event, but not its last state.
	Behind bool
}

// Result is what a search found.
type Result struct {
	classify.Outcome
	// Arrived says that the receiver has begun to show the event's ID since it was last read.
	Arrived bool
	// ReplayOf is the sender's event that an extra repeats.
	ReplayOf string
	// Values are those of Searcher.Split among the rows of the first twin, or of ReplayOf.
	Values []string
	// SeenAt is a later stage of the funnel that has what the receiver lacks, or an earlier one that has an extra.
	SeenAt *recon.StageEvent
}

// Unrecorded reports whether an extra came from an earlier stage, so that the sender only lacks its record.
func (r *Result) Unrecorded() bool { return r.SeenAt != nil && r.Hidden == "" }

// NewTarget describes an event by its rows on the side that has it.
func NewTarget(rules *recon.Rules, id string, rows []recon.Row) Target {
	s := Target{MatchEvent: classify.MatchEvent{ID: id, Rows: make([]classify.MatchRow, len(rows))}}
	for i := range rows {
		s.Rows[i] = classify.NewMatchRow(rules, id, &rows[i], true)
	}
	return s
}

// Encode appends the target as a record for a sorter.
func (s *Target) Encode(e spool.Encoder) spool.Encoder {
	e = e.Text(s.ID).Flag(s.Shown).Flag(s.Stale).Flag(s.Extra).Flag(s.Behind).Small(uint64(len(s.Rows)))
	for _, r := range s.Rows {
		e = e.MatchKeys(r.Keys).Number(r.Type).Number(r.Money).Number(r.Status).Small(uint64(r.Letters)).Number(uint64(r.Second)).Number(uint64(r.Recorded)).Version(r.Version)
		e = e.Small(math.Float64bits(r.Minor)).Small(math.Float64bits(r.Slack))
	}
	return e
}

func (s *Target) decode(record []byte) {
	d := spool.Decode(record)
	s.ID, s.Shown, s.Stale, s.Extra, s.Behind = d.Text(), d.Flag(), d.Flag(), d.Flag(), d.Flag()
	rows := int(d.Small())
	s.Rows = slices.Grow(s.Rows[:0], rows)[:rows]
	for i := range s.Rows {
		s.Rows[i] = classify.MatchRow{
			ID: s.ID, Keys: d.MatchKeys(), Type: d.Number(), Money: d.Number(), Status: d.Number(), Letters: uint32(d.Small()),
			Second: int64(d.Number()), Recorded: int64(d.Number()), Version: d.Version(), InFilter: true,
			Minor: math.Float64frombits(d.Small()), Slack: math.Float64frombits(d.Small()),
		}
	}
}

// EachTarget visits the targets in a sorter. Each is only valid during the call.
func EachTarget(events *spool.Sorter, visit func(key []byte, s *Target) error) error {
	var target Target
	return events.Each(func(key, record []byte) error {
		target.decode(record)
		return visit(key, &target)
	})
}

// Ask answers a few events, in their order.
func (s *Searcher) Ask(ctx context.Context, events []Target) ([]Result, error) {
	sorter := spool.NewSorter()
	defer sorter.Close()
	for i := range events {
		if err := sorter.Add(spool.Encoder{}.Number(uint64(i)), events[i].Encode(nil)); err != nil {
			return nil, err
		}
	}
	answers := make([]Result, len(events))
	return answers, s.Run(ctx, sorter, func(key []byte, found Result) error {
		answers[spool.Decode(key).Number()] = found
		return nil
	})
}

// Run answers each of a sorter's events under its key.
func (s *Searcher) Run(ctx context.Context, events *spool.Sorter, visit func(key []byte, found Result) error) error {
	size, answer := uint64(BatchSize(s.Plan, s.Memory, searchedEvents)), s.answerPart
	if conns := s.Trail.Conns; len(conns.Later)+len(conns.Earlier) > 0 {
		size, answer = min(size, stagedEvents), s.answerWithStages
	}
	return InParts(events, size, func(part *spool.Sorter) error { return answer(ctx, part, visit) })
}

// InParts gives answer so many events at a time, and fewer if it finds too many rows.
func InParts(events *spool.Sorter, size uint64, answer func(part *spool.Sorter) error) error {
	part := spool.NewSorter()
	defer part.Close()
	flush := func() error {
		defer part.Close()
		err := answer(part)
		if (errors.Is(err, ErrTooManyRows) || errors.Is(err, exec.ErrMemory)) && part.Len() > 1 {
			// The parts that follow are likely to be as dense.
			size = max(1, part.Len()/4)
			return InParts(part, size, answer)
		}
		return err
	}
	err := events.Each(func(key, record []byte) error {
		if err := part.Add(key, record); err != nil || part.Len() < size {
			return err
		}
		return flush()
	})
	if err != nil || part.Len() == 0 {
		return err
	}
	return flush()
}

// answerPart gives no answer before it has read all that it needs.
func (s *Searcher) answerPart(ctx context.Context, events *spool.Sorter, visit func([]byte, Result) error) error {
	found, err := s.fetch(ctx, events)
	if err != nil {
		return err
	}
	var unprovable []recon.UnprovableSpan
	if found.someAbsent {
		if unprovable, err = UnprovableSpans(ctx, s.Trail, s.Plan); err != nil {
			return err
		}
	}
	rekeyed := map[string]bool{}
	err = EachTarget(events, func(key []byte, e *Target) error {
		if e.Extra {
			return nil
		}
		a := Result{Outcome: found.index.Find(&e.MatchEvent), Arrived: !e.Shown && found.shown[planner.TextKey(e.ID)]}
		if len(a.Twins) > 0 {
			rekeyed[e.ID], a.Values = true, found.values.Receiver[a.Twins[0].ID]
		}
		if a.Hidden == "" && !e.Shown {
			a.Hidden = s.cannotProve(e, unprovable)
		}
		return errors.Join(ctx.Err(), visit(key, a))
	})
	if err != nil || !found.someExtra {
		return err
	}
	return EachTarget(events, func(key []byte, e *Target) error {
		if !e.Extra {
			return nil
		}
		original := found.index.Original(e.Rows, func(id string) bool { return rekeyed[id] })
		return visit(key, Result{ReplayOf: original, Values: found.values.Sender[original]})
	})
}

// cannotProve says why the table may keep no trace of an event that did arrive.
func (s *Searcher) cannotProve(e *Target, unprovable []recon.UnprovableSpan) recon.Reason {
	for _, span := range unprovable {
		if slices.ContainsFunc(e.Rows, func(r classify.MatchRow) bool { return span.Contains(r.Time()) }) {
			return span.Reason
		}
	}
	if roles, mergesEvents := s.Plan.MergeKey(); mergesEvents && len(roles) == 0 {
		return recon.ReasonReplaced
	}
	if s.Filtered.Receiver {
		return recon.ReasonOutsideFilter
	}
	return ""
}
