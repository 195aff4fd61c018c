package changes

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/recon"
)

// compareSums is Since for a table in PostgreSQL or MySQL, which sums up its own hours so that no row is copied.
func compareSums(ctx context.Context, r Request, table exec.Copy, before Marker, answer map[time.Time]Change) (Marker, error) {
	marker := Marker{Table: fmt.Sprintf("%.12x", sha256.Sum256([]byte(r.Plan.Reading(r.Side))))}
	if before.Table != marker.Table {
		before = Marker{}
	}
	end := before.Hours.grid().End
	for _, window := range r.Asked {
		end = recon.Latest(end, window.End)
	}
	marker.Hours = before.Hours.moved(recon.NewGrid(r.Kept, r.Zone).Origin, end)
	for _, window := range r.Asked {
		grid := recon.NewGrid(window, r.Zone)
		sums, err := table.HourSums(ctx, grid)
		if err != nil {
			return Marker{}, err
		}
		for _, hour := range grid.Hours() {
			start := grid.StartOf(hour)
			i, kept := marker.Hours.index(start)
			if !kept {
				continue
			}
			if answer[start] = marker.Hours.update(i, uint64(sums[hour].Fingerprint)+sums[hour].Rows); answer[start] == Unchanged {
				delete(answer, start)
			}
		}
	}
	return marker, nil
}
