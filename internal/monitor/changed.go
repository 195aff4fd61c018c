package monitor

import (
	"context"
	"slices"
	"time"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/changes"
	"whrecon/internal/recon"
)

// findChanges looks at the recheck span, and once a day at the lookback.
// It adds the older hours of an incident that counts in the exit code, so that a repair shows in the next run.
func (r *round) findChanges(ctx context.Context) error {
	from := r.recheckFrom()
	if r.daily {
		from = r.lookbackFrom()
	}
	if err := r.compare(ctx, recon.Window{Start: recon.Earliest(from, r.newHours().Start), End: r.closed}); err != nil {
		return err
	}
	spans := r.currentSpans()
	if split := r.History.State.Split; split != nil {
		spans = append(spans, split.Incidents...)
	}
	for _, i := range spans {
		if r.mayBeRepaired(recon.Window{Start: from, End: i.End}) {
			older := recon.Window{Start: recon.Latest(i.Start, r.lookbackFrom()), End: recon.Earliest(i.End, from)}
			if err := r.compare(ctx, older); err != nil {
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

// mayBeRepaired looks at the part of an incident that has been compared, if it has one.
// Where only fingerprints can tell a change, that saves reading all of a loss of weeks every hour.
func (r *round) mayBeRepaired(compared recon.Window) bool {
	return compared.Empty() || slices.ContainsFunc(r.History.State.Within(compared), func(h alert.Hour) bool {
		return h.AnyAlerting() && r.changed[h.Hour].Receiver
	})
}

// compare tells which of a span's stored hours have changed. It hashes only those for which the tables cannot tell.
func (r *round) compare(ctx context.Context, span recon.Window) error {
	if span.Start = recon.Latest(span.Start, r.start); span.Empty() {
		return nil
	}
	var found recon.Sides[map[time.Time]changes.Change]
	for _, side := range recon.BothSides {
		var err error
		*found.Of(side), *r.markers.Of(side), err = changes.Since(ctx, changes.Request{
			Conns: r.sides.Conns, Plan: r.checker.Plan(), Side: side, Zone: r.Pair.Zone, Thorough: r.daily, Asked: []recon.Window{span},
			Kept: recon.Window{Start: recon.Earliest(r.lookbackFrom(), span.Start), End: recon.TrueTimes.End},
		}, *r.markers.Of(side))
		if err != nil {
			return err
		}
	}
	stored := r.History.State.Within(span)
	var unknown []time.Time
	for _, h := range stored {
		switch sender, receiver := found.Sender[h.Hour], found.Receiver[h.Hour]; {
		case sender == changes.Changed || receiver == changes.Changed:
			r.changed[h.Hour] = recon.Sides[bool]{Sender: sender != changes.Unchanged, Receiver: receiver != changes.Unchanged}
		case sender == changes.Unknown || receiver == changes.Unknown || h.Unchecked != "":
			unknown = append(unknown, h.Hour)
		default:
			r.checksums[h.Hour] = checksumsOf(&h)
		}
	}
	if err := r.readChecksums(ctx, unknown); err != nil {
		return err
	}
	for _, hour := range unknown {
		was, now := checksumsOf(r.record(hour)), r.checksums[hour]
		if was != now {
			r.changed[hour] = recon.Sides[bool]{Sender: was.Sender != now.Sender, Receiver: was.Receiver != now.Receiver}
		}
	}
	r.compared = append(r.compared, recon.Window{Start: span.Start, End: recon.Earliest(span.End, r.History.State.CheckedUntil)})
	r.Log.Info("looked for changes", "from", span.Start, "to", span.End, "hours_hashed", len(unknown), "hours_changed", len(r.changed))
	return nil
}

func checksumsOf(h *alert.Hour) (sums recon.Sides[recon.Checksum]) {
	for _, side := range recon.BothSides {
		*sums.Of(side) = recon.Checksum{Rows: *h.Rows.Of(side), Fingerprint: *h.Fingerprints.Of(side)}
	}
	return sums
}

// readChecksums fetches the present ones of some sorted hours.
func (r *round) readChecksums(ctx context.Context, hours []time.Time) error {
	if len(hours) == 0 {
		return nil
	}
	found, err := r.checker.Checksums(ctx, hours)
	if err != nil {
		return err
	}
	for _, hour := range hours {
		sums := found[hour]
		sums.Sender.Unkeyed, sums.Receiver.Unkeyed = 0, 0 // a record does not keep them
		r.checksums[hour] = sums
	}
	return nil
}
