package ladder

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"whrecon/internal/exec"
	"whrecon/internal/output/format"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

// unmappedWarned is how many values a warning names.
const unmappedWarned = 5

const tooManyUnmapped = "The %[1]s has too many unmapped statuses to count; check %[1]s.columns.status."

// CountUnmapped reports the statuses that the sides' lists do not know.
func (d *Session) CountUnmapped(ctx context.Context) error {
	for _, side := range recon.BothSides {
		if !d.Plan.CanRead(side) || !d.Plan.MapsStatuses(side) || d.View.Grid.Empty() {
			continue
		}
		unmapped := &recon.Unmapped{Commonest: []recon.StatusRows{}}
		err := exec.Each(ctx, d.Trail, d.Plan.Unmapped(side, &d.View), func(status planner.UnmappedStatus) error {
			addUnmapped(unmapped, status)
			return nil
		})
		if errors.Is(err, exec.ErrMemory) {
			d.Warn(tooManyUnmapped, side)
			continue
		}
		if err != nil {
			return err
		}
		d.reportUnmapped(side, unmapped)
	}
	return nil
}

func addUnmapped(unmapped *recon.Unmapped, status planner.UnmappedStatus) {
	unmapped.Rows, unmapped.Values = status.AllRows, status.AllValues
	unmapped.Commonest = append(unmapped.Commonest, status.StatusRows)
}

func (d *Session) reportUnmapped(side recon.Side, unmapped *recon.Unmapped) {
	*d.Report.Unmapped.Of(side) = unmapped
	if unmapped.Rows > 0 {
		d.Warn("The %s has statuses that %[1]s.statuses does not map, which are compared as they are: %s.", side, describeUnmapped(unmapped))
	}
}

func describeUnmapped(u *recon.Unmapped) string {
	var parts []string
	for _, value := range u.Commonest[:min(len(u.Commonest), unmappedWarned)] {
		rows := format.Count(value.Rows) + " rows"
		if value.Rows == 1 {
			rows = "1 row"
		}
		parts = append(parts, fmt.Sprintf("%q in %s", value.Status, rows))
	}
	if more := u.Values - uint64(len(parts)); more > 0 {
		parts = append(parts, format.AndMore(more))
	}
	return strings.Join(parts, ", ")
}
