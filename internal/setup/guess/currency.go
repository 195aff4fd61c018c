package guess

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/currency"

	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/source/sheet"
)

// sign is how some currencies are written beside an amount, the commonest first.
type sign struct {
	text  string
	codes []string
}

var signs = []sign{
	{"€", names("EUR")}, {"£", names("GBP")}, {"₽", names("RUB")}, {"руб", names("RUB")}, {"₴", names("UAH")}, {"грн", names("UAH")},
	{"₹", names("INR")}, {"₸", names("KZT")}, {"₺", names("TRY")}, {"₩", names("KRW")}, {"₪", names("ILS")}, {"₫", names("VND")},
	{"฿", names("THB")}, {"₱", names("PHP")}, {"₦", names("NGN")},
	{"$", names("USD CAD AUD NZD SGD HKD MXN ARS CLP COP TWD")}, {"¥", names("JPY CNY")},
}

func isCurrency(code string) bool {
	_, err := currency.ParseISO(code)
	return err == nil && code == strings.ToUpper(code)
}

// In a header, a code stands last or in brackets. Elsewhere ALL and TOP are words.
var codeInHeader = regexp.MustCompile(`[ _,(\[]([A-Z]{3}|usd|eur|gbp|rub)[)\]]?$`)

// signsOf lists the currencies that an amount's cells show, or else its header.
func signsOf(amount column) (found []sign) {
	for _, s := range signs {
		if slices.ContainsFunc(amount.cells, func(cell sheet.Cell) bool { return strings.Contains(cell.Text, s.text) }) {
			found = append(found, s)
		}
	}
	if m := codeInHeader.FindStringSubmatch(amount.name); len(found) < 2 && m != nil && isCurrency(strings.ToUpper(m[1])) {
		return []sign{{codes: []string{strings.ToUpper(m[1])}}}
	}
	if i := slices.IndexFunc(signs, func(s sign) bool { return strings.Contains(strings.ToLower(amount.name), s.text) }); found == nil && i >= 0 {
		return signs[i : i+1]
	}
	return found
}

// currencies gives a file with no column named for the currency one that holds codes, or else what its amounts show.
func (g *guesser) currencies(found *recon.Sides[columns]) {
	for _, side := range recon.BothSides {
		if g.file(side) != nil && len(*found.Of(side)) == 0 {
			*found.Of(side) = g.free.Of(side).ranked(anyName, func(c column) bool {
				return c.holds(func(cell sheet.Cell) bool { return isCurrency(strings.TrimSpace(cell.Text)) })
			})
		}
	}
	for _, side := range recon.BothSides {
		amount := *g.amounts.Of(side)
		if amount.factors != nil {
			amount = amount.factors[1]
		}
		if shown := signsOf(amount); g.file(side) != nil && len(*found.Of(side)) == 0 && len(shown) > 0 {
			*found.Of(side) = columns{currencyOf(amount, shown, *found.Of(side.Other()))}
		}
	}
}

// currencyOf makes a column of SQL. The other side's codes tell which dollar is meant.
func currencyOf(amount column, shown []sign, other columns) column {
	made, codes := column{kind: planner.KindText, doubt: CurrencyFromSign, cells: make([]sheet.Cell, len(amount.cells))}, make([]string, len(shown))
	var cases []string
	for i, s := range shown {
		known := slices.DeleteFunc(slices.Clone(s.codes), func(code string) bool {
			return len(other) == 0 || len(other[0].rowsByID()[strings.ToLower(code)]) == 0
		})
		if len(known) != 1 && len(s.codes) > 1 {
			made.doubt = SharedSign
		}
		codes[i] = append(known, s.codes[0])[0]
		cases = append(cases, fmt.Sprintf("position(%s, '%s') > 0, '%s'", planner.Identifier(amount.name), s.text, codes[i]))
		for row, cell := range amount.cells {
			if len(shown) == 1 || strings.Contains(cell.Text, s.text) {
				made.cells[row].Text = codes[i]
			}
		}
	}
	made.name = "'" + codes[0] + "'"
	if len(shown) > 1 {
		made.name = "multiIf(" + strings.Join(cases, ", ") + ", '')"
	}
	made.headers = []string{made.name}
	return made
}
