// Package changes tells which hours of a side changed, without hashing their rows.
//
// It remembers how many rows each hour had, and which parts held them. While those parts are
// only merged, the rows are all still there, so an hour with the same count has the same rows.
package changes

import (
	"context"
	"errors"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/source"
)

// Marker is what one side's table looked like. The zero value knows nothing.
type Marker struct {
	// Table is a hash of the table's definition and of the SQL that reads it.
	Table  string `json:"table,omitempty"`
	Server server `json:"server,omitzero"`
	Hours  hours  `json:"hours,omitzero"`
	// Later counts the rows after the last of the Hours.
	Later uint64 `json:"later,omitempty"`
	Parts []part `json:"parts,omitempty"`
	// HidesRows is set when the parts cannot be listed cheaply. The next daily pass tries again.
	HidesRows bool `json:"hides_rows,omitempty"`
}

// Change is what is known of an hour.
type Change int

// An hour that is Unknown may have other rows than before. One that is Changed has gained or lost stored rows.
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
	// Kept holds all the hours that may ever be asked about, also those that are not closed yet.
	Kept recon.Window
	// Asked are the whole hours that need an answer now.
	Asked []recon.Window
	// Thorough is set for the daily pass.
	Thorough bool
}

// Since lists, by their starts in UTC, the asked hours that may have changed since they were last asked about.
// Call it before reading the rows, and store its Marker only when the listed hours are up to date.
func Since(ctx context.Context, r Request, before Marker) (map[time.Time]Change, Marker, error) {
	// An hour stays Unknown until something proves more.
	answer := map[time.Time]Change{}
	for _, window := range r.Asked {
		grid := recon.NewGrid(window, r.Zone)
		for _, hour := range grid.Hours() {
			answer[grid.StartOf(hour)] = Unknown
		}
	}
	if table := r.Conns.Copy(r.Side); table != nil {
		marker, err := compareSums(ctx, r, table, before, answer)
		return answer, marker, err
	}
	table, ok := r.Plan.PartTable(r.Side)
	if !ok {
		return answer, Marker{}, nil
	}
	if len(answer) == 0 || before.HidesRows && !r.Thorough {
		return answer, before, nil
	}
	s := &search{Request: r, table: table, asked: answer, found: map[time.Time]Change{}}
	if err := s.run(ctx, before); errors.Is(err, exec.ErrBadRow) {
		// The side's where may be there to keep such a row from the time's expression.
		return answer, Marker{}, nil
	} else if err != nil {
		return answer, Marker{}, source.UnlessRefused(err)
	}
	for start, change := range s.found {
		if answer[start] = change; change == Unchanged {
			delete(answer, start)
		}
	}
	return answer, s.Marker, nil
}
