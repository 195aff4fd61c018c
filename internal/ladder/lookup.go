package ladder

import (
	"cmp"
	"context"
	"slices"

	"whrecon/internal/classify"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/search"
	"whrecon/internal/spool"
	"whrecon/internal/trail"
)

const (
	// maxBatch bounds the keys that Go holds for one query.
	maxBatch = 1_000_000
	// indexedIDs is where so many granules hold one of the IDs that an index on them no longer helps.
	indexedIDs = 20_000
)

// BatchSize is the most keys that one query may ask for.
func (d *Session) BatchSize() int { return search.BatchSize(d.Plan, d.Memory, maxBatch) }

// lookUp fetches every row of the candidates and classifies them.
func (l *EventList) lookUp(ctx context.Context, candidates *candidateKeys) error {
	return candidates.batches(l.BatchSize(), func(b batch) error {
		var steps trail.HeldSteps
		var found trail.Outcome
		err := inTwoStages(func(out *stageOutput) error {
			return l.EachEvent(ctx, b.keys, &steps, func(event *recon.Event) error {
				e := out.add(event)
				e.placeholder = event.IsPlaceholder() || max(len(event.Rows.Sender), len(event.Rows.Receiver)) > 2*recon.MaxEventRows
				if e.placeholder {
					return out.pass()
				}
				e.result = l.Classifier.Classify(event)
				return cmp.Or(l.keepForSearch(event, &e.result), out.pass())
			})
		}, func(e *classifiedEvent) error { return l.enter(b, e, &found) })
		if err == nil {
			l.Trail.Release(steps, found)
		}
		return err
	})
}

// enter counts and lists an event that has been looked up.
func (l *EventList) enter(b batch, e *classifiedEvent, found *trail.Outcome) error {
	event, result := e.event, &e.result
	if e.placeholder {
		l.placeholders[event.Key] = event.ID
		if l.sharing {
			l.placeholderHours[event.ID] = l.valueHoursOf(event)
		}
		return nil
	}
	if l.booking {
		// An event with no row in the view has no result, but a statement may count it.
		result.ID = event.ID
	}
	l.addToTotals(b, event, result)
	if l.grouping {
		l.examined.add(&l.View, event, l.Plan.Copied(recon.Sender) || l.Plan.Copied(recon.Receiver))
	}
	found.Examined++
	if result.Count() > 0 {
		found.Differing++
	}
	return l.keepForReport(event, result)
}

// EachEvent reads both sides' rows of some keys, and visits them an event at a time.
// They are sorted here: sorted by the server, they would come in blocks too
// large for whrecon's memory, and a readonly user cannot ask for smaller ones.
func (l *EventList) EachEvent(ctx context.Context, keys []uint64, steps *trail.HeldSteps, visit func(*recon.Event) error) error {
	ids, err := l.nameKeys(ctx, keys)
	if err != nil {
		return err
	}
	rows := spool.NewSorter()
	defer rows.Close()
	var place, value spool.Encoder
	// The receiver is read first: whatever it shows, the sender had sent by then.
	for _, side := range []recon.Side{recon.Receiver, recon.Sender} {
		if !l.Plan.CanRead(side) {
			continue
		}
		wanted := planner.LookUpKeys{Keys: keys, IDs: ids}
		err := exec.Each(ctx, l.Trail.Hold(steps), l.Plan.LookUp(side, &l.View, wanted), func(found planner.EventRow) error {
			row := found.Row
			place, value = append(place[:0].Number(found.Key), found.ID...), value[:0].Flag(side == recon.Sender).Row(row)
			return rows.Add(place, value)
		})
		if err != nil {
			return err
		}
	}
	var event *recon.Event
	place = place[:0]
	err = rows.Each(func(key, value []byte) error {
		if !slices.Equal(key, place) {
			if len(place) > 0 {
				if err := cmp.Or(ctx.Err(), visit(event)); err != nil {
					return err
				}
			}
			d := spool.Decode(key)
			place, event = append(place[:0], key...), &recon.Event{Key: d.Number(), ID: d.Rest()}
		}
		l.addRow(event, spool.Decode(value))
		return nil
	})
	if err != nil || len(place) == 0 {
		return err
	}
	return visit(event)
}

// addRow adds a row to its event, unless that has rows enough to be no event.
func (l *EventList) addRow(event *recon.Event, d *spool.Decoder) {
	side := recon.Receiver
	if d.Flag() {
		side = recon.Sender
	}
	const full = 2 * recon.MaxEventRows
	rows := event.Rows.Of(side)
	if len(*rows) > full {
		return
	}
	*rows = append(*rows, d.Row())
	if len(*rows) == full {
		// If too many rows differ, the one too many stops the gathering.
		if folded := l.Classifier.Compact(side, slices.Clone(*rows)); len(folded) <= recon.MaxEventRows {
			*rows = folded
		}
	}
}

