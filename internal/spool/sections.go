package spool

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
)

// Sections keeps numbered sets of records in one file, so that one set can be read without the others.
type Sections struct {
	file  *os.File
	spans map[uint64]span
}

type span struct{ start, end int64 }

// sectionLen is the size of the Number that each key starts with.
const sectionLen = 8

// NewSections copies a sorter whose keys each start with a Number, which is their section. It must be closed.
func NewSections(records *Sorter) (*Sections, error) {
	file, err := TempFile()
	if err != nil {
		return nil, sectionsError(err)
	}
	s, w := &Sections{file, map[uint64]span{}}, bufio.NewWriter(file)
	var at int64
	var record Encoder
	err = records.Each(func(key, value []byte) error {
		record = append(append(record[:0].Small(uint64(len(key)-sectionLen)).Small(uint64(len(value))), key[sectionLen:]...), value...)
		number := binary.BigEndian.Uint64(key)
		section, begun := s.spans[number]
		if !begun {
			section.start = at
		}
		at += int64(len(record))
		s.spans[number] = span{section.start, at}
		_, err := w.Write(record)
		return err
	})
	if err := errors.Join(err, w.Flush()); err != nil {
		s.Close()
		return nil, sectionsError(err)
	}
	return s, nil
}

func sectionsError(err error) error {
	return fmt.Errorf("keeping findings in %s (TMPDIR chooses another folder): %w", os.TempDir(), err)
}

// Each visits a section's records in order, with the number cut from their keys. The slices are only valid during the call.
func (s *Sections) Each(number uint64, visit func(key, value []byte) error) error {
	section := s.spans[number]
	r := bufio.NewReader(io.NewSectionReader(s.file, section.start, section.end-section.start))
	var record []byte
	for {
		keyLen, err := binary.ReadUvarint(r)
		if errors.Is(err, io.EOF) {
			return nil
		}
		valueLen, valueErr := binary.ReadUvarint(r)
		if err := errors.Join(err, valueErr); err != nil {
			return sectionsError(err)
		}
		record = append(record[:0], make([]byte, keyLen+valueLen)...)
		if _, err := io.ReadFull(r, record); err != nil {
			return sectionsError(err)
		}
		if err := visit(record[:keyLen], record[keyLen:]); err != nil {
			return err
		}
	}
}

// Close frees the disk.
func (s *Sections) Close() {
	_ = s.file.Close() // nothing in it is needed any more
}
