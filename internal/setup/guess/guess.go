// Package guess decides what serves each role from two sides' column names and types, and from their values where it has some. It does no I/O.
package guess

import (
	"cmp"
	"slices"
	"time"

	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/source/sheet"
)

// Mapping is what a pair's config should say of its columns.
type Mapping struct {
	// Proposals are the further columns that could be compared.
	Proposals []Proposal
	Sides     recon.Sides[Side]
	// Ignored are the roles that cannot be compared.
	Ignored []Ignored
	// Matches counts the events that were seen on both sides.
	Matches int
}

// Side is one side's roles.
type Side struct {
	// Choices are in the order of recon.DefaultRoles.
	Choices []Choice
	// Parties are columns that hint at a table which several partners share.
	Parties []string
	// Settings say how to read a file.
	Settings []Setting
}

// Choice is what serves one role.
type Choice struct {
	Role recon.Role
	// SQL is empty for a required role with no candidate, and for a role that must not take the column of its name.
	SQL []recon.SQL
	// Exact says that the column has the role's own name.
	Exact bool
	// Others are the runners-up or, with no candidate, the columns of a fitting type.
	Others []string
	Doubt  Doubt
	// Converted is the column that SQL reads as a time, if it is of another type.
	Converted planner.Expression
	// Millionths names the column, if the SQL divides it by a million.
	Millionths string
}

// Lacking reports whether a required role has no candidate.
func (c Choice) Lacking() bool { return c.Role.Required() && len(c.SQL) == 0 }

// Doubt is what a name and a type cannot settle.
type Doubt int

// The doubts.
const (
	NoDoubt Doubt = iota
	RowID
	ClickAsKey
	KeyWithinClick
	CreationTime
	UnknownTime
	ConvertedTime
	OwnClock
	IntegerMoney
	OtherWords
	NoSharedIDs
	UnknownZone
	WholeMoney
	OtherAmounts
	UnitPrice
	UnnamedMoney
	OtherStatuses
	CurrencyFromSign
	SharedSign
)

// Ignored is a role that is left out of the comparison because of one side.
type Ignored struct {
	Role   recon.Role
	Side   recon.Side
	Reason Reason
}

// Reason is why a role cannot be compared.
type Reason int

// The reasons.
const (
	// Absent means that the side has no column for the role.
	Absent Reason = iota
	// ArrivalOnly means that the side's only time is when it wrote the row.
	ArrivalOnly
	// DateOnly means that it has no time of day.
	DateOnly
	// Unlike means that it has a number where the other has a name or a time.
	Unlike
	// OtherClock means that its times are a little off the other's.
	OtherClock
	// Contradicted means that its only money is a unit's price or a fee, and not the other's amount.
	Contradicted
	// OtherValues means that matching events do not have the same value.
	OtherValues
)

type guesser struct {
	Mapping
	inputs   recon.Sides[Input]
	previews recon.Sides[sheet.Preview]
	// zone is the pair's.
	zone    *time.Location
	free    recon.Sides[columns]
	matches []match
	// occurred and amounts are the columns that took those roles.
	occurred, amounts recon.Sides[column]
}

// Roles maps two sides of a pair whose days are in zone.
func Roles(inputs recon.Sides[Input], zone *time.Location) Mapping {
	g := &guesser{inputs: inputs, zone: zone}
	for _, side := range recon.BothSides {
		g.open(side)
	}
	g.key()
	g.Matches = len(g.matches)
	g.times()
	g.version()
	g.money()
	for _, role := range recon.DefaultRoles.Texts() {
		g.plain(role)
	}
	g.propose()
	for _, side := range recon.BothSides {
		g.finish(side)
	}
	return g.Mapping
}

func (g *guesser) find(v vocabulary, fits func(column) bool) (found recon.Sides[columns]) {
	for _, side := range recon.BothSides {
		*found.Of(side) = g.free.Of(side).ranked(v.rank, fits)
	}
	return found
}

// take gives a role to the first of its candidates. The result is valid until the next call.
func (g *guesser) take(side recon.Side, role recon.Role, found columns) *Choice {
	*g.free.Of(side) = g.free.Of(side).without(found[0].name)
	return g.add(side, Choice{Role: role, SQL: found[0].sql(), Others: found[1:].names(), Doubt: found[0].doubt})
}

