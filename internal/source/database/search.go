package database

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"whrecon/internal/planner"
	"whrecon/internal/timeset"
)

// Search finds some rows that have a file's IDs, in a table whose roles are not known yet. Times are taken to be in UTC.
func (t *Table) Search(ctx context.Context, search planner.IDSearch) (header []string, rows [][]string, err error) {
	const mostRead, mostFound = 1_000_000, 10_000
	var quoted, values, tests []string
	during := always
	for _, name := range t.catalog.columns {
		c := &Column{sql: t.driver.quote(name), Type: t.Types[name], clock: &clock{}}
		if c.Kind == Bytes || c.Kind == HexBytes {
			continue
		}
		header, quoted, values = append(header, name), append(quoted, c.sql), append(values, t.driver.selected(c.sql, c.Type))
		if test := t.among(c, search.IDs, false); slices.Contains(search.In, name) && test != always {
			tests = append(tests, test)
		}
		if name == search.Time {
			during = c.within(c.clock.own(timeset.OfWindows(search.Span)))
		}
	}
	rows, err = t.all(ctx, fmt.Sprintf("SELECT %s FROM (SELECT %s FROM %s WHERE %s LIMIT %d) AS sample WHERE %s LIMIT %d",
		strings.Join(values, ", "), strings.Join(quoted, ", "), t.from, during, mostRead, anyOf(tests...), mostFound))
	for _, row := range rows {
		for i, text := range row {
			switch own := t.Types[header[i]]; {
			case text == "":
			case own.isTime():
				row[i] = strings.TrimSuffix(text, "+00") + "Z"
			case own.Kind == BinaryUUID:
				row[i] = dashed(strings.ToLower(text))
			}
		}
	}
	return header, rows, err
}
