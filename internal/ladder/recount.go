package ladder

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// recountBytes is what a row costs the server in a recount.
const recountBytes = 512

// Recount is an hour as one pass over each side shows it.
type Recount struct {
	// totals has no findings.
	totals HourResult
	// others has what the sides must agree on, of all events but the known ones.
	others recon.Sides[recon.Fingerprint]
	known  map[uint64]*recon.Sides[planner.RecountGroup]
	// needsDrill marks an hour with a repeated version among the others, or with rows that only a drill can sum up.
	needsDrill bool
}

// Checksums gives the hour's rows and fingerprints.
func (c *Recount) Checksums() (sums recon.Sides[recon.Checksum]) {
	for _, side := range recon.BothSides {
		*sums.Of(side) = recon.Checksum{Rows: *c.totals.Rows.Of(side), Fingerprint: *c.totals.Fingerprints.Of(side)}
	}
	return sums
}

// Known lists those of the keys that were asked for which have a row in the hour.
func (c *Recount) Known() []uint64 { return slices.Collect(maps.Keys(c.known)) }

// Prove returns the hour's result without a drill, if its examined events have the rows that they had
// in an earlier result, and the sides agree on all others. A zero result stands for an hour with no finding.
func (c *Recount) Prove(earlier HourResult) (result HourResult, proven bool) {
	if c.needsDrill || earlier.Unlisted || earlier.Rebooked || earlier.InFlight > 0 || earlier.Findings[recon.Unkeyed] > 0 {
		return result, false
	}
	rest := maps.Clone(c.known)
	for _, event := range earlier.Examined {
		now := rest[event.Key]
		if now == nil || now.Sender.Fingerprint != event.Fingerprints.Sender || now.Receiver.Fingerprint != event.Fingerprints.Receiver {
			return result, false
		}
		delete(rest, event.Key)
	}
	for _, event := range rest {
		if event.Sender.Compared != event.Receiver.Compared || event.Sender.Repeated+event.Receiver.Repeated > 0 {
			return result, false
		}
	}
	if c.others.Sender != c.others.Receiver {
		return result, false
	}
	result = earlier
	result.CheckedHour, result.Values = withTotals(earlier.CheckedHour, c.totals.CheckedHour), maps.Clone(c.totals.Values)
	for value, totals := range result.Values {
		result.Values[value] = withTotals(earlier.Values[value], totals)
	}
	for value, own := range earlier.Values {
		// The sender may have the event under this value in another hour.
		if _, hasRows := result.Values[value]; !hasRows && own.Affected > 0 {
			result.Values[value] = withTotals(own, report.CheckedHour{Hour: own.Hour})
		}
	}
	return result, true
}

func withTotals(findings, totals report.CheckedHour) report.CheckedHour {
	findings.Hour, findings.Rows, findings.Fingerprints, findings.Totals = totals.Hour, totals.Rows, totals.Fingerprints, totals.Totals
	return findings
}

func (c *Recount) add(side recon.Side, g planner.RecountGroup) {
	enter := func(h *report.CheckedHour) {
		h.Hour = c.totals.Hour
		*h.Rows.Of(side) += g.Rows
		*h.Fingerprints.Of(side) += g.Fingerprint
		h.Totals.Of(side).Add(g.Currency, g.CurrencyTotal)
	}
	enter(&c.totals.CheckedHour)
	if values := c.totals.Values; values != nil {
		own := values[g.Value]
		enter(&own)
		values[g.Value] = own
	}
	c.needsDrill = c.needsDrill || g.Irregular > 0 || g.Known == 0 && g.Repeated > 0
	if g.Known == 0 {
		*c.others.Of(side) += g.Compared
		return
	}
	if c.known[g.Known] == nil {
		c.known[g.Known] = &recon.Sides[planner.RecountGroup]{}
	}
	*c.known[g.Known].Of(side) = g
}

// Recount reads some sorted hours once. known has the keys of the events that earlier drills have examined.
func (w *Checker) Recount(ctx context.Context, hours []time.Time, known []uint64) (counts map[time.Time]*Recount, err error) {
	scope := w.scopeOf(hours)
	err = w.inLessMemory(ctx, func(memory uint64) error {
		counts = map[time.Time]*Recount{}
		for _, hour := range hours {
			counts[hour] = &Recount{totals: HourResult{CheckedHour: report.CheckedHour{Hour: hour}}, known: map[uint64]*recon.Sides[planner.RecountGroup]{}}
			if w.pair.SplitBy != "" {
				counts[hour].totals.Values = map[string]report.CheckedHour{}
			}
		}
		// The receiver is read first: whatever it shows, the sender had sent by then.
		for _, side := range []recon.Side{recon.Receiver, recon.Sender} {
			if err := w.recountSide(ctx, side, scope, known, memory, counts); err != nil {
				return err
			}
		}
		return nil
	})
	return counts, err
}

// recountSide takes as many hours at a time as fit in memory, and slices only an hour that does not fit alone.
func (w *Checker) recountSide(ctx context.Context, side recon.Side, scope planner.Scope, known []uint64, memory uint64, counts map[time.Time]*Recount) error {
	grid, all := scope.View.Grid, scope.Hours
	rows, err := exec.One(ctx, w.conns, w.plan.CountStored(recon.TaskRecount, side, grid.Window))
	if err != nil {
		return err
	}
	hourBytes := max(1, rows*recountBytes/uint64(len(grid.Hours())))
	for scope.Hours = range slices.Chunk(all, int(max(1, memory/hourBytes))) {
		for _, scope.Slice = range planner.Slices(hourBytes, memory) {
			err := exec.Each(ctx, w.conns, w.byValue.Recount(side, scope, known), func(g planner.RecountGroup) error {
				count := counts[grid.StartOf(g.Hour)]
				count.add(side, g)
				return limitValues(w.pair, grid.Start, len(count.totals.Values))
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// inLessMemory does some work again from its start if it is cut off, or in smaller slices if it runs out of memory.
func (w *Checker) inLessMemory(ctx context.Context, work func(memory uint64) error) error {
	for memory := min(w.conns.Sender.Memory(), w.conns.Receiver.Memory()); ; memory /= 4 {
		err := w.conns.RetryInterrupted(ctx, func() error { return work(memory) })
		if !errors.Is(err, exec.ErrMemory) || memory/4 < MinMemory {
			return err
		}
	}
}

// HoursStandAlone reports whether the results of a window's sorted hours add up to the window's, because no ID
// has rows in two of them. It reads only IDs and times.
func (w *Checker) HoursStandAlone(ctx context.Context, results []HourResult) (alone bool, err error) {
	starts := make([]time.Time, len(results))
	var rows, events recon.Sides[uint64]
	for i, h := range results {
		starts[i] = h.Hour
		for _, side := range recon.BothSides {
			*rows.Of(side) += *h.Rows.Of(side)
			*events.Of(side) += h.Totals.Of(side).Events()
		}
	}
	scope := w.scopeOf(starts)
	err = w.inLessMemory(ctx, func(memory uint64) error {
		alone = true
		for _, side := range recon.BothSides {
			var all planner.HourlyIDs
			for _, scope.Slice = range planner.Slices(*rows.Of(side)*repeatsBytes, memory) {
				ids, err := exec.One(ctx, w.conns, w.plan.CountHourlyIDs(side, scope))
				if err != nil {
					return err
				}
				all.IDs, all.ByHour = all.IDs+ids.IDs, all.ByHour+ids.ByHour
			}
			if alone = all.IDs == all.ByHour && all.IDs == *events.Of(side); !alone {
				break
			}
		}
		return nil
	})
	return alone, err
}
