package tracker

import (
	"slices"
	"time"
)

// Fault is something that went wrong with an event.
type Fault string

// These decide which postbacks exist.
const (
	Lost Fault = "lost"
	// Withdrawn is an event that the sender deleted before it posted anything.
	Withdrawn Fault = "withdrawn"
	// Retried is an event that was lost, and then arrived as the sender's retry under a new ID.
	Retried Fault = "retried"
	// DepositsLost is three payments under one ID and status, of which one arrived.
	DepositsLost Fault = "deposits lost"
	// Invented is an event that the tracker has and the sender never had.
	Invented   Fault = "invented"
	UpdateLost Fault = "update lost"
	// FutureUpdateLost is a lost update that the sender recorded with a clock set to 2100.
	FutureUpdateLost Fault = "future update lost"
	FirstLost        Fault = "first postback lost"
	Reordered        Fault = "reordered"
	Doubled          Fault = "doubled"
	// Replayed is an event whose last postback arrived again under a new ID.
	Replayed Fault = "replayed"
)

// These decide the ID that the tracker stores.
const (
	Respelled   Fault = "respelled"
	NewID       Fault = "new ID"
	NoID        Fault = "no ID"
	Placeholder Fault = "placeholder ID"
)

// These decide the times that the tracker stores.
const (
	Late Fault = "late"
	// VeryLate is later than maxLateness.
	VeryLate Fault = "very late"
	In1970   Fault = "dated 1970"
	Undated  Fault = "undated"
)

// These are what the tracker does with an event that it has taken.
const (
	WrongPartner Fault = "wrong partner"
	WrongAmount  Fault = "wrong amount"
	Deleted      Fault = "deleted"
)

// These spoil one of the pair's own columns.
const (
	ShortRevenue Fault = "revenue 10% short"
	// RevenueJustOff is the least difference that is past the tolerance.
	RevenueJustOff Fault = "revenue just off"
	WrongSub       Fault = "wrong sub1"
	WrongGoal      Fault = "wrong goal"
)

// faultGroups lists every fault. An event has at most one of each group.
var faultGroups = [][]Fault{
	{Lost, Withdrawn, Retried, DepositsLost, Invented, UpdateLost, FutureUpdateLost, FirstLost, Reordered, Doubled, Replayed},
	{Respelled, NewID, NoID, Placeholder},
	{Late, VeryLate, In1970, Undated},
	{WrongPartner, WrongAmount, Deleted, ShortRevenue, RevenueJustOff, WrongSub, WrongGoal},
}

// combines is false for a fault that decides all that happens to its event.
func (f Fault) combines() bool {
	return !slices.Contains([]Fault{Lost, Withdrawn, Retried, DepositsLost}, f)
}

func (s Shape) allows(f Fault) bool {
	switch f {
	case WrongPartner:
		return s.Sharing != Unshared
	case ShortRevenue, RevenueJustOff, WrongSub, WrongGoal:
		return s.Custom
	case DepositsLost:
		return s.Versions == NoVersion && s.Sender.Keeps == History && s.Receiver.Keeps == History
	default:
		return true
	}
}

// plantFaults leaves some days whole and gives others one fault, since only those can be called a match.
func (w *World) plantFaults() {
	d := w.dice
	faults := slices.DeleteFunc(slices.Concat(faultGroups...), func(f Fault) bool { return !w.Shape.allows(f) })
	if w.Shape.Receiver.Deletes != Marker && d.chance(0.6) {
		// One row deleted for good puts every loss in doubt, so most days must have none.
		faults = slices.DeleteFunc(faults, func(f Fault) bool { return f == Deleted })
	}
	if w.Shape.allows(DepositsLost) {
		faults = append(faults, DepositsLost, DepositsLost) // Few shapes allow it.
	}
	victims := slices.DeleteFunc(slices.Clone(w.Events), func(e *Event) bool { return e.Partner != Ours })
	d.Shuffle(len(victims), func(i, j int) { victims[i], victims[j] = victims[j], victims[i] })

	switch luck := d.Float64(); {
	case luck < 0.08:
	case luck < 0.3:
		w.plant(victims[slices.IndexFunc(victims, func(e *Event) bool { return inDay(e.happened()) })], pick(d, faults...))
	default:
		plan := slices.Repeat([]Fault{Lost}, pick(d, 2, 5, 5, 20))
		for _, f := range faults {
			plan = append(plan, slices.Repeat([]Fault{f}, pick(d, 0, 0, 1, 3))...)
		}
		for i, f := range plan[:min(len(plan), len(victims))] {
			w.plant(victims[i], f)
			if second := pick(d, faults...); d.chance(0.4) && goTogether(f, second) {
				w.plant(victims[i], second)
			}
		}
	}
}

func goTogether(a, b Fault) bool {
	return a.combines() && b.combines() && !slices.ContainsFunc(faultGroups, func(group []Fault) bool {
		return slices.Contains(group, a) && slices.Contains(group, b)
	})
}

// plant also gives the event the states that the fault needs.
func (w *World) plant(e *Event, f Fault) {
	switch f {
	case UpdateLost, FutureUpdateLost, FirstLost, Reordered:
		if len(e.States) == 1 {
			w.update(e)
		}
	case DepositsLost:
		first := State{e.happened(), "approved", e.States[0].Amount}
		e.States = []State{first}
		for i := range int64(2) {
			e.States = append(e.States, State{e.last().Since.Add(w.dice.between(time.Minute, time.Hour)), first.Status, first.Amount * (i + 2)})
		}
	case Respelled:
		e.Respelling = w.respell(e.ID)
	case Retried:
		retry := *e
		retry.ID = w.newID()
		e.Retry = &retry
		w.Events = append(w.Events, &retry)
	default:
	}
	e.Faults = append(e.Faults, f)
}
