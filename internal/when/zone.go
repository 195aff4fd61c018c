package when

import (
	"time"

	"whrecon/internal/recon"
)

// instant places the reading in time. It does not use time.Date, which picks
// an instant silently when clocks skip a reading or show it twice.
func (r reading) instant(zone *time.Location) (time.Time, error) {
	switch {
	case r.offset != nil:
		return r.wall.Add(-*r.offset), nil
	case r.abbreviation != "":
		return r.abbreviated(zone)
	case !r.hasClock:
		return startOfDay(r.wall, zone), nil
	}
	found := instantsShowing(r.wall, zone)
	if len(found) == 1 {
		return found[0], nil
	}
	problem := "occurs twice in %s, where clocks went back"
	if len(found) == 0 {
		problem = "does not exist in %s, where clocks went forward"
	}
	before, after := offsetsAround(r.wall, zone)
	return time.Time{}, recon.Usagef("%q "+problem+"; add the offset: %s or %s", r.text, zone, spell(r.wall, before), spell(r.wall, after))
}

// startOfDay returns the first instant of the date: its first midnight, or
// the moment at which clocks jumped over midnight.
func startOfDay(date time.Time, zone *time.Location) time.Time {
	if found := instantsShowing(date, zone); len(found) > 0 {
		return found[0]
	}
	before, _ := offsetsAround(date, zone)
	jump, _ := date.Add(-before).In(zone).ZoneBounds()
	return jump.UTC()
}

// instantsShowing lists, earliest first, the instants at which zone's clocks show wall.
func instantsShowing(wall time.Time, zone *time.Location) []time.Time {
	before, after := offsetsAround(wall, zone)
	var found []time.Time
	if t := wall.Add(-before); offsetAt(t, zone) == before {
		found = append(found, t)
	}
	if t := wall.Add(-after); after != before && offsetAt(t, zone) == after {
		found = append(found, t)
	}
	return found
}

// FirstInstant reads a wall time that nobody can be asked about. Of one that clocks showed
// twice it takes the first, and one that they skipped has the offset from before.
func FirstInstant(wall time.Time, zone *time.Location) time.Time {
	if instants := instantsShowing(wall, zone); len(instants) > 0 {
		return instants[0]
	}
	before, _ := offsetsAround(wall, zone)
	return wall.Add(-before)
}

// offsetsAround returns the offsets on either side of any change that can
// affect wall. No offset reaches a day, and no zone changes twice in two.
func offsetsAround(wall time.Time, zone *time.Location) (before, after time.Duration) {
	return offsetAt(wall.AddDate(0, 0, -1), zone), offsetAt(wall.AddDate(0, 0, 1), zone)
}

func offsetAt(t time.Time, zone *time.Location) time.Duration {
	_, seconds := t.In(zone).Zone()
	return time.Duration(seconds) * time.Second
}

func spell(wall time.Time, offset time.Duration) string {
	return wall.Add(-offset).In(time.FixedZone("", int(offset.Seconds()))).Format(time.RFC3339Nano)
}
