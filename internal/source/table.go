package source

import (
	"fmt"
	"slices"
	"strings"

	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/source/sheet"
)

// The engine's default database takes any file in its folder for a table.
const localDatabase = "files"

func createTable(table planner.TableName, columns []*sheet.Column) []recon.SQL {
	definitions := make([]string, len(columns))
	for i, c := range columns {
		stored := " String"
		if c.Numeric() {
			stored = " Int64"
		}
		definitions[i] = string(planner.Identifier(c.Name)) + stored
	}
	return tableOf(table, definitions, "tuple()")
}

// tableOf makes a table that is never merged: it is read a few times and dropped.
func tableOf(table planner.TableName, definitions []string, order string) []recon.SQL {
	return []recon.SQL{
		recon.SQL(fmt.Sprintf("CREATE OR REPLACE TABLE %s (%s) ENGINE = MergeTree ORDER BY %s SETTINGS parts_to_delay_insert = 100000, "+
			"parts_to_throw_insert = 100000, auto_statistics_types = '', ratio_of_defaults_for_sparse_serialization = 1",
			table.SQL(), strings.Join(definitions, ", "), order)),
		"SYSTEM STOP MERGES " + table.SQL(),
	}
}

// roles maps each role onto the loaded table. The types are given here rather
// than stored, since a column's precision is known only after its last row.
// other is nil unless the other side is a file too.
func roles(reader, other *sheet.Reader) map[recon.Role][]recon.SQL {
	columns := map[recon.Role][]recon.SQL{}
	for role, bindings := range reader.Roles {
		columns[role] = nil
		for _, binding := range bindings {
			sql := binding.SQL
			if binding.Formula != nil {
				sql = formula(binding.Formula)
			}
			if c := binding.Column; c != nil {
				shape := c.Shape
				if shape.Meaning == sheet.Undecided && other != nil && len(other.Roles[role]) > 0 && other.Roles[role][0].Column != nil {
					shape = other.Roles[role][0].Column.Shape
				}
				sql = typed(c, shape)
			}
			columns[role] = append(columns[role], sql)
		}
	}
	return columns
}

func typed(c *sheet.Column, shape sheet.Shape) recon.SQL {
	name := planner.Identifier(c.Name)
	switch shape.Meaning {
	case sheet.Time:
		if !c.Numeric() {
			name = "toInt64OrZero(" + name + ")"
		}
		return recon.SQL(fmt.Sprintf("toDateTime64(fromUnixTimestamp64Nano(%s, 'UTC'), %d, 'UTC')", name, shape.Places))
	case sheet.Amount:
		return amount(name, shape)
	case sheet.Integer, sheet.Undecided:
		return "toInt64OrZero(" + name + ")"
	case sheet.Unsigned:
		return "toUInt64OrZero(" + name + ")"
	default:
		return name
	}
}

// amount takes the narrowest exact type, in which only empty text is NULL.
func amount(name recon.SQL, shape sheet.Shape) recon.SQL {
	digits := shape.Whole + shape.Places
	switch {
	case digits <= 18 && shape.Places == 0:
		return "toInt64OrNull(" + name + ")"
	case digits <= 18:
		return recon.SQL(fmt.Sprintf("toDecimal64OrNull(nullIf(%s, ''), %d)", name, shape.Places))
	default:
		// The planner reads text into its widest decimal.
		return name
	}
}

// quotientPlaces is how many decimals a division keeps.
const quotientPlaces = 12

// formula works in decimals, so that 3 × 0.1 is 0.3. An empty cell counts as 0, as in a bank's columns of credit and debit.
func formula(terms []sheet.Term) recon.SQL {
	least := 0
	if slices.ContainsFunc(terms, func(term sheet.Term) bool { return term.Operator == "/" }) {
		least = quotientPlaces
	}
	parts := make([]string, len(terms))
	for i, term := range terms {
		switch _, fraction, _ := strings.Cut(term.Number, "."); {
		case term.Column != nil:
			parts[i] = fmt.Sprintf("toDecimal256OrZero(%s, %d)", planner.Identifier(term.Column.Name), max(term.Column.Places, least))
		case term.Number != "":
			parts[i] = fmt.Sprintf("toDecimal256('%s', %d)", term.Number, max(len(fraction), least))
		default:
			parts[i] = term.Operator
		}
	}
	return recon.SQL("toString(" + strings.Join(parts, " ") + ")")
}
