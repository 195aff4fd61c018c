package ladder

import (
	"context"
	"errors"
	"slices"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	// eventBytes is what an ID's hour and money cost the server, and dimensionBytes each of its texts.
	eventBytes     = 384
	dimensionBytes = 192
	// eventTries is how often events are counted, in ever smaller slices, before a lack of memory is an error.
	eventTries = 4
)

// hourEvents is one side's events in an hour.
type hourEvents struct {
	totals  report.EventTotals
	traffic map[report.Segment]uint64
}

// countEvents gives the hours of a finished drill their totals, and the sender's traffic in some segments.
func (d *Session) countEvents(ctx context.Context, segments []report.Segment, hours []report.CheckedHour) error {
	var sides recon.Sides[[]hourEvents]
	wanted := recon.Sides[[]report.Segment]{Sender: segments}
	err := d.oneSideAtATime(ctx, func(ctx context.Context, side recon.Side) (err error) {
		*sides.Of(side), err = d.eventsOf(ctx, side, *wanted.Of(side))
		return err
	})
	if err != nil {
		return err
	}
	wantsAll := slices.Contains(segments, "")
	for i := range hours {
		sent := sides.Sender[i]
		if events := sent.totals.Events(); wantsAll && events > 0 {
			sent.traffic[""] = events
		}
		hours[i].Totals = recon.Sides[report.EventTotals]{Sender: sent.totals, Receiver: sides.Receiver[i].totals}
		hours[i].Traffic = sent.traffic
	}
	return nil
}

// eventsOf counts a side's events in each hour of the grid.
func (d *Session) eventsOf(ctx context.Context, side recon.Side, segments []report.Segment) (hours []hourEvents, err error) {
	if d.Report.Totals.Of(side).Rows == 0 || len(segments) == 0 && d.oneRowEach(side) {
		return d.eventsFromTotals(side), nil
	}
	bytes := d.keyedRows(side) * uint64(eventBytes+dimensionBytes*len(planner.DimensionsOf(segments)))
	for try := 1; ; try++ {
		parts := planner.Slices(bytes, d.Memory)
		// Rows that need no grouping by ID mostly share their dimensions, and then fit at once.
		if try == 1 && d.oneRowEach(side) {
			parts = []planner.Slice{{}}
		} else {
			bytes = 4 * max(bytes, d.Memory)
		}
		err = d.Trail.Conns.RetryInterrupted(ctx, func() (err error) {
			hours, err = d.readEvents(ctx, d.eventQueries(side, segments, parts))
			return err
		})
		if !errors.Is(err, exec.ErrMemory) || try == eventTries {
			return hours, err
		}
	}
}

func (d *Session) oneRowEach(side recon.Side) bool {
	return d.keyedRows(side) == d.Report.Totals.Of(side).UniqueIDs
}

func (d *Session) noEvents() []hourEvents {
	hours := make([]hourEvents, len(d.View.Grid.Hours()))
	for i := range hours {
		hours[i].traffic = map[report.Segment]uint64{}
	}
	return hours
}

// eventsFromTotals takes each row of rung 1 for an event.
func (d *Session) eventsFromTotals(side recon.Side) []hourEvents {
	hours := d.noEvents()
	for hour, t := range *d.Totals.Of(side) {
		for code, rows := range t.RowsByCurrency {
			hours[hour].totals.Add(code, report.CurrencyTotal{Events: rows, Minor: t.Money[code]})
		}
	}
	return hours
}

// eventQueries returns queries that together count every event once.
func (d *Session) eventQueries(side recon.Side, segments []report.Segment, parts []planner.Slice) (queries []planner.Query[planner.EventCount]) {
	scope, oneRowEach := planner.Scope{View: &d.View}, d.oneRowEach(side)
	if !oneRowEach && d.Report.Totals.Of(side).WithoutEventID > 0 {
		queries = append(queries, d.Plan.CountRows(side, scope, segments, true))
	}
	for _, scope.Slice = range parts {
		if oneRowEach {
			queries = append(queries, d.Plan.CountRows(side, scope, segments, false))
		} else {
			queries = append(queries, d.Plan.CountEvents(side, scope, segments))
		}
	}
	return queries
}

func (d *Session) readEvents(ctx context.Context, queries []planner.Query[planner.EventCount]) ([]hourEvents, error) {
	hours := d.noEvents()
	for _, query := range queries {
		err := exec.Each(ctx, d.Trail.Conns, query, func(count planner.EventCount) error {
			if hour := &hours[count.Hour]; count.Segment == "" {
				hour.totals.Add(count.Currency, count.CurrencyTotal)
			} else {
				hour.traffic[count.Segment] += count.Events
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return hours, nil
}
