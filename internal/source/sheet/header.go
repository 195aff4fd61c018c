package sheet

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"whrecon/internal/recon"
	"whrecon/internal/sqllex"
)

// fold makes equal the headers that differ only in case and spacing. Other
// marks stay, or the SQL -amount would pass for the header "amount".
func fold(header string) string {
	var folded strings.Builder
	for _, c := range strings.ToLower(norm.NFC.String(header)) {
		if !unicode.IsSpace(c) && !unicode.Is(unicode.Cf, c) && c != '_' && (c != '-' || folded.Len() == 0) {
			folded.WriteRune(c)
		}
	}
	return folded.String()
}

// foldEntry folds an entry of columns, which may be quoted as SQL quotes a name.
func foldEntry(entry recon.SQL) string {
	if m := quotedName.FindStringSubmatch(string(entry)); m != nil {
		return fold(m[1] + m[2])
	}
	return fold(string(entry))
}

var (
	quotedName = regexp.MustCompile("^(?:`([^`]*)`|\"([^\"]*)\")$")
	sqlShape   = regexp.MustCompile(`^'|\w\(|\|\|`)
)

// headerNames holds the folded headers that would mean something to a side. If it is nil, any word does.
type headerNames map[string]bool

func newHeaderNames(options Options) headerNames {
	v, conf := headerNames{}, options.Conf
	sql := []recon.SQL{conf.Where}
	for _, role := range options.roles() {
		v[fold(string(role))] = true
		for _, entry := range conf.Columns[role] {
			v[foldEntry(entry)] = true
			if sqlShape.MatchString(string(entry)) {
				sql = append(sql, entry)
			}
		}
	}
	for _, text := range sql {
		for _, name := range sqllex.Names(string(text)) {
			v[fold(name)] = true
		}
	}
	delete(v, "")
	return v
}

// likeness is how much a row looks like the header.
type likeness struct{ known, filled int }

func (v headerNames) likeness(cells []string) likeness {
	var l likeness
	seen := map[string]bool{}
	for _, cell := range cells[:min(len(cells), maxColumns+1)] {
		key := fold(cell)
		if key != "" {
			l.filled++
		}
		if (v[key] || v == nil && worded(key)) && !seen[key] {
			l.known, seen[key] = l.known+1, true
		}
	}
	return l
}

// beats prefers known names. With none, the fullest row is the one to show in the error.
func (l likeness) beats(other likeness) bool {
	return l.known > other.known || other.known == 0 && l.filled > other.filled
}

// title is a row above the header.
type title struct {
	line  int
	cells []string
}

func blank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// find returns the positions of the headers that fold to key.
func (p *part) find(key string) []int {
	var found []int
	for i, header := range p.header {
		if key != "" && fold(header) == key {
			found = append(found, i)
		}
	}
	return found
}
