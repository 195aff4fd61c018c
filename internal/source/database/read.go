package database

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/maphash"
	"maps"
	"strings"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/timeset"
)

const (
	// MaxRows is the most rows that a command copies of one side.
	MaxRows = 50_000_000
	// A block ends at so many rows or bytes.
	blockRows, blockBytes = 16 << 10, 4 << 20
)

// ErrStartOver means that the reader must be renewed, and then reads whole spans.
var ErrStartOver = errors.New("too many rows match")

// given is the rows that have been read from a snapshot. Rows have no identity, and equal ones
// must all count. But any condition takes all of some equal rows or none, so their values name them.
type given struct {
	// inside and outside are the seconds of which all rows were read that pass the side's where, and that fail it.
	inside, outside timeset.Set
	// picked has the hashes of the other rows.
	picked map[rowHash]struct{}
	seeds  [2]maphash.Seed
	rows   uint64
	// spansOnly is set once picking has found too many rows.
	spansOnly bool
}

type rowHash [2]uint64

func newGiven() given {
	return given{picked: map[rowHash]struct{}{}, seeds: [2]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed()}}
}

// Renew takes a new snapshot, of which no row has been given.
func (r *Reader) Renew(ctx context.Context) error {
	spansOnly := r.given.spansOnly
	r.given = newGiven()
	r.given.spansOnly = spansOnly
	return r.renew(ctx)
}

// Lacks reports whether a need may have rows that have not been given.
func (r *Reader) Lacks(need planner.Need) bool {
	return need.Portion != planner.RowCount && r.lacking(r.occurred().clock.own(need.Times), need.Unfiltered) != never
}

// lacking passes the rows of some of the column's own seconds, but for the spans that have been given.
func (r *Reader) lacking(own timeset.Set, unfiltered bool) string {
	occurred := r.occurred()
	inside, outside := own.Minus(r.given.inside), own.Minus(r.given.outside)
	if !unfiltered || r.where == always {
		return allOf(r.where, occurred.within(inside))
	}
	// The first test is for the index.
	return allOf(occurred.within(inside.Union(outside)),
		anyOf(allOf(r.where, occurred.within(inside)), allOf(r.where+" IS NOT TRUE", occurred.within(outside))))
}

// Read gives those of a need's rows that it has not given yet. The need's matches must have their Texts.
// After an error, only Renew makes the reader fit for use again.
func (r *Reader) Read(ctx context.Context, need planner.Need, emit func([]exec.Column) error) (err error) {
	own := r.occurred().clock.own(need.Times)
	conditions := r.matching(need.Matches)
	switch need.Portion {
	case planner.EndRows:
		own, err = r.ends(ctx, own)
	case planner.LastRows:
		own, err = r.last(ctx, own, need.Rows)
	case planner.WrittenRows, planner.LastWritten:
		conditions, err = r.written(ctx, own, need)
	default:
	}
	lacking := r.lacking(own, need.Unfiltered)
	if err != nil || lacking == never {
		return err
	}
	if conditions == nil || r.given.spansOnly {
		return r.readSpans(ctx, own, need.Unfiltered, emit)
	}
	for _, condition := range conditions {
		if err := r.stream(ctx, allOf(lacking, condition), need.Unfiltered, true, emit); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) readSpans(ctx context.Context, own timeset.Set, unfiltered bool, emit func([]exec.Column) error) error {
	condition := r.lacking(own, unfiltered)
	// Counting first is only worth its time where the limit is in reach.
	if estimate := r.catalog.rows; estimate < 0 || uint64(estimate) > r.MaxRows/2 {
		room := r.MaxRows - r.given.rows
		over, err := r.one(ctx, fmt.Sprintf("SELECT 1 FROM %s WHERE %s LIMIT 1 OFFSET %d", r.from, condition, room+uint64(len(r.given.picked))))
		if err != nil {
			return err
		}
		if over != "" {
			return r.tooManyRows()
		}
	}
	if err := r.stream(ctx, condition, unfiltered, false, emit); err != nil {
		return err
	}
	if r.given.inside = r.given.inside.Union(own); unfiltered {
		r.given.outside = r.given.outside.Union(own)
	}
	return nil
}

// tooManyRows is no ErrUsage, since a query that a drill can do without may ignore those.
func (r *Reader) tooManyRows() error {
	return fmt.Errorf("%s.table: this needs more than %d rows of %s, which is the most that whrecon copies from %s; "+
		"check a shorter window, lower max_lateness, or replicate the table into ClickHouse", r.side, r.MaxRows, r.Name, r.Product)
}

// selection lists the values of a row, without the mark of the filter.
func (r *Reader) selection() (values []string) {
	for _, c := range r.Columns {
		values = append(values, r.driver.selected(c.sql, c.Type))
	}
	return values
}

// stream reads the rows that pass a condition, but for those that were picked before. If picking, it remembers them.
func (r *Reader) stream(ctx context.Context, condition string, unfiltered, picking bool, emit func([]exec.Column) error) error {
	if condition == never {
		return nil
	}
	passes := "1"
	if unfiltered {
		passes = "CASE WHEN " + r.where + " THEN 1 ELSE 0 END"
	}
	b := block{columns: r.Columns, values: make([]values, len(r.Columns)+1), emit: emit}
	picked := map[rowHash]struct{}{}
	var scratch []byte
	sql := fmt.Sprintf("SELECT %s, %s FROM %s WHERE %s", strings.Join(r.selection(), ", "), passes, r.from, condition)
	err := r.each(ctx, sql, func(row [][]byte) error {
		if picking || len(r.given.picked) > 0 {
			scratch = appendRow(scratch[:0], row)
			hash := rowHash{maphash.Bytes(r.given.seeds[0], scratch), maphash.Bytes(r.given.seeds[1], scratch)}
			if _, given := r.given.picked[hash]; given {
				return nil
			}
			if picking {
				picked[hash] = struct{}{}
			}
		}
		r.given.rows++
		switch {
		case r.given.rows > r.MaxRows:
			return r.tooManyRows()
		case len(picked)+len(r.given.picked) > r.maxPicked:
			r.given.spansOnly = true
			return ErrStartOver
		default:
			return b.add(row)
		}
	})
	if err != nil {
		return err
	}
	maps.Copy(r.given.picked, picked)
	return b.flush()
}

// appendRow spells no two rows alike.
func appendRow(to []byte, row [][]byte) []byte {
	for _, cell := range row {
		if cell == nil {
			to = append(to, 0)
		} else {
			to = append(binary.AppendUvarint(to, uint64(len(cell))+1), cell...)
		}
	}
	return to
}

// block gathers rows by column.
type block struct {
	columns     []*Column
	values      []values
	rows, bytes int
	emit        func([]exec.Column) error
}

func (b *block) add(row [][]byte) error {
	for i, c := range b.columns {
		if err := c.add(&b.values[i], row[i]); err != nil {
			return err
		}
		b.bytes += len(row[i])
	}
	last := len(b.columns)
	b.values[last].numbers = append(b.values[last].numbers, int64(row[last][0]-'0'))
	if b.rows++; b.rows < blockRows && b.bytes < blockBytes {
		return nil
	}
	return b.flush()
}

func (b *block) flush() error {
	if b.rows == 0 {
		return nil
	}
	columns := make([]exec.Column, len(b.values))
	for i := range b.values {
		columns[i] = b.values[i].take()
	}
	b.rows, b.bytes = 0, 0
	return b.emit(columns)
}
