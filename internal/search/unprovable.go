package search

import (
	"context"
	"math"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/trail"
)

// everyTime is all that a DateTime can hold, but for the 0 that stands for none.
var everyTime = recon.Window{Start: time.Unix(1, 0).UTC(), End: time.Unix(math.MaxUint32, 0).UTC()}

// Retention says which events could have arrived at the receiver and left no row that this user can read.
type Retention struct {
	TTLs   []TTLReach
	Masked []MaskedRows
}

// TTLReach says that a rule reaches the events before Until, which is zero if it reaches none.
type TTLReach struct {
	Rule  planner.TTL
	Until time.Time
}

// MaskedRows has the times of the events whose rows may be among a table's masked ones.
type MaskedRows struct {
	Table planner.TableName
	Spans []recon.Window
}

// InspectRetention finds what the receiver's table cannot prove at present. progress may be nil.
func InspectRetention(ctx context.Context, conns exec.Conns, plan *planner.Plan, progress func(trail.Progress)) (Retention, error) {
	return (&retention{trail: &trail.Trail{Conns: conns, Progress: progress}, plan: plan, side: recon.Receiver}).inspect(ctx)
}

// UnprovableSpans finds the times for which the receiver's table cannot prove that an event never arrived.
// It goes by the server's clock, so it must run after the search that found nothing.
func UnprovableSpans(ctx context.Context, t *trail.Trail, plan *planner.Plan) (spans []recon.UnprovableSpan, err error) {
	found, err := (&retention{trail: t, plan: plan, side: recon.Receiver}).inspect(ctx)
	var until time.Time
	for _, ttl := range found.TTLs {
		until = recon.Latest(until, ttl.Until)
	}
	if !until.IsZero() {
		spans = append(spans, recon.UnprovableSpan{Window: recon.Window{End: until}, Reason: recon.ReasonTTL})
	}
	for _, masked := range found.Masked {
		for _, span := range masked.Spans {
			spans = append(spans, recon.UnprovableSpan{Window: span, Reason: recon.ReasonDeleted})
		}
	}
	return spans, err
}

// LacksEarlierRows reports whether the receiver is a file that dates events before the sender does, as by their
// clicks. An export of some days then leaves out events of those days, and nothing in it shows how many.
func LacksEarlierRows(ctx context.Context, t *trail.Trail, plan *planner.Plan) (bool, error) {
	if plan.Source(recon.Receiver).Engine != recon.FileEngine {
		return false, nil
	}
	by, err := (&retention{trail: t, plan: plan, side: recon.Receiver}).backdated(ctx)
	return by > recon.ClockSlack, err
}

// retention is one inspection of a side. Only its TTLs can be those of the sender.
type retention struct {
	trail *trail.Trail
	plan  *planner.Plan
	side  recon.Side
	// backdating is kept once it has been measured.
	backdating *time.Duration
}

func (r *retention) inspect(ctx context.Context) (found Retention, err error) {
	if !r.plan.CanRead(recon.Receiver) {
		return found, nil
	}
	for _, rule := range r.plan.TTLs(r.side) {
		until, err := r.reach(ctx, rule)
		if err != nil {
			return found, err
		}
		found.TTLs = append(found.TTLs, TTLReach{rule, until})
	}
	for _, masks := range r.plan.UnreadMasks() {
		spans, err := r.maskedEvents(ctx, masks)
		if err != nil {
			return found, err
		}
		if len(spans) > 0 {
			found.Masked = append(found.Masked, MaskedRows{masks.Table(), spans})
		}
	}
	return found, nil
}

// samples are the spans in which to measure how rows are dated, the best first. Old rows would mislead,
// as a TTL has taken those with the earliest dates; five weeks hold every day of a month.
func (r *retention) samples() []recon.Window {
	now := r.trail.Conns.For(r.side).ServerTime().Add(time.Second)
	return []recon.Window{{Start: now.AddDate(0, 0, -35), End: now}, {Start: everyTime.Start, End: now}}
}
