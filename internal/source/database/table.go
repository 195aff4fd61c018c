package database

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"whrecon/internal/config"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/suggest"
)

// catalog is what a server says of a table.
type catalog struct {
	name   config.Table
	isView bool
	// rows is the server's estimate, and negative if it has none.
	rows    int64
	columns []string
	// declared has the kinds that an answer's types do not show.
	declared map[string]Kind
	indexes  map[string]*index
	// engineWithoutSnapshots names a MySQL table's engine, if that has no transactions.
	engineWithoutSnapshots string
}

type index struct {
	unique bool
	// columns has an empty name for an expression.
	columns []string
}

func (c *catalog) addToIndex(name string, unique bool, column string) {
	if c.indexes == nil {
		c.indexes = map[string]*index{}
	}
	if c.indexes[name] == nil {
		c.indexes[name] = &index{unique: unique}
	}
	c.indexes[name].columns = append(c.indexes[name].columns, column)
}

// Table is a table or a view in a snapshot.
type Table struct {
	*Snapshot
	// Name has the schema, or in MySQL the database.
	Name config.Table
	// Types has the columns that the user may read.
	Types map[string]Type

	side    recon.Side
	catalog *catalog
	// from is its quoted name.
	from string
}

// Table looks up a side's table.
func (s *Snapshot) Table(ctx context.Context, side recon.Side, name config.Table) (*Table, error) {
	found, err := s.driver.catalog(ctx, s, name)
	if err != nil {
		return nil, fmt.Errorf("%s.table: %w", side, err)
	}
	if found == nil || len(found.columns) == 0 {
		return nil, s.noSuchTable(ctx, side, name)
	}
	t := &Table{Snapshot: s, Name: found.name, Types: map[string]Type{}, side: side, catalog: found, from: qualified(s.driver, found.name)}
	quoted := make([]string, len(found.columns))
	for i, column := range found.columns {
		quoted[i] = s.driver.quote(column)
	}
	types, err := s.describe(ctx, fmt.Sprintf("SELECT %s FROM %s LIMIT 0", strings.Join(quoted, ", "), t.from))
	if err != nil {
		return nil, fmt.Errorf("%s.table: %w", side, err)
	}
	for i, column := range found.columns {
		if kind, special := found.declared[column]; special {
			types[i].Kind = kind
		}
		t.Types[column] = types[i]
	}
	return t, nil
}

func (s *Snapshot) noSuchTable(ctx context.Context, side recon.Side, table config.Table) error {
	rows, err := s.all(ctx, s.driver.tableNames())
	if err != nil {
		return err
	}
	advice := "check its name, and grant SELECT on it"
	for _, names := range [][]string{slices.Concat(rows...), bareNames(rows)} {
		if closest, ok := suggest.Closest(table.String(), names); ok && closest != table.String() {
			advice = fmt.Sprintf("did you mean %q?", closest)
		}
	}
	return recon.Usagef("%s.table: %s has no table %s that this user may read; %s", side, s.name(), table, advice)
}

func bareNames(rows [][]string) (names []string) {
	for _, row := range rows {
		_, name, _ := strings.Cut(row[0], ".")
		names = append(names, name)
	}
	return names
}

// columnNamed finds the column that some SQL is the name of, with or without quotes.
func (t *Table) columnNamed(sql recon.SQL) (name string, found bool) {
	names := slices.Sorted(maps.Keys(t.Types))
	// Backquotes are how init and a table's name quote, whatever the database.
	bare, err := config.ParseTable(string(sql))
	quoted := strings.HasPrefix(string(sql), `"`)
	for _, is := range []func(string) bool{
		func(name string) bool { return name == string(sql) },
		func(name string) bool { return err == nil && bare == config.Table{Name: name} },
		func(name string) bool {
			return err == nil && !quoted && bare.Database == "" && strings.EqualFold(bare.Name, name)
		},
	} {
		if at := slices.IndexFunc(names, is); at >= 0 {
			return names[at], true
		}
	}
	return "", false
}

// column finds the type of a column or an expression.
func (t *Table) column(ctx context.Context, key string, sql recon.SQL) (*Column, error) {
	if name, found := t.columnNamed(sql); found {
		c := &Column{Written: recon.SQL(name), key: key, sql: t.driver.quote(name), name: name, Type: t.Types[name]}
		if !planner.IsName(c.Written) || name != strings.ToLower(name) {
			c.Written = recon.SQL(c.sql)
		}
		return c, nil
	}
	c := &Column{Written: sql, key: key, sql: enclose(sql)}
	// It stands in WHERE too, so that an aggregate is refused.
	types, err := t.describe(ctx, fmt.Sprintf("SELECT %[1]s FROM %[2]s WHERE %[1]s IS NULL LIMIT 0", c.sql, t.from))
	switch {
	case errors.Is(err, recon.ErrUsage) && planner.IsName(sql):
		return nil, t.noSuchColumn(key, string(sql))
	case err != nil:
		return nil, t.badSQL(key, err)
	case len(types) != 1:
		return nil, recon.Usagef("%s: it must give one value, not %d", key, len(types))
	}
	c.Type = types[0]
	return c, nil
}

func (t *Table) noSuchColumn(key, name string) error {
	return planner.NoSuchColumn(key, name, planner.TableName(t.Name), t.AsClickHouse())
}

// AsClickHouse gives each column the ClickHouse type that is most like its own.
func (t *Table) AsClickHouse() map[string]string {
	types := map[string]string{}
	for name, own := range t.Types {
		types[name] = own.AsClickHouse()
	}
	return types
}

// TypeOf gives the type of the column that some SQL names. It is the zero Type for other SQL.
func (t *Table) TypeOf(sql recon.SQL) Type {
	name, _ := t.columnNamed(sql)
	return t.Types[name]
}

// AsTime returns SQL that a role of time takes, given a column's name. A number serves as it is.
func (t *Table) AsTime(sql recon.SQL) recon.SQL {
	name, _ := t.columnNamed(sql)
	switch {
	case t.Types[name].isNumber():
		return sql
	case t.server.Dialect() == recon.MySQL:
		return recon.SQL("CAST(" + t.driver.quote(name) + " AS DATETIME(6))")
	default:
		return recon.SQL("CAST(" + t.driver.quote(name) + " AS timestamptz)")
	}
}

// Millionths returns SQL that divides a column by a million, exactly.
func (t *Table) Millionths(column string) recon.SQL {
	return recon.SQL("CAST(" + t.driver.quote(column) + " AS DECIMAL(30, 6)) * 0.000001")
}

func (t *Table) badSQL(key string, err error) error {
	if errors.Is(err, recon.ErrUsage) || errors.Is(err, errRefused) {
		return recon.Usagef("%s: %s cannot use this SQL on %s, so correct it: %w", key, t.Product, t.Name, err)
	}
	return err
}

func qualified(d driver, table config.Table) string {
	if table.Database == "" {
		return d.quote(table.Name)
	}
	return d.quote(table.Database) + "." + d.quote(table.Name)
}

// enclose brackets the operator's SQL. The line break ends a comment.
func enclose(sql recon.SQL) string { return "(" + string(sql) + "\n)" }

// literal quotes text for PostgreSQL, and text with no backslash for MySQL too.
func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
