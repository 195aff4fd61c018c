package tracker

import (
	"fmt"
	"hash/crc32"
)

// Custom is what a row has in the pair's own columns.
type Custom struct {
	// Revenue is in hundredths of a minor unit.
	Revenue   int64
	Sub, Goal string
}

const (
	customRoles = "custom_roles: [{name: revenue, kind: money}, {name: sub1, kind: dimension}, {name: goal, kind: text}]"
	// perMinor is the units of Revenue in a minor unit.
	perMinor = 100
)

// drawCustom has dice of its own, so that a seed's other draws do not depend on it.
func (s *Shape) drawCustom(seed uint64) {
	d := newDice(^seed)
	s.Custom, s.Tolerance = d.chance(0.4), pick[int64](d, 0, 0, 0, 1, 5)
}

func (e *Event) custom(s State) Custom {
	return Custom{Revenue: s.Amount * 137, Sub: fmt.Sprint("s", crc32.ChecksumIEEE([]byte(e.Click))%4), Goal: "first " + e.Type}
}

// bookCustom rounds the money of a postback, the same way each time that it arrives, and then spoils the pair's own columns.
func (w *World) bookCustom(r *Row) {
	e, tolerance := r.Event, w.Shape.Tolerance
	sent, luck := r.Revenue, int64(crc32.ChecksumIEEE([]byte(e.payload(e.States[r.State]))))
	r.Amount += tolerance * (luck%3 - 1)
	r.Revenue += tolerance * perMinor * (luck/3%5 - 2) / 2
	switch {
	case e.has(ShortRevenue):
		r.Revenue = sent * 9 / 10
	case e.has(RevenueJustOff):
		r.Revenue = sent + tolerance*perMinor + 1
	case e.has(WrongSub):
		r.Sub = "other"
	case e.has(WrongGoal):
		r.Goal = ""
	}
}

// near reports whether two amounts are within the tolerance.
func (s Shape) near(a, b int64) bool { return max(a-b, b-a) <= s.Tolerance }

func (s Shape) sameCustom(a, b Custom) bool {
	return !s.Custom || a.Sub == b.Sub && a.Goal == b.Goal && max(a.Revenue-b.Revenue, b.Revenue-a.Revenue) <= s.Tolerance*perMinor
}

func customColumns() []column {
	return []column{
		{"revenue", "Decimal(18, 4)", func(r Row) string { return fmt.Sprintf("%d.%04d", r.Revenue/10000, r.Revenue%10000) }},
		text("sub1", func(r Row) string { return r.Sub }),
		text("goal", func(r Row) string { return r.Goal }),
	}
}
