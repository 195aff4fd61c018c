package tracker

import "slices"

// disagrees compares what the two tables show of an event. A state belongs to the day that the
// sender dates it, and a surplus row to the day that the tracker dates it.
func (t tables) disagrees(e *Event) bool {
	sent, received := rowsOf(e, t.sender.shown), rowsOf(e, t.receiver.shown)
	for i, r := range received {
		repeats := slices.ContainsFunc(received[:i], func(before Row) bool { return before.State == r.State })
		if inDay(r.At) && (repeats || len(sent) == 0) {
			return true
		}
	}
	switch {
	case len(sent) == 0 || e.Retry != nil:
		return false
	case e.has(DepositsLost):
		return slices.ContainsFunc(sent, func(s Row) bool {
			return inDay(s.At) && !slices.ContainsFunc(received, func(r Row) bool { return r.State == s.State })
		})
	default:
		// If the day's own rows are right, the row that spoils the state is a surplus of a later day.
		untilMidnight := where(received, func(r Row) bool { return r.At.Before(Day.Add(oneDay)) })
		return inDay(sent[len(sent)-1].At) && !t.showsLastState(e, received) && !t.showsLastState(e, untilMidnight)
	}
}

func (t tables) showsLastState(e *Event, received []Row) bool {
	if len(received) == 0 {
		return false
	}
	current, dated := received[0], t.Shape.Redated && t.Shape.Dating == ByEvent
	for _, next := range received[1:] {
		// A history that has the sender's time of each change shows their order, however they arrived.
		if t.receiver.supersedes(next, current) && (!dated || !next.At.Before(current.At)) {
			current = next
		}
	}
	return current.Status == e.last().Status && t.Shape.near(current.Amount, e.last().Amount) && t.Shape.sameCustom(current.Custom, e.custom(e.last()))
}

func (t tables) whole(e *Event) bool {
	complete := t.receiver.Keeps == Present || len(rowsOf(e, t.receiver.shown)) == len(e.States)
	return len(e.Faults) == 0 && complete && t.showsLastState(e, rowsOf(e, t.receiver.shown))
}
