package planner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"whrecon/internal/recon"
)

// IDSearch looks for a file's IDs in a table whose roles are not known yet.
type IDSearch struct {
	// Types has the table's columns, and In those that are searched.
	Types map[string]string
	In    []string
	// IDs are in lower case, with no space around them.
	IDs []string
	// Time is a DateTime column that must be within Span, or empty.
	Time string
	Span recon.Window
}

// Rows asks for the rows that have one of the IDs, as text, and names the answer's columns.
func (s IDSearch) Rows(table TableName) (Query[[]string], []string) {
	const mostRead, mostFound = 20_000_000, 10_000
	var names, stored, texts, tests []string
	for _, name := range slices.Sorted(maps.Keys(s.Types)) {
		text := columnText(name)
		switch kind, _ := KindOf(s.Types[name]); kind {
		case KindUnfit:
			continue
		case KindTime:
			text = fmt.Sprintf("ifNull(toString(%s, 'UTC') || 'Z', '')", Identifier(name))
		default:
		}
		names, stored = append(names, name), append(stored, string(Identifier(name)))
		texts = append(texts, fmt.Sprintf("CAST(%s AS String) AS %stext_%d", text, aliasPrefix, len(texts)))
	}
	ids := Table{Texts: [][]string{s.IDs}}
	ids.Name = ids.name()
	for _, name := range s.In {
		tests = append(tests, fmt.Sprintf("lowerUTF8(trimBoth(%s)) IN %s", columnText(name), ids.Name))
	}
	statement, during := Statement{Task: recon.TaskInspect, Tables: []Table{ids}}, ""
	if s.Time != "" {
		from, to := Param{Name: "from", Number: max(s.Span.Start.Unix(), 0)}, Param{Name: "to", Number: s.Span.End.Unix()}
		statement.Params = []Param{from, to}
		during = fmt.Sprintf(" WHERE %s BETWEEN toDateTime(%s) AND toDateTime(%s)", Identifier(s.Time), from.placeholder(), to.placeholder())
	}
	row, fields := repeatedFields[string](texts)
	res := newResult(fields, func() ([]string, error) { return slices.Clone(row), nil })
	statement.SQL = recon.SQL(fmt.Sprintf("SELECT %s FROM (SELECT %s FROM %s%s LIMIT %d) WHERE %s LIMIT %d",
		res.list(), strings.Join(stored, ", "), table.SQL(), during, mostRead, strings.Join(tests, " OR "), mostFound))
	return res.query(statement), names
}
