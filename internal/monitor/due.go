package monitor

import (
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/when"
)

// dueDays gives, by the start of each day, the span of its hours that need a drill.
func (r *round) dueDays(ctx context.Context) (map[time.Time]recon.Window, error) {
	state, due := r.History.State, map[time.Time]recon.Window{}
	add := func(hours recon.Window) {
		day := when.DayOf(hours.Start, r.Pair.Zone).Start
		if known, ok := due[day]; ok {
			hours = known.Union(hours)
		}
		due[day] = hours
	}
	if err := r.compare(ctx); err != nil {
		return nil, err
	}
	policy := r.policy(state)
	late := policy.Lateness(state.Hours)
	for _, h := range state.Hours {
		recent := !h.Hour.Before(r.recheckFrom())
		changed := anyContains(r.compared, h.Hour) && (h.Unchecked == alert.NoFile || !same(h, r.tallies[h.Hour]))
		aged := late.Stale(&h) && (recent || r.daily || h.AnyUnloaded())
		// Sides that differed with no finding may have one under a lower tolerance.
		differs := h.Affected > 0 || h.Fingerprints.Sender != h.Fingerprints.Receiver
		if h.Unchecked != alert.Expired && (h.InFlight > 0 || changed || aged || policy.Reevaluate && recent && differs) {
			add(recon.Window{Start: h.Hour, End: h.Hour.Add(time.Hour)})
		}
	}
	for from := recon.Latest(r.start, state.CheckedUntil); from.Before(r.closed); {
		day := when.DayOf(from, r.Pair.Zone)
		if day.End.After(r.closed) {
			add(recon.Window{Start: from, End: r.closed})
		} else {
			// Only a drill of the whole day sees an ID that both sides repeat across hours.
			add(r.closedPart(day))
		}
		from = day.End
	}
	for _, day := range slices.Concat(state.Partial, r.redo) {
		if hours := r.closedPart(when.DayOf(day, r.Pair.Zone)); (r.daily || slices.ContainsFunc(r.redo, day.Equal)) && !hours.Empty() {
			add(hours)
		}
	}
	return due, nil
}

// compare takes the fingerprints of the recheck span, and once a day of the lookback.
// It adds the older hours of an incident that counts in the exit code, so that a repair shows in the next run.
func (r *round) compare(ctx context.Context) error {
	from := r.recheckFrom()
	if r.daily {
		from = r.lookbackFrom()
	}
	if err := r.compareSpan(ctx, recon.Window{Start: from, End: r.History.State.CheckedUntil}); err != nil {
		return err
	}
	spans := r.currentSpans()
	if split := r.History.State.Split; split != nil {
		spans = append(spans, split.Incidents...)
	}
	for _, i := range spans {
		if r.mayBeRepaired(recon.Window{Start: from, End: i.End}) {
			older := recon.Window{Start: recon.Latest(i.Start, r.lookbackFrom()), End: recon.Earliest(i.End, from)}
			if err := r.compareSpan(ctx, older); err != nil {
				return err
			}
		}
	}
	return nil
}

// currentSpans has the hours of the incidents that count in the exit code.
func (j *Job) currentSpans() (spans []recon.Window) {
	for _, i := range j.History.State.Incidents {
		if i.Current(j.recheckFrom()) && !i.Overdue {
			spans = append(spans, i.Window)
		}
	}
	return spans
}

// mayBeRepaired looks at the part of an incident that has been compared, if it has one. That saves reading all of a loss of weeks every hour.
func (r *round) mayBeRepaired(compared recon.Window) bool {
	return compared.Empty() || slices.ContainsFunc(r.History.State.Within(compared), func(h alert.Hour) bool {
		return h.AnyAlerting() && h.Fingerprints.Receiver != r.tallies[h.Hour].Receiver.Fingerprint
	})
}

func (r *round) compareSpan(ctx context.Context, span recon.Window) error {
	if span.Start = recon.Latest(span.Start, r.start); span.Empty() {
		return nil
	}
	if err := r.readChecksums(ctx, span); err != nil {
		return err
	}
	r.compared = append(r.compared, span)
	r.Log.Info("compared fingerprints", "from", span.Start, "to", span.End)
	return nil
}

func anyContains(spans []recon.Window, hour time.Time) bool {
	return slices.ContainsFunc(spans, func(w recon.Window) bool { return w.Contains(hour) })
}

func same(stored alert.Hour, now recon.Sides[recon.Checksum]) bool {
	return stored.Rows == recon.Sides[uint64]{Sender: now.Sender.Rows, Receiver: now.Receiver.Rows} &&
		stored.Fingerprints == recon.Sides[recon.Fingerprint]{Sender: now.Sender.Fingerprint, Receiver: now.Receiver.Fingerprint}
}

// inOrder puts the days that move the checkpoint first, and then the others, newest first.
func inOrder(due map[time.Time]recon.Window, checkpoint time.Time) []time.Time {
	days := slices.SortedFunc(maps.Keys(due), time.Time.Compare)
	old := slices.IndexFunc(days, func(day time.Time) bool { return due[day].End.After(checkpoint) })
	if old < 0 {
		old = len(days)
	}
	slices.Reverse(days[:old])
	return slices.Concat(days[old:], days[:old])
}

// settings covers what can change a finding or an alert and leave the fingerprints as they were.
func (j *Job) settings() string {
	p := j.Pair
	// Stored states hold the checksum of this text, so a key that is not given must add nothing to it.
	text := fmt.Appendf(nil, "{%v %v %v}", p.Alert.MinEvents, p.Alert.MinShare, p.Alert.Amounts)
	text = fmt.Append(text, p.Compare, p.Margin, p.MaxLateness)
	if p.Alert.MaxShare != nil {
		text = fmt.Append(text, " ", *p.Alert.MaxShare)
	}
	if p.SplitBy != "" {
		text = fmt.Append(text, " ", p.SplitBy)
	}
	for _, own := range p.Values {
		text = fmt.Append(text, own.Values, own.Alert.MinEvents, own.Alert.MinShare, own.Alert.Ceiling(), own.Alert.Amounts)
	}
	if p.Tolerance.IsPositive() {
		text = fmt.Append(text, " tolerance ", p.Tolerance)
	}
	for _, role := range p.CustomRoles {
		text = fmt.Appendf(text, " %s:%s", role.Name, role.Kind)
	}
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(text))
}
