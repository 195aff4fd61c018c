package deliverylog

import (
	"context"
	"slices"
	"time"

	"whrecon/internal/classify"
	"whrecon/internal/exec"
	"whrecon/internal/recon"
	"whrecon/internal/spool"
	"whrecon/internal/trail"
)

// coverBins makes a day's bins a minute long.
const coverBins = 1500

// loggedTime is the time in which an event with no attempt was never sent.
type loggedTime struct {
	span recon.Window
	gaps []recon.Window
}

func (c loggedTime) classOf(sent time.Time) recon.DeliveryClass {
	if !c.span.Contains(sent) || slices.ContainsFunc(c.gaps, func(gap recon.Window) bool { return gap.Contains(sent) }) {
		return recon.NotLogged
	}
	return recon.NotSent
}

// measureLoggedTime asks the warehouse only if some event has no attempt.
func (r *Reader) measureLoggedTime(ctx context.Context, records *spool.Sorter) (loggedTime, error) {
	c := loggedTime{span: r.view.Grid.Window, gaps: []recon.Window{}}
	var attempted, silent bool
	err := r.eachDelivery(records, func(w undeliveredEvent, d recon.Delivery) error {
		attempted, silent = attempted || d.Attempts > 0, silent || d.Attempts == 0
		if d.Attempts == 0 && !w.Sent.Before(c.span.End) && w.Sent.Before(r.view.Began) {
			c.span.End = w.Sent.Add(time.Second)
		}
		return nil
	})
	if err != nil || !silent {
		return c, err
	}
	coverage, err := r.countActivity(ctx, recon.NewBins(c.span, time.Minute, coverBins))
	if err != nil {
		return c, err
	}
	c.gaps = coverage.Gaps()
	if !attempted && !slices.Equal(c.gaps, coverage.Whole()) {
		matches, err := r.logMatches(ctx)
		if err != nil {
			return c, err
		}
		if !matches {
			c.gaps = coverage.Whole()
			r.warn("The delivery log does not cover the window: it has none of the IDs tried, so no event is reported as never sent. " +
				"Check delivery_log.columns.event_id and delivery_log.where.")
			return c, nil
		}
	}
	r.warnOfGaps(c.gaps)
	return c, nil
}

func (r *Reader) countActivity(ctx context.Context, bins recon.Bins) (Coverage, error) {
	c := Coverage{Bins: bins, Undelivered: map[recon.Bin]uint64{}}
	for _, table := range []struct {
		side recon.Side
		into *map[recon.Bin]recon.Activity
	}{{recon.Sender, &c.Sent}, {recon.DeliveryLog, &c.Logged}} {
		var err error
		*table.into, err = exec.Map(ctx, r.trail, r.plan.Activity(table.side, r.view, bins))
		if err != nil {
			return c, err
		}
	}
	return c, r.events.Each(func(_, value []byte) error {
		d := spool.Decode(value)
		d.Flag()
		for _, sent := range decodeUndelivered(d).lacking {
			c.Undelivered[bins.Of(sent.at)] += sent.rows
		}
		return nil
	})
}

// undelivered lists the sender's rows that a lost or stale event lacks, each at its own time.
func undelivered(j *classify.Result) (lacking []sentRows) {
	for _, l := range j.Unmatched {
		if l.Side == recon.Sender && l.Class != recon.ClassTolerated && (len(j.Lost) > 0 || follows(l.Row, &j.Mismatch.Rows.Receiver, j.Counted.Sender)) {
			lacking = append(lacking, sentRows{NewUndeliveredRow(l.Row, false).Sent, l.Copies})
		}
	}
	return lacking
}

// follows reports whether one of the sender's rows, which are oldest first, comes after the
// state that the receiver holds. An earlier one may have arrived and been replaced.
func follows(row, held *recon.Row, sent []recon.Row) bool {
	reached := slices.IndexFunc(sent, func(r recon.Row) bool { return r.Hash == held.Hash })
	return slices.ContainsFunc(sent[reached+1:], func(r recon.Row) bool { return r.Hash == row.Hash })
}

// logMatches tries a few IDs that did arrive, since a log whose IDs are mapped
// wrongly has no attempt for anything.
func (r *Reader) logMatches(ctx context.Context) (bool, error) {
	keys, err := exec.All(ctx, r.trail.Always(&trail.Outcome{}), r.plan.SampleDeliveredKeys(r.view))
	if err != nil || len(keys) == 0 {
		return false, err
	}
	rows, err := exec.One(ctx, r.trail.Always(&trail.Outcome{}), r.plan.CountAttempts(r.view.Grid.Start, keys))
	return rows > 0, err
}

func (r *Reader) warnOfGaps(gaps []recon.Window) {
	if len(gaps) == 0 {
		return
	}
	how := "does not cover the time"
	if len(gaps) > 1 {
		how = "does not cover several periods"
	}
	clock := func(t time.Time) string { return t.In(r.zone).Format("2006-01-02 15:04") }
	r.warn("The delivery log %s from %s to %s: it lacks the attempts of events that were sent then, "+
		"so one with no attempt is not reported as never sent.", how, clock(gaps[0].Start), clock(gaps[len(gaps)-1].End))
}
