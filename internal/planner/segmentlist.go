package planner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// segmentList is some segments as one external table, though they differ in their dimensions.
// A row has the segment's shape, with a bit for each dimension that it has, and then a text for every dimension.
type segmentList struct {
	dimensions recon.Roles
	table      Table
}

// DimensionsOf lists the dimensions that any of some segments has.
func DimensionsOf(segments []report.Segment) recon.Roles {
	used := map[recon.Role]string{}
	for _, segment := range segments {
		maps.Copy(used, segment.Values())
	}
	return recon.RolesIn(used)
}

func newSegmentList(segments []report.Segment) segmentList {
	l := segmentList{dimensions: DimensionsOf(segments)}
	l.table.Texts = make([][]string, len(l.dimensions))
	for _, segment := range segments {
		l.add(segment.Values(), 0, nil)
	}
	return l
}

// add completes a row from its first texts, once for each way in which the others may be stored.
func (l *segmentList) add(values map[recon.Role]string, shape uint64, texts []string) {
	next := len(texts)
	if next == len(l.dimensions) {
		l.table.Keys = append(l.table.Keys, shape)
		for i, text := range texts {
			l.table.Texts[i] = append(l.table.Texts[i], text)
		}
		return
	}
	spelled, has := values[l.dimensions[next]]
	if has {
		shape |= 1 << next
	}
	for _, text := range recon.UnspelledTexts(spelled) {
		l.add(values, shape, append(texts, text))
	}
}

// shapes spells each shape once, beginning with that of all events.
func (l *segmentList) shapes() (sql []string) {
	shapes := append([]uint64{0}, l.table.Keys...)
	slices.Sort(shapes)
	for _, shape := range slices.Compact(shapes) {
		sql = append(sql, fmt.Sprintf("toUInt64(%d)", shape))
	}
	return sql
}

// texts spells each dimension's text where a row's shape has it.
func (l *segmentList) texts() []string {
	texts := make([]string, len(l.dimensions))
	for i := range texts {
		texts[i] = fmt.Sprintf("if(bitTest(_wh_shape, %d), _wh_text_%[1]d, '')", i)
	}
	return texts
}

// byShape repeats each row once for all events, and once for each listed segment that holds it.
func (b *builder) byShape(l segmentList) string {
	sql := fmt.Sprintf("ARRAY JOIN [%s] AS _wh_shape\n", strings.Join(l.shapes(), ", "))
	if len(l.dimensions) > 0 {
		sql += fmt.Sprintf("WHERE _wh_shape = 0 OR (_wh_shape, %s) IN %s\n", strings.Join(l.texts(), ", "), b.table(l.table))
	}
	return sql
}

// segment reads a row back.
func (l *segmentList) segment(shape uint64, texts []string) report.Segment {
	values := map[recon.Role]string{}
	for i, dimension := range l.dimensions {
		if shape&(1<<i) != 0 {
			values[dimension] = texts[i]
		}
	}
	return report.SegmentOf(values)
}
