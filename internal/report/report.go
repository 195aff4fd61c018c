// Package report holds the results of the commands, as their JSON shows them, and sums findings into a report.
package report

import (
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
)

// Format numbers the layout of report.json and of the files it lists.
const Format = 1

// Verdict is the answer in one word.
type Verdict string

// The verdicts. A drill that could not check has none.
const (
	Match   Verdict = "match"
	Differs Verdict = "differs"
	Open    Verdict = "open"
	NoData  Verdict = "no_data"
)

// Report is the result of a drill. It keeps counts and a few samples, and is
// enough to draw every view; the findings themselves are streamed.
type Report struct {
	Format  int            `json:"format"`
	Pair    string         `json:"pair"`
	Verdict Verdict        `json:"verdict"`
	Window  CheckedWindow  `json:"window"`
	Only    []recon.Filter `json:"only"`
	Now     time.Time      `json:"now"`

	Watermark      time.Time            `json:"watermark"`
	WatermarkBasis recon.WatermarkBasis `json:"watermark_basis"`

	Compare     recon.Mode  `json:"compare"`
	Compared    recon.Roles `json:"compared"`
	NotCompared recon.Roles `json:"not_compared"`
	// UncomparedColumns are those that both tables have and that no compared role reads.
	UncomparedColumns []string `json:"uncompared_columns"`
	// CustomMoney lists the pair's own money roles that are compared.
	CustomMoney recon.Roles `json:"custom_money,omitempty"`
	// Tolerance is in major units.
	Tolerance decimal.Decimal           `json:"tolerance,omitzero"`
	Sources   recon.Sides[recon.Source] `json:"sources"`
	Exponents recon.Exponents           `json:"exponents"`

	Totals recon.Sides[recon.Totals] `json:"totals"`
	// EventTotals counts each event once, at its last state in the window. A report from a digest has none.
	EventTotals *recon.Sides[recon.EventSum] `json:"event_totals,omitempty"`
	OtherPeriod OtherPeriod                  `json:"other_period,omitzero"`
	Findings    map[recon.Kind]uint64        `json:"findings"`
	// Affected counts each event with a finding once, plus the unkeyed rows.
	Affected   uint64                        `json:"affected"`
	Mismatches map[recon.MismatchKind]uint64 `json:"status_mismatch_kinds"`
	// UnprovenReasons counts the unproven events by their reason.
	UnprovenReasons map[recon.Reason]uint64 `json:"unproven_reasons,omitempty"`
	// PlaceholderIDs stand in for real IDs, so their rows count as unkeyed.
	PlaceholderIDs []string `json:"placeholder_ids,omitempty"`
	// ChangedFields counts the changed events by the role that differs.
	ChangedFields map[recon.Role]uint64 `json:"changed_fields"`
	// Replays counts the extras that repeat one of the sender's events.
	Replays uint64 `json:"replays"`
	// Retried counts the events of which the sender holds identical copies.
	Retried  uint64 `json:"retried"`
	InFlight uint64 `json:"in_flight"`
	// Unseen counts the events in flight of which the receiver has no row yet.
	Unseen uint64 `json:"in_flight_unseen"`

	Impact map[string]*Impact `json:"impact"`
	// ImpactByStatus splits Impact by each event's current status, and then by currency.
	ImpactByStatus map[string]map[string]*Impact     `json:"impact_by_status,omitempty"`
	CustomImpact   map[recon.Role]map[string]*Impact `json:"custom_impact,omitempty"`
	Incident       *recon.Period                     `json:"incident"`
	FirstSegment   *Cell                             `json:"first_segment"`
	Hours          []HourSummary                     `json:"hours"`
	Ledger         recon.Ledger                      `json:"ledger"`
	Samples        map[recon.Kind][]Sample           `json:"samples"`

	// Causes are ordered by their events, with Unexplained last.
	Causes []Cause `json:"causes"`
	// Delivery is nil unless the pair has a log and some event is missing or stale.
	Delivery *recon.DeliverySummary `json:"delivery"`
	// StatusTable is empty unless there is a status mismatch.
	StatusTable []StatusCell `json:"status_table"`
	// Unmapped is nil for a side with no statuses list.
	Unmapped recon.Sides[*recon.Unmapped] `json:"unmapped_statuses,omitzero"`
	HeatMap  []HeatRow                    `json:"heat_map"`

	// Warnings name what may make the answer mislead; Notes say how it was reached.
	Warnings []string `json:"warnings"`
	Notes    []string `json:"notes"`

	// Preparation holds the queries that are no rung, such as the watermark's.
	Preparation []Step `json:"preparation"`
	Trail       []Step `json:"trail"`

	// Digest is set when the other side was seen only through a digest.
	Digest *DigestBasis `json:"digest,omitempty"`

	Files map[string]File `json:"files,omitempty"`
}

