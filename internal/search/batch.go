package search

import (
	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

const (
	// keyBytes is what a key costs the server in the most expensive query by keys.
	keyBytes = 1024
	// copiedEvents is the bound for a side in another database. It is asked by values, which Go must hold in place of their keys.
	copiedEvents = 50_000
)

// BatchSize is how many events one query may ask for, given the server's memory and the most that the caller can hold.
func BatchSize(plan *planner.Plan, memory uint64, most int) int {
	if plan.Copied(recon.Sender) || plan.Copied(recon.Receiver) {
		most = min(most, copiedEvents)
	}
	return int(min(uint64(most), memory/keyBytes))
}
