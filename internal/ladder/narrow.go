package ladder

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/trail"
)

const (
	// maxSegments is the most that Go compares on one rung, for each side.
	maxSegments = 50_000
	// segmentBytes is what a group costs the server.
	segmentBytes = 256
	// trialShare divides largeRows into the rows of a trial, which shows what suits the rest of a window.
	trialShare = 8
)

// narrowing is the segments that still differ, in order, and the dimensions that define them.
type narrowing struct {
	dimensions recon.Roles
	segments   []recon.Compared
}

func (n narrowing) rows() uint64 { return n.sum(recon.Compared.Rows) }

func (n narrowing) sum(weight func(recon.Compared) uint64) (total uint64) {
	for _, segment := range n.segments {
		total += weight(segment)
	}
	return total
}

func (n narrowing) without(unwanted func(recon.Compared) bool) narrowing {
	return narrowing{n.dimensions, slices.DeleteFunc(slices.Clone(n.segments), unwanted)}
}

func (n narrowing) scope(view *recon.View) planner.Scope {
	scope := planner.Scope{View: view, Dimensions: n.dimensions}
	for _, c := range n.segments {
		scope.Hours, scope.Segments = append(scope.Hours, c.Hour), append(scope.Segments, c.Segment)
	}
	scope.Hours = slices.Compact(scope.Hours)
	return scope
}

func (n narrowing) cut(rows uint64) (front, rest narrowing) {
	return n.cutBy(rows, recon.Compared.Rows)
}

// cutBy takes whole hours from the front for as long as their weight stays within a limit, and at least one.
func (n narrowing) cutBy(limit uint64, weight func(recon.Compared) uint64) (front, rest narrowing) {
	end, taken := 0, uint64(0)
	for i, segment := range n.segments {
		taken += weight(segment)
		if taken > limit && end > 0 {
			break
		}
		if i+1 == len(n.segments) || n.segments[i+1].Hour != segment.Hour {
			end = i + 1
		}
	}
	return narrowing{n.dimensions, n.segments[:end]}, narrowing{n.dimensions, n.segments[end:]}
}

func (n narrowing) outcome(grid recon.Grid, examined int) trail.Outcome {
	o := trail.Outcome{Examined: uint64(examined), Differing: uint64(len(n.segments))}
	for _, segment := range n.segments[:min(len(n.segments), report.SegmentsPerStep)] {
		o.Segments = append(o.Segments, segment.Describe(grid, n.dimensions))
	}
	return o
}

// skipReason says why a rung was known to be useless without a trial. It is empty if none was.
type skipReason string

const (
	skipUnordered skipReason = "a query for one hour reads many other rows, as on a table that is not ordered by time"
	skipOneSided  skipReason = "most of the rows that are left are in segments that are empty on the other side"
)

// mostlyOneSided reports whether no rung could set half of the rows aside, as in an outage.
func (n narrowing) mostlyOneSided() bool {
	shared := n.without(func(c recon.Compared) bool { return c.Checksums.Sender.Rows == 0 || c.Checksums.Receiver.Rows == 0 })
	return shared.rows()*2 < n.rows()
}

// narrow is rungs 3 and 4, for as long as they save work.
func (d *Session) narrow(ctx context.Context, n narrowing, join joinPlan) (narrowing, skipReason, error) {
	// Neither a statement nor the job shows segments, and on one server a rung reads as much as the anti-join that it would spare.
	if d.booking || d.grouping && !d.Trail.Conns.CrossServer() {
		return n, "", nil
	}
	for _, task := range []recon.Task{recon.TaskCells, recon.TaskSources} {
		added := d.Plan.Dimensions(trail.RungOf[task])
		if len(added) == 0 || len(n.segments) == 0 {
			continue
		}
		if join.skipsNarrowing(n) {
			return n, skipUnordered, nil
		}
		if n.rows() > d.largeRows()/trialShare && n.mostlyOneSided() {
			return n, skipOneSided, nil
		}
		dimensions := slices.Concat(n.dimensions, added)
		if pays, err := d.worthNarrowing(ctx, task, n, dimensions); err != nil || !pays {
			return n, "", err
		}
		r, err := d.runRung(ctx, task, n.scope(&d.View), dimensions)
		if err != nil {
			return n, "", err
		}
		d.Trail.Release(r.steps, r.outcome)
		if r.gaveUp {
			return n, "", nil
		}
		n = r.differing
	}
	return n, "", nil
}

// worthNarrowing tries an expensive rung on the first hours, and tells whether it would set
// enough rows aside, in few enough segments, to be worth a pass over the rest.
func (d *Session) worthNarrowing(ctx context.Context, task recon.Task, n narrowing, dimensions recon.Roles) (bool, error) {
	affordable := d.Memory / segmentBytes
	if n.rows() <= min(d.largeRows(), affordable) {
		return true, nil
	}
	front, rest := n.cut(min(d.largeRows(), affordable) / trialShare)
	if len(rest.segments) == 0 && n.rows() <= affordable {
		return true, nil
	}
	scope := front.scope(&d.View)
	scope.Slice = planner.Slices(front.rows(), affordable)[0]
	r, err := d.runRung(ctx, task, scope, dimensions)
	if err != nil {
		return false, err
	}
	switch expected := r.outcome.Examined * n.rows() / max(1, r.rows); {
	case r.gaveUp:
	case expected > maxSegments:
		r.outcome.Note = fmt.Sprintf("stopped narrowing: a test on the first hours suggests about %d segments", expected)
	case r.differing.rows()*2 > r.rows:
		r.outcome.Note = "stopped narrowing: in a test on the first hours, most rows were in differing segments"
	default:
		d.Trail.Release(r.steps, trail.Outcome{Note: "a test on the first hours"})
		return true, nil
	}
	d.Trail.Release(r.steps, r.outcome)
	return false, nil
}

// rung is the result of one query on each side.
type rung struct {
	steps     trail.HeldSteps
	differing narrowing
	rows      uint64
	outcome   trail.Outcome
	gaveUp    bool
}

func (d *Session) runRung(ctx context.Context, task recon.Task, scope planner.Scope, dimensions recon.Roles) (rung, error) {
	var r rung
	var checksums recon.Sides[map[recon.Segment]recon.Checksum]
	err := trail.OnBoth(ctx, func(ctx context.Context, side recon.Side) (err error) {
		*checksums.Of(side), err = exec.Map(ctx, d.Trail.Hold(&r.steps), d.Plan.Segments(side, task, scope, dimensions, maxSegments))
		return err
	})
	if errors.Is(err, exec.ErrMemory) || err == nil && max(len(checksums.Sender), len(checksums.Receiver)) > maxSegments {
		r.gaveUp, r.outcome.Note = true, "stopped narrowing: there are too many segments"
		return r, nil
	}
	all := narrowing{dimensions, recon.CompareSegments(checksums)}
	r.rows, r.differing = all.rows(), narrowing{dimensions, recon.Differing(all.segments)}
	r.outcome = r.differing.outcome(d.View.Grid, len(all.segments))
	return r, err
}
