package ladder

import (
	"context"

	"whrecon/internal/diagnose"
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// evidence is the counts that explain a drill's findings. A Session asks the warehouse for them.
type evidence interface {
	CountUnmapped(ctx context.Context) error
	ask(ctx context.Context, found *diagnose.Scope) (diagnose.Traffic, diagnose.Questions, error)
	answerQuestions(ctx context.Context, traffic diagnose.Traffic, questions diagnose.Questions) (diagnose.Counts, error)
}

// completeReport streams the findings out, oldest first, and completes the report.
func (d *Session) completeReport(ctx context.Context, a *attempt, from evidence) error {
	events, r := a.events, d.Report
	d.enterTotals(a)
	if err := from.CountUnmapped(ctx); err != nil {
		return err
	}
	traffic, questions, err := from.ask(ctx, events.scope)
	if err != nil {
		return err
	}
	mappings := recon.Sides[diagnose.Mapping]{Sender: d.mapping(recon.Sender), Receiver: d.mapping(recon.Receiver)}
	diagnoser := diagnose.NewDiagnoser(r, d.Rules, mappings, d.View.Grid, questions)
	if err := events.Stream(ctx, diagnoser.Add); err != nil {
		return err
	}
	r.Ledger, _ = events.ledger.Balance(d.Totals)
	r.EventTotals = new(events.sums.Totals(&r.Ledger, recon.Sides[uint64]{Sender: r.Totals.Sender.UniqueIDs, Receiver: r.Totals.Receiver.UniqueIDs}))
	counts, err := from.answerQuestions(ctx, traffic, questions)
	if err != nil {
		return err
	}
	diagnoser.Explain(counts)
	r.Unseen, r.Window.CheckedUntil = events.unseen, d.View.Grid.End
	r.Preparation, r.Trail = append([]report.Step{}, d.Trail.Preparation...), append([]report.Step{}, d.Trail.Steps...)
	d.noteShippedKeys(a.shipped)
	if a.narrowingSkipped != "" {
		d.Note("Narrowing stopped early, because %s.", a.narrowingSkipped)
	}
	if d.Trail.Attempt > 1 {
		d.Note("The comparison ran %d times, because rows changed during it, an ID was a placeholder, or a query was cut off or needed smaller slices.", d.Trail.Attempt)
	}
	d.warnOfFiles()
	r.Verdict = r.Decide()
	return nil
}

// sumUp gives the report its totals, findings and verdict. It names no cause, and so reads nothing more.
func (d *Session) sumUp(ctx context.Context, a *attempt) error {
	d.enterTotals(a)
	err := a.events.Stream(ctx, nil)
	d.Report.Unseen, d.Report.Window.CheckedUntil = a.events.unseen, d.View.Grid.End
	d.Report.Trail, d.Report.Verdict = d.Trail.Steps, d.Report.Decide()
	return err
}

// enterTotals also lets go of the files that only the search and the log needed.
func (d *Session) enterTotals(a *attempt) {
	a.events.ToSearch.Close()
	a.events.log.Close()
	for _, side := range recon.BothSides {
		*d.Report.Totals.Of(side) = d.sideTotals(side, a)
	}
}

func (d *Session) sideTotals(side recon.Side, a *attempt) recon.Totals {
	t := d.Totals.Of(side).Totals()
	t.UniqueIDs, t.Duplicates, t.Conflicts = a.counts.uniqueIDs(side, a.events.onlyIn), *a.events.duplicates.Of(side), *a.events.conflicts.Of(side)
	t.Delay, t.WithoutOccurredAt = *d.Delays.Of(side), *d.nullTimes.Of(side)
	if t.Rows > 0 && len(t.ByEventType) == 0 && d.Rules.Mapped.Of(side).Has(recon.EventType) {
		d.Note("The %s has too many event types to list its rows by them.", side)
	}
	if t.Rows > 0 && len(t.ByStatusVersion) == 0 && d.Rules.Mapped.Of(side).Has(recon.StatusVersion) {
		d.Note("The %s has too many versions to list its rows by them.", side)
	}
	return t
}

func (d *Session) noteShippedKeys(shipped recon.Sides[uint64]) {
	for _, side := range recon.BothSides {
		if n := *shipped.Of(side); n > 0 && !d.Trail.Conns.For(side.Other()).Local() {
			d.Note("Hashes of %s of the %s's events were sent to the %s's server for the anti-join.", format.Count(n), side, side.Other())
		}
	}
}
