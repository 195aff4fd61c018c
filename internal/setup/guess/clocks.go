package guess

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/source/sheet"
	"whrecon/internal/when"
)

const (
	// anyZone is the widest gap between two zones' clocks.
	anyZone = 26 * time.Hour
	// zoneStep divides every such gap.
	zoneStep = 15 * time.Minute
	// promptly is how soon most events are written down by the other side.
	promptly = 3 * time.Minute
)

// places are the zones that partners' files are most often in, and those that share an abbreviation with one.
var places = strings.Fields(`America/Los_Angeles America/Denver America/Chicago America/New_York America/Halifax America/Anchorage
	America/Sao_Paulo America/Havana Pacific/Honolulu Europe/London Europe/Dublin Europe/Berlin Europe/Athens Europe/Moscow Europe/Istanbul
	Africa/Lagos Africa/Johannesburg Africa/Nairobi Asia/Jerusalem Asia/Dubai Asia/Karachi Asia/Kolkata Asia/Kathmandu Asia/Jakarta
	Asia/Shanghai Asia/Hong_Kong Asia/Tokyo Asia/Seoul Australia/Perth Australia/Adelaide Australia/Sydney Pacific/Auckland`)

// zonesToTry puts a fixed offset before the places that have it, since an offset does not tell which is meant.
func zonesToTry(first *time.Location) []*time.Location {
	names := []string{"UTC"}
	for hours := -14; hours <= 12; hours++ {
		if hours != 0 {
			names = append(names, fmt.Sprintf("Etc/GMT%+d", hours))
		}
	}
	zones := []*time.Location{first}
	for _, name := range slices.Concat(names, places) {
		if zone, err := time.LoadLocation(name); err == nil && name != first.String() {
			zones = append(zones, zone)
		}
	}
	return zones
}

// moments reads each row's time, which is zero if it cannot be read.
func (c column) moments(zone *time.Location, order when.Order) []time.Time {
	reader, moments := when.NewColumn(zone), make([]time.Time, len(c.cells))
	for i, cell := range c.cells {
		if stamp, err := reader.Read(strings.TrimSpace(cell.Text), order); err == nil {
			moments[i] = time.Unix(0, stamp.Nanos)
		}
	}
	return moments
}

var abbreviation = regexp.MustCompile(` ([A-Z]{3,5}|[A-Z]T)$`)

func (c column) abbreviated() bool {
	return slices.ContainsFunc(c.cells, func(cell sheet.Cell) bool {
		m := abbreviation.FindStringSubmatch(strings.TrimSpace(cell.Text))
		return m != nil && m[1] != "UTC" && m[1] != "GMT"
	})
}

// roughMoments are right but for the zone.
func (c column) roughMoments(order when.Order) []time.Time {
	c.cells = slices.Clone(c.cells)
	for i, cell := range c.cells {
		c.cells[i].Text = abbreviation.ReplaceAllString(strings.TrimSpace(cell.Text), "")
	}
	return c.moments(time.UTC, order)
}

// local reports whether the times depend on the zone that they are read in.
func (c column) local() bool {
	return c.headers != nil && !slices.Equal(c.moments(time.UTC, when.DayFirst), c.moments(time.FixedZone("", 3600), when.DayFirst))
}

// orders lists the ways in which the dates may be meant. It has only the empty order if that does not matter.
func (c column) orders(given when.Order) []when.Order {
	if given != "" {
		return []when.Order{given}
	}
	reader, orders := when.NewColumn(time.UTC), []when.Order{""}
	for _, cell := range c.cells {
		stamp, err := reader.Read(abbreviation.ReplaceAllString(strings.TrimSpace(cell.Text), ""), "")
		if err == nil && stamp.Shows != "" {
			return []when.Order{stamp.Shows}
		}
		if errors.Is(err, when.ErrOrder) {
			orders = []when.Order{when.DayFirst, when.MonthFirst, when.YearFirst}
		}
	}
	return orders
}

func (g *guesser) ordersOf(side recon.Side, c column) []when.Order {
	if g.file(side) == nil {
		return []when.Order{""}
	}
	return c.orders(g.file(side).DateOrder)
}

// near counts the matches whose times are apart by a gap that passes a test.
func (g *guesser) near(moments recon.Sides[[]time.Time], test func(gap time.Duration) bool) int {
	if len(moments.Sender) == 0 || len(moments.Receiver) == 0 {
		return 0
	}
	return g.agreeing(func(m match) bool {
		s, r := moments.Sender[m.Sender], moments.Receiver[m.Receiver]
		return !s.IsZero() && !r.IsZero() && test(r.Sub(s).Abs())
	})
}

func withinADay(gap time.Duration) bool { return gap <= anyZone }
func prompt(gap time.Duration) bool     { return gap <= promptly }
func sameSecond(gap time.Duration) bool { return gap < time.Second }

