package guess

import (
	"slices"
	"strings"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/source/sheet"
)

// Input is what is known of a side.
type Input struct {
	// Types has a table's columns.
	Types map[string]string
	// File has the settings that flags gave, and is nil for a table.
	File *config.File
	// Previews has rows of each of a file's sheets. A table has at most one.
	Previews []sheet.Preview
}

// columns returns those of a table, or of one of a file's previews.
func (in Input) columns(preview sheet.Preview) columns {
	if in.File != nil {
		return fileColumns(preview)
	}
	all := columnsOf(in.Types)
	for i, c := range all {
		if at := slices.Index(preview.Header, c.name); at >= 0 {
			all[i].cells = cellsAt(preview, at)
		}
	}
	return all
}

func (in Input) allColumns() (all columns) {
	for _, preview := range in.Previews {
		all = append(all, in.columns(preview)...)
	}
	return all
}

// Partial reports whether the previews leave out rows.
func (in Input) Partial() bool {
	return slices.ContainsFunc(in.Previews, func(p sheet.Preview) bool { return p.Partial })
}

// mostSearched limits the columns whose values are searched for, and those that are searched.
const mostSearched = 12

// idColumns returns the likeliest of those that could be a key.
func (all columns) idColumns() columns {
	found := all.ranked(keyRank, func(c column) bool {
		// Small numbers are in too many rows, unless the name says that they are IDs.
		small := c.counts() || c.is(planner.KindInteger) && c.bits < 32
		return c.fitsKey() && (len(c.cells) == 0 || c.mostlyDistinct()) && (!small || c.rank < unnamed)
	})
	return found[:min(len(found), mostSearched)]
}

// IDs lists the values that the other side may know events by.
func (in Input) IDs() (ids []string) {
	for _, preview := range in.Previews {
		for _, c := range in.columns(preview).idColumns() {
			for id := range c.rowsByID() {
				ids = append(ids, id)
			}
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// SearchIn says how to find the file's events in a table.
func (in Input) SearchIn(types map[string]string) planner.IDSearch {
	all := columnsOf(types)
	search := planner.IDSearch{Types: types, In: all.idColumns().names(), IDs: in.IDs()}
	var moments []time.Time
	for _, c := range in.allColumns() {
		if !c.is(planner.KindTime, planner.KindDate) {
			continue
		}
		for _, order := range c.orders("") {
			moments = append(moments, c.roughMoments(order)...)
		}
	}
	moments = slices.DeleteFunc(moments, time.Time.IsZero)
	times := all.ranked(slices.Concat(eventTimes, creationTimes, arrivalTimes.Sender, arrivalTimes.Receiver).rank, column.isTime)
	if len(times) > 0 && len(moments) > 0 {
		search.Time = times[0].name
		search.Span = recon.Window{Start: slices.MinFunc(moments, time.Time.Compare).Add(-2 * anyZone), End: slices.MaxFunc(moments, time.Time.Compare).Add(2 * anyZone)}
	}
	return search
}

// choosePreview takes the sheet that has most of the other side's IDs or, failing that, most rows.
// only says that no other sheet has any of them.
func choosePreview(in, other Input) (best sheet.Preview, only bool) {
	if len(in.Previews) < 2 {
		return append(slices.Clone(in.Previews), best)[0], false
	}
	others, most, sharing := other.allColumns(), -1, 0
	for _, preview := range in.Previews {
		shared := 0
		if pairs := sharedIDs(recon.Sides[columns]{Sender: in.columns(preview), Receiver: others}, func(overlap) bool { return false }); len(pairs) > 0 {
			shared = pairs[0].count
			sharing++
		}
		if shared > most || shared == most && len(preview.Rows) > len(best.Rows) {
			best, most = preview, shared
		}
	}
	return best, sharing == 1
}

// Setting is a key of a file side that the files' values have shown.
type Setting struct {
	Key string
	// Values has several only for a list.
	Values []string
	Why    Evidence
	// Others fit as well.
	Others []string
}

// Evidence is what showed a Setting.
type Evidence int

// The kinds of evidence.
const (
	OwnValues Evidence = iota
	MatchingEvents
	ZoneOffset
	ZoneNames
	SharedIDs
	NoHeader
)

func (g *guesser) set(side recon.Side, s Setting) {
	settings := &g.Sides.Of(side).Settings
	if !slices.ContainsFunc(*settings, func(old Setting) bool { return old.Key == s.Key }) {
		*settings = append(*settings, s)
	}
}

// file is nil for a table.
func (g *guesser) file(side recon.Side) *config.File { return g.inputs.Of(side).File }

// open takes a side's columns, and the settings that choosing them has shown.
func (g *guesser) open(side recon.Side) {
	in := *g.inputs.Of(side)
	preview, only := choosePreview(in, *g.inputs.Of(side.Other()))
	*g.free.Of(side), *g.previews.Of(side) = in.columns(preview), preview
	if only && in.File.Sheet == "" {
		g.set(side, Setting{Key: "sheet", Values: []string{preview.Sheet}, Why: SharedIDs})
	}
	if preview.Unheaded {
		g.set(side, Setting{Key: "header", Values: preview.Header, Why: NoHeader})
	}
}

// trim is set where an ID has space around it, and the other side knows it without.
func (g *guesser) trim(side recon.Side, own, other column) {
	if g.file(side) == nil || g.file(side).Trim != nil {
		return
	}
	rows := other.rowsByID()
	for _, cell := range own.cells {
		if found := rows[cell.Loose()]; len(found) > 0 && cell.Text != strings.TrimSpace(cell.Text) && cell.Text != other.cells[found[0]].Text {
			g.set(side, Setting{Key: "trim", Values: []string{"true"}, Why: SharedIDs})
			return
		}
	}
}
