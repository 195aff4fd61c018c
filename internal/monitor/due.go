package monitor

import (
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/when"
)

// need is how much must be done to bring an hour up to date.
type need int

const (
	// needsJudging is for an hour whose result stands, though what was late may be lost by now.
	needsJudging need = iota + 1
	needsRecount
	needsDrill
)

// dueDay is the work on one day.
type dueDay struct {
	// hours are by their starts in UTC.
	hours map[time.Time]need
	// closing asks for a look at the day as a whole, and full for a drill of all of it at the full reach.
	closing, full bool
	// related, if set, is the checksum of the related rows that the drill will take into account.
	related *uint64
}

// movesPast reports whether some of the work is at or after a time.
func (d *dueDay) movesPast(checkpoint time.Time) bool {
	for hour := range d.hours {
		if !hour.Before(checkpoint) {
			return true
		}
	}
	return false
}

// dueDays gives the work by the start of each day.
func (r *round) dueDays(ctx context.Context) (map[time.Time]*dueDay, error) {
	state, due := r.History.State, map[time.Time]*dueDay{}
	dayOf := func(t time.Time) *dueDay {
		day := when.DayOf(t, r.Pair.Zone)
		if due[day.Start] == nil {
			due[day.Start] = &dueDay{hours: map[time.Time]need{}, closing: r.daily && !day.End.After(r.closed)}
		}
		return due[day.Start]
	}
	if err := r.findChanges(ctx); err != nil {
		return nil, err
	}
	policy := r.policy(state)
	late := policy.Lateness(state.Hours)
	for _, h := range state.Hours {
		recent := !h.Hour.Before(r.recheckFrom())
		// Sides that differed with no finding may have one under a lower tolerance.
		differs := h.Affected > 0 || h.Fingerprints.Sender != h.Fingerprints.Receiver
		switch {
		case h.Unchecked == alert.Expired:
		case h.InFlight > 0:
			dayOf(h.Hour).hours[h.Hour] = needsDrill
		case r.changed[h.Hour] != (recon.Sides[bool]{}), h.Unchecked == alert.NoFile && recon.AnyContains(r.compared, h.Hour):
			dayOf(h.Hour).hours[h.Hour] = needsRecount
		case late.Stale(&h) && (recent || r.daily || h.AnyUnloaded()), policy.Reevaluate && recent && differs:
			dayOf(h.Hour).hours[h.Hour] = needsJudging
		}
	}
	// A recount can prove only that a new hour has no finding, so it is not tried while there are some.
	first := needsRecount
	if n := len(state.Hours); n > 0 && state.Hours[n-1].Affected > 0 {
		first = needsDrill
	}
	for _, hour := range hoursOf(r.newHours()) {
		dayOf(hour).hours[hour] = first
	}
	for _, day := range state.Partial {
		if whole := when.DayOf(day, r.Pair.Zone); r.daily && !whole.End.After(r.closed) {
			dayOf(day)
		}
	}
	for _, day := range r.redo {
		dayOf(day).full = true
	}
	return due, nil
}

// newHours have closed since the last run.
func (r *round) newHours() recon.Window {
	return recon.Window{Start: recon.Latest(r.start, r.History.State.CheckedUntil), End: r.closed}
}

// hoursOf lists the starts, in UTC, of the hours of a window that begins on the hour.
func hoursOf(window recon.Window) (hours []time.Time) {
	for hour := window.Start.UTC(); hour.Before(window.End); hour = hour.Add(time.Hour) {
		hours = append(hours, hour)
	}
	return hours
}

// spansOf joins some sorted hours.
func spansOf(hours []time.Time) (spans []recon.Window) {
	for _, hour := range hours {
		spans = recon.AppendJoined(spans, recon.Window{Start: hour, End: hour.Add(time.Hour)})
	}
	return spans
}

// inOrder puts the days that move the checkpoint first, and then the others, newest first.
func inOrder(due map[time.Time]*dueDay, checkpoint time.Time) []time.Time {
	days := slices.SortedFunc(maps.Keys(due), time.Time.Compare)
	old := slices.IndexFunc(days, func(day time.Time) bool { return due[day].movesPast(checkpoint) })
	if old < 0 {
		old = len(days)
	}
	slices.Reverse(days[:old])
	return slices.Concat(days[old:], days[:old])
}

// settings covers what can change a finding or an alert and leave the fingerprints as they were.
func (j *Job) settings() string {
	p := j.Pair
	// Stored states hold the checksum of this text, so a key that is not given must add nothing to it.
	text := fmt.Appendf(nil, "{%v %v %v}", p.Alert.MinEvents, p.Alert.MinShare, p.Alert.Amounts)
	text = fmt.Append(text, p.Compare, p.Margin, p.MaxLateness)
	if p.Alert.MaxShare != nil {
		text = fmt.Append(text, " ", *p.Alert.MaxShare)
	}
	if p.SplitBy != "" {
		text = fmt.Append(text, " ", p.SplitBy)
	}
	for _, own := range p.Values {
		text = fmt.Append(text, own.Values, own.Alert.MinEvents, own.Alert.MinShare, own.Alert.Ceiling(), own.Alert.Amounts)
	}
	if p.Tolerance.IsPositive() {
		text = fmt.Append(text, " tolerance ", p.Tolerance)
	}
	for _, role := range p.CustomRoles {
		text = fmt.Appendf(text, " %s:%s", role.Name, role.Kind)
	}
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(text))
}
