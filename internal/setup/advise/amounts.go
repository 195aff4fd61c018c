package advise

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/setup/guess"
)

// scale is the receiver's amount over the sender's: a power of ten, or −1.
type scale struct {
	power   int
	negated bool
}

const maxPower = 8

func (s scale) factor() decimal.Decimal {
	if s.negated {
		return decimal.NewFromInt(-1)
	}
	return decimal.New(1, int32(s.power))
}

func scaleOf(sender, receiver decimal.Decimal) (scale, bool) {
	for power := -maxPower; power <= maxPower; power++ {
		if sender.Shift(int32(power)).Equal(receiver) {
			return scale{power: power}, true
		}
	}
	return scale{negated: true}, sender.Neg().Equal(receiver)
}

// scales gives the scale of each currency that has one, and how many events are off by theirs.
func (c *comparison) scales() (byCurrency map[string]scale, off int) {
	priced, scaled := map[string]int{}, map[string][]scale{}
	for _, m := range c.matches {
		s, r := m.rows.Sender, m.rows.Receiver
		if s.Amount.Decimal.IsZero() || r.Amount.Decimal.IsZero() {
			continue
		}
		code := cmp.Or(r.Currency, s.Currency)
		priced[code]++
		if by, ok := scaleOf(s.Amount.Decimal, r.Amount.Decimal); ok {
			scaled[code] = append(scaled[code], by)
		}
	}
	byCurrency = map[string]scale{}
	for code, all := range scaled {
		if by, n := commonest(all); nearlyAll(n, priced[code]) {
			byCurrency[code] = by
			if by != (scale{}) {
				off += n
			}
		}
	}
	return byCurrency, off
}

func (c *comparison) customMoney() {
	for _, role := range c.Plan.Rules.CustomMoney {
		c.mostDiffer(role, c.values(role))
	}
}

func (c *comparison) amounts() {
	if !c.compares(recon.AmountMinor) {
		return
	}
	scales, off := c.scales()
	if off == 0 {
		c.mostDiffer(recon.AmountMinor, c.values(recon.AmountMinor))
		return
	}
	wrong := slices.DeleteFunc(slices.Sorted(maps.Keys(scales)), func(code string) bool { return scales[code] == scale{} })
	h := report.Hazard{
		Code: report.HazardAmountUnits, Side: recon.Receiver, Role: recon.AmountMinor, Count: uint64(off), Of: c.total(),
		Subject: scales[wrong[0]].factor().String(), Edits: []report.Edit{c.fixUnits(scales, wrong)},
	}
	h.Examples.Receiver = slices.DeleteFunc(wrong, func(code string) bool { return code == "" || scales[code].factor().String() != h.Subject })
	c.warn(h)
}

// mappedAs tells a side's amount from its amount_minor.
func (p Pair) mappedAs(side recon.Side, role recon.Role) recon.Role {
	if role == recon.AmountMinor && len(p.expressions(side, recon.Amount)) > 0 {
		return recon.Amount
	}
	return role
}

func (c *comparison) fixUnits(scales map[string]scale, wrong []string) report.Edit {
	if edit, ok := c.swapUnits(scales); ok {
		return edit
	}
	by := scales[wrong[0]]
	if !slices.ContainsFunc(slices.Collect(maps.Values(scales)), func(s scale) bool { return s != by }) {
		return c.rewriteInDialect(recon.Receiver, c.mappedAs(recon.Receiver, recon.AmountMinor), func(e planner.Expression) string {
			if c.dialect(recon.Receiver) != recon.ClickHouse {
				// A division would be an integer's in PostgreSQL, and keep only four more places in MySQL.
				return fmt.Sprintf("CAST(%s AS DECIMAL(30, 12)) * %s", e.SQL, scale{-by.power, by.negated}.factor())
			}
			// Through its text, so that neither an integer nor a float is rounded.
			exact := fmt.Sprintf("toDecimal128OrNull(toString(%s), 12)", e.SQL)
			if by.power > 0 {
				return exact + " / " + by.factor().String()
			}
			return exact + " * " + scale{-by.power, by.negated}.factor().String()
		})
	}
	for _, side := range []recon.Side{recon.Receiver, recon.Sender} {
		if edit, ok := c.otherExponents(side, scales, wrong); ok {
			return edit
		}
	}
	return c.column(recon.Receiver, c.mappedAs(recon.Receiver, recon.AmountMinor))
}

// surplus is the power of ten by which a side's amounts exceed the other's.
func (s scale) surplus(side recon.Side) int {
	if side == recon.Sender {
		return -s.power
	}
	return s.power
}

// scaledAs is the currency by whose exponent a side's major units are scaled.
func (c *comparison) scaledAs(side recon.Side, code string) string {
	if c.Plan.Rules.Mapped.Of(side).Has(recon.Currency) {
		return code
	}
	return ""
}

// swapUnits finds a side whose minor units are mapped as major ones, or the reverse.
func (c *comparison) swapUnits(scales map[string]scale) (edit report.Edit, found bool) {
	best := 0
	for _, side := range []recon.Side{recon.Receiver, recon.Sender} {
		role, other, direction := c.mappedAs(side, recon.AmountMinor), recon.AmountMinor, 1
		if role == recon.AmountMinor {
			other, direction = recon.Amount, -1
		}
		explains := true
		for code, by := range scales {
			explains = explains && !by.negated && by.surplus(side) == direction*c.Sides.Of(side).Exponents.Of(c.scaledAs(side, code))
		}
		if odds := oddsOf(other, c.expressions(side, role)[0]); explains && (!found || odds > best) {
			edit = c.rewriteInDialect(side, role, func(e planner.Expression) string { return string(e.SQL) })
			edit.Rename, best, found = string(other), odds, true
		}
	}
	return edit, found
}

// oddsOf ranks how well a column suits a kind of amount, for when either side could be the wrong one.
func oddsOf(role recon.Role, e planner.Expression) int {
	kind, _ := planner.KindOf(e.Type)
	switch whole := kind == planner.KindInteger; {
	case whole == (role == recon.AmountMinor):
		return 2
	case role == recon.AmountMinor:
		return 0
	case guess.NamesMinorUnits(string(e.SQL)):
		return -1
	default:
		return 1
	}
}

// otherExponents fixes some currencies of a side that has major units.
func (c *comparison) otherExponents(side recon.Side, scales map[string]scale, wrong []string) (report.Edit, bool) {
	own := c.Sides.Of(side).Exponents
	edit := report.Edit{Key: c.Key(string(side), "exponents"), Exponents: recon.Exponents{}}
	maps.Copy(edit.Exponents, own)
	for _, code := range wrong {
		digits := own.Of(code) - scales[code].surplus(side)
		if digits < 0 || scales[code].negated || c.scaledAs(side, code) != code {
			return edit, false
		}
		edit.Exponents[code] = digits
	}
	return edit, c.mappedAs(side, recon.AmountMinor) == recon.Amount
}
