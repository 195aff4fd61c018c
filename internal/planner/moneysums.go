package planner

import (
	"fmt"
	"strings"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
)

// moneySums is how a query adds up money: as one number or, for a pair with custom
// money, as an array of the amount and then each such role.
type moneySums struct {
	// terms are what is added up, and scale fits all of them on either side.
	terms     []string
	scale     int
	custom    recon.Roles
	exponents recon.Exponents
}

func (p *Plan) moneySums(side recon.Side, amount string, custom recon.Roles) moneySums {
	m := moneySums{terms: []string{amount}, custom: custom, exponents: p.Rules.Exponents}
	for _, role := range custom {
		m.terms = append(m.terms, p.side(side).summable[role])
	}
	for _, role := range append(recon.Roles{recon.AmountMinor}, custom...) {
		for _, side := range recon.BothSides {
			_, scale := p.side(side).amountDigits(role)
			m.scale = max(m.scale, scale)
		}
	}
	return m
}

// totalMoney covers the side's amount and the compared custom money.
func (p *Plan) totalMoney(side recon.Side) moneySums {
	return p.moneySums(side, p.side(side).summable[recon.AmountMinor], p.Rules.CustomMoney)
}

// ledgerMoney covers what the ledger does. It also gives the currency's key, which in a split plan stands for the value too.
func (p *Plan) ledgerMoney(side recon.Side) (money moneySums, currency string) {
	amount, custom, currency := "toInt64(0)", p.Rules.LedgerMoney(), "toUInt64(0)"
	if p.Rules.MoneyComparable() {
		amount = p.side(side).summable[recon.AmountMinor]
	}
	if p.Rules.MoneyComparable() || len(custom) > 0 {
		currency = p.side(side).currencyKey()
	}
	return p.moneySums(side, amount, custom), p.withValue(currency)
}

// each applies some SQL to every term.
func (m moneySums) each(apply func(term string) string) string {
	if len(m.custom) == 0 {
		return apply(m.terms[0])
	}
	parts := make([]string, len(m.terms))
	for i, term := range m.terms {
		parts[i] = fmt.Sprintf("toDecimal256(%s, %d)", apply(term), m.scale)
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

func (m moneySums) ofRow() string { return m.each(itself) }

func (m moneySums) sumAsText() string {
	return call("toString", m.each(func(term string) string { return call("sum", term) }))
}

// overArrays has the array's form of each place where a fixed query works on money.
var overArrays = strings.NewReplacer(
	"sum(_wh_money)", "sumForEach(_wh_money)", "sum(signed_amount)", "sumForEach(signed_amount)", "sum(amounts)", "sumForEach(amounts)",
	"-_wh_money", "arrayMap(x -> -x, _wh_money)",
)

// fit makes a fixed query suit the money.
func (m moneySums) fit(fixed recon.SQL) recon.SQL {
	if len(m.custom) == 0 {
		return fixed
	}
	return recon.SQL(overArrays.Replace(string(fixed)))
}

// Amounts are the sums of a group of rows whose currency is not known yet.
type Amounts struct {
	of     moneySums
	values []decimal.Decimal
}

func (m moneySums) parse(text string) (Amounts, error) {
	a := Amounts{of: m}
	for part := range strings.SplitSeq(strings.Trim(text, "[]"), ",") {
		value, err := parseAmount(part)
		if err != nil {
			return Amounts{}, err
		}
		a.values = append(a.values, value)
	}
	return a, nil
}

func (a Amounts) negate() {
	for i := range a.values {
		a.values[i] = a.values[i].Neg()
	}
}

// RowSum gives the amounts their rows and their currency.
func (a Amounts) RowSum(rows uint64, fingerprint recon.Fingerprint, code string) recon.RowSum {
	sum := recon.RowSum{Rows: rows, Fingerprint: fingerprint}
	for i, value := range a.values {
		if i == 0 {
			sum.Money = recon.Money{code: value}
		} else {
			sum.Custom.Add(a.of.custom[i-1], code, a.of.exponents.Minor(code, value))
		}
	}
	return sum
}
