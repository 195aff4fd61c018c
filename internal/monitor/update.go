package monitor

import (
	"context"
	"maps"
	"slices"
	"time"

	"whrecon/internal/ladder"
	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/when"
)

// dayUpdate brings the cached results of one day up to date, and reads as little as will prove them.
type dayUpdate struct {
	*round
	day   recon.Window
	cache *dayCache
	late  *alert.Lateness

	// skipped has the hours that cannot be checked, and updated those whose result is to be judged.
	skipped map[time.Time]alert.Skipped
	updated map[time.Time]bool
	drills  []ladder.Drilled
	// whole says that the day was drilled in one piece, and complete that it needs no further look as a whole.
	whole, complete bool
	// unconfirmed says that some examined events were not looked up at the full reach.
	unconfirmed bool
	scatter     []recon.Scatter
	// revisit has other days whose examined events have a row in this one.
	revisit []time.Time
}

func (r *round) updateDay(ctx context.Context, day recon.Window, due *dueDay) (*dayUpdate, error) {
	cache, err := r.cacheOf(ctx, day)
	if err != nil {
		return nil, err
	}
	state := r.History.State
	u := &dayUpdate{
		round: r, day: day, cache: cache, late: r.policy(state).Lateness(state.Hours),
		skipped: map[time.Time]alert.Skipped{}, updated: map[time.Time]bool{},
	}
	if due.full {
		return u, u.drillWhole(ctx, r.checker.FullReach())
	}
	// A day of which nothing is known is drilled in one piece, which also shows it as a whole.
	inOnePiece := due.closing && len(cache.Results) == 0 || u.needsOnePiece()
	if !inOnePiece {
		if err := u.updateHours(ctx, due.hours); err != nil {
			return nil, err
		}
		inOnePiece = u.needsOnePiece()
	}
	if !inOnePiece && (due.closing || u.differs()) {
		if inOnePiece, err = u.addOtherHours(ctx, due.closing); err != nil {
			return nil, err
		}
	}
	if inOnePiece {
		return u, u.drillWhole(ctx, u.reach())
	}
	return u, nil
}

// differs reports whether the day has a finding. An hour that waits for its load is all findings, and does not count.
func (u *dayUpdate) differs() bool {
	return slices.ContainsFunc(hoursOf(u.closedPart(u.day)), func(hour time.Time) bool {
		affected := uint64(0)
		if result, cached := u.cache.result(hour); cached {
			affected = result.Affected
		} else if record := u.record(hour); record != nil {
			affected = record.Affected
		}
		return affected > 0 && !u.late.Awaits(hour)
	})
}

// needsOnePiece reports whether an event may have wrong rows in several of the day's hours. Only a
// drill of the whole day then counts it once, and in the hour where any other drill of the day does.
func (u *dayUpdate) needsOnePiece() bool {
	unknown := slices.ContainsFunc(u.History.State.Within(u.day), func(h alert.Hour) bool {
		_, cached := u.cache.result(h.Hour)
		return !cached && h.Affected > 0 && h.Unchecked == ""
	})
	return (u.cache.Spread > 0 || unknown) && u.differs()
}

// addOtherHours gives every closed hour a result, since a day with a finding is judged as a whole, and so is one that closes.
func (u *dayUpdate) addOtherHours(ctx context.Context, closing bool) (needsOnePiece bool, err error) {
	others := map[time.Time]need{}
	for _, hour := range hoursOf(u.closedPart(u.day)) {
		if _, skipped := u.skipped[hour]; !skipped && !u.updated[hour] {
			others[hour] = needsJudging
		}
	}
	if err := u.updateHours(ctx, others); err != nil || u.needsOnePiece() {
		return true, err
	}
	if results := u.results(); closing && len(results) > 0 {
		alone, err := u.checker.HoursStandAlone(ctx, results)
		if err != nil || !alone {
			return true, err
		}
	}
	u.complete = closing
	return false, nil
}

