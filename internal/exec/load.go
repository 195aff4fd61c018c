package exec

import (
	"context"
	"errors"
	"strings"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"

	"whrecon/internal/planner"
)

// partRows bounds what the engine holds before it writes.
const partRows = 256 << 10

// Column is one column of a block of rows. It has Numbers, or else Texts.
type Column struct {
	Texts   []string
	Numbers []int64
}

// Load inserts blocks into a table of whrecon's own engine until the channel is closed.
// They have the named columns, or with no names all.
func (c *Conn) Load(ctx context.Context, table planner.TableName, blocks <-chan []Column, names ...string) error {
	if !c.Local() {
		return errors.New("a file is loaded only into the local engine, never into a warehouse")
	}
	ctx = clickhouse.Context(ctx, clickhouse.WithSettings(clickhouse.Settings{
		"min_insert_block_size_rows": partRows, "async_insert": 0, "deduplicate_insert": "disable",
	}))
	insert := "INSERT INTO " + string(table.SQL())
	if len(names) > 0 {
		insert += " (" + strings.Join(names, ", ") + ")"
	}
	batch, err := c.db.PrepareBatch(ctx, insert)
	if err == nil {
		defer batch.Close()
		err = send(batch, blocks)
	}
	if err != nil {
		return c.explain(ctx, "loading "+table.String()+" into the local engine", err)
	}
	return nil
}

func send(batch driver.Batch, blocks <-chan []Column) error {
	for block := range blocks {
		for i, values := range block {
			var err error
			if values.Numbers != nil {
				err = batch.Column(i).Append(values.Numbers)
			} else {
				err = batch.Column(i).Append(values.Texts)
			}
			if err != nil {
				return err
			}
		}
		if err := batch.Flush(); err != nil {
			return err
		}
	}
	return batch.Send()
}
