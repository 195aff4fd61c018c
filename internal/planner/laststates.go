package planner

import (
	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
)

// MoneyOfLastStates sums the amount of each ID's last state in a scope, by currency.
func (p *Plan) MoneyOfLastStates(side recon.Side, scope Scope) Query[Entry[string, decimal.Decimal]] {
	b, s := p.begin(recon.TaskStages, side), p.side(side)
	last := call("tuple", s.rank(), colRecorded, colOccurred, colHash)
	var currency, amount string
	res := newResult([]field{{"_wh_last_currency", &currency}, {"toString(sum(_wh_money))", &amount}}, func() (Entry[string, decimal.Decimal], error) {
		minor, err := parseAmount(amount)
		return Entry[string, decimal.Decimal]{currency, minor}, err
	})
	return res.query(b.done(over(recon.SQL("SELECT "+res.list()+"\nFROM side\nGROUP BY _wh_last_currency"), [2]string{"side", b.read(side, selectSpec{
		columns: []string{
			asString(call("argMax", textOf(recon.Currency), last)) + " AS _wh_last_currency",
			call("argMax", s.summable[recon.AmountMinor], last) + " AS _wh_money",
		},
		where: append(b.scope(side, scope), colKeyed), groupBy: []string{colKey},
	})})))
}
