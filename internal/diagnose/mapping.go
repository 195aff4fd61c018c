package diagnose

import (
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// Mapping is how a side's config gets its roles. Advice builds on it.
type Mapping struct {
	// Columns has a role's column, or one for each part of a composite key.
	Columns map[recon.Role][]Column
	// IsFile marks a side whose SQL sees text, and whose types come from its values.
	IsFile  bool
	Dialect recon.Dialect
	// MapsStatuses marks a side with a list of statuses.
	MapsStatuses bool
}

// Column is what serves a role.
type Column struct {
	// SQL gives its value in the config. It is empty where no simple SQL does.
	SQL recon.SQL
	// Type is ClickHouse's, without Nullable and LowCardinality.
	Type string
	// Exact marks an integer or a decimal, which has Scale decimal places.
	Exact bool
	Scale int32
}

// only returns the column of a role that has just one.
func (m *Mapping) only(role recon.Role) Column {
	if columns := m.Columns[role]; len(columns) == 1 {
		return columns[0]
	}
	return Column{}
}

// amount returns the role under which the side maps its money.
func (m *Mapping) amount() (recon.Role, Column) {
	role := recon.AmountMinor
	if len(m.Columns[recon.Amount]) > 0 {
		role = recon.Amount
	}
	column := m.only(role)
	if m.Dialect != recon.ClickHouse {
		// The advice on rounding is in ClickHouse's SQL.
		column.SQL = ""
	}
	return role, column
}

func columnLine(side recon.Side, role recon.Role, sql ...recon.SQL) report.ConfigLine {
	return report.ConfigLine{Under: string(side) + ".columns", Text: string(role) + ": " + format.YAMLSQL(sql)}
}
