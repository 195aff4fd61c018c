// Package diagnose names the causes that a drill's evidence supports. It does
// no I/O: a Scope says what to count in the warehouse, a Diagnoser sums the findings,
// and Explain holds one against the other.
package diagnose

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// Counts is what the warehouse counted. Whatever is absent only leaves findings unexplained.
type Counts struct {
	Traffic
	// Timeline has, for each bin of fine questions, the sender's rows and then each candidate's.
	Timeline map[recon.Bin][]uint64
	// Before and After say whether the receiver has rows in the margins of the window.
	Before, After bool
	// Statuses is the sender's events by their current status.
	Statuses map[string]uint64
}

// aspect is a part of a signature that needs a cause of its own.
type aspect uint8

const (
	lossAspect aspect = 1 << iota
	replayAspect
	strayAspect
	duplicateAspect
	mismatchAspect
	shiftAspect
	ratioAspect
	// droppedAspect marks the losses that a dropped segment explains.
	droppedAspect
)

// evidence is a cause's numbers, by name.
type evidence = map[string]float64

type diagnosis struct {
	*Diagnoser
	counts    Counts
	explained map[*entry]aspect
}

// Explain gives the report its causes, status table and heat map.
func (c *Diagnoser) Explain(counts Counts) {
	r := c.report
	r.HeatMap, r.StatusTable = c.heat.rows(c.grid, counts.Cells), c.moves.table(counts.Statuses)
	d := &diagnosis{c, counts, map[*entry]aspect{}}
	d.losses()
	d.unproven()
	d.otherStages()
	d.otherIDs()
	d.repeats()
	d.statusMappings()
	d.changes()
	d.valueSpellings()
	d.amountRounding()
	slices.SortStableFunc(r.Causes, func(a, b report.Cause) int { return cmp.Compare(b.Events, a.Events) })
	d.unexplained()
}

// name reports a cause for one aspect of the entries that a test picks, if there are any.
func (d *diagnosis) name(code report.CauseCode, a aspect, pick func(*entry) bool, summary string, numbers evidence) *report.Cause {
	t := d.sum(pick)
	if t.events == 0 {
		return nil
	}
	for _, e := range d.entries {
		if pick(e) {
			d.explained[e] |= a
		}
	}
	return d.add(code, t, summary, numbers)
}

func (d *diagnosis) add(code report.CauseCode, t *eventSum, summary string, numbers evidence) *report.Cause {
	d.report.Causes = append(d.report.Causes, report.Cause{
		Code: code, Summary: summary, Events: t.events, Evidence: numbers, Period: *t.period, Segment: t.segment(), AmountMinor: t.money,
		Safeguard: safeguards[code], Resend: code == report.Outage || code == report.RateLimited || code == report.NeverSent,
	})
	return &d.report.Causes[len(d.report.Causes)-1]
}

// open lists the kinds of an entry's findings that have no cause.
func (d *diagnosis) open(e *entry) (kinds []recon.Kind) {
	lacks := func(a aspect) bool { return d.explained[e]&a == 0 }
	for kind, isOpen := range map[recon.Kind]bool{
		recon.Missing:        e.missing && lacks(lossAspect),
		recon.Extra:          e.stray && lacks(strayAspect),
		recon.Conflict:       e.conflict,
		recon.StatusMismatch: e.mismatch != "" && lacks(mismatchAspect),
		recon.Changed:        e.otherChange || e.shift != 0 && lacks(shiftAspect) || e.ratio != noRatio && lacks(ratioAspect),
	} {
		if isOpen {
			kinds = append(kinds, kind)
		}
	}
	return kinds
}

func (d *diagnosis) unexplained() {
	numbers := evidence{}
	t := d.sum(func(e *entry) bool {
		kinds := d.open(e)
		for _, kind := range kinds {
			numbers[string(kind)] += float64(e.events)
		}
		return len(kinds) > 0
	})
	if unkeyed := d.report.Findings[recon.Unkeyed]; unkeyed > 0 && len(d.report.PlaceholderIDs) == 0 {
		t.add(&eventSum{events: unkeyed, period: d.report.Incident})
		numbers[string(recon.Unkeyed)] = float64(unkeyed)
	}
	if t.events == 0 {
		return
	}
	var parts []string
	for _, kind := range recon.AllKinds {
		if n := numbers[string(kind)]; n > 0 {
			parts = append(parts, format.Count(uint64(n))+" "+strings.ReplaceAll(string(kind), "_", " "))
		}
	}
	cause := d.add(report.Unexplained, t, fmt.Sprintf("No known cause explains %s.", strings.Join(parts, ", ")), numbers)
	if numbers[string(recon.Missing)] > 0 && d.report.Delivery == nil {
		cause.Safeguard = adviseLog
	}
}

// distinct lists the values, other than the zero one, that entries have, in the order first seen.
func distinct[T comparable](entries []*entry, of func(*entry) T) (values []T) {
	var zero T
	seen := map[T]bool{zero: true}
	for _, e := range entries {
		// Each value costs a pass over the entries.
		if value := of(e); !seen[value] && len(values) < MaxStatuses*MaxStatuses {
			seen[value], values = true, append(values, value)
		}
	}
	return values
}

// withClasses adds to some numbers how the log classes the events that a test picks.
func (d *diagnosis) withClasses(pick func(*entry) bool, numbers evidence) evidence {
	numbers = maps.Clone(numbers)
	for _, e := range d.entries {
		if e.class != "" && pick(e) {
			numbers["logged_as_"+string(e.class)] += float64(e.events)
		}
	}
	return numbers
}
