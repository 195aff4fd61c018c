// Package metrics publishes the job's state to a Prometheus textfile or a Pushgateway.
package metrics

import (
	"context"
	"errors"
	"fmt"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/recon"
)

// MaxPublish is the longest that Publish waits for the textfile's lock, and again for the gateway.
const MaxPublish = 15 * time.Second

// Pair is one pair's state after a run.
type Pair struct {
	Name   string
	Failed bool
	// A zero time means never, and is not published.
	LastRun, LastSuccess, VerifiedUntil time.Time
	Duration                            time.Duration

	// These cover the recheck span, and the older hours of the incidents that count.
	Rows, Events             recon.Sides[uint64]
	Findings                 map[recon.Kind]uint64
	Affected, Late, InFlight uint64
	AtStake                  recon.Money

	// Alerting and Muted count incidents, and Undelivered messages.
	Alerting, Muted, Undelivered int
	// UncheckedHours are those of the lookback that are not compared, or no longer.
	UncheckedHours int
	// Known is false when the store could not be read. Only Failed and LastRun are then published.
	Known bool

	// Values is nil unless the pair is split. The data is then published by value only, so that a sum counts it once.
	// A value needs no Name and nothing of the run, and has no series unless it is Known.
	Values map[string]Pair
}

// complete reports whether the pair replaces all that was published of it.
// Otherwise the metrics that it lacks keep their values, the last success among them.
// A split pair cannot keep any, since they may be of a value that has gone.
func (p Pair) complete() bool { return p.Known && (p.Values != nil || !p.LastSuccess.IsZero()) }

// Check looks up the secrets that Publish needs, so that a run can fail before its work.
func Check(to config.Metrics) error {
	if !to.Pushgateway.IsSet() {
		return nil
	}
	_, err := gatewayURL(to.Pushgateway)
	return err
}

// Publish updates these pairs' metrics, and leaves those of other pairs as they are.
func Publish(ctx context.Context, to config.Metrics, pairs []Pair) error {
	var errs []error
	if to.Textfile != "" {
		if err := writeTextfile(ctx, to.Textfile, pairs); err != nil {
			errs = append(errs, fmt.Errorf("writing metrics.textfile: %w", err))
		}
	}
	if to.Pushgateway.IsSet() {
		if err := pushAll(ctx, to.Pushgateway, pairs); err != nil {
			errs = append(errs, fmt.Errorf("pushing to metrics.pushgateway: %w", err))
		}
	}
	return errors.Join(errs...)
}
