package planner

import (
	"fmt"
	"strings"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/recon"
)

// Plan is a pair, checked against its tables and projected onto canonical
// names and types.
type Plan struct {
	Rules recon.Rules
	// NotCompared lists the roles that a side has but that are ignored or one-sided.
	NotCompared recon.Roles
	// Notes and Warnings are for the report.
	Notes, Warnings []string

	pair  config.Pair
	sides recon.Sides[*projection]
	log   *projection
	// onlySide is set when just one side can be read, and secrets go with each query on it.
	onlySide recon.Side
	secrets  []Table
	// split is set by ByValue.
	split recon.Role
	// placeholders is set by WithPlaceholders.
	placeholders []uint64
}

func (p *Plan) side(side recon.Side) *projection {
	if side == recon.DeliveryLog {
		return p.log
	}
	return *p.sides.Of(side)
}

// New checks that the two schemas can serve the pair. Every error is the config's.
func New(pair config.Pair, schemas recon.Sides[Schema]) (*Plan, error) {
	if side := pair.OnlySide(); side != "" {
		return newOneSided(pair, side, *schemas.Of(side))
	}
	p := &Plan{Rules: recon.Rules{Roles: pair.Roles(), Tolerance: pair.Tolerance, Exponents: pair.Exponents()}, pair: pair}
	for _, side := range recon.BothSides {
		s, err := newProjection(side, p.Rules.Roles, *pair.Sides.Of(side), *schemas.Of(side))
		if err != nil {
			return nil, err
		}
		*p.sides.Of(side) = s
		*p.Rules.Mapped.Of(side) = s.mapped()
		*p.Rules.Final.Of(side) = s.final != noFinal
		p.noteEngine(s)
		if file := pair.Sides.Of(side).File; file != nil {
			p.Notes, p.Warnings = append(p.Notes, file.Snapshot.Notes...), append(p.Warnings, file.Snapshot.Warnings...)
		}
	}
	for _, step := range []func() error{p.chooseRoles, p.checkKeys, p.chooseMode} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	p.Rules.TimePrecision = p.coarser(recon.OccurredAt)
	if p.Rules.Compared.Has(recon.StatusVersion) && p.sides.Sender.layout.Version == recon.TimeVersion {
		p.Rules.VersionPrecision = p.coarser(recon.StatusVersion)
	}
	for _, side := range recon.BothSides {
		p.side(side).project(p, p.side(side.Other()))
	}
	return p, nil
}

func (p *Plan) coarser(role recon.Role) time.Duration {
	return max(p.sides.Sender.value(role).precision(), p.sides.Receiver.value(role).precision())
}

// Source describes a side's table for the report.
func (p *Plan) Source(side recon.Side) recon.Source {
	s := p.side(side)
	engine := s.schema.Engine
	if p.pair.Sides.Of(side).File != nil {
		engine = recon.FileEngine
	}
	return recon.Source{Table: s.schema.Table.String(), Engine: engine, Final: s.final != noFinal, Roles: s.mapped()}
}

// chooseRoles compares the roles that both sides have and the pair does not ignore.
func (p *Plan) chooseRoles() error {
	p.NotCompared = recon.Roles{}
	// In a pair, a role on one side only is likely a mistake. The stages of a funnel differ by nature.
	strict := p.pair.Hop == nil
	for _, role := range p.Rules.Roles.Names() {
		sender, receiver := p.Rules.Mapped.Sender.Has(role), p.Rules.Mapped.Receiver.Has(role)
		lacking := recon.Sender
		if sender {
			lacking = recon.Receiver
		}
		switch {
		case role.IsCustom() && strict && !p.pair.Ignore.Has(role) && (!sender || !receiver):
			return recon.Usagef("%s.columns.%s: it is in custom_roles but %s has no column for it; map it, or add %[2]s to the pair's ignore list",
				lacking, role, p.side(lacking).schema.Table)
		case role == recon.RecordedAt || !sender && !receiver && (strict || !role.IsCustom()):
		case p.pair.Ignore.Has(role):
			p.NotCompared = append(p.NotCompared, role)
		case sender && receiver:
			p.Rules.Compared = append(p.Rules.Compared, role)
		case strict && (role == recon.AmountMinor || role == recon.Currency || role == recon.Status):
			key := string(role)
			if role == recon.AmountMinor {
				key += " (or amount)"
			}
			return recon.Usagef("%s.columns.%s: the %s has it but %s has no column for it; map it, or add %s to the pair's ignore list",
				lacking, key, lacking.Other(), p.side(lacking).schema.Table, role)
		default:
			p.NotCompared = append(p.NotCompared, role)
			p.Notes = append(p.Notes, fmt.Sprintf("%s is not compared: the %s has no column for it.", role, lacking))
		}
	}
	if !strict && !p.Rules.Compared.Has(p.pair.SplitBy) {
		p.pair.SplitBy = ""
	}
	if custom := p.Rules.Compared.Among(p.Rules.Roles.CustomMoney()...); len(custom) > 0 {
		p.Rules.CustomMoney = custom
	}
	if p.Rules.Compared.Has(recon.AmountMinor) && !p.Rules.MoneyComparable() || len(p.Rules.LedgerMoney()) < len(p.Rules.CustomMoney) {
		p.Notes = append(p.Notes, "Currencies are not compared, so the ledger covers rows only.")
	}
	return nil
}

