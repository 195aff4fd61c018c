package ladder

import (
	"context"
	"slices"

	"whrecon/internal/classify"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// valueFindings folds a stream of findings into each value's hours.
type valueFindings struct {
	*Session
	tallies map[string]*valueTally
	groups  *findingGroups
	// rebooked has the receiver's events that it holds under another value than the sender's.
	rebooked map[rebooking]report.EventTotals
}

type valueTally struct {
	report  *report.Report
	summary *report.Summary
}

type rebooking struct {
	hour     recon.Hour
	from, to string
}

func (d *Session) newValueFindings() *valueFindings {
	groups := newFindingGroups(d.Rules, &d.View, maxGroups)
	groups.leaveOut(d.Plan.Split())
	return &valueFindings{d, map[string]*valueTally{}, groups, map[rebooking]report.EventTotals{}}
}

func (v *valueFindings) of(value string) *valueTally {
	if v.tallies[value] == nil {
		r := newReport(v.Plan, v.Request)
		v.tallies[value] = &valueTally{r, report.NewSummary(r, v.View.Grid)}
	}
	return v.tallies[value]
}

func (v *valueFindings) addUnkeyed(side recon.Side, rows report.UnkeyedRows) {
	v.of(rows.Value).summary.AddUnkeyed(rows)
	v.groups.addUnkeyed(rows.Value, side, rows)
}

func (v *valueFindings) add(event *recon.Event, j *classify.Result) {
	if j.Count() == 0 {
		return
	}
	split := v.Plan.Split()
	owner := ownerOf(event, j, split)
	v.of(owner).summary.Add(&j.Finding)
	v.groups.add(owner, j)
	received := j.Counted.Receiver
	if len(received) == 0 || len(event.Rows.Sender) == 0 {
		return
	}
	booked := valueOf(&received[0], split)
	// With several values at the receiver, there is no telling which one the warehouse counts the event under.
	if hasValue(event.Rows.Sender, split, booked) || slices.ContainsFunc(received, func(row recon.Row) bool { return valueOf(&row, split) != booked }) {
		return
	}
	first := slices.MinFunc(received, func(a, b recon.Row) int { return a.OccurredAt.Compare(b.OccurredAt) })
	key, last := rebooking{v.View.Grid.HourOf(first.OccurredAt), booked, owner}, recon.LastRow(received)
	totals := v.rebooked[key]
	totals.Add(last.Currency, report.CurrencyTotal{Events: 1, Minor: last.Amount.Decimal})
	v.rebooked[key] = totals
}

// checkValues gives each value its hours, and the pair's hours their totals. A value's rows and
// fingerprints are those of the rows that have it. All else is of the events that belong to it.
func (l *EventList) checkValues(ctx context.Context, pair []report.CheckedHour) (map[string][]report.CheckedHour, error) {
	for _, value := range l.values() {
		l.byOwner.of(value)
	}
	if err := l.limitValues(len(l.byOwner.tallies)); err != nil {
		return nil, err
	}
	values, groups := map[string][]report.CheckedHour{}, l.byOwner.groups.byValue()
	for value, tally := range l.byOwner.tallies {
		if l.unseenBy[value] {
			tally.report.Unseen = 1
		}
		tally.summary.Close(l.totalsOf(value), l.ledger.of(value).InFlight)
		hours, own := tally.summary.Checked(), l.byOwner.groups.with(groups[value])
		for hour, groups := range own.byHour() {
			hours[hour].Groups = groups
		}
		values[value] = hours
	}
	if err := l.countTotals(ctx, values); err != nil {
		return nil, err
	}
	l.byOwner.moveRebooked(values)
	for _, value := range values {
		for i, hour := range value {
			for _, side := range recon.BothSides {
				for code, total := range *hour.Totals.Of(side) {
					pair[i].Totals.Of(side).Add(code, total)
				}
			}
		}
	}
	return values, nil
}

// moveRebooked counts the receiver's events under the sender's value, which the receiver's table alone cannot tell.
func (v *valueFindings) moveRebooked(values map[string][]report.CheckedHour) {
	for key, moved := range v.rebooked {
		from, to := values[key.from], values[key.to]
		for code, total := range moved {
			// An event may have changed since it was looked up.
			if from == nil || from[key.hour].Totals.Receiver[code].Events < total.Events {
				continue
			}
			left := from[key.hour].Totals.Receiver[code]
			left.Events, left.Minor = left.Events-total.Events, left.Minor.Sub(total.Minor)
			from[key.hour].Totals.Receiver[code] = left
			if left.Events == 0 && left.Minor.IsZero() {
				delete(from[key.hour].Totals.Receiver, code)
			}
			to[key.hour].Totals.Receiver.Add(code, total)
		}
	}
}
