package planner

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/recon"
	"whrecon/queries"
)

var partEngine = regexp.MustCompile(`^(Replicated|Shared)?(Replacing|(Versioned)?Collapsing|Summing|Aggregating|Coalescing)?MergeTree$`)

// PartTable is a side whose rows depend on nothing but the parts of one table.
type PartTable struct {
	Store
	// CountsPair is set when the counts hold no row that the side's where leaves out.
	CountsPair bool
	// ReplacesAcrossHours is set when a row of one hour can take the place of a row of another.
	ReplacesAcrossHours bool

	plan *Plan
	side recon.Side
	// functions are those that the config calls.
	functions []string
}

// PartTable is not ok for a file, a view, another engine, or SQL whose result can change by itself.
func (p *Plan) PartTable(side recon.Side) (t PartTable, ok bool) {
	s := *p.side(side)
	if p.pair.Sides.Of(side).File != nil || p.Copied(side) || !partEngine.MatchString(s.schema.Engine) || len(s.schema.Behind) != 1 {
		return t, false
	}
	t = PartTable{Store: s.schema.Behind[0], side: side}
	columns, _ := t.elements()
	expressions := []string{s.where}
	for _, values := range s.values {
		for _, v := range values {
			expressions = append(expressions, v.sql)
		}
	}
	// A table in the oldest syntax has no ORDER BY, and names its parts in another way.
	if !lex(t.EngineFull).has("ORDER") || slices.ContainsFunc(expressions, func(sql string) bool { return !stable(lex(sql), columns) }) {
		return t, false
	}
	for _, sql := range expressions {
		tokens := lex(sql)
		for i, token := range tokens {
			if token.isName() && tokens.is(i+1, "(") {
				t.functions = append(t.functions, token.unquoted())
			}
		}
	}
	inKey := func(sql, key string) bool {
		return !slices.ContainsFunc(lex(sql).names(), func(name string) bool {
			return columns[name].columnType != "" && !slices.ContainsFunc(lex(key).list(), lex(string(Identifier(name))).same)
		})
	}
	t.ReplacesAcrossHours = Merges(t.Engine) && !inKey(s.value(recon.OccurredAt).sql, t.SortingKey)
	// Any other filter would keep the index from answering a count.
	if t.CountsPair = inKey(s.where, t.PrimaryKey); !t.CountsPair {
		s.where = ""
	}
	counting := *p
	*counting.sides.Of(side) = &s
	t.plan = &counting
	return t, true
}

// Expiry says whether a merge can remove or empty rows because of the table's definition.
type Expiry int

// At ExpiresWhenDue, a part says when that can first happen.
const (
	NeverExpires Expiry = iota
	ExpiresWhenDue
	ExpiresAnyTime
)

// Expiry reads the table's TTLs.
func (t PartTable) Expiry() Expiry {
	columns, _ := t.elements()
	for _, c := range columns {
		if len(c.ttl) > 0 {
			return ExpiresAnyTime
		}
	}
	rules := slices.DeleteFunc(engineClause(lex(t.EngineFull), "TTL").list(), func(rule fragment) bool { return rule.has("TO", "RECOMPRESS") })
	switch {
	// The empty part that TRUNCATE leaves would stay, and pass its blocks on to a merge.
	case strings.Contains(t.EngineFull, "remove_empty_parts"):
		return ExpiresAnyTime
	case len(rules) == 0:
		return NeverExpires
	case len(rules) == 1 && !rules[0].has("WHERE", "GROUP"):
		return ExpiresWhenDue
	default:
		return ExpiresAnyTime
	}
}

// TableState is a table and its server at one moment. Times are in seconds since 1970.
type TableState struct {
	Create, Identity       string
	Server                 string
	Modified, Started, Now int64
	// Final is set when the user's profile adds FINAL to every query.
	Final bool
}

func (t PartTable) statement(sql recon.SQL, params ...Param) Statement {
	s := inspection(sql, params...)
	s.Task, s.Side = recon.TaskChanges, t.side
	return s
}

// State reads no row of the table.
func (t PartTable) State() Query[TableState] {
	var s TableState
	return scanInto(t.statement(queries.TableState, naming(config.Table(t.Name))...), copyOf(&s),
		&s.Create, &s.Identity, &s.Modified, &s.Server, &s.Started, &s.Now, &s.Final)
}

