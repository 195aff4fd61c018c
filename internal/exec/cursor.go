package exec

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/ext"
	"github.com/ClickHouse/clickhouse-go/v2/lib/column"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"whrecon/internal/planner"
)

// Cost is what a query took.
type Cost struct {
	QueryID  string
	RowsRead uint64
	// RowsCopied came from another database for this query.
	RowsCopied uint64
	Elapsed    time.Duration
}

// Meter is told of rows as the server reads them. It may be nil.
type Meter func(rowsRead uint64)

// cursor is a running query.
type cursor struct {
	conn     *Conn
	ctx      context.Context
	stop     func()
	activity string
	rows     driver.Rows
	meter    Meter
	began    time.Time
	cost     Cost
	rowsRead atomic.Uint64
	broken   atomic.Pointer[error]
	// expectedRows is the number of rows that an HTTP answer says it has.
	expectedRows, scanned uint64

	finished bool
	err      error
}

func (c *Conn) open(ctx context.Context, q planner.Statement, meter Meter) (*cursor, error) {
	if q.Spread && c.profile.unsafeOnShards != nil {
		return nil, c.profile.unsafeOnShards
	}
	tables, err := externalTables(q.Tables)
	if err != nil {
		return nil, fmt.Errorf("preparing the %s query: %w", q.Task, err)
	}
	k := &cursor{conn: c, meter: meter, began: time.Now(), activity: fmt.Sprintf("running the %s query", strings.ReplaceAll(string(q.Task), "_", "-"))}
	if q.Side != "" {
		k.activity += " on the " + string(q.Side)
	} else if c.server.Owner != "" {
		k.activity += " on the " + string(c.server.Owner) + "'s server"
	}
	k.cost.QueryID = fmt.Sprintf("whrecon-%s-%d-%s", c.run, c.queries.Add(1), q.Task)
	k.ctx, k.stop = limit(context.WithValue(ctx, running{}, k), c.timeout)

	args := make([]any, len(q.Params))
	for i, p := range q.Params {
		if p.IsQueryID {
			p.Text = k.cost.QueryID
		}
		args[i] = clickhouse.Named(p.Name, p.Number)
		if p.IsText {
			args[i] = clickhouse.Named(p.Name, p.Text)
		}
	}
	sql, settings := string(q.SQL), c.settings(q)
	if c.http {
		sql += settingsClause(settings)
	}
	sending := clickhouse.Context(k.ctx,
		clickhouse.WithQueryID(k.cost.QueryID),
		clickhouse.WithSettings(settings),
		clickhouse.WithExternalTable(tables...),
		clickhouse.WithBlockBufferSize(1),
		clickhouse.WithProgress(func(p *clickhouse.Progress) { k.read(p.Rows) }),
	)
	rows, err := await(k.ctx, func() (driver.Rows, error) { return c.db.Query(sending, sql, args...) })
	if err != nil {
		k.err = c.explain(k.ctx, k.activity, err)
		k.Close()
		return nil, k.err
	}
	k.rows = rows
	return k, nil
}

func externalTables(lists []planner.Table) ([]*ext.Table, error) {
	var tables []*ext.Table
	for _, list := range lists {
		var types []column.Type
		var data []any
		if list.Keys != nil {
			types, data = append(types, "UInt64"), append(data, list.Keys)
		}
		if list.Hours != nil {
			types, data = append(types, "Int32"), append(data, list.Hours)
		}
		if list.Buckets != nil {
			types, data = append(types, "UInt16"), append(data, list.Buckets)
		}
		for _, texts := range list.Texts {
			types, data = append(types, "String"), append(data, texts)
		}
		for _, numbers := range list.KeyBatch {
			types, data = append(types, "UInt64"), append(data, numbers)
		}
		columns := make([]func(*ext.Table) error, len(types))
		for i, columnType := range types {
			columns[i] = ext.Column(fmt.Sprintf("c%d", i), columnType)
		}
		table, err := ext.NewTable(list.Name, columns...)
		if err != nil {
			return nil, err
		}
		for i, values := range data {
			if _, err := table.Block().Columns[i].Append(values); err != nil {
				return nil, err
			}
		}
		tables = append(tables, table)
	}
	return tables, nil
}

func (k *cursor) read(rows uint64) {
	k.rowsRead.Add(rows)
	if k.meter != nil {
		k.meter(rows)
	}
}

// next scans a row. After false, err says whether the rows were complete: an
// error can come after any number of good ones.
func (k *cursor) next(columns ...any) bool {
	if k.finished || k.err != nil {
		return false
	}
	if k.rows.Next() {
		if err := k.rows.Scan(columns...); err != nil {
			k.err = fmt.Errorf("%s: unexpected answer: %w", k.activity, err)
		}
		k.scanned++
		return k.err == nil
	}
	err := k.rows.Err()
	if broken := k.broken.Load(); err == nil && broken != nil {
		err = *broken
	}
	if err == nil {
		err = k.ctx.Err()
	}
	if err == nil && k.scanned < k.expectedRows {
		err = fmt.Errorf("the answer ended after %d of its %d rows", k.scanned, k.expectedRows)
	}
	if k.conn.http && k.scanned > k.expectedRows {
		k.conn.unbuffered.Store(true)
	}
	k.finished = err == nil
	if !k.finished {
		k.err = k.conn.explain(k.ctx, k.activity, err)
	}
	return false
}

// Close ends the query, on the server too, and returns its cost.
func (k *cursor) Close() Cost {
	k.stop()
	if k.rows != nil {
		_ = k.rows.Close() // next has seen any error that matters
	}
	k.cost.RowsRead, k.cost.Elapsed = k.rowsRead.Load(), time.Since(k.began)
	return k.cost
}
