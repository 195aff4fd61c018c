package main

import (
	"context"
	"time"

	"whrecon/internal/monitor/summary"
)

// sendSummaries comes after a run's pairs, whatever became of them: a summary that says "not checked" is the most needed.
func (s *jobRunner) sendSummaries(ctx context.Context) error {
	now, err := s.flags.currentTime(s.pairs[0])
	if err != nil {
		return nil //nolint:nilerr // Each pair has failed with it already.
	}
	return summary.Sender{Config: s.config, Store: s.store, Now: now, Clock: time.Now, Log: s.log}.Send(ctx, s.pairs)
}