// OwnFunctions counts the functions in the config that a user has defined, and so can define again.
func (t PartTable) OwnFunctions() (q Query[uint64], needed bool) {
	sql := "SELECT count() FROM system.functions WHERE origin != 'System' AND name IN " + textList(t.functions)
	return scalar[uint64](t.statement(recon.SQL(sql))), len(t.functions) > 0
}

// ActivePart is a part that holds rows now. Hash and Due may be unknown.
type ActivePart struct {
	Name, Hash string
	Rows       uint64
	// Due is when its first row expires, in seconds since 1970.
	Due int64
}

// ActiveParts may need a grant on system.parts. It counts hidden rows too.
func (t PartTable) ActiveParts() Query[ActivePart] {
	var p ActivePart
	return scanInto(t.statement(queries.ActiveParts, naming(config.Table(t.Name))...), copyOf(&p), &p.Name, &p.Rows, &p.Hash, &p.Due)
}

// PastParts lists, in two ways, parts that may have been merged away since a time. Neither need be complete.
func (t PartTable) PastParts(since int64) []Query[Entry[string, uint64]] {
	var e Entry[string, uint64]
	table := naming(config.Table(t.Name))
	return []Query[Entry[string, uint64]]{
		scanInto(t.statement(queries.MergedInserts, table...), copyOf(&e), &e.Key, &e.Value),
		scanInto(t.statement(queries.LoggedInserts, append(table, Param{Name: "since", Number: since})...), copyOf(&e), &e.Key, &e.Value),
	}
}

// ShownParts counts the rows that the user sees in each part, of some partitions or of all.
// It reads no column unless a delete or a row policy hides rows.
func (t PartTable) ShownParts(partitions ...string) Query[ActivePart] {
	condition := "1"
	if len(partitions) > 0 {
		condition = "_partition_id IN " + textList(partitions)
	}
	var p ActivePart
	sql := fmt.Sprintf("SELECT _part, count() FROM %s WHERE %s GROUP BY _part", t.Name.SQL(), t.filter(condition))
	return scanInto(t.statement(recon.SQL(sql)), copyOf(&p), &p.Name, &p.Rows)
}

// textList is a literal, since the server would count an external table among the bytes that it reads.
func textList(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quoteText(text)
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}

// Count counts the stored rows of some spans. An index on the time answers it, but for the granules at their ends.
func (t PartTable) Count(spans []recon.Window) Query[uint64] {
	b := t.plan.begin(recon.TaskChanges, t.side)
	return scalar[uint64](b.done(b.read(t.side, selectSpec{
		columns: []string{"count()"}, where: []string{b.during(t.side, spans...)}, unmerged: true, estimate: true,
	})))
}

// PartHour is the stored rows of one hour in one part.
type PartHour struct {
	Part  string
	Start time.Time
	Rows  uint64
}

// PartHours counts the stored rows of some spans, and reads only their time. It skips the parts that are known to have none.
// Rows after the grid's end count as the hour that starts there.
func (t PartTable) PartHours(grid recon.Grid, spans []recon.Window, except []string) Query[PartHour] {
	b := t.plan.begin(recon.TaskChanges, t.side)
	where := []string{b.during(t.side, spans...)}
	if len(except) > 0 {
		// As a plain condition, it would have the part's name read for each row.
		where = append(where, call("indexHint", "_part NOT IN "+textList(except)))
	}
	var row PartHour
	var hour int32
	number := fmt.Sprintf("least(%s, toInt32(%s)) AS _wh_hour", b.hour(t.side, grid), b.number(int64(grid.HourOf(grid.End))))
	return newResult([]field{{"_part", &row.Part}, {number, &hour}, {"count()", &row.Rows}}, func() (PartHour, error) {
		row.Start = grid.StartOf(recon.Hour(hour))
		return row, nil
	}).from(b, selectSpec{where: where, groupBy: []string{"_part", "_wh_hour"}, unmerged: true})
}

// Reading is a text that changes with any of the SQL by which a side is read.
func (p *Plan) Reading(side recon.Side) string {
	checksums, _ := p.Segments(side, recon.TaskHours, Scope{View: &recon.View{}}, nil, 0).Pasteable()
	return fmt.Sprint(checksums, p.side(side).aliases)
}
