package sheet

import (
	"context"
	"errors"
	"strings"

	"whrecon/internal/recon"
)

// A block ends at either limit. Its cells keep their whole lines in memory.
const blockRows, blockBytes = 16 << 10, 4 << 20

// Block is some rows, as one Values for each of the Reader's Columns.
type Block []Values

// Values has Numbers for a Numeric column, and Texts for any other.
type Values struct {
	Texts   []string
	Numbers []int64
}

func (r *Reader) newBlock(rows int) Block {
	block := make(Block, len(r.Columns))
	for i, c := range r.Columns {
		if c.Numeric() {
			block[i].Numbers = make([]int64, 0, rows)
		} else {
			block[i].Texts = make([]string, 0, rows)
		}
	}
	return block
}

// Read hands every row to emit, which may keep the blocks.
func (r *Reader) Read(ctx context.Context, emit func(Block) error) error {
	block, rows, size := r.newBlock(0), 0, 0
	add := func(at *cursor) error {
		for i, c := range r.Columns {
			if err := r.readCell(i, c, at, &block[i]); err != nil {
				return err
			}
		}
		for _, cell := range at.cells {
			size += len(cell) + 1
		}
		r.log.rows++
		rows++
		if rows < blockRows && size < blockBytes {
			return nil
		}
		full := block
		block, rows, size = r.newBlock(rows), 0, 0
		return emit(full)
	}
	for _, p := range r.parts {
		if err := r.walk(ctx, p, add); err != nil {
			return err
		}
	}
	if rows == 0 {
		return nil
	}
	return emit(block)
}

func (r *Reader) readCell(i int, c *Column, at *cursor, into *Values) error {
	text, machine, err := at.value(i, c.kind)
	value, nanos := text, int64(0)
	if err == nil {
		switch c.kind {
		case verbatim, timeOfDay:
			if c.guessedFor != "" {
				err = r.checkDayFirst(c, text)
			}
		case label, identifier:
			value, err = r.readText(c, at, text)
		case instant:
			nanos, err = r.readTime(c, at, strings.TrimSpace(text))
		case money:
			value, err = r.readAmount(c, at, strings.TrimSpace(text), machine)
		case version:
			value, err = r.readVersion(c, at, strings.TrimSpace(text))
		}
	}
	switch {
	case err != nil:
		if other, ok := errors.AsType[lookAheadError](err); ok {
			return other.error
		}
		return recon.Usagef("%s, column %s: %s %w", at.part.place(at.line), quoted(c.header), quoted(text), err)
	case c.Numeric():
		into.Numbers = append(into.Numbers, nanos)
	default:
		c.noteReading(text, value)
		into.Texts = append(into.Texts, value)
	}
	return nil
}
