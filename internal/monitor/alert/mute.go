package alert

import (
	"slices"
	"time"
)

// Mute keeps a known loss quiet for a while.
type Mute struct {
	Incident string `json:"incident"`
	// Seen is where the incident ended when it was muted.
	Seen time.Time `json:"seen"`
	Scope
	Reason string    `json:"reason"`
	Until  time.Time `json:"until"`
}

// NewMute mutes the loss that the incident shows now.
func NewMute(i Incident, reason string, until time.Time) Mute {
	return Mute{Incident: i.ID, Seen: i.End, Scope: scopeOf(&i), Reason: reason, Until: until.UTC()}
}

// MutedBy returns nil unless the mutes in force together cover everything that
// the incident alerts for. Of several, it returns the first to expire.
func (i *Incident) MutedBy(mutes []Mute, now time.Time) *Mute {
	first, known := i.muted(mutes, now)
	if slices.ContainsFunc(i.Concerns, func(r Reason) bool { return !known.covers(r) }) {
		return nil
	}
	return first
}

// muted adds up the mutes that bear on the incident.
func (i *Incident) muted(mutes []Mute, now time.Time) (first *Mute, known Scope) {
	for n, m := range mutes {
		switch {
		case !now.Before(m.Until):
			continue
		case i.Is(m.Incident):
			known.addAll(m.Scope)
		case m.recursIn(i):
			known.addAll(Scope{Shares: m.Shares, PerEvent: m.PerEvent})
		default:
			continue
		}
		if first == nil || m.Until.Before(first.Until) {
			first = &mutes[n]
		}
	}
	return first, known
}

// recursIn reports whether the mute is of a gap in some of the incident's
// segments. Those beside a loss across the board are incidental, so they do not count.
func (m Mute) recursIn(i *Incident) bool {
	return !slices.ContainsFunc(m.Shares, func(known KnownShare) bool { return known.Segment == "" }) &&
		slices.ContainsFunc(m.Shares, func(known KnownShare) bool { return slices.ContainsFunc(i.Concerns, known.holds) })
}
