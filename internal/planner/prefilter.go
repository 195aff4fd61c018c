package planner

import (
	"whrecon/internal/recon"
	"whrecon/queries"
)

// PrefilterBuckets is how many buckets the prefilter has. With a 16-bit key the server
// indexes an array that fits the CPU's cache, where the anti-join fills a hash table.
const PrefilterBuckets = 1 << 16

const colBucket = "toUInt16(" + colKey + ")"

// DifferingBuckets names the buckets in which the sides' IDs differ. It reads no compared
// column but the ID and the time.
func (p *Plan) DifferingBuckets(scope Scope) Query[uint64] {
	b := p.begin(recon.TaskPrefilter, "")
	return scalar[uint64](b.bothSides(scope, queries.Prefilter, func(recon.Side) selectSpec {
		return selectSpec{columns: []string{colBucket + " AS _wh_bucket", call("sum", colKey) + " AS _wh_keys"}, groupBy: []string{colBucket}}
	}))
}

// AntiJoinByID names the IDs that the sides do not hold equally often and in the same versions. It reads no other
// compared column but the time. Unless buckets is nil, it keeps to those of the prefilter.
func (p *Plan) AntiJoinByID(scope Scope, buckets []uint64) Query[Difference] {
	b := p.begin(recon.TaskAntiJoin, "")
	var among string
	if buckets != nil {
		among = call("toUInt64", colBucket) + " IN " + b.table(Table{Keys: buckets})
	}
	return readAntiJoin(b.bothSides(scope, queries.AntiJoin, func(recon.Side) selectSpec {
		return selectSpec{columns: []string{colKey, colVersionKey + " AS _wh_placed"}, where: []string{among}}
	}))
}
