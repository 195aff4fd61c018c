package report

import (
	"time"

	"whrecon/internal/recon"
)

// CauseCode names a cause.
type CauseCode string

// The causes.
const (
	Outage            CauseCode = "outage"
	RateLimited       CauseCode = "rate_limited"
	NeverSent         CauseCode = "never_sent"
	Refused           CauseCode = "refused"
	AcceptedButAbsent CauseCode = "accepted_but_absent"
	SegmentDropped    CauseCode = "segment_dropped"
	Replayed          CauseCode = "replayed_under_new_id"
	IDSpelling        CauseCode = "id_spelling"
	IDLost            CauseCode = "id_lost"
	NotProvable       CauseCode = "not_provable"
	NotIdempotent     CauseCode = "not_idempotent"
	StaleVersion      CauseCode = "stale_version"
	StatusMapping     CauseCode = "status_mapping"
	TimeShift         CauseCode = "time_shift"
	AmountUnits       CauseCode = "amount_units"
	AmountSign        CauseCode = "amount_sign"
	AmountRounding    CauseCode = "amount_rounding"
	ValueSpelling     CauseCode = "value_spelling"
	Truncated         CauseCode = "truncated"
	// GapAtReceiver and GapAtSender are events that passed that side's stage of a funnel, and left no record there.
	GapAtReceiver CauseCode = "gap_at_receiver"
	GapAtSender   CauseCode = "gap_at_sender"
	// RepeatedEarlier is copies that a hop's sender got from the hop before.
	RepeatedEarlier CauseCode = "repeated_earlier"
	// Unexplained holds the events with a finding that no rule accounts for.
	Unexplained CauseCode = "unexplained"
)

// Cause is one explanation that the evidence supports. A code can occur more
// than once, as for two outages, and an event can have several causes.
type Cause struct {
	Code CauseCode `json:"code"`
	// Summary is the evidence in a sentence. It can hold text from the tables.
	Summary  string             `json:"summary"`
	Events   uint64             `json:"events"`
	Evidence map[string]float64 `json:"evidence"`
	// Period is the first and last occurred_at among the events.
	recon.Period
	// Segment has the dimensions in which nearly all the events have one value.
	Segment map[recon.Role]string `json:"segment"`
	// AmountMinor is what the events are worth, each at its current version.
	AmountMinor recon.Money `json:"amount_minor"`
	Safeguard   string      `json:"safeguard"`
	// Role is the one that differs only in spelling or rounding.
	Role recon.Role `json:"role,omitempty"`
	// Config would make the sides equal in that role.
	Config []ConfigLine `json:"config,omitempty"`
	// Resend says whether sending the events again fixes it.
	Resend bool `json:"resend"`
}

// ConfigLine is a line of YAML for a pair's config.
type ConfigLine struct {
	// Under is the key in the pair that the line belongs to, as in sender.columns.
	Under string `json:"under"`
	Text  string `json:"text"`
}

// StatusCell is the sender's events that have one status there and one at the
// receiver. Events with no status mismatch count as having the same on both.
type StatusCell struct {
	Sender string `json:"sender"`
	// Receiver is nil for the events of which it has no row.
	Receiver *string `json:"receiver"`
	Events   uint64  `json:"events"`
}

// HeatSegments is how many segments, the worst first, a heat map has.
const HeatSegments = 16

// HeatRow is one event type in one GEO, in the hours in which it has findings.
type HeatRow struct {
	EventType string     `json:"event_type"`
	Geo       string     `json:"geo"`
	Hours     []HeatCell `json:"hours"`
}

// HeatCell is one hour of a HeatRow.
type HeatCell struct {
	Hour     time.Time `json:"hour"`
	Affected uint64    `json:"affected"`
	Missing  uint64    `json:"missing"`
	// MissingRows of SenderRows is the share lost. SenderRows is 0 where it was not counted.
	MissingRows uint64 `json:"missing_rows"`
	SenderRows  uint64 `json:"sender_rows"`
}
