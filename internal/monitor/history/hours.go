package history

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	hoursFolder = "history/"
	day         = 24 * time.Hour
)

// Hour is a line of a history file. It is flat and has every field in every
// line, so that ClickHouse can infer its columns.
type Hour struct {
	Format   int            `json:"format"`
	Pair     string         `json:"pair"`
	Value    *string        `json:"value,omitzero"`
	Hour     time.Time      `json:"hour"`
	Verdict  report.Verdict `json:"verdict"`
	Alerting bool           `json:"alerting"`
	// Unchecked says why the hour is not compared, or no longer.
	Unchecked alert.Unchecked `json:"unchecked"`
	Counts
}

// NotChecked is the verdict on hours whose rows were gone, or not there, before they could be compared.
const NotChecked report.Verdict = "not_checked"

// Counts is the traffic and the findings of one hour or many.
type Counts struct {
	SenderRows   uint64 `json:"sender_rows"`
	ReceiverRows uint64 `json:"receiver_rows"`
	// The events and their money count each event once a day, at its last state.
	SenderEvents   uint64      `json:"sender_events"`
	ReceiverEvents uint64      `json:"receiver_events"`
	SenderAmount   recon.Money `json:"sender_amount_minor"`
	ReceiverAmount recon.Money `json:"receiver_amount_minor"`

	Affected uint64                `json:"affected"`
	Findings map[recon.Kind]uint64 `json:"findings"`
	// Late are those of the affected events that usually still arrive at this age.
	Late     uint64      `json:"late"`
	InFlight uint64      `json:"in_flight"`
	AtStake  recon.Money `json:"at_stake_minor"`
}

func newCounts() Counts {
	c := Counts{SenderAmount: recon.Money{}, ReceiverAmount: recon.Money{}, Findings: map[recon.Kind]uint64{}, AtStake: recon.Money{}}
	for _, kind := range recon.AllKinds {
		c.Findings[kind] = 0
	}
	return c
}

func (c *Counts) add(other Counts) {
	c.SenderRows += other.SenderRows
	c.ReceiverRows += other.ReceiverRows
	c.SenderEvents += other.SenderEvents
	c.ReceiverEvents += other.ReceiverEvents
	c.SenderAmount.AddAll(other.SenderAmount)
	c.ReceiverAmount.AddAll(other.ReceiverAmount)
	c.Affected += other.Affected
	c.Late += other.Late
	c.InFlight += other.InFlight
	c.AtStake.AddAll(other.AtStake)
	for kind, n := range other.Findings {
		c.Findings[kind] += n
	}
}

func (c *Counts) verdict(open bool) report.Verdict {
	return report.Decide(c.Affected-c.Late, open || c.Late > 0, c.SenderRows+c.ReceiverRows)
}

func (s *State) line(h *alert.Hour) Hour {
	line := Hour{Format: Format, Pair: s.Pair, Value: s.Value, Hour: h.Hour, Verdict: NotChecked, Alerting: h.AnyAlerting(), Unchecked: h.Unchecked, Counts: newCounts()}
	line.add(Counts{
		SenderRows: h.Rows.Sender, ReceiverRows: h.Rows.Receiver, SenderEvents: h.Events(recon.Sender), ReceiverEvents: h.Events(recon.Receiver),
		SenderAmount: h.Totals.Sender.Money(), ReceiverAmount: h.Totals.Receiver.Money(),
		Affected: h.Affected, Findings: h.Findings, Late: h.ShownLate(), InFlight: h.InFlight, AtStake: h.AtStake,
	})
	if !h.Blank {
		line.Verdict = line.verdict(h.Open || h.AnyUnloaded())
	}
	return line
}

// Lines returns those of the state's hours that begin in a window.
func (s *State) Lines(window recon.Window) (lines []Hour) {
	for _, hour := range s.Within(window) {
		lines = append(lines, s.line(&hour))
	}
	return lines
}

// hoursName goes by UTC, so that a pair's zone can change.
func hoursName(t time.Time) string { return hoursFolder + t.UTC().Format(time.DateOnly) + ".jsonl" }

// hours returns the checked hours that begin in a window, oldest first.
func (h *History) hours(ctx context.Context, window recon.Window) ([]Hour, error) {
	hours := map[time.Time]Hour{}
	names, err := h.store.List(ctx, h.prefix+hoursFolder)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		name = strings.TrimPrefix(name, h.prefix)
		if name < hoursName(window.Start) || name > hoursName(h.State.Oldest()) {
			continue
		}
		text, err := h.read(ctx, name)
		if ignoreAbsent(err) != nil {
			return nil, err
		}
		for line := range bytes.Lines(text) {
			var hour Hour
			if err := decode(h.Location(name), line, Format, &hour); err != nil {
				return nil, err
			}
			// A line from before events were counted has only rows.
			if hour.SenderAmount == nil {
				hour.SenderEvents, hour.ReceiverEvents, hour.SenderAmount, hour.ReceiverAmount = hour.SenderRows, hour.ReceiverRows, recon.Money{}, recon.Money{}
			}
			if window.Contains(hour.Hour) {
				hours[hour.Hour] = hour
			}
		}
	}
	for _, hour := range h.State.Lines(window) {
		hours[hour.Hour] = hour
	}
	return slices.SortedFunc(maps.Values(hours), func(a, b Hour) int { return a.Hour.Compare(b.Hour) }), nil
}
