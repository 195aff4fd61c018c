package planner

import (
	"fmt"
	"slices"
	"strings"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// EventCount is a side's events of one hour: those of a segment or, where that is empty, those in a currency.
type EventCount struct {
	Hour     recon.Hour
	Segment  report.Segment
	Currency string
	// Minor is zero for a segment.
	report.CurrencyTotal
	// Value is set by a split plan.
	Value string
}

// CountEvents counts each ID in a scope once. Its first row gives its hour and
// its segments, and its last state gives its money. A count by segments reads no money.
func (p *Plan) CountEvents(side recon.Side, scope Scope, segments []report.Segment) Query[EventCount] {
	b, s := p.beginCount(side, segments), p.side(side)
	wanted := newSegmentList(segments)
	first, last := s.rowOrder()
	columns := eventColumns{
		hour: b.hourOf(call("min", colOccurred), side, scope.View.Grid), events: "toUInt64(1)",
		currency: call("argMax", textOf(recon.Currency), last), money: call("argMax", s.summable[recon.AmountMinor], last),
	}
	if p.split != "" {
		columns.value = call("argMin", textOf(p.split), first)
	}
	for _, dimension := range wanted.dimensions {
		columns.texts = append(columns.texts, call("argMin", textOf(dimension), first))
	}
	return b.fanOut(wanted, b.read(side, selectSpec{columns: columns.named(s, len(segments) == 0), where: append(b.scope(side, scope), colKeyed), groupBy: []string{colKey}}))
}

// rowOrder gives the numbers whose least marks an event's first row, and whose greatest its last state.
func (s *projection) rowOrder() (first, last string) {
	written := colOccurred
	if s.has(recon.RecordedAt) {
		written = colRecorded
	}
	rank := written
	if s.has(recon.StatusVersion) {
		rank = s.rank()
	}
	return inOrder(colOccurred, rank), inOrder(rank, written)
}

// inOrder makes one number that sorts by two, since a tuple takes several times the time and memory.
func inOrder(major, minor string) string {
	return fmt.Sprintf("bitShiftLeft(toUInt128(toUInt64(%s)), 64) + toUInt64(%s)", major, minor)
}

// CountRows is CountEvents for rows that are an event each: all of the scope's, or only those with no ID.
func (p *Plan) CountRows(side recon.Side, scope Scope, segments []report.Segment, onlyUnkeyed bool) Query[EventCount] {
	b, s := p.beginCount(side, segments), p.side(side)
	wanted := newSegmentList(segments)
	columns := eventColumns{
		hour: b.hourOf(call("min", colOccurred), side, scope.View.Grid), events: "count()",
		currency: call("any", textOf(recon.Currency)), money: call("sum", s.summable[recon.AmountMinor]),
	}
	currencyKey := noKey
	if len(segments) == 0 {
		currencyKey = s.currencyKey()
	}
	key := []string{b.wideHour(colOccurred, side, scope.View.Grid), p.withValue(currencyKey)}
	if p.split != "" {
		columns.value = anyInGroup(textOf(p.split))
	}
	for _, dimension := range wanted.dimensions {
		columns.texts, key = append(columns.texts, call("any", textOf(dimension))), append(key, hashOf(dimension))
	}
	where := b.scope(side, scope)
	if onlyUnkeyed {
		where = append(where, "NOT "+colKeyed)
	}
	return b.fanOut(wanted, b.read(side, selectSpec{columns: columns.named(s, len(segments) == 0), where: where, groupBy: []string{call("cityHash64", key...)}}))
}

// eventColumns is the SQL of what fanOut reads. texts has one for each dimension of the segments.
type eventColumns struct {
	hour, events, currency, money string
	texts                         []string
	// value is empty unless the plan is split.
	value string
}

func (p *Plan) beginCount(side recon.Side, segments []report.Segment) *builder {
	if len(segments) > 0 {
		return p.begin(recon.TaskTraffic, side)
	}
	return p.begin(recon.TaskEvidence, side)
}

func (c eventColumns) named(s *projection, withMoney bool) []string {
	if !withMoney || !s.has(recon.Currency) {
		c.currency = "''"
	}
	if !withMoney || !s.mapped().Has(recon.AmountMinor) {
		c.money = "toInt64(0)"
	}
	columns := []string{c.hour + " AS _wh_hour", c.events + " AS _wh_events", c.currency + " AS _wh_code", c.money + " AS _wh_money"}
	if c.value != "" {
		columns = append(columns, c.value+" AS "+colValue)
	}
	for i, text := range c.texts {
		columns = append(columns, fmt.Sprintf("%s AS _wh_text_%d", text, i))
	}
	return columns
}

// fanOut counts each row of a SELECT under its currency, and under each wanted segment that holds it.
// So one scan serves segments of all shapes.
func (b *builder) fanOut(wanted segmentList, side string) Query[EventCount] {
	var hour int32
	var shape, events uint64
	var currency, amount, value string
	texts, textFields := repeatedFields[string](wanted.texts())
	keys := append([]field{{"_wh_hour", &hour}, {"_wh_shape", &shape}, {"if(_wh_shape = 0, _wh_code, '')", &currency}}, textFields...)
	keys = append(keys, b.plan.valueFields(func(string) string { return colValue }, &value)...)
	res := newResult(slices.Concat(keys, []field{{"sum(_wh_events)", &events}, {"toString(sumIf(_wh_money, _wh_shape = 0))", &amount}}), func() (EventCount, error) {
		minor, err := parseAmount(amount)
		return EventCount{recon.Hour(hour), wanted.segment(shape, texts), currency, report.CurrencyTotal{Events: events, Minor: minor}, recon.SpelledText(value)}, err
	})
	sql := "SELECT " + res.list() + "\nFROM side\n" + b.byShape(wanted) + "GROUP BY " + strings.Join(res.columns()[:len(keys)], ", ")
	return res.query(b.done(over(recon.SQL(sql), [2]string{"side", side})))
}
