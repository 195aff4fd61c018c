package ladder

import (
	"maps"
	"slices"

	"whrecon/internal/recon"
)

// maxPlaceholders is the most IDs that can stand in for real ones. With more, the column is no ID.
const maxPlaceholders = 20

// treatAsUnkeyed has the rest of the drill count the rows of some IDs as having none.
func (d *Session) treatAsUnkeyed(placeholders map[uint64]string) error {
	ids := slices.Sorted(maps.Values(placeholders))
	d.unkeyed = append(d.unkeyed, slices.Sorted(maps.Keys(placeholders))...)
	if len(d.unkeyed) > maxPlaceholders {
		return recon.Usagef("columns.event_id: more than %d IDs, such as %q, are each shared by many events, so the column does not identify an event; "+
			"map another column, or add a part to the key", maxPlaceholders, ids[0])
	}
	d.Plan = d.Plan.WithPlaceholders(d.unkeyed)
	for _, id := range ids {
		d.notePlaceholder(id)
	}
	return nil
}

func (d *Session) notePlaceholder(id string) {
	d.Report.PlaceholderIDs = append(d.Report.PlaceholderIDs, id)
	d.Warn("%s, so its rows count as having no ID.", recon.DescribePlaceholder(id))
}
