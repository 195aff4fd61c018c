package report

import (
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
)

// StatementFormat numbers the layout of a Statement's JSON.
const StatementFormat = 1

// Statement is a window's events, each once and at its current state, as both sides have them.
type Statement struct {
	Format  int            `json:"format"`
	Pair    string         `json:"pair"`
	Verdict Verdict        `json:"verdict"`
	Now     time.Time      `json:"now"`
	Window  CheckedWindow  `json:"window"`
	Only    []recon.Filter `json:"only"`
	// SplitBy is empty for a pair that is not split. All its lines then have the value "".
	SplitBy   recon.Role      `json:"split_by"`
	Exponents recon.Exponents `json:"exponents"`
	// Lines are ordered by value, currency and status.
	Lines []StatementLine `json:"lines"`
	// Warnings and Notes can name tables and any value, so they are not for a partner.
	Warnings []string `json:"warnings"`
	Notes    []string `json:"notes"`
}

// LineKey is what tells a statement's lines apart.
type LineKey struct {
	Value    string `json:"value"`
	Currency string `json:"currency"`
	Status   string `json:"status"`
}

// StatementLine leads from the sender to the receiver: Sender plus the parts of the bridge is Receiver, in events and in money.
type StatementLine struct {
	LineKey
	Sender   EventSum `json:"sender"`
	Receiver EventSum `json:"receiver"`
	// Bridge has signed minor units and BridgeEvents signed counts. Both have all of BridgeParts.
	Bridge       map[BridgePart]decimal.Decimal `json:"bridge"`
	BridgeEvents map[BridgePart]int64           `json:"bridge_events"`
}

// EventSum is some events and their minor units.
type EventSum struct {
	Events int64           `json:"events"`
	Minor  decimal.Decimal `json:"amount_minor"`
}

// BridgePart is one reason for which the sides differ.
type BridgePart string

// The parts.
const (
	BridgeMissing     BridgePart = "missing"
	BridgeExtra       BridgePart = "extra"
	BridgeDuplicate   BridgePart = "duplicate"
	BridgeStatus      BridgePart = "status"
	BridgeAmount      BridgePart = "amount"
	BridgeOtherPeriod BridgePart = "other_period"
	// BridgeOtherID is events that the receiver has under another ID, and BridgeUnproven those that it may have had.
	BridgeOtherID  BridgePart = "other_id"
	BridgeUnproven BridgePart = "unproven"
	// BridgeOtherValue is events that the receiver books under another value, or outside the filters.
	BridgeOtherValue BridgePart = "other_value"
	BridgeCurrency   BridgePart = "currency"
	BridgeInFlight   BridgePart = "in_flight"
	// BridgeNoID is rows with no ID, which cannot be matched.
	BridgeNoID BridgePart = "no_id"
)

// BridgeParts lists the parts in the order in which they are shown.
var BridgeParts = []BridgePart{
	BridgeMissing, BridgeExtra, BridgeDuplicate, BridgeStatus, BridgeAmount, BridgeOtherPeriod,
	BridgeOtherID, BridgeUnproven, BridgeOtherValue, BridgeCurrency, BridgeInFlight, BridgeNoID,
}

// Dispute is one event that one value's bridge has entries for. An event that two values book has one for each,
// and neither holds anything of the other. All the entries of all disputes add up to the lines' bridges.
type Dispute struct {
	Value string
	// Key has the parts of the event's ID. It is empty for rows with no ID, of which one dispute can stand for several.
	Key []string
	// States are nil for a side that does not have the event under this value.
	States  recon.Sides[*EventState]
	Entries []BridgeEntry
	// Copies is how often the receiver has the event, if more than once.
	Copies uint64
	// OtherID is the ID under which the other side has the event, if that is known.
	OtherID string
	// Delivery is nil unless the delivery log was asked about the event.
	Delivery *recon.Delivery
}

// EventState is an event as one side has it now.
type EventState struct {
	OccurredAt       time.Time
	Status, Currency string
	Minor            decimal.NullDecimal
	ClickID          string
}

// BridgeEntry is what one event adds to one part of one of its value's lines.
type BridgeEntry struct {
	Currency, Status string
	Part             BridgePart
	EventSum
}
