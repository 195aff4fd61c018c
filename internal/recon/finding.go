package recon

import (
	"slices"
	"time"

	"github.com/shopspring/decimal"
)

// Kind is a kind of finding.
type Kind string

// The kinds. One event can have several.
const (
	Missing        Kind = "missing"
	Rekeyed        Kind = "rekeyed"
	Unproven       Kind = "unproven"
	Extra          Kind = "extra"
	Duplicate      Kind = "duplicate"
	Conflict       Kind = "conflict"
	StatusMismatch Kind = "status_mismatch"
	Changed        Kind = "changed"
	Unkeyed        Kind = "unkeyed"
)

// AllKinds lists the kinds in the order in which reports show them.
var AllKinds = []Kind{Missing, Rekeyed, Unproven, Extra, Duplicate, Conflict, StatusMismatch, Changed, Unkeyed}

// MismatchKind says how the two sides' states disagree.
type MismatchKind string

// The kinds of status mismatch; the first that fits is reported.
const (
	Stale         MismatchKind = "stale"
	Ahead         MismatchKind = "ahead"
	StatusDiffers MismatchKind = "differs"
	Gap           MismatchKind = "gap"
)

// Finding is everything that is wrong with one event.
type Finding struct {
	ID string

	// Lost has a row for each of the sender's versions in the window, lowest
	// first, when the receiver has no row with this ID.
	Lost []Row
	// Twin is the row that holds a lost event under another ID, which makes it rekeyed rather than missing.
	Twin *Twin
	// Unproven says why the receiver's table cannot prove that a lost event never arrived.
	Unproven Reason
	// Extra is the receiver's current row, when the sender has none.
	Extra *Row
	// ReplayOf is the ID of the sender's event that an extra repeats.
	ReplayOf string
	// Unrecorded marks an extra that an earlier stage of the funnel has, so that it is a gap in the sender's records.
	Unrecorded bool

	Repeats []Repeat
	// RepeatedEarlier says that all the copies came from an earlier hop of the funnel.
	RepeatedEarlier bool
	Mismatch        *Mismatch
	Changes         []Change
	// OtherPeriod can be set with or without a finding.
	OtherPeriod *OtherPeriod
	// Delivery is set for a missing or stale event, where the pair has a log.
	Delivery *Delivery

	// Current is the event's current version: the sender's where it has one.
	Current Row
	// Where is the row that places the finding in an hour and a segment, and
	// Last the latest occurred_at among its affected rows in the window.
	Where Row
	Last  time.Time
}

// Repeat is a version that one side holds more than once.
type Repeat struct {
	Side          Side
	Version       Version
	Copies        uint64
	Payloads      uint64 // distinct contents
	Surplus       Money  // the amounts of all copies but the first
	CustomSurplus CustomMoney
}

// Mismatch holds the two rows whose states disagree: each side's current one,
// or for StatusDiffers the highest shared version whose statuses differ.
type Mismatch struct {
	Kind MismatchKind
	Rows Sides[Row]
}

// Change is a shared version that differs in roles other than the status.
type Change struct {
	Fields Roles
	Rows   Sides[Row]
	// Latest marks the highest version that both sides hold.
	Latest bool
}

// Is reports whether the event has a finding of this kind.
func (f *Finding) Is(kind Kind) bool {
	switch kind {
	case Missing:
		return len(f.Lost) > 0 && f.Twin == nil && f.Unproven == ""
	case Unproven:
		return len(f.Lost) > 0 && f.Twin == nil && f.Unproven != ""
	case Rekeyed:
		return len(f.Lost) > 0 && f.Twin != nil
	case Extra:
		return f.Extra != nil
	case StatusMismatch:
		return f.Mismatch != nil
	case Changed:
		return len(f.Changes) > 0
	default:
		for _, repeat := range f.Repeats {
			if kind == Duplicate && repeat.Side == Receiver || kind == Conflict && repeat.Payloads > 1 {
				return true
			}
		}
		return false
	}
}

// AddsNoCopy reports whether the sender has every copy that the receiver has.
func (f *Finding) AddsNoCopy() bool {
	return !slices.ContainsFunc(f.Repeats, func(received Repeat) bool {
		return received.Side == Receiver && !slices.ContainsFunc(f.Repeats, func(sent Repeat) bool {
			return sent.Side == Sender && sent.Version == received.Version && sent.Copies >= received.Copies && sent.Payloads >= received.Payloads
		})
	})
}

// Count returns how many kinds of finding the event has. It is 0 for an event
// that is listed only for a retry or for its period.
func (f *Finding) Count() int {
	n := 0
	for _, kind := range AllKinds {
		if f.Is(kind) {
			n++
		}
	}
	return n
}

// AtStake is the most that any one of the event's findings could cost, in
// minor units of its current version's currency. It is never negative, so that
// a lost refund does not cancel a lost sale.
func (f *Finding) AtStake() decimal.Decimal {
	var most decimal.Decimal
	weigh := func(minor decimal.Decimal) { most = decimal.Max(most, minor.Abs()) }
	if f.Is(Missing) || f.Is(Unproven) || f.Is(Extra) || f.Is(StatusMismatch) {
		weigh(f.Current.Amount.Decimal)
	}
	for _, repeat := range f.Repeats {
		if repeat.Side == Receiver {
			weigh(repeat.Surplus[f.Current.Currency])
		}
	}
	for _, change := range f.Changes {
		switch {
		case change.Latest && change.Fields.Has(Currency):
			weigh(f.Current.Amount.Decimal)
		case change.Latest && change.Fields.Has(AmountMinor):
			weigh(change.Rows.Receiver.Amount.Decimal.Sub(change.Rows.Sender.Amount.Decimal))
		}
	}
	return most
}

// ChangedFields lists the roles that differ in any shared version.
func (f *Finding) ChangedFields() Roles {
	fields := Roles{}
	for _, change := range f.Changes {
		fields = append(fields, change.Fields...)
	}
	slices.SortFunc(fields, compareRoles)
	return slices.Compact(fields)
}
