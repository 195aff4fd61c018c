package tracker

import (
	"fmt"
	"strings"
	"time"
)

// monthEnds are each within days of a change of clocks, or far from UTC.
var monthEnds = []struct{ zone, next string }{
	{"Europe/Berlin", "2025-04"},
	{"America/New_York", "2025-11"},
	{"Australia/Lord_Howe", "2023-10"},
	{"America/Asuncion", "2023-10"}, // The month's first midnight did not exist.
	{"Europe/London", "2021-11"},
	{"Asia/Kathmandu", "2025-01"},
}

// MonthEnd is a world whose busy day lies across the end of a month.
type MonthEnd struct {
	*World
	Zone *time.Location
	// Months are the one that ends and the next, as in 2025-03.
	Months [2]string
	Now    time.Time
	// Split says that the pair is split by GEO, and Only keeps one GEO unless it is empty.
	Split bool
	Only  string
}

// NewMonthEnd simulates a seed, and moves it in time.
func NewMonthEnd(seed uint64) (*MonthEnd, error) {
	d := newDice(seed + 1<<32)
	end := pick(d, monthEnds...)
	zone, err := time.LoadLocation(end.zone)
	if err != nil {
		return nil, err
	}
	midnight, err := time.ParseInLocation("2006-01", end.next, zone)
	if err != nil {
		return nil, err
	}
	// Events lie a second before each of the day's midnights, and on them.
	shift := midnight.Sub(Day.Add(pick(d, 0, 12*time.Hour, 12*time.Hour, oneDay)))
	m := &MonthEnd{
		World: New(seed), Zone: zone, Months: [2]string{midnight.Add(-oneDay).Format("2006-01"), end.next},
		Now: Now.Add(shift), Split: d.chance(0.6), Only: pick(d, "", "", "", "DE"),
	}
	// A TTL's cutoff is fixed to the day.
	m.Shape.Receiver.TTL = NoTTL
	for _, rows := range [][]Row{m.sent, m.accepted} {
		for i := range rows {
			for _, t := range []*time.Time{&rows[i].At, &rows[i].Recorded, &rows[i].Updated} {
				if possible(*t) {
					*t = t.Add(shift)
				}
			}
		}
	}
	return m, nil
}

func possible(t time.Time) bool { return t.Year() > 1970 && t.Year() < 2100 }

func (s Shape) comparesHistory() bool {
	return s.Versions == SharedVersion && s.Sender.Keeps == History && s.Receiver.Keeps == History
}

// Config adds the zone and the split. It names the comparison, on which an event's time depends.
func (m *MonthEnd) Config() Config {
	c := m.Shape.Config()
	c.Pair += fmt.Sprintf(", timezone: %s", m.Zone)
	switch {
	case m.Shape.comparesHistory():
		c.Pair += ", compare: history"
	case !strings.Contains(c.Pair, "compare:"):
		c.Pair += ", compare: current"
	}
	if m.Split {
		c.Pair += ", split_by: geo"
	}
	return c
}
