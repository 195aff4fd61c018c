package monitor

import (
	"context"
	"errors"
	"slices"
	"time"

	"whrecon/internal/ladder"
	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/history"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/when"
)

const (
	oneDay = 24 * time.Hour
	// spareHours is how far a long catch-up lets the state outgrow its span.
	spareHours = 7 * oneDay
	// recordedLife is how long the receiver's arrival times are trusted before they are measured again.
	recordedLife = 6 * time.Hour
)

// checkDay brings some hours of a day up to date, and stores the result.
func (r *round) checkDay(ctx context.Context, day, hours recon.Window) error {
	closed := r.closedPart(day)
	skipped, err := r.uncheckable(ctx, closed)
	if err != nil {
		return err
	}
	whole, hours := checkable(closed, skipped), checkable(hours, skipped)
	var checked *ladder.Checked
	if !hours.Empty() {
		if checked, hours, err = r.drill(ctx, day, whole, hours); err != nil {
			return err
		}
		checked.Hours = slices.DeleteFunc(checked.Hours, func(h report.CheckedHour) bool { return isSkipped(skipped, h.Hour) })
	}
	skipped = slices.DeleteFunc(skipped, func(s alert.Skipped) bool { return r.record(s.Hour) != nil && r.record(s.Hour).Unchecked == s.Why })
	if state := r.History.State; checked == nil && len(skipped) == 0 && !slices.ContainsFunc(slices.Concat(state.Revisit, state.Partial), day.Start.Equal) {
		return nil
	}
	if len(skipped) > 0 {
		r.Log.Info("some hours cannot be checked", "from", skipped[0].Hour, "hours", len(skipped), "why", skipped[0].Why)
	}

	result := dayResult{skipped: skipped, Drilled: alert.Drilled{Day: day, Whole: hours == whole}}
	if checked != nil {
		result.Hours, result.Counted, result.byValue = checked.Hours, checked.Counted, checked.Values
	}
	// The values go first, so that a run which dies between the two drills the day again.
	values, err := r.storeValues(ctx, result)
	if err != nil {
		return err
	}
	err = r.store(ctx, func(s *history.State) {
		s.Revisit, s.Partial = without(s.Revisit, day.Start), without(s.Partial, day.Start)
		s.Recorded, s.RecordedAt = r.recorded, r.recordedAt
		if checked != nil {
			s.Revisit, s.Watermark = with(s.Revisit, r.settled(s, *checked)...), checked.Report.Watermark
			if hours != whole && closed.End.Equal(day.End) {
				s.Partial = with(s.Partial, day.Start)
			}
		}
		if s.Split != nil {
			s.Split.Values = values
		}
		r.apply(s, result)
	})
	r.redo = without(r.redo, day.Start)
	if errors.Is(err, errOvertaken) && len(values) > 0 {
		r.redo = with(r.redo, day.Start)
	}
	if err == nil && r.History.State.Oldest().Before(r.keepFrom().Add(-spareHours)) {
		err = r.publish(ctx, func(*history.State) {})
		r.start = r.History.State.Oldest()
	}
	return err
}

// dayResult is what a run has found of some hours of a day.
type dayResult struct {
	alert.Drilled
	skipped []alert.Skipped
	byValue map[string]ladder.ValueHours
}

// apply judges a result, and enters it in a state.
func (j *Job) apply(s *history.State, result dayResult) {
	s.Hours = j.policy(s).Skip(s.Hours, result.skipped)
	if len(result.Hours) > 0 {
		s.Hours = j.policy(s).Update(s.Hours, result.Drilled)
	}
	s.Now, s.Incidents = j.now().UTC(), alert.Track(s.Incidents, s.Hours, j.now())
	if n := len(s.Hours); n > 0 {
		s.CheckedUntil = recon.Latest(s.CheckedUntil, s.Hours[n-1].Hour.Add(time.Hour))
	}
	s.Verified = s.VerifiedUntil()
}

func isSkipped(skipped []alert.Skipped, hour time.Time) bool {
	return slices.ContainsFunc(skipped, func(s alert.Skipped) bool { return s.Hour.Equal(hour) })
}

// checkable cuts the skipped hours off both ends of a window.
func checkable(w recon.Window, skipped []alert.Skipped) recon.Window {
	for !w.Empty() && isSkipped(skipped, w.Start) {
		w.Start = w.Start.Add(time.Hour)
	}
	for !w.Empty() && isSkipped(skipped, w.End.Add(-time.Hour)) {
		w.End = w.End.Add(-time.Hour)
	}
	return recon.Window{Start: w.Start.UTC(), End: w.End.UTC()}
}

// drill checks some hours of a day, and returns those that it did. A day with any finding is drilled
// whole: an event can have wrong rows in several hours, and only then is it counted once, in the hour
// where a drill of the day counts it. An hour that waits for its load is all findings, and can wait for that too.
func (r *round) drill(ctx context.Context, day, whole, hours recon.Window) (*ladder.Checked, recon.Window, error) {
	state := r.History.State
	late, watched := r.policy(state).Lateness(state.Hours), alert.Watched(state.Hours, day)
	differs := func(h report.CheckedHour) bool { return h.Affected > 0 && !late.Awaits(h.Hour) }
	if slices.ContainsFunc(state.Within(whole), func(h alert.Hour) bool { return differs(h.CheckedHour) }) {
		hours = whole
	}
	if err := r.findWatched(ctx); err != nil {
		return nil, hours, err
	}
	checked, err := r.checker.Check(ctx, hours, watched, r.watched)
	if err == nil && hours != whole && slices.ContainsFunc(checked.Hours, differs) {
		// A day's first finding costs its hours twice. Fingerprints cannot foretell
		// it, since they also differ for rows in flight and for the sender's retries.
		hours = whole
		checked, err = r.checker.Check(ctx, hours, watched, r.watched)
	}
	if err != nil {
		return nil, hours, err
	}
	found := checked.Report
	r.Log.Info("drilled", "from", hours.Start, "to", hours.End, "verdict", found.Verdict,
		"sender_rows", found.Totals.Sender.Rows, "receiver_rows", found.Totals.Receiver.Rows, "affected", found.Affected, "in_flight", found.InFlight)
	if found.Affected > 0 && r.now().Sub(r.recordedAt) >= recordedLife {
		if r.Pair.SplitBy == "" {
			r.recorded, err = r.checker.Outstanding(ctx)
		} else {
			r.recordedByValue, err = r.checker.OutstandingByValue(ctx)
		}
		r.recordedAt = r.now().UTC()
	}
	return &checked, hours, err
}

func (j *Job) policy(s *history.State) alert.Policy {
	p := alert.Policy{Thresholds: j.Pair.Alert, Zone: j.Pair.Zone, Now: j.now(), Recorded: s.Recorded, Reevaluate: s.Settings != j.settings(), Values: j.values}
	if s.Split != nil {
		p.SplitFrom = s.Split.From
	}
	return p
}

// settled lists the other days whose findings may have been settled by what
// changed in a drill's hours, though their own fingerprints are as they were:
// a late event can arrive with a new time, or under a new ID.
func (r *round) settled(before *history.State, checked ladder.Checked) (days []time.Time) {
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

func with(days []time.Time, more ...time.Time) []time.Time {
	days = append(days, more...)
	slices.SortFunc(days, time.Time.Compare)
	return slices.CompactFunc(days, time.Time.Equal)
}

func without(days []time.Time, day time.Time) []time.Time { return slices.DeleteFunc(days, day.Equal) }
