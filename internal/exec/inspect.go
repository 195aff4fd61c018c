package exec

import (
	"context"

	"whrecon/internal/config"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

// TableInfo is a table's place and engine.
type TableInfo struct {
	Name                                       planner.TableName
	Engine, EngineFull, SortingKey, PrimaryKey string
}

// Table looks a table up. It returns nil if there is none that the user can see.
func (c *Conn) Table(ctx context.Context, table config.Table) (*TableInfo, error) {
	var found *TableInfo
	info := TableInfo{Name: planner.TableName(table)}
	_, err := c.each(ctx, planner.TableInfo(table), nil, func() error {
		found = &info
		return nil
	}, &info.Name.Database, &info.Engine, &info.EngineFull, &info.SortingKey, &info.PrimaryKey)
	return found, err
}

// TableNames lists the tables that the user can see, as database.table.
func (c *Conn) TableNames(ctx context.Context) ([]string, error) {
	var names []string
	var name string
	_, err := c.each(ctx, planner.TableNames(), nil, func() error {
		names = append(names, name)
		return nil
	}, &name)
	return names, err
}

// Columns returns the type of each of a table's columns.
func (c *Conn) Columns(ctx context.Context, table planner.TableName) (map[string]string, error) {
	columns := map[string]string{}
	var name, columnType string
	_, err := c.each(ctx, planner.Columns(table), nil, func() error {
		columns[name] = columnType
		return nil
	}, &name, &columnType)
	return columns, err
}

// TypeOf returns the type of an expression over a table.
func (c *Conn) TypeOf(ctx context.Context, table planner.TableName, expression recon.SQL) (columnType string, err error) {
	err = c.retry(ctx, func() error {
		columnType, err = c.describe(ctx, table, expression)
		return err
	})
	return columnType, err
}

func (c *Conn) describe(ctx context.Context, table planner.TableName, expression recon.SQL) (string, error) {
	k, err := c.open(ctx, planner.Describe(table, expression), nil)
	if err != nil {
		return "", err
	}
	defer k.Close()
	// How many columns DESCRIBE has depends on the version and the profile.
	columns := make([]any, max(2, len(k.rows.Columns())))
	var columnType string
	for i := range columns {
		columns[i] = new(string)
	}
	columns[1] = &columnType
	described := 0
	for k.next(columns...) {
		described++
	}
	if k.err == nil && described != 1 {
		return "", recon.Usagef("it must give one value, not %d", described)
	}
	return columnType, k.err
}
