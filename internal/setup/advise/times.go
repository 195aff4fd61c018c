package advise

import (
	"fmt"
	"slices"
	"time"

	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	// zoneStep divides every difference between two time zones.
	zoneStep = 15 * time.Minute
	// promptly is how soon most rows are written, where a side's time is that of writing.
	promptly = 3 * time.Minute
)

func earliest(e Event) recon.Row {
	return slices.MinFunc(e.Rows, func(a, b recon.Row) int {
		if order := a.OccurredAt.Compare(b.OccurredAt); order != 0 {
			return order
		}
		return a.RecordedAt.Compare(b.RecordedAt)
	})
}

// usual returns the gap that nearly all matches have, if there is one.
func (c *comparison) usual(gap func(first recon.Sides[recon.Row]) time.Duration) (time.Duration, int) {
	gaps := make([]time.Duration, len(c.matches))
	for i, m := range c.matches {
		gaps[i] = gap(recon.Sides[recon.Row]{Sender: earliest(m.events.Sender), Receiver: earliest(m.events.Receiver)})
	}
	if best, n := commonest(gaps); nearlyAll(n, len(gaps)) {
		return best, n
	}
	return 0, 0
}

// zoneGap drops from a gap what a prompt delivery adds to it.
func zoneGap(gap time.Duration) time.Duration {
	if whole := gap.Round(zoneStep); (gap - whole).Abs() <= promptly {
		return whole
	}
	return gap
}

func (c *comparison) times() {
	precision := c.Plan.Rules.TimePrecision
	gap := func(first recon.Sides[recon.Row]) time.Duration {
		return first.Receiver.OccurredAt.Truncate(precision).Sub(first.Sender.OccurredAt.Truncate(precision))
	}
	compared := c.compares(recon.OccurredAt)
	if offset, n := c.usual(gap); n > 0 && compared {
		c.offset(offset, n)
		return
	}
	// A time that is not compared still decides which window a row is in.
	c.offset(c.usual(func(first recon.Sides[recon.Row]) time.Duration {
		if whole := zoneGap(gap(first)); whole%zoneStep == 0 {
			return whole
		}
		return 0
	}))
	if !compared {
		return
	}
	values := c.values(recon.OccurredAt)
	for i, m := range c.matches {
		if gap(m.rows) == 0 {
			values[i].Receiver = values[i].Sender
		}
	}
	c.mostDiffer(recon.OccurredAt, values)
}

// offset warns that the receiver's times are later than the sender's by so much.
func (c *comparison) offset(by time.Duration, events int) {
	by = by.Round(time.Second)
	if by == 0 {
		return
	}
	// A side's recorded_at is a third clock: it shows whose time is off, and whether it is off too.
	lead := func(side, over recon.Side) time.Duration {
		usual, _ := c.usual(func(first recon.Sides[recon.Row]) time.Duration {
			return zoneGap(first.Of(side).RecordedAt.Sub(first.Of(over).OccurredAt))
		})
		return usual
	}
	side := recon.Receiver
	if lead(recon.Sender, recon.Sender) == by {
		side, by = recon.Sender, -by
	}
	shift := func(e planner.Expression) string { return operand(e.SQL) + interval(-by) }
	h := report.Hazard{Code: report.HazardTimeOffset, Side: side, Role: recon.OccurredAt, Offset: by, Count: uint64(events), Of: c.total()}
	h.Edits = []report.Edit{c.rewrite(side, recon.OccurredAt, shift)}
	switch {
	case c.isFile(side), c.Plan.Copied(side) && c.Plan.Schema(side).Copy.WallTime:
		h.Edits = []report.Edit{{Key: c.Key(string(side), "timezone")}}
	case lead(side, side.Other()) == by:
		h.Edits = append(h.Edits, c.rewrite(side, recon.RecordedAt, shift))
	}
	c.warn(h)
}

func interval(by time.Duration) string {
	sign := "+"
	if by < 0 {
		sign, by = "-", -by
	}
	switch {
	case by%time.Hour == 0:
		return fmt.Sprintf(" %s INTERVAL %d HOUR", sign, by/time.Hour)
	case by%time.Minute == 0:
		return fmt.Sprintf(" %s INTERVAL %d MINUTE", sign, by/time.Minute)
	default:
		return fmt.Sprintf(" %s INTERVAL %d SECOND", sign, by/time.Second)
	}
}
