package advise

import (
	"slices"
	"strings"

	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/spelling"
)

// plainly treats each part of a composite key on its own.
func plainly(ns spelling.Normalizers, text string) string {
	parts := strings.Split(text, "|")
	for i := range parts {
		parts[i] = ns.Apply(parts[i])
	}
	return strings.Join(parts, "|")
}

// normalized returns the values that differ only until they are repaired.
func normalized(ns spelling.Normalizers, values []recon.Sides[string]) []recon.Sides[string] {
	return slices.DeleteFunc(slices.Clone(values), func(v recon.Sides[string]) bool {
		return v.Sender == v.Receiver || plainly(ns, v.Sender) != plainly(ns, v.Receiver)
	})
}

// changes reports whether a repair would touch any of a side's values.
func changes(n *spelling.Normalizer, side recon.Side, values []recon.Sides[string]) bool {
	return slices.ContainsFunc(values, func(v recon.Sides[string]) bool { return plainly(spelling.Normalizers{n}, *v.Of(side)) != *v.Of(side) })
}

// spelling warns of values that a repair makes equal, and returns how many there are.
func (c *comparison) spelling(code report.HazardCode, role recon.Role, values []recon.Sides[string], more ...*spelling.Normalizer) int {
	// The sender's spelling is kept where it can be, since a resend carries it. Country codes are in capitals.
	needed := spelling.Normalizers{spelling.Trim, spelling.Lower, spelling.LowerUTF8}
	if role == recon.Geo || changes(spelling.LowerUTF8, recon.Sender, values) && !changes(spelling.UpperUTF8, recon.Sender, values) {
		needed = spelling.Normalizers{spelling.Trim, spelling.Upper, spelling.UpperUTF8}
	}
	needed = append(needed, more...)
	mended := normalized(needed, values)
	if len(mended) < leastCases {
		return 0
	}
	needed = needed.Fewest(func(fewer spelling.Normalizers) bool { return len(normalized(fewer, mended)) == len(mended) })
	h := report.Hazard{Code: code, Role: role, Count: uint64(len(mended)), Of: c.total(), Subject: strings.Join(needed.Names(), " and ")}
	for _, side := range recon.BothSides {
		*h.Examples.Of(side) = []string{*mended[0].Of(side)}
		if own := slices.DeleteFunc(slices.Clone(needed), func(n *spelling.Normalizer) bool { return !changes(n, side, values) }); len(own) > 0 {
			h.Edits = append(h.Edits, c.rewriteInDialect(side, role, func(e planner.Expression) string { return string(own.SQL(c.dialect(side), e.SQL, e.Type)) }))
		}
	}
	c.warn(h)
	return len(mended)
}

func (c *comparison) keySpelling() {
	ids := make([]recon.Sides[string], len(c.matches))
	for i, m := range c.matches {
		ids[i] = recon.Sides[string]{Sender: m.events.Sender.ID, Receiver: m.events.Receiver.ID}
	}
	c.spelling(report.HazardKeySpelling, recon.EventID, ids, spelling.NoDashes, spelling.NoZeros)
}

func (c *comparison) values(role recon.Role) []recon.Sides[string] {
	values := make([]recon.Sides[string], len(c.matches))
	for i, m := range c.matches {
		values[i] = recon.Sides[string]{Sender: m.rows.Sender.Text(role), Receiver: m.rows.Receiver.Text(role)}
		if c.Plan.Rules.Tolerates(role, &m.rows.Sender, &m.rows.Receiver) {
			values[i].Receiver = values[i].Sender
		}
	}
	return values
}

func (c *comparison) texts() {
	for _, role := range c.Plan.Rules.Compared.Among(c.Plan.Rules.Roles.Texts()...) {
		if role == recon.Status {
			continue
		}
		if values := c.values(role); 2*c.spelling(report.HazardSpelling, role, values) < len(values) {
			c.mostDiffer(role, values)
		}
	}
}

// mostDiffer warns of a role on which the sides rarely agree, and points at both of its columns.
// Money, a status or a click ID that differs may be the truth, or a wrong key, so ignoring those is never proposed.
func (c *comparison) mostDiffer(role recon.Role, values []recon.Sides[string]) {
	differing := slices.DeleteFunc(slices.Clone(values), func(v recon.Sides[string]) bool { return v.Sender == v.Receiver })
	if 2*len(differing) <= len(values) {
		return
	}
	h := report.Hazard{Code: report.HazardValuesDiffer, Role: role, Count: uint64(len(differing)), Of: uint64(len(values))}
	for _, side := range recon.BothSides {
		*h.Examples.Of(side) = []string{*differing[0].Of(side)}
		h.Edits = append(h.Edits, c.column(side, c.mappedAs(side, role)))
	}
	if !c.Plan.Rules.IsMoney(role) && !(recon.Roles{recon.Currency, recon.Status, recon.ClickID}).Has(role) {
		h.Edits = []report.Edit{c.ignore(role)}
	}
	if role == recon.StatusVersion && c.Compare == recon.History {
		h.Edits = append(h.Edits, report.Edit{Key: c.Key("compare"), Word: string(recon.Current)})
	}
	c.warn(h)
}

func (c *comparison) versions() {
	if !c.compares(recon.StatusVersion) {
		return
	}
	values := c.values(recon.StatusVersion)
	for i, m := range c.matches {
		if m.sameVersion {
			values[i].Receiver = values[i].Sender
		}
	}
	c.mostDiffer(recon.StatusVersion, values)
}
