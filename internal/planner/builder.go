package planner

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	sq "github.com/Masterminds/squirrel"

	"whrecon/internal/recon"
)

var (
	plainName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	aliasName = regexp.MustCompile(aliasPrefix + `[a-z_0-9]+`)
	// keywords would be read as something else where a column is meant.
	keywords = map[string]bool{
		"ALL": true, "DISTINCT": true, "FALSE": true, "FROM": true, "INF": true, "INTERVAL": true, "NAN": true,
		"NOT": true, "NULL": true, "SELECT": true, "TOP": true, "TRUE": true, "WITH": true, "CASE": true,
	}
)

// guardMark holds the place of the replicas' guard, which must not be made lenient.
const guardMark = aliasPrefix + "replica_guard"

// builder collects the values of one query while its text is put together.
type builder struct {
	plan  *Plan
	query Statement
	// layout is that of the side, for a query that reads only one.
	layout layout
	// beforeFinal is a condition that the next SELECT tests ahead of FINAL. See pin.
	beforeFinal string
	// uncachedConditions numbers the conditions of uncached.
	uncachedConditions int
	// bounds has what is known of some conditions, by their SQL. See noteNeed.
	bounds map[string]bound
}

func (p *Plan) begin(task recon.Task, side recon.Side) *builder {
	b := &builder{plan: p, query: Statement{Task: task, Side: side}, bounds: map[string]bound{}}
	if side != "" {
		b.layout = p.side(side).layout
	}
	if side == p.onlySide {
		b.query.Tables = slices.Clone(p.secrets)
	}
	return b
}

func (b *builder) param(p Param) string {
	for _, known := range b.query.Params {
		p.Name = known.Name
		if p == known {
			return p.placeholder()
		}
	}
	p.Name = fmt.Sprintf("wh%d", len(b.query.Params))
	b.query.Params = append(b.query.Params, p)
	return p.placeholder()
}

func (b *builder) number(n int64) string { return b.param(Param{Number: n}) }
func (b *builder) text(s string) string  { return b.param(Param{IsText: true, Text: s}) }

func (b *builder) table(t Table) string {
	t.Name = t.name()
	if !slices.ContainsFunc(b.query.Tables, func(known Table) bool { return known.Name == t.Name }) {
		b.query.Tables = append(b.query.Tables, t)
	}
	return t.Name
}

// selectSpec is one SELECT on one side's table. It is flat, with the projection
// as WITH aliases, because a Distributed table aggregates on its shards only
// what is asked of it directly, not through a subquery.
type selectSpec struct {
	columns []string
	// first is the condition to test before any other column is read.
	first   string
	where   []string
	groupBy []string
	orderBy []string
	limit   uint64
	// limitBy is a whole LIMIT BY clause.
	limitBy string
	// unmerged leaves out FINAL.
	unmerged bool
	// stored reads every row that the table holds: no FINAL, no filter of the side or of a
	// simple view, and deleted rows too if the user may. See inFilter.
	stored bool
	// estimate marks a query on which no answer depends. It may use the query condition cache, so that the index alone can answer it.
	estimate bool
	// part says that some of the rows give the same answer as all, and so are enough for a copy.
	part Need
}

