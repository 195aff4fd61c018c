package exec

import (
	"context"
	"errors"
	"slices"

	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

// Copy is a table of the local engine that is filled on demand, from a side's table in another database.
type Copy interface {
	// Fill brings in the rows that a statement needs, and sets a count that it asks for.
	// Unless it fails, the copy keeps those rows until release is called.
	Fill(ctx context.Context, s *planner.Statement) (rows uint64, release func(), err error)
	// Refresh empties the copy, and takes a new snapshot of the source.
	Refresh(ctx context.Context) error
	// HourSums gives each hour that has rows their number and a checksum of their mapped columns, and copies no row.
	// The checksum can be compared only with an earlier one of the same side.
	HourSums(ctx context.Context, grid recon.Grid) (map[recon.Hour]recon.Checksum, error)
	// Copied counts the rows that have come from the source so far.
	Copied() uint64
}

// SetCopy has a side's copy filled before each query. It must be called before any is run.
func (c *Conn) SetCopy(side recon.Side, table Copy) { *c.copies.Of(side) = table }

// Copy returns a side's copy, or nil for a side that is in ClickHouse or in files.
func (c Conns) Copy(side recon.Side) Copy {
	if conn := c.For(side); conn != nil && side != recon.DeliveryLog {
		return *conn.copies.Of(side)
	}
	return nil
}

// Refresh lets later queries see what has been written to the sides that are read from a snapshot.
// The receiver is first: whatever it shows, the sender had sent by then.
func (c Conns) Refresh(ctx context.Context) error {
	for _, side := range []recon.Side{recon.Receiver, recon.Sender} {
		if table := c.Copy(side); table != nil {
			if err := table.Refresh(ctx); err != nil {
				return err
			}
		}
	}
	return nil
}

// BadRow marks an error as an ErrBadRow, and keeps its words.
func BadRow(err error) error { return failure{err.Error(), []error{ErrBadRow, err}} }

// openFilled starts a query once the copies have its rows. A query that has started no longer sees its tables change.
func (c *Conn) openFilled(ctx context.Context, r Request) (*cursor, error) {
	var copied uint64
	r.Params = slices.Clone(r.Params)
	for _, side := range recon.BothSides {
		table := *c.copies.Of(side)
		if table == nil {
			continue
		}
		rows, release, err := table.Fill(ctx, &r.Statement)
		if err != nil {
			return nil, err
		}
		defer release()
		copied += rows
	}
	if c.copies == (recon.Sides[Copy]{}) && len(r.Needs) > 0 {
		return nil, errors.New("internal error: a query on a copy has a connection that cannot fill it")
	}
	k, err := c.open(ctx, r.Statement, r.Meter)
	if err == nil {
		k.cost.RowsCopied = copied
	}
	return k, err
}
