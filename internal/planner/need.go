package planner

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/timeset"
)

// Copy describes a side whose table is in PostgreSQL or MySQL. Queries read a copy in the
// local engine, which gets the rows of each query's Needs just before that runs.
type Copy struct {
	Dialect recon.Dialect
	// Filter is the copy's column that says whether a row passes the side's where. It is empty if there is none.
	Filter recon.SQL
	// Columns has the source's columns, each with the roles that read it.
	Columns map[string]recon.Roles
	// KeepsLastState is set when a unique index leaves no room for an event's earlier states.
	KeepsLastState bool
	// WallTime is set when occurred_at has no zone of its own.
	WallTime bool
	// TimeIndexed is false if the table is known to have no index that starts with occurred_at.
	TimeIndexed bool
	Warnings    []string
}

// Need is the rows that one SELECT may read of a copy. Any further rows leave its answer as it is.
type Need struct {
	Side  recon.Side
	Times timeset.Set
	// Unfiltered takes in the rows outside the side's where.
	Unfiltered bool
	// Matches, if there are any, keep to the rows that have one of them.
	Matches []Match
	// Portion, if it is not AllRows, says that a part of the rows gives the same answer.
	Portion Portion
	// Rows goes with LastRows, and Written with WrittenRows and LastWritten.
	Rows    uint64
	Written Written
}

// Portion is some of the rows in a Need's Times.
type Portion int

// The portions.
const (
	AllRows Portion = iota
	// RowCount is no row. Their number goes in the statement's parameter that has IsCount.
	RowCount
	// EndRows are the first and the last, and LastRows the last so many.
	EndRows
	LastRows
	// WrittenRows are those that were written in a span, and LastWritten the last of them.
	WrittenRows
	LastWritten
)

// Written is when rows were written: by occurred_at, or if ByRecorded by the recorded_at of those that have one.
type Written struct {
	Times      timeset.Set
	ByRecorded bool
}

// Match is the rows that have one of some values. Only ClickHouse can compute a query's hashes,
// so the source is asked for the values behind them.
type Match struct {
	// Role is the event ID, a text role or occurred_at. It is empty if any row may match.
	Role recon.Role
	// Texts are the values that are known, and Hashes stand for the others. See Plan.Names.
	Texts  []string
	Hashes []uint64
	// Hash says how the Hashes were made.
	Hash HashName
	// Exact leaves out the other spellings of a value.
	Exact bool
	// LacksID keeps to the rows whose ID is empty, or is a placeholder.
	LacksID bool

	plan *Plan
}

// HashName is one of a projection's hashes.
type HashName string

// looseHash is the hash of projection.looseKey.
const looseHash HashName = "loose"

// Names finds the value behind each of some of the match's hashes, among a side's rows. A time is in seconds.
// It needs no rows: a hash came from a row that was read, so a copy has that row already.
func (m Match) Names(side recon.Side, times timeset.Set, hashes []uint64, unfiltered bool) (q Query[Entry[uint64, string]], ok bool) {
	if !m.plan.CanRead(side) {
		return q, false
	}
	b, s := m.plan.begin(recon.TaskLookUp, side), m.plan.side(side)
	hash, value := string(m.Hash), textOf(m.Role)
	switch m.Role {
	case recon.EventID:
		value = colID
	case recon.OccurredAt:
		value = call("toString", coarsen(colOccurred, s.layout.Occurred, time.Second))
	default:
	}
	if m.Hash == looseHash {
		hash = s.looseKey()
	}
	r := selectSpec{first: hash + " IN " + b.table(Table{Keys: hashes}), stored: unfiltered, unmerged: true, groupBy: []string{"_wh_named"}}
	if s.schema.Copy == nil && len(times) > 0 {
		r.where = []string{b.nearTimes(side, times)}
	}
	var e Entry[uint64, string]
	q = newResult([]field{{fmt.Sprintf("CAST(%s AS UInt64) AS _wh_named", hash), &e.Key}, {asString(call("any", value)), &e.Value}}, copyOf(&e)).from(b, r)
	q.Statement = q.withoutNeeds()
	return q, true
}

// withoutNeeds is the statement on the copies as they are.
func (s Statement) withoutNeeds() Statement {
	s.Needs = slices.Clone(s.Needs)
	for i, need := range s.Needs {
		s.Needs[i] = Need{Side: need.Side}
	}
	return s
}

