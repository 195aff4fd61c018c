package ladder

import (
	"context"

	"whrecon/internal/recon"
	"whrecon/internal/spool"
)

// attempt is the result of one pass down the ladder. Nothing in it is shown unless its ledger balances.
type attempt struct {
	counts distinctCounts
	events *EventList
	// narrowingSkipped says why rung 3 or 4 was skipped.
	narrowingSkipped skipReason
	// shipped counts the IDs that a side sent to the other's server.
	shipped recon.Sides[uint64]
	// unbalanced holds the hours whose totals the findings do not account for.
	unbalanced []recon.Hour
}

// locate runs the stages that lead from the hours that differ to classified events.
// The caller closes the attempt's events, after an error too.
func (d *Session) locate(ctx context.Context, hours narrowing) (a *attempt, err error) {
	a = &attempt{events: d.NewEventList()}
	candidates := &candidateKeys{sorter: spool.NewSorter()}
	defer candidates.sorter.Close()

	if a.counts, err = d.countDistinct(ctx, hours, candidates); err != nil {
		return a, err
	}
	if err := d.findStraddling(ctx, candidates); err != nil {
		return a, err
	}
	if err := d.sumUnkeyed(ctx, a.events); err != nil {
		return a, err
	}
	form, err := d.planJoin(ctx, hours, a.counts)
	if err != nil {
		return a, err
	}
	var narrowed narrowing
	if narrowed, a.narrowingSkipped, err = d.narrow(ctx, hours, form); err != nil {
		return a, err
	}
	join := &joiner{Session: d, form: form, candidates: candidates, ledger: a.events.ledger}
	if err := join.antiJoin(ctx, narrowed); err != nil {
		return a, err
	}
	a.shipped = join.shipped
	join.enterSuperseded()
	if err := a.events.lookUp(ctx, candidates); err != nil || len(a.events.placeholders) > 0 {
		return a, err
	}
	return a, d.balance(ctx, a, join)
}

// balance finds the hours that are off. It first repairs those in which only the join by ID missed an event.
func (d *Session) balance(ctx context.Context, a *attempt, join *joiner) error {
	if a.counts.changed {
		a.unbalanced = d.View.Grid.Hours()
		return nil
	}
	rejoined, err := join.rejoin(ctx)
	if err != nil {
		return err
	}
	if rejoined {
		a.events.reset()
		join.enterSuperseded()
		if err := a.events.lookUp(ctx, join.candidates); err != nil {
			return err
		}
	}
	_, a.unbalanced = a.events.ledger.Balance(d.Totals)
	return nil
}
