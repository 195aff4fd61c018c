package planner

import (
	"fmt"
	"time"

	"whrecon/internal/recon"
	"whrecon/queries"
)

// Sample says which of a week's events the watermark is measured on.
type Sample struct {
	// OneIn is the share: 1 takes every event.
	OneIn uint64
	// ByTime takes short stretches of time, which the index can skip to, rather
	// than a share of the IDs, which reads the whole week.
	ByTime bool
}

const (
	// samplePeriod is a little over an hour, so that each day the stretches
	// sweep through the minutes at which hourly loads come.
	samplePeriod = 3750 * time.Second
	// maxSampled bounds memory when the times are too lumpy to sample by.
	maxSampled = 2_000_000
)

// Stored counts a side's stored rows in a span, which an index on time answers almost alone.
func (p *Plan) Stored(task recon.Task, side recon.Side, span recon.Window) Query {
	b := p.begin(task, side)
	return b.done(b.read(side, reading{columns: []string{"count()"}, where: []string{b.during(side, span)}, unmerged: true}))
}

// DailyDelay measures each day's p99 of the time to an event's first arrival.
// It reads without FINAL, which would hide first arrivals.
func (p *Plan) DailyDelay(week recon.Window, sample Sample) Query {
	const side = recon.Receiver
	b, s := p.begin(recon.TaskWatermark, side), p.side(side)
	unit := s.layout.Occurred
	elapsed := fmt.Sprintf("(%s - %s)", colOccurred, b.ticks(week.Start, unit))
	where := []string{b.during(side, week), colRecorded + " != 0", colKeyed}
	switch {
	case sample.ByTime:
		stretch := max(time.Second, (samplePeriod / time.Duration(sample.OneIn)).Truncate(time.Second))
		var spans []recon.Window
		for t := week.Start; t.Before(week.End); t = t.Add(samplePeriod) {
			spans = append(spans, recon.Window{Start: t, End: t.Add(stretch)})
		}
		// The hint only prunes; testing each row against every span would be slow.
		where = append(where, call("indexHint", b.during(side, spans...)), fmt.Sprintf("%s %% %d < %d", elapsed, samplePeriod/unit, stretch/unit))
	case sample.OneIn > 1:
		where = append(where, fmt.Sprintf("%s %% %d = 0", colKey, sample.OneIn))
	}
	original := "1"
	if Replaces(s.schema.Stores) && s.value(recon.StatusVersion).integer() {
		// A merge may have left only a late update, which is not delay.
		original = call("min", colVersion) + " <= 1"
	}
	delay, perSecond := s.delay()
	return b.done(over(queries.DailyDelay, [2]string{"side", b.read(side, reading{
		columns: []string{
			fmt.Sprintf("intDiv(min(%s), %d) AS _wh_day", elapsed, 24*time.Hour/unit),
			fmt.Sprintf("argMin(%s, %s) / %d AS _wh_delay", delay, colRecorded, perSecond),
			original + " AS _wh_original",
		},
		where: where, groupBy: []string{colKey}, limit: maxSampled, unmerged: true,
	})}))
}
