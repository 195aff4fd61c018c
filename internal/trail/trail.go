// Package trail runs queries and records each one, with its cost, as a step of the report.
package trail

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"whrecon/internal/exec"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// Trail runs queries, and records each as a step of the report.
type Trail struct {
	Conns    exec.Conns
	Progress func(Progress)
	rowsRead atomic.Uint64
	Attempt  int

	mu          sync.Mutex
	Preparation []report.Step
	Steps       []report.Step
}

// RungOf gives each task its rung. A task that is not here is preparation.
var RungOf = map[recon.Task]recon.Rung{
	recon.TaskTotals: recon.RungWindow, recon.TaskRepeats: recon.RungWindow, recon.TaskUnkeyed: recon.RungWindow,
	recon.TaskHours: recon.RungHours, recon.TaskCells: recon.RungCells, recon.TaskSources: recon.RungSources,
	recon.TaskAntiJoin: recon.RungIDs, recon.TaskLookUp: recon.RungIDs, recon.TaskTwins: recon.RungIDs,
	recon.TaskPrefilter: recon.RungIDs, recon.TaskPack: recon.RungIDs, recon.TaskSuperseded: recon.RungIDs,
	recon.TaskAttempts: recon.RungLog, recon.TaskCoverage: recon.RungLog,
}

// Outcome is what a step showed.
type Outcome struct {
	Examined, Differing uint64
	Segments            []recon.SegmentDiff
	Note                string
}

// Run records a query that has no outcome to show, if it succeeds.
func (t *Trail) Run(ctx context.Context, r exec.Request) (exec.Cost, error) {
	return t.OnSuccess(&Outcome{}).Run(ctx, r)
}

// OnSuccess records a query if it succeeds. It reads o when the query has ended, so a visitor of the rows can fill it in.
func (t *Trail) OnSuccess(o *Outcome) exec.Runner {
	return t.runner(func(step report.Step, err error) {
		if err == nil {
			t.Record(step, *o)
		}
	})
}

// Always is OnSuccess, but records a query that fails too.
func (t *Trail) Always(o *Outcome) exec.Runner {
	return t.runner(func(step report.Step, _ error) { t.Record(step, *o) })
}

// HeldSteps has a step for each side, whose outcome is known only once the sides have been compared.
type HeldSteps = recon.Sides[*report.Step]

// Hold keeps a query's step under its side, until Release records it.
func (t *Trail) Hold(held *HeldSteps) exec.Runner {
	return t.runner(func(step report.Step, _ error) { *held.Of(step.Side) = &step })
}

// Release records the held steps, the sender's first.
func (t *Trail) Release(held HeldSteps, o Outcome) {
	for _, side := range recon.BothSides {
		if step := *held.Of(side); step != nil {
			t.Record(*step, o)
		}
	}
}

// runner reports a query's progress, and hands its step to done.
func (t *Trail) runner(done func(report.Step, error)) exec.RunnerFunc {
	return func(ctx context.Context, r exec.Request) (exec.Cost, error) {
		if t.Progress != nil {
			task := r.Task
			r.Meter = func(rows uint64) { t.Progress(Progress{RungOf[task], task, t.rowsRead.Add(rows)}) }
			r.Meter(0)
		}
		cost, err := t.Conns.Run(ctx, r)
		sql, abridged := r.Pasteable()
		done(report.Step{
			Task: r.Task, Side: r.Side, QueryID: cost.QueryID, SQL: sql, Abridged: abridged, RowsRead: cost.RowsRead, Seconds: cost.Elapsed.Seconds(),
			RowsCopied: cost.RowsCopied,
		}, err)
		return cost, err
	}
}

// Record adds a step, with what it showed.
func (t *Trail) Record(step report.Step, o Outcome) {
	t.mu.Lock()
	defer t.mu.Unlock()
	step.Rung, step.Attempt = RungOf[step.Task], t.Attempt
	step.Examined, step.Differing, step.Note = o.Examined, o.Differing, o.Note
	step.Segments = append([]recon.SegmentDiff{}, o.Segments...)
	if step.Rung == recon.NoRung {
		t.Preparation = append(t.Preparation, step)
	} else {
		t.Steps = append(t.Steps, step)
	}
}

// OnBoth runs work for the two sides at once, and stops one when the other fails.
func OnBoth(ctx context.Context, work func(context.Context, recon.Side) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, side := range recon.BothSides {
		group.Go(func() error { return Recovered(func() error { return work(ctx, side) }) })
	}
	return group.Wait()
}

// Recovered runs work, and turns a panic into an error. On a goroutine out of main's
// reach, a panic would end with an exit code that means something else.
func Recovered(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
		}
	}()
	return work()
}

// Progress is a drill's present activity.
type Progress struct {
	Rung recon.Rung
	Task recon.Task
	// RowsRead counts over the whole drill so far.
	RowsRead uint64
}
