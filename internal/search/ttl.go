package search

import (
	"context"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/source"
	"whrecon/internal/trail"
)

// Expired returns the time before which a TTL of a side's table is due, by its server's clock, or zero.
// A rule whose reach cannot be told explains nothing, and is left out.
func Expired(ctx context.Context, t *trail.Trail, plan *planner.Plan, side recon.Side) (expired time.Time, err error) {
	r := &retention{trail: t, plan: plan, side: side}
	for _, rule := range plan.TTLs(side) {
		until, err := r.reach(ctx, rule)
		if err != nil {
			return time.Time{}, err
		}
		if !until.Equal(everyTime.End) {
			expired = recon.Latest(expired, until)
		}
	}
	return expired, nil
}

// reach returns the time before which an event's row would be due by a rule, or zero.
// Where that cannot be told, it is every event.
func (r *retention) reach(ctx context.Context, rule planner.TTL) (until time.Time, err error) {
	leads := make([]time.Duration, len(rule.Inputs))
	for i, input := range rule.Inputs {
		var known bool
		leads[i], known, err = r.lead(ctx, rule, input)
		if !known {
			return everyTime.End, err
		}
	}
	// First in long steps, then by the second. A TTL so long that it overflows is due at once,
	// here as in a merge, so the last time that is due counts and not the first that is not.
	const long = 1 << 16 * time.Second
	span := recon.Window{Start: everyTime.Start, End: r.trail.Conns.For(r.side).ServerTime().Add(2 * long)}
	for _, step := range []time.Duration{long, time.Second} {
		last, err := exec.One(ctx, r.trail, rule.Due(span, step, leads))
		if err != nil {
			return everyTime.End, source.UnlessRefused(err)
		}
		if last == 0 {
			return time.Time{}, nil
		}
		span.Start = time.Unix(int64(last), 0).UTC()
		span.End = span.Start.Add(step)
	}
	return span.End, nil
}

// lead returns how long before the sender's time of an event its row can have an input.
func (r *retention) lead(ctx context.Context, rule planner.TTL, input planner.TTLInput) (lead time.Duration, known bool, err error) {
	if input.AtArrival {
		return 0, true, nil
	}
	backdated, err := r.backdated(ctx)
	if input.AtEvent || err != nil {
		return backdated, err == nil, err
	}
	for _, span := range r.samples() {
		var found planner.Lead
		found, err = exec.One(ctx, r.trail, rule.Lead(input, span))
		if err != nil {
			break
		}
		if found.Seen {
			lead = found.Longest
			if rule.AddsTime() && !input.Opaque() {
				// The rows that are left may all be late ones.
				lead = max(lead, 0)
			}
			return backdated + lead, true, nil
		}
	}
	err = source.UnlessRefused(err)
	return r.plan.MaxLateness(), err == nil && !input.Opaque(), err
}
