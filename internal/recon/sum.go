package recon

import (
	"maps"

	"github.com/shopspring/decimal"
)

// EventSum is a number of events and their money, with each event once.
type EventSum struct {
	Events uint64 `json:"events"`
	// AmountMinor is nil where the money is not known.
	AmountMinor Money       `json:"amount_minor"`
	CustomMinor CustomMoney `json:"custom_minor,omitempty"`
}

// Sum counts each event as one row.
func (s EventSum) Sum() Sum {
	return Sum{Rows: s.Events, AmountMinor: s.AmountMinor, CustomMinor: s.CustomMinor}
}

// Sum leaves out the fingerprint.
func (s *RowSum) Sum() Sum { return Sum{Rows: s.Rows, AmountMinor: s.Money, CustomMinor: s.Custom} }

// Plus returns a new sum of both.
func (s Sum) Plus(other Sum) Sum { return s.combine(other, s.Rows+other.Rows, false) }

// Minus returns a new sum without a part of this one.
func (s Sum) Minus(part Sum) Sum { return s.combine(part, s.Rows-part.Rows, true) }

// combine drops the currencies that come to zero, so that equal sums are written alike.
func (s Sum) combine(other Sum, rows uint64, subtract bool) Sum {
	merge := func(a, b Money) Money {
		money := Money{}
		money.AddAll(a)
		for code, minor := range b {
			if subtract {
				minor = minor.Neg()
			}
			money.Add(code, minor)
		}
		maps.DeleteFunc(money, func(_ string, minor decimal.Decimal) bool { return minor.IsZero() })
		return money
	}
	sum := Sum{Rows: rows, AmountMinor: merge(s.AmountMinor, other.AmountMinor)}
	for _, custom := range []CustomMoney{s.CustomMinor, other.CustomMinor} {
		for role := range custom {
			if money := merge(s.CustomMinor[role], other.CustomMinor[role]); len(money) > 0 {
				if sum.CustomMinor == nil {
					sum.CustomMinor = CustomMoney{}
				}
				sum.CustomMinor[role] = money
			}
		}
	}
	return sum
}
