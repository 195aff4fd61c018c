package planner

import "strings"

// Kind is what a column's type says about its use.
type Kind int

// The kinds. A Label is an Enum, a Bool or an address.
const (
	KindUnfit Kind = iota
	KindInteger
	KindFraction
	KindText
	KindUUID
	KindTime
	KindDate
	KindLabel
)

// KindOf sorts a ClickHouse type, and gives an integer's size.
func KindOf(typeName string) (kind Kind, bits int) {
	t := parseType(typeName)
	return t.kind(), t.bits
}

// NumberOf gives a type's name without its wrappers and, for an integer or a decimal, its decimal places.
func NumberOf(typeName string) (name string, scale int, exact bool) {
	t := parseType(typeName)
	return t.name, t.scale, t.integer() || t.family == decimalNumber
}

func (t columnType) kind() Kind {
	if t.family == label && strings.HasPrefix(t.name, "Date") {
		return KindDate
	}
	return map[family]Kind{
		signed: KindInteger, unsigned: KindInteger, decimalNumber: KindFraction, float: KindFraction,
		text: KindText, uuid: KindUUID, instant: KindTime, label: KindLabel,
	}[t.family]
}
