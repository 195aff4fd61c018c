package planner

import (
	"fmt"
	"slices"
	"strings"

	"whrecon/internal/recon"
)

// aliasPrefix keeps the projection's names apart from users' columns: an alias
// with a column's name would change what the operator's own SQL means.
const aliasPrefix = "_wh_"

// The canonical columns that are not simply a role's text. None is ever NULL,
// since a NULL makes a hash NULL and a sum skip the row.
const (
	colID       = aliasPrefix + "id"
	colKey      = aliasPrefix + "key"   // 64-bit hash of the ID
	colCheck    = aliasPrefix + "check" // an independent second hash
	colKeyed    = aliasPrefix + "keyed"
	colHasID    = aliasPrefix + "has_id" // as colKeyed, but true for a placeholder too
	colOccurred = aliasPrefix + "occurred"
	colRecorded = aliasPrefix + "recorded"
	colVersion  = aliasPrefix + "version" // the 64 bits of recon.Version
	colAmount   = aliasPrefix + "amount"  // minor units, 0 if absent
	colPriced   = aliasPrefix + "priced"
	colHash     = aliasPrefix + "hash" // of every compared role
	// colVersionKey is a hash of the ID and, if that is compared, the version.
	colVersionKey = aliasPrefix + "version_key"
	// colOrder is a number that orders the versions of both sides, if they are compared.
	colOrder = aliasPrefix + "order"
)

// textOf names a role's canonical text. A custom role may be called key or hash, so those have a prefix of their own.
func textOf(role recon.Role) string {
	if role.IsCustom() {
		return aliasPrefix + "role_" + string(role)
	}
	return aliasPrefix + string(role)
}

// projection maps one side onto the canonical columns.
type projection struct {
	side        recon.Side
	roles       recon.RoleList
	schema      Schema
	values      map[recon.Role][]value
	where       string
	exponents   recon.Exponents
	statuses    []recon.StatusWord
	final       finalMode
	finalChosen bool
	layout      layout
	// allDigits leaves floats unrounded.
	allDigits bool

	// aliases are in order: each may use those before it.
	aliases []alias
	// params are the values that the aliases use.
	params []Param
	// summable has each money role in a type whose sum cannot wrap.
	summable map[recon.Role]string
	// present says, for a role, whether a row has a value.
	present map[recon.Role]string
}

type alias struct{ name, sql string }

func (s *projection) define(name, sql string) { s.aliases = append(s.aliases, alias{name, sql}) }

// with returns a WITH clause for just the aliases that body needs.
func (s *projection) with(body string) string {
	needed := aliasName.FindAllString(body, -1)
	var lines []string
	for _, a := range slices.Backward(s.aliases) {
		if slices.Contains(needed, a.name) {
			needed = append(needed, aliasName.FindAllString(a.sql, -1)...)
			lines = append(lines, a.sql+" AS "+a.name)
		}
	}
	if len(lines) == 0 {
		return ""
	}
	slices.Reverse(lines)
	return "WITH " + strings.Join(lines, ",\n  ") + "\n"
}

// project defines the canonical columns. What is hashed for a role depends on
// the other side's type too: equal values must hash alike on both.
func (s *projection) project(p *Plan, other *projection) {
	s.present, s.summable = map[recon.Role]string{}, map[recon.Role]string{}
	hashed := map[recon.Role]string{recon.EventID: colKey}
	s.projectID(other)

	s.define(colOccurred, ticks(s.value(recon.OccurredAt)))
	hashed[recon.OccurredAt] = coarsen(colOccurred, s.layout.Occurred, p.Rules.TimePrecision)
	if s.has(recon.RecordedAt) {
		s.define(colRecorded, ticks(s.value(recon.RecordedAt)))
	} else {
		s.define(colRecorded, "toInt64(0)")
	}
	hashed[recon.StatusVersion] = s.projectVersion(p, other)
	if p.Rules.Compared.Has(recon.StatusVersion) {
		s.define(colVersionKey, call("cityHash64", colKey, hashed[recon.StatusVersion]))
	} else {
		s.define(colVersionKey, colKey)
	}
	for _, role := range s.layout.Texts {
		hashed[role] = s.projectText(role, other)
	}
	hashed[recon.AmountMinor] = s.projectAmount(recon.AmountMinor, other)
	for _, role := range s.layout.Money {
		hashed[role] = s.projectAmount(role, other)
		s.define(textOf(role), moneyText(role))
	}

	args := make([]string, len(p.Rules.Compared))
	for i, role := range p.Rules.Compared {
		args[i] = hashed[role]
	}
	// One hash of separate arguments: concatenating would join "ab","c" and "a","bc".
	s.define(colHash, call("cityHash64", args...))
	s.projectMatchKeys(p, other, hashed)
}

func (s *projection) projectID(other *projection) {
	var texts, hashed, present []string
	for i, v := range s.values[recon.EventID] {
		c := canonical(v, other.values[recon.EventID][i])
		texts, hashed, present = append(texts, c.text), append(hashed, c.hashed), append(present, c.present)
	}
	id := texts[0]
	if len(texts) > 1 {
		for i, part := range texts {
			texts[i] = fmt.Sprintf(`replaceAll(replaceAll(%s, '\\', '\\\\'), '|', '\\|')`, part)
		}
		id = call("concat", strings.Join(texts, ", '|', "))
	}
	s.define(colID, id)
	s.define(colKey, call("cityHash64", hashed...))
	s.define(colCheck, call("sipHash64", hashed...))
	s.define(colHasID, anyOf(present))
	s.define(colKeyed, colHasID)
}

func (s *projection) projectText(role recon.Role, other *projection) (hashed string) {
	if !s.has(role) {
		s.define(textOf(role), "''")
		s.present[role] = "0"
		return ""
	}
	c := canonical(s.value(role), other.value(role))
	if role == recon.Currency {
		c.text = call("upper", c.text)
		c.hashed = c.text
	}
	if role == recon.Status && len(s.statuses)+len(other.statuses) > 0 {
		c.text = s.mapStatus(c.text)
		c.hashed = c.text
	}
	s.define(textOf(role), c.text)
	s.present[role] = c.present
	if c.hashed == c.text {
		return hashOf(role)
	}
	return c.hashed
}

// hashOf hashes a role's text on its own, which for a LowCardinality column is
// done once for each value rather than for each row.
func hashOf(role recon.Role) string { return call("cityHash64", textOf(role)) }

func (s *projection) projectVersion(p *Plan, other *projection) (hashed string) {
	v, o := s.value(recon.StatusVersion), other.value(recon.StatusVersion)
	switch s.layout.Version {
	case recon.NoVersion:
		s.define(colVersion, "toUInt64(0)")
		return ""
	case recon.TimeVersion:
		s.define(colVersion, fmt.Sprintf("toUInt64(%s * %d)", ticks(v), v.unit()))
		hashed = coarsen(ticks(v), v.unit(), max(v.unit(), p.Rules.VersionPrecision))
		s.define(colOrder, hashed)
		return hashed
	default:
		number := orElse(v, v.sql, "0")
		s.define(colVersion, call("toUInt64", number))
		s.define(textOf(recon.StatusVersion), call("toString", number))
		if widened(v, o) {
			hashed = call("toInt128", number) // −1 and 2⁶⁴−1 have the same 64 bits
			s.define(colOrder, hashed)
			return hashed
		}
		s.define(colOrder, number)
		return colVersion
	}
}

// widened reports whether no 64-bit type holds the integer versions of both sides.
func widened(v, other value) bool {
	return v.family != other.family && (!v.fitsInt64() || !other.fitsInt64())
}
