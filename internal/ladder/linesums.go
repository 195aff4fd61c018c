package ladder

import (
	"context"
	"errors"

	"github.com/shopspring/decimal"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/spool"
)

// What the server needs for a row in the search for straddling IDs, for an ID's last state, and for an examined event.
const (
	straddlingBytes = 32
	stateBytes      = 256
	examinedBytes   = 2048
)

// findStraddling makes candidates of the events that have rows both in and outside the view. The ladder
// sees only the former, but the latter can hold an event's first time or its current state.
func (d *Session) findStraddling(ctx context.Context, candidates *candidateKeys) error {
	if !d.booking {
		return nil
	}
	for _, side := range recon.BothSides {
		around, err := exec.One(ctx, d.Trail, d.Plan.CountAround(side, &d.View))
		if err != nil {
			return err
		}
		if around == 0 {
			continue
		}
		for _, slice := range planner.Slices((around+d.keyedRows(side))*straddlingBytes, d.Memory) {
			err := exec.Each(ctx, d.Trail, d.Plan.Straddling(side, &d.View, slice), func(key uint64) error {
				return candidates.add(candidateKey{key: key, hour: noHour})
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// enterSums has the server add up both sides' lines.
func (b *books) enterSums(ctx context.Context) error {
	if b.View.Grid.Empty() {
		return nil
	}
	for _, side := range recon.BothSides {
		sums, err := b.sumWithinMemory(ctx, side)
		if err != nil {
			return err
		}
		for _, sum := range sums {
			b.lines.addToSide(side, sum.LineKey, sum.EventSum)
			if !sum.Unkeyed {
				continue
			}
			b.disputed += uint64(sum.Events)
			if err := b.addDispute(unkeyedDispute(side, sum)); err != nil {
				return err
			}
		}
	}
	return nil
}

func unkeyedDispute(side recon.Side, rows planner.LineSum) *report.Dispute {
	entry := report.BridgeEntry{Currency: rows.Currency, Status: rows.Status, Part: report.BridgeNoID, EventSum: rows.EventSum}
	if side == recon.Sender {
		entry.Events, entry.Minor = -entry.Events, entry.Minor.Neg()
	}
	dispute := &report.Dispute{Value: rows.Value, Entries: []report.BridgeEntry{entry}}
	*dispute.States.Of(side) = &report.EventState{OccurredAt: rows.First, Status: rows.Status, Currency: rows.Currency, Minor: decimal.NewNullDecimal(rows.Minor)}
	return dispute
}

func (b *books) sumWithinMemory(ctx context.Context, side recon.Side) (sums []planner.LineSum, err error) {
	for {
		err = b.Trail.Conns.RetryInterrupted(ctx, func() (err error) {
			sums, err = b.sumSide(ctx, side)
			return err
		})
		if !errors.Is(err, exec.ErrMemory) || b.Memory/4 < MinMemory {
			return sums, err
		}
		b.Memory /= 4
	}
}

// sumSide counts each of a side's events once. Those that were not examined have all their
// rows in the view and no tie for the last state, so they need less work than the others.
func (b *books) sumSide(ctx context.Context, side recon.Side) (sums []planner.LineSum, err error) {
	ids := b.counts.uniqueIDs(side, b.onlyIn)
	bytes, query := b.examined.Len()*examinedBytes, b.Plan.RowsByLine
	var names map[uint64]report.LineKey
	if b.keyedRows(side) != ids+*b.laterRows.Of(side) {
		bytes, query = max(bytes, ids*stateBytes), b.Plan.StatesByLine
		if names, sums, err = b.nameLines(ctx, side); err != nil {
			return nil, err
		}
	}
	for _, slice := range planner.Slices(bytes, b.Memory) {
		keys, err := b.examinedIn(slice)
		if err != nil {
			return nil, err
		}
		plain, err := b.readLines(ctx, query(side, planner.Scope{View: &b.View, Slice: slice}, keys))
		if err != nil {
			return nil, err
		}
		for i := 0; names != nil && i < len(plain); i++ {
			plain[i].LineKey = names[plain[i].Number]
		}
		sums = append(sums, plain...)
	}
	for _, slice := range planner.Slices(b.examined.Len()*examinedBytes, b.Memory) {
		keys, err := b.examinedIn(slice)
		if err != nil {
			return nil, err
		}
		if len(keys) == 0 {
			continue
		}
		examined, err := b.readLines(ctx, b.Plan.EventsByLine(side, &b.View, b.span, keys))
		if err != nil {
			return nil, err
		}
		sums = append(sums, examined...)
	}
	return sums, nil
}

// nameLines gives the line behind each number, and the sums of the rows with no ID.
func (b *books) nameLines(ctx context.Context, side recon.Side) (names map[uint64]report.LineKey, unkeyed []planner.LineSum, err error) {
	rows, err := b.readLines(ctx, b.Plan.RowsByLine(side, planner.Scope{View: &b.View}, nil))
	names = map[uint64]report.LineKey{}
	for _, sum := range rows {
		names[sum.Number] = sum.LineKey
		if sum.Unkeyed {
			unkeyed = append(unkeyed, sum)
		}
	}
	return names, unkeyed, err
}

func (b *books) readLines(ctx context.Context, query planner.Query[planner.LineSum]) ([]planner.LineSum, error) {
	sums, err := exec.All(ctx, b.Trail, query)
	if len(sums) > planner.MaxLines {
		return nil, recon.Usagef("the %s has more than %d combinations of value, currency and status; check split_by and columns.status", query.Side, planner.MaxLines)
	}
	return sums, err
}

func (b *books) examinedIn(slice planner.Slice) (keys []uint64, err error) {
	err = b.examined.Each(func(record, _ []byte) error {
		if key := spool.Decode(record).Number(); slice.Holds(key) {
			keys = append(keys, key)
		}
		return nil
	})
	return keys, err
}
