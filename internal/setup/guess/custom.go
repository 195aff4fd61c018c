package guess

import (
	"fmt"
	"slices"
	"strings"

	"whrecon/internal/config"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

// Proposal is a column that both sides have and no role has taken, as a custom role.
type Proposal struct {
	recon.RoleSpec
	// Columns are each side's name for it.
	Columns recon.Sides[string]
}

var (
	// otherMoney are words for money that is seldom an event's main amount.
	otherMoney = names("cost fee tax vat margin bonus discount")
	// groupings are words for what many events share.
	groupings = names("sub device os platform browser channel source medium placement site app offer goal region city language brand")
)

// propose lists the shared columns that are left, money first, since the list may be cut.
func (g *guesser) propose() {
	for _, own := range g.free.Sender {
		i := slices.IndexFunc(g.free.Receiver, func(c column) bool { return squash(c.name) == squash(own.name) })
		if i < 0 || !own.fitsCustom() || !g.free.Receiver[i].fitsCustom() {
			continue
		}
		other := g.free.Receiver[i]
		g.Proposals = append(g.Proposals, Proposal{
			recon.CustomRole(g.roleName(own.name), customKind(own, other)), recon.Sides[string]{Sender: own.name, Receiver: other.name},
		})
	}
	isMoney := func(p Proposal) bool { return p.Kind == recon.MoneyRole }
	slices.SortStableFunc(g.Proposals, func(a, b Proposal) int { return costIf(isMoney(b)) - costIf(isMoney(a)) })
	g.Proposals = g.Proposals[:min(len(g.Proposals), recon.MaxCustomRoles)]
}

// fitsCustom is false for a time, which each side writes by its own clock and in its own way.
func (c column) fitsCustom() bool { return c.fitsText() || c.is(planner.KindFraction) }

func customKind(own, other column) recon.RoleKind {
	parts := words(own.name)
	namesMoney := amountRank(own.name) >= 0 || otherMoney.hasAny(parts) && !notAmounts.hasAny(parts)
	// Custom money is in major units. As text, cents are still compared exactly.
	inMajorUnits := !minorUnits.hasAny(parts) && !microUnits.hasAny(parts)
	switch number := own.is(planner.KindInteger, planner.KindFraction) || other.is(planner.KindInteger, planner.KindFraction); {
	case number && namesMoney && inMajorUnits:
		return recon.MoneyRole
	case own.is(planner.KindLabel), strings.HasPrefix(own.typeName, "LowCardinality"), groupings.hasAny(parts), parties.hasAny(parts):
		return recon.DimensionRole
	default:
		return recon.TextRole
	}
}

// roleName is the column's own name where the config allows that.
func (g *guesser) roleName(column string) recon.Role {
	snake := strings.Join(words(column), "_")
	for _, name := range []string{strings.ToLower(column), snake, "own_" + snake} {
		taken := slices.ContainsFunc(g.Proposals, func(p Proposal) bool { return squash(string(p.Name)) == squash(name) })
		if !taken && config.CheckRoleName(recon.Role(name)) == nil {
			return recon.Role(name)
		}
	}
	return recon.Role(fmt.Sprint("own_column_", len(g.Proposals)+1))
}