// addToTotals adds to the ledger an event's unmatched rows and counts it toward the totals that need IDs.
func (l *EventList) addToTotals(b batch, event *recon.Event, j *classify.Result) {
	for _, unmatchedRow := range j.Unmatched {
		if hour := l.View.Grid.HourOf(unmatchedRow.Row.OccurredAt); b.isPending(event.Key, hour) {
			l.ledger.AddRow(hour, unmatchedRow)
		}
	}
	l.tally(j)
}

// tally counts an event toward the totals that need IDs.
func (l *EventList) tally(j *classify.Result) {
	l.sums.Add(l.Rules, j)
	for _, side := range recon.BothSides {
		if len(*j.Counted.Of(side)) > 0 && len(*j.Counted.Of(side.Other())) == 0 {
			*l.onlyIn.Of(side)++
		}
	}
	for _, repeat := range j.CountedRepeats {
		*l.duplicates.Of(repeat.Side) += repeat.Copies - 1
		if repeat.Payloads > 1 {
			*l.conflicts.Of(repeat.Side)++
		}
	}
	if j.Unseen {
		l.addUnseen(j)
	}
	l.unsettled = l.unsettled || j.Unsettled || j.Count() > 0 && len(j.Lost) == 0 && l.mayOutrunSnapshot()
}

// mayOutrunSnapshot reports whether the receiver can have rows that are newer than the sender's snapshot, with nothing to tell them by.
func (d *Session) mayOutrunSnapshot() bool {
	return d.Plan.Copied(recon.Sender) && !d.Trail.Conns.Receiver.Local() && !d.Rules.Mapped.Receiver.Has(recon.RecordedAt)
}

// addUnseen counts an event in flight of which the receiver has no row.
func (l *EventList) addUnseen(j *classify.Result) {
	l.unseen++
	for i := 0; l.byOwner != nil && i < len(j.Counted.Sender); i++ {
		l.unseenBy[valueOf(&j.Counted.Sender[i], l.Plan.Split())] = true
	}
}

// List keeps an event for the report, and for the search.
func (l *EventList) List(event *recon.Event, j *classify.Result) error {
	return cmp.Or(l.keepForSearch(event, j), l.keepForReport(event, j))
}

func (l *EventList) keepForReport(event *recon.Event, j *classify.Result) error {
	// A part of a shared drill tallies the other events too.
	if !j.Listed() && (!l.sharing || j.ID == "") {
		return nil
	}
	place := AppendPlace(l.scratch[:0], j)
	l.scratch = place.Event(event)
	if err := l.listed.Add(place, l.scratch[len(place):]); err != nil {
		return err
	}
	l.scope.Add(j)
	return l.log.Add(place, j)
}

// keepForSearch changes nothing that keepForReport does, so the two can be in different stages.
func (l *EventList) keepForSearch(event *recon.Event, j *classify.Result) error {
	if len(j.Lost) == 0 && j.Extra == nil {
		return nil
	}
	// One of the two sides has no rows.
	s := search.NewTarget(l.Rules, event.ID, append(slices.Clip(event.Rows.Sender), event.Rows.Receiver...))
	s.Extra = j.Extra != nil
	place := AppendPlace(l.searchScratch[:0], j)
	l.searchScratch = s.Encode(place)
	return l.ToSearch.Add(place, l.searchScratch[len(place):])
}

// nameKeys returns the IDs behind some keys, if an index on the ID can then spare a side's table a scan.
func (d *Session) nameKeys(ctx context.Context, keys []uint64) (ids []string, err error) {
	if len(keys) > indexedIDs || !d.Plan.IndexesID(recon.Sender) && !d.Plan.IndexesID(recon.Receiver) {
		return nil, nil
	}
	unnamed := slices.Clone(keys)
	for _, side := range recon.BothSides {
		named := map[uint64]bool{}
		err := exec.Each(ctx, d.Trail, d.Plan.IDsOfKeys(side, &d.View, unnamed), func(id planner.Entry[uint64, string]) error {
			named[id.Key], ids = true, append(ids, id.Value)
			return nil
		})
		if err != nil {
			return nil, err
		}
		if unnamed = slices.DeleteFunc(unnamed, func(key uint64) bool { return named[key] }); len(unnamed) == 0 {
			return ids, nil
		}
	}
	// Some rows have left the window meanwhile, and only a scan can find them.
	return nil, nil
}
