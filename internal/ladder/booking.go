package ladder

import (
	"slices"
	"time"

	"whrecon/internal/classify"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// booking is where one side has an event. It is nil for a side that has no row of it.
// planner.Plan.EventsByLine follows the same rule in SQL, so each checks the other.
type booking struct {
	// rows are oldest state first.
	rows []recon.Row
	// at is the time that decides the event's window.
	at       time.Time
	inWindow bool
	line     report.LineKey
}

func (d *Session) book(side recon.Side, rows []recon.Row) *booking {
	rows = classify.OldestStateFirst(recon.FilterRows(rows, func(row *recon.Row) bool { return !d.View.Fresh(side, row) }))
	if len(rows) == 0 {
		return nil
	}
	b := &booking{rows: rows, at: recon.LastRow(rows).OccurredAt, line: d.lineOf(recon.LastRow(rows))}
	for i := 0; !d.Plan.DatesByCurrentState() && i < len(rows); i++ {
		if at := rows[i].OccurredAt; recon.TrueTimes.Contains(at) && (at.Before(b.at) || !recon.TrueTimes.Contains(b.at)) {
			b.at = at
		}
	}
	b.inWindow = d.View.Grid.Contains(b.at)
	return b
}

func (d *Session) lineOf(row *recon.Row) report.LineKey {
	var texts [3]string
	for i, role := range d.Plan.LineRoles() {
		if role != "" {
			texts[i] = recon.SpelledText(row.Text(role))
		}
	}
	return report.LineKey{Value: texts[0], Currency: texts[1], Status: texts[2]}
}

func (b *booking) current() *recon.Row { return recon.LastRow(b.rows) }

// counts reports whether the event is in its side's sums.
func (b *booking) counts() bool { return b != nil && b.inWindow && b.current().Selected }

// under reports whether the side has the event under a value and inside the filters, in any window.
func (b *booking) under(value string) bool {
	return b != nil && b.current().Selected && b.line.Value == value
}

// repeatsStatus reports whether the current status came at another time too.
func (b *booking) repeatsStatus() bool {
	last := b.current()
	return slices.ContainsFunc(b.rows, func(row recon.Row) bool { return row.Status == last.Status && !row.OccurredAt.Equal(last.OccurredAt) })
}

func stateOf(row *recon.Row, at time.Time, line report.LineKey) *report.EventState {
	return &report.EventState{OccurredAt: at, Status: line.Status, Currency: line.Currency, Minor: row.Amount, ClickID: row.ClickID}
}
