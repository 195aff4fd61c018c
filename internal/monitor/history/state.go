package history

import (
	"slices"
	"time"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/changes"
	"whrecon/internal/monitor/notify"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	// Format numbers the layout of the files for people and scripts.
	Format = 1
	// StateFormat numbers that of the state.
	StateFormat = 2
)

// State is all that one run hands to the next. It holds only the recent past,
// so it does not grow with the store's age.
type State struct {
	Format int    `json:"format"`
	Pair   string `json:"pair"`
	// Value is set in the state of one value, and Split in that of its pair.
	Value    *string `json:"value,omitzero"`
	Split    *Split  `json:"split,omitzero"`
	Revision uint64  `json:"revision"`
	// Writer tells a run its own revision from another's.
	Writer string `json:"writer"`
	// Checks counts the revisions that changed Hours.
	Checks uint64 `json:"checks"`

	// CheckedUntil is the checkpoint: every hour from the first up to it has a record.
	CheckedUntil time.Time `json:"checked_until,omitzero"`
	// SweptUntil is the end of the last day whose daily pass was finished.
	SweptUntil time.Time `json:"swept_until,omitzero"`
	// Verified is the latest that VerifiedUntil has been.
	Verified time.Time      `json:"verified,omitzero"`
	Progress alert.Progress `json:"progress,omitempty"`
	// Now and Watermark are the latest that a drill has used.
	Now         time.Time `json:"now,omitzero"`
	Watermark   time.Time `json:"watermark,omitzero"`
	LastSuccess time.Time `json:"last_success,omitzero"`
	// Settings stands for the config under which the recent hours were judged.
	Settings string `json:"settings"`
	// Thresholds are those that the hours' marks stand under. They are nil before the first run.
	Thresholds *report.Thresholds `json:"thresholds,omitempty"`
	// Recorded is what the receiver's arrival times said of late events at RecordedAt.
	Recorded   recon.Outstanding `json:"recorded,omitempty"`
	RecordedAt time.Time         `json:"recorded_at,omitzero"`
	Delay      Delay             `json:"delay,omitzero"`
	// Markers say what each side's table looked like when the hours were last brought up to date.
	Markers recon.Sides[changes.Marker] `json:"markers,omitzero"`
	Scatter recon.Scatter               `json:"scatter,omitzero"`
	// These have the starts of days. Revisit is drilled in full at once. The next daily pass looks
	// at Partial as a whole, and looks for the examined events of Unconfirmed in all other hours.
	Revisit     []time.Time `json:"revisit,omitempty"`
	Partial     []time.Time `json:"partial,omitempty"`
	Unconfirmed []time.Time `json:"unconfirmed,omitempty"`

	Incidents []alert.Incident `json:"incidents"`
	// Exports has each incident's latest.
	Exports map[string]Export `json:"exports"`
	Mutes   []alert.Mute      `json:"mutes"`
	Outbox  []Delivery        `json:"outbox"`
	// Published has the checksum of each file last written from this state.
	Published map[string]uint32 `json:"published"`
	Hours     []alert.Hour      `json:"hours"`
}

// Delay is what the watermark was last measured from, when, and under which of the pair's rules.
type Delay struct {
	Basis recon.WatermarkBasis `json:"basis"`
	At    time.Time            `json:"at"`
	Rules string               `json:"rules"`
}

// Export is a drill of an incident's hours.
type Export struct {
	Location string `json:"location"`
	recon.Window
	// Events is what the incident counted when the drill began, and Lasting whether its loss went on.
	Events       uint64                    `json:"events"`
	Lasting      bool                      `json:"lasting,omitempty"`
	Period       *recon.Period             `json:"period"`
	FirstSegment *report.Cell              `json:"first_segment"`
	Findings     map[recon.Kind]uint64     `json:"findings"`
	Impact       map[string]*report.Impact `json:"impact"`
	Causes       []report.Cause            `json:"causes"`
}

// Delivery is a message that one target has yet to get.
type Delivery struct {
	Target  string         `json:"target"`
	Message notify.Message `json:"message"`
	// ClaimedBy is the run that is sending it, or was when it died.
	ClaimedBy string    `json:"claimed_by,omitempty"`
	ClaimedAt time.Time `json:"claimed_at,omitzero"`
}

// Within returns the hours that begin in a window.
func (s *State) Within(window recon.Window) []alert.Hour { return alert.Within(s.Hours, window) }

// Hour returns the record of the hour that starts at a time, or nil.
func (s *State) Hour(start time.Time) *alert.Hour {
	if found := s.Within(recon.Window{Start: start, End: start.Add(time.Hour)}); len(found) > 0 {
		return &found[0]
	}
	return nil
}

// Oldest is the start of the hours that the state holds.
func (s *State) Oldest() time.Time {
	if len(s.Hours) == 0 {
		return s.CheckedUntil
	}
	return s.Hours[0].Hour
}

// VerifiedUntil is the checkpoint, or the first hour before it that is still open.
// It never goes back, though a later update can open an hour again.
func (s *State) VerifiedUntil() time.Time {
	for _, h := range s.Within(recon.Window{Start: s.Verified, End: s.CheckedUntil}) {
		if (h.Open || h.Unloaded) && h.Unchecked == "" {
			return h.Hour
		}
	}
	return s.CheckedUntil
}

// Incident returns nil for one that the state does not hold.
func (s *State) Incident(id string) *alert.Incident {
	if i := slices.IndexFunc(s.Incidents, func(i alert.Incident) bool { return i.Is(id) }); i >= 0 {
		return &s.Incidents[i]
	}
	return nil
}
