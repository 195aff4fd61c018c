package diagnose

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	// mostPlaces is the most decimal places that advice rounds to.
	mostPlaces = 12
	// floatDigits is how many significant digits a Float64 always keeps.
	floatDigits = 15
)

var (
	// floatNoise is the share of a Float64 that a few steps of arithmetic can change.
	floatNoise = decimal.New(1, 2-floatDigits)
	half       = decimal.New(5, -1)
)

// rounding is what the events have shown of amounts that differ only by rounding. Places are those of major units.
type rounding struct {
	example  recon.Sides[string]
	currency string
	// places is the most that a rounded amount has.
	places int32
	// coarse marks a side that cannot hold all of a currency's places.
	coarse bool
	// The others mark what would leave some event's amounts apart.
	halfUpFails, halfEvenFails [mostPlaces + 1]bool
	float32Fails               bool
}

// amounts is one event's money at each side, in major units.
type amounts struct {
	recon.Sides[decimal.Decimal]
	exponent int32
}

// readRounding reports whether two rows' amounts differ only by rounding, and notes how.
func (c *Diagnoser) readRounding(rows recon.Sides[recon.Row]) bool {
	if !rows.Sender.Amount.Valid || !rows.Receiver.Amount.Valid {
		return false
	}
	currency := rows.Sender.Currency
	a := amounts{exponent: int32(c.report.Exponents.Of(currency))}
	a.Sender, a.Receiver = rows.Sender.Amount.Decimal.Shift(-a.exponent), rows.Receiver.Amount.Decimal.Shift(-a.exponent)
	places, isRounded := c.roundedPlaces(a)
	if !isRounded && !a.differByNoise() && !c.keptAsFloat32(a, recon.Sender) && !c.keptAsFloat32(a, recon.Receiver) {
		return false
	}
	if c.rounding == nil {
		c.rounding = &rounding{currency: currency}
		for _, side := range recon.BothSides {
			*c.rounding.example.Of(side) = c.report.Exponents.MajorText(currency, rows.Of(side).Amount.Decimal)
		}
	}
	r := c.rounding
	r.places, r.coarse = max(r.places, places), r.coarse || places < a.exponent
	for p := range int32(mostPlaces + 1) {
		r.halfUpFails[p] = r.halfUpFails[p] || !a.Sender.Round(p).Equal(a.Receiver.Round(p))
		r.halfEvenFails[p] = r.halfEvenFails[p] || !a.Sender.RoundBank(p).Equal(a.Receiver.RoundBank(p))
	}
	r.float32Fails = r.float32Fails || !sameFloat32(c.asStored(a, recon.Sender))
	return true
}

func placesOf(amount decimal.Decimal) int32 {
	_, fraction, _ := strings.Cut(amount.String(), ".")
	return int32(len(fraction))
}

// roundedPlaces reports whether one amount is the other with fewer decimal places, and how many; or else gives the currency's.
// 1.50 may not pass for 1.54 with one place, unless its side can hold no more.
func (c *Diagnoser) roundedPlaces(a amounts) (places int32, ok bool) {
	short := recon.Sender
	if placesOf(a.Receiver) < placesOf(a.Sender) {
		short = recon.Receiver
	}
	places = max(placesOf(*a.Of(short)), a.exponent)
	mapping := c.mappings.Of(short)
	// A file's column has only the places that its values happen to need.
	if role, column := mapping.amount(); role == recon.Amount && column.Exact && !mapping.IsFile {
		places = min(places, column.Scale)
	}
	if a.Sender.Sub(a.Receiver).Abs().GreaterThan(half.Shift(-places)) {
		return a.exponent, false
	}
	return places, true
}

// differByNoise is for two floats, of which neither is the rounder.
func (a amounts) differByNoise() bool {
	gap := a.Sender.Sub(a.Receiver).Abs()
	return gap.LessThan(half.Shift(-a.exponent)) && gap.LessThanOrEqual(a.Sender.Abs().Mul(floatNoise))
}

// asStored gives both amounts in the unit that a side stores.
func (c *Diagnoser) asStored(a amounts, side recon.Side) recon.Sides[decimal.Decimal] {
	if role, _ := c.mappings.Of(side).amount(); role == recon.AmountMinor {
		return recon.Sides[decimal.Decimal]{Sender: a.Sender.Shift(a.exponent), Receiver: a.Receiver.Shift(a.exponent)}
	}
	return a.Sides
}

