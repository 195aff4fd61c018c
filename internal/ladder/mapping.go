package ladder

import (
	"whrecon/internal/diagnose"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

// mapping tells the diagnosis how a side's config gets its roles.
func (d *Session) mapping(side recon.Side) diagnose.Mapping {
	file := d.Pair.Sides.Of(side).File
	m := diagnose.Mapping{Columns: map[recon.Role][]diagnose.Column{}, IsFile: file != nil, Dialect: d.Plan.Schema(side).Dialect(), MapsStatuses: d.Plan.MapsStatuses(side)}
	for role, expressions := range d.Plan.Schema(side).Roles {
		for i, e := range expressions {
			e = e.Written()
			name, scale, exact := planner.NumberOf(e.Type)
			column := diagnose.Column{SQL: e.SQL, Type: name, Exact: exact, Scale: int32(scale)}
			// The plan reads a file's loaded copy, whose names the config cannot use.
			if file != nil {
				column.SQL = ""
				if written := file.Snapshot.SQL[role]; len(written) == len(expressions) {
					column.SQL = written[i]
				}
				if column.SQL != e.SQL {
					column.Type = "String"
				}
			}
			m.Columns[role] = append(m.Columns[role], column)
		}
	}
	return m
}
