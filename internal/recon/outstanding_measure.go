package recon

import (
	"slices"
	"time"
)

const (
	// maxOutstandingAge, in hours, is the last for which a week still has two days that are old enough.
	maxOutstandingAge = 120
	// A day of settledAge has had its slow retries. Younger ones are left out if there are settledDays such.
	settledAge  = 3 * oneDay
	settledDays = 3
)

// Outstanding measures a sample of the week that ends now. Each share is the
// lower median of the days', so that a repaired outage or two teach nothing.
func (d EventDelays) Outstanding(week Window) (shares Outstanding) {
	days := d.days(week.Start)
	// A table's first few hours are too few to count as a day.
	if len(days) > 0 && days[0].end.Sub(d[0].Occurred) < oneDay/2 {
		days = days[1:]
	}
	if settled := endedBy(days, week.End.Add(-settledAge)); len(settled) >= settledDays {
		days = settled
	}
	share := 1.0
	for age := time.Duration(0); age < maxOutstandingAge*time.Hour; age += time.Hour {
		parts := endedBy(days, week.End.Add(-age))
		if len(parts) < 2 {
			older, _ := d.cut(week.End.Add(-age))
			parts = older.halves()
		}
		// An event is half an hour old, on average, when its hour ends. The greater ages rest on fewer days, so a share must not rise.
		share = min(share, usualShare(parts, age+time.Hour/2))
		if share == 0 {
			break
		}
		shares = append(shares, share)
	}
	return shares
}

func endedBy(days []sampledDay, at time.Time) []sampledDay {
	return slices.DeleteFunc(slices.Clone(days), func(day sampledDay) bool { return day.end.After(at) })
}

// halves stands in for two days where there are fewer. It gives none if all events have one time.
func (d EventDelays) halves() []sampledDay {
	if len(d) == 0 {
		return nil
	}
	first, last := d[0].Occurred, d[len(d)-1].Occurred
	older, younger := d.cut(first.Add(last.Sub(first) / 2))
	if len(older) == 0 {
		return nil
	}
	return []sampledDay{{events: older}, {events: younger}}
}

// usualShare is the lower median of the days' shares of events that took longer than some time.
func usualShare(days []sampledDay, longerThan time.Duration) float64 {
	if len(days) == 0 {
		return 0
	}
	shares := make([]float64, len(days))
	for i, day := range days {
		late := 0
		for _, e := range day.events {
			if e.Delay > longerThan {
				late++
			}
		}
		shares[i] = float64(late) / float64(len(day.events))
	}
	slices.Sort(shares)
	return shares[(len(shares)-1)/2]
}
