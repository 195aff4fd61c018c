// Package redeliver sends an export's lost events again, each at most once, and
// verifies what came of it.
//
// An export only names the events. What is sent, and whether, follows from a
// recheck at the tables and from the store's journal.
package redeliver

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/export"

	"whrecon/internal/classify"
	"whrecon/internal/recon"
	"whrecon/internal/redeliver/journal"
	"whrecon/internal/report"
	"whrecon/internal/spool"
)

// journalWorkers hides the round trips to S3, and a disk's syncs.
const journalWorkers = 16

// Source is what redeliver and verify both work from.
type Source struct {
	Conns exec.Conns
	Pair  config.Pair
	// Pairs are all the config's.
	Pairs  []config.Pair
	Export *export.Finished
	// Journal is nil when the config has no store.
	Journal *journal.Journal
	// Clock gives the real time, which the journal always goes by.
	Clock func() time.Time
	// Now, unless zero, is the present for what the tables hold.
	Now time.Time
	// Each, if set, gets every event once its disposition is known.
	Each func(report.EventDisposition) error
	// Progress, if set, is told what the run is doing.
	Progress func(activity string)
}

// review looks at an export's events and sums up their dispositions.
type review struct {
	Source
	conf      config.Redeliver
	rechecker *Rechecker
	rules     *recon.Rules
	pairRoute journal.Route
	// lag is how far the receiver's table may be behind, by the export's watermark.
	lag    time.Duration
	result *report.Repair
}

// reviewedEvent is all that is known of an event.
type reviewedEvent struct {
	*classify.EventState
	past journal.Past
	// sentEarlier is when whrecon last sent it to an earlier stage of the funnel, or zero.
	sentEarlier time.Time
}

func newReview(ctx context.Context, source Source, fields []config.Field) (*review, error) {
	made := source.Export
	rechecker, err := NewRechecker(ctx, source.Conns, source.Pair, made.Window.Window, fields)
	if err != nil {
		return nil, err
	}
	for _, side := range source.Pair.Given() {
		if then, now := made.Sources.Of(side).Table, rechecker.Plan.Source(side).Table; then != now {
			return nil, recon.Usagef("%s was made with %s as the %s, but pair %s now has %s; give the config that made it, or drill again with --out",
				made.Location, then, side, source.Pair.Name, now)
		}
	}
	s := &review{
		Source: source, conf: source.Pair.Redelivery(), rechecker: rechecker, rules: &rechecker.Plan.Rules,
		lag: max(source.Pair.Watermark.Min, made.Now.Sub(made.Watermark)),
	}
	s.result = &report.Repair{
		Format: report.RepairFormat, Pair: source.Pair.Name, Export: made.Location, Window: made.Window, Only: made.Only,
		Now: s.now(), Exponents: recon.Exponents{}, Events: made.Lost().Len(), Dispositions: map[report.Disposition]*report.DispositionGroup{},
		Warnings: append([]string{}, rechecker.Plan.Warnings...),
	}
	s.result.Window.Timezone = source.Pair.Zone.String()
	if exponents := source.Pair.Sides.Sender.Exponents; exponents != nil {
		s.result.Exponents = exponents
	}
	if source.Journal == nil {
		return s, nil
	}
	s.result.Journal, s.pairRoute = source.Journal.Location(), routeOf(source.Pair, rechecker.Plan)
	return s, s.includeOldJournals(ctx)
}

func (s *review) now() time.Time { return cmp.Or(s.Now, s.Clock().Truncate(time.Second)).UTC() }

// settle is how long a postback may take to show up in the receiver's table.
func (s *review) settle() time.Duration {
	if s.conf.Settle != nil {
		return *s.conf.Settle
	}
	return s.lag
}

func (s *review) say(format string, args ...any) {
	if s.Progress != nil {
		s.Progress(fmt.Sprintf(format, args...))
	}
}

func (s *review) warn(format string, args ...any) {
	s.result.Warnings = append(s.result.Warnings, fmt.Sprintf(format, args...))
}

// look reads the journal first, so that the tables' word is the fresher. A past
// that grows meanwhile only makes a claim fail.
func (s *review) look(ctx context.Context, events []recon.Lost, depth Depth) ([]reviewedEvent, error) {
	all := make([]reviewedEvent, len(events))
	if s.Journal != nil {
		err := inParallel(len(events), func(i int) (err error) {
			all[i].past, err = s.Journal.Read(ctx, events[i].ID)
			return cmp.Or(err, ctx.Err())
		})
		if err != nil {
			return nil, err
		}
	}
	next := 0
	for batch := range slices.Chunk(events, s.rechecker.BatchSize()) {
		var states []classify.EventState
		err := s.Conns.RetryInterrupted(ctx, func() (err error) {
			states, err = s.rechecker.Recheck(ctx, batch, depth)
			return err
		})
		if err != nil {
			return nil, err
		}
		for i := range states {
			e := &all[next]
			e.EventState = &states[i]
			e.sentEarlier, e.past = s.sentEarlier(e.past), e.past.On(s.route(e))
			next++
		}
	}
	return all, nil
}

// lookAtAll visits each of the export's events once, after a look through the whole of the tables.
func (s *review) lookAtAll(ctx context.Context, visit func(*reviewedEvent) error) error {
	looked := 0
	return inSteps(s.Export.Lost(), s.rechecker.BatchSize(), func(events []recon.Lost) (int, error) {
		s.say("Checking the receiver: %d of %d events", looked, s.result.Events)
		all, err := s.look(ctx, events, WholeTable)
		for i := 0; err == nil && i < len(all); i++ {
			err = visit(&all[i])
		}
		looked += len(events)
		return len(events), err
	})
}

func (s *review) count(event report.EventDisposition) error {
	s.result.Add(event)
	if s.Each != nil {
		return s.Each(event)
	}
	return nil
}

// dispositionOf describes an event as it was last seen.
func dispositionOf(lost *recon.Lost, h hold) report.EventDisposition {
	return report.EventDisposition{
		EventID: lost.ID, Disposition: h.disposition, Version: lost.Version, AmountMinor: lost.Amount, Currency: lost.Currency, Detail: h.detail, Until: h.until,
	}
}

// current is the event with the sender's present version and amount.
func (e *reviewedEvent) current() *recon.Lost {
	lost := e.Lost
	if len(e.Sent) > 0 {
		top := &e.Sent[len(e.Sent)-1]
		lost.Version, lost.Amount, lost.Currency = top.Version, top.Amount, top.Currency
	}
	return &lost
}

// inSteps gives step up to size events at a time. It says how many it has dealt with, and gets the rest again.
func inSteps(events *spool.Sorter, size int, step func([]recon.Lost) (done int, err error)) error {
	var waiting []recon.Lost
	whileAtLeast := func(n int) error {
		for len(waiting) >= n {
			done, err := step(waiting)
			if err != nil {
				return err
			}
			waiting = slices.Delete(waiting, 0, done)
		}
		return nil
	}
	err := events.Each(func(_, record []byte) error {
		waiting = append(waiting, spool.Decode(record).Lost())
		return whileAtLeast(size)
	})
	if err != nil {
		return err
	}
	return whileAtLeast(1)
}

// inParallel starts no more work after a failure, and lets what has started finish.
func inParallel(n int, work func(i int) error) error {
	group, failed := errgroup.WithContext(context.Background())
	workers := min(n, journalWorkers)
	for first := range workers {
		group.Go(func() error {
			for i := first; i < n && failed.Err() == nil; i += workers {
				if err := work(i); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
