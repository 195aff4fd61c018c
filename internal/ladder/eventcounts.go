package ladder

import (
	"context"
	"errors"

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

// countTotals gives each value's hours of a finished drill their totals.
func (d *Session) countTotals(ctx context.Context, values map[string][]report.CheckedHour) error {
	var sides recon.Sides[valueEvents]
	err := d.oneSideAtATime(ctx, func(ctx context.Context, side recon.Side) (err error) {
		totals := d.Report.Totals.Of(side)
		if d.keyedRows(side) == totals.UniqueIDs {
			*sides.Of(side) = d.eventsFromTotals(side)
			return nil
		}
		*sides.Of(side), err = d.countEvents(ctx, eventCount{side: side, rows: d.keyedRows(side), unkeyed: totals.WithoutEventID > 0})
		return err
	})
	if err != nil {
		return err
	}
	for value, hours := range values {
		for i := range hours {
			hours[i].Totals = recon.Sides[report.EventTotals]{Sender: sides.Sender.at(value, recon.Hour(i)).totals, Receiver: sides.Receiver.at(value, recon.Hour(i)).totals}
		}
	}
	return nil
}

// eventCount asks for a side's events, and says what is known of its rows.
type eventCount struct {
	side     recon.Side
	segments []report.Segment
	rows     uint64
	// oneRowEach says that no ID has two rows, and unkeyed that some rows have no ID.
	oneRowEach, unkeyed bool
}

// countEvents counts a side's events in each hour of the grid.
func (d *Session) countEvents(ctx context.Context, count eventCount) (hours valueEvents, err error) {
	bytes := count.rows * uint64(eventBytes+dimensionBytes*len(planner.DimensionsOf(count.segments)))
	for try := 1; ; try++ {
		parts := planner.Slices(bytes, d.Memory)
		// Rows that need no grouping by ID mostly share their dimensions, and then fit at once.
		if try == 1 && count.oneRowEach {
			parts = []planner.Slice{{}}
		} else {
			bytes = 4 * max(bytes, d.Memory)
		}
		err = d.Trail.Conns.RetryInterrupted(ctx, func() (err error) {
			hours, err = d.readEvents(ctx, d.eventQueries(count, parts))
			return err
		})
		if !errors.Is(err, exec.ErrMemory) || try == eventTries {
			return hours, err
		}
	}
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
func (d *Session) eventQueries(count eventCount, parts []planner.Slice) (queries []planner.Query[planner.EventCount]) {
	scope := planner.Scope{View: &d.View}
	if !count.oneRowEach && count.unkeyed {
		queries = append(queries, d.Plan.CountRows(count.side, scope, count.segments, true))
	}
	for _, scope.Slice = range parts {
		if count.oneRowEach {
			queries = append(queries, d.Plan.CountRows(count.side, scope, count.segments, false))
		} else {
			queries = append(queries, d.Plan.CountEvents(count.side, scope, count.segments))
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
