package planner

import (
	"slices"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// TraceRows is the most rows that one query of a trace may return. One more is
// asked for, to show that there were more.
const TraceRows = 20_000

// TraceIDs fetches the rows of some IDs. A zero span is all time.
func (p *Plan) TraceIDs(side recon.Side, span recon.Window, ids []string) Query[EventRow] {
	b := p.begin(report.TaskTrace, side)
	return b.traceRows(side, span, b.matching(b.hasID(side, ids), p.idMatch(Match{Texts: ids})))
}

// TraceClick fetches the rows that have a click ID.
func (p *Plan) TraceClick(side recon.Side, span recon.Window, click string) Query[EventRow] {
	b := p.begin(report.TaskTrace, side)
	return b.traceRows(side, span, b.matching(b.hasText(side, recon.ClickID, letterCases(click)), Match{Role: recon.ClickID, Texts: []string{click}}))
}

// TraceUnkeyed fetches the receiver's rows with no ID that have one of some match keys.
func (p *Plan) TraceUnkeyed(span recon.Window, keys *KeySet) Query[EventRow] {
	b := p.begin(report.TaskTrace, recon.Receiver)
	var alike []string
	for level := range keys {
		if len(keys[level]) > 0 {
			alike = append(alike, colMatch[level]+" IN "+b.table(Table{Keys: keys[level]}))
		}
	}
	return b.traceRows(recon.Receiver, span, b.matching("NOT "+colKeyed+" AND "+anyOf(alike), p.keyMatches(recon.Receiver, keys)...))
}

func (b *builder) traceRows(side recon.Side, span recon.Window, condition string) Query[EventRow] {
	where := []string{condition}
	if !span.Empty() {
		where = append(where, b.around(side, span))
	}
	return b.rows(colKey, "1").from(b, selectSpec{where: where, limit: TraceRows + 1})
}

// TraceAttempts fetches the log's rows of some IDs. Either end of span may be zero.
func (p *Plan) TraceAttempts(span recon.Window, ids []string) Query[LoggedAttempt] {
	const side = recon.DeliveryLog
	b := p.begin(report.TaskTrace, side)
	where := []string{b.hasID(side, ids)}
	switch {
	case !span.End.IsZero():
		where = append(where, b.during(side, span))
	case !span.Start.IsZero():
		where = append(where, b.since(side, span.Start))
	}
	return b.attempts().from(b, selectSpec{where: where, limit: TraceRows + 1})
}

func distinct[T string | uint64](values []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