// sameClock counts the matches whose times are the same but for the zone.
func (g *guesser) sameClock(s, r column) (most int) {
	for _, senders := range g.ordersOf(recon.Sender, s) {
		for _, receivers := range g.ordersOf(recon.Receiver, r) {
			moments := recon.Sides[[]time.Time]{Sender: s.roughMoments(senders), Receiver: r.roughMoments(receivers)}
			most = max(most, g.near(moments, func(gap time.Duration) bool { return withinADay(gap) && sameSecond((gap - gap.Round(zoneStep)).Abs()) }))
		}
	}
	return most
}

// dateOrder is what the side's own dates show, or else the only order that puts them near the other side's.
func (g *guesser) dateOrder(side recon.Side, times recon.Sides[column]) when.Order {
	own, other := *times.Of(side), *times.Of(side.Other())
	orders, theirs, why := g.ordersOf(side, own), g.ordersOf(side.Other(), other), OwnValues
	if len(orders) > 1 && len(theirs) == 1 {
		why, orders = MatchingEvents, slices.DeleteFunc(orders, func(order when.Order) bool {
			var moments recon.Sides[[]time.Time]
			*moments.Of(side), *moments.Of(side.Other()) = own.roughMoments(order), other.roughMoments(theirs[0])
			return !g.most(g.near(moments, withinADay))
		})
	}
	if len(orders) != 1 {
		return ""
	}
	if orders[0] != "" && g.file(side).DateOrder == "" {
		g.set(side, Setting{Key: "date_order", Values: []string{string(orders[0])}, Why: why})
	}
	return orders[0]
}

// clocks finds how each file's times are meant, and whether the sides' can be compared.
func (g *guesser) clocks(times recon.Sides[column]) {
	var (
		orders  recon.Sides[when.Order]
		moments recon.Sides[[]time.Time]
		open    []recon.Side
	)
	for _, side := range recon.BothSides {
		c, zone := *times.Of(side), time.UTC
		if file := g.file(side); file != nil {
			*orders.Of(side), zone = g.dateOrder(side, times), cmp.Or(file.Zone, g.zone)
			if file.Zone == nil && c.abbreviated() {
				zone = g.zoneByNames(side, c, *orders.Of(side))
			}
			if file.Zone == nil && c.isTime() && (zone == nil || !c.abbreviated() && c.local()) {
				open = append(open, side)
			}
		}
		*moments.Of(side) = c.moments(cmp.Or(zone, g.zone), *orders.Of(side))
	}
	if !times.Sender.hasClock() || !times.Receiver.hasClock() {
		return
	}
	if len(open) > 0 {
		// Of two files with no zone, the sender's is taken to be in the pair's.
		side := open[len(open)-1]
		if times.Sender.abbreviated() {
			side = open[0]
		}
		g.zoneByMatches(side, *times.Of(side), *orders.Of(side), &moments)
	}
	if g.most(g.near(moments, prompt)) && !g.most(g.near(moments, sameSecond)) {
		g.ignore(recon.OccurredAt, recon.Receiver, OtherClock)
	}
}

func (c column) hasClock() bool { return c.name != "" && !c.isDay() }

// zoneByNames returns a zone that has the column's abbreviations, or nil if there is none or they differ.
func (g *guesser) zoneByNames(side recon.Side, c column, order when.Order) (found *time.Location) {
	var first []time.Time
	rough := c.roughMoments(order)
	for _, zone := range zonesToTry(g.zone) {
		moments := c.moments(zone, order)
		switch {
		case !slices.EqualFunc(moments, rough, func(a, b time.Time) bool { return a.IsZero() == b.IsZero() }):
		case zone == g.zone:
			return zone
		case found == nil:
			found, first = zone, moments
		case !slices.Equal(moments, first):
			return nil
		}
	}
	if found != nil {
		g.set(side, Setting{Key: "timezone", Values: []string{found.String()}, Why: ZoneNames})
	}
	return found
}

// zoneByMatches takes the zone in which most of a side's events happen when the other side's do.
func (g *guesser) zoneByMatches(side recon.Side, c column, order when.Order, moments *recon.Sides[[]time.Time]) {
	var fitting []*time.Location
	most, tried := 0, *moments
	for _, zone := range zonesToTry(g.zone) {
		*tried.Of(side) = c.moments(zone, order)
		switch n := g.near(tried, prompt); {
		case n > most:
			fitting, most = []*time.Location{zone}, n
		case n == most:
			fitting = append(fitting, zone)
		}
	}
	// One event may be a whole hour late by chance.
	if !g.most(most) || most < 2 && fitting[0] != g.zone {
		g.choice(side, recon.OccurredAt).Doubt = UnknownZone
		return
	}
	*moments.Of(side) = c.moments(fitting[0], order)
	if fitting[0] == g.zone {
		return
	}
	setting := Setting{Key: "timezone", Values: []string{fitting[0].String()}, Why: ZoneOffset}
	for _, zone := range fitting[1:] {
		setting.Others = append(setting.Others, zone.String())
	}
	g.set(side, setting)
}
