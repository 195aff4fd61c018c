package tracker

import (
	"strings"
	"time"
)

// book turns the postbacks that arrived into the tracker's own rows.
func (w *World) book(e *Event, arrived []Row) []Row {
	id := w.bookedID(e)
	for i := range arrived {
		r := &arrived[i]
		r.At, r.Updated = w.bookedTime(*r), r.Recorded
		if r.ID == e.ID {
			r.ID = id
		}
		if e.has(WrongPartner) {
			r.Partner = wrong
		}
		w.bookCustom(r)
		if e.has(WrongAmount) {
			r.Amount *= 100
		}
	}
	return arrived
}

func (w *World) bookedID(e *Event) string {
	switch {
	case e.has(Respelled):
		return e.Respelling
	case e.has(NewID):
		return w.newID()
	case e.has(NoID):
		return ""
	case e.has(Placeholder):
		return pick(w.dice, "0", "0", "{txid}", "null")
	default:
		return e.ID
	}
}

func (w *World) respell(id string) string {
	switch w.Shape.IDs {
	case Numbers:
		return pick(w.dice, id+".0", "00"+id, " "+id)
	case Words:
		return pick(w.dice, strings.ToUpper(id), id+" ")
	default:
		return pick(w.dice, strings.ToUpper(id), strings.ReplaceAll(id, "-", ""))
	}
}

func (w *World) bookedTime(r Row) time.Time {
	switch {
	case r.Event.has(In1970):
		return time.Unix(r.At.Unix()/1000, 0)
	case r.Event.has(Undated):
		return time.Unix(0, 0)
	case w.Shape.Dating == ByArrival:
		return r.Recorded
	case w.Shape.Dating == ByClick:
		return r.Event.Clicked
	default:
		return r.At
	}
}
