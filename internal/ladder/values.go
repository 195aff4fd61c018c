package ladder

import (
	"context"
	"errors"
	"slices"
	"time"

	"whrecon/internal/classify"
	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

func valueOf(row *recon.Row, split recon.Role) string {
	return recon.SpelledText(row.Values.Get(split))
}

// ownerOf is the value that an event's findings belong to: the sender's, unless only the receiver has the event.
// Of several at the sender, it is that of the row which is wrong.
func ownerOf(event *recon.Event, j *classify.Result, split recon.Role) string {
	switch {
	case j.Mismatch != nil:
		return valueOf(&j.Mismatch.Rows.Sender, split)
	case len(j.Changes) > 0:
		return valueOf(&j.Changes[len(j.Changes)-1].Rows.Sender, split)
	case len(event.Rows.Sender) == 0 || hasValue(event.Rows.Sender, split, valueOf(&j.Where, split)):
		return valueOf(&j.Where, split)
	default:
		return valueOf(&j.Current, split)
	}
}

func hasValue(rows []recon.Row, split recon.Role, value string) bool {
	return slices.ContainsFunc(rows, func(row recon.Row) bool { return valueOf(&row, split) == value })
}

type valueHour struct {
	value string
	hour  recon.Hour
}

// valueHoursOf says where in the window an event has rows.
func (d *Session) valueHoursOf(event *recon.Event) map[valueHour]bool {
	hours := map[valueHour]bool{}
	for _, row := range slices.Concat(event.Rows.Sender, event.Rows.Receiver) {
		if d.View.InWindow(&row) {
			hours[valueHour{valueOf(&row, d.Plan.Split()), d.View.Grid.HourOf(row.OccurredAt)}] = true
		}
	}
	return hours
}

// valueTotals is one side's totals for each value of a split pair.
type valueTotals struct {
	hours map[string]recon.HourlyTotals
	// byKey has the value behind each key that the anti-join sums earlier versions under.
	byKey map[uint64]string
}

func (t *valueTotals) forget(hours []recon.Hour) {
	for value, totals := range t.hours {
		for _, hour := range hours {
			delete(totals, hour)
		}
		if len(totals) == 0 {
			delete(t.hours, value)
		}
	}
}

// addToValue adds a group of a side's totals to those of its value.
func (d *Session) addToValue(side recon.Side, group *planner.TotalsGroup) error {
	t, value := d.byValue.Of(side), recon.SpelledText(group.Value)
	if t.hours == nil {
		*t = valueTotals{map[string]recon.HourlyTotals{}, map[uint64]string{}}
	}
	if t.hours[value] == nil {
		t.hours[value] = recon.HourlyTotals{}
	}
	if d.grouping {
		// Only a report shows them, and they would take most of the memory.
		group.Breakdowns = nil
	}
	t.hours[value].Add(group.Hour, &group.HourTotals)
	t.byKey[group.CurrencyKey] = value
	return d.limitValues(len(t.hours))
}

func (d *Session) totalsOf(value string) recon.Sides[recon.HourlyTotals] {
	return recon.Sides[recon.HourlyTotals]{Sender: d.byValue.Sender.hours[value], Receiver: d.byValue.Receiver.hours[value]}
}

// values lists those that have a row on either side.
func (d *Session) values() (values []string) {
	for _, side := range recon.BothSides {
		for value := range d.byValue.Of(side).hours {
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

func (d *Session) limitValues(values int) error {
	return limitValues(d.Pair, d.View.Grid.Start, values)
}

func limitValues(pair config.Pair, from time.Time, values int) error {
	if values <= config.MaxValues {
		return nil
	}
	return recon.Usagef("split_by: %s has more than %d values from %s on; split by a dimension that has fewer, or share them out among several pairs with where",
		pair.SplitBy, config.MaxValues, from.In(pair.Zone).Format("2006-01-02 15:04"))
}

// readTotalsInParts takes fewer hours at a time while the values make the groups too many.
func (d *Session) readTotalsInParts(ctx context.Context, side recon.Side, hours []recon.Hour) error {
	for size := len(hours); len(hours) > 0; {
		part := hours[:min(size, len(hours))]
		err := d.readTotals(ctx, side, part)
		if err == nil {
			hours = hours[len(part):]
			continue
		}
		if d.Plan.Split() == "" || !errors.Is(err, errTooManyGroups) && !errors.Is(err, exec.ErrMemory) {
			return err
		}
		if err := d.countValues(ctx, side); err != nil {
			return err
		}
		if len(part) == 1 {
			return err
		}
		size = (len(part) + 3) / 4
	}
	return nil
}

// countValues fails if a side has too many, which no smaller query would mend.
func (d *Session) countValues(ctx context.Context, side recon.Side) error {
	values, err := exec.All(ctx, d.Trail, d.Plan.DistinctValues(side, &d.View, config.MaxValues+1))
	if err != nil {
		return err
	}
	return d.limitValues(len(values))
}
