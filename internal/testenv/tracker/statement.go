package tracker

import (
	"cmp"
	"slices"
	"time"

	"whrecon/internal/testenv"
)

// Cell is one figure of a statement. Column is sender, receiver, or a part of the bridge.
type Cell struct{ Value, Currency, Status, Column string }

// Sum is events and their minor units.
type Sum struct{ Events, Minor int64 }

// Statement has the cells that are not zero.
type Statement map[Cell]Sum

// The columns for an ID that only one side has. Whether the tables can tie it to
// another ID, or prove its loss, is for Truth.Check to judge.
const (
	OnlySent     = "only sent"
	OnlyReceived = "only received"
)

// Add adds to a cell.
func (s Statement) Add(cell Cell, events, minor int64) {
	if s[cell] = (Sum{s[cell].Events + events, s[cell].Minor + minor}); s[cell] == (Sum{}) {
		delete(s, cell)
	}
}

// LoadStatements stores the world in an empty database, and works out the statements of its two months.
func (m *MonthEnd) LoadStatements(db *testenv.DB) (statements [2]Statement) {
	sender, receiver := m.sides()
	sent, received := m.load(db, sender), m.load(db, receiver)
	for i, month := range m.Months {
		c := closing{m, month, Statement{}}
		ours, theirs := c.entries(sent), c.entries(received)
		for id, e := range ours {
			c.compare(e, theirs[id])
			delete(theirs, id)
		}
		for _, e := range theirs {
			c.compare(nil, e)
		}
		statements[i] = c.statement
	}
	return statements
}

// closing is an accountant's work on one month.
type closing struct {
	*MonthEnd
	month     string
	statement Statement
}

// entry is what a side has under one ID.
type entry struct {
	Row
	inMonth bool
	// copies are the other arrivals of the same postback.
	copies []Row
}

func (c closing) holds(t time.Time) bool { return t.In(c.Zone).Format("2006-01") == c.month }

func (c closing) wanted(r Row) bool { return c.Only == "" || r.Geo == c.Only }

func (c closing) reaches(r Row) bool {
	return !possible(r.At) || c.holds(r.At.Add(maxLateness)) || c.holds(r.At.Add(-maxLateness)) ||
		c.holds(r.At.Add(maxLateness/2)) || c.holds(r.At.Add(-maxLateness/2)) || c.holds(r.At)
}

func (c closing) add(r Row, column string, events, minor int64) {
	cell := Cell{Currency: r.Event.Currency, Status: r.Status, Column: column}
	if c.Split {
		cell.Value = r.Geo
	}
	c.statement.Add(cell, events, minor)
}

// entries gathers a side's rows by ID, and enters those that have none. Only the tracker has such rows.
func (c closing) entries(side contents) map[string]*entry {
	byID, entries := map[string][]Row{}, map[string]*entry{}
	for _, r := range where(side.shown, c.reaches) {
		byID[r.ID] = append(byID[r.ID], r)
	}
	for id, rows := range byID {
		if id != "" && !c.isPlaceholder(rows) {
			entries[id] = c.entry(side, rows)
			continue
		}
		for _, r := range where(rows, func(r Row) bool { return c.holds(r.At) && c.wanted(r) }) {
			c.add(r, "receiver", 1, r.Amount)
			c.add(r, "no_id", 1, r.Amount)
		}
	}
	return entries
}

// isPlaceholder is false for an ID such as 0 whose rows are all alike, since that may be a true ID.
func (c closing) isPlaceholder(rows []Row) bool {
	first := rows[0]
	return slices.Contains([]string{"0", "{txid}", "null"}, first.ID) &&
		slices.ContainsFunc(rows, func(r Row) bool { return r.Event != first.Event || r.State != first.State || r.Geo != first.Geo })
}

func (c closing) entry(side contents, rows []Row) *entry {
	slices.SortStableFunc(rows, func(a, b Row) int {
		switch side.versions {
		case SharedVersion:
			return cmp.Or(a.State-b.State, a.Recorded.Compare(b.Recorded))
		case OwnVersions:
			return a.Updated.Compare(b.Updated)
		default:
			return a.Recorded.Compare(b.Recorded)
		}
	})
	e := &entry{Row: rows[len(rows)-1]}
	e.copies = where(rows[:len(rows)-1], func(r Row) bool { return r.Event == e.Event && r.State == e.State })
	at := e.At
	if dated := where(rows, func(r Row) bool { return possible(r.At) }); len(dated) > 0 && (c.Shape.comparesHistory() || c.Shape.Dating != ByEvent) {
		at = slices.MinFunc(dated, func(a, b Row) int { return a.At.Compare(b.At) }).At
	}
	e.inMonth = c.holds(at)
	return e
}

func (c closing) counts(e *entry) bool { return e != nil && e.inMonth && c.wanted(e.Row) }

func (c closing) compare(ours, theirs *entry) {
	column := c.column(ours, theirs)
	if c.counts(ours) {
		c.add(ours.Row, "sender", 1, ours.Amount)
		c.add(ours.Row, column, -1, -ours.Amount)
	}
	if c.counts(theirs) {
		c.add(theirs.Row, "receiver", 1, theirs.Amount)
		c.add(theirs.Row, column, 1, theirs.Amount)
	}
	if c.counts(theirs) && column == "status" {
		c.add(theirs.Row, "status", 0, ours.Amount-theirs.Amount)
		c.add(theirs.Row, "amount", 0, theirs.Amount-ours.Amount)
	}
	if theirs != nil && theirs.inMonth {
		for _, r := range where(theirs.copies, c.wanted) {
			c.add(r, "receiver", 1, r.Amount)
			c.add(r, "duplicate", 1, r.Amount)
		}
	}
}

// column is status for an event that both have alike too, where its entries cancel out.
func (c closing) column(ours, theirs *entry) string {
	switch {
	case theirs == nil:
		return OnlySent
	case ours == nil:
		return OnlyReceived
	case c.Split && ours.Geo != theirs.Geo, c.wanted(ours.Row) != c.wanted(theirs.Row):
		return "other_value"
	case ours.inMonth != theirs.inMonth:
		return "other_period"
	default:
		return "status"
	}
}
