package sheet

import (
	"fmt"
	"slices"
	"strings"

	"whrecon/internal/recon"
)

// mostBlanks bounds the words for "none" that SQL lists.
const mostBlanks = 4

// cleanup is what the reader did to a column's cells, which SQL on the cells would have to do too.
type cleanup struct {
	trimmed, decimalComma bool
	// blanks are the texts that were read as empty.
	blanks []string
	// beyondSQL marks anything else, such as a currency sign that was dropped.
	beyondSQL bool
}

// noteReading compares a cell with the value that was read from it.
func (c *Column) noteReading(cell, value string) {
	if cell == value || c.cleanup.beyondSQL {
		return
	}
	did, bare := &c.cleanup, strings.TrimSpace(cell)
	did.trimmed = did.trimmed || bare != cell
	switch {
	case bare == value, c.kind == money && (value == "" || exponent.MatchString(bare)):
	case c.kind == money && strings.Replace(bare, ",", ".", 1) == value:
		did.decimalComma = true
	case value == "" && slices.Contains(did.blanks, bare):
	case value == "" && len(did.blanks) < mostBlanks && !strings.ContainsAny(bare, `'\`):
		did.blanks = append(did.blanks, strings.Clone(bare))
	default:
		did.beyondSQL = true
	}
}

// AsSQL gives, for each role of text or money, the config's SQL that reads what was read.
// It is empty where no simple SQL does. quote writes a header as a name.
func (r *Reader) AsSQL(quote func(string) recon.SQL) map[recon.Role][]recon.SQL {
	roles := map[recon.Role][]recon.SQL{}
	for role, bindings := range r.Roles {
		for _, binding := range bindings {
			sql := binding.SQL
			if c := binding.Column; c != nil {
				sql = c.asSQL(quote(c.header))
			}
			roles[role] = append(roles[role], sql)
		}
	}
	return roles
}

func (c *Column) asSQL(sql recon.SQL) recon.SQL {
	if c.cleanup.beyondSQL || c.kind == instant || c.kind == version {
		return ""
	}
	if c.cleanup.trimmed {
		sql = `trim(BOTH ' \t\r\n' FROM ` + sql + ")"
	}
	if c.cleanup.decimalComma {
		sql = "replaceOne(" + sql + ", ',', '.')"
	}
	for _, blank := range c.cleanup.blanks {
		sql = recon.SQL(fmt.Sprintf("nullIf(%s, '%s')", sql, blank))
	}
	return sql
}
