package recon

import "time"

// View is the set of rows that one drill counts.
type View struct {
	// Grid is the closed part of the window.
	Grid        Grid
	Only        []Filter
	Margin      time.Duration
	MaxLateness time.Duration
	// ShortReach, if set, replaces Reach. The findings then stand only if no event has a row further away.
	ShortReach *time.Duration
	Watermark  time.Time
	// Began is when the drill began, by the later of its own clock and the server's.
	Began   time.Time
	Cutoffs Sides[SnapshotCutoff]
}

// SnapshotCutoff marks the rows that a side recorded while the drill ran.
type SnapshotCutoff struct {
	// After is the latest recorded_at that the window held at the start.
	After time.Time
	// Until leaves alone rows dated far in the future: they are mistakes that
	// were there all along, and one of them would defeat the cutoff.
	Until time.Time
	// Hides is false where hiding new rows would lose the ones that they
	// replace, or where the other side cannot hide its own.
	Hides bool
}

// CutoffHorizon is how far ahead of the clock a true recorded_at can be: a little
// more than a column in the wrong time zone.
const CutoffHorizon = 26 * time.Hour

// Covers reports whether a row of that time was recorded after the cutoff.
func (p SnapshotCutoff) Covers(recordedAt time.Time) bool {
	return recordedAt.After(p.After) && !recordedAt.After(p.Until)
}

// Near is the window and its margins.
func (v *View) Near() Window { return v.Grid.Widen(v.Margin, v.Margin) }

// Reach is how far from its window an event's rows are looked for.
func (v *View) Reach() time.Duration {
	if v.ShortReach != nil {
		return *v.ShortReach
	}
	return max(v.Margin, v.MaxLateness)
}

// Far is the span in which an event's rows are looked for. A receiver may date
// an event by its click or by its arrival, so it reaches both ways.
func (v *View) Far() Window { return v.Grid.Widen(v.Reach(), v.Reach()) }

// InWindow reports whether a row is in the window and passes --only.
func (v *View) InWindow(row *Row) bool { return row.Selected && v.Grid.Contains(row.OccurredAt) }

// Fresh reports whether a row landed during the drill and is in none of its totals.
func (v *View) Fresh(side Side, row *Row) bool {
	cutoff := v.Cutoffs.Of(side)
	// The cutoff was measured on the window, so rows around it go by the clock.
	return cutoff.Hides && cutoff.Covers(row.RecordedAt) && (v.InWindow(row) || row.RecordedAt.After(v.Began))
}

// Counts reports whether a row is in its side's totals.
func (v *View) Counts(side Side, row *Row) bool { return v.InWindow(row) && !v.Fresh(side, row) }

// Recent reports whether a sender's row is too young to be expected at the receiver.
func (v *View) Recent(row *Row) bool { return row.SentAt(v.Began).After(v.Watermark) }
