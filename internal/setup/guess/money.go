package guess

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

var hasDigit = regexp.MustCompile(`\d`)

// stem is an amount's name without its unit.
func stem(name string) string {
	return strings.Join(slices.DeleteFunc(words(name), func(w string) bool { return minorUnits.has(w) || microUnits.has(w) }), "_")
}

// NamesMinorUnits reports whether a column's name says that it holds cents or the like.
func NamesMinorUnits(name string) bool { return minorUnits.hasAny(words(name)) }

func amountRank(name string) int {
	if rank := amounts.index(stem(name)); rank >= 0 {
		return rank
	}
	// "total" and "value" alone may be money, but total_clicks and goal_value are anybody's guess.
	own := words(name)
	rank := slices.IndexFunc(amounts[:amounts.index("value")], func(known string) bool { return slices.Contains(own, known) })
	if rank < 0 || notAmounts.hasAny(own) || notThis.hasAny(own) {
		return -1
	}
	return partial + rank
}

func (g *guesser) money() {
	var found recon.Sides[columns]
	for _, side := range recon.BothSides {
		*found.Of(side) = g.free.Of(side).ranked(amountRank, func(c column) bool {
			// Text needs a name that is surely money's, and digits where its values are known.
			return c.isNumber() || c.is(planner.KindText) && c.rank <= amounts.index("reward") && (len(c.cells) == 0 || c.matches(hasDigit))
		})
	}
	bestPair(&found, func(s, r column) int { return costIf(stem(s.name) != stem(r.name)) })
	named := len(found.Sender)+len(found.Receiver) > 0
	agreed, proven := g.moneyByValues(&found)
	both := g.onBoth(recon.AmountMinor, found)
	for _, side := range recon.BothSides {
		if candidates := *found.Of(side); len(candidates) > 0 {
			*g.amounts.Of(side) = candidates[0]
		}
	}
	for _, side := range recon.BothSides {
		if len(*found.Of(side)) == 0 {
			continue
		}
		c := g.takeAmount(side, *found.Of(side), agreed)
		g.decimalMark(side, g.amounts, agreed)
		switch best := *g.amounts.Of(side); {
		case proven && !named:
			c.Doubt = UnnamedMoney
		case proven:
		case both && len(g.matches) > 0:
			c.Doubt = OtherAmounts
		case best.factors != nil || best.headers != nil && best.perUnit():
			c.Doubt = UnitPrice
		}
	}
}

func (g *guesser) takeAmount(side recon.Side, candidates columns, agreed reading) *Choice {
	best, other := candidates[0], *g.amounts.Of(side.Other())
	role, doubt := unitOf(best)
	switch otherRole, otherDoubt := unitOf(other); {
	case microUnits.hasAny(words(best.name)):
		c, number := g.take(side, recon.Amount, candidates), planner.Identifier(best.name)
		c.SQL[0], c.Millionths = recon.SQL(fmt.Sprintf("toDecimal128(%s, 6) / 1000000", number)), best.name
		return c
	case agreed.count == 0:
	case agreed.minor == side:
		role, doubt = recon.AmountMinor, NoDoubt
	case agreed.minor != "":
		role, doubt = recon.Amount, NoDoubt
	case doubt != NoDoubt && otherDoubt == NoDoubt, doubt == WholeMoney:
		// The same numbers are in the same unit.
		role, doubt = otherRole, otherDoubt
	}
	c := g.take(side, role, candidates)
	c.Doubt = doubt
	return c
}

// unitOf goes by a column's name and type.
func unitOf(c column) (recon.Role, Doubt) {
	switch {
	case NamesMinorUnits(c.name):
		return recon.AmountMinor, NoDoubt
	case !c.is(planner.KindInteger) || microUnits.hasAny(words(c.name)):
		return recon.Amount, NoDoubt
	case c.headers != nil:
		// Files are made for people, who read major units.
		return recon.Amount, WholeMoney
	default:
		// Whole major units could not hold 12.50.
		return recon.AmountMinor, IntegerMoney
	}
}
