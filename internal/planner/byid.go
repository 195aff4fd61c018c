package planner

import (
	"fmt"

	"whrecon/internal/recon"
	"whrecon/queries"
)

// PrefilterBuckets is how many buckets the prefilter has. With a 16-bit key the server
// indexes an array that fits the CPU's cache, where it would otherwise fill or search a hash table.
const PrefilterBuckets = 1 << 16

const colBucket = "toUInt16(" + colKey + ")"

// DifferingBuckets names the buckets in which the sides' IDs or versions differ. It reads no other
// compared column but the time.
func (p *Plan) DifferingBuckets(scope Scope) Query[uint16] {
	b := p.begin(recon.TaskPrefilter, "")
	return scalar[uint16](b.bothSides(scope, queries.Prefilter, func(recon.Side) selectSpec {
		return selectSpec{columns: []string{colBucket + " AS _wh_bucket", call("sum", colVersionKey) + " AS _wh_keys"}, groupBy: []string{colBucket}}
	}))
}

// AntiJoinByID names the IDs that the sides do not hold equally often and in the same versions. It reads no other
// compared column but the time. Unless buckets is nil, it keeps to those.
func (p *Plan) AntiJoinByID(scope Scope, buckets []uint16) Query[Difference] {
	b := p.begin(recon.TaskAntiJoin, "")
	var among string
	if buckets != nil {
		among = colBucket + " IN " + b.table(Table{Buckets: buckets})
	}
	return readAntiJoin(b.bothSides(scope, queries.AntiJoin, func(recon.Side) selectSpec {
		return selectSpec{columns: []string{colKey, colVersionKey + " AS _wh_placed"}, where: []string{among}}
	}))
}

// AntiJoinByVersion is AntiJoinCurrent by ID and version, for a side with a history against one with a row for each ID.
func (p *Plan) AntiJoinByVersion(scope Scope, history recon.Side, repeated []uint64) Query[Difference] {
	b, grid := p.begin(recon.TaskAntiJoin, ""), scope.View.Grid
	read := func(side recon.Side, more ...string) string {
		_, currency := p.ledgerMoney(side)
		slot := fmt.Sprintf("CAST(%s + toUInt64(%s) * %s + %s AS UInt64) AS _wh_slot", colKey, b.hour(side, grid), goldenRatio, currency)
		return b.read(side, selectSpec{columns: append([]string{slot, colOrder}, more...), where: append(b.scope(side, scope), colKeyed)})
	}
	money, _ := p.ledgerMoney(history)
	s := b.done(over(money.fit(queries.AntiJoinVersions),
		[2]string{"history", read(history, b.stateColumns(history, grid, repeated)...)}, [2]string{"latest", read(history.Other())}))
	var settled uint8
	var key uint64
	var c supersededColumns
	return scanInto(s, func() (Difference, error) {
		if settled == 0 {
			return Difference{Key: key, Hour: recon.Hour(c.hour)}, nil
		}
		sums, err := c.decode(history, money)
		return Difference{Hour: sums.Hour, EarlierAt: history, Superseded: &sums}, err
	}, &settled, &key, &c.hour, &c.currencyKey, &c.rows, &c.fingerprint, &c.amount)
}
