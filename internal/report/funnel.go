package report

import (
	"maps"
	"slices"
	"time"

	"whrecon/internal/recon"
)

// FunnelFormat changes when a field of Funnel changes its meaning or goes.
const FunnelFormat = 1

// NotChecked is the verdict on a hop that could not be drilled, and on its funnel.
const NotChecked Verdict = "failed"

// Funnel is one window of all the hops of a funnel.
type Funnel struct {
	Format  int     `json:"format"`
	Funnel  string  `json:"funnel"`
	Verdict Verdict `json:"verdict"`
	// Window is checked as far as every hop that was drilled is.
	Window    CheckedWindow   `json:"window"`
	Only      []recon.Filter  `json:"only"`
	Now       time.Time       `json:"now"`
	Exponents recon.Exponents `json:"exponents"`
	Stages    []Stage         `json:"stages"`
	// Hops[i] leads from Stages[i] to the next.
	Hops []Hop `json:"hops"`
}

// Stage is what one stage holds in the window, with each event once.
type Stage struct {
	Name  string `json:"name"`
	Table string `json:"table"`
	// Events is nil if no hop of the stage could be drilled. AmountMinor is nil then too, and for a stage with no amount.
	Events       *uint64     `json:"events"`
	AmountMinor  recon.Money `json:"amount_minor"`
	CountedUntil time.Time   `json:"counted_until,omitzero"`
	// Gaps are the events that passed the stage, and that it has no record of.
	Gaps recon.EventSum `json:"gaps"`
}

// Hop is what became of the events between two stages.
type Hop struct {
	Pair    string  `json:"pair"`
	From    string  `json:"from"`
	To      string  `json:"to"`
	Verdict Verdict `json:"verdict"`
	// Error says why the hop could not be drilled. It then has no findings, not even zeros.
	Error string `json:"error,omitempty"`
	// Findings are the drill's, without those that are charged to an earlier hop.
	Findings map[recon.Kind]uint64 `json:"findings"`
	// Sent is the events that From has in the checked hours, and Lost those that no later stage shows.
	Sent         uint64         `json:"sent"`
	Lost         recon.EventSum `json:"lost"`
	InFlight     uint64         `json:"in_flight"`
	CheckedUntil time.Time      `json:"checked_until,omitzero"`
	// Delay is from an event's time to its record at To. AddedDelay is how much its median exceeds that at From.
	Delay      *recon.Delay `json:"delay_seconds"`
	AddedDelay *float64     `json:"added_delay_seconds"`
	Causes     []Cause      `json:"causes"`
	Warnings   []string     `json:"warnings"`
	// NotCompared lists the roles that are ignored, or that only one of the stages has.
	NotCompared recon.Roles `json:"not_compared"`
	Export      string      `json:"export,omitempty"`

	// drilled has all the drill's findings.
	drilled map[recon.Kind]uint64
}

// DrilledHop is a hop's report, with the money of each side's events. Money is nil for a side with no amount.
type DrilledHop struct {
	Report *Report
	Money  recon.Sides[recon.Money]
}

// Add appends a hop that has its names and, if it was not drilled, its error.
func (f *Funnel) Add(hop Hop, drilled DrilledHop) {
	if len(f.Stages) == 0 {
		f.Stages, f.Window.CheckedUntil = []Stage{newStage(hop.From)}, f.Window.End
	}
	f.Stages = append(f.Stages, newStage(hop.To))
	hop.Verdict, hop.Causes, hop.Warnings, hop.NotCompared = NotChecked, []Cause{}, []string{}, recon.Roles{}
	if r := drilled.Report; r != nil {
		from, to := &f.Stages[len(f.Stages)-2], &f.Stages[len(f.Stages)-1]
		from.count(drilled, recon.Sender)
		to.count(drilled, recon.Receiver)
		to.Gaps = eventsOf(r.Causes, GapAtReceiver)
		var before Hop
		if len(f.Hops) > 0 {
			before = f.Hops[len(f.Hops)-1]
		}
		hop.charge(r, before)
		hop.describe(r, to.Gaps)
		f.Window.CheckedUntil = recon.Earliest(f.Window.CheckedUntil, r.Window.CheckedUntil)
		maps.Copy(f.Exponents, r.Exponents)
	} else {
		f.Window.CheckedUntil = f.Window.Start
	}
	f.Hops = append(f.Hops, hop)
	for _, verdict := range []Verdict{Match, NoData, Open, Differs, NotChecked} {
		if slices.ContainsFunc(f.Hops, func(h Hop) bool { return h.Verdict == verdict }) {
			f.Verdict = verdict
		}
	}
}

