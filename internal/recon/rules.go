package recon

import (
	"encoding/binary"
	"time"

	"github.com/shopspring/decimal"
)

// Rules say how a pair's rows are compared. They follow from the config and
// the two tables, and do not depend on the window.
type Rules struct {
	// Roles lists every role that the pair can have, mapped or not.
	Roles    RoleList
	Mode     Mode
	Compared Roles
	Mapped   Sides[Roles]
	// CustomMoney lists the pair's own money roles that are compared.
	CustomMoney Roles
	// Tolerance is the largest difference in a row's money that is no change, in major units.
	Tolerance decimal.Decimal
	Exponents Exponents
	// Final marks a side whose engine replaces rows and that is read with FINAL.
	Final Sides[bool]
	// The coarser of the two sides' precisions, for occurred_at and for a time version.
	TimePrecision, VersionPrecision time.Duration
}

// Shared reports whether both sides have the role, compared or not.
func (r *Rules) Shared(role Role) bool {
	return r.Mapped.Sender.Has(role) && r.Mapped.Receiver.Has(role)
}

// MoneyComparable reports whether identical rows have the same amount in the
// same currency, which the ledger's money needs.
func (r *Rules) MoneyComparable() bool { return r.Compared.Has(AmountMinor) && r.sameCurrencies() }

// LedgerMoney lists the custom money roles of which the same is true.
func (r *Rules) LedgerMoney() Roles {
	if r.sameCurrencies() {
		return r.CustomMoney
	}
	return nil
}

func (r *Rules) sameCurrencies() bool {
	return r.Compared.Has(Currency) || !r.Mapped.Sender.Has(Currency) && !r.Mapped.Receiver.Has(Currency)
}

// Unversioned reports whether an event's states are told apart by their content, for want of a shared version.
func (r *Rules) Unversioned() bool { return r.Mode == Current && !r.Compared.Has(StatusVersion) }

// OrdersByArrival reports whether a side's rows of one event are successive
// states that only recorded_at tells apart.
func (r *Rules) OrdersByArrival(side Side) bool {
	mapped := *r.Mapped.Of(side)
	return r.Mode == Current && !mapped.Has(StatusVersion) && mapped.Has(RecordedAt)
}

// SharedVersion is a row's version as the other side would spell it. Where
// versions are not compared, all rows share one.
func (r *Rules) SharedVersion(row *Row) Version {
	if !r.Compared.Has(StatusVersion) {
		return Version{}
	}
	return row.Version.Truncate(r.VersionPrecision)
}

func (r *Rules) CompareVersions(a, b *Row) int {
	return r.SharedVersion(a).Compare(r.SharedVersion(b))
}

// comparedText spells a role so that equal values are equal texts. It is empty for the ID and the state.
func (r *Rules) comparedText(row *Row, role Role) string {
	switch role {
	case EventID, StatusVersion, Status:
		return ""
	case OccurredAt:
		return timeText(row.OccurredAt.Truncate(r.TimePrecision))
	default:
		return row.Text(role)
	}
}

// ChangedFields lists the compared roles, other than the state, in which two rows differ by more than is tolerated.
func (r *Rules) ChangedFields(a, b *Row) Roles {
	var fields Roles
	for _, role := range r.Compared {
		if r.comparedText(a, role) != r.comparedText(b, role) && !r.Tolerates(role, a, b) {
			fields = append(fields, role)
		}
	}
	return fields
}

// FieldsText is the same for two rows that have no changed fields. With a tolerance it leaves
// the money out; without one, rows that have the same text have no changed fields.
func (r *Rules) FieldsText(row *Row) string {
	var text []byte
	for _, role := range r.Compared {
		if r.Tolerant() && r.IsMoney(role) {
			continue
		}
		value := r.comparedText(row, role)
		text = append(binary.AppendUvarint(text, uint64(len(value))), value...)
	}
	return string(text)
}

// Newer reports whether version a is known to come after b. Times count at the
// sides' coarser precision, and nothing orders a time against a number.
func (r *Rules) Newer(a, b Version) bool {
	if a.Kind == NoVersion || b.Kind == NoVersion || (a.Kind == TimeVersion) != (b.Kind == TimeVersion) {
		return false
	}
	return a.Truncate(r.VersionPrecision).Compare(b.Truncate(r.VersionPrecision)) > 0
}