// results returns those that are to be judged, in order.
func (u *dayUpdate) results() (results []ladder.HourResult) {
	for _, hour := range slices.SortedFunc(maps.Keys(u.updated), time.Time.Compare) {
		result, _ := u.cache.result(hour)
		results = append(results, result)
	}
	return results
}

func (u *dayUpdate) keep(result ladder.HourResult) {
	u.cache.Results[result.Hour.Unix()], u.updated[result.Hour] = result, true
}

// updateHours recounts the hours that have changed, and drills those that the recount does not prove.
func (u *dayUpdate) updateHours(ctx context.Context, needs map[time.Time]need) error {
	var toRead, toRecount []time.Time
	for _, hour := range slices.SortedFunc(maps.Keys(needs), time.Time.Compare) {
		result, cached := u.cache.result(hour)
		if needs[hour] == needsJudging && cached {
			u.keep(result)
			continue
		}
		toRead = append(toRead, hour)
		if record := u.record(hour); needs[hour] != needsDrill && (record == nil || record.Unchecked != alert.Expired) {
			toRecount = append(toRecount, hour)
		}
	}
	proven, err := u.recount(ctx, toRecount)
	if err != nil {
		return err
	}
	if toRead, err = u.withoutUncheckable(ctx, toRead); err != nil {
		return err
	}
	var toDrill []time.Time
	for _, hour := range toRead {
		if result, ok := proven[hour]; ok {
			u.keep(result)
		} else {
			toDrill = append(toDrill, hour)
		}
	}
	for _, span := range spansOf(toDrill) {
		if u.needsOnePiece() {
			break
		}
		if err := u.drill(ctx, span, u.reach()); err != nil {
			return err
		}
	}
	return nil
}

// withoutUncheckable sets aside those of some sorted hours that cannot be checked.
func (u *dayUpdate) withoutUncheckable(ctx context.Context, hours []time.Time) ([]time.Time, error) {
	skipped, err := u.uncheckable(ctx, hours)
	for _, s := range skipped {
		u.skipped[s.Hour] = s
		delete(u.updated, s.Hour)
		delete(u.cache.Results, s.Hour.Unix())
	}
	return slices.DeleteFunc(hours, u.isSkipped), err
}

func (u *dayUpdate) isSkipped(hour time.Time) bool {
	_, skipped := u.skipped[hour]
	return skipped
}

// recount returns the results of those hours whose findings are proven to be as they were.
func (u *dayUpdate) recount(ctx context.Context, hours []time.Time) (map[time.Time]ladder.HourResult, error) {
	if len(hours) == 0 {
		return nil, nil
	}
	recent, err := u.recentResults(ctx, u.cache)
	if err != nil {
		return nil, err
	}
	examinedIn := map[uint64]time.Time{}
	for _, result := range recent {
		for _, event := range result.Examined {
			examinedIn[event.Key] = result.Hour
		}
	}
	counts, err := u.checker.Recount(ctx, hours, slices.Sorted(maps.Keys(examinedIn)))
	if err != nil {
		return nil, err
	}
	proven := map[time.Time]ladder.HourResult{}
	for hour, count := range counts {
		u.checksums[hour] = count.Checksums()
		for _, key := range count.Known() {
			if err := u.noteRowIn(ctx, hour, examinedIn[key]); err != nil {
				return nil, err
			}
		}
		earlier, _ := u.cache.result(hour)
		// A row that came and is hidden, by the filter or a delete, leaves the fingerprints as they were, but not the findings.
		hidden := earlier.Affected > 0 && earlier.Fingerprints == (recon.Sides[recon.Fingerprint]{
			Sender: u.checksums[hour].Sender.Fingerprint, Receiver: u.checksums[hour].Receiver.Fingerprint,
		})
		if result, ok := count.Prove(earlier); ok && !hidden {
			proven[hour] = result
		}
	}
	u.Log.Info("recounted", "from", hours[0], "hours", len(hours), "proven", len(proven))
	return proven, nil
}

