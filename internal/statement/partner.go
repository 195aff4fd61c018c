package statement

import (
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"whrecon/internal/output/format"
	"whrecon/internal/report"
)

// partner is what is known of one value without reading its disputes again.
type partner struct {
	value   string
	section uint64
	folder  string
	lines   []report.StatementLine
	tallies map[report.LineKey]*tally
	shape
}

// shape says how many rows and which columns some disputes need.
type shape struct {
	disputes, entries int
	// keyWidths has the longest length of each part of the IDs.
	keyWidths                              []int
	clickIDs, copies, otherIDs, deliveries bool
}

func (s *shape) add(other shape) {
	s.disputes += other.disputes
	s.entries = max(s.entries, other.entries)
	for i, width := range other.keyWidths {
		s.widen(i, width)
	}
	s.clickIDs, s.copies = s.clickIDs || other.clickIDs, s.copies || other.copies
	s.otherIDs, s.deliveries = s.otherIDs || other.otherIDs, s.deliveries || other.deliveries
}

func (s *shape) widen(part, width int) {
	if part == len(s.keyWidths) {
		s.keyWidths = append(s.keyWidths, 0)
	}
	s.keyWidths[part] = max(s.keyWidths[part], width)
}

// tally sums one line's entries.
type tally struct {
	parts map[report.BridgePart]report.EventSum
	// gross ignores the signs, so no partial sum is larger, and no entry has more decimals.
	gross decimal.Decimal
}

func lineOf(value string, entry report.BridgeEntry) report.LineKey {
	return report.LineKey{Value: value, Currency: entry.Currency, Status: entry.Status}
}

func (p *partner) count(d *report.Dispute) {
	p.add(shape{
		disputes: 1, entries: len(d.Entries),
		clickIDs: clickID(d.States.Sender) != "" || clickID(d.States.Receiver) != "",
		copies:   d.Copies > 1, otherIDs: d.OtherID != "", deliveries: d.Delivery != nil,
	})
	for i, part := range d.Key {
		p.widen(i, len(part))
	}
	for _, entry := range d.Entries {
		t := p.tally(lineOf(p.value, entry))
		sum := t.parts[entry.Part]
		t.parts[entry.Part] = report.EventSum{Events: sum.Events + entry.Events, Minor: sum.Minor.Add(entry.Minor)}
		t.gross = t.gross.Add(trimmed(entry.Minor).Abs())
	}
}

func clickID(state *report.EventState) string {
	if state == nil {
		return ""
	}
	return state.ClickID
}

func (p *partner) tally(key report.LineKey) *tally {
	t := p.tallies[key]
	if t == nil {
		t = &tally{parts: map[report.BridgePart]report.EventSum{}}
		p.tallies[key] = t
	}
	return t
}

// check refuses lines that the disputes do not explain, since a workbook would change its sums when it is recalculated.
func (p *partner) check() error {
	for _, line := range p.lines {
		if !p.tally(line.LineKey).explains(line) {
			return fmt.Errorf("the line for %s, %s, %s does not add up, so no file was written; this is a bug in whrecon",
				format.Value(line.Value), format.Value(line.Currency), format.Value(line.Status))
		}
	}
	if len(p.tallies) != len(p.lines) {
		return fmt.Errorf("the disputed events of %s do not fit its lines, so no file was written; this is a bug in whrecon", format.Value(p.value))
	}
	return nil
}

func (t *tally) explains(line report.StatementLine) bool {
	for part := range t.parts {
		if !slices.Contains(report.BridgeParts, part) {
			return false
		}
	}
	reached := line.Sender
	for _, part := range report.BridgeParts {
		sum := t.parts[part]
		if sum.Events != line.BridgeEvents[part] || !sum.Minor.Equal(line.Bridge[part]) {
			return false
		}
		reached = report.EventSum{Events: reached.Events + sum.Events, Minor: reached.Minor.Add(sum.Minor)}
	}
	return reached.Events == line.Receiver.Events && reached.Minor.Equal(line.Receiver.Minor)
}
