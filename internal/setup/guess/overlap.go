package guess

import (
	"cmp"
	"slices"

	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/source/sheet"
)

// rowsByID lists the rows that have each value.
func (c column) rowsByID() map[string][]int {
	rows := map[string][]int{}
	for i, cell := range c.cells {
		if id := cell.Loose(); id != "" {
			rows[id] = append(rows[id], i)
		}
	}
	return rows
}

// mostlyDistinct allows an event a row for each of a few statuses.
func (c column) mostlyDistinct() bool {
	distinct := len(c.rowsByID())
	return distinct*4 >= len(c.cells) && distinct >= min(len(c.cells), 2)
}

// fitsKey leaves out the columns that are named for another role, whose values the sides share as well.
func (c column) fitsKey() bool {
	if keyRank(c.name) < unnamed {
		return c.fitsID()
	}
	return c.fitsID() && amountRank(c.name) < 0 && eventTimes.rank(c.name) < 0 && quantities.rank(c.name) < 0 &&
		!slices.ContainsFunc(recon.DefaultRoles.Texts(), func(role recon.Role) bool { return plain[role].has(c.name) })
}

// counts reports whether the values are short numbers, such as those of rows, which any two lists share.
func (c column) counts() bool {
	return c.is(planner.KindInteger) && c.holds(func(cell sheet.Cell) bool { return len(cell.Text) < 5 })
}

// unnamed is the rank of a column whose name does not suggest the role.
const unnamed = 4 * partial

// keyRank puts an event's ID before a click's, and that before any other name.
func keyRank(name string) int {
	if rank := eventIDs.rank(name); rank >= 0 {
		return rank
	}
	if plain[recon.ClickID].rank(name) >= 0 {
		return 3 * partial
	}
	if slices.Contains(words(name), "id") && !slices.ContainsFunc(recon.DefaultRoles.Texts(), func(role recon.Role) bool { return plain[role].has(name) }) {
		return unnamed - 1
	}
	return unnamed
}

// overlap is a column of each side, and how many values are in both.
type overlap struct {
	recon.Sides[column]
	count int
}

// sharedIDs lists the columns that have IDs in common, likeliest key first.
// Where a side may only number its rows, they must be confirmed.
func sharedIDs(all recon.Sides[columns], confirmed func(overlap) bool) (found []overlap) {
	fits := func(c column) bool { return c.fitsKey() && c.mostlyDistinct() }
	receivers := all.Receiver.ranked(keyRank, fits)
	ids := make([]map[string][]int, len(receivers))
	for i, r := range receivers {
		ids[i] = r.rowsByID()
	}
	most := 0
	for _, s := range all.Sender.ranked(keyRank, fits) {
		own := s.rowsByID()
		for i, r := range receivers {
			o := overlap{Sides: recon.Sides[column]{Sender: s, Receiver: r}}
			for id := range own {
				o.count += min(len(ids[i][id]), 1)
			}
			// A few values in common say little of columns that are not named like IDs.
			enough := o.count*10 >= min(len(own), len(ids[i])) || max(s.rank, r.rank) < unnamed
			if o.count > 0 && enough && (!s.mayNumberRows() && !r.mayNumberRows() || confirmed(o)) {
				found, most = append(found, o), max(most, o.count)
			}
		}
	}
	// Names decide among those that share about as many, since a click's ID outlives a change of the event's.
	found = slices.DeleteFunc(found, func(o overlap) bool { return o.count*5 < most*4 })
	slices.SortStableFunc(found, func(a, b overlap) int {
		return cmp.Or(cmp.Compare(a.Sender.rank+a.Receiver.rank, b.Sender.rank+b.Receiver.rank), cmp.Compare(b.count, a.count))
	})
	return found
}

func (c column) mayNumberRows() bool {
	return c.is(planner.KindInteger) && rowIDs.has(c.name) || c.counts() && keyRank(c.name) >= unnamed-1
}

// confirms reports whether the rows that two columns pair have the same time or amount too.
func (g *guesser) confirms(o overlap) bool {
	trial := *g
	trial.matches = matchesOf(o.Sides)
	times := recon.Sides[columns]{Sender: g.free.Sender.ranked(anyName, column.isTime)}
	money := recon.Sides[columns]{Sender: g.free.Sender.ranked(amountRank, column.isNumber)}
	_, timed := trial.alike(times, column.isTime, trial.sameClock)
	_, paid := trial.alike(money, column.isNumber, func(s, r column) int {
		// Where most events pay the same, any pairing agrees.
		if !s.mostlyDistinct() {
			return 0
		}
		return trial.bestReading(s, r).count
	})
	return timed || paid
}

// match is the rows of one event.
type match = recon.Sides[int]

// matchesOf pairs the rows of each ID. If some IDs have one row a side, only those count.
func matchesOf(key recon.Sides[column]) []match {
	var single, repeated []match
	senders, receivers := key.Sender.rowsByID(), key.Receiver.rowsByID()
	for i, cell := range key.Sender.cells {
		switch s, r := senders[cell.Loose()], receivers[cell.Loose()]; {
		case len(r) == 0 || s[0] != i:
		case len(s) == 1 && len(r) == 1:
			single = append(single, match{Sender: i, Receiver: r[0]})
		default:
			repeated = append(repeated, match{Sender: i, Receiver: r[0]})
		}
	}
	if len(single) == 0 {
		return repeated
	}
	return single
}

// agreeing counts the matches that pass a test.
func (g *guesser) agreeing(test func(match) bool) (n int) {
	for _, m := range g.matches {
		if test(m) {
			n++
		}
	}
	return n
}

// most reports whether n is over half of the matches, which leaves room for the faults that a drill is to find.
func (g *guesser) most(n int) bool { return n*2 > len(g.matches) }

// sameText counts the matches that have the same value in two columns.
func (g *guesser) sameText(s, r column) int {
	if len(s.cells) == 0 || len(r.cells) == 0 {
		return 0
	}
	return g.agreeing(func(m match) bool {
		return s.cells[m.Sender].Text != "" && s.cells[m.Sender].Loose() == r.cells[m.Receiver].Loose()
	})
}

// alike finds the columns that agree most, of which at least one is among the named.
func (g *guesser) alike(named recon.Sides[columns], fits func(column) bool, agree func(s, r column) int) (best recon.Sides[column], ok bool) {
	var all recon.Sides[columns]
	for _, side := range recon.BothSides {
		*all.Of(side) = slices.Clone(*named.Of(side))
		for _, c := range g.free.Of(side).ranked(anyName, fits) {
			if !slices.Contains(named.Of(side).names(), c.name) {
				*all.Of(side) = append(*all.Of(side), c)
			}
		}
	}
	most := 0
	for i, s := range all.Sender {
		for j, r := range all.Receiver {
			if len(g.matches) == 0 || i >= len(named.Sender) && j >= len(named.Receiver) {
				continue
			}
			if n := agree(s, r); n > most {
				best, most = recon.Sides[column]{Sender: s, Receiver: r}, n
			}
		}
	}
	return best, g.most(most)
}

// lead puts a column of each side before its other candidates.
func lead(found *recon.Sides[columns], best recon.Sides[column]) {
	for _, side := range recon.BothSides {
		*found.Of(side) = append(columns{*best.Of(side)}, found.Of(side).without(best.Of(side).name)...)
	}
}
