// Package statustest writes stores as the job would, for tests that need no warehouse.
package statustest

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/config"
	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/history"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/store"
)

// Now is the time of the last run, 09:00 in Berlin.
var Now = time.Date(2025, 11, 19, 8, 0, 0, 0, time.UTC)

// Change alters a state that is healthy at first.
type Change func(*history.State)

// Store is a config with its store, in a new folder.
type Store struct {
	*store.Store
	Config *config.Config
	// Hours is the length of each history that is written.
	Hours int
	t     *testing.T
}

// New takes a config's text without its warehouse and store.
func New(t *testing.T, text string) *Store {
	t.Helper()
	c, err := config.Parse([]byte("warehouse: {dsn: 'clickhouse://127.0.0.1:1'}\n" + text))
	if err != nil {
		t.Fatal(err)
	}
	place, err := store.Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return &Store{place, c, 48, t}
}

// Pair writes a pair with 100 events an hour, checked until an hour before Now.
func (s *Store) Pair(name string, changes ...Change) *history.History {
	s.t.Helper()
	h, err := history.Open(s.t.Context(), s.Store, name)
	s.write(h, err, changes)
	return h
}

// Split writes a pair that is split by sender_id, and its values.
func (s *Store) Split(name string, values map[string][]Change, changes ...Change) *history.History {
	s.t.Helper()
	h := s.Pair(name, append(changes, func(state *history.State) {
		state.Split = &history.Split{By: recon.SenderID, Values: slices.Sorted(maps.Keys(values))}
	})...)
	for value, changes := range values {
		own, err := h.OpenValue(s.t.Context(), value)
		s.write(own, err, changes)
	}
	return h
}

func (s *Store) write(h *history.History, err error, changes []Change) {
	s.t.Helper()
	if err == nil {
		err = h.Update(s.t.Context(), func(state *history.State) error {
			checkpoint := Now.Add(-time.Hour)
			state.Now, state.Watermark, state.CheckedUntil, state.Hours = Now, checkpoint, checkpoint, make([]alert.Hour, s.Hours)
			for i := range state.Hours {
				state.Hours[i].Hour = checkpoint.Add(time.Duration(i-s.Hours) * time.Hour)
				state.Hours[i].Rows = recon.Sides[uint64]{Sender: 100, Receiver: 100}
			}
			for _, change := range changes {
				change(state)
			}
			return nil
		})
	}
	if err != nil {
		s.t.Fatal(err)
	}
}

func hour(s *history.State, ago int) *alert.Hour { return &s.Hours[len(s.Hours)+1-ago] }

// Missing takes events of 2 EUR from the hour that began so many hours ago. Some of them are only late.
func Missing(ago int, events, late uint64) Change {
	return func(s *history.State) {
		h := hour(s, ago)
		h.Affected, h.Late, h.Findings = events, late, map[recon.Kind]uint64{recon.Missing: events}
		h.AtStake = recon.Money{"EUR": decimal.NewFromUint64(200 * events)}
	}
}

// Outage is Missing with an open incident.
func Outage(ago int, events uint64) Change {
	return func(s *history.State) {
		Missing(ago, events, 0)(s)
		h := hour(s, ago)
		id := h.Hour.Format("20060102T15")
		s.Incidents = append(s.Incidents, alert.Incident{
			ID: id, Window: recon.Window{Start: h.Hour, End: h.Hour.Add(time.Hour)}, Alerting: true, OpenedAt: h.Hour.Add(2 * time.Hour),
			Figures: alert.Figures{Events: events, Missing: events, AtStake: h.AtStake}, PeakEvents: events,
		})
		s.Exports[id] = history.Export{Causes: []report.Cause{{Code: report.Outage}}}
	}
}

// Muted mutes the last incident for a day.
func Muted(reason string) Change {
	return func(s *history.State) {
		s.Mutes = append(s.Mutes, alert.NewMute(s.Incidents[len(s.Incidents)-1], reason, Now.Add(24*time.Hour)))
	}
}

// Quiet empties the last hours.
func Quiet(hours int) Change {
	return func(s *history.State) {
		for i := range hours {
			hour(s, i+2).Rows = recon.Sides[uint64]{}
		}
	}
}

// Behind moves the checkpoint back, though the job still runs.
func Behind(hours int) Change {
	return func(s *history.State) {
		s.Hours, s.CheckedUntil = s.Hours[:len(s.Hours)-hours], s.CheckedUntil.Add(-time.Duration(hours)*time.Hour)
	}
}

// Overdue opens the incident of a checkpoint that has stopped.
func Overdue(s *history.State) {
	s.Incidents = alert.TrackOverdue(s.Incidents, alert.Reason{Rule: alert.Overdue, Window: recon.Window{Start: s.CheckedUntil, End: Now}}, true, Now)
}
