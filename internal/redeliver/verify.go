package redeliver

import (
	"cmp"
	"context"

	"whrecon/internal/classify"
	"whrecon/internal/recon"
	"whrecon/internal/redeliver/journal"
	"whrecon/internal/report"
)

// Verify says what the receiver now holds of an export's missing and stale events.
func Verify(ctx context.Context, source Source) (*report.Repair, error) {
	s, err := newReview(ctx, source, nil)
	if err != nil {
		return nil, err
	}
	_, behind, err := s.loaded(ctx)
	if err != nil {
		return nil, err
	}
	var gaps uint64
	err = s.lookAtAll(ctx, func(e *reviewedEvent) error {
		found := s.find(e)
		if found.disposition == report.FoundOnce && s.hasGap(e) {
			gaps++
		}
		lost := e.current()
		lost.Version = e.Version
		return s.count(dispositionOf(lost, found))
	})
	if err != nil {
		return nil, err
	}
	r := s.result
	switch {
	case r.Count(report.FoundDoubled) > 0:
		r.Verdict = report.RepairDoubled
	case r.Count(report.FoundMissing, report.FoundBehind, report.FoundRekeyed, report.HoldUnproven) > 0:
		r.Verdict = report.NotRepaired
	case r.Count(report.FoundAwaited) > 0:
		r.Verdict = report.RepairAwaited
	default:
		r.Verdict = report.RepairProven
	}
	if behind != nil && r.Events > 0 && (behind.verdict == report.RepairStalled || r.Verdict != report.RepairProven) {
		s.warn("Later arrivals may not be visible, because %v.", behind)
	}
	if s.rules.Final.Receiver && r.Events > 0 {
		s.warn("The receiver's table replaces rows, so an event that arrived twice under its own ID counts as once.")
	}
	if gaps > 0 {
		s.warn("The receiver lacks an earlier version of %d of the events that arrived, which a drill reports as a gap.", gaps)
	}
	return r, nil
}

func (s *review) find(e *reviewedEvent) hold {
	risked := e.past.Risked()
	switch doubled := classify.With(s.rules).Doubled(e.EventState); {
	case doubled && len(e.Twins) > 0:
		return hold{disposition: report.FoundDoubled, detail: "also " + e.Twins[0].String()}
	case doubled:
		return hold{disposition: report.FoundDoubled}
	case classify.With(s.rules).Reached(e.EventState, e.Version):
		return hold{disposition: report.FoundOnce}
	case len(e.Twins) > 0:
		return hold{disposition: report.FoundRekeyed, detail: e.Twins[0].String()}
	case e.isFurtherOn():
		return e.furtherOn()
	}
	found := hold{disposition: report.FoundMissing, detail: s.story(e)}
	if len(e.Received) > 0 {
		found.disposition = report.FoundBehind
	}
	if reason := cmp.Or(e.Hidden, e.Unproven); reason != "" {
		found.disposition, found.detail = report.HoldUnproven, reason.Meaning()
	}
	if risked != nil && !classify.With(s.rules).Reached(e.EventState, risked.Rank()) {
		if until := risked.Deadline.Add(s.settle()); until.After(s.Clock()) {
			found.disposition, found.until = report.FoundAwaited, until
		}
	}
	return found
}

// story is what the journal says of an event that has not arrived.
func (s *review) story(e *reviewedEvent) string {
	switch last := e.past.Answered(); {
	case s.Journal == nil:
		return ""
	case last == nil:
		return "not sent again"
	case last.Result == journal.InDoubt:
		return "in doubt: " + entryDetail(last)
	default:
		return "sent again: " + last.Detail
	}
}

func (s *review) hasGap(e *reviewedEvent) bool {
	if s.rules.Mode != recon.History {
		return false
	}
	next := 0
	for _, sent := range e.Sent {
		for next < len(e.Received) && s.rules.Newer(sent.Version, e.Received[next].Version) {
			next++
		}
		if next < len(e.Received) && s.rules.Newer(e.Received[next].Version, sent.Version) {
			return true
		}
	}
	return false
}
