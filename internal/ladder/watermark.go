package ladder

import (
	"context"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/trail"
)

const (
	watermarkSpan = 7 * 24 * time.Hour
	// sampledEvents gives each day a p99 that rests on over a hundred events.
	sampledEvents = 80_000
	// thinSample is one in so many, from which stretches of time save more than their edges cost.
	thinSample = 4
	// fetchedEvents is the smaller sample that Go holds.
	fetchedEvents = 20_000
	// sampledBytes is what a sampled event costs the server, with room to spare.
	sampledBytes = 1024
)

// MeasureWatermark sets how far the data is taken to be complete.
func (d *Session) MeasureWatermark(ctx context.Context) error {
	var days []float64
	now := d.knownUntil()
	if d.Rules.Mapped.Receiver.Has(recon.RecordedAt) {
		var err error
		if days, err = d.dailyDelays(ctx, now.Truncate(time.Second)); err != nil {
			return err
		}
	}
	d.applyDelays(days)
	return nil
}

func (d *Session) applyDelays(days []float64) {
	now := d.knownUntil()
	d.Report.Watermark, d.Report.WatermarkBasis = d.Pair.Watermark.Apply(now, days)
	if now.Before(d.Now) {
		d.Report.WatermarkBasis.FileWritten = now
	}
}

func (d *Session) dailyDelays(ctx context.Context, now time.Time) (days []float64, err error) {
	week := recon.Window{Start: now.Add(-watermarkSpan), End: now}
	rows, err := exec.One(ctx, d.Trail, d.Plan.CountStored(recon.TaskWatermark, recon.Receiver, week))
	if err != nil {
		return nil, err
	}
	err = d.sampleWeek(rows, sampledEvents, func(sample planner.Sample) (bool, error) {
		days, err = exec.All(ctx, d.Trail.Always(&trail.Outcome{}), d.Plan.DailyDelay(week, sample))
		return len(days) > 0, err
	})
	// Updates can only make the delay seem longer, so one that is short needs no second look.
	if watermark, _ := d.Pair.Watermark.Apply(now, days); err != nil || !watermark.Before(now.Add(-d.Pair.Watermark.Min).Truncate(time.Second)) {
		return days, err
	}
	delays, err := d.withoutUpdates(ctx, week, rows, fetchedEvents)
	return delays[""].DailyP99(week.Start), err
}

// sampleWeek tries to read about so many events of a week that has so many rows.
func (d *Session) sampleWeek(rows, events uint64, read func(planner.Sample) (found bool, err error)) error {
	leastByTime := uint64(thinSample)
	if d.Plan.Copied(recon.Receiver) {
		// A sample by ID would copy the whole week.
		events, leastByTime = min(events, fetchedEvents), 2
	}
	sample := planner.Sample{OneIn: max(1, rows/min(events, d.Memory/sampledBytes))}
	for sample.ByTime = sample.OneIn >= leastByTime; ; sample.ByTime = false {
		// Times that come in lumps can fall between the stretches.
		if found, err := read(sample); err != nil || found || !sample.ByTime {
			return err
		}
	}
}

// measuredDelays is the delays of some sampled events. told is false if they have nothing by which to tell an update.
type measuredDelays struct {
	recon.EventDelays
	told bool
}

// withoutUpdates measures the delay again, since a receiver that keeps only an event's last state shows
// the time of the update as that of its arrival. Unless the plan is split, the only value is "".
func (d *Session) withoutUpdates(ctx context.Context, week recon.Window, rows, events uint64) (map[string]measuredDelays, error) {
	writes := func(q planner.Query[planner.Entry[uint64, recon.Writes]]) (map[uint64]recon.Writes, error) {
		return exec.Map(ctx, d.Trail.Always(&trail.Outcome{}), q)
	}
	var received map[uint64]recon.Writes
	var sample planner.Sample
	err := d.sampleWeek(rows, events, func(s planner.Sample) (found bool, err error) {
		sample = s
		received, err = writes(d.Plan.ReceiverWrites(week, sample))
		return len(received) > 0, err
	})
	if err != nil {
		return nil, err
	}
	measured, open := map[string]measuredDelays{}, map[string]recon.Arrivals{}
	var keys []uint64
	for value, own := range writesByValue(received) {
		arrivals := recon.NewArrivals(own)
		if delays := arrivals.ByVersion(); delays != nil {
			measured[value] = measuredDelays{delays, true}
		} else {
			open[value], keys = arrivals, append(keys, arrivals.Keys()...)
		}
	}
	var sent map[uint64]recon.Writes
	if len(keys) > 0 && d.Rules.Mapped.Sender.Has(recon.RecordedAt) {
		if sent, err = writes(d.Plan.SenderWrites(week, sample, keys)); err != nil {
			return nil, err
		}
	}
	// The sender's rows follow their events, whatever value it has them under.
	for key, w := range sent {
		w.Value = received[key].Value
		sent[key] = w
	}
	sentByValue := writesByValue(sent)
	for value, arrivals := range open {
		if delays := arrivals.BySender(sentByValue[value], d.Plan.KeepsStates(recon.Sender)); delays != nil {
			measured[value] = measuredDelays{delays, true}
		} else {
			measured[value] = measuredDelays{arrivals.ByStatus(), d.Rules.Mapped.Receiver.Has(recon.Status)}
		}
	}
	return measured, nil
}

func writesByValue(events map[uint64]recon.Writes) map[string]map[uint64]recon.Writes {
	values := map[string]map[uint64]recon.Writes{}
	for key, w := range events {
		if values[w.Value] == nil {
			values[w.Value] = map[uint64]recon.Writes{}
		}
		values[w.Value][key] = w
	}
	return values
}