func newStage(name string) Stage {
	return Stage{Name: name, Gaps: recon.EventSum{AmountMinor: recon.Money{}}}
}

// count keeps the figures of the hop that has checked more of the window.
func (s *Stage) count(hop DrilledHop, side recon.Side) {
	if r := hop.Report; s.Events == nil || r.Window.CheckedUntil.After(s.CountedUntil) {
		s.Table, s.Events, s.AmountMinor, s.CountedUntil = r.Sources.Of(side).Table, new(r.Totals.Of(side).UniqueIDs), *hop.Money.Of(side), r.Window.CheckedUntil
	}
}

// eventsOf sums the causes that have a code.
func eventsOf(causes []Cause, code CauseCode) recon.EventSum {
	sum := recon.EventSum{AmountMinor: recon.Money{}}
	for _, cause := range causes {
		if cause.Code == code {
			sum.Events += cause.Events
			sum.AmountMinor.AddAll(cause.AmountMinor)
		}
	}
	return sum
}

// charge gives the hop its own findings and causes, and the verdict that they support.
func (h *Hop) charge(r *Report, before Hop) {
	h.drilled, h.Findings = r.Findings, maps.Clone(r.Findings)
	for _, cause := range r.Causes {
		of := func(kind recon.Kind) uint64 { return uint64(cause.Evidence[string(kind)]) }
		switch {
		case cause.Code == GapAtSender:
			h.Findings[recon.Extra] -= cause.Events
		// The hop before may compare other roles, and so see no copies. Then they must show here.
		case cause.Code == RepeatedEarlier && before.drilled[recon.Duplicate] >= of(recon.Duplicate) && before.drilled[recon.Conflict] >= of(recon.Conflict):
			h.Findings[recon.Duplicate] -= of(recon.Duplicate)
			h.Findings[recon.Conflict] -= of(recon.Conflict)
		default:
			h.Causes = append(h.Causes, cause)
		}
	}
	var findings uint64
	for _, events := range h.Findings {
		findings += events
	}
	h.Verdict = Decide(findings, r.IsOpen(), r.Totals.Sender.Rows+r.Totals.Receiver.Rows)
}

func (h *Hop) describe(r *Report, gaps recon.EventSum) {
	absent := recon.Sum{Rows: r.Findings[recon.Missing] + r.Findings[recon.Unproven], AmountMinor: recon.Money{}}
	for code, impact := range r.Impact {
		absent.AmountMinor.Add(code, impact.Missing.Add(impact.Unproven))
	}
	lost := absent.Minus(gaps.Sum())
	h.Sent, h.Lost = r.Totals.Sender.UniqueIDs, recon.EventSum{Events: lost.Rows, AmountMinor: lost.AmountMinor}
	h.InFlight, h.CheckedUntil, h.Warnings, h.NotCompared = r.Unseen, r.Window.CheckedUntil, r.Warnings, r.NotCompared

	h.Delay = r.Totals.Receiver.Delay
	// Stages that date an event differently count their delays from different times.
	if before := r.Totals.Sender.Delay; before != nil && h.Delay != nil && r.Compared.Has(recon.OccurredAt) {
		h.AddedDelay = new(h.Delay.P50 - before.P50)
	}
}
