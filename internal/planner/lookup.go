package planner

import (
	"fmt"
	"slices"

	"whrecon/internal/recon"
	"whrecon/internal/timeset"
)

// LookUpKeys are some IDs to look up.
type LookUpKeys struct {
	Keys []uint64
	// IDs, if they are known, let an index on the ID do the work.
	IDs []string
}

// LookUp fetches every row of some IDs, whatever its dimensions and the cutoff, as far from the window as one could be.
func (p *Plan) LookUp(side recon.Side, view *recon.View, wanted LookUpKeys) Query[EventRow] {
	b := p.begin(recon.TaskLookUp, side)
	selected := "1"
	if len(view.Only) > 0 {
		selected = b.selected(view)
	}
	rows := b.rows(colKey, selected)
	return rows.query(b.done(b.settledAndFresh(side, view, selectSpec{
		columns: rows.columns(),
		first:   b.among(wanted.Keys),
		where:   []string{b.around(side, view.Far()), colKeyed, b.byIndex(side, wanted.IDs)},
	})))
}

// IDsOfKeys gives the IDs behind some keys, from a side's rows in the window.
func (p *Plan) IDsOfKeys(side recon.Side, view *recon.View, keys []uint64) Query[Entry[uint64, string]] {
	b := p.begin(recon.TaskLookUp, side)
	var e Entry[uint64, string]
	return newResult([]field{{colKey, &e.Key}, {colID, &e.Value}}, copyOf(&e)).from(b, selectSpec{
		first: b.among(keys), where: []string{b.during(side, view.Grid.Window), colKeyed},
		groupBy: []string{colKey, colID}, unmerged: true,
	})
}

// IndexesID reports whether an index of the side's table can find an ID by its text.
func (p *Plan) IndexesID(side recon.Side) bool {
	part, indexed := p.side(side).indexedIDPart()
	if !indexed || !p.CanRead(side.Other()) {
		return false
	}
	// Against a UUID column, a text is compared in any letter case, which its index is not.
	v, other := p.side(side).values[recon.EventID][part], p.side(side.Other()).values[recon.EventID][part]
	return v.family == uuid || v.integer() || v.name == "String" && other.family != uuid
}

// byIndex tests the stored ID in a form that the side's index can serve. It is empty where there is none.
func (b *builder) byIndex(side recon.Side, ids []string) string {
	if len(ids) == 0 || !b.plan.IndexesID(side) {
		return ""
	}
	s := b.plan.side(side)
	part, _ := s.indexedIDPart()
	v, texts := s.values[recon.EventID][part], slices.Clone(ids)
	for i := 0; len(s.values[recon.EventID]) > 1 && i < len(ids); i++ {
		parts := keyParts(ids[i])
		// An empty part may be stored as NULL.
		if len(parts) <= part || parts[part] == "" {
			return ""
		}
		texts[i] = parts[part]
	}
	list := b.table(Table{Texts: [][]string{texts}})
	if v.family != text {
		list = fmt.Sprintf("(SELECT assumeNotNull(accurateCastOrNull(c0, '%s')) FROM %s)", v.name, list)
	}
	return v.sql + " IN " + list
}

// byIDs selects the rows of some IDs in a span, or at any time if that is zero.
func (b *builder) byIDs(side recon.Side, span recon.Window, ids []string) selectSpec {
	keys := make([]uint64, len(ids))
	for i, id := range ids {
		keys[i] = TextKey(id)
	}
	first := b.matching(colTextKey+" IN "+b.table(Table{Keys: keys}), b.plan.idMatch(Match{Texts: ids}))
	r := selectSpec{first: first, where: []string{colKeyed, b.byIndex(side, ids)}}
	if !span.Empty() {
		r.where = append(r.where, b.around(side, span))
	}
	return r
}

func (b *builder) among(keys []uint64) string {
	return b.matching(colKey+" IN "+b.table(Table{Keys: keys}), b.plan.idMatch(Match{Hashes: keys, Hash: colKey}))
}

// around adds to some spans the rows with no true time: an ID among them has arrived.
func (b *builder) around(side recon.Side, spans ...recon.Window) string {
	v := b.plan.side(side).value(recon.OccurredAt)
	conditions := []string{b.inSpans(side, spans), v.sql + " < " + b.instant(v, recon.TrueTimes.Start), v.sql + " >= " + b.instant(v, recon.TrueTimes.End)}
	if v.nullable {
		conditions = append(conditions, call("isNull", v.sql))
	}
	return b.inTimes(b.plan.side(side).onTime(anyOf(conditions)), timeset.All().Minus(timeset.OfWindows(recon.TrueTimes)).Union(timeset.OfWindows(spans...)))
}
