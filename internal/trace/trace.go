// Package trace builds the timeline of one event from both sides and the delivery log.
package trace

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/source"
	"whrecon/internal/trail"
)

// tracedEvents is the most events that a trace shows of those that the ID
// names, and again of their twins.
const tracedEvents = 20

// Request is one trace of one pair.
type Request struct {
	Pair config.Pair
	// ID is an event ID or, failing that, a click ID.
	ID string
	// Window bounds the search; the zero value is all time.
	Window   recon.Window
	Now      time.Time
	Progress func(trail.Progress)
}

type tracer struct {
	Request
	plan   *planner.Plan
	trail  *trail.Trail
	result *report.Trace
	// span is what is searched; a zero one is all time.
	span recon.Window
}

func (t *tracer) reach() time.Duration { return max(t.Pair.Margin, t.Pair.MaxLateness) }

// events holds what has been read, by ID.
type events map[string]*report.Traced

func (e events) of(id string) *report.Traced {
	if e[id] == nil {
		e[id] = &report.Traced{Event: recon.Event{ID: id}}
	}
	return e[id]
}

func (e events) oldestFirst() []*report.Traced {
	began, recorded := map[string]time.Time{}, map[string]time.Time{}
	for id, event := range e {
		began[id], recorded[id] = event.Began(), event.FirstRecorded()
	}
	// Copies of an event keep its occurred_at, and differ in when they were recorded.
	return slices.SortedFunc(maps.Values(e), func(a, b *report.Traced) int {
		return cmp.Or(began[a.ID].Compare(began[b.ID]), recorded[a.ID].Compare(recorded[b.ID]), cmp.Compare(a.ID, b.ID))
	})
}

// Trace builds the timeline of each event that an ID leads to.
func Trace(ctx context.Context, conns exec.Conns, req Request) (*report.Trace, error) {
	plan, err := source.Inspect(ctx, conns, req.Pair)
	if err != nil {
		return nil, err
	}
	t := &tracer{Request: req, plan: plan, trail: &trail.Trail{Conns: conns, Progress: req.Progress, Attempt: 1}, result: &report.Trace{
		Format: report.TraceFormat, Pair: req.Pair.Name, Timezone: req.Pair.Zone.String(), ID: req.ID,
		Events: []report.Timeline{}, Exponents: req.Pair.Exponents(), Warnings: append([]string{}, plan.Warnings...), Custom: req.Pair.CustomRoles,
	}}
	if !req.Window.Empty() {
		t.span = req.Window.Widen(t.reach(), t.reach())
	}
	named, err := t.find(ctx)
	if err != nil {
		return nil, err
	}
	twins, err := t.family(ctx, named)
	if err != nil {
		return nil, err
	}
	shown := slices.Concat(named, t.atMost(twins))
	for _, side := range recon.BothSides {
		by := recon.Roles{recon.EventID}
		if t.result.MatchedBy != recon.EventID {
			by = plan.Rules.Mapped.Of(side).Among(recon.EventID, recon.ClickID)
		}
		t.searched(side, plan.Source(side).Table, by, t.span)
	}
	if shown, err = t.withAttempts(ctx, shown); err != nil {
		return nil, err
	}
	builder := TimelineBuilder{
		Rules: &plan.Rules, Logged: plan.LogTable() != "",
		Incomplete: t.result.Incomplete, Now: req.Now, Recent: req.Now.Add(-req.Pair.Watermark.Min),
	}
	for _, event := range shown {
		t.result.Events = append(t.result.Events, builder.Build(event))
	}
	t.result.Trail = t.trail.Preparation
	return t.result, nil
}

func (t *tracer) searched(source recon.Side, table string, by recon.Roles, span recon.Window) {
	t.result.Searched = append(t.result.Searched, report.Search{Source: source, Table: table, By: by, Start: span.Start.UTC(), End: span.End.UTC()})
}

func (t *tracer) atMost(found []*report.Traced) []*report.Traced {
	t.result.OmittedEvents += max(0, len(found)-tracedEvents)
	return found[:min(len(found), tracedEvents)]
}
