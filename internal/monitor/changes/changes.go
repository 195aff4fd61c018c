// Package changes tells which hours of a side changed, without hashing their rows.
package changes

import (
	"context"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

// Marker is what one side's table looked like. The zero value knows nothing.
type Marker struct{}

// Change is what is known of an hour.
type Change int

// An hour that is Unknown may have other rows than before, and one that is Changed is known to.
const (
	Unchanged Change = iota
	Unknown
	Changed
)

// Request names a side and its hours.
type Request struct {
	Conns exec.Conns
	Plan  *planner.Plan
	Side  recon.Side
	Zone  *time.Location
	// Kept holds all the hours that may ever be asked about.
	Kept recon.Window
	// Asked are the whole hours that need an answer now.
	Asked []recon.Window
	// Thorough is set for the daily pass.
	Thorough bool
}

// Since lists, by their starts in UTC, the asked hours that may have changed since they were last asked about.
func Since(_ context.Context, r Request, _ Marker) (map[time.Time]Change, Marker, error) {
	hours := map[time.Time]Change{}
	for _, window := range r.Asked {
		grid := recon.NewGrid(window, r.Zone)
		for _, hour := range grid.Hours() {
			hours[grid.StartOf(hour)] = Unknown
		}
	}
	return hours, Marker{}, nil
}
