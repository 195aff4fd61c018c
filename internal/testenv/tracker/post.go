package tracker

import (
	"slices"
	"time"
)

const emptyBodyHash = "d41d8cd98f00b204e9800998ecf8427e"

// post has the sender record an event's postbacks, and the tracker take those that reach it.
func (w *World) post(e *Event) {
	var postbacks []Row
	for i := range e.States {
		postbacks = append(postbacks, w.postback(e, i))
	}
	w.accepted = append(w.accepted, w.book(e, w.deliver(e, slices.Clone(postbacks)))...)

	if e.has(FutureUpdateLost) {
		postbacks[len(postbacks)-1].Recorded = time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	if !e.has(Invented) && (e.Partner == Ours || w.Shape.Sharing == BothShared) {
		w.sent = append(w.sent, postbacks...)
	}
}

func (w *World) postback(e *Event, state int) Row {
	s := e.States[state]
	r := Row{
		Event: e, State: state, Partner: e.Partner, ID: e.ID, Click: e.Click, Payload: e.payload(s), Geo: e.Geo,
		At: e.happened(), Recorded: s.Since.Add(time.Second), Updated: s.Since, Status: s.Status, Amount: s.Amount, Custom: e.custom(s),
	}
	if w.Shape.Redated || e.has(DepositsLost) {
		r.At = s.Since
	}
	if w.Shape.Payloads == EmptyPayloads {
		r.Payload = emptyBodyHash
	}
	return r
}

// deliver gives the postbacks that arrive, in order, with Recorded as the time of arrival.
func (w *World) deliver(e *Event, postbacks []Row) []Row {
	d, last := w.dice, len(postbacks)-1
	delay := d.between(time.Second, 20*time.Second)
	switch {
	case e.has(Late):
		delay = d.between(2*oneDay, 9*oneDay)
	case e.has(VeryLate):
		delay = maxLateness + d.between(5*oneDay, 10*oneDay)
	}
	for i := range postbacks {
		postbacks[i].Recorded = postbacks[i].Recorded.Add(delay)
	}
	again := postbacks[last]
	again.Recorded = again.Recorded.Add(pick(d, 5*time.Second, 3*oneDay))

	switch {
	case e.has(Lost), e.has(Withdrawn), e.has(Retried):
		return nil
	case e.has(DepositsLost):
		return []Row{pick(d, postbacks...)}
	case e.has(UpdateLost), e.has(FutureUpdateLost):
		return postbacks[:last]
	case e.has(FirstLost):
		return postbacks[1:]
	case e.has(Reordered):
		postbacks[0].Recorded = again.Recorded
		return append(postbacks[1:], postbacks[0])
	case e.has(Doubled):
		if d.chance(0.3) {
			postbacks[last].Geo = ""
		}
		return append(postbacks, again)
	case e.has(Replayed):
		again.ID = w.newID()
		return append(postbacks, again)
	default:
		return postbacks
	}
}
