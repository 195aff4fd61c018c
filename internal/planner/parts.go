package planner

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// ValuePart is one value of a split plan in some hours of a view. Parts may overlap.
type ValuePart struct {
	// Index comes back with each of the part's rows.
	Index int
	Value string
	Hours []recon.Hour
	// Bins and Selections are only for CountByBinInParts.
	Bins       recon.Bins
	Selections []recon.Selection
}

// InPart is a row of an answer for one part.
type InPart[T any] struct {
	Index int
	Row   T
}

// partsQuery is a SELECT on one side whose rows are joined to the parts that hold them.
// It serves the figures that do not add up across hours, in one scan however many parts there are.
type partsQuery struct {
	*builder
	scope Scope
	// list has a row for each hour of each part: its index, the hour, the value and any further texts.
	list Table
}

// partIndex is the column of the list that numbers the parts.
const partIndex = "c0"

func (p *Plan) beginParts(task recon.Task, side recon.Side, scope Scope, parts []ValuePart, more ...func(ValuePart, layout) int64) *partsQuery {
	q := &partsQuery{builder: p.begin(task, side), scope: scope, list: Table{Texts: make([][]string, 1+len(more))}}
	for _, part := range parts {
		for _, text := range recon.UnspelledTexts(part.Value) {
			for _, hour := range part.Hours {
				q.list.Keys, q.list.Hours = append(q.list.Keys, uint64(part.Index)), append(q.list.Hours, int32(hour))
				q.list.Texts[0] = append(q.list.Texts[0], text)
				for i, number := range more {
					q.list.Texts[1+i] = append(q.list.Texts[1+i], strconv.FormatInt(number(part, q.layout), 10))
				}
			}
		}
		q.scope.Hours = append(q.scope.Hours, part.Hours...)
	}
	slices.Sort(q.scope.Hours)
	q.scope.Hours = slices.Compact(q.scope.Hours)
	return q
}

// joined returns what follows FROM. A grouped r is grouped by value and hour too.
func (q *partsQuery) joined(r selectSpec, grouped bool) string {
	side := q.query.Side
	r.columns = append(r.columns, asString(textOf(q.plan.split))+" AS "+colValue, q.hour(side, q.scope.View.Grid)+" AS _wh_hour")
	r.where = append(q.builder.scope(side, q.scope), r.where...)
	if grouped {
		r.groupBy = append(r.groupBy, colValue, "_wh_hour")
	}
	return fmt.Sprintf("(\n%s\n) AS side\nALL INNER JOIN %s AS parts ON side.%s = parts.c2 AND side._wh_hour = parts.c1", q.read(side, r), q.table(q.list), colValue)
}

// inParts selects a part's index and then a result's columns.
func inParts[T any](q *partsQuery, res result[T], rest string) Query[InPart[T]] {
	var index uint64
	all := newResult(append([]field{{partIndex, &index}}, res.fields...), func() (InPart[T], error) {
		row, err := res.decode()
		return InPart[T]{int(index), row}, err
	})
	return all.query(q.done("SELECT " + all.list() + "\nFROM " + rest))
}

// DelayInParts is Delay for each part, without the latest time.
func (p *Plan) DelayInParts(side recon.Side, view *recon.View, parts []ValuePart) Query[InPart[*recon.Delay]] {
	q := p.beginParts(recon.TaskDelay, side, Scope{View: view}, parts)
	delay, perSecond := p.side(side).delay()
	res := delayResult("quantilesBFloat16Merge"+delayLevels+"(_wh_delays)", "max(_wh_longest)", perSecond)
	return inParts(q, res, q.joined(selectSpec{
		columns: []string{"quantilesBFloat16State" + delayLevels + "(" + delay + ") AS _wh_delays", call("max", delay) + " AS _wh_longest"},
		where:   []string{colRecorded + " != 0"},
	}, true)+"\nGROUP BY "+partIndex)
}

// CountIDsInParts counts each part's distinct IDs in a slice of them.
func (p *Plan) CountIDsInParts(side recon.Side, scope Scope, parts []ValuePart) Query[InPart[uint64]] {
	q := p.beginParts(recon.TaskRepeats, side, scope, parts)
	var ids uint64
	return inParts(q, newResult([]field{{call("uniqExact", colKey), &ids}}, copyOf(&ids)),
		q.joined(selectSpec{columns: []string{colKey}, where: []string{colKeyed}}, false)+"\nGROUP BY "+partIndex)
}

// CountByStatusInParts is CountByStatus for each part.
func (p *Plan) CountByStatusInParts(scope Scope, parts []ValuePart, oneRowEach bool, limit int) Query[InPart[Entry[string, uint64]]] {
	const side = recon.Sender
	q := p.beginParts(recon.TaskEvidence, side, scope, parts)
	status := textOf(recon.Status)
	from := q.joined(selectSpec{columns: []string{colKey, status + " AS _wh_state", p.side(side).statusRank() + " AS _wh_rank"}, where: []string{colKeyed}}, false)
	current := "_wh_state"
	if !oneRowEach {
		current = "_wh_current"
		from = fmt.Sprintf("(SELECT %s, argMax(_wh_state, _wh_rank) AS %s FROM %s\nGROUP BY %[1]s, %[4]s)", partIndex, current, from, colKey)
	}
	var e Entry[string, uint64]
	return inParts(q, newResult([]field{{current, &e.Key}, {"count()", &e.Value}}, copyOf(&e)),
		fmt.Sprintf("%s\nGROUP BY %s, %s\nLIMIT %d BY %[2]s", from, partIndex, current, limit+1))
}

