package planner

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/queries"
)

// MaxTotalsGroups is the most rows that the totals query may return.
const MaxTotalsGroups = 500_000

// CountNullTimes counts the rows that have no occurred_at.
func (p *Plan) CountNullTimes(side recon.Side) Query[uint64] {
	b := p.begin(recon.TaskNullTimes, side)
	return b.count(side, b.hasNullTime(side), selectSpec{})
}

// Extent gives the first and last true occurred_at of a side's rows, which are zero if it has none.
func (p *Plan) Extent(side recon.Side) Query[recon.Period] {
	b := p.begin(recon.TaskRetention, side)
	var first, last int64
	return newResult([]field{{call("min", colOccurred), &first}, {call("max", colOccurred), &last}}, func() (recon.Period, error) {
		return b.layout.period(first, last), nil
	}).from(b, selectSpec{where: []string{b.during(side, recon.TrueTimes)}, part: Need{Portion: EndRows}})
}

// CardinalitySample is how many rows EstimateCardinality looks at.
const CardinalitySample = 8 * recon.MaxBreakdown

// Cardinality counts the distinct values among a window's first rows.
type Cardinality struct{ EventTypes, Versions uint64 }

// EstimateCardinality tells from the window's first rows which breakdowns are worth asking for.
func (p *Plan) EstimateCardinality(side recon.Side, view *recon.View) Query[Cardinality] {
	b := p.begin(recon.TaskCardinality, side)
	s := b.done(over(queries.Cardinality, [2]string{"side", b.read(side, selectSpec{
		columns: []string{textOf(recon.EventType) + " AS _wh_type", colVersion + " AS _wh_bits"},
		where:   []string{b.during(side, view.Grid.Window), b.selected(view)},
		limit:   CardinalitySample, unmerged: true,
	})}))
	var rows uint64
	var c Cardinality
	return scanInto(s, func() (Cardinality, error) {
		// The first rows of a busy table span only seconds, so they hide how many times there are.
		if rows == CardinalitySample && b.layout.Version == recon.TimeVersion {
			c.Versions = rows
		}
		return c, nil
	}, &rows, &c.EventTypes, &c.Versions)
}

// WriteDelay is how late a side's rows were recorded. Delay and Latest are zero if no row says.
type WriteDelay struct {
	Delay  *recon.Delay
	Latest time.Time
	// Rows counts the view's rows, with a recorded_at or not.
	Rows uint64
}

// Delay measures recorded_at − occurred_at, and the latest recorded_at, which
// becomes the side's pin.
func (p *Plan) Delay(side recon.Side, view *recon.View) Query[WriteDelay] {
	b := p.begin(recon.TaskDelay, side)
	delay, perSecond := p.side(side).delay()
	var rows, recorded uint64
	var latest int64
	has := colRecorded + " != 0"
	// Within 0.8%, and unlike quantileTiming good for any size and sign.
	delays := delayResult(call("quantilesBFloat16If"+delayLevels, delay, has), call("maxIf", delay, has), perSecond)
	fields := slices.Concat([]field{{"count()", &rows}, {call("countIf", has), &recorded}}, delays.fields, []field{{b.latest(side, view), &latest}})
	return newResult(fields, func() (WriteDelay, error) {
		if recorded == 0 {
			return WriteDelay{Rows: rows}, nil
		}
		measured, err := delays.decode()
		return WriteDelay{Delay: measured, Latest: b.layout.recordedAt(latest), Rows: rows}, err
	}).from(b, selectSpec{where: []string{b.during(side, view.Grid.Window), b.selected(view)}})
}

const delayLevels = "(0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.99, 0.999)"

// delayResult reads the quantiles at delayLevels and the maximum, as seconds.
func delayResult(quantiles, maximum string, perSecond int64) result[*recon.Delay] {
	var q []float64
	var longest float64
	return newResult([]field{
		{fmt.Sprintf("arrayMap(x -> toFloat64(x) / %d, %s)", perSecond, quantiles), &q},
		{fmt.Sprintf("toFloat64(%s) / %d", maximum, perSecond), &longest},
	}, func() (*recon.Delay, error) {
		return &recon.Delay{P10: q[0], P25: q[1], P50: q[2], P75: q[3], P90: q[4], P95: q[5], P99: q[6], P999: q[7], Max: longest}, nil
	})
}

// delay returns recorded_at − occurred_at, in the finer of their units.
func (s *projection) delay() (sql string, perSecond int64) {
	unit := min(s.layout.Occurred, s.layout.Recorded)
	refine := func(column string, own time.Duration) string {
		if own == unit {
			return column
		}
		return fmt.Sprintf("%s * %d", column, own/unit)
	}
	return refine(colRecorded, s.layout.Recorded) + " - " + refine(colOccurred, s.layout.Occurred), int64(time.Second / unit)
}

// goldenRatio, 2⁶⁴ over the golden ratio, keeps neighbouring versions far apart in one multiplication.
const goldenRatio = "11400714819323198485"

// TotalsGroup is the rows of one hour with one event type, version and currency.
type TotalsGroup struct {
	Hour        recon.Hour
	Currency    string
	CurrencyKey uint64
	recon.HourTotals
	// Value is set by a split plan.
	Value string
}

// totalsColumns is a TotalsGroup as the server sends it.
type totalsColumns struct {
	hour                                                    int32
	eventType, currency, amount, value                      string
	version, currencyKey, rows, fingerprint, keyed, clicked uint64
	first, last                                             int64
}

