package recon

// Dialect is the SQL in which a side's columns and where are written.
type Dialect string

// The dialects. MariaDB has MySQL's.
const (
	ClickHouse Dialect = ""
	PostgreSQL Dialect = "PostgreSQL"
	MySQL      Dialect = "MySQL"
)
