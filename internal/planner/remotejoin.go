package planner

import (
	"fmt"
	"math"
	"strings"

	"whrecon/internal/recon"
	"whrecon/queries"
)

// KeyBatch is what one side sends to the other's server for the anti-join: columns
// of equal length, of which the first holds the keys.
type KeyBatch [][]uint64

// Rows counts the batch's rows.
func (c KeyBatch) Rows() uint64 { return uint64(len(c[0])) }

func (c KeyBatch) literal() string {
	structure, rows := make([]string, len(c)), make([]string, c.Rows())
	for i := range c {
		structure[i] = fmt.Sprintf("c%d UInt64", i)
	}
	cells := make([]string, len(c))
	for row := range rows {
		for i := range c {
			cells[i] = fmt.Sprint(c[i][row])
		}
		rows[row] = call("", cells...)
	}
	return call("values", quoteText(strings.Join(structure, ", ")), strings.Join(rows, ", "))
}

// RemoteJoin is one slice of an anti-join whose sides are on different servers.
type RemoteJoin struct {
	Scope Scope
	// From is the side whose keys are shipped.
	From recon.Side
	// Current says that earlier versions on one side are no difference, except
	// for the Repeated keys.
	Current  bool
	Repeated []uint64
}

// Columns names the batch's columns.
func (c RemoteJoin) Columns() []string {
	if c.Current {
		return []string{colKey, "_wh_hour", "_wh_rows", "_wh_hashes", "_wh_state"}
	}
	return []string{colKey, "_wh_placed"}
}

// reduced folds a side's rows into the batch's columns.
func (b *builder) reduced(side recon.Side, c RemoteJoin) selectSpec {
	s, grid := b.plan.side(side), c.Scope.View.Grid
	r := selectSpec{where: append(b.scope(side, c.Scope), colKeyed), groupBy: []string{colKey}}
	if !c.Current {
		r.columns = []string{colKey, call("sum", b.placed(side, grid)) + " AS _wh_placed"}
		return r
	}
	_, currency := b.plan.ledgerMoney(side)
	plain := fmt.Sprintf("min(%[1]s) = max(%[1]s)", currency)
	if side != c.From && len(c.Repeated) > 0 {
		plain += fmt.Sprintf(" AND max(%s) = 0", b.among(c.Repeated))
	}
	r.groupBy = append(r.groupBy, "_wh_hour")
	r.columns = []string{
		colKey, call("toUInt64", b.hour(side, grid)) + " AS _wh_hour", "count() AS _wh_rows", call("sum", colHash) + " AS _wh_hashes",
		fmt.Sprintf("toUInt64(if(%s, argMax(%s, %s), 0)) AS _wh_state", plain, colHash, s.rank()),
	}
	return r
}

// ReadKeyBatch reads the batch of the side that is shipped. Each row is valid only until the next.
func (p *Plan) ReadKeyBatch(c RemoteJoin) Query[[]uint64] {
	b := p.begin(recon.TaskPack, c.From)
	r := b.reduced(c.From, c)
	row, fields := repeatedFields[uint64](r.columns)
	return newResult(fields, copyOf(&row)).from(b, r)
}

// pastedBatchRows is how many rows the trail shows of a batch that is too long for it.
const pastedBatchRows = 200

// RemoteAntiJoin is rung 5 on the server of the side that is not shipped.
func (p *Plan) RemoteAntiJoin(c RemoteJoin, batch KeyBatch) Query[Difference] {
	s := p.joinBatch(c, batch, math.MaxUint64)
	if batch.Rows() > pastedRows {
		// Cutting the batch alone would show every other ID as one that it lacks.
		last := math.MaxUint64 / batch.Rows() * pastedBatchRows
		s.part = new(p.joinBatch(c, batch.upTo(last), last))
	}
	if !c.Current {
		return readAntiJoin(s)
	}
	var d Difference
	var hour int32
	var earlier sideBits
	return scanInto(s, func() (Difference, error) {
		d.Hour, d.EarlierAt = recon.Hour(hour), earlier.side()
		return d, nil
	}, &d.Key, &hour, new(uint8), (*uint8)(&earlier))
}

func (c KeyBatch) upTo(last uint64) KeyBatch {
	part := make(KeyBatch, len(c))
	for row, key := range c[0] {
		for i := 0; key <= last && i < len(c); i++ {
			part[i] = append(part[i], c[i][row])
		}
	}
	return part
}

func (p *Plan) joinBatch(c RemoteJoin, batch KeyBatch, last uint64) Statement {
	home := c.From.Other()
	b := p.begin(recon.TaskAntiJoin, home)
	r, fixed := b.reduced(home, c), queries.AntiJoinStates
	if !c.Current {
		// The anti-join sums by key itself.
		r.columns, r.groupBy, fixed = []string{colKey, b.placed(home, c.Scope.View.Grid) + " AS _wh_placed"}, nil, queries.AntiJoin
	}
	if last < math.MaxUint64 {
		r.where = append(r.where, fmt.Sprintf("%s <= %d", colKey, last))
	}
	return b.done(over(fixed, [2]string{string(home), b.read(home, r)}, [2]string{string(c.From), b.selectBatch(c.Columns(), batch)}))
}

func (b *builder) selectBatch(names []string, batch KeyBatch) string {
	// On the native protocol, an empty table would end the list of tables.
	value, source := func(int) string { return "toUInt64(0)" }, " WHERE 0"
	if batch.Rows() > 0 {
		value, source = func(i int) string { return fmt.Sprint("c", i) }, " FROM "+b.table(Table{KeyBatch: batch})
	}
	columns := make([]string, len(names))
	for i, name := range names {
		columns[i] = value(i) + " AS " + name
	}
	return "SELECT " + strings.Join(columns, ", ") + source
}

// SettledEvents lists events by their keys, each in one hour.
type SettledEvents struct {
	Keys  []uint64
	Hours []int32
}

// Superseded sums all but the highest version of a side's settled events.
func (p *Plan) Superseded(side recon.Side, scope Scope, settled SettledEvents) Query[Superseded] {
	b := p.begin(recon.TaskSuperseded, side)
	hour, rank := b.hour(side, scope.View.Grid), p.side(side).rank()
	money, currency := p.ledgerMoney(side)
	earlier := func(value string) string { return fmt.Sprintf("sum(%[1]s) - argMax(%[1]s, %[2]s)", value, rank) }
	s := b.done(over(money.fit(queries.Superseded), [2]string{"side", b.read(side, selectSpec{
		columns: []string{
			hour + " AS _wh_hour", call("any", currency) + " AS _wh_currency_key", "count() - 1 AS _wh_rows",
			earlier(colHash) + " AS _wh_hashes", money.each(earlier) + " AS _wh_money",
		},
		where:   append(b.scope(side, scope), colKeyed, fmt.Sprintf("(%s, %s) IN %s", colKey, hour, b.table(Table{Keys: settled.Keys, Hours: settled.Hours}))),
		groupBy: []string{colKey, "_wh_hour"},
	})}))
	var sums supersededColumns
	return scanInto(s, func() (Superseded, error) { return sums.decode(side, money) }, &sums.hour, &sums.currencyKey, &sums.rows, &sums.fingerprint, &sums.amount)
}
