package planner

import (
	"fmt"
	"math"
	"strings"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/timeset"
)

// Scope is the part of a view that a query reads.
type Scope struct {
	View *recon.View
	// Hours are sorted; nil means all of the view's.
	Hours []recon.Hour
	// Segments, if Dimensions is not empty, narrow the hours further.
	Dimensions recon.Roles
	Segments   []recon.Segment
	// Slice narrows to a share of the IDs.
	Slice Slice
}

// Slice is one of Of equal shares of the IDs. The zero value is all of them.
// It goes by the ID's hash: a range of IDs would scan a time-ordered table whole.
type Slice struct{ Index, Of uint64 }

// maxSpans bounds the parameters of a query on many scattered hours.
const maxSpans = 32

func (b *builder) scope(side recon.Side, scope Scope) []string {
	grid := scope.View.Grid
	spans := []recon.Window{grid.Window}
	if scope.Hours != nil {
		spans = grid.Spans(scope.Hours)
	}
	var conditions []string
	if len(spans) > maxSpans {
		spans = []recon.Window{{Start: spans[0].Start, End: spans[len(spans)-1].End}}
		hours := Table{}
		for _, hour := range scope.Hours {
			hours.Hours = append(hours.Hours, int32(hour))
		}
		conditions = append(conditions, b.inTimes(b.hour(side, grid)+" IN "+b.table(hours), timeset.OfWindows(grid.Spans(scope.Hours)...)))
	}
	conditions = append([]string{b.during(side, spans...), b.selected(scope.View)}, conditions...)
	conditions = append(conditions, b.cutoff(side, scope.View))
	if len(scope.Dimensions) > 0 {
		conditions = append(conditions, b.inSegments(side, scope))
	}
	return append(conditions, scope.Slice.conditions()...)
}

func (s Slice) conditions() []string {
	if s.Of <= 1 {
		return nil
	}
	// The low bits choose the bucket in which IDs are counted.
	return []string{fmt.Sprintf("%s %% %d = %d", upperHalf(colKey), s.Of, s.Index)}
}

// Holds reports whether the ID with a key is in the slice.
func (s Slice) Holds(key uint64) bool { return s.Of <= 1 || key>>32%s.Of == s.Index }

func (b *builder) inSegments(side recon.Side, scope Scope) string {
	table := Table{Texts: make([][]string, len(scope.Dimensions))}
	for _, segment := range scope.Segments {
		table.Hours = append(table.Hours, int32(segment.Hour))
		for i, dimension := range scope.Dimensions {
			table.Texts[i] = append(table.Texts[i], segment.Values.Get(dimension))
		}
	}
	return "(" + strings.Join(b.segmentKeys(side, scope.View.Grid, scope.Dimensions), ", ") + ") IN " + b.table(table)
}

func (b *builder) segmentKeys(side recon.Side, grid recon.Grid, dimensions recon.Roles) []string {
	keys := []string{b.hour(side, grid)}
	for _, dimension := range dimensions {
		keys = append(keys, textOf(dimension))
	}
	return keys
}

// bySegment names each segment and then counts in it. One number makes a key
// that is twice as fast to group by as the texts.
func bySegment[V any](b *builder, grid recon.Grid, dimensions recon.Roles, counts []field, value func() V) (result[Entry[recon.Segment, V]], selectSpec) {
	var number int32
	texts := make([]string, len(dimensions))
	hour := b.wideHour(colOccurred, b.query.Side, grid)
	names, key := []field{{call("toInt32", call("any", hour)), &number}}, []string{hour}
	for i, dimension := range dimensions {
		names, key = append(names, field{call("any", textOf(dimension)), &texts[i]}), append(key, hashOf(dimension))
	}
	return newResult(append(names, counts...), func() (Entry[recon.Segment, V], error) {
		segment := recon.Segment{Hour: recon.Hour(number), Values: recon.NewValues(dimensions, texts...)}
		return Entry[recon.Segment, V]{segment, value()}, nil
	}), selectSpec{groupBy: []string{call("cityHash64", key...)}}
}

// during selects the rows of some spans.
func (b *builder) during(side recon.Side, spans ...recon.Window) string {
	return b.inTimes(b.plan.side(side).onTime(b.inSpans(side, spans)), timeset.OfWindows(spans...))
}

// inSpans compares the bare time column, so that the table's index can be used.
func (b *builder) inSpans(side recon.Side, spans []recon.Window) string {
	v := b.plan.side(side).value(recon.OccurredAt)
	conditions := make([]string, len(spans))
	for i, span := range spans {
		conditions[i] = fmt.Sprintf("%s >= %s AND %s < %s", v.sql, b.instant(v, span.Start), v.sql, b.instant(v, span.End))
	}
	return anyOf(conditions)
}

// instant spells t in v's own type, so that no row has to be converted.
func (b *builder) instant(v value, t time.Time) string {
	seconds := b.number(min(max(t.Unix(), 0), math.MaxUint32))
	if v.wide() {
		return fmt.Sprintf("toDateTime64(%s, %d, 'UTC')", seconds, v.scale)
	}
	return fmt.Sprintf("toDateTime(%s, 'UTC')", seconds)
}

// hasNullTime selects the rows with no occurred_at: NULL, or the 0 that a column
// which cannot be NULL gets instead.
func (b *builder) hasNullTime(side recon.Side) string {
	s := b.plan.side(side)
	v := s.value(recon.OccurredAt)
	zero := v.sql + " = " + b.instant(v, time.Unix(0, 0))
	if v.nullable {
		zero = anyOf([]string{call("isNull", v.sql), zero})
	}
	return b.inTimes(s.onTime(zero), timeset.Of(timeset.Span{From: timeset.First, To: 1}))
}

// hour numbers hours from the grid's origin; toStartOfHour would follow the column's zone.
func (b *builder) hour(side recon.Side, grid recon.Grid) string {
	return b.hourOf(colOccurred, side, grid)
}

func (b *builder) hourOf(occurred string, side recon.Side, grid recon.Grid) string {
	return call("toInt32", b.wideHour(occurred, side, grid))
}

func (b *builder) wideHour(occurred string, side recon.Side, grid recon.Grid) string {
	unit := b.plan.side(side).layout.Occurred
	// The server divides by multiplying only when both numbers are signed.
	return fmt.Sprintf("intDiv(%s - %s, toInt64(%d))", occurred, b.ticks(grid.Origin, unit), time.Hour/unit)
}

func (b *builder) ticks(t time.Time, unit time.Duration) string {
	return b.number(t.Unix()*int64(time.Second/unit) + int64(t.Nanosecond())/int64(unit))
}

// selected applies --only; it is empty when there is nothing to apply.
func (b *builder) selected(view *recon.View) string {
	conditions := make([]string, len(view.Only))
	for i, filter := range view.Only {
		values := make([]string, len(filter.Values))
		for k, value := range filter.Values {
			values[k] = b.text(value)
		}
		conditions[i] = textOf(filter.Dimension) + " IN (" + strings.Join(values, ", ") + ")"
	}
	return strings.Join(conditions, " AND ")
}

// Slices cuts work that needs some bytes into shares that each fit in memory.
func Slices(bytes, memory uint64) []Slice {
	shares := make([]Slice, max(1, (bytes+memory-1)/memory))
	for i := range shares {
		shares[i] = Slice{uint64(i), uint64(len(shares))}
	}
	return shares
}
