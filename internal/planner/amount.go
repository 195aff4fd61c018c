package planner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"whrecon/internal/recon"
)

const (
	// textScale keeps every digit that a float's text can have down to 1e-19.
	textScale = 36
	// sumDigits is the room left for adding ten billion amounts.
	sumDigits = 10
	// FloatDigits is how many significant digits of a Float64 count. The others are left by arithmetic.
	FloatDigits  = 15
	colUnrounded = aliasPrefix + "unrounded"
	// BadValue starts the message that a query throws for a value it cannot read.
	BadValue = "whrecon: "
)

// moneyColumns name a money role's value, whether it has one, and the value before any rounding.
type moneyColumns struct{ amount, priced, unrounded string }

func columnsOf(role recon.Role) moneyColumns {
	if role == recon.AmountMinor {
		return moneyColumns{colAmount, colPriced, colUnrounded}
	}
	return moneyColumns{aliasPrefix + "money_of_" + string(role), aliasPrefix + "priced_" + string(role), aliasPrefix + "unrounded_" + string(role)}
}

// moneyText spells a role's money, or is empty for a row that has none.
func moneyText(role recon.Role) string {
	return fmt.Sprintf("if(%s, toString(%s), '')", columnsOf(role).priced, columnsOf(role).amount)
}

// amount returns a money role's value, and whether it must be turned from major units into minor.
// Custom money is in major units on both sides, and stays so.
func (s *projection) amount(role recon.Role) (v value, major bool) {
	if role == recon.AmountMinor && s.has(recon.Amount) {
		return s.value(recon.Amount), true
	}
	return s.value(role), false
}

// amountDigits returns the digits that a money role may need, before
// and after the point.
func (s *projection) amountDigits(role recon.Role) (whole, scale int) {
	v, major := s.amount(role)
	whole, scale = v.digits-v.scale, v.scale
	if v.family == float || v.family == text {
		whole, scale = 76-textScale, textScale
	}
	if major {
		whole += slices.Max(append(slices.Collect(maps.Values(s.exponents.Unusual())), recon.DefaultExponent))
	}
	return whole, scale
}

// projectAmount defines a money role in one exact type that holds both sides'
// values: Int64 where it can, since decimals are slower.
func (s *projection) projectAmount(role recon.Role, other *projection) (hashed string) {
	col := columnsOf(role)
	v, major := s.amount(role)
	o, otherMajor := other.amount(role)
	if v.sql == "" {
		s.define(col.amount, "toInt64(0)")
		s.define(col.priced, "0")
		s.summable[role] = col.amount
		return ""
	}
	mayLack := func(v value) bool { return v.nullable || v.family == text }
	switch {
	case v.family == text:
		s.define(col.priced, call("notEmpty", s.amountText(v)))
	case v.nullable:
		s.define(col.priced, call("isNotNull", v.sql))
	default:
		s.define(col.priced, "1")
	}

	if !major && !otherMajor && v.fitsInt64() && (o.sql == "" || o.fitsInt64()) {
		s.define(col.amount, call("toInt64", orElse(v, v.sql, "0")))
		s.summable[role] = call("toInt128", col.amount)
	} else {
		s.define(col.amount, s.decimalAmount(role, other))
		s.summable[role] = col.amount
	}
	if mayLack(v) || mayLack(o) {
		return col.amount + ", " + call("toUInt8", col.priced)
	}
	return col.amount
}

func (s *projection) amountText(v value) string {
	return call("trimBoth", orElse(v, call("toString", v.sql), "''"))
}

func (s *projection) decimalAmount(role recon.Role, other *projection) string {
	col := columnsOf(role)
	v, major := s.amount(role)
	whole, scale := s.amountDigits(role)
	otherWhole, otherScale := other.amountDigits(role)
	whole, scale = max(whole, otherWhole), max(scale, otherScale)
	function := "toDecimal256"
	if whole+scale+sumDigits <= 38 {
		function = "toDecimal128"
	}
	sql := fmt.Sprintf("%s(%s, %d)", function, orElse(v, v.sql, "0"), scale)
	if v.family == float || v.family == text {
		// Through its text: as a number, the float 19.99 would become 19.98.
		key := role
		if major {
			key = recon.Amount
		}
		text := s.amountText(v)
		if s.rounds(v) {
			text = orElse(v, call("toString", significant(v.sql)), "''")
		}
		parsed := fmt.Sprintf("toDecimal256OrNull(%s, %d)", text, scale)
		problem := fmt.Sprintf("%s%s.columns.%s: a value is not a plain number such as 1234.56; map an expression that cleans it or gives NULL", BadValue, s.side, key)
		sql = fmt.Sprintf("(ifNull(%s, toDecimal256(0, %d)) + throwIf(%s AND (isNull(%s) OR %s IN ('-', '+', '.')), %s))",
			parsed, scale, col.priced, parsed, text, quoteText(problem))
	}
	if o, _ := other.amount(role); s.rounds(o) && !s.rounds(v) && (v.family == text || v.scale > 0 && v.digits > FloatDigits) {
		// It may be a copy of the float, with every digit. Only the JSON parser reads those back exactly.
		s.define(col.unrounded, sql)
		rounded := significant(call("JSONExtractFloat", call("toString", col.unrounded)))
		sql = fmt.Sprintf("if(length(%[1]s) > %[2]d AND abs(%[3]s) < %[4]d, toDecimal256OrZero(toString(%[5]s), %[6]d), %[3]s)",
			s.amountText(v), FloatDigits+1, col.unrounded, pow10(FloatDigits), rounded, scale)
	}
	if major {
		sql += " * " + s.minorPerMajor()
	}
	return sql
}

// rounds reports whether an amount counts only to FloatDigits. A Float32 needs no
// rounding: it is worked out in 64 bits, and its shortest text has no digit to spare.
func (s *projection) rounds(v value) bool { return v.name == "Float64" && !s.allDigits }

// significant rounds a Float64 to FloatDigits, but never to tens. The powers of ten up
// to 1e22 are exact, so a value with no more digits than that comes back as it was.
func significant(sql string) string {
	factor := fmt.Sprintf("pow(10, least(22, greatest(0, %d - floor(log10(abs(%s))))))", FloatDigits-1, sql)
	return fmt.Sprintf("round(%s * %s) / %[2]s", sql, factor)
}

// KeepAllDigits makes the only side spell its floats as a digest does that does not round them.
func (p *Plan) KeepAllDigits() {
	s := p.side(p.onlySide)
	if v, _ := s.amount(recon.AmountMinor); s.rounds(v) {
		s.allDigits = true
		s.redefine(colAmount, s.decimalAmount(recon.AmountMinor, s))
	}
}

func (s *projection) minorPerMajor() string {
	if !s.has(recon.Currency) {
		return fmt.Sprint(pow10(s.exponents.Of("")))
	}
	unusual := s.exponents.Unusual()
	var codes, factors []string
	for _, code := range slices.Sorted(maps.Keys(unusual)) {
		codes, factors = append(codes, quoteText(code)), append(factors, fmt.Sprint(pow10(unusual[code])))
	}
	return fmt.Sprintf("transform(%s, [%s], [%s], toUInt64(%d))",
		textOf(recon.Currency), strings.Join(codes, ","), strings.Join(factors, ","), pow10(recon.DefaultExponent))
}
