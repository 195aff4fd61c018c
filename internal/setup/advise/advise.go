// Package advise says from a sample of a pair's rows what would make a drill
// mislead, and what to change in the config. It does no I/O.
package advise

import (
	"fmt"
	"slices"

	"whrecon/internal/config"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	// leastEvents is the fewest that a share is taken of.
	leastEvents = 5
	// leastCases of a thing that chance does not cause, such as another letter case, make a pattern.
	leastCases = 3
	examples   = 3
)

// Event is one ID's rows on one side.
type Event struct {
	ID string
	// Key is the same for IDs that differ only in spelling.
	Key  uint64
	Rows []recon.Row
	// Parties has the values of the Sample's party columns.
	Parties []string
}

// SampledEvents is some of a side's events, and the other side's events with their Keys.
type SampledEvents struct{ Events, Counterparts []Event }

// Sample is a fair share of a side's newest events.
type Sample struct {
	SampledEvents
	// ByStatus has a few events of each status, from a longer time.
	ByStatus SampledEvents
	// Parties are columns that may tell partners apart.
	Parties []string
	// Holder is a column of the other side, not its key, that has most of these IDs.
	Holder string
}

// Found counts the events that have a counterpart.
func (s SampledEvents) Found() uint64 { return uint64(len(s.matches())) }

// Scarce reports whether fewer than half have one, which no ordinary loss explains.
func (s SampledEvents) Scarce() bool {
	return len(s.Events) >= leastEvents && 2*s.Found() < uint64(len(s.Events))
}

// matches pairs each event, as Sender, with its counterpart.
func (s SampledEvents) matches() (found []recon.Sides[Event]) {
	own, byID, byKey := map[string]bool{}, map[string]Event{}, map[uint64]Event{}
	for _, e := range s.Events {
		own[e.ID] = true
	}
	for _, e := range s.Counterparts {
		// Where case tells IDs apart, "aB" is no spelling of the "Ab" beside it.
		byID[e.ID] = e
		if !own[e.ID] {
			byKey[e.Key] = e
		}
	}
	for _, e := range s.Events {
		other, ok := byID[e.ID]
		if !ok {
			other, ok = byKey[e.Key]
		}
		if ok {
			found = append(found, recon.Sides[Event]{Sender: e, Receiver: other})
		}
	}
	return found
}

// Pair is a pair's config and its plan.
type Pair struct {
	config.Pair
	Plan *planner.Plan
}

// comparison is the events that both samples found on both sides.
type comparison struct {
	Pair
	samples recon.Sides[Sample]
	matches []match
	hazards []report.Hazard
}

// match is an event on both sides, and the two rows that should be equal.
type match struct {
	events recon.Sides[Event]
	rows   recon.Sides[recon.Row]
	// sameVersion is false when the sides share no version of it.
	sameVersion bool
}

// Samples compares the two sides' samples.
func (p Pair) Samples(samples recon.Sides[Sample]) []report.Hazard {
	c := &comparison{Pair: p, samples: samples}
	seen := map[string]bool{}
	for _, side := range recon.BothSides {
		for _, m := range p.align(side, samples.Of(side).SampledEvents) {
			if !seen[m.events.Sender.ID] {
				seen[m.events.Sender.ID] = true
				c.matches = append(c.matches, m)
			}
		}
	}
	c.overlap()
	c.uniqueness()
	if len(c.matches) >= leastEvents {
		c.keySpelling()
		c.times()
		c.versions()
		c.statuses()
		c.amounts()
		c.customMoney()
		c.texts()
	}
	return c.hazards
}

// align matches the events that were drawn from a side with their counterparts.
func (p Pair) align(side recon.Side, drawn SampledEvents) (matches []match) {
	for _, events := range drawn.matches() {
		if side == recon.Receiver {
			events.Sender, events.Receiver = events.Receiver, events.Sender
		}
		matches = append(matches, p.alignRows(events))
	}
	return matches
}

// alignRows takes the highest version that both sides have, so that a lost update is no difference; or else each side's latest row.
func (p Pair) alignRows(events recon.Sides[Event]) match {
	m := match{events: events}
	var newestFirst recon.Sides[[]recon.Row]
	for _, side := range recon.BothSides {
		rows := slices.SortedStableFunc(slices.Values(events.Of(side).Rows), func(a, b recon.Row) int {
			if order := b.Version.Compare(a.Version); order != 0 {
				return order
			}
			return b.RecordedAt.Compare(a.RecordedAt)
		})
		*newestFirst.Of(side), *m.rows.Of(side) = rows, rows[0]
	}
	if !p.compares(recon.StatusVersion) {
		return m
	}
	precision := p.Plan.Rules.VersionPrecision
	for _, s := range newestFirst.Sender {
		for _, r := range newestFirst.Receiver {
			if s.Version.Truncate(precision).Compare(r.Version.Truncate(precision)) == 0 {
				return match{events, recon.Sides[recon.Row]{Sender: s, Receiver: r}, true}
			}
		}
	}
	return m
}

func (p Pair) compares(role recon.Role) bool { return p.Plan.Rules.Compared.Has(role) }

func (c *comparison) warn(h report.Hazard) { c.hazards = append(c.hazards, h) }

func (c *comparison) total() uint64 { return uint64(len(c.matches)) }

// nearlyAll leaves room for the faults of an ordinary day.
func nearlyAll(n, of int) bool { return n >= leastCases && 5*n >= 4*of }

// commonest breaks a tie by first appearance.
func commonest[T comparable](values []T) (best T, n int) {
	counts := map[T]int{}
	for _, v := range values {
		counts[v]++
		if counts[v] > n {
			best, n = v, counts[v]
		}
	}
	return best, n
}

func (p Pair) expressions(side recon.Side, role recon.Role) []planner.Expression {
	var written []planner.Expression
	for _, e := range p.Plan.Schema(side).Roles[role] {
		written = append(written, e.Written())
	}
	return written
}

func (p Pair) dialect(side recon.Side) recon.Dialect { return p.Plan.Schema(side).Dialect() }

func (p Pair) isFile(side recon.Side) bool { return p.Sides.Of(side).File != nil }

// column points at a role's line.
func (p Pair) column(side recon.Side, role recon.Role) report.Edit {
	return report.Edit{Key: p.Key(string(side), "columns", string(role))}
}

// rewrite is rewriteInDialect for a form that only ClickHouse has.
func (p Pair) rewrite(side recon.Side, role recon.Role, form func(planner.Expression) string) report.Edit {
	if p.dialect(side) != recon.ClickHouse {
		return p.column(side, role)
	}
	return p.rewriteInDialect(side, role, form)
}

// rewriteInDialect puts each of a role's expressions into a form, unless that is empty. A file's columns are headers, and take no SQL.
func (p Pair) rewriteInDialect(side recon.Side, role recon.Role, form func(planner.Expression) string) report.Edit {
	edit := p.column(side, role)
	if !p.isFile(side) {
		for _, e := range p.expressions(side, role) {
			edit.SQL = append(edit.SQL, recon.SQL(form(e)))
		}
	}
	if slices.Contains(edit.SQL, "") {
		edit.SQL = nil
	}
	return edit
}

// operand brackets an expression that is more than a name.
func operand(sql recon.SQL) string {
	if planner.IsName(sql) {
		return string(sql)
	}
	return fmt.Sprintf("(%s)", sql)
}

// ignore adds a role to the pair's list, and to what earlier advice has added.
func (c *comparison) ignore(role recon.Role) report.Edit {
	c.Ignore = append(slices.Clone(c.Ignore), role)
	return report.Edit{Key: c.Key("ignore"), Roles: c.Ignore}
}
