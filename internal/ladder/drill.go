package ladder

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/source"
	"whrecon/internal/trail"
)

const (
	maxAttempts = 5
	// pause, times the attempt, lets a load that is under way finish.
	pause = 300 * time.Millisecond
	// settlePause gives the sender's load time to catch up with the receiver's.
	settlePause = 2 * time.Second
	// MinMemory is where smaller slices stop helping.
	MinMemory = 4 << 20
)

// Session is the state that outlives one attempt at the ladder.
type Session struct {
	Request
	Plan   *planner.Plan
	Rules  *recon.Rules
	View   recon.View
	Trail  *trail.Trail
	Report *report.Report
	// Memory is what the work is sliced to fit.
	Memory uint64

	// grouping is set for the scheduled job, which needs the findings by hour and segment, and no report of them.
	grouping bool
	// shortReach is that of the view.
	shortReach *time.Duration
	// sharing keeps all that the parts of a SharedDrill need.
	sharing bool
	// booking also examines the events that have rows around the view, as a statement must. It needs sharing.
	booking bool

	// unkeyed has the keys of the placeholders that have been found.
	unkeyed []uint64
	// placeholderHours has where each placeholder was seen, if the session is sharing.
	placeholderHours map[string]map[valueHour]bool

	// mergeable marks a side whose cutoff is applied before FINAL.
	mergeable recon.Sides[bool]
	// quietRows counts the rows at the cutoff, for a side that is not likely to get more. It is 0 for any other.
	quietRows recon.Sides[uint64]

	nullTimes  recon.Sides[uint64]
	Delays     recon.Sides[*recon.Delay]
	breakdowns recon.Sides[recon.Roles]
	Totals     recon.Sides[recon.HourlyTotals]
	currencies recon.Sides[map[uint64]string]
	Counts     trail.HeldSteps
	// byValue is empty unless the plan is split.
	byValue recon.Sides[valueTotals]
}

// Drill reconciles one window. It returns a report only when the findings
// account for the totals.
func Drill(ctx context.Context, conns exec.Conns, req Request) (*report.Report, error) {
	d, err := drill(ctx, conns, req)
	if err != nil {
		return nil, err
	}
	return d.Report, nil
}

func drill(ctx context.Context, conns exec.Conns, req Request) (*Session, error) {
	plan, err := source.Inspect(ctx, conns, req.Pair)
	if err != nil {
		return nil, err
	}
	if err := plan.CheckFilters(req.Only); err != nil {
		return nil, err
	}
	d := NewSession(conns, plan, req)
	if err := d.MeasureWatermark(ctx); err != nil {
		return nil, err
	}
	_, err = d.run(ctx)
	return d, err
}

// NewSession starts a drill of an inspected pair. It runs no query.
func NewSession(conns exec.Conns, plan *planner.Plan, req Request) *Session {
	req.Pair.SplitBy = plan.SplitBy()
	return &Session{
		Request: req, Plan: plan, Rules: &plan.Rules, Report: newReport(plan, req),
		Trail:  &trail.Trail{Conns: conns, Progress: req.Progress, Attempt: 1},
		Memory: min(conns.Sender.Memory(), conns.Receiver.Memory()),
		Totals: recon.Sides[recon.HourlyTotals]{Sender: recon.HourlyTotals{}, Receiver: recon.HourlyTotals{}},
	}
}

// run completes the report, given its watermark, and returns the attempt that stood.
func (d *Session) run(ctx context.Context) (*attempt, error) {
	a, err := d.gather(ctx)
	if err != nil {
		return nil, err
	}
	defer a.events.Close()
	if d.grouping {
		return a, d.sumUp(ctx, a)
	}
	return a, d.completeReport(ctx, a, d)
}

// gather returns the attempt that stood, whose events must be closed.
func (d *Session) gather(ctx context.Context) (*attempt, error) {
	req, conns := d.Request, d.Trail.Conns
	d.View = recon.View{
		Grid: recon.NewGrid(req.Window, req.Pair.Zone).ClosedBy(d.Report.Watermark), Only: req.Only,
		Margin: req.Pair.Margin, MaxLateness: req.Pair.MaxLateness, ShortReach: d.shortReach, Watermark: d.Report.Watermark,
		Began: slices.MaxFunc([]time.Time{req.Now, conns.Sender.ServerTime(), conns.Receiver.ServerTime()}, time.Time.Compare),
	}
	if !d.View.Grid.Empty() {
		if err := d.prepare(ctx); err != nil {
			return nil, err
		}
	}
	var a *attempt
	// No finding has left yet, so a query that is cut off costs only a fresh start.
	err := conns.RetryInterrupted(ctx, func() (err error) {
		if a, err = d.collect(ctx); err != nil {
			d.Trail.Attempt++
		}
		return err
	})
	return a, err
}

