package recon

import (
	"maps"
	"slices"

	"github.com/bojanz/currency"
	"github.com/shopspring/decimal"
)

// Money holds minor units by currency code; the key is "" where there is no
// currency. There is no total, because currencies are never added together.
type Money map[string]decimal.Decimal

// Add adds minor units in one currency.
func (m Money) Add(code string, minor decimal.Decimal) { m[code] = m[code].Add(minor) }

// AddAll adds other, currency by currency.
func (m Money) AddAll(other Money) {
	for code, minor := range other {
		m.Add(code, minor)
	}
}

// Equal reports whether every currency has the same amount; an absent one is zero.
func (m Money) Equal(other Money) bool {
	for _, code := range append(m.Currencies(), other.Currencies()...) {
		if !m[code].Equal(other[code]) {
			return false
		}
	}
	return true
}

// Currencies lists the codes in order.
func (m Money) Currencies() []string { return slices.Sorted(maps.Keys(m)) }

// DefaultExponent applies where there is no currency, or ISO 4217 has no such code.
const DefaultExponent = 2

// Exponents overrides, by upper-case code, how many decimal places a
// currency's minor unit has.
type Exponents map[string]int

// Of returns the override, or else the ISO 4217 exponent.
func (e Exponents) Of(code string) int {
	if exponent, ok := e[code]; ok {
		return exponent
	}
	if digits, ok := currency.GetDigits(code); ok && code != "" {
		return int(digits)
	}
	return DefaultExponent
}

// Knows reports whether a currency's exponent is given or in ISO 4217, rather than the default.
func (e Exponents) Knows(code string) bool {
	_, given := e[code]
	return given || code != "" && currency.IsValid(code)
}

// Unusual returns every currency whose exponent is not the default.
func (e Exponents) Unusual() Exponents {
	unusual := Exponents{}
	for _, code := range slices.AppendSeq(slices.Clone(currency.GetCurrencyCodes()), maps.Keys(e)) {
		if exponent := e.Of(code); exponent != DefaultExponent {
			unusual[code] = exponent
		}
	}
	return unusual
}

// Major converts minor units to major units, exactly.
func (e Exponents) Major(code string, minor decimal.Decimal) decimal.Decimal {
	return minor.Shift(-int32(e.Of(code)))
}

// Minor converts major units to minor units, exactly.
func (e Exponents) Minor(code string, major decimal.Decimal) decimal.Decimal {
	return major.Shift(int32(e.Of(code)))
}

// MajorText gives the currency's usual places, and more for a fraction of a minor unit.
func (e Exponents) MajorText(code string, minor decimal.Decimal) string {
	if minor.IsInteger() {
		return e.Major(code, minor).StringFixed(int32(e.Of(code)))
	}
	return e.Major(code, minor).String()
}
