package output

import (
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"whrecon/internal/output/format"
	"whrecon/internal/recon"
)

// Total is one line of the totals, with each side's figure as text.
type Total struct{ Name, Sender, Receiver string }

// Differs reports whether the two sides show different figures.
func (t Total) Differs() bool { return t.Sender != t.Receiver }

// DifferingTypes has a total for each event type whose counts differ.
func DifferingTypes(sender, receiver map[string]uint64) []Total {
	// An empty breakdown was not counted, which is not the same as zero.
	if len(sender) == 0 || len(receiver) == 0 {
		return nil
	}
	var totals []Total
	for _, name := range keysOfBoth(sender, receiver) {
		if sender[name] != receiver[name] {
			totals = append(totals, Total{"  " + format.Value(name), format.Count(sender[name]), format.Count(receiver[name])})
		}
	}
	return totals
}

// Defects are the totals that are zero in healthy tables, and left out there.
func (v ReportView) Defects() []Total {
	sender, receiver := &v.Totals.Sender, &v.Totals.Receiver
	totals := []Total{
		{"duplicate rows", format.Count(sender.Duplicates), format.Count(receiver.Duplicates)},
		{"conflicts", format.Count(sender.Conflicts), format.Count(receiver.Conflicts)},
		{"without event ID", format.Count(sender.WithoutEventID), format.Count(receiver.WithoutEventID)},
	}
	if v.Compared.Has(recon.ClickID) {
		totals = append(totals, Total{"without click ID", format.Count(sender.WithoutClickID), format.Count(receiver.WithoutClickID)})
	}
	return slices.DeleteFunc(totals, func(t Total) bool { return t.Sender == "0" && t.Receiver == "0" })
}

// AmountTotals puts the currencies that differ first, so that a cut spares them.
func (v ReportView) AmountTotals(role recon.Role) []Total {
	of := func(t *recon.Totals) recon.Sum {
		return recon.Sum{AmountMinor: t.AmountMinor, CustomMinor: t.CustomMinor}
	}
	return v.moneyTotals(role, of(&v.Totals.Sender), of(&v.Totals.Receiver))
}

func (v ReportView) moneyTotals(role recon.Role, sent, received recon.Sum) []Total {
	var differing, equal []Total
	sender, receiver := sent.Of(role), received.Of(role)
	for _, code := range keysOfBoth(sender, receiver) {
		t := Total{MoneyUnit{role, code}.Label(), format.MajorUnits(v.Exponents, code, sender[code]), format.MajorUnits(v.Exponents, code, receiver[code])}
		if t.Differs() {
			differing = append(differing, t)
		} else {
			equal = append(equal, t)
		}
	}
	return append(differing, equal...)
}

func keysOfBoth[V any](a, b map[string]V) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	return slices.Compact(keys)
}

// MoneyUnit is one money role in one currency.
type MoneyUnit struct {
	Role     recon.Role
	Currency string
}

// Label names the role too, unless it is the amount.
func (u MoneyUnit) Label() string {
	switch {
	case u.Role == recon.AmountMinor:
		return format.CurrencyLabel(u.Currency)
	case u.Currency == "":
		return string(u.Role)
	default:
		return string(u.Role) + " " + format.Value(u.Currency)
	}
}

// Of picks the unit's minor units.
func (u MoneyUnit) Of(sum recon.Sum) decimal.Decimal { return sum.Of(u.Role)[u.Currency] }

// LedgerUnits lists, for each role, up to limit currencies that have unmatched rows. It counts the rest.
func (v ReportView) LedgerUnits(limit int) (units []MoneyUnit, rest uint64) {
	for _, role := range v.MoneyRoles() {
		shown, left := format.Cut(v.unmatchedUnits(role), limit)
		units, rest = append(units, shown...), rest+left
	}
	return units, rest
}

func (v ReportView) unmatchedUnits(role recon.Role) (units []MoneyUnit) {
	sender, receiver := v.Ledger.Unmatched.Sender.Of(role), v.Ledger.Unmatched.Receiver.Of(role)
	for _, code := range keysOfBoth(sender, receiver) {
		if (v.Ledger.MoneyChecked || role != recon.AmountMinor) && (!sender[code].IsZero() || !receiver[code].IsZero()) {
			units = append(units, MoneyUnit{role, code})
		}
	}
	return units
}

// LedgerAmount puts a negative amount in brackets, since a sign may come before it.
func (v ReportView) LedgerAmount(code string, minor decimal.Decimal) string {
	if minor.IsNegative() {
		return "(" + format.MajorUnits(v.Exponents, code, minor) + ")"
	}
	return format.MajorUnits(v.Exponents, code, minor)
}