// noteRowIn has an event's day drilled again, if it now has a row further away than any that was known.
func (u *dayUpdate) noteRowIn(ctx context.Context, hour, examinedIn time.Time) error {
	apart, day := hour.Sub(examinedIn).Abs(), when.DayOf(examinedIn, u.Pair.Zone)
	if apart == 0 {
		return nil
	}
	if !u.day.Contains(examinedIn) {
		other, err := u.cacheOf(ctx, day)
		if err != nil {
			return err
		}
		if apart > other.Spread && apart <= u.checker.FullReach() {
			u.revisit = with(u.revisit, day.Start)
		}
	}
	u.cache.Spread = max(u.cache.Spread, apart)
	return nil
}

// reach is how far the day's events are first looked for.
func (u *dayUpdate) reach() time.Duration {
	full := u.checker.FullReach()
	return min(full, max(u.cache.Spread, u.History.State.Scatter.Reach(u.Pair.Margin, full)))
}

func (u *dayUpdate) drillWhole(ctx context.Context, reach time.Duration) error {
	closed := u.closedPart(u.day)
	hours, err := u.withoutUncheckable(ctx, hoursOf(closed))
	u.whole, u.complete = true, closed.End.Equal(u.day.End)
	if err != nil || len(hours) == 0 {
		return err
	}
	u.unconfirmed = false
	return u.drill(ctx, recon.Window{Start: hours[0], End: hours[len(hours)-1].Add(time.Hour)}, reach)
}

// drill goes on to the full reach at any sign of an event whose rows are further away.
func (u *dayUpdate) drill(ctx context.Context, window recon.Window, reach time.Duration) error {
	drilled, err := u.checker.Check(ctx, window, reach)
	if err != nil {
		return err
	}
	found, full := drilled.Report, u.checker.FullReach()
	u.Log.Info("drilled", "from", window.Start, "to", window.End, "reach", reach.String(), "verdict", found.Verdict,
		"sender_rows", found.Totals.Sender.Rows, "receiver_rows", found.Totals.Receiver.Rows, "affected", found.Affected, "in_flight", found.InFlight)
	if reach < full {
		further, err := u.pointsFurther(ctx, drilled, window.Widen(reach, reach))
		if err != nil {
			return err
		}
		if further {
			return u.drill(ctx, window, full)
		}
		u.unconfirmed = u.unconfirmed || drilled.Scatter.Events > 0
	} else {
		u.scatter = append(u.scatter, drilled.Scatter)
	}
	if u.whole && reach == full {
		u.cache.Spread = 0
	}
	u.cache.Spread = max(u.cache.Spread, drilled.Spread)
	if underOtherIDs(found) {
		u.cache.Spread = full
	}
	for _, result := range drilled.Hours {
		if !u.isSkipped(result.Hour) {
			u.keep(result)
		}
	}
	u.drills = append(u.drills, drilled)
	return nil
}

// underOtherIDs reports whether findings rest on rows with other IDs, of which a drill does not say where they are.
func underOtherIDs(found *report.Report) bool { return found.Findings[recon.Rekeyed]+found.Replays > 0 }

// pointsFurther reports whether a drill found a receiver's row with no sender's, or an event that shares a key with one outside its reach.
func (u *dayUpdate) pointsFurther(ctx context.Context, drilled ladder.Drilled, reached recon.Window) (bool, error) {
	if drilled.Report.Findings[recon.Extra] > 0 || underOtherIDs(drilled.Report) {
		return true, nil
	}
	recent, err := u.recentResults(ctx, u.cache)
	var keys ladder.ExaminedKeys
	for _, result := range drilled.Hours {
		keys.Add(&result)
	}
	return slices.ContainsFunc(recent, func(other ladder.HourResult) bool { return !reached.Contains(other.Hour) && keys.Shares(&other) }), err
}
