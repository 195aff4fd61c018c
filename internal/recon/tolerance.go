package recon

import "github.com/shopspring/decimal"

// Tolerant reports whether amounts that differ a little count as the same.
func (r *Rules) Tolerant() bool { return r.Tolerance.IsPositive() }

// MinorTolerance is the tolerance in a currency's minor units.
func (r *Rules) MinorTolerance(code string) decimal.Decimal {
	return r.Exponents.Minor(code, r.Tolerance)
}

// IsMoney reports whether a role is the amount or compared custom money.
func (r *Rules) IsMoney(role Role) bool { return role == AmountMinor || r.CustomMoney.Has(role) }

// Tolerates reports whether two rows both have some money, in one currency, and differ in it by no more than the tolerance.
func (r *Rules) Tolerates(role Role, a, b *Row) bool {
	if !r.Tolerant() || !r.IsMoney(role) || a.Currency != b.Currency && r.Compared.Has(Currency) {
		return false
	}
	x, y, limit := a.Amount, b.Amount, r.MinorTolerance(a.Currency)
	if role != AmountMinor {
		x, y, limit = a.Major(role), b.Major(role), r.Tolerance
	}
	return x.Valid && y.Valid && x.Decimal.Sub(y.Decimal).Abs().LessThanOrEqual(limit)
}
