package guess

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/source/sheet"
)

// column is a table's or a file's column; as a candidate for a role, it has a rank.
type column struct {
	name, typeName string
	kind           planner.Kind
	bits           int
	rank           int
	// headers are what a config calls a file's column: several for a date and its time. A table's has none.
	headers []string
	// cells are the values in the rows that were seen, if any.
	cells []sheet.Cell
	// factors are the quantity and the price of a product.
	factors columns
	// doubt is set where the column is made up.
	doubt Doubt
}

func (c column) sql() []recon.SQL {
	if c.headers == nil {
		return []recon.SQL{planner.Identifier(c.name)}
	}
	entries := make([]recon.SQL, len(c.headers))
	for i, header := range c.headers {
		entries[i] = recon.SQL(header)
	}
	return entries
}

func (c column) is(kinds ...planner.Kind) bool { return slices.Contains(kinds, c.kind) }

func (c column) fitsID() bool { return c.is(planner.KindText, planner.KindUUID, planner.KindInteger) }

func (c column) fitsText() bool { return c.fitsID() || c.is(planner.KindLabel) }

// numbered reports whether the column holds a thing's number rather than its name.
func (c column) numbered() bool {
	if c.headers != nil && len(c.cells) > 0 {
		return c.is(planner.KindInteger)
	}
	return c.is(planner.KindInteger) || strings.HasSuffix(squash(c.name), "id")
}

// columns are those of a table that no role has taken yet.
type columns []column

func columnsOf(types map[string]string) (all columns) {
	for _, name := range slices.Sorted(maps.Keys(types)) {
		kind, bits := planner.KindOf(types[name])
		all = append(all, column{name: name, typeName: types[name], kind: kind, bits: bits})
	}
	return all
}

// ranked returns the columns that fit and have a rank, likeliest first.
func (all columns) ranked(rank func(name string) int, fits func(column) bool) (found columns) {
	for _, c := range all {
		c.rank = rank(c.name)
		if c.rank >= 0 && (c.headers == nil || !c.blank()) && fits(c) {
			found = append(found, c)
		}
	}
	slices.SortStableFunc(found, func(a, b column) int { return cmp.Compare(a.rank, b.rank) })
	return found
}

func (all columns) without(name string) columns {
	return slices.DeleteFunc(slices.Clone(all), func(c column) bool { return c.name == name })
}

func (all columns) names() (names []string) {
	for _, c := range all {
		names = append(names, c.name)
	}
	return names
}

func anyName(string) int { return 0 }

// bestPair moves to the front of each list the two candidates that suit each other best.
func bestPair(found *recon.Sides[columns], cost func(sender, receiver column) int) {
	if len(found.Sender) == 0 || len(found.Receiver) == 0 {
		return
	}
	total := func(s, r column) int { return s.rank + r.rank + cost(s, r) }
	sender, receiver := found.Sender[0], found.Receiver[0]
	for _, s := range found.Sender {
		for _, r := range found.Receiver {
			if total(s, r) < total(sender, receiver) {
				sender, receiver = s, r
			}
		}
	}
	lead(found, recon.Sides[column]{Sender: sender, Receiver: receiver})
}

// mismatch outweighs any difference between the ranks of known names.
const mismatch = partial / 2

func costIf(condition bool) int {
	if condition {
		return mismatch
	}
	return 0
}

// IDColumns lists a table's columns that could hold an event's ID, those named like one first.
func IDColumns(types map[string]string) []string {
	return columnsOf(types).ranked(func(name string) int {
		if rank := eventIDs.rank(name); rank >= 0 {
			return rank
		}
		if strings.Contains(squash(name), "id") || strings.HasPrefix(squash(name), "sub") {
			return 2 * partial
		}
		return -1
	}, column.fitsID).names()
}

// PartyColumns lists those that could tell one partner's rows from another's.
func PartyColumns(types map[string]string) []string {
	return columnsOf(types).ranked(func(name string) int { return slices.IndexFunc(words(name), parties.has) }, column.fitsText).names()
}