func sameFloat32(amounts recon.Sides[decimal.Decimal]) bool {
	return float32(amounts.Sender.InexactFloat64()) == float32(amounts.Receiver.InexactFloat64())
}

// keptAsFloat32 reports whether a side's amount is the other's as a Float32. That can be whole cents
// apart, so it takes a sign: the column's type, or a Float32's own digits past the currency's.
func (c *Diagnoser) keptAsFloat32(a amounts, side recon.Side) bool {
	stored := c.asStored(a, side)
	if !sameFloat32(stored) {
		return false
	}
	_, column := c.mappings.Of(side).amount()
	value := stored.Of(side).InexactFloat64()
	digits := func(x float64) string { return strconv.FormatFloat(x, 'g', floatDigits, 64) }
	return column.Type == "Float32" || placesOf(*a.Of(side)) > a.exponent && digits(value) == digits(float64(float32(value)))
}

// amountRounding names the amounts that differ only by rounding.
func (d *diagnosis) amountRounding() {
	pick := func(e *entry) bool { return e.rounded }
	n, r := d.sum(pick).events, d.rounding
	if n == 0 {
		return
	}
	show := func(amount string) string { return strings.TrimSpace(amount + " " + r.currency) }
	summary := fmt.Sprintf("For %s the amounts differ only by rounding, as in %s at the sender and %s at the receiver.",
		events(n, "", ""), show(r.example.Sender), show(r.example.Receiver))
	cause := d.name(report.AmountRounding, 0, pick, summary, evidence{"amounts_changed": float64(d.report.ChangedFields[recon.AmountMinor])})
	cause.Role = recon.AmountMinor
	advise(cause, d.roundingLines())
}

// roundingLines gives the rounding that makes all the amounts equal, if there is one.
func (d *diagnosis) roundingLines() []report.ConfigLine {
	r := d.rounding
	least := r.places
	if _, most := d.exponents(); !r.coarse {
		// Rounding to whole yen must not hide a difference of cents.
		least = max(least, most)
	}
	for p := least; p <= mostPlaces; p++ {
		switch {
		case !r.halfUpFails[p]:
			return d.roundTo("round", p)
		case !r.halfEvenFails[p]:
			return d.roundTo("roundBankers", p)
		}
	}
	sentAs, _ := d.mappings.Sender.amount()
	receivedAs, _ := d.mappings.Receiver.amount()
	if r.float32Fails || sentAs != receivedAs {
		return nil
	}
	var lines []report.ConfigLine
	for _, side := range recon.BothSides {
		switch role, column := d.mappings.Of(side).amount(); {
		case column.SQL == "":
			return nil
		case column.Type != "Float32":
			lines = append(lines, columnLine(side, role, "toFloat32(toFloat64OrNull(toString("+column.SQL+")))"))
		}
	}
	return lines
}

// roundTo rounds each side that can hold more places.
func (d *diagnosis) roundTo(function string, places int32) (lines []report.ConfigLine) {
	least, most := d.exponents()
	for _, side := range recon.BothSides {
		mapping := d.mappings.Of(side)
		role, column := mapping.amount()
		own := places
		if role == recon.AmountMinor {
			own -= most
		}
		if column.Exact && column.Scale <= own {
			continue
		}
		// In minor units, one number of places does not suit currencies of different sizes.
		if column.SQL == "" || role == recon.AmountMinor && least != most {
			return nil
		}
		lines = append(lines, columnLine(side, role, recon.SQL(fmt.Sprintf("%s(%s, %d)", function, asDecimal(column, mapping.IsFile), own))))
	}
	return lines
}

// exponents spans those of the window's currencies.
func (d *diagnosis) exponents() (least, most int32) {
	least = math.MaxInt32
	for _, currency := range append(d.report.Totals.Sender.AmountMinor.Currencies(), d.rounding.currency) {
		exponent := int32(d.report.Exponents.Of(currency))
		least, most = min(least, exponent), max(most, exponent)
	}
	return least, most
}

// asDecimal goes through text, since a float's own value can lie just under a half and be rounded down.
func asDecimal(column Column, isFile bool) recon.SQL {
	text := column.SQL
	switch {
	case column.Type == "Float64":
		text = recon.SQL(fmt.Sprintf("toString(round(%s, %d))", text, mostPlaces))
	case column.Exact && !isFile:
		return column.SQL
	case column.Type != "String":
		text = "toString(" + text + ")"
	}
	return "toDecimal128OrNull(nullIf(" + text + ", ''), 18)"
}
