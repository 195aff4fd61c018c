package sheet

import (
	"fmt"
	"slices"
	"strings"

	"whrecon/internal/config"
	"whrecon/internal/recon"
	"whrecon/internal/sqllex"
	"whrecon/internal/suggest"
)

// Binding is what serves a role, or a part of a composite key: a Column, a Formula, or else SQL.
type Binding struct {
	Column  *Column
	Formula []Term
	SQL     recon.SQL
}

// bind chooses the columns to read, and checks that every part has them.
func (r *Reader) bind() error {
	headers := map[string]string{}
	for _, p := range slices.Backward(r.parts) {
		if len(p.header) > maxColumns {
			return recon.Usagef("%s has over %d columns, which is the limit; export only those that are compared", p.name, maxColumns)
		}
		for _, header := range p.header {
			headers[fold(header)] = strings.TrimSpace(header)
		}
	}
	delete(headers, "")
	r.Roles = map[recon.Role][]Binding{}
	for _, role := range r.roles() {
		r.Roles[role] = nil
		if err := r.bindRole(role, headers); err != nil {
			return err
		}
	}
	r.bindNames(r.Conf.Where, headers)
	if len(r.Columns) == 0 {
		return r.noHeader(recon.EventID, string(r.Conf.Columns[recon.EventID][0]))
	}
	for _, p := range r.parts {
		if _, err := r.positions(p); err != nil {
			return err
		}
	}
	return nil
}

// entries returns what the config lists for a role, or else the role's own name.
func (r *Reader) entries(role recon.Role, headers map[string]string) []recon.SQL {
	if listed, ok := r.Conf.Columns[role]; ok {
		return listed
	}
	// As on a table, a listed amount wins over the other kind, and otherwise minor units do.
	outranked := role == recon.AmountMinor && len(r.Conf.Columns[recon.Amount]) > 0 ||
		role == recon.Amount && len(r.Roles[recon.AmountMinor]) > 0
	if _, ok := headers[fold(string(role))]; ok && !outranked || role.Required() {
		return []recon.SQL{recon.SQL(role)}
	}
	return nil
}

