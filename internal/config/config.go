// Package config turns the YAML file and the environment into validated values.
package config

import (
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// Config is a whole config file.
type Config struct {
	Warehouse Warehouse
	// Store is a folder or an s3:// prefix, and empty when the file names none.
	Store string
	// Retention is how long the store keeps history; 0 is for ever.
	Retention time.Duration
	// Pairs has the hops of the funnels too, after the others.
	Pairs   []Pair
	Funnels []Funnel
	Notify  []Target
	Metrics Metrics
}

// Warehouse says how to reach ClickHouse and how much to ask of it.
type Warehouse struct {
	DSN recon.Secret
	// MaxQueryMemory is the bytes that any one query may use.
	MaxQueryMemory uint64
	// QueryTimeout is how long any one query may take.
	QueryTimeout time.Duration
	// StallTimeout is how long a server that should be sending may be silent; 0 is no limit.
	StallTimeout time.Duration
	// Retries is how often a transient error is tried again.
	Retries uint
	// Owner is the side whose own DSN this is, if it is not the warehouse's.
	Owner recon.Side
	// Local marks whrecon's own engine, whose rows should stay on this machine.
	Local bool
}

// Pair is one sender and one receiver, with defaults filled in.
type Pair struct {
	Name    string
	Zone    *time.Location
	Compare recon.Mode
	Ignore  recon.Roles // never holds Amount, which is read as AmountMinor
	// CustomRoles are the pair's own, beyond the default ones.
	CustomRoles recon.RoleList
	// Tolerance is the largest difference of one event's money that is no finding, in major units.
	Tolerance   decimal.Decimal
	Margin      time.Duration
	MaxLateness time.Duration
	Watermark   recon.WatermarkRule
	// Recheck is the trailing span that every run looks at again.
	Recheck time.Duration
	// Lookback is how far back the daily pass looks for changed hours; 0 turns it off.
	Lookback time.Duration
	Alert    report.Thresholds
	Sides    recon.Sides[Side]
	// DeliveryLog is nil when the pair has none. It has only a DSN, a table, a filter and columns.
	DeliveryLog *Side
	// Redeliver is nil when the pair has no such block; see Redelivery.
	Redeliver *Redeliver
	// SplitBy is the dimension each of whose values the scheduled job watches by itself, if any.
	SplitBy recon.Role
	Values  []ValueSettings
	// Hop is nil unless the pair is part of a funnel.
	Hop *Hop
}

// Side is one table and the meaning of its columns.
type Side struct {
	// DSN is not set for a table in the warehouse, or a log beside the sender.
	DSN   Template
	Table Table
	// File is nil for a table. Once it has been loaded, Table is its copy in the local engine.
	File  *File
	Where recon.SQL
	// Columns has the roles that the file lists. A role set to null has an
	// empty list, and only event_id can have several expressions.
	Columns map[recon.Role][]recon.SQL
	// Final is nil when the table's engine decides.
	Final     *bool
	Exponents recon.Exponents
	// Statuses is empty when the side's words are compared as they are.
	Statuses []recon.StatusWord
	// Zone is that of a PostgreSQL or MySQL table's times that have none. It is nil if it was not given.
	Zone *time.Location
}

// Table is an unquoted name. An empty Database means the connection's own.
type Table struct {
	Database, Name string
	// Label names the file or table that this one is a copy of, if it is one.
	Label string
}

func (t Table) String() string {
	if t.Label != "" {
		return t.Label
	}
	if t.Database == "" {
		return t.Name
	}
	return t.Database + "." + t.Name
}