func (p *Plan) checkKeys() error {
	sender, receiver := p.sides.Sender, p.sides.Receiver
	if s, r := len(sender.values[recon.EventID]), len(receiver.values[recon.EventID]); s != r {
		return recon.Usagef("columns.event_id: the sender's key has %d parts and the receiver's has %d; list the same parts in the same order", s, r)
	}
	timed := func(s *projection) bool { return s.layout.Version == recon.TimeVersion }
	if p.Rules.Compared.Has(recon.StatusVersion) && timed(sender) != timed(receiver) {
		return recon.Usagef("columns.status_version: the sender's is %s and the receiver's is %s; map both to integers or both to times, "+
			"or add status_version to the pair's ignore list", sender.value(recon.StatusVersion).name, receiver.value(recon.StatusVersion).name)
	}
	return nil
}

func (p *Plan) chooseMode() error {
	versioned := p.Rules.Compared.Has(recon.StatusVersion)
	p.Rules.Mode = p.pair.Compare
	if p.Rules.Mode == recon.History && !versioned && p.NotCompared.Has(recon.StatusVersion) {
		if p.pair.Hop == nil {
			return recon.Usagef("compare: history needs status_version on both sides and not ignored; map it on both, or use compare: current")
		}
		p.Rules.Mode = recon.ModeUnset
	}
	if p.Rules.Mode != recon.ModeUnset {
		return nil
	}
	var reasons []string
	if !versioned {
		reasons = append(reasons, "the sides share no status_version")
	}
	for _, side := range recon.BothSides {
		if s := p.side(side); s.final != noFinal || Replaces(s.schema.Stores) {
			reasons = append(reasons, fmt.Sprintf("the %s's table replaces rows", side))
		} else if versioned && s.schema.Copy != nil && s.schema.Copy.KeepsLastState {
			reasons = append(reasons, fmt.Sprintf("the %s's table has one row for each event", side))
		}
	}
	p.Rules.Mode = recon.History
	if len(reasons) > 0 {
		p.Rules.Mode = recon.Current
		p.Notes = append(p.Notes, "Only current states are compared, because "+strings.Join(reasons, " and ")+".")
	}
	return nil
}

// Dimensions returns those of a rung's dimensions that the pair can be narrowed by.
func (p *Plan) Dimensions(rung recon.Rung) recon.Roles {
	roles := p.Rules.Roles.OnRung(rung)
	if p.sides.Sender.layout.Version == recon.TimeVersion {
		// A segment for each updated-at time would be a segment for each row.
		return p.Rules.Compared.Among(roles.OfKind(recon.DimensionRole)...)
	}
	return p.Rules.Compared.Among(roles.Dimensions()...)
}

// CheckFilters refuses a filter that one side could not apply.
func (p *Plan) CheckFilters(only []recon.Filter) error {
	for _, filter := range only {
		for _, side := range recon.BothSides {
			if !p.Rules.Mapped.Of(side).Has(filter.Dimension) {
				return recon.Usagef("--only %s: the %s has no column for it; map %s.columns.%s", filter.Dimension, side, side, filter.Dimension)
			}
			if filter.Dimension == recon.StatusVersion && p.side(side).layout.Version == recon.TimeVersion {
				return recon.Usagef("--only status_version: the %s's version is a time; narrow by another dimension", side)
			}
		}
	}
	return nil
}

// SameVersions reports whether rows that are identical across the sides are
// repeats on one side exactly when they are on the other.
func (p *Plan) SameVersions() bool {
	if !p.Rules.Compared.Has(recon.StatusVersion) {
		return !p.NotCompared.Has(recon.StatusVersion)
	}
	sender, receiver := p.sides.Sender.value(recon.StatusVersion), p.sides.Receiver.value(recon.StatusVersion)
	return sender.family != instant || sender.scale == receiver.scale
}
