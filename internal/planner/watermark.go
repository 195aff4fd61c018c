package planner

import (
	"fmt"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/timeset"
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
	// maxFetched does the same for a sample that Go holds.
	maxFetched = 100_000
)

// CountStored counts a side's stored rows in a span, which an index on time answers almost alone.
// The count only sizes other queries.
func (p *Plan) CountStored(task recon.Task, side recon.Side, span recon.Window) Query[uint64] {
	b := p.begin(task, side)
	return b.count(side, b.during(side, span), selectSpec{unmerged: true, estimate: true})
}

// DailyDelay measures each day's p99 of the seconds to an event's first stored row.
// It reads without FINAL, which would hide first arrivals.
func (p *Plan) DailyDelay(week recon.Window, sample Sample) Query[float64] {
	const side = recon.Receiver
	b, s := p.begin(recon.TaskWatermark, side), p.side(side)
	delay, perSecond := s.delay()
	return scalar[float64](b.done(over(queries.DailyDelay, [2]string{"side", b.read(side, selectSpec{
		columns: []string{
			fmt.Sprintf("intDiv(min(%s) - %s, %d) AS _wh_day", colOccurred, b.ticks(week.Start, s.layout.Occurred), 24*time.Hour/s.layout.Occurred),
			fmt.Sprintf("argMin(%s, %s) / %d AS _wh_delay", delay, colRecorded, perSecond),
		},
		where: b.sampled(week, sample), groupBy: []string{colKey}, limit: maxSampled, unmerged: true,
	})})))
}

// ReceiverWrites sums up the receiver's rows of each sampled event.
func (p *Plan) ReceiverWrites(week recon.Window, sample Sample) Query[Entry[uint64, recon.Writes]] {
	b := p.begin(recon.TaskWatermark, recon.Receiver)
	return b.writes(selectSpec{where: b.sampled(week, sample)})
}

// SenderWrites is ReceiverWrites for the sender's rows of those events.
func (p *Plan) SenderWrites(week recon.Window, sample Sample, keys []uint64) Query[Entry[uint64, recon.Writes]] {
	const side = recon.Sender
	b := p.begin(recon.TaskWatermark, side)
	where := []string{b.during(side, week.Widen(p.pair.Margin, p.pair.Margin)), colRecorded + " != 0"}
	// Only where the sides agree on the time are the events in the same stretches.
	if sample.ByTime && p.Rules.Compared.Has(recon.OccurredAt) {
		where = append(where, call("indexHint", b.during(side, sample.stretches(week)...)))
	}
	return b.writes(selectSpec{first: b.among(keys), where: where})
}

// KeepsStates reports whether a side's table is known not to replace an event's earlier rows.
func (p *Plan) KeepsStates(side recon.Side) bool {
	engine := p.side(side).schema.Stores
	return !Replaces(engine) && !Opaque(engine) && p.pair.Sides.Of(side).File == nil && !p.Copied(side)
}

func (b *builder) writes(r selectSpec) Query[Entry[uint64, recon.Writes]] {
	var key, rows, version uint64
	var occurred, first, last int64
	var status, value string
	res := newResult(append([]field{
		{colKey, &key},
		{call("min", colOccurred), &occurred},
		{call("min", colRecorded), &first},
		{call("max", colRecorded), &last},
		{"count()", &rows},
		{call("argMin", colVersion, colRecorded), &version},
		{call("argMin", call("substring", textOf(recon.Status), "1", fmt.Sprint(maxStatusLength)), colRecorded), &status},
	}, b.plan.valueFields(func(text string) string { return call("argMin", text, colRecorded) }, &value)...), func() (Entry[uint64, recon.Writes], error) {
		return Entry[uint64, recon.Writes]{key, recon.Writes{
			Occurred: b.layout.occurredAt(occurred), First: b.layout.recordedAt(first), Last: b.layout.recordedAt(last),
			Rows: rows, Version: recon.Version{Kind: b.layout.Version, Bits: version}, Status: status, Value: recon.SpelledText(value),
		}}, nil
	})
	r.groupBy, r.limit, r.unmerged = []string{colKey}, maxFetched, true
	return res.from(b, r)
}

// sampled selects the receiver's rows of a sample.
func (b *builder) sampled(week recon.Window, sample Sample) []string {
	const side = recon.Receiver
	where := []string{b.during(side, week), colRecorded + " != 0", colKeyed}
	switch unit := b.layout.Occurred; {
	case sample.ByTime:
		// The hint only prunes; testing each row against every span would be slow.
		hint := call("indexHint", b.during(side, sample.stretches(week)...))
		inStretch := fmt.Sprintf("(%s - %s) %% %d < %d", colOccurred, b.ticks(week.Start, unit), samplePeriod/unit, sample.stretch()/unit)
		where = append(where, hint, b.inTimes(inStretch, timeset.OfWindows(sample.stretches(week)...)))
	case sample.OneIn > 1:
		where = append(where, fmt.Sprintf("%s %% %d = 0", colKey, sample.OneIn))
	}
	return where
}

func (s Sample) stretch() time.Duration {
	return max(time.Second, (samplePeriod / time.Duration(s.OneIn)).Truncate(time.Second))
}

func (s Sample) stretches(week recon.Window) (spans []recon.Window) {
	for t := week.Start; t.Before(week.End); t = t.Add(samplePeriod) {
		spans = append(spans, recon.Window{Start: t, End: t.Add(s.stretch())})
	}
	return spans
}
