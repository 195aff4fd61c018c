package monitor

import (
	"context"
	"slices"
	"time"

	"whrecon/internal/ladder"
	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/history"
	"whrecon/internal/recon"
	"whrecon/internal/when"
)

// spareHours is how far a long catch-up lets the state outgrow its span.
const spareHours = 7 * 24 * time.Hour

// checkDay drills some hours of a day and stores the result. A day with any
// finding is drilled whole: an event can have wrong rows in several hours, and
// only then is it counted once, in the hour where a drill of the day counts it.
func (r *round) checkDay(ctx context.Context, day, hours recon.Window) error {
	whole := r.closedPart(day)
	stored := r.History.State.Within(whole)
	gone, err := r.expired(ctx, whole, stored)
	if err != nil {
		return err
	}
	if gone {
		// Only hours with a record can keep it. The checkpoint must not pass the others unchecked.
		whole.Start = recon.Latest(whole.Start, r.History.State.CheckedUntil)
		hours = whole
	}
	if whole.Empty() {
		return r.skip(ctx, day)
	}
	if slices.ContainsFunc(stored, func(h alert.Hour) bool { return h.Affected > 0 }) {
		hours = whole
	}
	checked, err := r.checker.Check(ctx, hours, nil)
	if err == nil && checked.Report.Affected > 0 && hours != whole {
		// A day's first finding costs its hours twice. Fingerprints cannot foretell
		// it, since they also differ for rows in flight and for the sender's retries.
		hours = whole
		checked, err = r.checker.Check(ctx, hours, nil)
	}
	if err != nil {
		return err
	}
	report := checked.Report
	r.Log.Info("drilled", "from", hours.Start, "to", hours.End, "verdict", report.Verdict,
		"sender_rows", report.Totals.Sender.Rows, "receiver_rows", report.Totals.Receiver.Rows, "affected", report.Affected, "in_flight", report.InFlight)

	err = r.store(ctx, func(s *history.State) {
		s.Revisit = with(without(s.Revisit, day.Start), r.settled(s, checked)...)
		s.Partial = without(s.Partial, day.Start)
		if hours != whole && whole.End.Equal(day.End) {
			s.Partial = with(s.Partial, day.Start)
		}
		policy := alert.Policy{Thresholds: r.Pair.Alert, Zone: r.Pair.Zone, Reevaluate: s.Settings != r.settings()}
		drilled := recon.Window{Start: hours.Start, End: report.Window.CheckedUntil}
		s.Hours = alert.Trim(policy.Update(s.Hours, day, drilled, checked.Hours))
		s.Incidents = alert.Track(s.Incidents, s.Hours, report.Now)
		s.CheckedUntil, s.Now, s.Watermark = recon.Latest(s.CheckedUntil, drilled.End), report.Now, report.Watermark
	})
	if err == nil && r.History.State.Oldest().Before(r.keepFrom().Add(-spareHours)) {
		err = r.publish(ctx, func(*history.State) {})
		r.start = r.History.State.Oldest()
	}
	return err
}

// expired reports whether rows have been removed from a day before the recheck
// span, as by a TTL. A drill would call them lost, so the day's record stands.
func (r *round) expired(ctx context.Context, day recon.Window, stored []alert.Hour) (bool, error) {
	if len(stored) == 0 || day.End.After(r.recheckFrom()) {
		return false, nil
	}
	tallies := r.tallies
	if !r.compared.Contains(day.Start) || !r.compared.Contains(stored[len(stored)-1].Hour) {
		var err error
		if tallies, err = r.checker.Checksums(ctx, day); err != nil {
			return false, err
		}
	}
	return slices.ContainsFunc(stored, func(h alert.Hour) bool {
		now := tallies[h.Hour]
		return slices.ContainsFunc(recon.BothSides[:], func(side recon.Side) bool {
			// Clearing away duplicates or extras is a repair, and takes no more than this.
			repairable := h.Affected + *h.Rows.Of(side) - min(h.Rows.Sender, h.Rows.Receiver)
			return now.Of(side).Rows+repairable < *h.Rows.Of(side)
		})
	}), nil
}

func (r *round) skip(ctx context.Context, day recon.Window) error {
	r.Log.Info("rows were removed from an old day, so its stored result is kept", "from", day.Start, "to", day.End)
	if state := r.History.State; !slices.Contains(state.Revisit, day.Start) && !slices.Contains(state.Partial, day.Start) {
		return nil
	}
	return r.store(ctx, func(s *history.State) {
		s.Revisit, s.Partial = without(s.Revisit, day.Start), without(s.Partial, day.Start)
	})
}

// settled lists the other days whose findings may have been settled by what
// changed in a drill's hours, though their own fingerprints are as they were:
// a late event can arrive with a new time, or under a new ID.
func (r *round) settled(before *history.State, checked ladder.Checked) (days []time.Time) {
	record := func(hour time.Time) alert.Hour {
		if found := before.Within(recon.Window{Start: hour, End: hour.Add(time.Hour)}); len(found) > 0 {
			return found[0]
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

func with(days []time.Time, more ...time.Time) []time.Time {
	days = append(days, more...)
	slices.SortFunc(days, time.Time.Compare)
	return slices.CompactFunc(days, time.Time.Equal)
}

func without(days []time.Time, day time.Time) []time.Time { return slices.DeleteFunc(days, day.Equal) }
