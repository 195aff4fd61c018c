package guess

import (
	"regexp"
	"slices"
	"strings"

	"whrecon/internal/config"
	"whrecon/internal/planner"
	"whrecon/internal/source/sheet"
)

func cellsAt(preview sheet.Preview, at int) []sheet.Cell {
	cells := make([]sheet.Cell, len(preview.Rows))
	for i, row := range preview.Rows {
		if !row[at].Empty() {
			cells[i] = row[at]
		}
	}
	return cells
}

// fileColumns gives each header the kind that its values have.
func fileColumns(preview sheet.Preview) (all columns) {
	for at, header := range preview.Header {
		same := func(other string) bool { return sheet.SameHeader(header, other) }
		// The reader can name neither a column with no header nor one of two with the same.
		if same("") || slices.IndexFunc(preview.Header, same) != at || slices.ContainsFunc(preview.Header[at+1:], same) {
			continue
		}
		c := column{name: header, headers: []string{header}, cells: cellsAt(preview, at), bits: 64}
		c.kind = c.kindOfValues()
		all = append(all, c)
	}
	return all.withTimesJoined()
}

// holds reports whether the column has values, and nearly all pass a test. The reader refuses the rest by their lines.
func (c column) holds(test func(sheet.Cell) bool) bool {
	values, passed := 0, 0
	for _, cell := range c.cells {
		if cell.Text == "" {
			continue
		}
		values++
		if test(cell) {
			passed++
		}
	}
	return values > 0 && passed*10 >= values*9
}

func (c column) matches(shape *regexp.Regexp) bool {
	return c.holds(func(cell sheet.Cell) bool { return shape.MatchString(strings.TrimSpace(cell.Text)) })
}

// blank reports whether the column has rows, and no value in them.
func (c column) blank() bool {
	return len(c.cells) > 0 && !slices.ContainsFunc(c.cells, func(cell sheet.Cell) bool { return cell.Text != "" })
}

var (
	integerShape = regexp.MustCompile(`^-?\d+$`)
	epochShape   = regexp.MustCompile(`^(1\d{9}(\d{3}){0,3}(\.\d+)?|20\d{10}(\d\d)?)$`)
	hasClock     = regexp.MustCompile(`\d:\d\d|\dT\d`)
	clockShape   = regexp.MustCompile(`(?i)^\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[AP]M)?( ?[A-Z]{1,5})?( ?[+-][\d:]+)?$`)
	zoneShape    = regexp.MustCompile(`^(Z|[A-Z]{2,5}|(UTC|GMT)?[+-]\d\d?(:?\d\d)?|[A-Z]\w+(/[\w+-]+)+)$`)
	zoneHeaders  = names("time_zone tz zone utc_offset offset zeitzone часовой_пояс")
)

func (c column) kindOfValues() planner.Kind {
	isNumber := func(cell sheet.Cell) bool {
		_, _, ok := cell.Amount(config.Point)
		return ok
	}
	switch {
	case c.matches(integerShape):
		return planner.KindInteger
	case c.holds(sheet.Cell.Time) && slices.ContainsFunc(c.cells, func(cell sheet.Cell) bool { return hasClock.MatchString(cell.Text) }):
		return planner.KindTime
	case c.holds(sheet.Cell.Time):
		return planner.KindDate
	case c.holds(isNumber):
		return planner.KindFraction
	default:
		return planner.KindText
	}
}

// withTimesJoined makes one column of a date, the time of day beside it, and a zone.
func (all columns) withTimesJoined() columns {
	zones := all.ranked(zoneHeaders.rank, func(c column) bool { return c.matches(zoneShape) })
	var used []string
	for i, c := range all {
		for _, at := range []int{i + 1, i - 1, i + 2} {
			// A clock right after another date is that date's.
			if at < 0 || at >= len(all) || !c.isDay() || at != i+1 && at > 0 && all[at-1].isDay() {
				continue
			}
			if clock := all[at]; clock.matches(clockShape) && !slices.Contains(used, clock.name) {
				c, used = c.joined(clock), append(used, clock.name)
			}
		}
		if len(zones) > 0 && c.isTime() && c.local() {
			c, used = c.joined(zones[0]), append(used, zones[0].name)
		}
		all[i] = c
	}
	return slices.DeleteFunc(all, func(c column) bool { return slices.Contains(used, c.name) })
}

func (c column) isDay() bool { return c.is(planner.KindDate) }

func (c column) joined(next column) column {
	c.kind, c.headers, c.cells = planner.KindTime, slices.Concat(c.headers, next.headers), slices.Clone(c.cells)
	for i, cell := range c.cells {
		if cell.Text != "" {
			c.cells[i].Text = strings.TrimSpace(cell.Text) + " " + strings.TrimSpace(next.cells[i].Text)
		}
	}
	return c
}
