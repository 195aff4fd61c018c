package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"whrecon/internal/digest/digestfile"
	"whrecon/internal/recon"
)

const (
	colSecret  = aliasPrefix + "secret"
	colContent = aliasPrefix + "content" // the keyed hash of every compared role
)

// matchRoles are those by which a digest finds an event under another ID.
var matchRoles = [...]recon.Role{recon.ByPayload: recon.PayloadHash, recon.ByClick: recon.ClickID}

// UseKey turns the keys of the only side's IDs and match keys into a digest's keyed
// hashes, in every query. name must differ for each key, and tell nothing of it.
func (p *Plan) UseKey(halves [2]uint64, name uint64, format digestfile.Format) {
	// The server writes a parameter into the query that it logs, but not a table.
	secret := Table{Name: fmt.Sprintf("_wh_key_%016x", name), Keys: halves[:], Hours: []int32{0, 1}, Secret: true}
	p.secrets = []Table{secret}
	half := func(i int) string {
		return fmt.Sprintf("assumeNotNull((SELECT sumIf(c0, c1 = %d) FROM %s))", i, secret.Name)
	}
	s := p.side(p.onlySide)
	s.aliases = slices.Insert(s.aliases, 0, alias{colSecret, call("tuple", half(0), half(1))})

	var parts, present []string
	for _, v := range s.values[recon.EventID] {
		part := fixedText(v, canonical(v, v).text)
		parts, present = append(parts, part), append(present, call("notEmpty", part))
		if v.family == uuid {
			present[len(present)-1] = canonical(v, v).present
		}
	}
	s.redefine(colKey, keyedHash("i", parts...))
	s.redefine(colKeyed, anyOf(present))
	s.define(colContent, keyedHash("r", s.spell(p.Rules.Compared...)...))
	keys := s.formatKeys(p.Rules.Compared, format)
	for level, role := range matchRoles {
		if s.has(role) {
			keys[level] = fmt.Sprintf("if(notEmpty(%s), %s, 0)", s.fixed(role), keys[level])
		} else {
			keys[level] = noKey
		}
	}
	for level, key := range keys {
		s.redefine(colMatch[level], cmp.Or(key, noKey))
	}
}

// formatKeys gives the match keys that a format has.
func (s *projection) formatKeys(compared recon.Roles, format digestfile.Format) (keys [recon.MatchLevels]string) {
	if format == digestfile.Format1 {
		keys[recon.ByPayload] = keyedHash("p", s.fixed(recon.PayloadHash))
		keys[recon.ByClick] = keyedHash("c", s.spell(append(recon.Roles{recon.ClickID}, compared.Among(recon.EventType, recon.StatusVersion)...)...)...)
		return keys
	}
	keys[recon.ByPayload] = keyedHash("p", call("lower", s.fixed(recon.PayloadHash)))
	keys[recon.ByClick] = keyedHash("c", call("lower", s.fixed(recon.ClickID)))
	var bare []string
	for _, v := range s.values[recon.EventID] {
		bare = append(bare, withoutZeros(bareID(v)))
	}
	keys[recon.BySpelling] = fmt.Sprintf("if(%s, %s, 0)", colKeyed, keyedHash("s", bare...))
	keys[recon.ByContent] = keyedHash("n", s.spell(compared.Among(recon.OccurredAt, recon.AmountMinor, recon.EventType, recon.PayloadHash)...)...)
	if s.side == recon.Receiver {
		keys[recon.ByContent] = fmt.Sprintf("if(%s, %s, 0)", colLacksID, keys[recon.ByContent])
	}
	return keys
}

func (s *projection) spell(roles ...recon.Role) (texts []string) {
	for _, role := range roles {
		texts = append(texts, s.fixed(role))
	}
	return texts
}

func (s *projection) redefine(name, sql string) {
	s.aliases[slices.IndexFunc(s.aliases, func(a alias) bool { return a.name == name })].sql = sql
}

// keyedHash hashes a letter and then each text after its length, so that no two lists give the same bytes.
func keyedHash(letter string, texts ...string) string {
	pieces := []string{"'" + letter + "'"}
	for _, text := range texts {
		pieces = append(pieces, "toString(length("+text+")), ':'", text)
	}
	return call("sipHash64Keyed", colSecret, call("concat", strings.Join(pieces, ", ")))
}

// fixed spells a role as the format does. Unlike a drill's spelling it cannot
// depend on the other side's type, which is not known.
func (s *projection) fixed(role recon.Role) string {
	v := s.value(role)
	switch {
	case role == recon.EventID:
		return call("toString", colKey)
	case role == recon.OccurredAt, role == recon.StatusVersion && v.family == instant:
		return call("toString", coarsen(ticks(v), v.unit(), time.Second))
	case role == recon.AmountMinor || s.layout.Money.Has(role):
		return moneyText(role)
	default:
		return fixedText(v, textOf(role))
	}
}

// fixedText spells a UUID in a text column as a UUID column does.
func fixedText(v value, sql string) string {
	if v.family != text {
		return sql
	}
	return fmt.Sprintf("multiIf(length(%[1]s) != 36, %[1]s, %[1]s = %[2]s, '', lower(%[1]s) != %[1]s AND match(%[1]s, %[3]s), lower(%[1]s), %[1]s)",
		sql, nilUUID, quoteText(wholeUUID.String()))
}
