package planner

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// MaxLines is the most lines that a query for a statement may return.
const MaxLines = 100_000

// CheckStatement refuses a pair whose equal rows could differ in their money or in their line.
func (p *Plan) CheckStatement() error {
	if split := p.pair.SplitBy; split != "" {
		if _, err := p.ByValue(); err != nil {
			return err
		}
		if !p.Rules.Compared.Has(split) {
			return recon.Usagef("a statement has lines for each %[1]s, so it must be compared; take %[1]s out of ignore", split)
		}
	}
	mapped := p.Rules.Mapped
	if p.Rules.MoneyComparable() || !mapped.Sender.Has(recon.AmountMinor) && !mapped.Receiver.Has(recon.AmountMinor) {
		return nil
	}
	role := recon.Currency
	if !p.Rules.Compared.Has(recon.AmountMinor) {
		role = recon.Amount
	}
	return recon.Usagef("a statement adds up both sides' money, so it must compare the %[1]s; "+
		"map columns.%[1]s on both sides, and do not ignore it", role)
}

// LineRoles are the roles behind a line's value, currency and status. One that is not compared is empty.
func (p *Plan) LineRoles() [3]recon.Role {
	roles := [3]recon.Role{p.pair.SplitBy, recon.Currency, recon.Status}
	for i, role := range roles {
		if !p.Rules.Compared.Has(role) {
			roles[i] = ""
		}
	}
	return roles
}

// DatesByCurrentState reports whether an event has the time of its current state, and not of its first row.
// Where only current states must agree, a side may have no first row, and that time is the one which both keep.
func (p *Plan) DatesByCurrentState() bool {
	return p.Rules.Mode == recon.Current && p.Rules.Compared.Has(recon.OccurredAt)
}

// lineTexts is the SQL of a row's value, currency and status.
func (p *Plan) lineTexts() (texts []string) {
	for _, role := range p.LineRoles() {
		if role == "" {
			texts = append(texts, "''")
		} else {
			texts = append(texts, textOf(role))
		}
	}
	return texts
}

// lineNumber stands for a row's line where three texts would cost too much.
func (p *Plan) lineNumber() string {
	terms := []string{"toUInt64(0)"}
	for i, role := range p.LineRoles() {
		if role != "" {
			terms = append(terms, fmt.Sprintf("%d * %s", 2*i+3, hashOf(role)))
		}
	}
	return "CAST(" + strings.Join(terms, " + ") + " AS UInt64)"
}

// LineSum is some events of one line. Each query says which fields it sets besides EventSum.
type LineSum struct {
	report.LineKey
	report.EventSum
	// Number is the same for the same line of a side.
	Number uint64
	// Unkeyed marks rows with no ID, and First is the time of the earliest.
	Unkeyed bool
	First   time.Time
}

// lineColumns is a LineSum as the server sends it.
type lineColumns struct {
	value, currency, status, amount string
	number, events                  uint64
	unkeyed                         uint8
	first                           int64
}

func (c *lineColumns) result(l layout, fields ...field) result[LineSum] {
	return newResult(fields, func() (LineSum, error) {
		minor, err := parseAmount(c.amount)
		return LineSum{
			LineKey:  report.LineKey{Value: recon.SpelledText(c.value), Currency: recon.SpelledText(c.currency), Status: recon.SpelledText(c.status)},
			EventSum: report.EventSum{Events: int64(c.events), Minor: minor},
			Number:   c.number, Unkeyed: c.unkeyed != 0, First: l.occurredAt(c.first),
		}, err
	})
}

// except leaves out the events that have some keys.
func (b *builder) except(keys []uint64) string {
	if len(keys) == 0 {
		return ""
	}
	return fmt.Sprintf("NOT (%s AND %s)", colKeyed, b.among(keys))
}

// RowsByLine takes each row in a scope for an event, except those of some keys. It sets all of a LineSum.
func (p *Plan) RowsByLine(side recon.Side, scope Scope, except []uint64) Query[LineSum] {
	b, texts := p.begin(recon.TaskTotals, side), p.lineTexts()
	var c lineColumns
	// The names keep apart columns whose SQL is the same.
	return c.result(b.layout,
		field{asString(anyInGroup(texts[0])) + " AS _wh_line_value", &c.value},
		field{asString(anyInGroup(texts[1])) + " AS _wh_line_currency", &c.currency},
		field{asString(anyInGroup(texts[2])) + " AS _wh_line_status", &c.status},
		field{anyInGroup(p.lineNumber()), &c.number},
		field{"CAST(" + anyInGroup("NOT "+colKeyed) + " AS UInt8)", &c.unkeyed},
		field{call("min", colOccurred), &c.first},
		field{"count()", &c.events},
		field{call("toString", call("sum", p.side(side).summable[recon.AmountMinor])), &c.amount},
	).from(b, selectSpec{
		where:   append(b.scope(side, scope), b.except(except)),
		groupBy: []string{fmt.Sprintf("materialize(%s + toUInt8(%s))", p.lineNumber(), colKeyed)}, limit: MaxLines + 1,
	})
}