// UnmappedInParts is Unmapped for each part.
func (p *Plan) UnmappedInParts(side recon.Side, view *recon.View, parts []ValuePart) Query[InPart[UnmappedStatus]] {
	q := p.beginParts(recon.TaskUnmapped, side, Scope{View: view}, parts)
	var u UnmappedStatus
	const ofPart = " OVER (PARTITION BY " + partIndex + ")"
	res := newResult([]field{{"_wh_word", &u.Status}, {"_wh_sum", &u.Rows}, {"toUInt64(sum(_wh_sum)" + ofPart + ")", &u.AllRows}, {"count()" + ofPart, &u.AllValues}}, copyOf(&u))
	return inParts(q, res, fmt.Sprintf("(SELECT %s, _wh_word, sum(_wh_rows) AS _wh_sum FROM %s\nGROUP BY %[1]s, _wh_word)\nORDER BY _wh_sum DESC, _wh_word\nLIMIT %[3]d BY %[1]s",
		partIndex, q.joined(unmappedWords(), true), recon.UnmappedListed))
}

// BinCount is the sender's rows in one bin: those of a segment or, where that is empty, all.
type BinCount struct {
	Bin     recon.Bin
	Segment report.Segment
	Rows    uint64
}

// SegmentIn names one of a part's selections as CountByBinInParts does.
func (p *Plan) SegmentIn(value string, selection recon.Selection) report.Segment {
	texts := selection.Describe()
	texts[p.split] = value
	return report.SegmentOf(texts)
}

// CountByBinInParts is CountByBin for each part, in its own bins.
func (p *Plan) CountByBinInParts(view *recon.View, parts []ValuePart) Query[InPart[BinCount]] {
	ticksAt := func(t time.Time, l layout) int64 { return t.Unix() * int64(time.Second/l.Occurred) }
	q := p.beginParts(recon.TaskEvidence, recon.Sender, Scope{View: view}, parts,
		func(part ValuePart, l layout) int64 { return ticksAt(part.Bins.Start, l) },
		func(part ValuePart, l layout) int64 { return ticksAt(part.Bins.StartOf(part.Bins.Count), l) },
		func(part ValuePart, l layout) int64 { return int64(part.Bins.Step / l.Occurred) })
	var segments []report.Segment
	for _, part := range parts {
		for _, selection := range part.Selections {
			segments = append(segments, p.SegmentIn(part.Value, selection))
		}
	}
	wanted := newSegmentList(segments)
	inner, outer := []string{colOccurred}, []string{partIndex, "toInt32(intDiv(" + colOccurred + " - toInt64(c3), toInt64(c5))) AS _wh_bin"}
	for i, dimension := range wanted.dimensions {
		name := fmt.Sprintf("_wh_text_%d", i)
		inner, outer = append(inner, textOf(dimension)+" AS "+name), append(outer, name)
	}
	var bin int32
	var shape, rows uint64
	texts, textFields := repeatedFields[string](wanted.texts())
	keys := append([]field{{"_wh_bin", &bin}, {"_wh_shape", &shape}}, textFields...)
	res := newResult(append(keys, field{"count()", &rows}), func() (BinCount, error) {
		return BinCount{recon.Bin(bin), wanted.segment(shape, texts), rows}, nil
	})
	return inParts(q, res, fmt.Sprintf("(SELECT %s FROM %s\nWHERE %s >= toInt64(c3) AND %[3]s < toInt64(c4))\n%sGROUP BY %s, %s",
		strings.Join(outer, ", "), q.joined(selectSpec{columns: inner}, false), colOccurred, q.byShape(wanted), partIndex, strings.Join(res.columns()[:len(keys)], ", ")))
}

// ReceiverPeriods gives the receiver's first and last time for each value and hour of a grid.
func (p *Plan) ReceiverPeriods(grid recon.Grid) Query[Entry[recon.Segment, recon.Period]] {
	const side = recon.Receiver
	b := p.begin(recon.TaskEvidence, side)
	var first, last int64
	res, r := bySegment(b, grid, recon.Roles{p.split}, []field{{call("min", colOccurred), &first}, {call("max", colOccurred), &last}},
		func() recon.Period { return b.layout.period(first, last) })
	r.where, r.unmerged = []string{b.during(side, grid.Window)}, true
	return res.from(b, r)
}

// CountNullTimesByValue is CountNullTimes for each value.
func (p *Plan) CountNullTimesByValue(side recon.Side) Query[Entry[string, uint64]] {
	b := p.begin(recon.TaskNullTimes, side)
	var e Entry[string, uint64]
	return newResult([]field{{textOf(p.split), &e.Key}, {"count()", &e.Value}}, copyOf(&e)).
		from(b, selectSpec{where: []string{b.hasNullTime(side)}, groupBy: []string{textOf(p.split)}})
}
