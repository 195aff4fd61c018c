package search

import (
	"context"
	"maps"
	"slices"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/source"
)

// backdated returns how long before the sender the receiver may date an event, as when it goes by the click.
func (r *retention) backdated(ctx context.Context) (by time.Duration, err error) {
	switch {
	case r.side == recon.Sender, r.plan.Rules.Compared.Has(recon.OccurredAt):
		return 0, nil
	case r.backdating == nil:
		by, err = r.measureBackdating(ctx)
		r.backdating = &by
	}
	return *r.backdating, err
}

func (r *retention) measureBackdating(ctx context.Context) (time.Duration, error) {
	const sampled = 2000
	most := r.plan.MaxLateness()
	if !r.plan.CanRead(recon.Sender) {
		return most, nil
	}
	samples := r.samples()
	// The first rows of a span are its oldest, so the shortest span goes first.
	lastDays := recon.Window{Start: samples[0].End.AddDate(0, 0, -2), End: samples[0].End}
	for _, span := range append([]recon.Window{lastDays}, samples...) {
		sent, err := exec.All(ctx, r.trail, r.plan.SampleTimes(span, sampled))
		if err != nil {
			return most, source.UnlessRefused(err)
		}
		if len(sent) == 0 {
			continue
		}
		events := earliestTimes(sent)
		times := slices.SortedFunc(maps.Values(events), time.Time.Compare)
		around := recon.Window{Start: times[0], End: times[len(times)-1]}.Widen(most, 24*time.Hour)
		received, err := exec.All(ctx, r.trail, r.plan.TimesOf(slices.Sorted(maps.Keys(events)), around))
		if err != nil {
			return most, source.UnlessRefused(err)
		}
		longest, compared := longestBackdating(sent, received)
		switch {
		case longest > recon.ClockSlack:
			// The TTL has taken the rows that were dated earliest, so no sample shows how early that can be.
			return max(longest, most), nil
		case compared:
			return longest, nil
		}
	}
	return most, nil
}

// longestBackdating compares when each side first dates the events of which both have the same row.
// A receiver that lacks an update has an earlier time too, but not because it backdates.
func longestBackdating(sent, received []planner.DatedRow) (longest time.Duration, compared bool) {
	held := map[[2]uint64]bool{}
	for _, row := range received {
		held[[2]uint64{row.Key, row.Hash}] = true
	}
	sentAt, receivedAt := earliestTimes(sent), earliestTimes(received)
	for _, row := range sent {
		if held[[2]uint64{row.Key, row.Hash}] {
			longest, compared = max(longest, sentAt[row.Key].Sub(receivedAt[row.Key])), true
		}
	}
	return longest, compared
}

func earliestTimes(rows []planner.DatedRow) map[uint64]time.Time {
	times := map[uint64]time.Time{}
	for _, row := range rows {
		if earlier, known := times[row.Key]; !known || row.At.Before(earlier) {
			times[row.Key] = row.At
		}
	}
	return times
}