func (c *totalsColumns) decode(l layout, money moneySums, breakdowns recon.Roles) (*TotalsGroup, error) {
	amounts, err := money.parse(c.amount)
	group := &TotalsGroup{Hour: recon.Hour(c.hour), Currency: c.currency, CurrencyKey: c.currencyKey, Value: c.value, HourTotals: recon.HourTotals{
		RowSum:  amounts.RowSum(c.rows, recon.Fingerprint(c.fingerprint), c.currency),
		Unkeyed: c.rows - c.keyed, WithoutClickID: c.rows - c.clicked, Period: new(l.period(c.first, c.last)),
		RowsByCurrency: map[string]uint64{c.currency: c.rows}, Breakdowns: map[recon.Role]map[string]uint64{},
	}}
	version := recon.Version{Kind: l.Version, Bits: c.version}
	for role, value := range map[recon.Role]string{recon.EventType: c.eventType, recon.StatusVersion: version.String()} {
		if breakdowns.Has(role) {
			group.Breakdowns[role] = map[string]uint64{value: c.rows}
		}
	}
	return group, err
}

// Totals answers rungs 1 and 2 in one pass: the window is the sum of its hours.
func (p *Plan) Totals(side recon.Side, scope Scope, breakdowns recon.Roles) Query[*TotalsGroup] {
	b, s := p.begin(recon.TaskTotals, side), p.side(side)
	eventType, version, currency := "''", "toUInt64(0)", "''"
	// One number makes a key that is a fifth faster to group by than the four values.
	mixed := []string{b.wideHour(colOccurred, side, scope.View.Grid)}
	if breakdowns.Has(recon.EventType) {
		eventType, mixed = call("any", textOf(recon.EventType)), append(mixed, hashOf(recon.EventType))
	}
	currencyKey := s.currencyKey()
	if s.has(recon.Currency) {
		currency, mixed = call("any", textOf(recon.Currency)), append(mixed, "3 * "+currencyKey)
		currencyKey = call("cityHash64", currency)
	}
	if breakdowns.Has(recon.StatusVersion) {
		version, mixed = call("any", colVersion), append(mixed, colVersion+" * "+goldenRatio)
	}
	if p.split != "" {
		_, key := p.ledgerMoney(side)
		currencyKey, mixed = anyInGroup(key), append(mixed, "5 * "+hashOf(p.split))
	}
	r := selectSpec{where: b.scope(side, scope), groupBy: []string{strings.Join(mixed, " + ")}, limit: MaxTotalsGroups + 1}
	first, money := call("min", colOccurred), p.totalMoney(side)
	var c totalsColumns
	return newResult(append([]field{
		{b.hourOf(first, side, scope.View.Grid), &c.hour},
		{eventType, &c.eventType},
		{version, &c.version},
		{currency, &c.currency},
		{currencyKey, &c.currencyKey},
		{"count()", &c.rows},
		{call("sum", colHash), &c.fingerprint},
		{money.sumAsText(), &c.amount},
		{call("countIf", colKeyed), &c.keyed},
		{call("countIf", s.present[recon.ClickID]), &c.clicked},
		{first, &c.first},
		{call("max", colOccurred), &c.last},
	}, p.valueFields(anyInGroup, &c.value)...), func() (*TotalsGroup, error) { return c.decode(b.layout, money, breakdowns) }).from(b, r)
}

// currencyKey stands for the currency where a text for each ID would cost too much.
func (s *projection) currencyKey() string {
	if !s.has(recon.Currency) {
		return "toUInt64(0)"
	}
	return hashOf(recon.Currency)
}

// Unkeyed sums the rows with no event_id, for the ledger and the incident.
func (p *Plan) Unkeyed(side recon.Side, scope Scope) Query[report.UnkeyedRows] {
	b, money := p.begin(recon.TaskUnkeyed, side), p.totalMoney(side)
	var hour int32
	var cell report.TypeGeo
	var currency, amount, value string
	var rows, fingerprint uint64
	var first, last int64
	keys := []field{
		{b.hour(side, scope.View.Grid), &hour},
		{textOf(recon.EventType), &cell.EventType},
		{textOf(recon.Geo), &cell.Geo},
		{textOf(recon.Currency), &currency},
	}
	keys = append(keys, p.valueFields(itself, &value)...)
	res := newResult(slices.Concat(keys, []field{
		{"count()", &rows},
		{call("sum", colHash), &fingerprint},
		{money.sumAsText(), &amount},
		{call("min", colOccurred), &first},
		{call("max", colOccurred), &last},
	}), func() (report.UnkeyedRows, error) {
		amounts, err := money.parse(amount)
		holding := amounts.RowSum(rows, recon.Fingerprint(fingerprint), currency)
		return report.UnkeyedRows{Cell: cell.In(recon.Hour(hour)), Period: b.layout.period(first, last), RowSum: holding, Value: recon.SpelledText(value)}, err
	})
	return res.from(b, selectSpec{where: append(b.scope(side, scope), "NOT "+colKeyed), groupBy: res.columns()[:len(keys)]})
}

// Segments is rung 3 or 4: one side's tally of every segment in scope, by more
// dimensions than the scope has. It returns at most limit + 1 rows.
func (p *Plan) Segments(side recon.Side, task recon.Task, scope Scope, dimensions recon.Roles, limit uint64) Query[Entry[recon.Segment, recon.Checksum]] {
	b := p.begin(task, side)
	var rows, keyed, fingerprint uint64
	counts := []field{{"count()", &rows}, {call("countIf", colKeyed), &keyed}, {call("sum", colHash), &fingerprint}}
	res, r := bySegment(b, scope.View.Grid, dimensions, counts, func() recon.Checksum {
		return recon.Checksum{Rows: rows, Unkeyed: rows - keyed, Fingerprint: recon.Fingerprint(fingerprint)}
	})
	r.where, r.limit = b.scope(side, scope), limit+1
	return res.from(b, r)
}
