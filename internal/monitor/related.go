package monitor

import (
	"context"
	"time"

	"whrecon/internal/ladder"
	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/history"
	"whrecon/internal/recon"
	"whrecon/internal/when"
)

// daysToRevisit lists the days whose findings may have been changed by rows in other hours.
func (r *round) daysToRevisit(ctx context.Context) (due map[time.Time]*dueDay, err error) {
	due = map[time.Time]*dueDay{}
	if r.daily {
		if due, err = r.findRelated(ctx); err != nil {
			return nil, err
		}
	}
	for _, day := range r.History.State.Revisit {
		if day = when.DayOf(day, r.Pair.Zone).Start; due[day] == nil {
			due[day] = &dueDay{full: true}
		}
	}
	return due, nil
}

// relatedKeys is about how many keys are held, and looked for, at a time.
const relatedKeys = 1_000_000

// findRelated looks for all the lookback's examined events, and lists the days for which it finds other rows than before.
func (r *round) findRelated(ctx context.Context) (map[time.Time]*dueDay, error) {
	due := map[time.Time]*dueDay{}
	// What the cache does not list cannot be looked for, so only a drill can confirm it.
	for _, day := range r.History.State.Unconfirmed {
		due[when.DayOf(day, r.Pair.Zone).Start] = &dueDay{full: true}
	}
	var covered []time.Time
	var examined []recon.Window
	known := map[time.Time]uint64{}
	for _, day := range r.daysFrom(r.lookbackFrom()) {
		cache, err := r.cacheOf(ctx, day)
		if err != nil {
			return nil, err
		}
		listed, hasKeys := true, false
		for _, h := range r.History.State.Within(day) {
			result, cached := cache.result(h.Hour)
			listed, hasKeys = listed && (cached && !result.Unlisted || h.Unchecked != "" || isClean(&h)), hasKeys || len(result.Examined) > 0
			if recon.AnyContains(r.compared, h.Hour) && h.Unchecked == "" && isClean(&h) || cached && !result.Strays {
				covered = append(covered, h.Hour)
			}
		}
		if listed {
			delete(due, day.Start)
		}
		if known[day.Start] = cache.Related; hasKeys {
			examined = append(examined, day)
		}
	}
	found, err := r.sumRelated(ctx, examined, spansOf(covered))
	if err != nil {
		return nil, err
	}
	for day, sum := range known {
		if found[day] != sum {
			due[day] = &dueDay{full: true, related: new(found[day])}
		}
	}
	r.Log.Info("looked for the examined events in other hours", "days", len(examined), "days_to_drill", len(due))
	return due, nil
}

// sumRelated gives the checksum of each day's related rows.
func (r *round) sumRelated(ctx context.Context, days, covered []recon.Window) (map[time.Time]uint64, error) {
	sums := map[time.Time]uint64{}
	var keys ladder.ExaminedKeys
	for i, day := range days {
		cache, err := r.cacheOf(ctx, day)
		if err != nil {
			return nil, err
		}
		for _, result := range cache.Results {
			keys.Add(&result)
		}
		if keys.Len() < relatedKeys && i < len(days)-1 {
			continue
		}
		byHour, err := r.checker.Related(ctx, &keys, covered)
		if err != nil {
			return nil, err
		}
		for hour, sum := range byHour {
			sums[when.DayOf(hour, r.Pair.Zone).Start] += sum
		}
		keys = ladder.ExaminedKeys{}
	}
	return sums, nil
}

func isClean(h *alert.Hour) bool {
	return h.Affected == 0 && h.Rows.Sender == h.Rows.Receiver && h.Fingerprints.Sender == h.Fingerprints.Receiver
}

// settled lists the other days whose findings may have been settled by what
// changed in a drill's hours, though their own fingerprints are as they were:
// a late event can arrive with a new time, or under a new ID.
func (r *round) settled(before *history.State, checked ladder.Drilled) (days []time.Time) {
	record := func(hour time.Time) alert.Hour {
		if found := before.Hour(hour); found != nil {
			return *found
		}
		return alert.Hour{}
	}
	changed, newExtras := map[time.Time]bool{}, false
	for _, h := range checked.Hours {
		was := record(h.Hour)
		changed[h.Hour] = h.Rows != was.Rows || h.Fingerprints != was.Fingerprints
		newExtras = newExtras || h.Findings[recon.Extra] > was.Findings[recon.Extra]
	}
	for link := range checked.Links {
		if changed[link.Inside] && record(link.Outside).Affected > 0 {
			days = with(days, when.DayOf(link.Outside, r.Pair.Zone).Start)
		}
	}
	if newExtras && checked.Report.Replays > 0 {
		for _, h := range before.Within(recon.Window{Start: r.recheckFrom(), End: checked.Report.Window.Start}) {
			if h.Findings[recon.Missing] > 0 {
				days = with(days, when.DayOf(h.Hour, r.Pair.Zone).Start)
			}
		}
	}
	return days
}
