package planner

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"whrecon/internal/recon"
)

// TTL is a rule by which a store removes a row, or empties its event ID.
type TTL struct {
	side   recon.Side
	store  Store
	schema Schema
	// expression gives the time at which a row is due.
	expression fragment
	// Inputs are the times that the expression is computed from.
	Inputs []TTLInput
}

// TTLInput is a time column in a TTL. A TTL that reads any other column is its own single input.
type TTLInput struct {
	// AtArrival is set for recorded_at, which is never before the event. AtEvent is set for occurred_at.
	AtArrival, AtEvent bool

	sql        fragment
	columnType string
}

func (t TTL) String() string { return t.expression.String() }

// Table names the table that has the rule.
func (t TTL) Table() TableName { return t.store.Name }

// AddsTime reports whether the rule adds a lifetime to its inputs. If not, an input is itself a time of expiry.
func (t TTL) AddsTime() bool { return addition.MatchString(t.expression.String()) }

var addition = regexp.MustCompile(`(?i)\+|\b(plus|add[a-z]+|(date|timestamp)_?add)\(`)

// TTLs lists the rules that can remove the trace of an event at a side.
// A rule's WHERE is left out: nothing says what the absent row held.
func (p *Plan) TTLs(side recon.Side) (rules []TTL) {
	schema := p.side(side).schema
	for _, store := range schema.Behind {
		for _, expression := range store.ttlExpressions(store.role(schema, recon.EventID)) {
			rules = append(rules, TTL{side, store, schema, expression, store.ttlInputs(schema, expression)})
		}
	}
	return rules
}

func (s Store) ttlExpressions(id []fragment) (expressions []fragment) {
	primary := lex(s.PrimaryKey).list()
	// Commas part the rules, and also the keys and the assignments of a GROUP BY.
	for items := engineClause(lex(s.EngineFull), "TTL").list(); len(items) > 0; {
		rule, last := items[0], items[0]
		items = items[1:]
		var keys []fragment
		if rule.has("GROUP") {
			keys = rule.after("GROUP").after("BY").before("SET").list()
			for ; len(items) > 0 && !last.has("SET") && len(keys) < len(primary) && items[0].before("SET").same(primary[len(keys)]); items = items[1:] {
				last, keys = items[0], append(keys, items[0].before("SET"))
			}
			for last.has("SET") && len(items) > 0 && items[0].is(1, "=") {
				items = items[1:]
			}
		}
		if !rule.has("TO", "RECOMPRESS") && !s.key(keys).fixes(id...) {
			expressions = append(expressions, rule.before("DELETE", "WHERE", "GROUP"))
		}
	}
	k := s.key(nil)
	for _, part := range id {
		for _, name := range k.columnsOf(part) {
			if ttl := k.columns[name].ttl; len(ttl) > 0 {
				expressions = append(expressions, ttl)
			}
		}
	}
	return expressions
}

func isDate(t columnType) bool { return t.name == "Date" || t.name == "Date32" }

func (s Store) ttlInputs(schema Schema, expression fragment) (inputs []TTLInput) {
	k := s.key(nil)
	for _, name := range k.columnsOf(expression) {
		input := TTLInput{sql: lex(string(Identifier(name))), columnType: k.columns[name].columnType}
		if t := parseType(input.columnType); t.family != instant && !isDate(t) {
			return []TTLInput{{sql: expression}}
		}
		input.AtArrival = slices.ContainsFunc(s.role(schema, recon.RecordedAt), input.sql.same)
		input.AtEvent = slices.ContainsFunc(s.role(schema, recon.OccurredAt), input.sql.same)
		inputs = append(inputs, input)
	}
	return inputs
}

// Opaque reports whether the input is the whole TTL, of which only stored rows can tell anything.
func (i TTLInput) Opaque() bool { return i.columnType == "" }

// seconds spells a time or a date as seconds since 1970, and NULL as 0.
func seconds(time fmt.Stringer) string {
	return fmt.Sprintf("ifNull(toInt64(toDateTime64(%s, 0, 'UTC')), 0)", time)
}

func (s Store) query(sql string) Statement {
	return Statement{Task: recon.TaskRetention, Side: recon.Receiver, SQL: recon.SQL(sql), Spread: s.sharded()}
}

func (t TTL) query(sql string) Statement {
	q := t.store.query(sql)
	q.Side = t.side
	return q
}

// Lead is how far before occurred_at a TTL's input lies at most.
type Lead struct {
	// Longest is negative if the input is always later.
	Longest time.Duration
	// Seen is false if no row showed it.
	Seen bool
}

