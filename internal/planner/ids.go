package planner

import (
	"fmt"
	"slices"

	"whrecon/internal/recon"
	"whrecon/queries"
)

// buckets splits IDs into arrays that fit the CPU's cache.
const buckets = 1024

// bucketOfKey has 32 bits, since with a narrower key the server would merge the buckets on one thread.
var bucketOfKey = fmt.Sprintf("toUInt32(bitAnd(%s, %d))", colKey, buckets-1)

func (b *builder) bucketed(side recon.Side, scope Scope, fixed recon.SQL, columns ...string) Statement {
	return b.done(over(fixed, [2]string{"side", b.read(side, selectSpec{
		columns: columns,
		where:   append(b.scope(side, scope), colKeyed),
		groupBy: []string{bucketOfKey},
	})}))
}

// IDCounts counts some rows and their distinct IDs.
type IDCounts struct{ Rows, IDs uint64 }

// KeyKind says what a hash stands for.
type KeyKind string

// The hashes of IDs, and of IDs with their versions.
const (
	OfIDs      KeyKind = colKey
	OfVersions KeyKind = colVersionKey
)

// DistinctKeys is the cheap proof that no key has two rows.
func (p *Plan) DistinctKeys(side recon.Side, scope Scope, keys KeyKind) Query[IDCounts] {
	s := p.begin(recon.TaskRepeats, side).bucketed(side, scope, queries.DistinctKeys, call("groupArray", string(keys))+" AS _wh_keys")
	var c IDCounts
	return scanInto(s, copyOf(&c), &c.Rows, &c.IDs)
}

// Repeat is the counts of one bucket of IDs or, where Rows is 0, the key of a repeated ID.
type Repeat struct {
	IDCounts
	Key uint64
}

// Repeats counts IDs exactly and names those that must be judged even where the
// sides hold the same rows: a repeated version or, where no shared version
// orders an event's rows, any second row.
func (p *Plan) Repeats(side recon.Side, scope Scope) Query[Repeat] {
	version := colVersion
	if side == recon.Receiver && !p.Rules.Compared.Has(recon.StatusVersion) {
		version = "toUInt64(0)"
	}
	s := p.begin(recon.TaskRepeats, side).bucketed(side, scope, queries.Repeats,
		call("groupArray", colKey)+" AS _wh_keys", call("groupArray", colCheck)+" AS _wh_checks", call("groupArray", version)+" AS _wh_versions")
	var r Repeat
	return scanInto(s, copyOf(&r), &r.Rows, &r.IDs, &r.Key)
}

// AmbiguousHistories names the sender's IDs whose earlier rows the anti-join must not set aside unseen.
// An updated-at time that the receiver does not share orders an ID's rows, but does not make them one event.
func (p *Plan) AmbiguousHistories(scope Scope) (q Query[uint64], needed bool) {
	if p.Rules.Compared.Has(recon.StatusVersion) || p.sides.Sender.layout.Version != recon.TimeVersion {
		return q, false
	}
	return scalar[uint64](p.begin(recon.TaskRepeats, recon.Sender).bucketed(recon.Sender, scope, queries.AmbiguousHistories,
		call("groupArray", colKey)+" AS _wh_keys", call("groupArray", hashOf(recon.Status))+" AS _wh_statuses",
		call("groupArray", hashOf(recon.ClickID))+" AS _wh_clicks")), true
}

func (b *builder) bothSides(scope Scope, fixed recon.SQL, of func(recon.Side) selectSpec) Statement {
	var names [2][2]string
	for i, side := range recon.BothSides {
		r := of(side)
		r.where = slices.Concat(b.scope(side, scope), r.where, []string{colKeyed})
		names[i] = [2]string{string(side), b.read(side, r)}
	}
	return b.done(over(fixed, names[:]...))
}

// AntiJoin is rung 5 on one slice of the narrowed segments.
func (p *Plan) AntiJoin(scope Scope) Query[Difference] {
	b := p.begin(recon.TaskAntiJoin, "")
	return readAntiJoin(b.bothSides(scope, queries.AntiJoin, func(side recon.Side) selectSpec {
		return selectSpec{columns: []string{colKey, b.placed(side, scope.View.Grid) + " AS _wh_placed"}}
	}))
}

// placed is a row's hash with its hour in it.
func (b *builder) placed(side recon.Side, grid recon.Grid) string {
	if b.plan.Rules.Compared.Has(recon.OccurredAt) {
		return colHash
	}
	return call("cityHash64", colHash, b.hour(side, grid))
}

// AntiJoinCurrent is rung 5 where earlier versions on one side are no
// difference. It always names the repeated keys.
func (p *Plan) AntiJoinCurrent(scope Scope, repeated []uint64) Query[Difference] {
	b := p.begin(recon.TaskAntiJoin, "")
	sums, _ := p.ledgerMoney(recon.Sender)
	return readAntiJoinCurrent(sums, b.bothSides(scope, sums.fit(queries.AntiJoinCurrent), func(side recon.Side) selectSpec {
		return selectSpec{columns: append(b.stateColumns(side, scope.View.Grid, repeated), p.side(side).rank()+" AS _wh_rank")}
	}))
}

// stateColumns are what a join of current states needs of a row, to name its ID or to sum it as an earlier version.
func (b *builder) stateColumns(side recon.Side, grid recon.Grid, repeated []uint64) []string {
	money, currency := b.plan.ledgerMoney(side)
	isRepeated := "toUInt8(0)"
	if len(repeated) > 0 {
		// CAST drops a LowCardinality, on which the old analyzer's UNION trips.
		isRepeated = fmt.Sprintf("CAST(%s IN %s AS UInt8)", colKey, b.table(Table{Keys: repeated}))
	}
	return []string{
		colKey, b.hour(side, grid) + " AS _wh_hour", colHash,
		money.ofRow() + " AS _wh_money", currency + " AS _wh_currency_key", isRepeated + " AS _wh_repeated",
	}
}

// rank orders a side's versions as unsigned numbers.
func (s *projection) rank() string {
	if s.layout.Version == recon.UnsignedVersion {
		return colVersion
	}
	return fmt.Sprintf("bitXor(%s, %d)", colVersion, uint64(1)<<63)
}
