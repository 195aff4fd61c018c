// Package classify turns one event's rows into its findings, and keeps the ledger. It also holds the one
// rule for "the same event": which stored rows hold an event when its ID does not show it. It does no I/O.
package classify

import (
	"cmp"
	"hash/maphash"
	"math"
	"time"

	"whrecon/internal/recon"
)

// MatchRow is what the rule needs of a stored row. It is small, because a search holds many.
// A value that is absent, or that the sides do not compare, is zero.
type MatchRow struct {
	ID   string
	Keys recon.MatchKeys
	// Type, Money and Status are hashes.
	Type, Money, Status uint64
	// With a tolerance, Money hashes only the currency, and the amount is Minor, give or take Slack.
	Minor, Slack float64
	// Letters hashes the payload hash, or else the click ID, with its letter case, which the sender's own retry keeps.
	Letters uint32
	// Second and Recorded are occurred_at and recorded_at in seconds since 1970, or 0 for no true time.
	Second, Recorded int64
	Version          recon.Version
	// InFilter is false for a row that the side's where leaves out.
	InFilter bool
}

var seed = maphash.MakeSeed()

// NewMatchRow sums up a row that has an ID.
func NewMatchRow(rules *recon.Rules, id string, row *recon.Row, inFilter bool) MatchRow {
	hash := func(role recon.Role, more string) uint64 {
		if !rules.Compared.Has(role) {
			return 0
		}
		return maphash.String(seed, row.Text(role)+more)
	}
	r := MatchRow{ID: id, Keys: row.MatchKeys, Type: hash(recon.EventType, ""), Status: hash(recon.Status, ""), InFilter: inFilter}
	r.Letters = uint32(maphash.String(seed, cmp.Or(row.PayloadHash, row.ClickID)))
	switch {
	case !row.Amount.Valid:
	case rules.Tolerant() && rules.Compared.Has(recon.AmountMinor):
		r.Money = hash(recon.Currency, " ") | 1
		r.Minor, r.Slack = row.Amount.Decimal.InexactFloat64(), rules.MinorTolerance(row.Currency).InexactFloat64()
	default:
		r.Money = hash(recon.AmountMinor, "") ^ hash(recon.Currency, " ")
	}
	if recon.TrueTimes.Contains(row.OccurredAt) {
		r.Second = row.OccurredAt.Unix()
	}
	if !row.RecordedAt.IsZero() {
		r.Recorded = row.RecordedAt.Unix()
	}
	if rules.Compared.Has(recon.StatusVersion) {
		r.Version = row.Version.Truncate(rules.VersionPrecision)
	}
	if recon.IsBlank(row.ClickID) {
		r.Keys[recon.ByClick] = 0
	}
	if recon.IsBlank(row.PayloadHash) {
		r.Keys[recon.ByPayload] = 0
	}
	return r
}

// floatError widens the slack, so that a float's last digit never tells two amounts apart.
const floatError = 1e-14

// hasMoneyOf reports whether the amounts are the same, as far as the tolerance asks.
func (r *MatchRow) hasMoneyOf(other *MatchRow) bool {
	return r.Money == other.Money && math.Abs(r.Minor-other.Minor) <= r.Slack+floatError*(math.Abs(r.Minor)+r.Slack)
}

// Time is occurred_at, to the second.
func (r *MatchRow) Time() time.Time { return time.Unix(r.Second, 0).UTC() }

// MatchEvent is a sender's event to look for.
type MatchEvent struct {
	ID   string
	Rows []MatchRow
	// Shown says that the receiver's table shows rows with the ID.
	Shown bool
	// Stale says that Rows are only the states that the receiver lacks.
	Stale bool
}

// agreement is how a receiver's row compares with all the rows of a sender's event.
type agreement struct {
	// same and different are by level; both are false where either side has no key.
	same, different [recon.MatchLevels]bool
	sameType        bool
	sameMoney       bool
	// otherMoney needs the event to have the row's state, since an update may change the amount.
	otherMoney bool
	sameStatus bool
	// sameState is the status and the version together.
	sameState bool
	// distance is the least between their times, in seconds.
	distance int64
}

func compare(event []*MatchRow, row *MatchRow) agreement {
	a := agreement{distance: 1<<63 - 1}
	for _, sent := range event {
		for level, key := range row.Keys {
			if key != 0 && sent.Keys[level] != 0 {
				a.same[level] = a.same[level] || key == sent.Keys[level]
				a.different[level] = !a.same[level]
			}
		}
		a.sameType = a.sameType || sent.Type == row.Type
		a.sameMoney = a.sameMoney || sent.hasMoneyOf(row)
		a.sameStatus = a.sameStatus || sent.Status == row.Status
		if sent.Version == row.Version && sent.Status == row.Status {
			a.sameState, a.otherMoney = true, a.otherMoney || sent.Money != 0 && row.Money != 0
		}
		a.distance = min(a.distance, max(sent.Second-row.Second, row.Second-sent.Second))
	}
	a.otherMoney = a.otherMoney && !a.sameMoney
	return a
}
