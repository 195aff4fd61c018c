package redeliver

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"whrecon/internal/classify"
	"whrecon/internal/config"
	"whrecon/internal/deliverylog"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/search"
	"whrecon/internal/source"
	"whrecon/internal/trail"
)

const (
	// maxRechecked bounds the events whose rows Go holds at once.
	maxRechecked = 20_000
)

// Rechecker says what the tables hold now of an export's events, whatever a row's dimensions.
type Rechecker struct {
	Plan   *planner.Plan
	conns  exec.Conns
	view   *recon.View
	fields []recon.SQL
}

// NewRechecker checks the pair, and the further fields of its redeliver block, against the tables.
func NewRechecker(ctx context.Context, conns exec.Conns, pair config.Pair, window recon.Window, fields []config.Field) (*Rechecker, error) {
	plan, err := source.Inspect(ctx, conns, pair)
	if err != nil {
		return nil, err
	}
	l := &Rechecker{Plan: plan, conns: conns, view: plan.OpenEndedView(window)}
	if l.fields, err = source.SenderFields(ctx, conns, plan, fields); err != nil {
		return nil, err
	}
	return l, nil
}

// BatchSize is the most events that one Look may take.
func (l *Rechecker) BatchSize() int {
	return search.BatchSize(l.Plan, min(l.conns.Sender.Memory(), l.conns.Receiver.Memory()), maxRechecked)
}

// Loading finds the receiver's newest row up to ceiling, and counts what the sender sent between that and due.
func (l *Rechecker) Loading(ctx context.Context, due, ceiling time.Time) (loading classify.Loading, err error) {
	if err := l.conns.Refresh(ctx); err != nil {
		return loading, err
	}
	newest, err := exec.One(ctx, l.conns, l.Plan.Newest(l.view, ceiling.Add(recon.ClockSlack)))
	if err != nil {
		return loading, err
	}
	since := recon.Window{Start: time.Unix(int64(newest), 0).Add(recon.ClockSlack), End: due}
	if newest != 0 {
		loading.Latest = time.Unix(int64(newest), 0).UTC()
	}
	if !since.Empty() {
		loading.Overdue, err = exec.One(ctx, l.conns, l.Plan.CountSentDuring(l.view, since))
	}
	return loading, err
}

// recheckBatch is one batch of events being looked at.
type recheckBatch struct {
	*Rechecker
	byID map[string]*classify.EventState
	ids  []string
	// span is zero for the whole of the tables.
	span recon.Window
}

// Depth says how much of the tables a look reads.
type Depth int

const (
	// WholeTable has no bound on time.
	WholeTable Depth = iota
	// Recent follows such a look. It reads from max_lateness before the window on, where a new row could be.
	Recent
)

