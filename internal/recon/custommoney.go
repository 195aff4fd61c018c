package recon

import (
	"slices"

	"github.com/shopspring/decimal"
)

// CustomMoney holds minor units for each of a pair's own money roles. It is nil for a pair that has none.
type CustomMoney map[Role]Money

// Add adds minor units of one role in one currency.
func (c *CustomMoney) Add(role Role, code string, minor decimal.Decimal) {
	if *c == nil {
		*c = CustomMoney{}
	}
	if (*c)[role] == nil {
		(*c)[role] = Money{}
	}
	(*c)[role].Add(code, minor)
}

// AddAll adds other, role by role.
func (c *CustomMoney) AddAll(other CustomMoney) {
	for role, money := range other {
		for code, minor := range money {
			c.Add(role, code, minor)
		}
	}
}

// Only returns a copy that has just some roles.
func (c CustomMoney) Only(roles Roles) (only CustomMoney) {
	for _, role := range roles {
		only.AddAll(CustomMoney{role: c[role]})
	}
	return only
}

// Major reads a custom money role, which a row keeps as text in major units.
func (r *Row) Major(role Role) decimal.NullDecimal {
	major, err := decimal.NewFromString(r.Values.Get(role))
	return decimal.NullDecimal{Decimal: major, Valid: err == nil}
}

// HasMoney reports whether any of some custom money roles is other than zero.
func (r *Row) HasMoney(roles Roles) bool {
	return slices.ContainsFunc(roles, func(role Role) bool { return !r.Major(role).Decimal.IsZero() })
}

// Minor returns the row's amount, or one of its custom money roles, in minor units.
func (r *Row) Minor(role Role, exponents Exponents) decimal.NullDecimal {
	if role == AmountMinor {
		return r.Amount
	}
	amount := r.Major(role)
	amount.Decimal = exponents.Minor(r.Currency, amount.Decimal)
	return amount
}

// CustomMoneyOf returns the compared custom money of some copies of a row.
func (r *Rules) CustomMoneyOf(row *Row, copies int64) (money CustomMoney) {
	for _, role := range r.CustomMoney {
		money.Add(role, row.Currency, row.Minor(role, r.Exponents).Decimal.Mul(decimal.NewFromInt(copies)))
	}
	return money
}
