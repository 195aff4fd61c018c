package source

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/source/database"
	"whrecon/internal/timeset"
)

// passesColumn is the copy's column that says whether a row passes the side's where.
const passesColumn = "passes_where"

// tableCopy holds the rows of a side in PostgreSQL or MySQL that queries have needed so far.
type tableCopy struct {
	side  recon.Side
	table planner.TableName
	local *local
	names *valueNames
	// origin is the same for two sides that read the same rows and columns.
	origin string
	copied atomic.Uint64

	// mu is held from the start of a fill until its query has started.
	mu     sync.Mutex
	reader *database.Reader
	// spoiled is set when the table may hold other rows than the reader has given.
	spoiled bool
}

// openCopy holds a side's config against its table. The copy can be used once it has a local engine.
func openCopy(ctx context.Context, server config.Warehouse, pair config.Pair, side recon.Side) (*tableCopy, error) {
	snapshot, err := database.Connect(ctx, server)
	if err != nil {
		return nil, err
	}
	conf := pair.Sides.Of(side)
	c := &tableCopy{side: side}
	if c.reader, err = snapshot.Reader(ctx, pair, side); err != nil {
		snapshot.Close()
		return nil, err
	}
	c.table = planner.TableName{Database: localDatabase, Name: string(side), Label: c.reader.Name.String()}
	c.origin = fmt.Sprint(server.DSN.Reveal(), c.reader.Name, conf.Where, conf.Columns)
	return c, nil
}

func storedName(column int) string { return fmt.Sprint("column_", column) }

// layout gives the definitions of the table's columns, and the names under which a block is inserted.
func (c *tableCopy) layout() (definitions, inputs []string) {
	for i, column := range c.reader.Columns {
		input := fmt.Sprint("input_", i)
		typeName, inputType, conversion := column.Stored(input)
		if conversion == "" {
			definitions, inputs = append(definitions, storedName(i)+" "+typeName), append(inputs, storedName(i))
			continue
		}
		definitions = append(definitions, input+" "+inputType+" EPHEMERAL", fmt.Sprintf("%s %s MATERIALIZED %s", storedName(i), typeName, conversion))
		inputs = append(inputs, input)
	}
	return append(definitions, passesColumn+" Int64"), append(inputs, passesColumn)
}

// create makes an empty table, in place of any earlier one. A query that is running keeps that.
func (c *tableCopy) create(ctx context.Context) error {
	definitions, _ := c.layout()
	occurred := slices.IndexFunc(c.reader.Columns, func(column *database.Column) bool { return column.Role == recon.OccurredAt })
	for _, statement := range tableOf(c.table, definitions, storedName(occurred)) {
		if err := c.local.admin.Execute(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}

func (c *tableCopy) schema() planner.Schema {
	c.mu.Lock()
	defer c.mu.Unlock()
	about := c.reader.Describe()
	if c.reader.Filtered() {
		about.Filter = "(" + passesColumn + " = 1)"
	}
	schema := planner.Schema{
		Table: c.table, Engine: c.reader.Product, Stores: c.reader.Product, Copy: &about, Rights: c.local.reader.Rights(),
		Columns: map[string]string{}, Roles: map[recon.Role][]planner.Expression{},
	}
	for i, column := range c.reader.Columns {
		typeName, _, _ := column.Stored("")
		if schema.Columns[storedName(i)] = typeName; column.Role != "" {
			e := planner.Expression{SQL: recon.SQL(storedName(i)), Type: typeName, Listed: column.Listed, Source: &planner.Expression{SQL: column.Written, Type: column.AsClickHouse()}}
			schema.Roles[column.Role] = append(schema.Roles[column.Role], e)
		}
	}
	return schema
}

// addFields copies further values of each row, and returns their columns.
func (c *tableCopy) addFields(ctx context.Context, fields []config.Field) (columns []recon.SQL, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, field := range fields {
		err := c.work(ctx, func() error {
			at, err := c.reader.AddField(ctx, "redeliver.fields."+field.Name, field.SQL)
			if err == nil {
				columns = append(columns, recon.SQL(storedName(at)))
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	c.spoiled = c.spoiled || len(fields) > 0
	return columns, nil
}

// work runs a task on a copy that is in order. After a lost connection it starts again with a new
// snapshot and an empty copy: to a command that is a table which was written to between two queries.
func (c *tableCopy) work(ctx context.Context, task func() error) error {
	try := func() (err error) {
		if c.spoiled {
			if err = c.reader.Renew(ctx); err == nil {
				err = c.create(ctx)
			}
		}
		if err == nil {
			err = task()
		}
		c.spoiled = err != nil
		return err
	}
	return c.reader.Retry(ctx, func() error {
		err := try()
		if errors.Is(err, database.ErrStartOver) {
			err = try()
		}
		return err
	})
}

func (c *tableCopy) Refresh(ctx context.Context) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.spoiled = true
	return c.work(ctx, func() error { return nil })
}

func (c *tableCopy) HourSums(ctx context.Context, grid recon.Grid) (hours map[recon.Hour]recon.Checksum, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	err = c.work(ctx, func() error {
		hours, err = c.reader.HourSums(ctx, grid)
		return err
	})
	return hours, err
}

func (c *tableCopy) Copied() uint64 { return c.copied.Load() }

func (c *tableCopy) Fill(ctx context.Context, s *planner.Statement) (rows uint64, release func(), err error) {
	needs := slices.DeleteFunc(slices.Clone(s.Needs), func(need planner.Need) bool { return need.Side != c.side })
	if len(needs) == 0 && strings.Contains(string(s.SQL), string(c.table.SQL())) {
		// It reads the copy, and does not say what of it.
		needs = []planner.Need{{Side: c.side, Times: timeset.All(), Unfiltered: true}}
	}
	// A query that needs no row must not wait, since it may be run for the other side's fill.
	if !slices.ContainsFunc(needs, func(need planner.Need) bool { return len(need.Times) > 0 }) {
		return 0, func() {}, nil
	}
	c.mu.Lock()
	before := c.copied.Load()
	err = c.work(ctx, func() error {
		for _, need := range needs {
			if err := c.meet(ctx, need, s); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		c.mu.Unlock()
		return 0, nil, err
	}
	return c.copied.Load() - before, c.mu.Unlock, nil
}

func (c *tableCopy) meet(ctx context.Context, need planner.Need, s *planner.Statement) (err error) {
	if need.Portion == planner.RowCount {
		count := slices.IndexFunc(s.Params, func(p planner.Param) bool { return p.IsCount })
		s.Params[count].Number, err = c.reader.Count(ctx, need.Times)
		return err
	}
	if !c.reader.Lacks(need) {
		return nil
	}
	if need, err = c.names.resolve(ctx, need); err != nil {
		return err
	}
	_, inputs := c.layout()
	return c.local.insert(ctx, c.table, inputs, func(ctx context.Context, emit func([]exec.Column) error) error {
		return c.reader.Read(ctx, need, func(block []exec.Column) error {
			c.copied.Add(uint64(len(block[len(block)-1].Numbers)))
			return emit(block)
		})
	})
}
