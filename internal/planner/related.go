package planner

import (
	"fmt"
	"slices"
	"time"

	"whrecon/internal/recon"
)

// RelatedRows counts a side's stored rows that are in the same hour, and have the same of the keys that were asked for.
type RelatedRows struct {
	// Keys is zero at the levels that were not asked for, or did not match.
	Keys recon.MatchKeys
	// OccurredAt is that of the first row, and InFilter says that all pass the side's filter.
	OccurredAt time.Time
	InFilter   bool
	Rows       uint64
}

// Related tells where the keys of a search are, and reads no column but theirs and the time.
// It looks in some spans, and not in the search's own. A side that is copied needs the text behind each key.
func (p *Plan) Related(search Search, texts map[uint64]string, spans []recon.Window, grid recon.Grid) Query[RelatedRows] {
	b, s := p.begin(recon.TaskRelated, search.Side), p.side(search.Side)
	var found RelatedRows
	var first int64
	var inFilter uint8
	var fields []field
	var wanted []string
	groupBy := []string{b.wideHour(colOccurred, search.Side, grid)}
	for level, keys := range search.Keys {
		if len(keys) > 0 {
			slices.Sort(keys)
			has, name := colMatch[level]+" IN "+b.table(Table{Keys: slices.Compact(keys)}), fmt.Sprint(aliasPrefix, "match_", level)
			wanted, groupBy = append(wanted, has), append(groupBy, name)
			fields = append(fields, field{fmt.Sprintf("CAST(if(%s, %s, 0) AS UInt64) AS %s", has, colMatch[level], name), &found.Keys[level]})
		}
	}
	passes := "toUInt8(1)"
	if !search.Filtered {
		passes = s.inFilter()
	}
	fields = append(fields, field{call("min", colOccurred), &first}, field{fmt.Sprintf("toUInt8(min(%s))", passes), &inFilter}, field{"count()", &found.Rows})
	matches := p.keyMatches(search.Side, search.Keys)
	for i := range matches {
		for _, hash := range matches[i].Hashes {
			matches[i].Texts = append(matches[i].Texts, texts[hash])
		}
		matches[i].Hashes = nil
	}
	if len(spans) > maxSpans {
		spans = []recon.Window{spans[0].Union(spans[len(spans)-1])}
	}
	return newResult(fields, func() (RelatedRows, error) {
		found.OccurredAt, found.InFilter = b.layout.occurredAt(first), inFilter != 0
		return found, nil
	}).from(b, selectSpec{where: []string{b.around(search.Side, spans...), b.matching(anyOf(wanted), matches...)}, groupBy: groupBy, stored: !search.Filtered, unmerged: true})
}