// CheckedWindow is the window that was asked for and how much of it was closed.
type CheckedWindow struct {
	recon.Window
	CheckedUntil time.Time `json:"checked_until"`
	Timezone     string    `json:"timezone"`
}

// Impact is the money at stake in one currency, in minor units. The kinds
// overlap, so they are never added up.
type Impact struct {
	Missing        decimal.Decimal `json:"missing"`
	Rekeyed        decimal.Decimal `json:"rekeyed"`
	Unproven       decimal.Decimal `json:"unproven"`
	Extra          decimal.Decimal `json:"extra"`
	Duplicate      decimal.Decimal `json:"duplicate"`
	StatusMismatch decimal.Decimal `json:"status_mismatch"`
	Changed        decimal.Decimal `json:"changed"`
}

// Cell is one hour of one event type in one GEO.
type Cell struct {
	Hour      time.Time `json:"hour"`
	EventType string    `json:"event_type"`
	Geo       string    `json:"geo"`
}

// HourSummary is one checked hour. Each affected event is counted in one hour.
type HourSummary struct {
	Hour         time.Time                      `json:"hour"`
	Rows         recon.Sides[uint64]            `json:"rows"`
	Fingerprints recon.Sides[recon.Fingerprint] `json:"fingerprints"`
	Affected     uint64                         `json:"affected"`
	Missing      uint64                         `json:"missing"`
	InFlight     uint64                         `json:"in_flight"`
}

// Sample is one of the oldest events with a finding of some kind.
type Sample struct {
	EventID     string              `json:"event_id"`
	OccurredAt  time.Time           `json:"occurred_at"`
	EventType   string              `json:"event_type"`
	Geo         string              `json:"geo"`
	AmountMinor decimal.NullDecimal `json:"amount_minor"`
	Currency    string              `json:"currency"`
	// Detail is a few words on this event, such as "replay of e17".
	Detail string `json:"detail,omitempty"`
}

// File is one file of an export.
type File struct {
	Rows   uint64 `json:"rows"`
	SHA256 string `json:"sha256"`
}

// MoneyRoles lists the amount and then the custom money.
func (r *Report) MoneyRoles() recon.Roles {
	return append(recon.Roles{recon.AmountMinor}, r.CustomMoney...)
}

// ImpactOf returns one of those roles' impact by currency.
func (r *Report) ImpactOf(role recon.Role) map[string]*Impact {
	if role == recon.AmountMinor {
		return r.Impact
	}
	return r.CustomImpact[role]
}

// Decide returns the verdict that the rest of the report supports.
func (r *Report) Decide() Verdict {
	return Decide(r.Affected, r.IsOpen(), r.Totals.Sender.Rows+r.Totals.Receiver.Rows)
}

// IsOpen reports whether some of the window's events are not due yet.
func (r *Report) IsOpen() bool { return r.Window.CheckedUntil.Before(r.Window.End) || r.Unseen > 0 }

// Decide returns the verdict on a window with so many findings and rows.
func Decide(affected uint64, open bool, rows uint64) Verdict {
	switch {
	case affected > 0:
		return Differs
	case open:
		return Open
	case rows == 0:
		return NoData
	default:
		return Match
	}
}
