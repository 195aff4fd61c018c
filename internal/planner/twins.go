package planner

import (
	"fmt"
	"slices"
	"strings"

	"whrecon/internal/recon"
	"whrecon/queries"
)

var twinRoles = [recon.TwinLevels]recon.Role{recon.ByPayload: recon.PayloadHash, recon.ByClick: recon.ClickID}

var colTwin = [recon.TwinLevels]string{aliasPrefix + "payload_twin", aliasPrefix + "click_twin"}

// colMark hashes a twin key's own role alone. The twin key has the same upper half.
var colMark = [recon.TwinLevels]string{aliasPrefix + "payload_mark", aliasPrefix + "click_mark"}

// TwinKeys holds the keys to look for at each level. A query needs at least one.
type TwinKeys [recon.TwinLevels][]uint64

// Add takes a row's keys.
func (k *TwinKeys) Add(row [recon.TwinLevels]uint64) {
	for level, key := range row {
		if key != 0 {
			k[level] = append(k[level], key)
		}
	}
}

// Len counts the keys of all levels.
func (k *TwinKeys) Len() int { return len(k[recon.ByPayload]) + len(k[recon.ByClick]) }

// levels leaves out those with no keys, whose columns need not be read.
func (k *TwinKeys) levels() []recon.TwinLevel {
	return slices.DeleteFunc([]recon.TwinLevel{recon.ByPayload, recon.ByClick}, func(level recon.TwinLevel) bool { return len(k[level]) == 0 })
}

// projectTwins defines the keys that recognise an event under another ID. A
// role serves here even when it is ignored.
func (s *projection) projectTwins(p *Plan, hashed map[recon.Role]string) {
	for level, role := range twinRoles {
		if !p.Rules.Shared(role) {
			s.define(colTwin[level], "toUInt64(0)")
			continue
		}
		mark := hashed[role]
		if mark != hashOf(role) {
			mark = call("cityHash64", mark)
		}
		s.define(colMark[level], mark)
		var kind []string
		for _, also := range p.Rules.Compared.Among(recon.EventType, recon.StatusVersion) {
			kind = append(kind, hashed[also])
		}
		key := colMark[level]
		if role == recon.ClickID && len(kind) > 0 {
			key = call("bitXor", key, upperHalf(call("cityHash64", kind...)))
		}
		s.define(colTwin[level], fmt.Sprintf("if(%s, %s, 0)", s.present[role], key))
	}
}

// Lookalikes finds the receiver's rows that share a twin key with lost events
// but lie outside the view, where the ladder has not looked. Unless the view
// hides some of the window's rows, it need not look in the window.
//
// Columns: key, ID, the twin keys.
func (p *Plan) Lookalikes(view *recon.View, keys TwinKeys, hides bool) Query {
	const side = recon.Receiver
	b := p.begin(recon.TaskTwins, side)
	among := func(first, rows string) string {
		return b.read(side, reading{
			columns: []string{colKey, colID, colTwin[recon.ByPayload], colTwin[recon.ByClick]},
			first:   first, where: []string{rows, b.hasTwinKey(keys), colKeyed},
		})
	}
	far := view.Far(side)
	outside := among(b.mayHaveTwinKey(side, keys), anyOf([]string{
		b.during(side, recon.Window{Start: far.Start, End: view.Grid.Start}, recon.Window{Start: view.Grid.End, End: far.End}),
		b.timeless(side),
	}))
	shown := slices.DeleteFunc([]string{b.selected(view), b.pinned(side, view)}, func(condition string) bool { return condition == "" })
	if !hides || len(shown) == 0 {
		return b.done(outside)
	}
	hidden := among("", fmt.Sprintf("%s AND NOT (%s)", b.during(side, view.Grid.Window), strings.Join(shown, " AND ")))
	return b.done(over(queries.Lookalikes, [2]string{"outside", outside}, [2]string{"hidden", hidden}))
}

// maxMarks is where so many granules pass mayHaveTwinKey that it only adds work.
const maxMarks = 100_000

// mayHaveTwinKey rules most rows out by their click and payload alone, before
// their type and version are read. It is empty where that would not help.
func (b *builder) mayHaveTwinKey(side recon.Side, keys TwinKeys) string {
	s := b.plan.side(side)
	if keys.Len() > maxMarks || !s.canPrewhere() || s.final != noFinal || !s.isColumn(recon.ClickID) || !s.isColumn(recon.PayloadHash) {
		return ""
	}
	var alike []string
	for _, level := range keys.levels() {
		alike = append(alike, upperHalf(colMark[level])+" IN "+b.table(upperHalves(keys[level])))
	}
	return anyOf(alike)
}

// upperHalves lists the keys' upper halves in a set that is quick to miss. The
// server's set takes up to 128 values, then four times as many at each step, and
// a miss costs twice as much just below a step as just above it.
func upperHalves(keys []uint64) Table {
	halves := make([]uint64, len(keys))
	for i, key := range keys {
		halves[i] = key >> 32
	}
	slices.Sort(halves)
	table := Table{Keys: slices.Compact(halves)}
	// A larger set would gain nothing, for it leaves the CPU's cache.
	for step := 128; step <= 32_768; step *= 4 {
		for step/2 < len(table.Keys) && len(table.Keys) <= step {
			table.Keys = append(table.Keys, 1<<32+uint64(table.Filler))
			table.Filler++
		}
	}
	return table
}

func (b *builder) hasTwinKey(keys TwinKeys) string {
	var alike []string
	for _, level := range keys.levels() {
		alike = append(alike, colTwin[level]+" IN "+b.table(Table{Keys: keys[level]}))
	}
	return anyOf(alike)
}

// Sent returns those of the keys whose IDs the sender has.
func (p *Plan) Sent(view *recon.View, keys []uint64) Query {
	const side = recon.Sender
	b := p.begin(recon.TaskTwins, side)
	return b.done(b.read(side, reading{
		columns: []string{colKey},
		first:   b.among(keys),
		where:   []string{b.around(side, view.Widest())},
		groupBy: []string{colKey},
	}))
}

// Originals names, for each twin key of some extras, the sender's oldest event
// that has it.
//
// Columns: twin key, ID.
func (p *Plan) Originals(view *recon.View, level recon.TwinLevel, twinKeys []uint64) Query {
	const side = recon.Sender
	b := p.begin(recon.TaskTwins, side)
	return b.done(b.read(side, reading{
		columns: []string{colTwin[level], fmt.Sprintf("argMin(%[1]s, (%[2]s, %[1]s))", colID, colOccurred)},
		where:   []string{b.around(side, view.Widest()), colTwin[level] + " IN " + b.table(Table{Keys: twinKeys}), colKeyed},
		groupBy: []string{colTwin[level]},
	}))
}
