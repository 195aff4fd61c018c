package alert

import (
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// News is what a message says of an incident.
type News string

// The kinds of news.
const (
	Opened    News = "opened"
	Grew      News = "grew"
	Changed   News = "changed"
	Ended     News = "ended"
	Recovered News = "recovered"
)

const (
	// markedly is the growth that earns another message. A steady outage is
	// announced in its 1st, 4th, 16th and 64th hour.
	markedly = 4
	// tail is how long an incident must outlast its worst part, so that the end of an outage is one message.
	tail = 3 * time.Hour
)

// Announcement is an incident as the last message gave it.
type Announcement struct {
	Figures
	End time.Time `json:"end"`
	// Over says that its losses had stopped.
	Over bool `json:"over,omitempty"`
	// Causes are all that any message has named.
	Causes []report.CauseCode `json:"causes,omitempty"`
}

// Due returns the message that the incident is owed, if any. It needs the
// sorted hours, and the expired mutes too.
func (i *Incident) Due(hours []Hour, mutes []Mute, now time.Time) (News, bool) {
	told := i.Announced
	switch {
	case i.MutedBy(mutes, now) != nil, !i.Alerting && told == nil:
		return "", false
	case !i.Alerting && i.ClosedAt.IsZero():
		return Recovered, true
	case !i.Alerting:
		return Ended, true
	case told == nil:
		return Opened, true
	case i.hasNewLoss(hours, mutes, now):
		return Grew, true
	case !i.Lasting && !told.Over:
		return Ended, true
	case i.multiplied() || i.outlasted(mutes):
		return Grew, true
	case i.hasNewCause() || i.eased(hours):
		return Changed, true
	default:
		return "", false
	}
}

// Announce records in the incident and its hours that a message was queued.
func (i *Incident) Announce(hours []Hour) {
	for _, h := range pointers(Within(hours, i.Window)) {
		for n := 0; n < len(h.Marks) && !i.Overdue; n++ {
			h.Marks[n].Told, h.Marks[n].EndTold = true, h.Marks[n].Course == Stopped
		}
	}
	before := i.Announced
	i.Announced = nil
	if i.Alerting {
		i.Announced = &Announcement{i.Figures, i.End, !i.Lasting, i.Causes}
	}
	if i.Alerting && before != nil {
		i.Announced.Causes = union(before.Causes, i.Causes)
	}
}

// Settle keeps the announcement in step with what needs no message: a loss that starts again,
// or that ends while it is muted. It reports whether anything changed.
func (i *Incident) Settle(mutes []Mute, now time.Time) bool {
	if i.Announced == nil {
		return false
	}
	told := *i.Announced
	switch muted := i.MutedBy(mutes, now) != nil; {
	case i.Lasting && told.Over:
		told.Over = false
	case !i.Lasting && muted && (!told.Over || i.hasNewCause()):
		told.Over, told.Causes = true, union(told.Causes, i.Causes)
	default:
		return false
	}
	i.Announced = &told
	return true
}

// multiplied reports whether the loss that was announced has grown markedly.
func (i *Incident) multiplied() bool {
	told := i.Announced
	if i.Flagged >= markedly*max(told.Flagged, 1) || i.SilentHours >= markedly*max(told.SilentHours, 1) {
		return true
	}
	return slices.ContainsFunc(i.Concerns, func(r Reason) bool {
		return r.Rule == Money && i.AtStake[r.Currency].GreaterThanOrEqual(told.AtStake[r.Currency].Mul(decimal.NewFromInt(markedly)))
	})
}

// hasNewLoss reports whether a loss has begun that no message or mute covers, be it like one that came before.
// A lasting gap joins all later losses into its incident, where the first outage would otherwise answer for every other.
func (i *Incident) hasNewLoss(hours []Hour, mutes []Mute, now time.Time) bool {
	if i.Overdue {
		return false
	}
	_, muted := i.muted(mutes, now)
	own := Within(hours, i.Window)
	for n := range own {
		for _, m := range own[n].Marks {
			begins := m.Jumps || m.Joins.IsZero() && (m.Rule != Money || !own[n].hasMark(Share))
			if !m.Told && m.standsAlone() {
				begins = !toldAsMuch(Within(own, own[n].window().Widen(oneDay-time.Hour, oneDay-time.Hour)), m)
			}
			if !m.Told && begins && !muted.covers(m.Reason) && (m.Jumps || !knownAround(own, n).accountsFor(&own[n], m.Reason)) {
				return true
			}
		}
	}
	return false
}

// standsAlone reports whether the mark is of money that no lost share accounts for.
func (m *Mark) standsAlone() bool { return m.Rule == Money && (m.Jumps || m.Span()) }

// toldAsMuch reports whether a message has covered about as much such money, so that a lasting loss of costly events is not new every hour.
func toldAsMuch(hours []Hour, m Mark) bool {
	return slices.ContainsFunc(pointers(hours), func(h *Hour) bool {
		told := h.mark(m.subject())
		return told != nil && told.Told && told.standsAlone() && m.Amount.LessThanOrEqual(told.Amount.Mul(decimal.NewFromInt(leeway)))
	})
}

// knownAround is what the hour before shows, and what messages have said from this hour on.
// A loss that eases, or that turns out to have begun earlier, is no other loss.
func knownAround(hours []Hour, n int) (known Scope) {
	for k := max(n-1, 0); k < len(hours); k++ {
		for _, m := range hours[k].Marks {
			if m.Rule != Money && (k < n || m.Told) {
				known.add(m.Reason)
			}
		}
	}
	return known
}

// hasNewCause waits for one more hour of a lasting loss, since the cause often changes as it ends.
func (i *Incident) hasNewCause() bool {
	settled := !i.Lasting || i.End.After(i.DiagnosedUntil)
	return settled && slices.ContainsFunc(i.Causes, func(code report.CauseCode) bool { return !slices.Contains(i.Announced.Causes, code) })
}

// eased reports whether the worst loss has stopped, while a lesser one goes on.
func (i *Incident) eased(hours []Hour) bool {
	own := Within(hours, i.Window)
	if !i.Lasting || i.Overdue || len(own) == 0 {
		return false
	}
	var left count
	for _, h := range pointers(own[max(len(own)-int(tail/time.Hour), 0):]) {
		left = left.plus(count{h.flagged(), h.sent()})
	}
	for _, h := range pointers(Within(own, i.Widen(0, -tail))) {
		for _, m := range h.Marks {
			worse := m.Rule == Silence || normal{share: leeway * left.share()}.rare(m.Held, float64(h.sent()), ownChance)
			if m.Course == Stopped && !m.EndTold && worse {
				return true
			}
		}
	}
	return false
}

// outlasted reports whether the incident has gone on past the end of its mute,
// with no message since it was muted.
func (i *Incident) outlasted(mutes []Mute) bool {
	return slices.ContainsFunc(mutes, func(m Mute) bool {
		return i.Is(m.Incident) && !i.Announced.End.After(m.Seen) && i.End.After(m.Until)
	})
}

func (a *Announcement) plus(o *Announcement) *Announcement {
	switch {
	case a == nil:
		return o
	case o == nil:
		return a
	default:
		return &Announcement{a.Figures.plus(o.Figures), recon.Latest(a.End, o.End), a.Over && o.Over, union(a.Causes, o.Causes)}
	}
}

func union(a, b []report.CauseCode) []report.CauseCode {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}
