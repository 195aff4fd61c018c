package planner

import (
	"fmt"
	"slices"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/queries"
)

// Schema returns what is known of a side's table.
func (p *Plan) Schema(side recon.Side) Schema { return p.side(side).schema }

// CheckLog refuses a delivery log whose types cannot serve its roles.
func CheckLog(conf config.Side, schema Schema) error {
	_, err := newProjection(recon.DeliveryLog, recon.LogRoles, conf, schema)
	return err
}

// Literal quotes text for a line of config that is proposed.
func Literal(text string) recon.SQL { return recon.SQL(quoteText(text)) }

// Estimate asks the indexes how many rows s would read, and reads none.
// It gives a count for each table that is a local MergeTree.
func Estimate(s Statement) Query[uint64] {
	s = s.withoutNeeds()
	s.SQL = "EXPLAIN ESTIMATE " + s.SQL
	var database, table string
	var parts, rows, marks uint64
	return scanInto(s, copyOf(&rows), &database, &table, &parts, &rows, &marks)
}

// SampleCounts sums up some rows.
type SampleCounts struct {
	// Unkeyed counts those of the Rows that have no ID.
	Rows, Unkeyed uint64
	// Latest is their last occurred_at, in seconds.
	Latest uint64
}

// SampleStats sums up at most limit rows of some spans, so that it ends early on a large table.
func (p *Plan) SampleStats(side recon.Side, spans []recon.Window, limit uint64) Query[SampleCounts] {
	b := p.begin(report.TaskSample, side)
	return b.sampleStats(side, b.during(side, spans...), limit)
}

// SampleNullTimes is SampleStats for the rows that have no time.
func (p *Plan) SampleNullTimes(side recon.Side, limit uint64) Query[SampleCounts] {
	b := p.begin(report.TaskSample, side)
	return b.sampleStats(side, b.hasNullTime(side), limit)
}

func (b *builder) sampleStats(side recon.Side, when string, limit uint64) Query[SampleCounts] {
	s := b.done(over(queries.SampleStats, [2]string{"side", b.read(side, selectSpec{
		columns: []string{coarsen(colOccurred, b.layout.Occurred, time.Second) + " AS _wh_second", colKeyed + " AS _wh_identified"},
		where:   []string{when}, limit: limit, unmerged: true, part: Need{Portion: LastRows, Rows: limit},
	})}))
	var c SampleCounts
	return scanInto(s, copyOf(&c), &c.Rows, &c.Unkeyed, &c.Latest)
}

// Scan reads the time of every row in a span. It is only ever estimated.
func (p *Plan) Scan(side recon.Side, span recon.Window) Statement {
	b := p.begin(report.TaskSample, side)
	return b.done(b.read(side, selectSpec{columns: []string{colOccurred, colKey}, where: []string{b.during(side, span)}, unmerged: true}))
}

// looseKey hashes an ID without its letter case, dashes, leading zeros and the space around it.
func (s *projection) looseKey() string {
	var parts []string
	for _, v := range s.values[recon.EventID] {
		parts = append(parts, fmt.Sprintf(`trim(LEADING '0' FROM replaceAll(lower(trim(BOTH ' \t\r\n' FROM %s)), '-', ''))`, canonical(v, v).text))
	}
	return call("cityHash64", parts...)
}

// SampleRows takes the rows with the smallest loose keys: a fair share of the spans, with all of each event's rows.
func (p *Plan) SampleRows(side recon.Side, spans []recon.Window, limit uint64) Query[EventRow] {
	b, loose := p.begin(report.TaskSample, side), p.side(side).looseKey()
	return b.rows(loose, "1").from(b, selectSpec{
		where: []string{b.during(side, spans...), colKeyed}, orderBy: []string{loose}, limit: limit,
	})
}

// KeysByStatus gives the loose keys of a few rows of each stored status, however rare it is.
func (p *Plan) KeysByStatus(side recon.Side, spans []recon.Window) Query[uint64] {
	const each, statuses = 50, 40
	b, s := p.begin(report.TaskSample, side), p.side(side)
	status := canonical(s.value(recon.Status), s.value(recon.Status)).text
	return scalar[uint64](b.done(b.read(side, selectSpec{
		columns: []string{fmt.Sprintf("arrayJoin(groupArraySample(%d, 1)(%s))", each, s.looseKey())},
		where:   []string{b.during(side, spans...), colKeyed}, groupBy: []string{status}, limit: each * statuses,
	})))
}

// RowsByLooseKey finds a side's rows of some loose keys.
// Each row's Extra has the text of each of columns.
func (p *Plan) RowsByLooseKey(side recon.Side, spans []recon.Window, keys []uint64, limit uint64, columns ...string) Query[EventRow] {
	b, loose := p.begin(report.TaskSample, side), p.side(side).looseKey()
	extra := make([]string, len(columns))
	for i, name := range columns {
		extra[i] = fmt.Sprintf("%s AS %sown_%d", columnText(name), aliasPrefix, i)
	}
	when := b.during(side, spans...)
	wanted := b.matching(loose+" IN "+b.table(Table{Keys: keys}), Match{Role: recon.EventID, Hashes: keys, Hash: looseHash})
	return b.rows(loose, "1", extra...).from(b, selectSpec{where: []string{when, colKeyed, wanted}, limit: limit})
}

func columnText(name string) string { return fmt.Sprintf("ifNull(toString(%s), '')", Identifier(name)) }

// CountKeysByColumn counts, for each of some columns, how many of some TextKeys it holds.
func (p *Plan) CountKeysByColumn(side recon.Side, spans []recon.Window, columns []string, textKeys []uint64) Query[[]uint64] {
	b := p.begin(report.TaskSample, side)
	counts, keys := make([]string, len(columns)), b.table(Table{Keys: textKeys})
	for i, name := range columns {
		counts[i] = fmt.Sprintf("uniqExactIf(%[1]s, %[1]s IN %s)", call("cityHash64", columnText(name)), keys)
	}
	found, fields := repeatedFields[uint64](counts)
	return newResult(fields, func() ([]uint64, error) {
		return slices.Clone(found), nil
	}).from(b, selectSpec{where: []string{b.during(side, spans...)}, unmerged: true})
}

// CountAttemptsInSpans counts the delivery log's rows for some TextKeys. It reads every role, to prove the right to.
func (p *Plan) CountAttemptsInSpans(spans []recon.Window, textKeys []uint64) Query[uint64] {
	const side = recon.DeliveryLog
	b := p.begin(report.TaskSample, side)
	return scalar[uint64](b.done(b.read(side, selectSpec{
		columns: []string{fmt.Sprintf("countIf(NOT ignore(%s))", b.attempts().list())},
		where:   []string{b.during(side, spans...), colTextKey + " IN " + b.table(Table{Keys: textKeys})},
	})))
}
