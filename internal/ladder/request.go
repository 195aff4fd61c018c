// Package ladder runs a drill. It compares totals, narrows down to the segments that
// differ, finds the IDs in them, and returns a report only if the ledger balances.
package ladder

import (
	"cmp"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/recon"
	"whrecon/internal/trail"
)

// Request is one drill of one pair.
type Request struct {
	Pair   config.Pair
	Window recon.Window
	Only   []recon.Filter
	Now    time.Time
	// ShortcutRows, unless 0, replaces the number of rows at which the shortcuts for large windows begin.
	// It changes no answer, and lets a test take a small window through them.
	ShortcutRows uint64
	// Findings, if set, gets every event that has a finding or was retried,
	// oldest first, and only once the ledger has balanced. A finding is valid only during the call.
	Findings func(*recon.Finding) error
	// Progress, if set, is told what the drill is doing. It may be called from
	// several goroutines.
	Progress func(trail.Progress)
}

// largeRows, both sides added, are read faster than a shortcut could be tried, and keep
// the anti-join's hash table near the CPU's cache.
const largeRows = 2_000_000

func (r *Request) largeRows() uint64 { return cmp.Or(r.ShortcutRows, largeRows) }
