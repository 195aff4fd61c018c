package planner

import (
	"fmt"
	"math"
	"time"

	"whrecon/internal/recon"
)

// OpenEndedView is the view of a recheck before a resend: a window, and all time after it.
func (p *Plan) OpenEndedView(window recon.Window) *recon.View {
	window.End = time.Unix(math.MaxUint32, 0)
	return &recon.View{Grid: recon.Grid{Window: window}, Margin: p.pair.Margin, MaxLateness: p.pair.MaxLateness}
}

// SenderTable is the table on which a resend's further fields are computed.
func (p *Plan) SenderTable() TableName { return p.sides.Sender.schema.Table }

// KeyParts is how many parts an ID has.
func (p *Plan) KeyParts() int { return len(p.sides.Sender.values[recon.EventID]) }

// VersionKind says what the sender's versions are.
func (p *Plan) VersionKind() recon.VersionKind { return p.sides.Sender.layout.Version }

// SentNow fetches the sender's rows of some IDs in a span, or at any time if that is zero.
// Each row's Extra has the ID's parts as the sender spells them, and then the fields.
func (p *Plan) SentNow(span recon.Window, ids []string, fields []recon.SQL) Query[EventRow] {
	var more []string
	for _, part := range p.sides.Sender.values[recon.EventID] {
		more = append(more, canonical(part, part).text)
	}
	for _, field := range fields {
		more = append(more, fmt.Sprintf("ifNull(toString(%s), '')", enclose(field)))
	}
	for i := range more {
		// The server would merge two columns that have the same expression.
		more[i] += fmt.Sprintf(" AS %sown_%d", aliasPrefix, i)
	}
	return p.rowsNow(recon.Sender, span, ids, more)
}

// ReceivedNow is SentNow for the receiver.
func (p *Plan) ReceivedNow(span recon.Window, ids []string) Query[EventRow] {
	return p.rowsNow(recon.Receiver, span, ids, nil)
}

func (p *Plan) rowsNow(side recon.Side, span recon.Window, ids, more []string) Query[EventRow] {
	b := p.begin(recon.TaskRecheck, side)
	return b.rows(colKey, "1", more...).from(b, b.byIDs(side, span, ids))
}

// Newest gives the time of the receiver's newest row, in seconds, or 0. Rows
// dated after ceiling are mistakes, and one of them would hide a stalled load.
func (p *Plan) Newest(view *recon.View, ceiling time.Time) Query[uint64] {
	const side = recon.Receiver
	b := p.begin(recon.TaskLoading, side)
	written := b.written(side)
	return scalar[uint64](b.done(b.read(side, selectSpec{
		columns: []string{fmt.Sprintf("toUInt64(greatest(max(%s), 0))", written)},
		where:   []string{b.during(side, view.Near()), written + " <= " + b.number(ceiling.Unix())}, unmerged: true,
		part: p.writtenPart(side, LastWritten, recon.Window{End: ceiling.Add(time.Second)}),
	})))
}

// CountSentDuring counts the sender's rows in a span, by the clock that Newest goes by.
func (p *Plan) CountSentDuring(view *recon.View, span recon.Window) Query[uint64] {
	const side = recon.Sender
	b := p.begin(recon.TaskLoading, side)
	written := b.written(side)
	return scalar[uint64](b.done(b.read(side, selectSpec{
		columns:  []string{"count()"},
		where:    []string{b.during(side, view.Near()), fmt.Sprintf("%[1]s >= %[2]s AND %[1]s < %[3]s", written, b.number(span.Start.Unix()), b.number(span.End.Unix()))},
		unmerged: true, part: p.writtenPart(side, WrittenRows, span),
	})))
}

// written is a row's recorded_at in seconds, or else its occurred_at. Where the
// receiver has only the latter, a sender's late update must not look newer.
func (b *builder) written(side recon.Side) string {
	s := b.plan.side(side)
	occurred := coarsen(colOccurred, s.layout.Occurred, time.Second)
	if !s.has(recon.RecordedAt) || !b.plan.sides.Receiver.has(recon.RecordedAt) {
		return occurred
	}
	return fmt.Sprintf("if(%s != 0, %s, %s)", colRecorded, coarsen(colRecorded, s.layout.Recorded, time.Second), occurred)
}

// StoredIn names the tables that hold a side's rows, as far as they can be seen.
func (p *Plan) StoredIn(side recon.Side) (tables []TableName) {
	schema := p.side(side).schema
	for _, store := range schema.Behind {
		tables = append(tables, store.Name)
	}
	if len(tables) == 0 {
		return []TableName{schema.Table}
	}
	return tables
}
