package planner

import (
	"whrecon/internal/config"
	"whrecon/internal/recon"
)

// newOneSided is New for a pair of which only one side can be read. That side is
// projected as if the other were just like it. Hashes are equal or not, so there is no tolerance.
func newOneSided(pair config.Pair, side recon.Side, schema Schema) (*Plan, error) {
	s, err := newProjection(side, pair.Roles(), *pair.Sides.Of(side), schema)
	if err != nil {
		return nil, err
	}
	p := &Plan{Rules: recon.Rules{Roles: s.roles, Exponents: pair.Exponents()}, pair: pair, sides: recon.Sides[*projection]{Sender: s, Receiver: s}, onlySide: side}
	p.Rules.Mapped = recon.Sides[recon.Roles]{Sender: s.mapped(), Receiver: s.mapped()}
	*p.Rules.Final.Of(side) = s.final != noFinal
	p.noteEngine(s)
	if file := pair.Sides.Of(side).File; file != nil {
		p.Notes, p.Warnings = append(p.Notes, file.Snapshot.Notes...), append(p.Warnings, file.Snapshot.Warnings...)
	}
	notes := p.Notes
	for _, step := range []func() error{p.chooseRoles, p.chooseMode} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	// The notes that those steps add are about two sides and the ledger, so they are dropped.
	p.Notes = notes
	// The other party may list its custom roles in another order.
	p.Rules.Compared = p.Rules.Compared.Sorted()
	p.Rules.TimePrecision = p.coarser(recon.OccurredAt)
	if p.Rules.Compared.Has(recon.StatusVersion) && s.layout.Version == recon.TimeVersion {
		p.Rules.VersionPrecision = p.coarser(recon.StatusVersion)
	}
	s.project(p, s)
	*p.Rules.Mapped.Of(side.Other()) = recon.Roles{}
	return p, nil
}

// CanRead reports whether a side can be read.
func (p *Plan) CanRead(side recon.Side) bool { return p.onlySide == "" || p.onlySide == side }