func (r *Reader) bindRole(role recon.Role, headers map[string]string) error {
	entries := r.entries(role, headers)
	if r.kindOf(role) == instant && len(entries) > 1 {
		var parts []string
		for _, entry := range entries {
			header, ok := headers[foldEntry(entry)]
			if !ok {
				return r.noHeader(role, string(entry))
			}
			parts = append(parts, header)
		}
		c := r.addColumn(columnName(role), parts[0], instant)
		c.later, r.Roles[role] = parts[1:], []Binding{{Column: c}}
		return nil
	}
	for _, entry := range entries {
		if err := r.bindEntry(role, entry, headers); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) bindEntry(role recon.Role, entry recon.SQL, headers map[string]string) error {
	if header, ok := headers[foldEntry(entry)]; ok {
		name := columnName(role)
		if n := len(r.Roles[role]); n > 0 {
			name = fmt.Sprintf("%s_%d", name, n+1)
		}
		r.Roles[role] = append(r.Roles[role], Binding{Column: r.addColumn(name, header, r.kindOf(role))})
		return nil
	}
	if terms, unknown := splitFormula(entry, headers); r.kindOf(role) == money && len(terms) > 1 && unknown == "" {
		return r.bindFormula(role, entry, terms)
	} else if r.kindOf(role) == money && len(terms) > 1 && !sqlShape.MatchString(string(entry)) && strings.ContainsAny(string(entry), "*+") {
		return r.noHeader(role, unknown)
	}
	if !sqlShape.MatchString(string(entry)) {
		return r.noHeader(role, string(entry))
	}
	if err := config.CheckExpression(entry); err != nil {
		return recon.Usagef("%s.columns.%s is no header of %s, and as SQL: %w", r.Side, role, r.parts[0].name, err)
	}
	for _, c := range r.bindNames(entry, headers) {
		if r.kindOf(role) == instant && guessingSQL.MatchString(string(entry)) {
			c.guessedFor = role
		}
	}
	r.Roles[role] = append(r.Roles[role], Binding{SQL: entry})
	return nil
}

// bindNames reads the headers that some SQL names, under the spelling that it uses.
func (r *Reader) bindNames(sql recon.SQL, headers map[string]string) (named []*Column) {
	for _, name := range sqllex.Names(string(sql)) {
		header, ok := headers[fold(name)]
		if i := slices.IndexFunc(r.Columns, func(c *Column) bool { return c.Name == name }); i >= 0 {
			named = append(named, r.Columns[i])
		} else if ok {
			named = append(named, r.addColumn(name, header, verbatim))
		}
	}
	return named
}

func (r *Reader) noHeader(role recon.Role, wanted string) error {
	p := r.parts[0]
	var headers, shown []string
	for _, header := range p.header {
		header = strings.TrimSpace(header)
		if header != "" {
			headers, shown = append(headers, header), append(shown, quoted(header))
		}
	}
	const most = 20
	if len(shown) > most {
		shown = append(shown[:most], "…")
	}
	if r.file.Header == nil && !p.typed && (r.holdsTime(p.header) || slices.ContainsFunc(p.header, isSerial)) {
		return recon.Usagef("%s has no header %s; its first row looks like data: %s. Name its columns in their order: for example, %s",
			p.name, quoted(wanted), strings.Join(shown, ", "), r.headerSetting())
	}
	advice := fmt.Sprintf("Name the right one in a config, under %s.columns.%s, or let whrecon init find it", r.Side, role)
	// A header that is only a part of what is wanted would give a wrong answer.
	if closest, ok := suggest.Closest(wanted, headers); ok && len(fold(closest)) >= len(fold(wanted))-2 {
		advice = "The nearest is " + quoted(closest) + ". " + advice
	}
	if r.kindOf(role) == instant {
		advice += ". If the date and the time are apart, " + config.ListAdvice(role)
	}
	return recon.Usagef("%s has no header %s; its headers are %s. %s", p.name, quoted(wanted), strings.Join(shown, ", "), advice)
}

func (r *Reader) headerSetting() string {
	if r.file.FromFlag {
		return r.setting("header", "event_id,occurred_at,amount")
	}
	return r.setting("header", "[event_id, occurred_at, amount]")
}

// absent is the position of a column that a sparse part leaves out.
const absent = -1

// positions finds each column's headers in a part.
func (r *Reader) positions(p *part) ([][]int, error) {
	positions := make([][]int, len(r.Columns))
	for i, c := range r.Columns {
		for _, header := range append([]string{c.header}, c.later...) {
			switch found := p.find(fold(header)); {
			case len(found) > 1:
				return nil, recon.Usagef("%s: columns %d and %d are both headed %s; rename one", p.name, found[0]+1, found[1]+1, quoted(header))
			case len(found) == 1:
				positions[i] = append(positions[i], found[0])
			case p.sparse && !r.serves(c, recon.EventID) && !r.serves(c, recon.OccurredAt):
				positions[i] = append(positions[i], absent)
			default:
				return nil, recon.Usagef("%s has no header %s, which the %s's other files have; leave the file out, or give it that column", p.name, quoted(header), r.Side)
			}
		}
	}
	return positions, nil
}

// serves reports whether a column is all that serves a role.
func (r *Reader) serves(c *Column, role recon.Role) bool {
	return len(r.Roles[role]) == 1 && r.Roles[role][0].Column == c
}

// position returns where a part has the header that serves a role, or absent.
func (r *Reader) position(role recon.Role, positions [][]int) int {
	if i := slices.IndexFunc(r.Columns, func(c *Column) bool { return r.serves(c, role) }); i >= 0 {
		return positions[i][0]
	}
	return absent
}

// headerRoles gives each of the files' headers the roles that are read from it.
func (r *Reader) headerRoles() map[string]recon.Roles {
	reading := map[string]recon.Roles{}
	for role, bindings := range r.Roles {
		for _, binding := range bindings {
			for _, header := range binding.headers() {
				reading[fold(header)] = append(reading[fold(header)], role)
			}
		}
	}
	headers, seen := map[string]recon.Roles{}, map[string]bool{"": true}
	for _, p := range r.parts {
		for _, header := range p.header {
			if folded := fold(header); !seen[folded] {
				headers[strings.TrimSpace(header)], seen[folded] = reading[folded], true
			}
		}
	}
	return headers
}

// headers lists those that a binding reads. For SQL it has other names too.
func (b Binding) headers() []string {
	headers := sqllex.Names(string(b.SQL))
	if b.Column != nil {
		headers = append(append(headers, b.Column.header), b.Column.later...)
	}
	for _, term := range b.Formula {
		headers = append(headers, term.header)
	}
	return headers
}