func (g *guesser) add(side recon.Side, c Choice) *Choice {
	choices := &g.Sides.Of(side).Choices
	*choices = append(*choices, c)
	return &(*choices)[len(*choices)-1]
}

// choice is nil for a role that has none yet.
func (g *guesser) choice(side recon.Side, role recon.Role) *Choice {
	choices := g.Sides.Of(side).Choices
	if i := slices.IndexFunc(choices, func(c Choice) bool { return c.Role == role }); i >= 0 {
		return &choices[i]
	}
	return nil
}

func (g *guesser) ignore(role recon.Role, side recon.Side, reason Reason) {
	if !slices.ContainsFunc(g.Ignored, func(i Ignored) bool { return i.Role == role }) {
		g.Ignored = append(g.Ignored, Ignored{role, side, reason})
	}
}

// onBoth reports whether both sides have a candidate, and ignores a role that only one has.
func (g *guesser) onBoth(role recon.Role, found recon.Sides[columns]) bool {
	for _, side := range recon.BothSides {
		if len(*found.Of(side)) == 0 && len(*found.Of(side.Other())) > 0 {
			g.ignore(role, side, Absent)
		}
	}
	return len(found.Sender) > 0 && len(found.Receiver) > 0
}

func (g *guesser) plain(role recon.Role) {
	found := g.find(plain[role], column.fitsText)
	// A click ID or a hash is the same text whatever it is called.
	named := role != recon.ClickID && role != recon.PayloadHash
	unlike := func(s, r column) bool { return named && s.numbered() != r.numbered() }
	bestPair(&found, func(s, r column) int { return costIf(squash(s.name) != squash(r.name)) + costIf(unlike(s, r)) })
	if role == recon.Currency {
		g.currencies(&found)
	}
	// A short number, such as a quantity of 1, is the same as many things by chance.
	best, agreed := g.alike(found, func(c column) bool { return c.fitsText() && !c.counts() }, g.sameText)
	if agreed {
		lead(&found, best)
	}
	doubt := NoDoubt
	switch {
	case !g.onBoth(role, found) || agreed:
	case len(g.matches) > 0 && role == recon.Status:
		doubt = OtherStatuses
	case len(g.matches) > 0 && named && role != recon.Currency && g.sameText(found.Sender[0], found.Receiver[0]) == 0:
		g.ignore(role, recon.Receiver, OtherValues)
	case !unlike(found.Sender[0], found.Receiver[0]):
	case role == recon.Status:
		doubt = OtherWords
	case squash(found.Sender[0].name) == squash(found.Receiver[0].name):
		// The text may well be the same digits.
	case found.Sender[0].numbered():
		g.ignore(role, recon.Sender, Unlike)
	default:
		g.ignore(role, recon.Receiver, Unlike)
	}
	for _, side := range recon.BothSides {
		if candidates := *found.Of(side); len(candidates) > 0 {
			g.take(side, role, candidates).Doubt = cmp.Or(candidates[0].doubt, doubt)
		}
	}
}

// finish unmaps the roles that would otherwise take a column by its name, and puts the choices in order.
func (g *guesser) finish(side recon.Side) {
	s, types := g.Sides.Of(side), g.inputs.Of(side).Types
	for _, role := range recon.DefaultRoles.Names() {
		_, exists := types[string(role)]
		if g.file(side) != nil {
			exists = slices.ContainsFunc(g.previews.Of(side).Header, func(header string) bool { return sheet.SameHeader(header, string(role)) })
		}
		if exists && g.choice(side, role) == nil {
			g.add(side, Choice{Role: role})
		}
	}
	for i, c := range s.Choices {
		s.Choices[i].Exact = slices.Equal(c.SQL, []recon.SQL{recon.SQL(c.Role)})
	}
	slices.SortFunc(s.Choices, func(a, b Choice) int {
		return slices.Index(recon.DefaultRoles.Names(), a.Role) - slices.Index(recon.DefaultRoles.Names(), b.Role)
	})
	s.Parties = PartyColumns(types)
}
