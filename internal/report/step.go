package report

import (
	"whrecon/internal/recon"
)

// Step is one query of the trail. A rung that runs on each side has two steps,
// with the same outcome.
type Step struct {
	Rung recon.Rung `json:"rung"`
	Task recon.Task `json:"task"`
	// Side is empty for a query that reads both.
	Side recon.Side `json:"side,omitempty"`
	// Attempt is above 1 when the ladder was redone; the last attempt stands.
	Attempt int    `json:"attempt"`
	QueryID string `json:"query_id"`
	// SQL can be pasted into a client. Abridged says that a long list of keys
	// in it was cut, so that it returns only a part of the rows.
	SQL      recon.SQL `json:"sql"`
	Abridged bool      `json:"abridged,omitempty"`
	RowsRead uint64    `json:"rows_read"`
	Seconds  float64   `json:"seconds"`
	// RowsCopied came from PostgreSQL or MySQL for this query. Seconds leaves out that time.
	RowsCopied uint64 `json:"rows_copied,omitempty"`

	// Examined and Differing count segments, or IDs on rung 5 and for repeats.
	// Examined is 0 where it is not known.
	Examined  uint64 `json:"examined"`
	Differing uint64 `json:"differing"`
	// Segments lists the first SegmentsPerStep of those that differed.
	Segments []recon.SegmentDiff `json:"segments"`
	Note     string              `json:"note,omitempty"`
}

// SegmentsPerStep keeps a report small when a million segments differ.
const SegmentsPerStep = 200
