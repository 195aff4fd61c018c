// Package spool keeps what a drill finds on disk, so that whrecon's memory
// does not grow with the number of findings.
package spool

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
)

// runBytes is how much a sorter holds in memory. A drill has a few at once.
const runBytes = 8 << 20

// Sorter returns records in the order of their keys, and those with one key
// in the order in which they were added. It needs no file until it is large.
type Sorter struct {
	limit   int
	data    []byte
	records []record

	file *os.File
	// ends holds the offset at which each sorted run in the file ends.
	ends []int64
	n    uint64
}

type record struct {
	// prefix spares most comparisons a look at the data.
	prefix               uint64
	at, keyLen, valueLen uint32
}

const recordBytes = 24

// NewSorter returns an empty sorter, which must be closed.
func NewSorter() *Sorter { return &Sorter{limit: runBytes} }

// Len returns the number of records.
func (s *Sorter) Len() uint64 { return s.n }

// Add copies a record in. It must not be called from inside Each.
func (s *Sorter) Add(key, value []byte) error {
	if len(s.records) > 0 && len(s.data)+len(key)+len(value)+recordBytes*len(s.records) > s.limit {
		if err := s.spill(); err != nil {
			return err
		}
	}
	// Growing to the limit in append's small steps would copy the data five times.
	if need := len(key) + len(value); len(s.data)+need > cap(s.data) && len(s.data) > s.limit/4 {
		s.data = slices.Grow(s.data, max(need, s.limit-len(s.data)))
	}
	s.records = append(s.records, record{prefixOf(key), uint32(len(s.data)), uint32(len(key)), uint32(len(value))})
	s.data = append(append(s.data, key...), value...)
	s.n++
	return nil
}

func prefixOf(key []byte) uint64 {
	var prefix [8]byte
	copy(prefix[:], key)
	return binary.BigEndian.Uint64(prefix[:])
}

func (s *Sorter) key(r record) []byte   { return s.data[r.at:][:r.keyLen] }
func (s *Sorter) value(r record) []byte { return s.data[r.at+r.keyLen:][:r.valueLen] }

func (s *Sorter) sort() {
	slices.SortFunc(s.records, func(a, b record) int {
		if a.prefix != b.prefix {
			return cmp.Compare(a.prefix, b.prefix)
		}
		// Only an empty record starts where the next one does.
		return cmp.Or(bytes.Compare(s.key(a), s.key(b)), cmp.Compare(a.at, b.at), cmp.Compare(a.valueLen, b.valueLen))
	})
}

func (s *Sorter) spill() error {
	if err := s.writeRun(); err != nil {
		return fmt.Errorf("keeping findings in %s (TMPDIR chooses another folder): %w", os.TempDir(), err)
	}
	return nil
}

func (s *Sorter) writeRun() error {
	if s.file == nil {
		file, err := TempFile()
		if err != nil {
			return err
		}
		s.file = file
	}
	s.sort()
	var end int64
	if len(s.ends) > 0 {
		end = s.ends[len(s.ends)-1]
	}
	w := bufio.NewWriterSize(s.file, 256<<10)
	for _, r := range s.records {
		head := binary.AppendUvarint(binary.AppendUvarint(w.AvailableBuffer(), uint64(r.keyLen)), uint64(r.valueLen))
		end += int64(len(head)) + int64(r.keyLen+r.valueLen)
		_, headErr := w.Write(head)
		_, err := w.Write(s.data[r.at:][:r.keyLen+r.valueLen])
		if headErr != nil || err != nil {
			return errors.Join(headErr, err)
		}
	}
	s.ends = append(s.ends, end)
	s.data, s.records = s.data[:0], s.records[:0]
	return w.Flush()
}

// Each calls visit for every record, in order. The slices are only valid
// during the call. A sorter can be read, added to and read again.
func (s *Sorter) Each(visit func(key, value []byte) error) error {
	if s.file == nil {
		s.sort()
		for _, r := range s.records {
			if err := visit(s.key(r), s.value(r)); err != nil {
				return err
			}
		}
		return nil
	}
	if len(s.records) > 0 {
		if err := s.spill(); err != nil {
			return err
		}
	}
	s.data, s.records = nil, nil
	return merge(s.file, s.ends, visit)
}

// Groups calls visit with the values of each key, which are only valid during
// the call. A group must fit in memory.
func (s *Sorter) Groups(visit func(key []byte, values [][]byte) error) error {
	var current, data []byte
	var values [][]byte
	err := s.Each(func(key, value []byte) error {
		if len(values) > 0 && !bytes.Equal(key, current) {
			if err := visit(current, values); err != nil {
				return err
			}
			data, values = data[:0], values[:0]
		}
		current = append(current[:0], key...)
		data = append(data, value...)
		values = append(values, data[len(data)-len(value):])
		return nil
	})
	if err != nil || len(values) == 0 {
		return err
	}
	return visit(current, values)
}

// Close frees the sorter's memory and disk.
func (s *Sorter) Close() {
	if s.file != nil {
		_ = s.file.Close() // nothing in it is needed any more
	}
	*s = Sorter{limit: s.limit}
}
