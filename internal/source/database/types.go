package database

import "fmt"

// Kind groups a database's types by how their values are read.
type Kind int

// The kinds.
const (
	// Other is read as its text, as an enum or JSON is.
	Other Kind = iota
	// Text can be compared with any literal, and so looked up in an index.
	Text
	// Bytes come as they are, and HexBytes as \x and their hex.
	Bytes
	HexBytes
	Integer
	Unsigned
	BitField
	Decimal
	Money
	Float32
	Float64
	Bool
	UUID
	BinaryUUID
	// Instant is a time with a zone, and WallTime one without.
	Instant
	WallTime
	Date
)

// Type is that of a column or an expression.
type Type struct {
	Kind Kind
	// Bits is an integer's size. Digits and Scale describe a decimal, and Scale also a time's decimal places.
	Bits, Digits, Scale int
}

// mostDigits is what ClickHouse's widest decimal holds with room for sums.
const mostDigits = 38

func (t Type) isTime() bool    { return t.Kind == Instant || t.Kind == WallTime }
func (t Type) isInteger() bool { return t.Kind == Integer || t.Kind == Unsigned || t.Kind == BitField }
func (t Type) isFloat() bool   { return t.Kind == Float32 || t.Kind == Float64 }
func (t Type) isNumber() bool  { return t.isInteger() || t.Kind == Decimal || t.Kind == Float64 }

// bounded reports whether a decimal's type says how many digits it has, and ClickHouse has one as wide.
func (t Type) bounded() bool { return t.Digits > 0 && t.Digits <= mostDigits && t.Scale <= t.Digits }

// stored is the type that holds its values in ClickHouse. A decimal of no fixed size stays text, which keeps every digit.
func (t Type) stored() string {
	switch t.Kind {
	// MySQL may give an expression a smaller size than its values have.
	case Integer:
		return "Int64"
	case Unsigned, BitField:
		return "UInt64"
	case Float32:
		return "Float32"
	case Float64:
		return "Float64"
	case Bool:
		return "Bool"
	case UUID, BinaryUUID:
		return "UUID"
	case Instant, WallTime:
		return fmt.Sprintf("DateTime64(%d, 'UTC')", t.Scale)
	default:
	}
	if t.Kind == Decimal && t.bounded() {
		return fmt.Sprintf("Decimal(%d, %d)", t.Digits, t.Scale)
	}
	return "String"
}

// AsClickHouse names the ClickHouse type that is most like it, to guess a column's role by.
func (t Type) AsClickHouse() string {
	switch {
	case t.Kind == Date:
		return "Date"
	case t.Kind == Integer:
		return fmt.Sprint("Int", t.Bits)
	case t.Kind == Unsigned:
		return fmt.Sprint("UInt", t.Bits)
	case t.Kind == Money, t.Kind == Decimal && !t.bounded():
		return "Decimal(38, 9)"
	default:
		return t.stored()
	}
}

func (t Type) String() string {
	switch {
	case t.isInteger():
		return "an integer"
	case t.isFloat():
		return "a float"
	case t.isTime():
		return "a time"
	}
	if name, found := map[Kind]string{Decimal: "a decimal", Money: "a decimal", Bool: "a boolean", UUID: "a UUID", BinaryUUID: "a UUID", Date: "a date"}[t.Kind]; found {
		return name
	}
	return "text"
}
