package ladder

import (
	"context"

	"whrecon/internal/classify"
	"whrecon/internal/deliverylog"
	"whrecon/internal/diagnose"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/spool"
)

// EventList is the stage that fetches the candidates' rows and classifies them. It keeps
// the events that have a finding on disk until the ledger has balanced.
type EventList struct {
	*Session
	classified
	Classifier classify.Classifier
	ledger     *ledgers
	summary    *report.Summary
	// groups is nil unless the session is grouping.
	groups *findingGroups
	// byOwner is nil unless the plan is split too.
	byOwner *valueFindings
	// only is set in a part of a shared drill.
	only *part
	// unkeyedBy has each value's rows with no ID, if the session is sharing.
	unkeyedBy map[string][]report.UnkeyedRows
	// lossWarnings are the warnings of the search and the log. They tell of no value.
	lossWarnings []string
	// These are reused for each record, to spare the garbage collector.
	scratch, searchScratch spool.Encoder
}

// classified is what the look-up has made of the candidates.
type classified struct {
	// listed holds the events to deliver, oldest first, each followed by what
	// the search or the delivery log has to say about it.
	listed *spool.Sorter
	// ToSearch holds the lost events and the extras among them, for the search.
	ToSearch *spool.Sorter
	// placeholders has the IDs, by their keys, that turned out to stand in for real ones.
	placeholders map[uint64]string
	// log holds the events to look up in the delivery log.
	log   *deliverylog.Reader
	scope *diagnose.Scope

	// onlyIn counts the classified IDs that are in one side's totals and not the other's.
	onlyIn                recon.Sides[uint64]
	duplicates, conflicts recon.Sides[uint64]
	unseen                uint64
	sums                  classify.EventSums
	unsettled             bool
	// unseenBy marks the values that have such an event.
	unseenBy map[string]bool
	// examined is filled only if the session is grouping.
	examined examinedEvents
}

// NewEventList returns an empty list, which must be closed.
func (d *Session) NewEventList() *EventList {
	l := &EventList{
		Session: d, classified: d.newClassified(), Classifier: classify.Classifier{Rules: d.Rules, View: &d.View},
		ledger: newLedgers(d.Rules, d.Plan.Split()), summary: report.NewSummary(d.Report, d.View.Grid),
		unkeyedBy: map[string][]report.UnkeyedRows{},
	}
	if d.grouping {
		l.groups = newFindingGroups(d.Rules, &d.View, maxGroups)
	}
	if d.grouping && d.Plan.Split() != "" {
		l.byOwner = d.newValueFindings()
	}
	return l
}

func (d *Session) newClassified() classified {
	return classified{
		listed: spool.NewSorter(), ToSearch: spool.NewSorter(), placeholders: map[uint64]string{},
		log:   deliverylog.NewReader(d.Plan, d.Trail, &d.View, d.Pair.Zone, d.BatchSize()),
		scope: diagnose.NewScope(d.Rules.Roles, d.View.Grid), examined: newExaminedEvents(), unseenBy: map[string]bool{},
	}
}

// reset forgets all that a look-up has entered.
func (l *EventList) reset() {
	l.Close()
	l.classified = l.newClassified()
	l.ledger.Keep(recon.ClassUnkeyed)
}

// Close removes the list's temporary files.
func (l *EventList) Close() {
	l.listed.Close()
	l.ToSearch.Close()
	l.log.Close()
}

// Stream adds each event to the report and passes it to the caller, oldest first. visit may be nil.
// The report is ahead of it and of Findings, so neither may read its counts.
func (l *EventList) Stream(ctx context.Context, visit func(*classify.Result)) error {
	err := inTwoStages(func(out *stageOutput) error {
		return l.listed.Groups(func(place []byte, values [][]byte) error {
			// Classifying again is cheaper than keeping the results.
			event := spool.Decode(values[0]).Event(idAt(place))
			e := out.add(event)
			e.result = l.Classifier.Classify(event)
			l.complete(event, &e.result, values[1:])
			return out.pass()
		})
	}, func(e *classifiedEvent) error {
		if visit != nil {
			visit(&e.result)
		}
		if l.Findings != nil {
			if err := l.Findings(&e.result.Finding); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	l.summary.Close(l.Totals, l.ledger.InFlight)
	return err
}

// complete applies an event's annotations, and adds it to the report.
func (l *EventList) complete(event *recon.Event, j *classify.Result, annotations [][]byte) {
	if l.only != nil {
		l.only.confine(event, j)
	}
	l.applyAnnotations(j, annotations)
	l.summary.Add(&j.Finding)
	for _, row := range j.OtherPeriodRows() {
		l.summary.AddOtherPeriodRow(row.Side, row.Class, row.Row, row.Copies)
	}
	if l.groups != nil {
		l.groups.add("", j)
	}
	if l.byOwner != nil {
		l.byOwner.add(event, j)
	}
}