// collect returns an attempt that knows all that there is to say of each event.
func (d *Session) collect(ctx context.Context) (*attempt, error) {
	a, err := d.runUntilBalanced(ctx)
	if err != nil {
		return nil, err
	}
	err = a.events.searchStored(ctx)
	if err == nil && !d.grouping {
		err = a.events.ReadLog(ctx)
	}
	if err != nil {
		a.events.Close()
		return nil, err
	}
	return a, nil
}

// runUntilBalanced runs the ladder until the ledger balances.
func (d *Session) runUntilBalanced(ctx context.Context) (*attempt, error) {
	if d.View.Grid.Empty() {
		return &attempt{events: d.NewEventList()}, nil
	}
	recount := d.View.Grid.Hours()
	for failures, waited, withoutCutoff := 0, false, false; ; d.Trail.Attempt++ {
		hours, err := d.compareTotals(ctx, recount)
		if err != nil {
			return nil, err
		}
		a, err := d.locate(ctx, hours)
		off := a.unbalanced
		if err == nil && len(a.events.placeholders) > 0 {
			a.events.Close()
			if err := d.treatAsUnkeyed(a.events.placeholders); err != nil {
				return nil, err
			}
			recount = d.View.Grid.Hours()
			continue
		}
		if err == nil && len(off) == 0 && (waited || !a.events.unsettled) {
			return a, nil
		}
		a.events.Close()
		wait := settlePause
		switch {
		case errors.Is(err, exec.ErrMemory) && d.Memory/4 >= MinMemory:
			d.Memory, recount = d.Memory/4, nil
			continue
		case err != nil:
			return nil, err
		case len(off) == 0:
			waited, recount = true, nil
		case failures > 0 && d.cutsBeforeFinal() && !withoutCutoff:
			// Merges keep taking the rows from before the cutoff. Without the cutoffs they do no harm, nor do updates that leave the money alone.
			d.setFinalCutoff(false)
			withoutCutoff, recount = true, d.View.Grid.Hours()
			continue
		default:
			failures++
			if failures == maxAttempts {
				return nil, d.unbalanced(off)
			}
			recount, wait = off, pause*time.Duration(failures)
			if d.cutsBeforeFinal() {
				d.setFinalCutoff(true)
				withoutCutoff, recount = false, d.View.Grid.Hours()
			}
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(wait):
		}
		if err := d.Trail.Conns.Refresh(ctx); err != nil {
			return nil, err
		}
	}
}

func (d *Session) unbalanced(off []recon.Hour) error {
	advice := "run again later, and check that the tables' SQL gives the same rows each time"
	for _, side := range recon.BothSides {
		if !d.Rules.Mapped.Of(side).Has(recon.RecordedAt) {
			advice = fmt.Sprintf("map %s.columns.recorded_at so that new rows can be left out, or run again later", side)
		}
	}
	return fmt.Errorf("could not check: the ledger did not balance in %d attempts, last in %d of the hours from %s on, "+
		"because their rows kept changing between queries; %s", maxAttempts, len(off), d.View.Grid.StartOf(off[0]).Format(time.RFC3339), advice)
}

func newReport(plan *planner.Plan, req Request) *report.Report {
	return &report.Report{
		Format: report.Format, Pair: req.Pair.Name, Now: req.Now.UTC(), Only: append([]recon.Filter{}, req.Only...),
		Window:  report.CheckedWindow{Window: req.Window, Timezone: req.Pair.Zone.String()},
		Compare: plan.Rules.Mode, Compared: plan.Rules.Compared, NotCompared: plan.NotCompared, Exponents: req.Pair.Exponents(),
		UncomparedColumns: plan.UncomparedColumns(), CustomMoney: plan.Rules.CustomMoney, Tolerance: plan.Rules.Tolerance,
		Sources: recon.Sides[recon.Source]{Sender: plan.Source(recon.Sender), Receiver: plan.Source(recon.Receiver)},
		Causes:  []report.Cause{}, StatusTable: []report.StatusCell{}, HeatMap: []report.HeatRow{},
		Warnings: append([]string{}, plan.Warnings...), Notes: append([]string{}, plan.Notes...),
	}
}
