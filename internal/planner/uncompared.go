package planner

import (
	"maps"
	"slices"
	"strings"

	"whrecon/internal/recon"
	"whrecon/internal/sqllex"
)

// UncomparedColumns lists the columns that both sides have and that no compared role reads on either,
// as the sender spells them. It leaves out recorded_at, which is each side's own.
func (p *Plan) UncomparedColumns() []string {
	names := []string{}
	if p.onlySide != "" {
		return names
	}
	received := map[string]bool{}
	for name, roles := range p.columns(recon.Receiver) {
		received[plainHeader(name)] = !p.readsAny(roles)
	}
	sent := p.columns(recon.Sender)
	for _, name := range slices.Sorted(maps.Keys(sent)) {
		if received[plainHeader(name)] && !p.readsAny(sent[name]) {
			names = append(names, name)
		}
	}
	return names
}

func (p *Plan) readsAny(roles recon.Roles) bool {
	return slices.ContainsFunc(roles, func(role recon.Role) bool {
		return role == recon.RecordedAt || p.Rules.Compared.Has(role) || role == recon.Amount && p.Rules.Compared.Has(recon.AmountMinor)
	})
}

// columns gives each of a side's columns the roles that read it.
func (p *Plan) columns(side recon.Side) map[string]recon.Roles {
	if file := p.pair.Sides.Of(side).File; file != nil {
		return file.Snapshot.Headers
	}
	schema := p.side(side).schema
	if schema.Copy != nil {
		return schema.Copy.Columns
	}
	columns := make(map[string]recon.Roles, len(schema.Columns))
	for name := range schema.Columns {
		columns[name] = nil
	}
	for role, expressions := range schema.Roles {
		for _, expression := range expressions {
			named := sqllex.Names(string(expression.SQL))
			for name := range columns {
				if expression.SQL == Identifier(name) || slices.Contains(named, name) {
					columns[name] = append(columns[name], role)
				}
			}
		}
	}
	return columns
}

var separators = strings.NewReplacer(" ", "", "_", "", "-", "")

// plainHeader makes "Sub ID" and sub_id the same column.
func plainHeader(name string) string { return separators.Replace(strings.ToLower(name)) }
