package planner

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// pure are the server's functions whose result depends on their arguments alone. Any other may
	// read a dictionary or the clock. A user's own can have such a name too: see PartTable.OwnFunctions.
	pure = regexp.MustCompile(`^(?:to[A-Z]\w*|(?:simpleJSON|JSON|visitParam|parseDateTime|fromUnixTimestamp|reinterpretAs|accurateCast|` +
		`splitBy|extract|replace|trim|substring|position|multiSearch|startsWith|endsWith|lower|upper|concat|round|intDiv|bit|base64|` +
		`cityHash|sipHash|xxHash|murmurHash|farm|UUID|IPv[46]|map|tuple|has|length|left|right|add|subtract|cut|decodeURL|domain)` +
		`(?:[A-Z0-9_]\w*)?|array(?:Element|Map|Filter|Exists|All|First|Last|Sum|Min|Max|StringConcat|Sort|Concat|Slice)?|` +
		`(?i:if|multiIf|ifNull|nullIf|coalesce|assumeNotNull|isNull|isNotNull|cast|_cast|empty|notEmpty|abs|floor|ceil|least|greatest|` +
		`plus|minus|multiply|divide|modulo|negate|pow|exp10|intExp10|equals|notEquals|less|greater|lessOrEquals|greaterOrEquals|` +
		`match|notLike|indexOf|transform|hex|unhex|MD5|SHA\d+|substr|lower|upper|trim|concat|round|reverse|format|formatDateTime|dateDiff|dateTrunc|date_trunc))$`)
	// sqlWord matches the keywords and types that an expression can hold.
	sqlWord = regexp.MustCompile(`^(?:(?i:and|or|not|in|is|null|true|false|like|ilike|between|case|when|then|else|end|as|interval|` +
		`second|minute|hour|day|week|month|year|both|leading|trailing|from|div|mod)|` +
		`U?Int\d+|Float\d+|Decimal\d*|(?:Fixed)?String|Date(?:Time)?\d*|UUID|Bool|Nullable|LowCardinality|Enum\d*)$`)
	// insertTime are the defaults that make sense only for a column that each insert stores.
	insertTime = regexp.MustCompile(`^(?i:now|now64|today)$`)
)

// stable reports whether an expression gives the same for a stored row each time it is read.
func stable(expression fragment, columns map[string]column, within ...string) bool {
	var parameters []string
	for i, t := range expression {
		name := t.unquoted()
		c, isColumn := columns[name]
		switch {
		case !t.isName():
		case strings.EqualFold(t.text, "IN") && !expression.is(i+1, "(") && !expression.is(i+1, "["):
			return false // a table follows
		case expression.is(i+1, "("):
			if !pure.MatchString(name) && !sqlWord.MatchString(name) {
				return false
			}
		case expression.is(i+1, "-") && expression.is(i+2, ">"):
			parameters = append(parameters, name)
		case isColumn:
			if !slices.Contains(within, name) && !c.stable(columns, append(within, name)) {
				return false
			}
		case !sqlWord.MatchString(t.text) && !slices.Contains(parameters, name) && !expression.namesField(i, columns):
			return false
		}
	}
	return true
}

// stable looks at a default too, since it is computed on reading for the parts that are older than the column.
func (c column) stable(columns map[string]column, within []string) bool {
	function, _ := c.computed.call()
	return !c.alias && (insertTime.MatchString(function) || generates.MatchString(function)) || stable(c.computed, columns, within...)
}

// namesField reports whether a name is a field of the column before it, as in payload.geo.
func (p fragment) namesField(i int, columns map[string]column) bool {
	if !p.is(i-1, ".") || i < 2 {
		return false
	}
	_, isColumn := columns[p[i-2].unquoted()]
	return isColumn || p.namesField(i-2, columns)
}
