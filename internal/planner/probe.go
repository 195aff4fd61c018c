package planner

import (
	"slices"

	"whrecon/internal/recon"
	"whrecon/queries"
)

// HashKind is a row of queries.HashProbe.
type HashKind string

// HashProbe asks a server for the hashes of some fixed values.
func HashProbe() Query[Entry[HashKind, uint64]] {
	var e Entry[HashKind, uint64]
	return scanInto(inspection(queries.HashProbe), copyOf(&e), (*string)(&e.Key), &e.Value)
}

// HashKinds lists the kinds of value whose hashes the two sides must agree on.
func (p *Plan) HashKinds() []HashKind {
	kinds := []HashKind{"text and integers"}
	both := func(is func(value) bool) bool { return p.sides.Sender.holds(is) && p.sides.Receiver.holds(is) }
	if both(func(v value) bool { return v.family == uuid }) {
		kinds = append(kinds, "UUIDs")
	}
	sender, receiver := p.sides.Sender.value(recon.StatusVersion), p.sides.Receiver.value(recon.StatusVersion)
	decimals := p.Rules.Compared.Has(recon.AmountMinor) && p.sides.Sender.summable[recon.AmountMinor] == colAmount || len(p.Rules.CustomMoney) > 0
	if decimals || both(func(v value) bool { return v.bits > 64 }) || p.Rules.Compared.Has(recon.StatusVersion) && widened(sender, receiver) {
		kinds = append(kinds, "decimals and wide integers")
	}
	return kinds
}

func (s *projection) holds(is func(value) bool) bool {
	return slices.ContainsFunc(s.roles.Names(), func(role recon.Role) bool { return slices.ContainsFunc(s.values[role], is) })
}
