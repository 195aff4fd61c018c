package report

import (
	"encoding/json"
	"maps"

	"whrecon/internal/recon"
)

// Segment is the events that have some values of some dimensions, spelled as the store spells
// them. The empty one is all events. Its JSON is an object with a key for each dimension.
type Segment recon.Values

// SegmentOf puts the dimensions in their usual order, so that equal segments are equal keys.
func SegmentOf(values map[recon.Role]string) Segment {
	roles := recon.RolesIn(values)
	texts := make([]string, len(roles))
	for i, role := range roles {
		texts[i] = recon.SpelledText(values[role])
	}
	return Segment(recon.NewValues(roles, texts...))
}

// Values returns the text of each dimension.
func (s Segment) Values() map[recon.Role]string { return maps.Collect(recon.Values(s).All()) }

// Holds reports whether all events of the other segment are in this one.
func (s Segment) Holds(other Segment) bool {
	for role, text := range recon.Values(s).All() {
		found := false
		for otherRole, otherText := range recon.Values(other).All() {
			found = found || role == otherRole && text == otherText
		}
		if !found {
			return false
		}
	}
	return true
}

// Wider lists the segments that alerts test among those which hold this one:
// its type × GEO, and then each of its dimensions alone.
func (s Segment) Wider() []Segment {
	var wider []Segment
	var cell recon.Roles
	for role, text := range recon.Values(s).All() {
		wider = append(wider, Segment(recon.NewValues(recon.Roles{role}, text)))
		if recon.CellDimensions.Has(role) {
			cell = append(cell, role)
		}
	}
	if len(cell) < len(recon.CellDimensions) {
		return wider
	}
	return append([]Segment{Segment(recon.Values(s).Only(cell))}, wider...)
}

// MarshalJSON writes an object.
func (s Segment) MarshalJSON() ([]byte, error) { return recon.JSON(s.Values()) }

// UnmarshalJSON reads what MarshalJSON wrote.
func (s *Segment) UnmarshalJSON(text []byte) error {
	var values map[recon.Role]string
	err := json.Unmarshal(text, &values)
	*s = SegmentOf(values)
	return err
}
