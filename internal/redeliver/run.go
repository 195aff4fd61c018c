package redeliver

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"whrecon/internal/classify"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/spool"
	"whrecon/internal/store"
)

// Request is one run of redeliver.
type Request struct {
	Source
	DryRun bool
	// Files, if set, is where import files go in place of requests.
	Files *store.Store
	// Limit, unless 0, is the most events to send.
	Limit uint64
	// Currency, if set, is the only one to send.
	Currency *string
	Caps     report.Caps
	Release  []report.Disposition
	// Quiet is the user's word that a table with no recent row is up to date.
	Quiet bool
}

// run plans first, so that the caps see the whole. It then goes through the
// planned events alone, and judges each again just before it is sent.
type run struct {
	*review
	req    Request
	policy *policy
	// planned has the events to send, in order, and stake their sum.
	planned *spool.Sorter
	stake   plannedTotal
	// currencies has those of the amounts that are to be sent, or have been.
	currencies map[string]bool
	// handled counts the planned events whose disposition is known.
	handled uint64
}

// Run sends the events that may be sent, or only plans to. A run that is
// refused or stops returns a result as well as an error.
func Run(ctx context.Context, req Request) (*report.Repair, error) {
	s, err := newReview(ctx, req.Source, req.Pair.Redelivery().Fields)
	if err != nil {
		return nil, err
	}
	s.result.Resending = &report.Resending{DryRun: req.DryRun, Example: []report.Filled{}, Files: []string{}}
	r := &run{review: s, req: req, planned: spool.NewSorter(), stake: plannedTotal{amounts: recon.Money{}}, currencies: map[string]bool{}}
	defer r.planned.Close()
	r.policy = &policy{
		rules: s.rules, pair: req.Pair, export: &req.Export.Heading, allVersions: s.conf.AllVersions, horizon: s.conf.RetryHorizon, settle: s.settle(),
		released: req.Release, currency: req.Currency, chosen: req.Currency != nil, began: req.Clock(),
	}
	r.policy.run = r.policy.began.Format("20060102T150405Z") + "-" + strings.ToLower(rand.Text()[:8])
	way, words, err := r.chooseSink()
	if err != nil {
		return nil, err
	}
	r.policy.check, r.policy.customMoney = way.check, words.customMoney()
	if req.Journal == nil {
		r.warn("The config has no store, so this plan does not know what has been sent before.")
	}

	r.result.FromDigest = req.Export.Digest != nil
	if r.result.FromDigest {
		r.warn("The export comes from a digest, so this knows the receiver only up to %s. "+
			"Events that have arrived since, or under another ID and date, would be paid twice; held events stay held until there is a new digest.",
			req.Export.Watermark.In(req.Pair.Zone).Format(time.DateTime))
	}

	if err := r.checkStore(ctx); err != nil {
		return nil, err
	}
	stop := r.guardLoading(ctx)
	if _, refused := errors.AsType[*refusal](stop); stop != nil && !refused {
		return nil, stop
	}
	if err := r.plan(ctx, words); err != nil {
		return nil, err
	}
	for _, refused := range []error{r.guardCaps(), r.guardCurrencies(words)} {
		if refused != nil && req.DryRun {
			r.warn("It would be refused: %v.", refused)
		} else {
			stop = cmp.Or(stop, refused)
		}
	}
	sending := !req.DryRun && r.planned.Len() > 0
	if stop == nil && sending {
		err := req.Journal.Prepare(ctx, req.Export.Place)
		if errors.Is(err, recon.ErrUsage) || errors.Is(err, store.ErrLocation) {
			return nil, err
		}
		if err != nil {
			stop = fmt.Errorf("nothing is sent without a claim in the journal: %w", err)
		}
	}
	if stop == nil && sending {
		stop = inSteps(r.planned, way.batchSize(), func(events []recon.Lost) (int, error) {
			before := r.handled
			err := way.send(ctx, events)
			return int(r.handled - before), err
		})
	}
	stop = cmp.Or(stop, r.countUnsent())
	r.conclude(stop)
	return r.result, stop
}

