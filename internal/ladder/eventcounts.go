package ladder

import (
	"context"
	"errors"
	"maps"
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

// valueEvents has each value's events in each hour of the grid. A pair that is not split has only the value "".
type valueEvents map[string]map[recon.Hour]*hourEvents

func (e valueEvents) at(value string, hour recon.Hour) *hourEvents {
	if e[value] == nil {
		e[value] = map[recon.Hour]*hourEvents{}
	}
	if e[value][hour] == nil {
		e[value][hour] = &hourEvents{traffic: map[report.Segment]uint64{}}
	}
	return e[value][hour]
}

// countEvents gives the hours of a finished drill their totals, and the sender's traffic in some segments.
func (d *Session) countEvents(ctx context.Context, segments []report.Segment, hours []report.CheckedHour) error {
	return d.fillHours(ctx, segments, map[string]ValueHours{"": {hours, segments}})
}

// countEventsByValue is countEvents for all values at once.
func (d *Session) countEventsByValue(ctx context.Context, values map[string]ValueHours) error {
	var segments []report.Segment
	for _, value := range slices.Sorted(maps.Keys(values)) {
		for _, segment := range values[value].Counted {
			if texts := segment.Values(); len(texts) > 0 {
				texts[d.Plan.Split()] = value
				segments = append(segments, report.SegmentOf(texts))
			}
		}
	}
	return d.fillHours(ctx, segments, values)
}

func (d *Session) fillHours(ctx context.Context, segments []report.Segment, values map[string]ValueHours) error {
	var sides recon.Sides[valueEvents]
	wanted := recon.Sides[[]report.Segment]{Sender: segments}
	err := d.oneSideAtATime(ctx, func(ctx context.Context, side recon.Side) (err error) {
		*sides.Of(side), err = d.eventsOf(ctx, side, *wanted.Of(side))
		return err
	})
	if err != nil {
		return err
	}
	for value, own := range values {
		wantsAll := slices.Contains(own.Counted, "")
		for i := range own.Hours {
			sent, received := sides.Sender.at(value, recon.Hour(i)), sides.Receiver.at(value, recon.Hour(i))
			if events := sent.totals.Events(); wantsAll && events > 0 {
				sent.traffic[""] = events
			}
			own.Hours[i].Totals = recon.Sides[report.EventTotals]{Sender: sent.totals, Receiver: received.totals}
			own.Hours[i].Traffic = sent.traffic
		}
	}
	return nil
}

// eventsOf counts a side's events in each hour of the grid.
func (d *Session) eventsOf(ctx context.Context, side recon.Side, segments []report.Segment) (hours valueEvents, err error) {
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

// eventsFromTotals takes each row of rung 1 for an event.
func (d *Session) eventsFromTotals(side recon.Side) valueEvents {
	events, values := valueEvents{}, d.byValue.Of(side).hours
	if d.Plan.Split() == "" {
		values = map[string]recon.HourlyTotals{"": *d.Totals.Of(side)}
	}
	for value, totals := range values {
		for hour, t := range totals {
			for code, rows := range t.RowsByCurrency {
				events.at(value, hour).totals.Add(code, report.CurrencyTotal{Events: rows, Minor: t.Money[code]})
			}
		}
	}
	return events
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

func (d *Session) readEvents(ctx context.Context, queries []planner.Query[planner.EventCount]) (valueEvents, error) {
	hours := valueEvents{}
	for _, query := range queries {
		err := exec.Each(ctx, d.Trail.Conns, query, func(count planner.EventCount) error {
			if hour := hours.at(count.Value, count.Hour); count.Segment == "" {
				hour.totals.Add(count.Currency, count.CurrencyTotal)
			} else {
				hour.traffic[without(count.Segment, d.Plan.Split())] += count.Events
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return hours, nil
}

func without(segment report.Segment, dimension recon.Role) report.Segment {
	texts := segment.Values()
	delete(texts, dimension)
	return report.SegmentOf(texts)
}
