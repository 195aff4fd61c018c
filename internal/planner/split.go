package planner

import (
	"whrecon/internal/recon"
)

// colValue is a value of the split, as a subquery hands it on. No role's text has this name.
const colValue = aliasPrefix + "_value"

// ByValue returns a plan whose sums are also grouped by the value of the pair's split_by.
func (p *Plan) ByValue() (*Plan, error) {
	role := p.pair.SplitBy
	for _, side := range recon.BothSides {
		if !p.Rules.Mapped.Of(side).Has(role) {
			return nil, recon.Usagef("split_by: the %[1]s has no column for %[2]s; map %[1]s.columns.%[2]s, or split by a dimension that both sides have", side, role)
		}
	}
	split := *p
	split.split = role
	return &split, nil
}

// SplitBy is the pair's split_by. It is empty for a hop of a funnel that does not compare that dimension.
func (p *Plan) SplitBy() recon.Role { return p.pair.SplitBy }

// Split is the dimension that the plan's sums are grouped by. It is empty for any plan but that of ByValue.
func (p *Plan) Split() recon.Role { return p.split }

// valueFields declares the column that names a group's value, or none if the plan is not split.
// of makes the column from the value's text.
func (p *Plan) valueFields(of func(text string) string, value *string) []field {
	if p.split == "" {
		return nil
	}
	return []field{{asString(of(textOf(p.split))), value}}
}

// asString drops a LowCardinality. It also keeps a column apart from another of the same text.
func asString(sql string) string { return "CAST(" + sql + " AS String)" }

func itself(sql string) string     { return sql }
func anyInGroup(sql string) string { return call("any", sql) }

// withValue makes a key tell the values apart too.
func (p *Plan) withValue(key string) string {
	if p.split == "" {
		return key
	}
	return call("cityHash64", key, hashOf(p.split))
}

// DistinctValues lists up to limit of the values in a view. The server stops reading once it has so many.
func (p *Plan) DistinctValues(side recon.Side, view *recon.View, limit uint64) Query[string] {
	b := p.begin(recon.TaskCardinality, side)
	return scalar[string](b.done(b.read(side, selectSpec{
		columns: []string{"DISTINCT " + textOf(p.split)}, where: b.scope(side, Scope{View: view}), limit: limit,
	})))
}
