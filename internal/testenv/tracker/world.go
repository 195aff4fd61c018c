package tracker

import "time"

const oneDay = 24 * time.Hour

var (
	// Day is the day to drill. There is traffic on the three days before and after it.
	Day = time.Date(2025, 3, 10, 0, 0, 0, 0, time.UTC)
	// Now is the time to give whrecon as the present. Every postback has arrived by then.
	Now = Day.Add(60 * oneDay)
)

func inDay(t time.Time) bool { return !t.Before(Day) && t.Before(Day.Add(oneDay)) }

// World is all that follows from one seed.
type World struct {
	Shape  Shape
	Events []*Event

	dice dice
	// serial numbers the IDs, so that no two are alike by chance.
	serial int
	// sent has a row for each postback that the sender recorded, and accepted for each that the tracker took.
	sent, accepted []Row
}

// New simulates a seed.
func New(seed uint64) *World {
	d := newDice(seed)
	w := &World{Shape: drawShape(d), dice: d}
	w.Shape.drawCustom(seed)
	w.addTraffic()
	w.plantFaults()
	w.addPulse()
	for _, e := range w.Events {
		w.post(e)
	}
	return w
}
