package alert

import (
	"slices"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	leadingReasons = 3
	maxConcerns    = 200
)

// Incident is the hours from the first to the last of some losses that touch or overlap.
type Incident struct {
	// ID is the UTC hour at which the incident began when it was opened.
	ID string `json:"id"`
	// Merged has the IDs of the incidents that this one has absorbed.
	Merged []string `json:"merged,omitempty"`
	recon.Window
	// Overdue marks the incident of a checkpoint that has stopped.
	Overdue  bool `json:"overdue,omitempty"`
	Alerting bool `json:"alerting"`
	// Lasting says that a loss goes on, and Usual that one has been taken into the baseline.
	Lasting  bool      `json:"lasting,omitempty"`
	Usual    bool      `json:"usual,omitempty"`
	OpenedAt time.Time `json:"opened_at"`
	GrewAt   time.Time `json:"grew_at,omitzero"`
	// One that no longer alerts has RecoveredAt if it was mended, and otherwise ClosedAt.
	RecoveredAt time.Time `json:"recovered_at,omitzero"`
	ClosedAt    time.Time `json:"closed_at,omitzero"`

	// Figures are the present ones, over all the incident's hours.
	Figures
	PeakEvents uint64 `json:"peak_events"`

	// Segments, Reasons and Concerns stay as they last were once it stops alerting.
	// Segments are worst first, and Reasons are the few that say most.
	Segments []report.Segment `json:"segments,omitempty"`
	Reasons  []Reason         `json:"reasons"`
	// Concerns has the worst reason on each subject, for mutes to be held against.
	Concerns []Reason `json:"concerns"`

	// Causes are the main ones that a drill of its hours up to DiagnosedUntil found.
	Causes         []report.CauseCode `json:"causes,omitempty"`
	DiagnosedUntil time.Time          `json:"diagnosed_until,omitzero"`

	// Announced is nil unless the last message said that the incident is alerting.
	Announced *Announcement `json:"announced,omitempty"`

	// Hours lets Past take over an hour's figures when the history drops it.
	Hours []HourFigures `json:"hours,omitempty"`
	// Past is of the hours before PastEnd.
	Past    Figures   `json:"past,omitzero"`
	PastEnd time.Time `json:"past_end,omitzero"`
}

// Is reports whether id names this incident or one that it has absorbed.
func (i *Incident) Is(id string) bool { return i.ID == id || slices.Contains(i.Merged, id) }

// Current reports whether the incident alerts and has gone on, opened or grown since a time.
func (i *Incident) Current(since time.Time) bool {
	return i.Alerting && (i.Lasting || recon.Latest(i.End, i.OpenedAt, i.GrewAt).After(since))
}

// mainCause is the part of an incident's events that a cause needs to be news.
const mainCause = 0.1

// Diagnose notes the causes that a drill of the incident has found.
func (i *Incident) Diagnose(causes []report.Cause, until time.Time) {
	i.Causes, i.DiagnosedUntil = nil, until
	for _, cause := range causes {
		// Any outage looks like data that ends early, while it lasts.
		named := cause.Code != report.Unexplained && cause.Code != report.Truncated
		if named && float64(cause.Events) >= mainCause*float64(i.Flagged) && !slices.Contains(i.Causes, cause.Code) {
			i.Causes = append(i.Causes, cause.Code)
		}
	}
}

// refresh recounts the incident from the sorted hours.
func (i *Incident) refresh(hours []Hour, now time.Time) {
	for _, f := range i.Hours {
		if f.Hour.Before(hours[0].Hour) {
			i.Past, i.PastEnd = i.Past.plus(f.Figures), f.Hour.Add(time.Hour)
		}
	}
	before, dismissed := i.Figures, false
	i.Figures, i.Hours, i.Lasting, i.Usual = i.Past, nil, false, false
	var reasons []Reason
	for _, h := range pointers(Within(hours[indexOf(hours, i.PastEnd):], i.Window)) {
		f := figuresOf(h)
		i.Hours = append(i.Hours, HourFigures{h.Hour.UTC(), f})
		i.Figures, dismissed = i.plus(f), dismissed || len(h.Dismissed) > 0
		for _, m := range h.Marks {
			reasons = append(reasons, m.Reason)
			i.Lasting, i.Usual = i.Lasting || m.Course == Lasting, i.Usual || m.Course == Usual
		}
	}
	i.PeakEvents = max(i.PeakEvents, i.Events)
	if i.Flagged > before.Flagged || i.AlertingHours > before.AlertingHours {
		i.GrewAt = now.UTC()
	}

	// An hour that left the history while alerting was never mended, but it is dismissed with the rest.
	if dismissed && len(reasons) == 0 {
		i.Past.AlertingHours = 0
	}
	was := i.Alerting
	i.Alerting = len(reasons) > 0 || i.Past.AlertingHours > 0
	switch {
	case len(reasons) > 0:
		i.RecoveredAt, i.ClosedAt = time.Time{}, time.Time{}
		i.explain(reasons)
	case was && !i.Alerting && dismissed:
		i.ClosedAt = now.UTC()
	case was && !i.Alerting:
		i.RecoveredAt = now.UTC()
	}
}

// explain picks, from the reasons of all hours, those that stand for the rest.
func (i *Incident) explain(reasons []Reason) {
	sortReasons(reasons)
	i.Reasons, i.Concerns, i.Segments = nil, nil, nil
	at := map[subject]int{}
	for _, r := range reasons {
		for _, segment := range append([]report.Segment{r.Segment}, r.Also...) {
			if segment != "" && len(i.Segments) < maxConcerns && !slices.Contains(i.Segments, segment) {
				i.Segments = append(i.Segments, segment)
			}
		}
		n, seen := at[r.subject()]
		switch {
		case seen:
			unnamed := max(r.Unnamed, i.Concerns[n].Unnamed)
			if r.intensity() > i.Concerns[n].intensity() {
				i.Concerns[n] = r
			}
			i.Concerns[n].Unnamed = unnamed
		case len(i.Concerns) < maxConcerns:
			at[r.subject()], i.Concerns = len(i.Concerns), append(i.Concerns, r)
			if len(i.Reasons) < leadingReasons {
				i.Reasons = append(i.Reasons, r)
			}
		}
	}
}
