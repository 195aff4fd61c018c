package trace

import (
	"context"
	"maps"
	"slices"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/search"
	"whrecon/internal/trail"
)

// receiverFirst is the order of reading: whatever the receiver shows, the sender had sent by then.
var receiverFirst = []recon.Side{recon.Receiver, recon.Sender}

// find returns the events that the ID names, with all their rows.
func (t *tracer) find(ctx context.Context) ([]*report.Traced, error) {
	found, by := events{}, recon.EventID
	for _, side := range receiverFirst {
		if err := t.read(ctx, t.plan.TraceIDs(side, t.span, planner.Spellings(t.ID)), found); err != nil {
			return nil, err
		}
	}
	if len(found) == 0 {
		by = recon.ClickID
	}
	for _, side := range receiverFirst {
		if by == recon.ClickID && t.plan.Rules.Mapped.Of(side).Has(by) {
			if err := t.read(ctx, t.plan.TraceClick(side, t.span, t.ID), found); err != nil {
				return nil, err
			}
		}
	}
	if len(found) == 0 {
		return nil, nil
	}
	t.result.MatchedBy = by
	named := t.atMost(found.oldestFirst())
	// Not every row of an event need have its click ID.
	for i := 0; by == recon.ClickID && i < len(receiverFirst); i++ {
		if err := t.complete(ctx, receiverFirst[i], named); err != nil {
			return nil, err
		}
	}
	return named, nil
}

// family returns the twins of the named events, and theirs: an original may have other copies.
func (t *tracer) family(ctx context.Context, named []*report.Traced) (all []*report.Traced, err error) {
	known := events{}
	for _, event := range named {
		known[event.ID] = event
	}
	// The last round only asks about the events that the one before it found.
	for round, fresh := 0, named; len(fresh) > 0; round++ {
		if err := t.searchStored(ctx, fresh); err != nil || round == 2 {
			return all, err
		}
		if fresh, err = t.readTwins(ctx, fresh, known); err != nil {
			return nil, err
		}
		all = append(all, fresh...)
	}
	return all, nil
}

// searchStored gives some events what a drill's search finds of them.
func (t *tracer) searchStored(ctx context.Context, some []*report.Traced) error {
	var wanted []search.Target
	var of []*report.Traced
	for _, event := range some {
		s := search.NewTarget(&t.plan.Rules, event.ID, event.Rows.Sender)
		s.Shown = len(event.Rows.Receiver) > 0
		if len(s.Rows) == 0 {
			s = search.NewTarget(&t.plan.Rules, event.ID, event.Rows.Receiver)
			s.Extra = true
		}
		if event.ID != "" && len(s.Rows) > 0 && !event.IsPlaceholder() {
			wanted, of = append(wanted, s), append(of, event)
		}
	}
	conns := t.trail.Conns
	searcher := &search.Searcher{
		Plan: t.plan, Trail: t.trail, Span: t.span, Margin: t.Pair.Margin, Reach: t.reach(), Memory: min(conns.Sender.Memory(), conns.Receiver.Memory()),
	}
	answers, err := searcher.Ask(ctx, wanted)
	for _, warning := range searcher.StageWarnings() {
		if !slices.Contains(t.result.Warnings, warning) {
			t.result.Warnings = append(t.result.Warnings, warning)
		}
	}
	for i := 0; err == nil && i < len(answers); i++ {
		of[i].Twins, of[i].Unproven, of[i].ReplayOf = answers[i].Twins, answers[i].Hidden, answers[i].ReplayOf
		of[i].SeenAt = answers[i].SeenAt
	}
	return err
}

// readTwins reads the events that some others lead to, and that are not known yet.
func (t *tracer) readTwins(ctx context.Context, from []*report.Traced, known events) ([]*report.Traced, error) {
	found := events{}
	var unkeyed planner.KeySet
	for _, event := range from {
		if event.ReplayOf != "" && known[event.ReplayOf] == nil {
			found.of(event.ReplayOf)
		}
		for _, twin := range event.Twins {
			switch {
			case known[twin.ID] != nil:
			case twin.ID == "":
				for _, row := range event.Rows.Sender {
					unkeyed.Add(row.MatchKeys, twin.By)
				}
			// A placeholder's other rows are other events.
			case !recon.LooksLikePlaceholder(twin.ID):
				found.of(twin.ID)
			}
		}
	}
	for _, side := range receiverFirst {
		if err := t.complete(ctx, side, found.oldestFirst()); err != nil {
			return nil, err
		}
	}
	if unkeyed.Len() > 0 {
		if err := t.read(ctx, t.plan.TraceUnkeyed(t.span, &unkeyed), found); err != nil {
			return nil, err
		}
	}
	maps.Copy(known, found)
	return found.oldestFirst(), nil
}

// complete reads a side's rows of some events anew, by their IDs.
func (t *tracer) complete(ctx context.Context, side recon.Side, some []*report.Traced) error {
	into, ids := keyed(some)
	if len(ids) == 0 {
		return nil
	}
	for _, event := range into {
		*event.Rows.Of(side) = nil
	}
	return t.read(ctx, t.plan.TraceIDs(side, t.span, ids), into)
}

// keyed leaves out the rows that have no ID to be looked up by.
func keyed(some []*report.Traced) (byID events, ids []string) {
	byID = events{}
	for _, event := range some {
		if event.ID != "" {
			byID[event.ID], ids = event, append(ids, event.ID)
		}
	}
	return byID, ids
}

func (t *tracer) read(ctx context.Context, query planner.Query[planner.EventRow], into events) error {
	rows := 0
	err := exec.Each(ctx, t.trail.Always(&trail.Outcome{}), query, func(event planner.EventRow) error {
		side := into.of(event.ID).Rows.Of(query.Side)
		*side, rows = append(*side, *event.Row), rows+1
		return nil
	})
	t.result.Incomplete = t.result.Incomplete || rows > planner.TraceRows
	return err
}

// withAttempts adds the log's rows. Where no side knows the ID, the log still may.
func (t *tracer) withAttempts(ctx context.Context, shown []*report.Traced) ([]*report.Traced, error) {
	into, ids := keyed(shown)
	span := t.span
	if len(shown) == 0 {
		ids = planner.Spellings(t.ID)
	} else if first := slices.MinFunc(shown, func(a, b *report.Traced) int { return a.Began().Compare(b.Began()) }).Began(); !first.IsZero() {
		// A log's ID is often inside a URL, where only its time can narrow the search.
		span = recon.Window{Start: first.Add(-t.Pair.Margin).Truncate(time.Second)}
		if !t.Window.Empty() {
			span.End = t.Window.End.Add(max(t.Pair.Margin, t.Pair.MaxLateness))
		}
	}
	if t.plan.LogTable() == "" || len(ids) == 0 {
		return shown, nil
	}
	rows := 0
	err := exec.Each(ctx, t.trail.Always(&trail.Outcome{}), t.plan.TraceAttempts(span, ids), func(logged planner.LoggedAttempt) error {
		event := into.of(logged.ID)
		event.Attempts, rows = append(event.Attempts, logged.Attempt), rows+1
		return nil
	})
	t.searched(recon.DeliveryLog, t.plan.LogTable(), recon.Roles{recon.EventID}, span)
	t.result.Incomplete = t.result.Incomplete || rows > planner.TraceRows
	if len(shown) == 0 && rows > 0 {
		shown, t.result.MatchedBy = into.oldestFirst(), recon.EventID
	}
	return shown, err
}
