package ladder

import (
	"cmp"
	"slices"

	"whrecon/internal/recon"
	"whrecon/internal/spool"
)

// candidateKey is one reason to classify an ID.
type candidateKey struct {
	key uint64
	// hour is where the ID's unmatched rows have not been entered in the ledger yet.
	hour recon.Hour
}

// The hours of a candidate that stand for none and for all.
const (
	noHour    recon.Hour = -1
	everyHour recon.Hour = -2
)

// candidateKeys collects the IDs to classify. Sorted, each comes up once however many
// slices named it.
type candidateKeys struct {
	sorter *spool.Sorter
	key    spool.Encoder
}

func (s *candidateKeys) add(one candidateKey) error {
	s.key = s.key[:0].Number(one.key).Small(uint64(one.hour - everyHour))
	return s.sorter.Add(s.key, nil)
}

// count returns the number of IDs.
func (s *candidateKeys) count() (ids uint64, err error) {
	err = s.batches(1, func(batch) error {
		ids++
		return nil
	})
	return ids, err
}

// batch is some candidates, in the order of their keys.
type batch struct {
	keys []uint64
	// hours lists, for the keys that do not have everyHour, the hours that they have.
	hours []candidateKey
}

func (s *candidateKeys) batches(size int, visit func(batch) error) error {
	var b batch
	whole := false
	err := s.sorter.Each(func(record, _ []byte) error {
		d := spool.Decode(record)
		one := candidateKey{d.Number(), recon.Hour(d.Small()) + everyHour}
		if n := len(b.keys); n == 0 || b.keys[n-1] != one.key {
			if n >= size || len(b.hours) >= 2*size {
				if err := visit(b); err != nil {
					return err
				}
				b = batch{b.keys[:0], b.hours[:0]}
			}
			// everyHour sorts first among a key's records.
			b.keys, whole = append(b.keys, one.key), one.hour == everyHour
		}
		if !whole {
			b.hours = append(b.hours, one)
		}
		return nil
	})
	if err != nil || len(b.keys) == 0 {
		return err
	}
	return visit(b)
}

// isPending reports whether a key's unmatched rows in an hour are still to be entered.
func (b batch) isPending(key uint64, hour recon.Hour) bool {
	i, limited := slices.BinarySearchFunc(b.hours, key, func(s candidateKey, key uint64) int { return cmp.Compare(s.key, key) })
	for ; i < len(b.hours) && b.hours[i].key == key; i++ {
		if b.hours[i].hour == hour {
			return true
		}
	}
	return !limited
}
