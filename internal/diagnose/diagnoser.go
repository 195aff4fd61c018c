package diagnose

import (
	"whrecon/internal/classify"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// maxSignatures keeps the table within a few megabytes.
const maxSignatures = 20_000

// Diagnoser folds a stream of findings into what the rules need.
type Diagnoser struct {
	report     *report.Report
	rules      *recon.Rules
	mappings   recon.Sides[Mapping]
	grid       recon.Grid
	questions  Questions
	dimensions recon.Roles

	// entries are in the order in which they were first seen, so that sums come out the same each time.
	entries     []*entry
	bySignature map[signature]*entry
	heat        heat
	moves       moves
	respellings map[recon.Role]*respelling
	rounding    *rounding
}

// entry is the events that share a signature.
type entry struct {
	signature
	eventSum
}

// NewDiagnoser returns an empty table. The report must have its totals.
func NewDiagnoser(report *report.Report, rules *recon.Rules, mappings recon.Sides[Mapping], grid recon.Grid, questions Questions) *Diagnoser {
	return &Diagnoser{
		report: report, rules: rules, mappings: mappings, grid: grid, questions: questions, dimensions: rules.Roles.OfKind(recon.DimensionRole),
		bySignature: map[signature]*entry{}, heat: heat{}, moves: moves{}, respellings: map[recon.Role]*respelling{},
	}
}

// Add counts one event.
func (c *Diagnoser) Add(j *classify.Result) {
	if j.Count() == 0 {
		return
	}
	k := c.read(&j.Finding)
	if _, known := c.bySignature[k]; !known && len(c.entries) >= maxSignatures {
		// Without these only a few signatures are possible.
		k.bin, k.candidates, k.statuses, k.otherChange, k.shift = noBin, 0, recon.Sides[string]{}, k.otherChange || k.shift != 0, 0
	}
	e := c.bySignature[k]
	if e == nil {
		e = &entry{k, eventSum{money: recon.Money{}}}
		c.bySignature[k], c.entries = e, append(c.entries, e)
	}
	e.addEvent(j, c.dimensions)
	c.heat.add(c.grid.HourOf(j.Where.OccurredAt), j)
	c.moves.add(j)
}

// sum adds up the entries that a test picks.
func (c *Diagnoser) sum(pick func(*entry) bool) *eventSum {
	t := &eventSum{money: recon.Money{}}
	for _, e := range c.entries {
		if pick(e) {
			t.add(&e.eventSum)
		}
	}
	return t
}