// StatesByLine counts each ID in a scope once, at its last state there, except those of some keys. It sets Number.
// The keys must include every ID whose last rows tie.
func (p *Plan) StatesByLine(side recon.Side, scope Scope, except []uint64) Query[LineSum] {
	b, s := p.begin(recon.TaskTotals, side), p.side(side)
	last := s.rank()
	if !p.Rules.Compared.Has(recon.StatusVersion) {
		last = inOrder(last, colRecorded)
	}
	var c lineColumns
	res := c.result(b.layout, field{"_wh_line", &c.number}, field{"count()", &c.events}, field{"toString(sum(_wh_money))", &c.amount})
	return res.query(b.done(over(recon.SQL("SELECT "+res.list()+"\nFROM side\nGROUP BY _wh_line"), [2]string{"side", b.read(side, selectSpec{
		columns: []string{call("argMax", p.lineNumber(), last) + " AS _wh_line", call("argMax", s.summable[recon.AmountMinor], last) + " AS _wh_money"},
		where:   append(b.scope(side, scope), colKeyed, b.except(except)), groupBy: []string{colKey},
	})})))
}

// EventsByLine weighs the rows of some keys in and around a span, and counts the events that belong in the view. It sets LineKey.
func (p *Plan) EventsByLine(side recon.Side, view *recon.View, span recon.Window, keys []uint64) Query[LineSum] {
	b, s, texts := p.begin(recon.TaskTotals, side), p.side(side), p.lineTexts()
	// This is the order of recon.CompareStates.
	order := call("tuple", s.rank(), colRecorded, colOccurred, colHash)
	current := func(sql string) string { return call("argMax", sql, order) }
	dated := call("minIf", colOccurred, b.within(colOccurred, recon.TrueTimes))
	if p.DatesByCurrentState() {
		dated = current(colOccurred)
	}
	events := selectSpec{
		columns: []string{
			asString(current(texts[0])) + " AS _wh_line_value", asString(current(texts[1])) + " AS _wh_line_currency",
			asString(current(texts[2])) + " AS _wh_line_status", current(s.summable[recon.AmountMinor]) + " AS _wh_money",
			current(b.passes(view)) + " AS _wh_passes", dated + " AS _wh_dated",
		},
		first: b.among(keys), where: []string{b.around(side, span), colKeyed, b.settled(side, view)}, groupBy: []string{colKey, colCheck},
	}
	var c lineColumns
	res := c.result(b.layout, field{"_wh_line_value", &c.value}, field{"_wh_line_currency", &c.currency}, field{"_wh_line_status", &c.status},
		field{"count()", &c.events}, field{"toString(sum(_wh_money))", &c.amount})
	sql := fmt.Sprintf("SELECT %s\nFROM side\nWHERE _wh_passes AND %s\nGROUP BY %s", res.list(), b.within("_wh_dated", view.Grid.Window), strings.Join(res.columns()[:3], ", "))
	return res.query(b.done(over(recon.SQL(sql), [2]string{"side", b.read(side, events)})))
}

// within tests some ticks of occurred_at. Unlike during, it is never NULL and uses no index.
func (b *builder) within(occurred string, span recon.Window) string {
	return fmt.Sprintf("(%[1]s >= %[2]s AND %[1]s < %[3]s)", occurred, b.ticks(span.Start, b.layout.Occurred), b.ticks(span.End, b.layout.Occurred))
}

// passes is selected as a value.
func (b *builder) passes(view *recon.View) string {
	if len(view.Only) == 0 {
		return "toUInt8(1)"
	}
	return "CAST(" + b.selected(view) + " AS UInt8)"
}

// inView is recon.View.InWindow.
func (b *builder) inView(view *recon.View) string {
	return allOf([]string{b.within(colOccurred, view.Grid.Window), b.passes(view)})
}

// settled is cutoff for a SELECT that also reads rows outside the view. It hides those that recon.View.Fresh names.
func (b *builder) settled(side recon.Side, view *recon.View) string {
	if b.cutoff(side, view) == "" {
		return ""
	}
	return fmt.Sprintf("NOT (%s AND (%s OR %s > %s))", b.afterCutoff(side, view), b.inView(view), colRecorded, b.ticks(view.Began, b.layout.Recorded))
}

// CountAround counts the stored rows that a look-up can reach and that are not in the view.
func (p *Plan) CountAround(side recon.Side, view *recon.View) Query[uint64] {
	b := p.begin(recon.TaskRepeats, side)
	return scalar[uint64](b.done(b.read(side, selectSpec{
		columns: []string{"count()"}, where: []string{b.around(side, view.Far()), "NOT " + b.inView(view)}, unmerged: true,
	})))
}

// Straddling names the IDs that may belong in a view and have a row outside it, so that the view's rows cannot say where they stand.
// An ID too many does no harm, so it spares itself FINAL and the cutoff.
func (p *Plan) Straddling(side recon.Side, view *recon.View, slice Slice) Query[uint64] {
	b := p.begin(recon.TaskRepeats, side)
	kinds := []string{b.within(colOccurred, view.Grid.Window), "NOT " + b.inView(view)}
	if len(view.Only) > 0 {
		kinds = append(kinds, b.passes(view))
	}
	for i, kind := range kinds {
		kinds[i] = call("groupArrayIf", colKey, kind)
	}
	return scalar[uint64](b.done(over("SELECT arrayJoin(_wh_keys) FROM side", [2]string{"side", b.read(side, selectSpec{
		columns: []string{call("arrayIntersect", kinds...) + " AS _wh_keys"},
		where:   slices.Concat([]string{b.around(side, view.Far()), colKeyed}, slice.conditions()),
		groupBy: []string{bucketOfKey}, unmerged: true,
	})})))
}
