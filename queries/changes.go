package queries

import (
	_ "embed"

	"whrecon/internal/recon"
)

// The queries that tell what changed in a table.
var (
	//go:embed table_state.sql
	TableState recon.SQL
	//go:embed active_parts.sql
	ActiveParts recon.SQL
	//go:embed merged_inserts.sql
	MergedInserts recon.SQL
	//go:embed logged_inserts.sql
	LoggedInserts recon.SQL
)
