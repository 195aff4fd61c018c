package planner

import (
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"

	"whrecon/internal/recon"
)

// Statement is plain data: SQL, and the values that must not be spliced into it.
type Statement struct {
	Task recon.Task
	// Side is empty for a query that reads both.
	Side   recon.Side
	SQL    recon.SQL
	Params []Param
	Tables []Table

	// Spread is set when the query may read other servers' shards.
	Spread bool
	// NoProjections asks to turn them off, if the user may.
	NoProjections bool
	// Needs are the rows that it reads of the sides that are copies.
	Needs []Need

	// part, if set, asks the same of a share of the IDs that is small enough to paste.
	part *Statement
}

// Param is a named parameter: a Number or, when IsText, a Text.
type Param struct {
	Name   string
	IsText bool
	Number int64
	Text   string
	// IsQueryID makes the Text that of each run's query_id.
	IsQueryID bool
	// IsCount makes the Number the count that the statement's Need asks for.
	IsCount bool
}

func (p Param) placeholder() string {
	if p.IsText {
		return "{" + p.Name + ":String}"
	}
	return "{" + p.Name + ":Int64}"
}

// Table is a list that travels beside the query as an external table, since a
// literal list or an array parameter fails at a few thousand values. It has
// Keys, Hours and columns of Texts, in that order, or else Buckets or a KeyBatch.
type Table struct {
	Name    string
	Keys    []uint64
	Hours   []int32
	Texts   [][]string
	Buckets []uint16
	// KeyBatch is selected from, where the others follow IN.
	KeyBatch KeyBatch
	// Secret keeps the values out of the trail and out of errors.
	Secret bool
}

// pastedRows is how much of a list the trail spells out.
const pastedRows = 1000

// Pasteable returns the SQL with its values written in, and whether a list had
// to be cut.
func (q Statement) Pasteable() (sql recon.SQL, abridged bool) {
	if q.part != nil {
		sql, _ = q.part.Pasteable()
		return sql, true
	}
	var swaps []string
	for _, p := range q.Params {
		if p.IsText {
			swaps = append(swaps, p.placeholder(), quoteText(p.Text))
		} else {
			swaps = append(swaps, p.placeholder(), strconv.FormatInt(p.Number, 10))
		}
	}
	for _, t := range q.Tables {
		if t.Secret {
			continue
		}
		list, cut := t.literal()
		swaps, abridged = append(swaps, t.Name, list), abridged || cut
	}
	return recon.SQL(strings.NewReplacer(swaps...).Replace(string(q.SQL))), abridged
}

func (t Table) literal() (list string, cut bool) {
	if t.KeyBatch != nil {
		return t.KeyBatch.literal(), false
	}
	total := max(len(t.Keys), len(t.Hours), len(t.Buckets))
	if len(t.Texts) > 0 {
		total = len(t.Texts[0])
	}
	rows := make([]string, min(total, pastedRows))
	for i := range rows {
		var cells []string
		if t.Keys != nil {
			cells = append(cells, strconv.FormatUint(t.Keys[i], 10))
		}
		if t.Hours != nil {
			cells = append(cells, strconv.Itoa(int(t.Hours[i])))
		}
		if t.Buckets != nil {
			cells = append(cells, strconv.Itoa(int(t.Buckets[i])))
		}
		for _, column := range t.Texts {
			cells = append(cells, quoteText(column[i]))
		}
		rows[i] = strings.Join(cells, ", ")
		if len(cells) > 1 {
			rows[i] = "(" + rows[i] + ")"
		}
	}
	list = strings.Join(rows, ", ")
	if total > len(rows) {
		list += fmt.Sprintf(" /* and %d more */", total-len(rows))
	}
	return "(" + list + ")", total > len(rows)
}

// name depends on the content, so that no cache on the server that is keyed by
// a query's text can mistake one list for another.
func (t Table) name() string {
	h := fnv.New64a()
	var keys uint64
	for _, column := range append([][]uint64{t.Keys}, t.KeyBatch...) {
		for _, key := range column {
			keys = keys*31 + key
		}
	}
	for _, bucket := range t.Buckets {
		keys = keys*37 + uint64(bucket) + 1
	}
	_, _ = fmt.Fprintf(h, "%d %v %q", keys, t.Hours, t.Texts) // a hash takes every write
	return fmt.Sprintf("_wh_list_%016x", h.Sum64())
}

// quoteText writes a literal that is safe in SQL and on a terminal.
func quoteText(text string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		switch {
		case c == '\'' || c == '\\':
			b.WriteString(`\` + string(c))
		case c < ' ' || c > '~':
			fmt.Fprintf(&b, `\x%02X`, c)
		default:
			b.WriteByte(c)
		}
	}
	return "'" + b.String() + "'"
}

// Identifier quotes the name of a database, table or column.
func Identifier(name string) recon.SQL {
	if plainName.MatchString(name) && !keywords[strings.ToUpper(name)] {
		return recon.SQL(name)
	}
	return recon.SQL("`" + strings.NewReplacer(`\`, `\\`, "`", "\\`").Replace(name) + "`")
}