func (b *builder) read(side recon.Side, r selectSpec) string {
	s := b.plan.side(side)
	b.noteNeed(side, r)
	b.query.Spread = b.query.Spread || s.schema.Spread
	from, settings := s.source(r)
	filter := s.filter()
	if r.stored {
		filter = ""
	}
	var ahead []string
	if b.beforeFinal != "" {
		ahead, b.beforeFinal = append(ahead, b.beforeFinal), ""
	}
	// The server would start with the time, though the index has seen to that.
	if r.first != "" && (s.canPrewhere() || r.stored && s.isColumn(recon.EventID) && s.schema.takesPrewhere()) {
		ahead = slices.Insert(ahead, 0, r.first)
	} else {
		r.where = append(slices.Clone(r.where), r.first)
	}
	var uncached string
	if len(ahead) > 0 {
		uncached = b.uncached(s)
		if uncached != "" {
			ahead = append(ahead, uncached)
		}
		from += "\n PREWHERE " + strings.Join(ahead, " AND ")
	} else if !r.estimate {
		uncached = b.uncached(s, s.columnsOf(recon.OccurredAt)...)
	}
	// The line breaks only make the SQL readable.
	selection := sq.Select(strings.Join(r.columns, ", ") + "\n").From(from + "\n").GroupBy(r.groupBy...).OrderBy(r.orderBy...)
	// The filter comes first, since it may be there to keep bad rows from an expression.
	for _, condition := range slices.Concat([]string{filter}, r.where, []string{uncached, b.avoidProjections(s.schema)}) {
		if condition != "" {
			selection = selection.Where(condition + "\n")
		}
	}
	guard := s.schema.Replicas.guard()
	if guard != "" {
		selection = selection.Where(guardMark + "\n")
	}
	if r.limitBy != "" {
		selection = selection.Suffix(r.limitBy)
	}
	if r.limit > 0 {
		selection = selection.Limit(r.limit)
	}
	if s.schema.Replicas.Shared {
		settings = strings.TrimPrefix(settings+", "+sequential, ", ")
	}
	if settings != "" {
		selection = selection.Suffix("SETTINGS " + settings)
	}
	body, _ := selection.MustSql() // fails only for a select with no columns
	with := s.with(body)
	b.bindStatusWords(s, with)
	sql := with + strings.TrimSpace(body)
	if r.stored {
		sql = s.leniently(sql)
	}
	return strings.Replace(sql, guardMark, guard, 1)
}

// canPrewhere reports whether the ID may be tested ahead of FINAL and of the
// operator's filter, which may be there to keep bad rows from an expression.
func (s *projection) canPrewhere() bool {
	// FINAL merges the rows that share a sorting key, which then share an ID too.
	inKey := !slices.ContainsFunc(s.values[recon.EventID], func(v value) bool { return !s.schema.sortsBy(v.sql) })
	return s.isColumn(recon.EventID) && (s.final == noFinal || inKey) && s.schema.takesPrewhere()
}

// isColumn reports whether a role has no expression, which could fail on a row.
func (s *projection) isColumn(role recon.Role) bool {
	return !slices.ContainsFunc(s.values[role], func(v value) bool { return !plainName.MatchString(v.sql) })
}

// over defines names for a fixed query to select from.
func over(fixed recon.SQL, names ...[2]string) string {
	definitions := make([]string, len(names))
	for i, name := range names {
		definitions[i] = name[0] + " AS (\n" + name[1] + "\n)"
	}
	return "WITH " + strings.Join(definitions, ",\n") + "\n" + uncommented(fixed)
}

// uncommented drops a file's header, which would only lengthen the trail.
func uncommented(fixed recon.SQL) string {
	text := string(fixed)
	for strings.HasPrefix(text, "--") {
		_, text, _ = strings.Cut(text, "\n")
	}
	return strings.TrimSpace(text)
}

func (b *builder) done(sql string) Statement {
	b.query.SQL = recon.SQL(sql)
	return b.query
}

// enclose brackets the operator's SQL, so that an OR cannot escape the window.
// A trailing comment would swallow a bracket on its own line.
func enclose(sql recon.SQL) string {
	text := strings.TrimSpace(string(sql))
	switch {
	case plainName.MatchString(text):
		return text
	case strings.Contains(text, "--") || strings.Contains(text, "#") || strings.Contains(text, "//"):
		return "(" + text + "\n)"
	default:
		return "(" + text + ")"
	}
}

func call(function string, args ...string) string {
	return function + "(" + strings.Join(args, ", ") + ")"
}

func upperHalf(hash string) string { return call("bitShiftRight", hash, "32") }

func anyOf(conditions []string) string {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return "(" + strings.Join(conditions, " OR ") + ")"
}

// allOf joins conditions that need no brackets. It is true for none.
func allOf(conditions []string) string {
	if len(conditions) == 0 {
		return "1"
	}
	return "(" + strings.Join(conditions, " AND ") + ")"
}
