package ladder

import (
	"context"
	"slices"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/spool"
)

// keptTwins is enough to tell one copy from several.
const keptTwins = 2

// twinOwners holds the events that have each twin key.
type twinOwners map[uint64][]*recon.Sighting

// findTwins ties to the events the receiver's rows that repeat them, by a drill's rule.
func (k look) findTwins(ctx context.Context) error {
	owners, keys := k.twinOwners()
	if len(owners) == 0 {
		return nil
	}
	// A placeholder for a click ID can make most of the table look alike.
	alike := spool.NewSorter()
	defer alike.Close()
	err := k.call(k.Plan.AlikeNow(k.view, keys)).Lookalikes(ctx, func(l exec.Lookalike) error {
		if s := k.byID[l.ID]; s != nil && len(s.Sent) > 0 {
			return nil
		}
		return alike.Add(spool.Encoder{}.Number(l.Key), twinKeys(l.TwinKeys).encode().Text(l.ID))
	})
	if err != nil {
		return err
	}
	var batch []exec.Lookalike
	err = alike.Each(func(key, value []byte) (err error) {
		d := spool.Decode(value)
		batch = append(batch, exec.Lookalike{Key: spool.Decode(key).Number(), TwinKeys: twinKeys{d.Number(), d.Number()}, ID: d.Text()})
		if len(batch) == k.BatchSize() {
			err, batch = k.tieTwins(ctx, batch, owners), batch[:0]
		}
		return err
	})
	if err != nil || len(batch) == 0 {
		return err
	}
	return k.tieTwins(ctx, batch, owners)
}

// twinOwners leaves out the versions that a stale event already had: their replays say nothing of the newer ones.
func (k look) twinOwners() (twinOwners, planner.TwinKeys) {
	owners, keys := twinOwners{}, planner.TwinKeys{}
	for _, s := range k.byID {
		for _, row := range s.Sent {
			if s.Stale && !k.Plan.Rules.Newer(row.Version, s.Had) {
				continue
			}
			keys.Add(row.TwinKeys)
			for _, key := range row.TwinKeys {
				if key != 0 {
					owners[key] = append(owners[key], s)
				}
			}
		}
	}
	return owners, keys
}

func (k look) tieTwins(ctx context.Context, alike []exec.Lookalike, owners twinOwners) error {
	extras, err := k.unsent(ctx, alike)
	if err != nil {
		return err
	}
	known, err := k.knownPayloads(ctx, extras)
	if err != nil {
		return err
	}
	for _, extra := range extras {
		key := extra.TwinKeys[recon.ByPayload]
		if !known[key] && owners[key] == nil {
			key = extra.TwinKeys[recon.ByClick]
		}
		// An event that has twins enough is dropped, so that a key which many share costs little.
		if owners[key] != nil {
			owners[key] = slices.DeleteFunc(owners[key], func(s *recon.Sighting) bool {
				if len(s.Twins) < keptTwins && !slices.Contains(s.Twins, extra.ID) {
					s.Twins = append(s.Twins, extra.ID)
				}
				return len(s.Twins) == keptTwins
			})
		}
	}
	return nil
}

// unsent drops the lookalikes that the sender has under their own IDs, which are just other events.
func (k look) unsent(ctx context.Context, alike []exec.Lookalike) ([]exec.Lookalike, error) {
	keys := make([]uint64, len(alike))
	for i, l := range alike {
		keys[i] = l.Key
	}
	sent, err := k.call(k.Plan.Sent(k.view, keys)).Keys(ctx)
	slices.Sort(sent)
	return slices.DeleteFunc(alike, func(l exec.Lookalike) bool {
		_, found := slices.BinarySearch(sent, l.Key)
		return found && l.ID != ""
	}), err
}

// knownPayloads finds the extras' payloads that the sender has. Such an extra repeats that event, whatever its click.
func (k look) knownPayloads(ctx context.Context, extras []exec.Lookalike) (map[uint64]bool, error) {
	var keys []uint64
	for _, extra := range extras {
		if key := extra.TwinKeys[recon.ByPayload]; key != 0 {
			keys = append(keys, key)
		}
	}
	known := map[uint64]bool{}
	if len(keys) == 0 {
		return known, nil
	}
	return known, k.call(k.Plan.Originals(k.view, recon.ByPayload, keys)).Originals(ctx, func(key uint64, _ string) error {
		known[key] = true
		return nil
	})
}
