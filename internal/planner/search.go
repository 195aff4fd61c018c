package planner

import (
	"fmt"
	"slices"
	"strings"

	"whrecon/internal/recon"
)

// KeySet holds the match keys to look for at each level.
type KeySet [recon.MatchLevels][]uint64

// Add takes a row's keys at some levels.
func (k *KeySet) Add(keys recon.MatchKeys, levels ...recon.MatchLevel) {
	for _, level := range levels {
		// An event's rows come together, and mostly have the same keys.
		if n := len(k[level]); keys[level] != 0 && (n == 0 || k[level][n-1] != keys[level]) {
			k[level] = append(k[level], keys[level])
		}
	}
}

// Len counts the keys of all levels.
func (k *KeySet) Len() (n int) {
	for _, keys := range k {
		n += len(keys)
	}
	return n
}

// Search is one look for some match keys in a side's table as it is stored.
type Search struct {
	Side recon.Side
	// Span also lets in the rows with no true time. A zero one is all time.
	Span recon.Window
	Keys *KeySet
	// PerKey is the most rows to fetch of those that have the same keys.
	PerKey uint64
	// Filtered keeps to the side's where, for a table whose other rows cannot be read.
	Filtered bool
}

// StoredRows runs a search: without FINAL, and outside the side's where too.
// The rows have only the roles that tell events apart, and Selected is the side's where.
func (p *Plan) StoredRows(search Search) Query[EventRow] {
	b, s := p.begin(recon.TaskTwins, search.Side), p.side(search.Side)
	var first, wanted, found []string
	for level, keys := range search.Keys {
		if len(keys) == 0 {
			continue
		}
		slices.Sort(keys)
		has := colMatch[level] + " IN " + b.table(Table{Keys: slices.Compact(keys)})
		wanted, found = append(wanted, has), append(found, fmt.Sprintf("if(%s, %s, 0)", has, colMatch[level]))
		// The ID alone rules out nearly every row, before the rest of the content is read.
		if recon.MatchLevel(level) == recon.ByContent && search.Side == recon.Receiver {
			has = colLacksID
		}
		first = append(first, has)
	}
	inFilter := s.inFilter()
	if search.Filtered {
		inFilter = "1"
	}
	r := selectSpec{
		where: []string{b.matching(anyOf(wanted), p.keyMatches(search.Side, search.Keys)...)}, stored: !search.Filtered, unmerged: true,
		limitBy: fmt.Sprintf("LIMIT %d BY %s", search.PerKey, strings.Join(found, ", ")),
	}
	if !search.Filtered {
		r.first = anyOfAtOnce(first)
	}
	if !search.Span.Empty() {
		r.where = append(r.where, b.around(search.Side, search.Span))
	}
	return b.searchRows(inFilter).from(b, r)
}

// anyOfAtOnce is for conditions that few rows meet. OR would copy the other rows' texts for each condition that follows.
func anyOfAtOnce(conditions []string) string {
	sql := conditions[0]
	for _, condition := range conditions[1:] {
		sql = call("bitOr", sql, condition)
	}
	return sql
}

// searchRows leaves out what a search does not need, since each column would be read for every granule with a hit.
func (b *builder) searchRows(inFilter string) result[EventRow] {
	omitted := map[string]string{colHash: "toUInt64(0)", colID: fmt.Sprintf("if(%s, %s, '')", colHasID, colID)}
	for _, role := range b.plan.Rules.Roles.OfKind(recon.DimensionRole) {
		// The type is evidence of which event a row holds, and the split says who may be told its ID.
		if role != recon.EventType && role != b.plan.pair.SplitBy {
			omitted[textOf(role)] = "''"
		}
	}
	rows := b.rows(colKey, inFilter)
	for i, f := range rows.fields {
		if instead, found := omitted[f.sql]; found {
			rows.fields[i].sql = fmt.Sprintf("%s AS %sown_%d", instead, aliasPrefix, i)
		}
	}
	return rows
}

// HasFilter reports whether a side's table stores rows that the pair does not read.
func (p *Plan) HasFilter(side recon.Side) bool {
	return p.side(side).where != "" || p.side(side).schema.Filtered()
}

// VisibleKeys returns those of some IDs' TextKeys that the receiver shows now, as a drill reads it.
func (p *Plan) VisibleKeys(span recon.Window, ids []string) Query[uint64] {
	const side = recon.Receiver
	b := p.begin(recon.TaskTwins, side)
	r := b.byIDs(side, span, ids)
	r.columns, r.groupBy = []string{colTextKey}, []string{colTextKey}
	return scalar[uint64](b.done(b.read(side, r)))
}
