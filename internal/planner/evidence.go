package planner

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"whrecon/internal/recon"
	"whrecon/queries"
)

// CountBySegment counts the sender's rows in each segment. With values, it counts only
// those of the one dimension. It returns at most limit + 1 rows.
func (p *Plan) CountBySegment(scope Scope, dimensions recon.Roles, values []string, limit uint64) Query[Entry[recon.Segment, uint64]] {
	const side = recon.Sender
	b := p.begin(recon.TaskEvidence, side)
	var rows uint64
	res, r := bySegment(b, scope.View.Grid, dimensions, []field{{"count()", &rows}}, func() uint64 { return rows })
	r.where, r.limit = b.scope(side, scope), limit+1
	if values != nil {
		r.where = append(r.where, textOf(dimensions[0])+" IN "+b.table(Table{Texts: [][]string{values}}))
	}
	return res.from(b, r)
}

// CountByBin counts the sender's rows in each bin.
// A bin has the count of all rows, and then that of each selection.
func (p *Plan) CountByBin(view *recon.View, bins recon.Bins, selections []recon.Selection) Query[Entry[recon.Bin, []uint64]] {
	const side = recon.Sender
	b := p.begin(recon.TaskEvidence, side)
	unit := b.layout.Occurred
	bin := fmt.Sprintf("toInt32(intDiv(%s - %s, %d))", colOccurred, b.ticks(bins.Start, unit), bins.Step/unit)
	counts := []string{"count()"}
	for _, selection := range selections {
		var conditions []string
		for _, dimension := range selection.Dimensions {
			conditions = append(conditions, textOf(dimension)+" IN "+b.table(Table{Texts: [][]string{{selection.Values.Get(dimension)}}}))
		}
		counts = append(counts, call("countIf", strings.Join(conditions, " AND ")))
	}
	span := recon.Window{Start: bins.Start, End: bins.StartOf(bins.Count)}
	var number int32
	var rows []uint64
	return newResult([]field{{bin, &number}, {"[" + strings.Join(counts, ", ") + "]", &rows}}, func() (Entry[recon.Bin, []uint64], error) {
		return Entry[recon.Bin, []uint64]{recon.Bin(number), slices.Clone(rows)}, nil
	}).from(b, selectSpec{
		where:   append(b.scope(side, Scope{View: view}), b.during(side, span)),
		groupBy: []string{bin},
	})
}

// HasReceiverRow gives a 1 if the receiver has any row in a span, and otherwise no row.
func (p *Plan) HasReceiverRow(view *recon.View, start time.Time, length time.Duration) Query[uint64] {
	const side = recon.Receiver
	b := p.begin(recon.TaskEvidence, side)
	return scalar[uint64](b.done(b.read(side, selectSpec{
		columns: []string{"toUInt64(1)"},
		where:   []string{b.during(side, recon.Window{Start: start, End: start.Add(length)}), b.selected(view)},
		limit:   1, unmerged: true,
	})))
}

// CountByStatus counts the sender's events by the status of their last row in the
// view. Where each has one row, there is no need to group them. It returns at
// most limit + 1 rows.
func (p *Plan) CountByStatus(scope Scope, oneRowEach bool, limit int64) Query[Entry[string, uint64]] {
	const side = recon.Sender
	b, s := p.begin(recon.TaskEvidence, side), p.side(side)
	status, where := textOf(recon.Status), append(b.scope(side, scope), colKeyed)
	var e Entry[string, uint64]
	if oneRowEach {
		return newResult([]field{{status, &e.Key}, {"count()", &e.Value}}, copyOf(&e)).from(b, selectSpec{where: where, groupBy: []string{status}, limit: uint64(limit) + 1})
	}
	b.query.Params = append(b.query.Params, Param{Name: "most", Number: limit + 1})
	return scanInto(b.done(over(queries.CurrentStatuses, [2]string{"side", b.read(side, selectSpec{
		columns: []string{call("argMax", status, s.statusRank()) + " AS _wh_current"}, where: where, groupBy: []string{colKey},
	})})), copyOf(&e), &e.Key, &e.Value)
}

// statusRank is highest for the row that has an event's current status.
func (s *projection) statusRank() string {
	if s.has(recon.StatusVersion) {
		return s.rank()
	}
	return colRecorded
}