func (r *run) plan(ctx context.Context, words *placeholderSet) error {
	var abridged uint64
	err := r.lookAtAll(ctx, func(e *reviewedEvent) error {
		d := r.policy.decide(e)
		r.noteCurrency(e, d.disposition)
		if d.disposition == report.DispositionToSend && r.req.Limit > 0 && r.planned.Len() == r.req.Limit {
			d.disposition = report.DispositionBeyondLimit
		}
		if d.disposition != report.DispositionToSend {
			return r.count(dispositionOf(e.current(), d.hold))
		}
		if r.planned.Len() == 0 {
			r.result.Example = words.example(d.messages[0])
		}
		if !r.conf.AllVersions && len(classify.With(r.rules).Unreceived(e.EventState)) > 1 {
			abridged++
		}
		lost := e.current()
		r.stake.add(lost)
		// The export's version stays in front: it is what dates a later one.
		planned := lost.Version
		lost.Version = e.Version
		return r.planned.Add(spool.Encoder{}.Number(r.planned.Len()), spool.Encoder{}.Lost(lost).Version(planned))
	})
	if abridged > 0 && r.rules.Mode == recon.History {
		r.warn("Only the latest version is sent, and %d of the events have earlier ones, so a drill will find a gap in their histories. "+
			"If the receiver keeps every version, set redeliver.versions: all before sending.", abridged)
	}
	return err
}

// checkStore refuses, before the long look, an export that another store has sent.
func (r *run) checkStore(ctx context.Context) error {
	if r.Journal == nil {
		return nil
	}
	err := r.Journal.CheckExport(ctx, r.Export.Place)
	if r.req.DryRun && errors.Is(err, recon.ErrUsage) {
		r.warn("It would be refused: %v.", err)
		return nil
	}
	return err
}

// guardLoading also sets the classifier's clocks for the look that follows.
func (r *run) guardLoading(ctx context.Context) error {
	loaded, refused, err := r.loaded(ctx)
	r.policy.now, r.policy.loaded = r.now(), loaded
	switch {
	case refused == nil || r.result.Events == 0:
		return err
	case refused.verdict != report.RepairQuiet:
		return refused
	case r.req.Quiet:
		return nil
	default:
		return &refusal{refused.verdict, fmt.Errorf("%w; if you know that it is, pass --receiver-is-quiet", refused.error)}
	}
}

func (r *run) guardCaps() error {
	var refused *refusal
	r.result.Exceeded, refused = r.stake.over(r.req.Caps, r.result.Exponents)
	if refused != nil {
		return refused
	}
	return nil
}

// recheck passes the guards again: a load can stall and an amount can change while a run lasts.
func (r *run) recheck(ctx context.Context, events []recon.Lost) ([]reviewedEvent, error) {
	if err := r.guardLoading(ctx); err != nil {
		return nil, err
	}
	all, err := r.look(ctx, events, Recent)
	if err != nil {
		return nil, err
	}
	for i := range all {
		now := all[i].current()
		r.stake.remove(&events[i])
		events[i].Amount, events[i].Currency = now.Amount, now.Currency
		r.stake.add(&events[i])
	}
	return all, r.guardCaps()
}

// sendBatch gives the next planned event its disposition.
func (r *run) sendBatch(e *reviewedEvent, h hold) error {
	r.handled++
	return r.count(dispositionOf(e.current(), h))
}

// countUnsent counts the planned events that the run did not get to.
func (r *run) countUnsent() error {
	var failed error
	err := r.planned.Each(func(place, record []byte) error {
		if spool.Decode(place).Number() >= r.handled {
			d := spool.Decode(record)
			lost := d.Lost()
			lost.Version = d.Version()
			failed = cmp.Or(failed, r.count(dispositionOf(&lost, hold{disposition: report.DispositionToSend})))
		}
		return nil
	})
	return cmp.Or(err, failed)
}

func (r *run) conclude(stop error) {
	result := r.result
	refused, byGuard := errors.AsType[*refusal](stop)
	switch {
	case byGuard:
		result.Verdict = refused.verdict
	case stop != nil:
		result.Verdict = report.RepairStopped
	case r.req.DryRun:
		result.Verdict = report.RepairPlanned
	case result.Count(report.HoldInDoubt) > 0:
		result.Verdict = report.RepairInDoubt
	case result.Withheld()+result.Count(report.DispositionToSend) > 0, r.req.Currency == nil && result.Count(report.DispositionOtherCurrency) > 0:
		result.Verdict = report.RepairIncomplete
	default:
		result.Verdict = report.RepairDone
	}
	if stop != nil {
		result.Problem = stop.Error()
	}
}
