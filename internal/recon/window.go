package recon

import (
	"slices"
	"time"
)

// Window is a half-open span of occurred_at.
type Window struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

// Contains reports whether t is in [Start, End).
func (w Window) Contains(t time.Time) bool { return !t.Before(w.Start) && t.Before(w.End) }

// Empty reports whether the window holds no instant.
func (w Window) Empty() bool { return !w.Start.Before(w.End) }

// Widen moves the start earlier and the end later.
func (w Window) Widen(before, after time.Duration) Window {
	return Window{w.Start.Add(-before), w.End.Add(after)}
}

// Union returns the least window that holds both.
func (w Window) Union(other Window) Window {
	return Window{Earliest(w.Start, other.Start), Latest(w.End, other.End)}
}

// Hour numbers the hours of a Grid from 0.
type Hour int32

// Grid cuts a window into the pair's clock hours. It counts elapsed time from
// the first one, so a change of clocks neither merges nor skips an hour.
type Grid struct {
	Window
	Origin time.Time
}

// NewGrid aligns the hours of w with the clocks of zone.
func NewGrid(w Window, zone *time.Location) Grid {
	_, offset := w.Start.In(zone).Zone()
	shift := time.Duration(offset) * time.Second
	return Grid{w, w.Start.Add(shift).Truncate(time.Hour).Add(-shift).UTC()}
}

// HourOf returns the hour that holds t, which must be in the window.
func (g Grid) HourOf(t time.Time) Hour { return Hour(t.Sub(g.Origin) / time.Hour) }

// Floor returns the start of the clock hour that holds t, in the window or not.
func (g Grid) Floor(t time.Time) time.Time {
	offset := g.Origin.Sub(g.Origin.Truncate(time.Hour))
	return t.Add(-offset).Truncate(time.Hour).Add(offset).UTC()
}

// StartOf returns the instant at which the clock hour h begins.
func (g Grid) StartOf(h Hour) time.Time { return g.Origin.Add(time.Duration(h) * time.Hour) }

// Hours lists every hour that the window touches.
func (g Grid) Hours() []Hour {
	var hours []Hour
	for h := Hour(0); !g.Empty() && g.StartOf(h).Before(g.End); h++ {
		hours = append(hours, h)
	}
	return hours
}

// Spans returns the parts of the window that the sorted hours cover, with
// neighbours joined.
func (g Grid) Spans(hours []Hour) []Window {
	var spans []Window
	for i, h := range hours {
		span := Window{Latest(g.StartOf(h), g.Start), Earliest(g.StartOf(h+1), g.End)}
		if i > 0 && hours[i-1] == h-1 {
			spans[len(spans)-1].End = span.End
			continue
		}
		spans = append(spans, span)
	}
	return spans
}

// ClosedBy cuts the grid to the whole hours that end by the watermark.
func (g Grid) ClosedBy(watermark time.Time) Grid {
	switch {
	case watermark.Before(g.Start):
		g.End = g.Start
	case watermark.Before(g.End):
		g.End = Latest(g.Start, g.StartOf(g.HourOf(watermark)))
	}
	return g
}

// Earliest returns the earlier of two instants.
func Earliest(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

// Latest returns the last of some instants.
func Latest(latest time.Time, others ...time.Time) time.Time {
	for _, t := range others {
		if t.After(latest) {
			latest = t
		}
	}
	return latest
}

// Period is the first and last of some instants, both included.
type Period struct {
	Start time.Time `json:"start"`
	End   time.Time `json:"end"`
}

// Including returns the period widened to hold t. A nil period holds nothing.
func (p *Period) Including(t time.Time) *Period {
	if p == nil {
		return &Period{t, t}
	}
	p.Start, p.End = Earliest(p.Start, t), Latest(p.End, t)
	return p
}

// TrueTimes holds every occurred_at that can be real. Seconds that were read as
// milliseconds end up in 1970, and milliseconds read as seconds at the type's last date.
var TrueTimes = Window{Start: time.Date(1971, 1, 1, 0, 0, 0, 0, time.UTC), End: time.Date(2100, 1, 1, 0, 0, 0, 0, time.UTC)}

// ClockSlack allows for the sides' clocks, and for a sender that records a row after the answer.
const ClockSlack = time.Minute

// AppendJoined adds a window to a list in order of time, or joins it to the last one if they touch.
func AppendJoined(windows []Window, next Window) []Window {
	if last := len(windows) - 1; last >= 0 && !next.Start.After(windows[last].End) {
		windows[last] = windows[last].Union(next)
		return windows
	}
	return append(windows, next)
}

// Without returns what is left of the window outside some sorted ones.
func (w Window) Without(others []Window) (left []Window) {
	for _, other := range others {
		if before := (Window{w.Start, Earliest(w.End, other.Start)}); !before.Empty() {
			left = append(left, before)
		}
		w.Start = Latest(w.Start, other.End)
	}
	if !w.Empty() {
		left = append(left, w)
	}
	return left
}

// AnyContains reports whether one of some windows holds t.
func AnyContains(windows []Window, t time.Time) bool {
	return slices.ContainsFunc(windows, func(w Window) bool { return w.Contains(t) })
}
