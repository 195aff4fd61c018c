package database

import (
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/spelling"
	"whrecon/internal/timeset"
)

const (
	// listedValues bounds one list, and statementBytes the lists of one statement. MySQL may take no more than 4 MiB.
	listedValues   = 20_000
	statementBytes = 2 << 20
	// listedSpans bounds the spans that stand for a list of times.
	listedSpans = 200
)

// dropped are the characters that loose takes out.
const dropped = " \t\r\n\"'{}-."

// loose is the same for any two spellings that the search takes for one value, and for a few more.
func loose(text string) string {
	return strings.Trim(strings.Map(func(c rune) rune {
		if strings.ContainsRune(dropped, c) {
			return -1
		}
		return c
	}, spelling.Normalizers{spelling.Lower}.Apply(text)), "0")
}

// isUnusual reports whether text has a backslash, or a byte that is not printable ASCII. What those mean in a
// literal depends on the server's settings, so they are never sent: all rows that have any are taken instead.
func isUnusual(text string) bool {
	return strings.ContainsFunc(text, func(c rune) bool { return c < ' ' || c > '~' || c == '\\' })
}

// matching gives conditions that together pass every row with one of some matches, and perhaps more.
// Each fits in a statement. It gives none if any row may match.
func (r *Reader) matching(matches []planner.Match) (conditions []string) {
	var batch []string
	size := 0
	for _, m := range matches {
		for _, condition := range r.conditionsOf(m) {
			if condition == always {
				return nil
			}
			if size += len(condition); size > statementBytes && len(batch) > 0 {
				conditions, batch, size = append(conditions, anyOf(batch...)), nil, len(condition)
			}
			batch = append(batch, condition)
		}
	}
	if len(matches) == 0 {
		return nil
	}
	return append(conditions, anyOf(batch...))
}

func (r *Reader) conditionsOf(m planner.Match) (conditions []string) {
	lacksID := always
	if m.LacksID {
		lacksID = r.lacksID()
	}
	switch m.Role {
	case "":
		return []string{lacksID}
	case recon.OccurredAt:
		return []string{allOf(r.atSeconds(m.Texts), lacksID)}
	default:
	}
	parts := r.role(m.Role)
	for texts := range slices.Chunk(m.Texts, listedValues) {
		// Each part is tested alone, which also passes rows that mix the parts of two IDs.
		lists := make([][]string, len(parts))
		for _, text := range texts {
			own := []string{text}
			if len(parts) > 1 {
				own = spelling.KeyParts(text)
			}
			for i := 0; len(own) == len(parts) && i < len(parts); i++ {
				lists[i] = append(lists[i], own[i])
			}
		}
		tests := make([]string, len(parts))
		for i, part := range parts {
			tests[i] = r.among(part, lists[i], m.Exact)
		}
		conditions = append(conditions, allOf(append(tests, lacksID)...))
	}
	return conditions
}

// atSeconds passes the rows of some seconds since 1970.
func (r *Reader) atSeconds(texts []string) string {
	windows := make([]recon.Window, len(texts))
	for i, text := range texts {
		second, _ := strconv.ParseInt(text, 10, 64) // ClickHouse has spelled an Int64.
		windows[i] = recon.Window{Start: time.Unix(second, 0), End: time.Unix(max(second, 0)+1, 0)}
	}
	occurred := r.occurred()
	return occurred.within(occurred.clock.own(timeset.OfWindows(windows...).Coarsen(listedSpans)))
}

// lacksID passes the rows of which a part of the ID is empty, a word such as null, or may be a macro.
func (r *Reader) lacksID() string {
	var tests, starts []string
	for _, c := range recon.MacroStarts {
		starts = append(starts, literal(string(c)))
	}
	for _, part := range r.role(recon.EventID) {
		tests = append(tests, r.among(part, slices.Concat(recon.NullWords, recon.NullNumbers), false))
		if part.stored() == "String" {
			tests = append(tests, fmt.Sprintf("left(%s, 1) IN (%s)", r.driver.text(part.sql, part.Type), strings.Join(starts, ", ")))
		}
	}
	return anyOf(tests...)
}

// among passes the rows whose value is one of some texts, in any spelling unless exact.
// Where it can it tests the bare column, which an index serves.
func (t *Table) among(c *Column, texts []string, exact bool) string {
	var tests, literals []string
	tested := c.sql
	if slices.ContainsFunc(texts, func(text string) bool { return loose(text) == "" }) {
		tests = append(tests, c.sql+" IS NULL")
	}
	switch c.Kind {
	case Integer, Unsigned:
		literals = spelled(texts, func(text string) []string { return asIntegers(text, c.Type) })
	case UUID, BinaryUUID:
		literals = spelled(texts, func(text string) []string { return asUUID(text, c.Kind) })
	case Text, Other, Bytes, Decimal, Date:
		if !exact || c.Kind != Text {
			tested, texts = t.driver.loose(c.sql, c.Type), spelled(texts, func(text string) []string { return []string{loose(text)} })
		}
		if slices.ContainsFunc(texts, isUnusual) {
			tests = append(tests, t.driver.unusual(c.sql, c.Type))
		}
		for _, text := range texts {
			if !isUnusual(text) {
				literals = append(literals, literal(text))
			}
		}
	default:
		// The database and ClickHouse spell these differently.
		return always
	}
	if len(literals) > 0 {
		tests = append(tests, tested+" IN ("+strings.Join(literals, ",")+")")
	}
	return anyOf(tests...)
}

func spelled(texts []string, spell func(string) []string) (all []string) {
	for _, text := range texts {
		all = append(all, spell(text)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

var zeroFraction = regexp.MustCompile(`\.0+$`)

// bare is an ID as the search spells it.
func bare(text string) string {
	text = strings.ReplaceAll(strings.ToLower(strings.Trim(text, " \t\r\n\"'{}")), "-", "")
	return strings.TrimLeft(zeroFraction.ReplaceAllString(text, ""), "0")
}

// asIntegers lists the integers of a type that text is a spelling of. The search takes a minus for a dash.
func asIntegers(text string, t Type) (literals []string) {
	n, ok := new(big.Int).SetString("0"+bare(text), 10)
	if !ok {
		return nil
	}
	if n.IsInt64() || t.Kind == Unsigned && n.IsUint64() {
		literals = append(literals, n.String())
	}
	if n.Neg(n); t.Kind == Integer && n.IsInt64() {
		literals = append(literals, n.String())
	}
	return literals
}

var hexDigits = regexp.MustCompile(`^[0-9a-f]{0,32}$`)

func asUUID(text string, kind Kind) []string {
	digits := bare(text)
	if !hexDigits.MatchString(digits) {
		return nil
	}
	digits = strings.Repeat("0", 32-len(digits)) + digits
	if kind == BinaryUUID {
		return []string{"x'" + digits + "'"}
	}
	return []string{literal(dashed(digits))}
}

func dashed(digits string) string {
	return strings.Join([]string{digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:]}, "-")
}
