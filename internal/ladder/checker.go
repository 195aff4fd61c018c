package ladder

import (
	"context"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/source"
	"whrecon/internal/trail"
)

// Checker is a pair that was inspected once, for all the questions of one scheduled run.
type Checker struct {
	conns exec.Conns
	plan  *planner.Plan
	// byValue is the plan for the drills that serve all values. It is plan itself unless the pair is split.
	byValue *planner.Plan
	pair    config.Pair
	now     time.Time

	floor     time.Time
	watermark time.Time
	basis     recon.WatermarkBasis

	// Each is nil until it has been measured.
	outstanding        *recon.Outstanding
	outstandingByValue map[string]recon.Outstanding
	coverage           *recon.Sides[Coverage]
}

// NewChecker inspects the pair. Its watermark is never before floor: one that
// moved back would turn known losses into rows in flight.
func NewChecker(ctx context.Context, conns exec.Conns, pair config.Pair, now, floor time.Time) (*Checker, error) {
	plan, err := source.Inspect(ctx, conns, pair)
	if err != nil {
		return nil, err
	}
	byValue := plan
	pair.SplitBy = plan.SplitBy()
	if pair.SplitBy != "" {
		if byValue, err = plan.ByValue(); err != nil {
			return nil, err
		}
	}
	return &Checker{conns: conns, plan: plan, byValue: byValue, pair: pair, now: now, floor: floor}, nil
}

// SplitBy is the dimension whose values are checked one by one, if any.
func (w *Checker) SplitBy() recon.Role { return w.pair.SplitBy }

// Warnings name what may make any answer about the pair mislead.
func (w *Checker) Warnings() []string { return w.plan.Warnings }

func (w *Checker) newDrill(window recon.Window) *Session {
	return NewSession(w.conns, w.plan, Request{Pair: w.pair, Window: window, Now: w.now})
}

func (w *Checker) newDrillByValue(window recon.Window) *Session {
	return NewSession(w.conns, w.byValue, Request{Pair: w.pair, Window: window, Now: w.now})
}

// Watermark is measured on the first call, so that a run with nothing to drill need not pay for it.
func (w *Checker) Watermark(ctx context.Context) (time.Time, error) {
	if w.watermark.IsZero() {
		d := w.newDrill(recon.Window{})
		if err := d.MeasureWatermark(ctx); err != nil {
			return time.Time{}, err
		}
		covered, err := w.coveredUntil(ctx, d.knownUntil())
		if err != nil {
			return time.Time{}, err
		}
		w.watermark, w.basis = recon.Latest(w.floor, recon.Earliest(d.Report.Watermark, covered)), d.Report.WatermarkBasis
	}
	return w.watermark, nil
}

// Checksums gives the rows and fingerprints of each hour that has any, in one pass a side.
func (w *Checker) Checksums(ctx context.Context, window recon.Window) (map[time.Time]recon.Sides[recon.Checksum], error) {
	view := recon.View{Grid: recon.NewGrid(window, w.pair.Zone)}
	var sides recon.Sides[map[recon.Segment]recon.Checksum]
	err := trail.OnBoth(ctx, func(ctx context.Context, side recon.Side) (err error) {
		query := w.plan.Segments(side, recon.TaskHours, planner.Scope{View: &view}, nil, uint64(len(view.Grid.Hours())))
		*sides.Of(side), err = exec.Map(ctx, w.conns, query)
		return err
	})
	hours := map[time.Time]recon.Sides[recon.Checksum]{}
	for _, hour := range recon.CompareSegments(sides) {
		hours[view.Grid.StartOf(hour.Hour)] = hour.Checksums
	}
	return hours, err
}

// Drill is the package's Drill, at the checker's watermark.
func (w *Checker) Drill(ctx context.Context, window recon.Window, findings func(*recon.Finding) error) (*report.Report, error) {
	d := w.newDrill(window)
	d.Findings = findings
	events, err := w.run(ctx, d)
	if err != nil {
		return nil, err
	}
	return events.Report, nil
}

func (w *Checker) setWatermark(ctx context.Context, d *Session) error {
	watermark, err := w.Watermark(ctx)
	d.Report.Watermark, d.Report.WatermarkBasis = watermark, w.basis
	return err
}

func (w *Checker) run(ctx context.Context, d *Session) (*EventList, error) {
	if err := w.setWatermark(ctx, d); err != nil {
		return nil, err
	}
	a, err := d.run(ctx)
	if err != nil {
		return nil, err
	}
	return a.events, nil
}

// Checked is a drill by the hour.
type Checked struct {
	Report *report.Report
	Hours  []report.CheckedHour
	Links  map[Link]bool
	// Counted lists the segments whose events are in the hours' Traffic.
	Counted []report.Segment
	// Values has each value with a row or a finding, and is nil unless the pair is split.
	// The pair's own hours then have no Traffic.
	Values map[string]ValueHours
}

// Link is two hours, by their starts, that hold rows of one classified event. A
// change Inside the window can settle a finding Outside it.
type Link struct{ Inside, Outside time.Time }

// Check drills a window that begins on the hour. It counts the traffic of the
// watched segments, and of those with the most findings. A split pair has them by value.
func (w *Checker) Check(ctx context.Context, window recon.Window, watched []report.Segment, watchedByValue map[string][]report.Segment) (Checked, error) {
	d := w.newDrillByValue(window)
	d.grouping = true
	events, err := w.run(ctx, d)
	if err != nil {
		return Checked{}, err
	}
	checked := Checked{Report: d.Report, Hours: events.summary.Checked(), Links: events.links}
	for hour, groups := range events.groups.byHour() {
		checked.Hours[hour].Groups = groups
	}
	if events.byOwner != nil {
		checked.Values, err = events.checkValues(ctx, checked.Hours, watchedByValue)
	} else {
		checked.Counted = events.groups.toCount(watched, maxWorstSegments)
		err = d.countEvents(ctx, checked.Counted, checked.Hours)
	}
	if err != nil {
		return Checked{}, err
	}
	return checked, nil
}
