package report

import (
	"time"

	"whrecon/internal/recon"
)

// TaskTrace is every query of a trace.
const TaskTrace recon.Task = "trace"

// TraceFormat changes when a field of Trace changes its meaning or goes.
const TraceFormat = 1

// Trace is the timelines of the events that one ID leads to.
type Trace struct {
	Format int `json:"format"`
	// One of Pair and Funnel is empty.
	Pair     string `json:"pair"`
	Funnel   string `json:"funnel,omitempty"`
	Timezone string `json:"timezone"`
	ID       string `json:"id"`
	// MatchedBy is event_id or click_id, and empty when nothing was found.
	MatchedBy recon.Role `json:"matched_by"`
	Events    []Timeline `json:"events"`
	// OmittedEvents were found but are not shown.
	OmittedEvents int `json:"omitted_events"`
	// Incomplete says that a query met its limit, so that no conclusion is drawn.
	Incomplete bool            `json:"incomplete"`
	Searched   []Search        `json:"searched"`
	Exponents  recon.Exponents `json:"exponents"`
	Warnings   []string        `json:"warnings"`
	Trail      []Step          `json:"trail"`
	// Custom has the roles that the pair declares.
	Custom recon.RoleList `json:"-"`
}

// Search is the part of a table that was read. A zero time is no bound.
type Search struct {
	Source recon.Side  `json:"source"`
	Stage  string      `json:"stage,omitempty"`
	Table  string      `json:"table"`
	By     recon.Roles `json:"by"`
	Start  time.Time   `json:"start,omitzero"`
	End    time.Time   `json:"end,omitzero"`
}

// Timeline is what the tables hold of one event.
type Timeline struct {
	// EventID is empty for the rows that have none.
	EventID  string             `json:"event_id"`
	Findings []recon.Kind       `json:"findings"`
	Mismatch recon.MismatchKind `json:"mismatch,omitempty"`
	// ArrivedAs lists the receiver's extras that repeat this event, and ReplayOf
	// names the sender's event that this extra repeats.
	ArrivedAs []string `json:"arrived_as"`
	ReplayOf  string   `json:"replay_of,omitempty"`
	// Reason is set for an event that is unproven.
	Reason recon.Reason `json:"reason,omitempty"`
	// Class is set for an event that did not arrive, or is stale, and has attempts.
	Class recon.DeliveryClass `json:"delivery_class,omitempty"`
	// SeenAt is another stage of a hop's funnel that has the event, where one of the sides lacks it.
	SeenAt *recon.StageEvent `json:"seen_at,omitempty"`
	// Hops has, in the trace of a funnel, each hop that knows the ID.
	Hops []TimelineHop `json:"hops,omitempty"`
	// Summary is the closing line. It can hold text from the tables.
	Summary string  `json:"summary"`
	Entries []Entry `json:"entries"`
	// OmittedEntries were cut from the middle of Entries.
	OmittedEntries int `json:"omitted_entries"`
	// Current is the sender's current row, or else the receiver's, if any.
	Current *recon.Row `json:"-"`
}

// TimelineHop is what one hop of a funnel makes of an event.
type TimelineHop struct {
	Pair     string              `json:"pair"`
	From     string              `json:"from"`
	To       string              `json:"to"`
	Findings []recon.Kind        `json:"findings"`
	Mismatch recon.MismatchKind  `json:"mismatch,omitempty"`
	Reason   recon.Reason        `json:"reason,omitempty"`
	Class    recon.DeliveryClass `json:"delivery_class,omitempty"`
	Summary  string              `json:"summary"`
}

// Entry is one row of a side or of the log.
type Entry struct {
	// At is when the row was recorded, or else when the event occurred.
	At     time.Time  `json:"at,omitzero"`
	Source recon.Side `json:"source"`
	// Stage is set in the trace of a funnel. An attempt has the stage that it went to.
	Stage   string        `json:"stage,omitempty"`
	Version recon.Version `json:"status_version"`
	// Values holds a side's roles that are not empty.
	Values map[recon.Role]string `json:"values,omitempty"`
	// Differs holds the sender's values of the roles in which a receiver's row has others.
	Differs map[recon.Role]string `json:"differs,omitempty"`
	Answer  *string               `json:"http_status,omitempty"`
	Error   string                `json:"error,omitempty"`

	// Row is nil for an attempt. Sent is the row that Differs was taken from.
	Row  *recon.Row `json:"-"`
	Sent *recon.Row `json:"-"`
}

// Traced is everything that was read of one event.
type Traced struct {
	recon.Event
	Attempts []recon.Attempt
	// Twins, Unproven, ReplayOf and SeenAt are what the search of the stored rows found.
	Twins    []recon.Twin
	Unproven recon.Reason
	ReplayOf string
	SeenAt   *recon.StageEvent
}

// Began is the earliest time on any of the event's rows, or zero.
func (t *Traced) Began() time.Time {
	return earlierKnown(t.first(func(r *recon.Row) time.Time { return r.OccurredAt }), t.FirstRecorded())
}

// FirstRecorded is the earliest recorded_at on either side, or zero.
func (t *Traced) FirstRecorded() time.Time {
	return t.first(func(r *recon.Row) time.Time { return r.RecordedAt })
}

func (t *Traced) first(timeOf func(*recon.Row) time.Time) (first time.Time) {
	for _, side := range recon.BothSides {
		for _, row := range *t.Rows.Of(side) {
			first = earlierKnown(first, timeOf(&row))
		}
	}
	return first
}

func earlierKnown(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
