package planner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"whrecon/internal/recon"
)

// colMatch names the key of each level.
var colMatch = [recon.MatchLevels]string{
	recon.ByPayload: aliasPrefix + "by_payload", recon.ByClick: aliasPrefix + "by_click", recon.BySpelling: aliasPrefix + "by_spelling",
	recon.ByContent: aliasPrefix + "by_content", recon.ByMergeKey: aliasPrefix + "by_merge_key",
}

// colLacksID is true for a row whose ID, or a part of it, is empty or a placeholder.
const colLacksID = aliasPrefix + "lacks_id"

// noKey is the key of a level that a pair cannot use.
const noKey = "toUInt64(0)"

// projectMatchKeys defines the keys that find an event without its exact ID. A
// click ID or payload hash serves here even when it is ignored.
func (s *projection) projectMatchKeys(p *Plan, other *projection, hashed map[recon.Role]string) {
	hashOfRoles := func(hashed map[recon.Role]string, roles recon.Roles) string {
		if len(roles) == 0 {
			return noKey
		}
		args := make([]string, len(roles))
		for i, role := range roles {
			args[i] = hashed[role]
		}
		return call("cityHash64", args...)
	}
	// The sender's own payload hashes show its retries, whether or not the receiver has any.
	s.define(colMatch[recon.ByPayload], s.valueKey(recon.PayloadHash, other, s.side == recon.Sender))
	s.define(colMatch[recon.ByClick], s.valueKey(recon.ClickID, other, false))
	s.define(colMatch[recon.BySpelling], keyIf(colKeyed, s.spellingKey(other)))

	s.define(colLacksID, s.lacksID())
	contents := hashed
	if p.Rules.Tolerant() {
		// No hash is the same for amounts that are only near, so the search compares those itself.
		contents = maps.Clone(hashed)
		contents[recon.AmountMinor] = call("toUInt8", colPriced)
	}
	content := hashOfRoles(contents, p.Rules.Compared.Among(recon.OccurredAt, recon.AmountMinor, recon.EventType, recon.PayloadHash))
	if s.side == recon.Receiver {
		content = fmt.Sprintf("if(%s, %s, 0)", colLacksID, content)
	}
	s.define(colMatch[recon.ByContent], content)

	mergeKey, _ := p.MergeKey()
	s.define(colMatch[recon.ByMergeKey], hashOfRoles(hashed, mergeKey))
}

// valueKey hashes a role without its letter case, which for a hash in hex means nothing.
func (s *projection) valueKey(role recon.Role, other *projection, oneSided bool) string {
	if !s.has(role) || !other.has(role) && !oneSided {
		return noKey
	}
	value := call("lower", textOf(role))
	if v, o := s.value(role), other.value(role); hasOneSpelling(v, o) {
		value = canonical(v, o).hashed
	}
	return keyIf(s.present[role], call("cityHash64", value))
}

// keyIf is 0 unless a condition holds. With if(), the server would first copy the texts of the rows for which it does, which are nearly all.
func keyIf(condition, key string) string { return fmt.Sprintf("(%s * (%s))", key, condition) }

// hasOneSpelling reports whether two columns' types leave no room to spell a value in two ways.
func hasOneSpelling(a, b value) bool {
	return a.family == uuid && b.family == uuid || a.integer() && b.integer()
}

// spellingKey hashes the ID without what a receiver's parser or a spreadsheet may change.
func (s *projection) spellingKey(other *projection) string {
	var parts []string
	for i, v := range s.values[recon.EventID] {
		o := other.values[recon.EventID][i]
		part := canonical(v, o).hashed
		if !hasOneSpelling(v, o) {
			name := fmt.Sprintf("%sbare_id_%d", aliasPrefix, i)
			s.define(name, bareID(v))
			part = withoutZeros(name)
		}
		parts = append(parts, part)
	}
	return call("cityHash64", parts...)
}

// bareID and withoutZeros are part of a digest's format, so a change to them needs a new one.
func bareID(v value) string {
	return fmt.Sprintf(`replaceAll(lower(trim(BOTH ' \t\r\n"\'{}' FROM %s)), '-', '')`, canonical(v, v).text)
}

func withoutZeros(sql string) string {
	return fmt.Sprintf("trim(LEADING '0' FROM if(endsWith(%[1]s, '0') AND position(%[1]s, '.') > 0, replaceRegexpOne(%[1]s, '\\\\.0+$', ''), %[1]s))", sql)
}

func (s *projection) lacksID() string {
	var words, starts []string
	longest := 0
	for _, word := range slices.Concat(recon.NullWords, recon.NullNumbers) {
		words, longest = append(words, quoteText(word)), max(longest, len(word))
	}
	for _, start := range recon.MacroStarts {
		starts = append(starts, fmt.Sprint(start))
	}
	conditions := []string{"NOT " + colKeyed}
	for _, v := range s.values[recon.EventID] {
		switch c := canonical(v, v); {
		case v.family == uuid:
			conditions = append(conditions, "NOT "+c.present)
		case v.integer():
			conditions = append(conditions, orElse(v, v.sql, "0")+" IN ("+strings.Join(recon.NullNumbers, ", ")+")")
		default:
			// The length and the first byte spare nearly every ID the rest.
			conditions = append(conditions, fmt.Sprintf("length(%[1]s) <= %[2]d AND lower(%[1]s) IN (%[3]s) OR reinterpretAsUInt8(%[1]s) IN (%[4]s) AND match(%[1]s, %[5]s)",
				c.text, longest, strings.Join(words, ", "), strings.Join(starts, ", "), quoteText(recon.MacroPattern)))
		}
	}
	return anyOf(conditions)
}

// WithPlaceholders returns a plan in which the rows that have some keys count as having no ID.
func (p *Plan) WithPlaceholders(keys []uint64) *Plan {
	list := make([]string, len(keys))
	for i, key := range keys {
		list[i] = fmt.Sprint(key)
	}
	narrowed := *p
	narrowed.placeholders = keys
	for _, side := range recon.BothSides {
		s := *p.side(side)
		s.aliases = slices.Clone(s.aliases)
		s.redefine(colKeyed, fmt.Sprintf("(%s AND %s NOT IN (%s))", colHasID, colKey, strings.Join(list, ", ")))
		*narrowed.sides.Of(side) = &s
	}
	return &narrowed
}
