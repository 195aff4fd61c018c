package guess

import (
	"slices"

	"github.com/shopspring/decimal"

	"whrecon/internal/config"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

var (
	quantities = names("quantity qty units quantity_purchased quantity_shipped items_shipped menge anzahl количество кол_во")
	// unitWords and feeWords mark money that is not the whole event's.
	unitWords = names("unit each per einzelpreis stückpreis цена")
	unitNames = names("partner_share developer_proceeds customer_price price preis")
	feeWords  = names("fee fees tax vat shipping discount balance gebühr gebühren saldo guthaben ндс остаток")
)

func (c column) isNumber() bool { return c.is(planner.KindInteger, planner.KindFraction) }

func (c column) perUnit() bool {
	return c.factors == nil && (unitWords.hasAny(words(c.name)) || unitNames.has(c.name))
}

func (c column) isFee() bool { return c.factors == nil && feeWords.hasAny(words(c.name)) }

// products are a file's quantity times each of its other numbers, those named as a unit's price first.
func (all columns) products() (found columns) {
	counts := all.ranked(quantities.rank, func(c column) bool { return c.headers != nil && c.isNumber() })
	if len(counts) == 0 {
		return nil
	}
	for _, price := range all.without(counts[0].name).ranked(func(name string) int { return costIf(!column{name: name}.perUnit()) }, column.isNumber) {
		name := counts[0].name + " * " + price.name
		found = append(found, column{name: name, headers: []string{name}, kind: price.kind, cells: price.cells, factors: columns{counts[0], price}})
	}
	return found
}

// amount reads a row's money.
func (c column) amount(row int, mark config.DecimalMark) (decimal.Decimal, bool) {
	if c.factors != nil {
		quantity, counted := c.factors[0].amount(row, mark)
		price, priced := c.factors[1].amount(row, mark)
		return quantity.Mul(price), counted && priced
	}
	if row >= len(c.cells) {
		return decimal.Zero, false
	}
	amount, _, ok := c.cells[row].Amount(mark)
	if microUnits.hasAny(words(c.name)) {
		amount = amount.Shift(-6)
	}
	return amount, ok
}

// marks lists the decimal marks that the column may have. It has only the empty mark if that does not matter.
func (g *guesser) marks(side recon.Side, c column) []config.DecimalMark {
	if file := g.file(side); file != nil && file.Decimal != "" {
		return []config.DecimalMark{file.Decimal}
	}
	marks := []config.DecimalMark{""}
	for _, cell := range c.cells {
		_, shows, ok := cell.Amount("")
		if shows != "" {
			return []config.DecimalMark{shows}
		}
		if _, _, asPoint := cell.Amount(config.Point); !ok && asPoint {
			marks = []config.DecimalMark{config.Point, config.Comma}
		}
	}
	return marks
}

// reading is a way to read the amounts of both sides, and how many matches then agree.
type reading struct {
	marks recon.Sides[config.DecimalMark]
	// minor is the side whose numbers are a hundred times the other's, if any.
	minor recon.Side
	count int
}

// bestReading allows for the noise of floats. It takes no zeros, in which any two columns agree.
func (g *guesser) bestReading(s, r column) (best reading) {
	for _, senders := range g.marks(recon.Sender, s) {
		for _, receivers := range g.marks(recon.Receiver, r) {
			counts := g.sameAmounts(s, r, recon.Sides[config.DecimalMark]{Sender: senders, Receiver: receivers})
			for _, minor := range []recon.Side{"", recon.Sender, recon.Receiver} {
				if counts[minor] > best.count {
					best = reading{recon.Sides[config.DecimalMark]{Sender: senders, Receiver: receivers}, minor, counts[minor]}
				}
			}
		}
	}
	return best
}

// sameAmounts counts the matches that agree, by the side that would then have minor units.
func (g *guesser) sameAmounts(s, r column, marks recon.Sides[config.DecimalMark]) map[recon.Side]int {
	counts, halfCent := map[recon.Side]int{}, decimal.New(5, -3)
	same := func(a, b decimal.Decimal) bool { return a.Sub(b).Abs().LessThanOrEqual(halfCent) }
	for _, m := range g.matches {
		sent, ok := s.amount(m.Sender, marks.Sender)
		received, also := r.amount(m.Receiver, marks.Receiver)
		switch {
		case !ok || !also || sent.IsZero() || received.IsZero():
		case same(sent, received):
			counts[""]++
		case s.is(planner.KindInteger) && same(sent.Shift(-2), received):
			counts[recon.Sender]++
		case r.is(planner.KindInteger) && same(sent, received.Shift(-2)):
			counts[recon.Receiver]++
		}
	}
	for _, side := range recon.BothSides {
		// A currency with no minor unit, such as JPY, agrees as it is, so a few events in others decide.
		if counts[side] > 1 && counts[side]*20 > counts[""] {
			counts[side] += counts[""]
		}
	}
	return counts
}

// moneyByValues puts first the amounts that agree, or else drops those that are only a part of the event's money.
func (g *guesser) moneyByValues(found *recon.Sides[columns]) (agreed reading, ok bool) {
	for _, side := range recon.BothSides {
		products := g.free.Of(side).products()
		*g.free.Of(side) = append(*g.free.Of(side), products...)
		// While every quantity is 1 a unit's price agrees too, so its product comes first.
		if own := *found.Of(side); len(products) > 0 && products[0].factors[1].perUnit() {
			at := slices.IndexFunc(append(own, column{name: "unit"}), column.perUnit)
			*found.Of(side) = slices.Insert(own, at, products[0])
		}
	}
	named := *found
	if len(named.Sender)+len(named.Receiver) == 0 {
		named.Sender = g.free.Sender.ranked(anyName, func(c column) bool { return c.is(planner.KindFraction) })
	}
	best, ok := g.alike(named, column.isNumber, func(s, r column) int { return g.bestReading(s, r).count })
	if ok {
		lead(found, best)
		return g.bestReading(best.Sender, best.Receiver), true
	}
	for _, side := range recon.BothSides {
		contradicted := len(g.matches) > 0 && len(*found.Of(side.Other())) > 0
		had := len(*found.Of(side))
		*found.Of(side) = slices.DeleteFunc(*found.Of(side), func(c column) bool {
			return g.file(side) != nil && c.isFee() || contradicted && (c.perUnit() || c.isFee() || c.factors != nil)
		})
		if contradicted && had > 0 && len(*found.Of(side)) == 0 {
			g.ignore(recon.AmountMinor, side, Contradicted)
		}
	}
	return reading{}, false
}

// decimalMark sets a comma that the column shows, for the files that will not, and a mark that only the other side shows.
func (g *guesser) decimalMark(side recon.Side, amounts recon.Sides[column], agreed reading) {
	if file := g.file(side); file == nil || file.Decimal != "" {
		return
	}
	own, theirs := g.marks(side, *amounts.Of(side)), g.marks(side.Other(), *amounts.Of(side.Other()))
	switch {
	case len(own) == 1 && own[0] == config.Comma:
		g.set(side, Setting{Key: "decimal", Values: []string{string(config.Comma)}, Why: OwnValues})
	case len(own) > 1 && len(theirs) == 1 && agreed.count > 0:
		g.set(side, Setting{Key: "decimal", Values: []string{string(*agreed.marks.Of(side))}, Why: MatchingEvents})
	}
}
