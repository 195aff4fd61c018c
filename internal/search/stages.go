package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"whrecon/internal/classify"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/spool"
	"whrecon/internal/trail"
)

// stagedEvents bounds the events of one search through a funnel, whose rows and answers Go holds.
const stagedEvents = 50_000

// question is an event that a hop's own tables leave open.
type question struct {
	key []byte
	id  string
	// behind says that the receiver has the event, but not its last state.
	behind, extra bool
	Result
}

// answerWithStages is answerPart for a hop of a funnel. What the receiver lacks is looked for
// at the later stages, and what the sender lacks at the earlier ones.
func (s *Searcher) answerWithStages(ctx context.Context, events *spool.Sorter, visit func([]byte, Result) error) error {
	// No answer may leave before all are known, since a part that is too large is asked again.
	answered := map[string]Result{}
	if s.Plan.CanRead(recon.Receiver) {
		if err := s.answerPart(ctx, events, func(key []byte, found Result) error { answered[string(key)] = found; return nil }); err != nil {
			return err
		}
	}
	var all, lacking, extras []*question
	err := EachTarget(events, func(key []byte, e *Target) error {
		q := &question{key: slices.Clone(key), id: e.ID, behind: e.Shown, extra: e.Extra, Result: answered[string(key)]}
		all = append(all, q)
		switch {
		case e.Extra && q.ReplayOf == "":
			extras = append(extras, q)
		case !e.Extra && (!e.Shown || e.Behind) && !q.Arrived && len(q.Twins) == 0:
			lacking = append(lacking, q)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := s.askStages(ctx, s.Trail.Conns.Later, lacking, askLater); err != nil {
		return err
	}
	if err := s.askStages(ctx, s.Trail.Conns.Earlier, extras, s.askEarlier); err != nil {
		return err
	}
	for _, q := range all {
		if err := visit(q.key, q.Result); err != nil {
			return err
		}
	}
	return nil
}

// stageSearch searches the pair that a stage makes with one side of the hop.
type stageSearch struct {
	Searcher
	name string
}

// askStages asks each stage about the events that no nearer one has.
func (s *Searcher) askStages(ctx context.Context, stages []exec.Stage, open []*question, ask func(context.Context, *stageSearch, []*question) error) error {
	for _, stage := range stages {
		if open = slices.DeleteFunc(open, func(q *question) bool { return q.SeenAt != nil }); len(open) == 0 {
			return nil
		}
		err := s.unread[stage.Name]
		if err == nil {
			err = s.askStage(ctx, stage, open, ask)
		}
		if err == nil {
			continue
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if errors.Is(err, exec.ErrMemory) && len(open) > 1 {
			return err
		}
		if s.unread == nil {
			s.unread = map[string]error{}
		}
		s.unread[stage.Name] = err
		for _, q := range open {
			q.doubt()
		}
	}
	return nil
}

// doubt records that a stage may have the event. An extra stays one.
func (q *question) doubt() {
	if !q.extra {
		q.Hidden = cmp.Or(q.Hidden, recon.ReasonLaterStage)
	}
}

func (s *Searcher) askStage(ctx context.Context, stage exec.Stage, open []*question, ask func(context.Context, *stageSearch, []*question) error) error {
	pair, err := stage.Open()
	if err != nil {
		return err
	}
	other := &stageSearch{name: stage.Name, Searcher: Searcher{
		Plan: pair.Plan, Trail: &trail.Trail{Conns: pair.Conns}, Span: s.Span, Margin: s.Margin, Reach: s.Reach,
		Memory: min(s.Memory, pair.Conns.Sender.Memory(), pair.Conns.Receiver.Memory()), Retries: s.Retries, Others: s.Others, BeforeResend: s.BeforeResend,
	}}
	err = pair.Conns.RetryInterrupted(ctx, func() error {
		// A stage that is read from a snapshot must show what it has got since the last search.
		if err := pair.Conns.Refresh(ctx); err != nil {
			return err
		}
		return ask(ctx, other, open)
	})
	for _, step := range slices.Concat(other.Trail.Preparation, other.Trail.Steps) {
		step.Task = recon.TaskStages
		s.Trail.Record(step, trail.Outcome{Note: "stage " + stage.Name})
	}
	return err
}

// UnreadStages has an error for each stage of the funnel that could not be searched.
func (s *Searcher) UnreadStages() (errs []error) {
	for _, name := range slices.Sorted(maps.Keys(s.unread)) {
		errs = append(errs, fmt.Errorf("the stage %s could not be searched: %w", name, s.unread[name]))
	}
	return errs
}

// StageWarnings puts UnreadStages into the words of a report.
func (s *Searcher) StageWarnings() (warnings []string) {
	for _, err := range s.UnreadStages() {
		warnings = append(warnings, fmt.Sprintf("A loss cannot be told from a gap in a stage's records, because %v.", err))
	}
	return warnings
}

// askLater searches a later stage by the rule for a receiver, so it also finds an event under another ID.
func askLater(ctx context.Context, later *stageSearch, open []*question) error {
	// The keys of a row depend on the types at both ends, so the sender's rows are read again.
	sent, err := later.targets(ctx, recon.Sender, idsOf(open))
	if err != nil {
		return err
	}
	compared := later.Plan.Rules.Compared
	var events []Target
	var of []*question
	for _, q := range open {
		switch e, found := sent[q.id]; {
		case !found:
			q.doubt()
		case !q.behind:
			events, of = append(events, e), append(of, q)
		case compared.Has(recon.Status) || compared.Has(recon.StatusVersion):
			e.Rows, e.Shown, e.Stale = e.Rows[len(e.Rows)-1:], true, true
			events, of = append(events, e), append(of, q)
		}
	}
	answers, err := later.Ask(ctx, events)
	if err != nil {
		return err
	}
	reaches, err := later.reaches(ctx, events)
	if err != nil {
		return err
	}
	for i, found := range answers {
		switch q := of[i]; {
		// A row that holds the last state of a stale event counts as hidden, since that state is taken not to show.
		case found.Arrived, q.behind && found.Hidden != "":
			q.Hidden, q.SeenAt = recon.ReasonFurtherOn, &recon.StageEvent{Stage: later.name, ID: events[i].ID}
		case len(found.Twins) > 0:
			q.Hidden, q.SeenAt = recon.ReasonFurtherOn, &recon.StageEvent{Stage: later.name, ID: found.Twins[0].ID}
		case found.Hidden != "", events[i].Rows[0].Time().After(reaches):
			q.doubt()
		}
	}
	return nil
}

// reaches returns the time of the receiver's newest row. A table that has stopped loading, or an old file,
// proves nothing of later events. That is asked only before a resend, since an outage looks the same.
func (s *Searcher) reaches(ctx context.Context, events []Target) (time.Time, error) {
	if !s.BeforeResend || len(events) == 0 {
		return recon.TrueTimes.End, nil
	}
	first := slices.MinFunc(events, func(a, b Target) int { return cmp.Compare(a.Rows[0].Second, b.Rows[0].Second) })
	view := s.Plan.OpenEndedView(recon.Window{Start: first.Rows[0].Time()})
	newest, err := exec.One(ctx, s.Trail, s.Plan.Newest(view, s.Trail.Conns.Receiver.ServerTime().Add(recon.ClockSlack)))
	return time.Unix(int64(newest), 0), err
}

// askEarlier finds the extras that an earlier stage has, and that the sender only failed to record.
func (s *Searcher) askEarlier(ctx context.Context, earlier *stageSearch, open []*question) error {
	sent, err := earlier.targets(ctx, recon.Sender, idsOf(open))
	if err != nil {
		return err
	}
	var rest []*question
	for _, q := range open {
		if e, found := sent[q.id]; found {
			q.SeenAt = &recon.StageEvent{Stage: earlier.name, ID: e.ID}
		} else {
			rest = append(rest, q)
		}
	}
	originals, err := earlier.originals(ctx, idsOf(rest))
	if err != nil {
		return err
	}
	// If the hop has the original too, the extra is a second copy, and the hop's own fault.
	for _, side := range recon.BothSides {
		known, err := s.targets(ctx, side, slices.Collect(maps.Values(originals)))
		if err != nil {
			return err
		}
		maps.DeleteFunc(originals, func(_, original string) bool { _, found := known[original]; return found })
	}
	taken := map[string]bool{"": true}
	for _, q := range rest {
		if original := originals[q.id]; !taken[original] {
			taken[original], q.SeenAt = true, &recon.StageEvent{Stage: earlier.name, ID: original}
		}
	}
	return nil
}

// originals names the sender's event that each of some of the receiver's repeats, where there is one.
func (s *Searcher) originals(ctx context.Context, ids []string) (map[string]string, error) {
	received, err := s.targets(ctx, recon.Receiver, ids)
	if err != nil {
		return nil, err
	}
	ids = slices.Sorted(maps.Keys(received))
	events := make([]Target, len(ids))
	for i, id := range ids {
		events[i] = Target{MatchEvent: received[id].MatchEvent, Extra: true}
	}
	answers, err := s.Ask(ctx, events)
	originals := map[string]string{}
	for i, found := range answers {
		if found.ReplayOf != "" {
			originals[ids[i]] = found.ReplayOf
		}
	}
	return originals, err
}

// targets returns the events that a side shows under some IDs, each with its last state last.
// The IDs are another pair's, which may give a UUID in another letter case.
func (s *Searcher) targets(ctx context.Context, side recon.Side, ids []string) (map[string]Target, error) {
	var spellings []string
	for _, id := range ids {
		spellings = append(spellings, planner.Spellings(id)...)
	}
	if len(spellings) == 0 {
		return nil, nil
	}
	query := s.Plan.ReceivedNow(s.Span, spellings)
	if side == recon.Sender {
		query = s.Plan.SentNow(s.Span, spellings, nil)
	}
	rows := map[string][]recon.Row{}
	err := exec.Each(ctx, s.Trail, query, func(event planner.EventRow) error {
		if len(rows[event.ID]) < recon.MaxEventRows {
			rows[event.ID] = append(rows[event.ID], *event.Row)
		}
		return nil
	})
	targets := map[string]Target{}
	for _, id := range ids {
		own := append([]string{id}, planner.Spellings(id)...)
		if i := slices.IndexFunc(own, func(spelling string) bool { return rows[spelling] != nil }); i >= 0 {
			targets[id] = NewTarget(&s.Plan.Rules, own[i], classify.OldestStateFirst(rows[own[i]]))
		}
	}
	return targets, err
}

func idsOf(open []*question) []string {
	ids := make([]string, len(open))
	for i, q := range open {
		ids[i] = q.id
	}
	return ids
}