// Recheck returns the state of each event, in the same order. The IDs must differ.
func (l *Rechecker) Recheck(ctx context.Context, events []recon.Lost, depth Depth) ([]classify.EventState, error) {
	if err := l.conns.Refresh(ctx); err != nil {
		return nil, err
	}
	states := make([]classify.EventState, len(events))
	k := recheckBatch{Rechecker: l, byID: make(map[string]*classify.EventState, len(events))}
	if depth == Recent {
		k.span = l.view.Far()
	}
	for i, event := range events {
		states[i].Lost = event
		k.byID[event.ID], k.ids = &states[i], append(k.ids, event.ID)
	}
	steps := []func(context.Context) error{k.readSender, k.readReceiver, k.searchStored, k.readLog}
	if !l.Plan.CanRead(recon.Receiver) {
		steps = []func(context.Context) error{k.readSender, k.readLog}
		if len(l.conns.Later) > 0 {
			steps = append(steps, k.searchStored)
		}
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return states, nil
}

func (k recheckBatch) readSender(ctx context.Context) error {
	parts := k.Plan.KeyParts()
	err := exec.Each(ctx, k.conns, k.Plan.SentNow(k.span, k.ids, k.fields), func(event planner.EventRow) error {
		id, row := event.ID, event.Row
		s := k.byID[id]
		if s == nil {
			return nil // another ID shares the hash
		}
		own := slices.Clone(event.Extra)
		for i := 0; k.folds(len(s.Sent)) && i < len(s.Sent); i++ {
			if absorbed, replaced := s.Sent[i].Absorb(row); absorbed {
				if replaced {
					s.Sent[i].Key, s.Sent[i].Fields = own[:parts], own[parts:]
				}
				return nil
			}
		}
		s.Sent = append(s.Sent, classify.SentRow{Row: *row, Key: own[:parts], Fields: own[parts:]})
		return identifies(recon.Sender, id, len(s.Sent))
	})
	for _, s := range k.byID {
		slices.SortFunc(s.Sent, func(a, b classify.SentRow) int { return recon.CompareStates(&a.Row, &b.Row) })
	}
	return err
}

func (k recheckBatch) readReceiver(ctx context.Context) error {
	for _, s := range k.byID {
		s.Received = nil
	}
	err := exec.Each(ctx, k.conns, k.Plan.ReceivedNow(k.span, k.ids), func(event planner.EventRow) error {
		id, row := event.ID, event.Row
		s := k.byID[id]
		if s == nil {
			return nil
		}
		for i := 0; k.folds(len(s.Received)) && i < len(s.Received); i++ {
			if absorbed, _ := s.Received[i].Absorb(row); absorbed {
				return nil
			}
		}
		s.Received = append(s.Received, *row)
		return identifies(recon.Receiver, id, len(s.Received))
	})
	for _, s := range k.byID {
		slices.SortFunc(s.Received, func(a, b recon.Row) int { return recon.CompareStates(&a, &b) })
	}
	return err
}

// folds reports whether a row is to be counted as a copy of an equal one. With
// no shared version, an event's history is in the order of its rows, so a few are kept apart.
func (k recheckBatch) folds(rows int) bool {
	const few = 100
	return k.Plan.Rules.Compared.Has(recon.StatusVersion) || rows >= few
}

// identifies refuses an ID that too many different rows share.
func identifies(side recon.Side, id string, rows int) error {
	if rows <= recon.MaxEventRows {
		return nil
	}
	return recon.Usagef("%[1]s.columns.event_id: more than %[2]d different rows now have the ID %[3]q, so it does not identify an event; "+
		"drill again with --out", side, recon.MaxEventRows, id)
}

// searchStored asks, by a drill's rule, whether the receiver stores what it does not show.
func (k recheckBatch) searchStored(ctx context.Context) error {
	var events []search.Target
	for _, id := range k.ids {
		if s := k.byID[id]; len(s.Sent) > 0 {
			e := search.NewTarget(&k.Plan.Rules, id, k.lacked(s))
			e.Shown, e.Stale = len(s.Received) > 0, s.Stale
			e.Behind = e.Shown && len(classify.With(&k.Plan.Rules).Unreceived(s)) > 0
			events = append(events, e)
		}
	}
	searcher := &search.Searcher{
		Plan: k.Plan, Trail: &trail.Trail{Conns: k.conns}, Span: k.span, Margin: k.view.Margin, Reach: k.view.Reach(),
		Memory: min(k.conns.Sender.Memory(), k.conns.Receiver.Memory()), Retries: k.span.Empty(), Others: k.Plan.HasFilter(recon.Sender),
		BeforeResend: true,
	}
	answers, err := searcher.Ask(ctx, events)
	if err != nil {
		return err
	}
	if unread := errors.Join(searcher.UnreadStages()...); unread != nil {
		return fmt.Errorf("an event that a later stage has must not be sent again, and %w", unread)
	}
	partial, err := search.LacksEarlierRows(ctx, &trail.Trail{Conns: k.conns}, k.Plan)
	if err != nil {
		return err
	}
	for i, found := range answers {
		if partial && !events[i].Shown {
			found.Hidden = cmp.Or(found.Hidden, recon.ReasonNotSearched)
		}
		s := k.byID[events[i].ID]
		s.Twins, s.Hidden, s.RetryOf, s.SentToOthers = found.Twins, found.Hidden, found.RetryOf, found.SentToOthers
		s.FurtherOn = found.SeenAt
	}
	if slices.ContainsFunc(answers, func(found search.Result) bool { return found.Arrived }) {
		return k.readReceiver(ctx)
	}
	return nil
}

// lacked returns the rows to search for: all of a lost event's, and those that a stale one lacks or lacked.
func (k recheckBatch) lacked(s *classify.EventState) []recon.Row {
	rows := s.SentRows()
	if !s.Stale {
		return rows
	}
	first := rows[len(rows)-1].Rank()
	if lacking := classify.With(&k.Plan.Rules).Unreceived(s); len(lacking) > 0 && k.Plan.Rules.Compared.Has(recon.StatusVersion) {
		first = lacking[0].Rank()
	}
	return slices.DeleteFunc(rows, func(row recon.Row) bool { return k.Plan.Rules.Newer(first, row.Rank()) })
}

func (k recheckBatch) readLog(ctx context.Context) error {
	if k.Plan.LogTable() == "" {
		return nil
	}
	rules, lacking := &k.Plan.Rules, map[string]deliverylog.UndeliveredRow{}
	for id, s := range k.byID {
		if rows := classify.With(rules).Unreceived(s); len(rows) > 0 {
			lacking[id] = deliverylog.NewUndeliveredRow(&rows[0].Row, len(s.Received) > 0)
		}
	}
	if len(lacking) == 0 {
		return nil
	}
	var keys []uint64
	for id := range lacking {
		keys = append(keys, planner.TextKey(id))
	}
	slices.Sort(keys)
	return exec.Each(ctx, k.conns, k.Plan.Attempts(k.view.Near().Start, keys), func(logged planner.LoggedAttempt) error {
		if o, wanted := lacking[logged.ID]; wanted {
			o.Count(&k.byID[logged.ID].Delivery, logged.Attempt, rules)
		}
		return nil
	})
}
