package recon

// Class says why a row has no identical partner on the other side.
type Class string

// The classes; a row takes the first that fits.
const (
	ClassUnkeyed   Class = "unkeyed"
	ClassInFlight  Class = "in_flight"
	ClassMissing   Class = "missing_or_rekeyed"
	ClassUnproven  Class = "unproven"
	ClassExtra     Class = "extra"
	ClassTolerated Class = "within_tolerance"
	ClassRepeated  Class = "repeated_copy"
	ClassVersion   Class = "version_other_side_lacks"
	ClassChanged   Class = "changed_or_moved"
)

// AllClasses lists the classes in order.
var AllClasses = []Class{ClassUnkeyed, ClassInFlight, ClassMissing, ClassUnproven, ClassExtra, ClassTolerated, ClassRepeated, ClassVersion, ClassChanged}

// Sum is a number of rows and their money.
type Sum struct {
	Rows        uint64      `json:"rows"`
	AmountMinor Money       `json:"amount_minor"`
	CustomMinor CustomMoney `json:"custom_minor,omitempty"`
}

// Of returns the amount or a custom money role.
func (s Sum) Of(role Role) Money {
	if role == AmountMinor {
		return s.AmountMinor
	}
	return s.CustomMinor[role]
}

// Ledger shows that the findings account for the totals:
// sender − its unmatched rows + the receiver's unmatched rows = receiver.
type Ledger struct {
	Totals    Sides[Sum] `json:"totals"`
	Unmatched Sides[Sum] `json:"leftovers"`
	// Lines has the classes that hold a row, in order.
	Lines []LedgerLine `json:"lines"`
	// Tolerated counts the rows that differ only within the tolerance. Its money is the receiver's minus the sender's.
	Tolerated *Sum `json:"within_tolerance,omitempty"`
	// MoneyChecked is false when amounts or currencies are not compared; the
	// ledger then covers rows only.
	MoneyChecked bool `json:"money_checked"`
	// Unexplained counts the rows by which the equation is off, hour by hour,
	// and at least one for an hour that is off in money or fingerprint alone.
	Unexplained uint64 `json:"unexplained"`
}

// LedgerLine is the unmatched rows of one class.
type LedgerLine struct {
	Class Class `json:"class"`
	Sides[Sum]
}
