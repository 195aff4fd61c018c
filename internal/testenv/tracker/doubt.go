package tracker

import (
	"slices"
	"time"
)

// Doubt is a way in which a lost event could have arrived and left the tables just as they are.
type Doubt string

const (
	NoDoubt             Doubt = ""
	MayHaveExpired      Doubt = "the TTL may reach it"
	MayBeReplaced       Doubt = "another row may have replaced it"
	MayBeErased         Doubt = "the table has erased accepted events"
	MayBeUnderAnotherID Doubt = "a row of its click has an ID that the sender lacks"
	MayBeWithoutID      Doubt = "a row with no real ID has its type and amount, and nothing else tells whose it is"
	MayBeUnderOthers    Doubt = "nothing tells it from another partner's row with its ID"
)

// ttlDrift allows for the real clock, which moves the cutoff while a test runs.
const ttlDrift = 10 * time.Minute

func (t tables) doubt(e *Event) Doubt {
	stored := t.receiver.stored
	switch {
	case t.expiresByClick(), e.happened().Before(t.receiver.TTL.cutoff().Add(ttlDrift)):
		return MayHaveExpired
	case t.receiver.Engine == Replacing && slices.ContainsFunc(stored, func(r Row) bool { return t.receiver.Key.sameKey(r, t.postback(e, 0)) }):
		return MayBeReplaced
	case slices.ContainsFunc(stored, func(r Row) bool { return t.hasClickOf(e, r) && t.unclaimed(r) }):
		return MayBeUnderAnotherID
	case slices.ContainsFunc(stored, func(r Row) bool { return t.couldBeWithoutID(e, r) }):
		return MayBeWithoutID
	case slices.ContainsFunc(stored, func(r Row) bool { return r.ID == e.ID && !t.plainlyAnothers(e, r) }):
		return MayBeUnderOthers
	case slices.ContainsFunc(t.receiver.gone, t.erased):
		return MayBeErased
	default:
		return NoDoubt
	}
}

// unclaimed says that neither its ID nor its payload ties a row to one of the sender's events.
func (t tables) unclaimed(r Row) bool {
	known := len(rowsOf(r.Event, t.sender.shown)) > 0
	return !known || !hasIDOf(r.Event, r) && !t.hasPayloadOf(r.Event, r)
}

// couldBeWithoutID says whether a row that lost its ID would look the same had it come from this event.
func (t tables) couldBeWithoutID(e *Event, r Row) bool {
	lostID := r.Event.has(NoID) || r.Event.has(Placeholder)
	told := t.Shape.Payloads == RealPayloads || t.Shape.Clicks != NoClicks && e.Click != macroClick && r.Click != macroClick
	return lostID && !told && r.Event.Type == e.Type && slices.ContainsFunc(rowsOf(e, t.sender.shown), func(s Row) bool {
		return t.Shape.near(s.Amount, r.Amount) && (t.Shape.Dating != ByEvent || s.At.Equal(r.At))
	})
}

// plainlyAnothers says whether the tables show that another partner's row is not our event.
func (t tables) plainlyAnothers(e *Event, r Row) bool {
	clicksDiffer := t.Shape.Clicks != NoClicks && e.Click != macroClick && r.Click != macroClick
	// A payload that the sender lacks may be that of a state which it no longer keeps.
	// One row of an event does not show that the table would have kept more.
	sent := rowsOf(e, t.sender.shown)
	keptAll := len(sent) > 1 || slices.ContainsFunc(sent, func(s Row) bool { return s.State == r.State && s.Status == r.Status })
	payloadsDiffer := t.Shape.Payloads == RealPayloads && t.sender.Keeps == History && keptAll
	return t.Shape.Sharing == BothShared || clicksDiffer || payloadsDiffer
}

// erased says whether a row was deleted, and nothing says whose it was.
func (t tables) erased(gone Row) bool {
	return gone.Event.has(Deleted) && t.receiver.Deletes != Marker
}
