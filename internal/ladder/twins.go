package ladder

import (
	"context"
	"slices"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/spool"
)

// An event is known here by its place: its key among the listed events, which
// is a time and its ID. Extras outside the view have the zero time.
var outside = spool.Encoder{}.Time(time.Time{})

func idAt(place []byte) string { return string(place[len(outside):]) }

// twinKeys is one row's keys; a sorter of them is keyed by place.
type twinKeys [recon.TwinLevels]uint64

func (k twinKeys) encode() spool.Encoder {
	return spool.Encoder{}.Number(k[recon.ByPayload]).Number(k[recon.ByClick])
}

func decodeTwinKeys(value []byte) twinKeys {
	d := spool.Decode(value)
	return twinKeys{d.Number(), d.Number()}
}

func addTwinKeys(sorter *spool.Sorter, place []byte, rows []recon.Row) error {
	for i := range rows {
		if keys := twinKeys(rows[i].TwinKeys); keys != (twinKeys{}) {
			if err := sorter.Add(place, keys.encode()); err != nil {
				return err
			}
		}
	}
	return nil
}

// findTwins ties each extra to the sender's event that it repeats. A lost
// event with such a twin has arrived, and sending it again would pay twice.
func (a *attempt) findTwins(ctx context.Context) error {
	if err := a.addOutsideExtras(ctx); err != nil {
		return err
	}
	for level := range recon.TwinLevels {
		if err := a.matchTwins(ctx, level); err != nil {
			return err
		}
	}
	return nil
}

// inBatches passes the keys that produce yields to query, a bounded number at a time.
func (a *attempt) inBatches(produce func(add func(uint64) error) error, query func([]uint64) error) error {
	var keys []uint64
	flush := func() error {
		if len(keys) == 0 {
			return nil
		}
		slices.Sort(keys)
		err := query(slices.Compact(keys))
		keys = keys[:0]
		return err
	}
	err := produce(func(key uint64) error {
		if key != 0 {
			keys = append(keys, key)
		}
		if len(keys) < a.batchSize() {
			return nil
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return flush()
}

// addOutsideExtras adds the extras that the ladder could not see, because a
// replay has a new time as often as a new ID.
func (a *attempt) addOutsideExtras(ctx context.Context) error {
	// Keyed by the ID's key; an empty value says that the sender has the ID.
	alike := spool.NewSorter()
	defer alike.Close()
	if err := a.findLookalikes(ctx, alike); err != nil {
		return err
	}
	sent := spool.NewSorter()
	defer sent.Close()
	err := a.inBatches(func(add func(uint64) error) error {
		return alike.Each(func(key, _ []byte) error { return add(spool.Decode(key).Number()) })
	}, func(keys []uint64) error { return a.markSent(ctx, keys, sent) })
	if err != nil {
		return err
	}
	// The marks went in first, so each precedes the rows that it rules out.
	if err := alike.Each(sent.Add); err != nil {
		return err
	}
	var known []byte
	return sent.Each(func(key, value []byte) error {
		if len(value) == 0 {
			known = append(known[:0], key...)
		}
		if slices.Equal(key, known) {
			return nil
		}
		d := spool.Decode(value)
		keys := twinKeys{d.Number(), d.Number()}
		return a.extras.Add(append(slices.Clone(outside), d.Text()...), keys.encode())
	})
}

// findLookalikes adds the receiver's rows outside the view that have a lost event's twin key.
func (a *attempt) findLookalikes(ctx context.Context, alike *spool.Sorter) error {
	var keys planner.TwinKeys
	search := func() error {
		hides, err := a.hidesRows(ctx)
		if err != nil {
			return err
		}
		for level := range keys {
			slices.Sort(keys[level])
			keys[level] = slices.Compact(keys[level])
		}
		call := a.trail.call(a.plan.Lookalikes(&a.view, keys, hides))
		defer a.trail.record(outcome{}, call)
		keys = planner.TwinKeys{}
		return call.Lookalikes(ctx, func(l exec.Lookalike) error {
			return alike.Add(spool.Encoder{}.Number(l.Key), twinKeys(l.TwinKeys).encode().Text(l.ID))
		})
	}
	err := a.lost.Each(func(_, value []byte) error {
		if keys.Add(decodeTwinKeys(value)); keys.Len() < a.batchSize() {
			return nil
		}
		return search()
	})
	if err != nil || keys.Len() == 0 {
		return err
	}
	return search()
}

// hidesRows reports whether the receiver's window may now hold rows that its totals do not.
func (a *attempt) hidesRows(ctx context.Context) (bool, error) {
	if len(a.view.Only) > 0 || !a.view.Pins.Receiver.Hides {
		return len(a.view.Only) > 0, nil
	}
	return a.grewOrShrank(ctx, recon.TaskTwins, recon.Receiver)
}

func (a *attempt) markSent(ctx context.Context, keys []uint64, marks *spool.Sorter) error {
	call := a.trail.call(a.plan.Sent(&a.view, keys))
	found, err := call.Keys(ctx)
	if err != nil {
		return err
	}
	a.trail.record(outcome{}, call)
	for _, key := range found {
		if err := marks.Add(spool.Encoder{}.Number(key), nil); err != nil {
			return err
		}
	}
	return nil
}
