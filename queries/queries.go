// Package queries embeds the SQL whose shape is fixed. Each file selects from
// names that the planner defines before it: side, or sender and receiver.
package queries

import (
	_ "embed"

	"whrecon/internal/recon"
)

// The queries. Each file's header gives its question and its columns.
var (
	//go:embed settings.sql
	Settings recon.SQL
	//go:embed table.sql
	Table recon.SQL
	//go:embed columns.sql
	Columns recon.SQL
	//go:embed table_names.sql
	TableNames recon.SQL
	//go:embed replica_guard.sql
	ReplicaGuard recon.SQL
	//go:embed daily_delay.sql
	DailyDelay recon.SQL
	//go:embed cardinality.sql
	Cardinality recon.SQL
	//go:embed distinct_keys.sql
	DistinctKeys recon.SQL
	//go:embed repeats.sql
	Repeats recon.SQL
	//go:embed prefilter.sql
	Prefilter recon.SQL
	//go:embed ambiguous_histories.sql
	AmbiguousHistories recon.SQL
	//go:embed anti_join.sql
	AntiJoin recon.SQL
	//go:embed anti_join_current.sql
	AntiJoinCurrent recon.SQL
	//go:embed anti_join_versions.sql
	AntiJoinVersions recon.SQL
	//go:embed anti_join_states.sql
	AntiJoinStates recon.SQL
	//go:embed superseded.sql
	Superseded recon.SQL
	//go:embed hash_probe.sql
	HashProbe recon.SQL
	//go:embed unmapped_statuses.sql
	UnmappedStatuses recon.SQL
	//go:embed current_statuses.sql
	CurrentStatuses recon.SQL
)
