package redeliver

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// defineAmount defines the amount in both units. Turning one into the other takes the currency's true exponent.
func (v *placeholderSet) defineAmount(sender senderShape, exponents recon.Exponents) {
	for _, unit := range []recon.Role{recon.Amount, recon.AmountMinor} {
		v.known[string(unit)] = placeholder{name: string(unit), numeric: true, text: func(m message) (string, error) {
			switch {
			case !m.Amount.Valid:
				return "", errors.New("it has no amount")
			case unit != sender.amountUnit && !m.Amount.Decimal.IsZero() && !exponents.Knows(m.Currency):
				return "", fmt.Errorf("the decimal places of the currency %q are not known; add {currency: %[1]q, digits: N} to sender.exponents", m.Currency)
			case unit == recon.Amount:
				return exponents.MajorText(m.Currency, m.Amount.Decimal), nil
			default:
				return m.Amount.Decimal.String(), nil
			}
		}}
	}
}

func (v *placeholderSet) defineCustomMoney(role recon.Role, exponents recon.Exponents) {
	v.known[string(role)] = placeholder{name: string(role), numeric: true, text: func(m message) (string, error) {
		minor := m.Minor(role, exponents)
		if !minor.Valid {
			return "", fmt.Errorf("it has no %s", role)
		}
		return exponents.MajorText(m.Currency, minor.Decimal), nil
	}}
}

func (v *placeholderSet) defineCurrency() {
	v.known[string(recon.Currency)] = placeholder{name: string(recon.Currency), text: func(m message) (string, error) {
		if m.Currency == "" && v.sendsMoneyOf(&m.Row) {
			return "", errors.New("it has an amount but no currency")
		}
		return m.Currency, nil
	}}
}

func (v *placeholderSet) hasAmount() bool {
	return v.uses(string(recon.Amount)) || v.uses(string(recon.AmountMinor))
}

// customMoney lists the custom money roles that are in use.
func (v *placeholderSet) customMoney() recon.Roles {
	return slices.DeleteFunc(v.custom.CustomMoney(), func(role recon.Role) bool { return !v.uses(string(role)) })
}

// sendsMoneyOf reports whether what is sent for a row has money other than zero.
func (v *placeholderSet) sendsMoneyOf(row *recon.Row) bool {
	return v.hasAmount() && !row.Amount.Decimal.IsZero() || row.HasMoney(v.customMoney())
}

// hasBareAmount reports whether what is sent has an amount but nothing that tells its currency.
func (v *placeholderSet) hasBareAmount() bool {
	return (v.hasAmount() || len(v.customMoney()) > 0) && !slices.ContainsFunc(v.currencyNames, v.uses)
}

// noteCurrency counts the currency of an event that is to be sent, or that whrecon has sent.
// What is left of an export must not go as bare numbers just because the rest has gone.
func (r *run) noteCurrency(e *reviewedEvent, disposition report.Disposition) {
	lost := e.current()
	priced := !lost.Amount.Decimal.IsZero() || len(e.Sent) > 0 && e.Sent[len(e.Sent)-1].HasMoney(r.policy.customMoney)
	if priced && (disposition == report.DispositionToSend || e.past.Risked() != nil) {
		r.currencies[lost.Currency] = true
	}
}

// guardCurrencies refuses amounts of several currencies that the receiver would take for one.
func (r *run) guardCurrencies(words *placeholderSet) error {
	if !words.hasBareAmount() || r.req.Currency != nil || r.planned.Len() == 0 {
		return nil
	}
	codes := slices.Sorted(maps.Keys(r.currencies))
	if len(codes) == 1 {
		// An event's currency can still change before its recheck.
		r.policy.currency = &codes[0]
	}
	if len(codes) <= 1 {
		return nil
	}
	r.result.Currencies = codes
	return &refusal{report.RepairMixedCurrencies, recon.Usagef("the amounts are in %s, but what is sent does not say the currency, so the receiver would treat them all as one currency; "+
		"add the placeholder {currency}, or send one currency at a time with --currency", strings.Join(quoted(codes), ", "))}
}

func quoted(texts []string) (all []string) {
	for _, text := range texts {
		all = append(all, fmt.Sprintf("%q", text))
	}
	return all
}
