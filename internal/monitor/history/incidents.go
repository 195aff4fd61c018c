package history

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/store"
)

const incidentsFolder = "incidents/"

var incidentID = regexp.MustCompile(`^\d{8}T[0-9A-Za-z-]+$`)

func incidentName(id string) string { return incidentsFolder + id + ".json" }

// Incident is an incident's file. Note and Mute are added as it is read.
type Incident struct {
	Format int    `json:"format"`
	Pair   string `json:"pair"`
	// Value is set if the pair is split.
	Value *string `json:"value,omitzero"`
	ID    string  `json:"id"`
	// Merged has the IDs of the incidents that it has absorbed.
	Merged []string `json:"merged,omitempty"`
	recon.Window
	Alerting bool `json:"alerting"`
	// Lasting says that its loss goes on, and Usual that it goes on and counts as normal now.
	Lasting  bool      `json:"lasting"`
	Usual    bool      `json:"usual,omitempty"`
	OpenedAt time.Time `json:"opened_at"`
	// One that no longer alerts has RecoveredAt if it was mended, and otherwise ClosedAt.
	RecoveredAt time.Time `json:"recovered_at,omitzero"`
	ClosedAt    time.Time `json:"closed_at,omitzero"`

	// Affected, Missing and AtStake are the present figures of its hours.
	Affected     uint64           `json:"affected"`
	PeakAffected uint64           `json:"peak_affected"`
	Missing      uint64           `json:"missing"`
	AtStake      recon.Money      `json:"at_stake_minor"`
	Segments     []report.Segment `json:"segments"`
	Reasons      []alert.Reason   `json:"reasons"`

	// Export is nil for an incident with no findings, or whose export is still to be made.
	Export *Export `json:"export"`
	Note   *Note   `json:"note,omitempty"`
	Mute   *Mute   `json:"mute,omitempty"`
}

// Mute is why an incident is kept quiet, and for how long.
type Mute struct {
	// Incident is the one that was muted, which may be an earlier one of the same gap.
	Incident string    `json:"incident"`
	Reason   string    `json:"reason"`
	Until    time.Time `json:"until"`
}

// Incidents is what `incidents` lists.
type Incidents struct {
	Format    int        `json:"format"`
	Incidents []Incident `json:"incidents"`
	// Older counts those left out.
	Older uint64 `json:"older"`
}

// Record joins one of the state's incidents with its export.
func (s *State) Record(i *alert.Incident) Incident {
	record := Incident{
		Format: Format, Pair: s.Pair, Value: s.Value, ID: i.ID, Merged: i.Merged, Window: i.Window,
		Alerting: i.Alerting, Lasting: i.Lasting, Usual: i.Usual, OpenedAt: i.OpenedAt, RecoveredAt: i.RecoveredAt, ClosedAt: i.ClosedAt,
		Affected: i.Events, PeakAffected: i.PeakEvents, Missing: i.Missing, AtStake: recon.Money{},
		Segments: append([]report.Segment{}, i.Segments...), Reasons: i.Reasons,
	}
	record.AtStake.AddAll(i.AtStake)
	if export, ok := s.Exports[i.ID]; ok {
		record.Export = &export
	}
	return record
}

// Standing is Record with the mute that is in force at a time.
func (s *State) Standing(i *alert.Incident, now time.Time) Incident {
	record := s.Record(i)
	if mute := i.MutedBy(s.Mutes, now); mute != nil {
		record.Mute = &Mute{mute.Incident, mute.Reason, mute.Until}
	}
	return record
}

// IncidentIDs lists every incident in the store, oldest first.
func (h *History) IncidentIDs(ctx context.Context) ([]string, error) {
	names, err := h.store.List(ctx, h.prefix+incidentsFolder)
	var ids []string
	for _, name := range names {
		if id := strings.TrimSuffix(strings.TrimPrefix(name, h.prefix+incidentsFolder), ".json"); incidentID.MatchString(id) && h.State.Incident(id) == nil {
			ids = append(ids, id)
		}
	}
	for _, incident := range h.State.Incidents {
		ids = append(ids, incident.ID)
	}
	slices.Sort(ids)
	return ids, err
}

// Incident reads one incident, as it stands at a time, or fails with store.ErrNotFound.
func (h *History) Incident(ctx context.Context, id string, now time.Time) (record Incident, err error) {
	switch live := h.State.Incident(id); {
	case live != nil:
		record = h.State.Standing(live, now)
	case !incidentID.MatchString(id):
		return record, store.ErrNotFound
	default:
		if err := load(ctx, h, incidentName(id), &record); err != nil {
			return record, err
		}
	}
	for _, id := range record.ids() {
		if err := load(ctx, h, noteName(id), &record.Note); !errors.Is(err, store.ErrNotFound) {
			return record, err
		}
	}
	return record, nil
}

// ValueText is the incident's value, or "" if its pair is not split.
func (i *Incident) ValueText() string {
	if i.Value == nil {
		return ""
	}
	return *i.Value
}

func (i *Incident) ids() []string { return append([]string{i.ID}, i.Merged...) }