// nearTimes selects at least the rows of some times.
func (b *builder) nearTimes(side recon.Side, times timeset.Set) string {
	dated := times.Intersect(timeset.OfWindows(recon.TrueTimes)).Coarsen(1)
	var span recon.Window
	if len(dated) > 0 {
		span = recon.Window{Start: time.Unix(dated[0].From, 0), End: time.Unix(dated[0].To, 0)}
	}
	return b.around(side, span)
}

// Dialect is the SQL of a side's config.
func (s Schema) Dialect() recon.Dialect {
	if s.Copy == nil {
		return recon.ClickHouse
	}
	return s.Copy.Dialect
}

// Written is the expression as the config has it.
func (e Expression) Written() Expression { return *cmp.Or(e.Source, &e) }

// Copied reports whether a side is read from a copy that is filled on demand.
func (p *Plan) Copied(side recon.Side) bool { return p.side(side).schema.Copy != nil }

// bound is what one condition tells of the rows that pass it.
type bound struct {
	times   timeset.Set
	matches []Match
}

// inTimes notes that a condition holds only at some times, and returns it.
func (b *builder) inTimes(condition string, times timeset.Set) string {
	b.bounds[condition] = bound{times: times}
	return condition
}

// matching notes that a condition holds only for rows with one of some matches, and returns it.
func (b *builder) matching(condition string, matches ...Match) string {
	for i := range matches {
		matches[i].plan = b.plan
	}
	b.bounds[condition] = bound{timeset.All(), matches}
	return condition
}

// noteNeed records what a SELECT needs of a copy. A condition of which nothing
// was noted, or that is inside another, narrows nothing, so the need is never too small.
func (b *builder) noteNeed(side recon.Side, r selectSpec) {
	if !b.plan.Copied(side) {
		return
	}
	need := r.part
	need.Side, need.Times, need.Unfiltered = side, timeset.All(), r.stored
	for _, condition := range append(slices.Clone(r.where), r.first) {
		known, found := b.bounds[condition]
		if !found {
			continue
		}
		need.Times = need.Times.Intersect(known.times)
		if need.Matches == nil {
			need.Matches = known.matches
		}
	}
	b.query.Needs = append(b.query.Needs, need)
}

// count counts the rows that pass a condition on time. A copy's source does that itself.
func (b *builder) count(side recon.Side, when string, r selectSpec) Query[uint64] {
	r.columns, r.where = []string{"count()"}, []string{when}
	if !b.plan.Copied(side) {
		return scalar[uint64](b.done(b.read(side, r)))
	}
	r.part.Portion = RowCount
	b.noteNeed(side, r)
	return scalar[uint64](b.done("SELECT " + call("toUInt64", b.param(Param{IsCount: true}))))
}

// idMatch is the rows of some IDs. Against a UUID, text is the same ID in either letter case,
// and a digest's hash may stand for other spellings too.
func (p *Plan) idMatch(m Match) Match {
	m.Role, m.Exact = recon.EventID, p.onlySide == ""
	for i, v := range p.sides.Sender.values[recon.EventID] {
		m.Exact = m.Exact && (v.family == uuid) == (p.sides.Receiver.values[recon.EventID][i].family == uuid)
	}
	return m
}

// keyMatches is the rows that have one of some match keys.
func (p *Plan) keyMatches(side recon.Side, keys *KeySet) (matches []Match) {
	for level, hashes := range keys {
		m := Match{Hashes: slices.Clone(hashes), Hash: HashName(colMatch[level])}
		switch recon.MatchLevel(level) {
		case recon.BySpelling:
			m.Role = recon.EventID
		case recon.ByPayload:
			m.Role = recon.PayloadHash
		case recon.ByClick:
			m.Role = recon.ClickID
		case recon.ByContent:
			m.LacksID = side == recon.Receiver
			if roles := p.Rules.Compared.Among(recon.OccurredAt, recon.PayloadHash); len(roles) > 0 {
				m.Role = roles[0]
			}
		default:
		}
		// A side has no key for a role that it lacks.
		if len(hashes) > 0 && (m.Role == "" || p.side(side).has(m.Role)) {
			matches = append(matches, m)
		}
		if len(hashes) > 0 && m.LacksID && len(p.placeholders) > 0 {
			matches = append(matches, p.idMatch(Match{Hashes: p.placeholders, Hash: colKey}))
		}
	}
	return matches
}

// writtenPart is the part of a side's rows that builder.written puts in a span.
func (p *Plan) writtenPart(side recon.Side, part Portion, span recon.Window) Need {
	return Need{Portion: part, Written: Written{
		Times: timeset.OfWindows(span), ByRecorded: p.side(side).has(recon.RecordedAt) && p.sides.Receiver.has(recon.RecordedAt),
	}}
}
