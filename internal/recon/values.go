package recon

import (
	"cmp"
	"encoding/binary"
	"iter"
)

// Values holds the texts of some roles, in order. Each name and text is packed
// into one string behind its length, so that Values can be part of a map key
// and a row costs one allocation however many roles its pair has. Two are
// equal only if they list the same roles in the same order.
type Values string

// usualValuesSize is a buffer that holds most Values without growing.
const usualValuesSize = 128

// NewValues gives each role the text at the same index.
func NewValues(roles Roles, texts ...string) Values {
	packed := make([]byte, 0, usualValuesSize)
	for i, role := range roles {
		packed = appendValue(packed, role, texts[i])
	}
	return Values(packed)
}

func appendValue(packed []byte, role Role, text string) []byte {
	packed = append(binary.AppendUvarint(packed, uint64(len(role))), role...)
	return append(binary.AppendUvarint(packed, uint64(len(text))), text...)
}

// cut splits off the first name or text. Empty Values give empty text.
func (v Values) cut() (first string, rest Values) {
	if v != "" && v[0] < 0x80 {
		return string(v[1 : 1+int(v[0])]), v[1+int(v[0]):]
	}
	length, size := binary.Uvarint([]byte(v[:min(len(v), binary.MaxVarintLen32)]))
	end := size + int(length)
	return string(v[size:end]), v[end:]
}

func (v Values) next() (Role, string, Values) {
	name, rest := v.cut()
	text, rest := rest.cut()
	return Role(name), text, rest
}

// All yields each role and its text.
func (v Values) All() iter.Seq2[Role, string] {
	return func(yield func(Role, string) bool) {
		for v := v; v != ""; {
			role, text, rest := v.next()
			if !yield(role, text) {
				return
			}
			v = rest
		}
	}
}

// Get returns a role's text, which is empty if the role is not listed.
func (v Values) Get(wanted Role) string {
	for role, text := range v.All() {
		if role == wanted {
			return text
		}
	}
	return ""
}

// Only returns the texts of some roles, in their order.
func (v Values) Only(roles Roles) Values {
	packed := make([]byte, 0, usualValuesSize)
	for _, role := range roles {
		packed = appendValue(packed, role, v.Get(role))
	}
	return Values(packed)
}

// Compare orders the values of the same roles, text by text.
func (v Values) Compare(other Values) int {
	for v != other {
		_, text, rest := v.next()
		_, otherText, otherRest := other.next()
		order := cmp.Compare(text, otherText)
		if order != 0 {
			return order
		}
		v, other = rest, otherRest
	}
	return 0
}
