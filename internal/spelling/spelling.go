// Package spelling knows the ways in which two sides write one value
// differently, and undoes each both in Go and in SQL.
package spelling

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"whrecon/internal/recon"
)

// Normalizer is one way to spell a value more plainly.
type Normalizer struct {
	// name reads after "differ only in".
	name  string
	apply func(string) string
	form  string
}

// The normalizers. Lower and Upper change only ASCII letters, as their SQL does.
var (
	Trim      = &Normalizer{"space around them", trimming(" \t\r\n\x00"), `trim(BOTH ' \t\r\n\0' FROM %s)`}
	Unquote   = &Normalizer{"quotes around them", trimming(" \"'{}"), `trim(BOTH ' "''{}' FROM %s)`}
	Lower     = &Normalizer{"letter case", shifting('A', 'a'), "lower(%s)"}
	Upper     = &Normalizer{"letter case", shifting('a', 'A'), "upper(%s)"}
	LowerUTF8 = &Normalizer{"letter case", unicodeOnly(strings.ToLower), "lowerUTF8(%s)"}
	UpperUTF8 = &Normalizer{"letter case", unicodeOnly(strings.ToUpper), "upperUTF8(%s)"}
	// OneForm joins a letter with its accent, and makes plain a no-break space or a wide letter.
	OneForm  = &Normalizer{"the Unicode form of a character", unicodeOnly(norm.NFKC.String), "normalizeUTF8NFKC(%s)"}
	NoDashes = &Normalizer{"dashes", func(s string) string { return strings.ReplaceAll(s, "-", "") }, "replaceAll(%s, '-', '')"}
	NoPoint  = replacing("a decimal point", `(.)[.]0+$`)
	NoZeros  = &Normalizer{"leading zeros", func(s string) string { return strings.TrimLeft(s, "0") }, "trim(LEADING '0' FROM %s)"}
	// These two leave all but numbers alone, since "app 2.0" need not be "app 2".
	NumberNoPoint = replacing("a decimal point", `^(-?[0-9]+)[.]0+$`)
	NumberNoZeros = replacing("leading zeros", `^0+([0-9]+)$`)
)

func trimming(characters string) func(string) string {
	return func(s string) string { return strings.Trim(s, characters) }
}

// shifting moves the 26 letters that start at one byte to start at another.
func shifting(from, to byte) func(string) string {
	return func(s string) string {
		shifted := []byte(s)
		for i, c := range shifted {
			if c-from < 26 {
				shifted[i] = c - from + to
			}
		}
		return string(shifted)
	}
}

// unicodeOnly leaves other bytes alone, which Go would all turn into one character.
func unicodeOnly(fold func(string) string) func(string) string {
	return func(s string) string {
		if !utf8.ValidString(s) {
			return s
		}
		return fold(s)
	}
}

// replacing keeps a pattern's group. The pattern has no quote, backslash or percent sign.
func replacing(name, pattern string) *Normalizer {
	compiled := regexp.MustCompile(pattern)
	apply := func(s string) string { return compiled.ReplaceAllString(s, "$1") }
	return &Normalizer{name, apply, `replaceRegexpOne(%s, '` + pattern + `', '\\1')`}
}

// Normalizers are applied in order.
type Normalizers []*Normalizer

// For lists all that may be undone in a role without changing its meaning.
func For(role recon.Role) Normalizers {
	switch role {
	case recon.EventID:
		return Normalizers{Trim, Unquote, Lower, LowerUTF8, NoDashes, NoPoint, NoZeros}
	case recon.Geo, recon.Currency:
		// Codes are written in capitals.
		return Normalizers{OneForm, Trim, Upper, UpperUTF8, NumberNoPoint, NumberNoZeros}
	default:
		return Normalizers{OneForm, Trim, Lower, LowerUTF8, NumberNoPoint, NumberNoZeros}
	}
}

// Apply spells a value plainly.
func (ns Normalizers) Apply(text string) string {
	for _, n := range ns {
		text = n.apply(text)
	}
	return text
}

// Equates reports whether two values are the same once they are spelled plainly.
func (ns Normalizers) Equates(values recon.Sides[string]) bool {
	return ns.Apply(values.Sender) == ns.Apply(values.Receiver)
}

// Fewest drops each normalizer, from the last, without which the rest are still enough.
func (ns Normalizers) Fewest(enough func(Normalizers) bool) Normalizers {
	for i := range slices.Backward(ns) {
		if fewer := slices.Delete(slices.Clone(ns), i, i+1); enough(fewer) {
			ns = fewer
		}
	}
	return ns
}

// Names lists what the normalizers undo, each once.
func (ns Normalizers) Names() (names []string) {
	for _, n := range ns {
		if !slices.Contains(names, n.name) {
			names = append(names, n.name)
		}
	}
	return names
}

// SQL applies the normalizers to an expression of a ClickHouse type. It is empty if the dialect has no simple way to.
func (ns Normalizers) SQL(dialect recon.Dialect, sql recon.SQL, typeName string) recon.SQL {
	if dialect != recon.ClickHouse && len(ns) > 0 {
		return ns.inOtherDatabase(dialect, sql, typeName)
	}
	text := string(sql)
	if len(ns) > 0 && !stringType.MatchString(typeName) {
		text = fmt.Sprintf("toString(%s)", text)
	}
	for _, n := range ns {
		text = fmt.Sprintf(n.form, text)
	}
	return recon.SQL(text)
}

var stringType = regexp.MustCompile(`^(LowCardinality\(|Nullable\()*String\)*$`)

// KeyParts undoes the joining of a composite key's parts.
func KeyParts(id string) []string {
	var parts []string
	var part []byte
	for i := 0; i < len(id); i++ {
		switch {
		case id[i] == '|':
			parts, part = append(parts, string(part)), nil
			continue
		case id[i] == '\\' && i+1 < len(id):
			i++
		}
		part = append(part, id[i])
	}
	return append(parts, string(part))
}
