package planner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"whrecon/internal/config"
	"whrecon/internal/recon"
	"whrecon/internal/suggest"
	"whrecon/queries"
)

// Schema is what the server says about one side.
type Schema struct {
	Table TableName
	// Engine is the table's own. Stores is that of the tables which hold the rows,
	// where they can be seen: one that merges rows, if any does.
	Engine, Stores string
	// Behind lists the tables that hold the rows. For most engines that is the table itself.
	Behind []Store
	// Views are the simple views that the user may read behind, from the outside in.
	Views []View
	// Replicas are the tables that may be behind.
	Replicas Replicas
	// Rights are the user's.
	Rights Rights
	// SortingKey and PrimaryKey are the table's own, as SQL.
	SortingKey, PrimaryKey string
	// Spread is set when reading the table may involve other servers.
	Spread bool
	// Columns has the type of each column that the user may read.
	Columns map[string]string
	// Roles holds the mapped roles. Only event_id can have several parts.
	Roles map[recon.Role][]Expression
	// Copy is nil unless the table is the copy of one in another database.
	Copy *Copy
}

// Rights say which settings a user may change.
type Rights struct {
	// Final lets FINAL reach the tables behind any view.
	Final bool
	// Masked lets the rows that DELETE FROM has hidden be read.
	Masked bool
	// NoProjections and NoConditionCache are set where these are off, or can be turned off.
	NoProjections, NoConditionCache bool
}

// Expression is what serves a role, and its ClickHouse type.
type Expression struct {
	SQL  recon.SQL
	Type string
	// Listed is false for a column that was taken because of its name.
	Listed bool
	// Digits is the length of the values of a number that stands for a time, if it is known.
	Digits uint64
	// Source is what fills a copy's column: SQL in the source's dialect, and the ClickHouse type that is most like its own.
	Source *Expression
}

// TableName is a table with its database, so that no CTE can shadow it.
type TableName config.Table

// SQL returns the quoted name.
func (t TableName) SQL() recon.SQL { return Identifier(t.Database) + "." + Identifier(t.Name) }

func (t TableName) String() string { return config.Table(t).String() }

// inspection is a statement that reads neither side's table.
func inspection(sql recon.SQL, params ...Param) Statement {
	return Statement{Task: recon.TaskInspect, SQL: recon.SQL(uncommented(sql)), Params: params}
}

func naming(table config.Table) []Param {
	return []Param{{Name: "database", IsText: true, Text: table.Database}, {Name: "name", IsText: true, Text: table.Name}}
}

// TableInfo asks for the definitions of the tables that fit a pattern.
func TableInfo(tables TablePattern) Query[Definition] {
	s := inspection(queries.Table, append(naming(config.Table{Database: tables.Database, Name: tables.Name}),
		Param{Name: "databases", IsText: true, Text: tables.DatabaseRegexp}, Param{Name: "names", IsText: true, Text: tables.NameRegexp})...)
	var d Definition
	return scanInto(s, copyOf(&d), &d.Name.Database, &d.Name.Name, &d.Engine, &d.EngineFull, &d.SortingKey, &d.PrimaryKey, &d.Create, &d.Select, &d.UUID)
}

// TableNames asks for the tables that the user can see, as database.table.
func TableNames() Query[string] {
	return scalar[string](inspection(queries.TableNames))
}

// Columns asks for the names and types of the columns that the user can see.
func Columns(table TableName) Query[Entry[string, string]] {
	var e Entry[string, string]
	return scanInto(inspection(queries.Columns, naming(config.Table(table))...), copyOf(&e), &e.Key, &e.Value)
}

// Describe asks for an expression's type, reading no rows. It stands in WHERE
// too, so that an aggregate is refused here, under its own key.
func Describe(table TableName, expression recon.SQL) Statement {
	sql := fmt.Sprintf("DESCRIBE (SELECT %s AS _wh_value FROM %s WHERE NOT ignore(_wh_value))", enclose(expression), table.SQL())
	return Statement{Task: recon.TaskInspect, SQL: recon.SQL(sql)}
}

// MapRoles decides what serves each role. An Expression that is not simply one
// of columns has no Type yet.
func MapRoles(side config.Side, known recon.Roles, columns map[string]string) map[recon.Role][]Expression {
	roles := map[recon.Role][]Expression{}
	for _, role := range known {
		listed, isListed := side.Columns[role]
		for _, sql := range listed {
			expression := Expression{SQL: sql, Listed: true}
			if columnType, ok := columns[string(sql)]; ok {
				expression.SQL, expression.Type = Identifier(string(sql)), columnType
			}
			roles[role] = append(roles[role], expression)
		}
		if columnType, ok := columns[string(role)]; ok && !isListed {
			roles[role] = []Expression{{SQL: Identifier(string(role)), Type: columnType}}
		}
	}
	if amount := roles[recon.Amount]; amount != nil && roles[recon.AmountMinor] != nil {
		if amount[0].Listed {
			delete(roles, recon.AmountMinor)
		} else {
			delete(roles, recon.Amount)
		}
	}
	return roles
}

// NoSuchColumn words the error for a column that a table lacks.
func NoSuchColumn(key, column string, table TableName, columns map[string]string) error {
	names := slices.Sorted(maps.Keys(columns))
	if closest, ok := suggest.Closest(column, names); ok {
		return recon.Usagef("%s: no column %q in %s; did you mean %q?", key, column, table, closest)
	}
	const shown = 30
	if len(names) > shown {
		names = append(names[:shown], "…")
	}
	return recon.Usagef("%s: no column %q in %s; set the key to one of its columns: %s", key, column, table, strings.Join(names, ", "))
}

// IsName reports whether sql is a bare name rather than an expression.
func IsName(sql recon.SQL) bool { return plainName.MatchString(string(sql)) }

// IsCondition reports whether a value of the type can stand in WHERE.
func IsCondition(typeName string) bool {
	t := parseType(typeName)
	return t.integer() || t.name == "Bool"
}

// sortsBy reports whether a column is itself a part of the sorting key, and not only an argument in one.
func (s Schema) sortsBy(column string) bool {
	return slices.ContainsFunc(lex(s.SortingKey).list(), lex(column).same)
}

// Opaque reports whether an engine only passes on the rows of other tables.
func Opaque(engine string) bool {
	return slices.Contains([]string{"Distributed", "View", "MaterializedView", "Merge", "Buffer", "Alias"}, engine)
}

// Replaces reports whether an engine keeps only the last of the rows with one sorting key.
func Replaces(engine string) bool {
	return strings.Contains(engine, "Replacing") || strings.Contains(engine, "Collapsing") || strings.Contains(engine, "Coalescing")
}

// Merges reports whether an engine makes one row of those with one sorting key.
func Merges(engine string) bool {
	return Replaces(engine) || strings.Contains(engine, "Summing") || strings.Contains(engine, "Aggregating")
}
