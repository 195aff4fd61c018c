package ladder

import (
	"context"
	"fmt"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/output/format"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/source"
)

// Statement counts a window's events once each, at their current state, and leads from the sender's sums to the receiver's.
// It returns only if every line balances. disputes may be nil; it is called after that check, by value and then by time.
func Statement(ctx context.Context, conns exec.Conns, req Request, disputes func(*report.Dispute) error) (*report.Statement, error) {
	plan, err := source.Inspect(ctx, conns, req.Pair)
	if err != nil {
		return nil, err
	}
	if err := plan.CheckFilters(req.Only); err != nil {
		return nil, err
	}
	if err := plan.CheckStatement(); err != nil {
		return nil, err
	}
	for try := 1; ; try++ {
		statement, off, err := tryStatement(ctx, conns, plan, req, disputes)
		if err != nil || off == nil {
			return statement, err
		}
		if try == maxAttempts {
			return nil, fmt.Errorf("could not check: the statement did not balance in %d attempts, last for value %q, currency %q and status %q, "+
				"because rows kept changing between queries; run again later, and check that the tables' SQL gives the same rows each time",
				maxAttempts, off.Value, off.Currency, off.Status)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause * time.Duration(try)):
		}
	}
}

// tryStatement returns a statement, or else a line that does not balance.
func tryStatement(ctx context.Context, conns exec.Conns, plan *planner.Plan, req Request, disputes func(*report.Dispute) error) (*report.Statement, *report.LineKey, error) {
	d := NewSession(conns, plan, req)
	d.sharing, d.booking, d.placeholderHours = true, true, map[string]map[valueHour]bool{}
	if err := d.MeasureWatermark(ctx); err != nil {
		return nil, nil, err
	}
	a, err := d.gather(ctx)
	if err != nil {
		return nil, nil, err
	}
	defer a.events.Close()
	b := newBooks(a, disputes != nil)
	defer b.close()
	if err := b.enterExamined(ctx); err != nil {
		return nil, nil, err
	}
	if err := b.enterSums(ctx); err != nil {
		return nil, nil, err
	}
	if off := b.lines.unbalanced(); off != nil {
		return nil, off, nil
	}
	if err := d.CountUnmapped(ctx); err != nil {
		return nil, nil, err
	}
	if disputes != nil {
		if err := b.disputes.each(ctx, disputes); err != nil {
			return nil, nil, err
		}
	}
	d.noteShippedKeys(a.shipped)
	return b.statement(), nil, nil
}

func (b *books) statement() *report.Statement {
	r, lines := b.Report, b.lines.sorted()
	r.Window.CheckedUntil = b.View.Grid.End
	b.explain()
	open := r.Window.CheckedUntil.Before(r.Window.End) || b.inFlight > 0
	return &report.Statement{
		Format: report.StatementFormat, Pair: r.Pair, Verdict: report.Decide(b.disputed+b.unbridged, open, uint64(len(lines))),
		Now: r.Now, Window: r.Window, Only: r.Only, SplitBy: b.Pair.SplitBy, Exponents: r.Exponents,
		Lines: lines, Warnings: r.Warnings, Notes: r.Notes,
	}
}

// explain adds what the lines cannot show.
func (b *books) explain() {
	if b.unbridged > 0 {
		b.Warn("Events that differ in a way that changes no sum, such as in a dimension or an earlier version: %s. A drill lists them.", format.Count(b.unbridged))
	}
	if b.severalPayments > 0 {
		b.Warn("IDs that the sender has with one status at several times: %s. Each counts once. If they are separate payments, add a part to the key.",
			format.Count(b.severalPayments))
	}
	if !b.Rules.Compared.Has(recon.Status) {
		b.Warn("Statuses are not compared, so a line has events of every status.")
	}
	if !b.Rules.Compared.Has(recon.AmountMinor) {
		b.Warn("Neither side has an amount, so only events are counted.")
	}
	if file := b.Pair.Sides.Receiver.File; file != nil && b.lines.has(report.BridgeMissing) {
		b.Warn("Missing means not in %s. An event that the receiver has in another month, or got after the file was made, looks the same.", file.Label)
	}
}
