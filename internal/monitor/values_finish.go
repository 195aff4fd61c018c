package monitor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"whrecon/internal/ladder"
	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/history"
	"whrecon/internal/monitor/metrics"
	"whrecon/internal/monitor/notify"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// valueResult is what a run keeps of a value once its state is out of memory.
type valueResult struct {
	alerting []history.Incident
	metrics  metrics.Pair
	spans    []recon.Window
	// gone says that it has had no row in all the hours that a state holds.
	gone bool
}

// finishing is the steps after the check, for all of a pair's values.
type finishing struct {
	*Job
	// checked is how the check has failed, if it has.
	checked error
	hours   map[time.Time]*alert.OfValues
}

// finishValues exports, announces and delivers for each value. All the exports come from one drill.
func (j *Job) finishValues(ctx context.Context, checked error) error {
	values := j.History.Values()
	if len(values) == 0 {
		return nil
	}
	j.results = map[string]valueResult{}
	f, due := &finishing{j, checked, map[time.Time]*alert.OfValues{}}, map[string][]dueExport{}
	first := j.eachValue(ctx, values, len(values), func(own *Job, value string, locked func(func())) error {
		if exports := own.dueExports(); len(exports) > 0 {
			locked(func() { due[value] = exports })
			return nil
		}
		return f.finish(ctx, own, nil, locked)
	})
	shared, drilled := j.drillShared(ctx, due)
	if shared != nil {
		defer shared.Close()
	}
	second := j.eachValue(ctx, slices.Sorted(maps.Keys(due)), len(values), func(own *Job, value string, locked func(func())) error {
		if drilled != nil {
			return f.finish(ctx, own, drilled, locked)
		}
		exported := own.exportAll(ctx, due[value])
		return errors.Join(exported, f.finish(ctx, own, exported, locked))
	})
	return errors.Join(first, drilled, second, f.sumUp(ctx))
}

// drillShared gives each due export its part of one drill.
func (j *Job) drillShared(ctx context.Context, due map[string][]dueExport) (shared *ladder.SharedDrill, err error) {
	var parts []ladder.ValuePart
	// The parts take turns at the drill, but store their files at once.
	var turn sync.Mutex
	for _, value := range slices.Sorted(maps.Keys(due)) {
		for i := range due[value] {
			part := len(parts)
			parts = append(parts, ladder.ValuePart{Value: value, Window: due[value][i].window})
			due[value][i].drill = func(ctx context.Context, findings func(*recon.Finding) error) (*report.Report, error) {
				turn.Lock()
				defer turn.Unlock()
				return shared.Report(ctx, part, findings)
			}
		}
	}
	if len(parts) == 0 {
		return nil, nil
	}
	checker, err := j.watching(ctx)
	if err == nil {
		shared, err = checker.DrillShared(ctx, parts)
	}
	if err != nil {
		return nil, fmt.Errorf("exporting the values' incidents: %w", err)
	}
	return shared, nil
}

func (f *finishing) finish(ctx context.Context, own *Job, exported error, locked func(func())) error {
	own.Announced = func(message notify.Message) { locked(func() { f.Announced(message) }) }
	// A chat takes about one message a second.
	deliver := func(ctx context.Context) (err error) {
		if len(own.History.State.Outbox) > 0 {
			locked(func() { err = own.deliver(ctx) })
		}
		return err
	}
	err := own.takeSteps(ctx, errors.Join(f.checked, exported), own.announce, deliver, func(ctx context.Context) error { return f.sweep(ctx, own) })
	result := valueResult{alerting: own.Alerting(), spans: own.currentSpans(), gone: own.isGone()}
	own.Measure(&result.metrics)
	locked(func() {
		f.results[*own.History.Value] = result
		for i := range own.History.State.Hours {
			h := &own.History.State.Hours[i]
			if f.hours[h.Hour.UTC()] == nil {
				f.hours[h.Hour.UTC()] = &alert.OfValues{}
			}
			f.hours[h.Hour.UTC()].Add(h)
		}
	})
	return err
}

// sweep follows the pair when it has finished a daily pass or a change of settings.
func (f *finishing) sweep(ctx context.Context, own *Job) error {
	swept, state := f.History.State.SweptUntil, own.History.State
	daily := state.SweptUntil.Before(swept)
	if finished := f.checked == nil; !finished || !daily && state.Settings == own.settings() {
		return nil
	}
	if daily && own.Retention > 0 {
		if err := own.History.Prune(ctx, own.now().Add(-own.Retention)); err != nil {
			return err
		}
	}
	return own.History.Update(ctx, func(s *history.State) error {
		s.Settings, s.SweptUntil = own.settings(), swept
		return nil
	})
}

// isGone lets a partner that has left stop alerting, and stop counting toward the limit. A new row brings it back.
func (j *Job) isGone() bool {
	state := j.History.State
	return len(state.Outbox) == 0 && len(state.Hours) > 0 && !state.Oldest().After(state.CheckedUntil.Add(-baselineSpan)) &&
		!slices.ContainsFunc(state.Hours, func(h alert.Hour) bool { return h.Rows.Sender+h.Rows.Receiver > 0 })
}

// sumUp tells the pair's own state what its values have made of each hour, which decides what the next run drills.
func (f *finishing) sumUp(ctx context.Context) error {
	if len(f.results) < len(f.History.Values()) {
		return nil // the failure to open one has been reported
	}
	var spans []recon.Window
	for _, result := range f.results {
		spans = append(spans, result.spans...)
	}
	slices.SortFunc(spans, func(a, b recon.Window) int { return a.Start.Compare(b.Start) })
	var apart []recon.Window
	for _, span := range spans {
		apart = recon.AppendJoined(apart, span)
	}
	return f.History.Update(ctx, func(s *history.State) error {
		if s.Split != nil {
			s.Split.Incidents = apart
			s.Split.Values = slices.DeleteFunc(s.Split.Values, func(value string) bool { return f.results[value].gone })
		}
		for i := range s.Hours {
			s.Hours[i].OfValues = f.hours[s.Hours[i].Hour.UTC()]
		}
		return nil
	})
}