// Lead measures how far before a row's occurred_at an input can lie, on the rows of a span.
func (t TTL) Lead(input TTLInput, span recon.Window) Query[Lead] {
	occurred := t.store.role(t.schema, recon.OccurredAt)[0]
	event := seconds(occurred)
	if isDate(parseType(input.columnType)) {
		event = fmt.Sprintf("intDiv(%s, 86400) * 86400", event)
	}
	during := fmt.Sprintf("(%[1]s) >= toDateTime(%[2]d, 'UTC') AND (%[1]s) < toDateTime(%[3]d, 'UTC')", occurred, span.Start.Unix(), span.End.Unix())
	var rows uint64
	var longest int64
	res := newResult([]field{{"count()", &rows}, {fmt.Sprintf("toInt64(max(%s - %s))", event, seconds(input.sql)), &longest}}, func() (Lead, error) {
		// No TTL reaches further, and a Duration would overflow.
		const most = 200 * 365 * 86400
		return Lead{time.Duration(min(max(longest, -most), most)) * time.Second, rows > 0}, nil
	})
	return res.query(t.query(fmt.Sprintf("SELECT %s FROM %s WHERE %s",
		res.list(), t.store.readable().SQL(), t.store.filter(safelyPruned(during, t.store.convertedTime(t.schema)...)))))
}

// Due has the server compute the TTL for events at each step of a span, with each input some lead earlier.
// It gives the last of those times whose row is due by the server's clock, in seconds, or 0.
func (t TTL) Due(span recon.Window, step time.Duration, leads []time.Duration) Query[uint64] {
	expression, columns := t.expression.String(), []string{"_wh_event"}
	for i, input := range t.Inputs {
		value := fmt.Sprintf("toDateTime(least(greatest(_wh_event - (%d), 1), %d), 'UTC')", leads[i]/time.Second, int64(math.MaxUint32))
		if input.Opaque() {
			expression = value
			continue
		}
		value = call("CAST", value, quoteText(input.columnType))
		if parseType(input.columnType).family == instant && !strings.Contains(input.columnType, "'") {
			// A merge does not use the session's time zone.
			value = call("toTimeZone", value, "serverTimezone()")
		}
		columns = append(columns, value+" AS "+input.sql.String())
	}
	q := t.query(fmt.Sprintf(
		"SELECT toUInt64(max(_wh_event)) FROM (SELECT %s FROM (SELECT toInt64(%d + %d * arrayJoin(range(%d))) AS _wh_event)) "+
			"WHERE toDateTime64(%s, 0, serverTimezone()) <= now()",
		strings.Join(columns, ", "), span.Start.Unix(), step/time.Second, span.End.Sub(span.Start)/step, expression))
	q.Spread = false
	return scalar[uint64](q)
}

// SampleTimes takes a few of the sender's rows in a span.
func (p *Plan) SampleTimes(span recon.Window, limit uint64) Query[DatedRow] {
	b := p.begin(recon.TaskRetention, recon.Sender)
	return datedRows(coarsen(colOccurred, b.layout.Occurred, time.Second)).from(b, selectSpec{
		where: []string{b.during(recon.Sender, span), colKeyed}, limit: limit, unmerged: true,
	})
}

// TimesOf finds how the receiver dates some events, in a span.
func (p *Plan) TimesOf(keys []uint64, span recon.Window) Query[DatedRow] {
	b := p.begin(recon.TaskRetention, recon.Receiver)
	return datedRows(call("min", coarsen(colOccurred, b.layout.Occurred, time.Second))).from(b, selectSpec{
		first: b.among(keys), where: []string{b.during(recon.Receiver, span)}, groupBy: []string{colKey, colHash}, unmerged: true,
	})
}

// DatedRow is a row's time, with the hashes of its ID and of its contents.
type DatedRow struct {
	Key, Hash uint64
	At        time.Time
}

// datedRows takes SQL that gives the time in seconds.
func datedRows(sql string) result[DatedRow] {
	var key, hash uint64
	var unix int64
	return newResult([]field{{colKey, &key}, {colHash, &hash}, {sql, &unix}}, func() (DatedRow, error) {
		return DatedRow{key, hash, time.Unix(unix, 0).UTC()}, nil
	})
}

// MaxLateness is the pair's bound on how far apart the two sides can date one event.
func (p *Plan) MaxLateness() time.Duration { return p.pair.MaxLateness }
