package recon

import (
	"cmp"
	"slices"
	"time"

	"github.com/shopspring/decimal"
)

// Row is one version of one event as one side stores it, in canonical form.
// Times are UTC; a zero time or empty text means that the value is absent.
type Row struct {
	OccurredAt  time.Time
	RecordedAt  time.Time
	Version     Version
	Amount      decimal.NullDecimal // minor units
	Status      string
	Currency    string
	ClickID     string
	PayloadHash string
	// Values holds the dimensions, and any text that the rules have no special use for, and custom money.
	Values Values

	// StoredStatus is the side's own word, where StatusMapped says that Status is the common one.
	StoredStatus string
	StatusMapped bool

	// Copies counts the stored rows that this one stands for.
	Copies uint64
	// Hash covers the compared roles. A fingerprint is the sum of these.
	Hash uint64
	// MatchKeys find the row's event without its exact ID.
	MatchKeys MatchKeys
	// Selected is false for a row that --only leaves out or, in a search of the stored rows, the side's where.
	Selected bool
}

// Text returns a role's value as reports spell it; empty when it is absent.
func (r *Row) Text(role Role) string {
	switch role {
	case OccurredAt:
		return timeText(r.OccurredAt)
	case RecordedAt:
		return timeText(r.RecordedAt)
	case StatusVersion:
		return r.Version.String()
	case AmountMinor:
		if r.Amount.Valid {
			return r.Amount.Decimal.String()
		}
	default:
		field := r.textField(role)
		if field != nil {
			return *field
		}
		return r.Values.Get(role)
	}
	return ""
}

// WrittenAt is when the row was recorded or, for a side that does not say, when the event occurred.
func (r *Row) WrittenAt() time.Time {
	if r.RecordedAt.IsZero() {
		return r.OccurredAt
	}
	return r.RecordedAt
}

// SentAt is when a sender's row was written, going by the times on it that can be true.
// A time far in the future would keep the row in flight for ever.
func (r *Row) SentAt(now time.Time) time.Time {
	for _, t := range []time.Time{r.RecordedAt, r.OccurredAt} {
		if !t.IsZero() && !t.After(now.Add(CutoffHorizon)) {
			return t
		}
	}
	return time.Time{}
}

// SetTexts gives each role the text at the same index. It replaces all of Values.
func (r *Row) SetTexts(roles Roles, texts []string) {
	packed := make([]byte, 0, usualValuesSize)
	for i, role := range roles {
		field := r.textField(role)
		if field != nil {
			*field = texts[i]
		} else {
			packed = appendValue(packed, role, texts[i])
		}
	}
	r.Values = Values(packed)
}

// textField returns the field of a text that has its own, or else nil.
func (r *Row) textField(role Role) *string {
	switch role {
	case Status:
		return &r.Status
	case Currency:
		return &r.Currency
	case ClickID:
		return &r.ClickID
	case PayloadHash:
		return &r.PayloadHash
	default:
		return nil
	}
}

func timeText(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.RFC3339Nano)
}

// Event is every row that the two sides hold for one event_id.
type Event struct {
	ID string
	// Key is the 64-bit hash under which the warehouse looks the ID up. Two IDs
	// may share one, which only brings a correct event before the classifier.
	Key  uint64
	Rows Sides[[]Row]
}

// AmountOf returns the minor units of some copies of the row.
func (r *Row) AmountOf(copies uint64) decimal.Decimal {
	if copies == 1 {
		return r.Amount.Decimal
	}
	return r.Amount.Decimal.Mul(decimal.NewFromUint64(copies))
}

// Absorb counts other as a copy of r, if it is one, and keeps the later of the two.
func (r *Row) Absorb(other *Row) (absorbed, replaced bool) {
	if r.Hash != other.Hash || r.Version != other.Version {
		return false, false
	}
	copies := r.Copies + other.Copies
	replaced = other.RecordedAt.After(r.RecordedAt)
	if replaced {
		*r = *other
	}
	r.Copies = copies
	return true, replaced
}

// CompareStates orders one side's rows of an event, oldest state first.
func CompareStates(a, b *Row) int {
	return cmp.Or(a.Version.Compare(b.Version), a.RecordedAt.Compare(b.RecordedAt), a.OccurredAt.Compare(b.OccurredAt), cmp.Compare(a.Hash, b.Hash))
}

// Rank orders the sender's states of an event: by their version or, with none, by when they were recorded.
func (r *Row) Rank() Version {
	if r.Version.Kind != NoVersion || r.RecordedAt.IsZero() {
		return r.Version
	}
	return Version{TimeVersion, uint64(r.RecordedAt.UnixNano())}
}

// CopiesByContent counts the rows that have each hash.
func CopiesByContent(rows []Row) map[uint64]uint64 {
	copies := make(map[uint64]uint64, len(rows))
	for i := range rows {
		copies[rows[i].Hash] += rows[i].Copies
	}
	return copies
}

// DifferentClicks reports whether both rows have a click ID, and not the same.
func DifferentClicks(a, b *Row) bool {
	return a.ClickID != "" && b.ClickID != "" && a.ClickID != b.ClickID
}

// FilterRows filters rows, and copies them only when one is left out.
func FilterRows(rows []Row, wanted func(*Row) bool) []Row {
	for i := range rows {
		if wanted(&rows[i]) {
			continue
		}
		kept := slices.Clone(rows[:i])
		for k := i + 1; k < len(rows); k++ {
			if wanted(&rows[k]) {
				kept = append(kept, rows[k])
			}
		}
		return kept
	}
	return rows
}

// LastRow returns the last of some rows, which must not be empty.
func LastRow(rows []Row) *Row { return &rows[len(rows)-1] }
