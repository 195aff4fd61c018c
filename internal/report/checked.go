package report

import (
	"cmp"
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
)

// CheckedHour is what the scheduled job knows of one closed hour.
type CheckedHour struct {
	Hour         time.Time                      `json:"hour"`
	Rows         recon.Sides[uint64]            `json:"rows"`
	Fingerprints recon.Sides[recon.Fingerprint] `json:"fingerprints"`
	// Totals count each event of the drilled window once, in the hour of its first row.
	Totals recon.Sides[EventTotals] `json:"totals,omitzero"`
	// Affected counts each event with a finding once, plus the unkeyed rows.
	Affected uint64                `json:"affected"`
	Findings map[recon.Kind]uint64 `json:"findings,omitempty"`
	// AtStake adds up Finding.AtStake, so no amount in it is negative.
	AtStake  recon.Money `json:"at_stake,omitempty"`
	InFlight uint64      `json:"in_flight"`
	// Open marks an hour that may hold an event which the receiver has not seen yet.
	Open bool `json:"open,omitempty"`
	// Groups add up to Findings, kind by kind.
	Groups []FindingGroup `json:"groups,omitempty"`
	// Traffic has the sender's events in each counted segment. One with none in this hour is left out.
	Traffic map[Segment]uint64 `json:"-"`
}

// EventTotals are one side's events, by currency. A row with no ID counts as an event.
type EventTotals map[string]CurrencyTotal

// CurrencyTotal is some events and their minor units, each at its last state.
type CurrencyTotal struct {
	Events uint64          `json:"events"`
	Minor  decimal.Decimal `json:"minor,omitzero"`
}

// Events adds up all currencies.
func (t EventTotals) Events() (events uint64) {
	for _, total := range t {
		events += total.Events
	}
	return events
}

// Money leaves out a currency that has none.
func (t EventTotals) Money() recon.Money {
	money := recon.Money{}
	for code, total := range t {
		if !total.Minor.IsZero() {
			money[code] = total.Minor
		}
	}
	return money
}

// Add adds some events in one currency, which it spells as the store will.
func (t *EventTotals) Add(code string, more CurrencyTotal) {
	if *t == nil {
		*t = EventTotals{}
	}
	code = recon.SpelledText(code)
	total := (*t)[code]
	total.Events += more.Events
	if !more.Minor.IsZero() {
		total.Minor = total.Minor.Add(more.Minor)
	}
	(*t)[code] = total
}

// FindingGroup is an hour's events that have one kind of finding and are alike in all else.
type FindingGroup struct {
	Kind recon.Kind `json:"kind"`
	// Segment has every dimension that the sender has. It has fewer for unkeyed rows, and for
	// extras at a receiver that has fewer. It has none past the limit on groups.
	Segment Segment `json:"segment,omitempty"`
	Events  uint64  `json:"events"`
	// Sent is the start of the hour in which the sender wrote the first row that the receiver lacks.
	// It is zero if that is the group's own hour or the next, or if no row is lacking.
	Sent     time.Time `json:"-"`
	Currency string    `json:"-"`
	// AtStake counts an event with several findings under the first, so the groups add up to the hour's.
	AtStake decimal.Decimal `json:"-"`
}

// Verdict is the answer for this hour.
func (h *CheckedHour) Verdict() Verdict {
	return Decide(h.Affected, h.Open, h.Rows.Sender+h.Rows.Receiver)
}

// TypeGeo is the values of CellDimensions as the JSON formats spell them.
type TypeGeo struct {
	EventType string `json:"event_type"`
	Geo       string `json:"geo"`
}

// TypeGeoOf picks the values of CellDimensions.
func TypeGeoOf(values recon.Values) TypeGeo {
	return TypeGeo{values.Get(recon.EventType), values.Get(recon.Geo)}
}

// In returns the segment that has these values in an hour.
func (s TypeGeo) In(hour recon.Hour) recon.Segment {
	return recon.Segment{Hour: hour, Values: recon.NewValues(recon.CellDimensions, s.EventType, s.Geo)}
}

// Compare orders by event type, then by GEO.
func (s TypeGeo) Compare(o TypeGeo) int {
	return cmp.Or(cmp.Compare(s.EventType, o.EventType), cmp.Compare(s.Geo, o.Geo))
}
