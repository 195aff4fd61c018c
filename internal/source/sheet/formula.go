package sheet

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"whrecon/internal/recon"
)

// Term is a part of an amount that is worked out from others: a Column, a Number or an Operator, which may be a bracket.
type Term struct {
	Column           *Column
	Number, Operator string
	header           string
}

const operators = "+-*/()"

// splitFormula takes the longest header that it can at each place, since one may hold a dash or brackets.
// unknown is the first name that is no header.
func splitFormula(entry recon.SQL, headers map[string]string) (terms []Term, unknown string) {
	for rest := strings.TrimSpace(string(entry)); rest != ""; rest = strings.TrimSpace(rest) {
		term, size := firstTerm(rest, headers)
		if term == (Term{}) {
			unknown = cmp.Or(unknown, strings.TrimSpace(rest[:size]))
		}
		terms, rest = append(terms, term), rest[size:]
	}
	return terms, unknown
}

func firstTerm(text string, headers map[string]string) (_ Term, size int) {
	for end := len(text); end > 0; end-- {
		name := strings.TrimSpace(text[:end])
		// Headers match without their dashes, which must not make one of "a - b" or "a -".
		whole := (end == len(text) || strings.IndexByte(operators, text[end]) >= 0) && !strings.HasSuffix(name, "-")
		if header, ok := headers[foldEntry(recon.SQL(name))]; ok && whole && strings.Contains(name, " - ") == strings.Contains(header, " - ") {
			return Term{header: header}, end
		}
	}
	switch size = strings.IndexAny(text+"+", operators); {
	case size == 0:
		return Term{Operator: text[:1]}, 1
	case plainConstant.MatchString(text[:size]):
		return Term{Number: strings.TrimSpace(text[:size])}, size
	default:
		return Term{}, size
	}
}

var (
	plainConstant = regexp.MustCompile(`^\d{1,18}(\.\d{1,9})? *$`)
	// wellFormed sees each operand as n.
	wellFormed = regexp.MustCompile(`^(\(|-\()*-?n\)*([-+*/](\(|-\()*n\)*|[*/]-n\)*)*$`)
)

// bindFormula reads each header by the rules of an amount.
func (r *Reader) bindFormula(role recon.Role, entry recon.SQL, terms []Term) error {
	var shape strings.Builder
	for i, term := range terms {
		shape.WriteString(cmp.Or(term.Operator, "n"))
		if term.header != "" {
			terms[i].Column = r.addColumn(fmt.Sprintf("%s_%d", columnName(role), i+1), term.header, money)
		}
	}
	if !wellFormed.MatchString(shape.String()) || strings.Count(shape.String(), "(") != strings.Count(shape.String(), ")") {
		return recon.Usagef("%s.columns.%s: %s is not a whole formula; write one like Quantity * Price - Fee", r.Side, role, quoted(string(entry)))
	}
	r.Roles[role] = []Binding{{Formula: terms}}
	return nil
}
