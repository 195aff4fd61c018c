package ladder

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// statementLines is a statement's lines while they are added up.
type statementLines map[report.LineKey]*report.StatementLine

func (l statementLines) at(key report.LineKey) *report.StatementLine {
	if l[key] == nil {
		line := &report.StatementLine{LineKey: key, Bridge: map[report.BridgePart]decimal.Decimal{}, BridgeEvents: map[report.BridgePart]int64{}}
		for _, part := range report.BridgeParts {
			line.Bridge[part], line.BridgeEvents[part] = decimal.Zero, 0
		}
		l[key] = line
	}
	return l[key]
}

func (l statementLines) addToSide(side recon.Side, key report.LineKey, sum report.EventSum) {
	total := &l.at(key).Sender
	if side == recon.Receiver {
		total = &l.at(key).Receiver
	}
	total.Events, total.Minor = total.Events+sum.Events, total.Minor.Add(sum.Minor)
}

func (l statementLines) addToBridge(value string, entry report.BridgeEntry) {
	line := l.at(report.LineKey{Value: value, Currency: entry.Currency, Status: entry.Status})
	line.Bridge[entry.Part] = line.Bridge[entry.Part].Add(entry.Minor)
	line.BridgeEvents[entry.Part] += entry.Events
}

// has reports whether some line has events under a part.
func (l statementLines) has(part report.BridgePart) bool {
	for _, line := range l {
		if line.BridgeEvents[part] != 0 {
			return true
		}
	}
	return false
}

// unbalanced returns the first line whose bridge does not lead from the sender to the receiver, if there is one.
func (l statementLines) unbalanced() *report.LineKey {
	for _, line := range l.sorted() {
		reached := line.Sender
		for part, minor := range line.Bridge {
			reached.Events, reached.Minor = reached.Events+line.BridgeEvents[part], reached.Minor.Add(minor)
		}
		if reached.Events != line.Receiver.Events || !reached.Minor.Equal(line.Receiver.Minor) {
			return &line.LineKey
		}
	}
	return nil
}

func (l statementLines) sorted() []report.StatementLine {
	lines := make([]report.StatementLine, 0, len(l))
	for _, line := range l {
		lines = append(lines, *line)
	}
	slices.SortFunc(lines, func(a, b report.StatementLine) int {
		return cmp.Or(cmp.Compare(a.Value, b.Value), cmp.Compare(a.Currency, b.Currency), cmp.Compare(a.Status, b.Status))
	})
	return lines
}
