package ladder

import (
	"whrecon/internal/classify"
	"whrecon/internal/recon"
)

// ledgers is the pair's ledger and, if the pair is split, one for each value. A row is entered
// under its own value, as it is in the totals, so each ledger balances by itself.
type ledgers struct {
	*classify.LedgerBuilder
	rules   *recon.Rules
	split   recon.Role
	byValue map[string]*classify.LedgerBuilder
}

func newLedgers(rules *recon.Rules, split recon.Role) *ledgers {
	return &ledgers{classify.NewLedgerBuilder(rules), rules, split, map[string]*classify.LedgerBuilder{}}
}

func (l *ledgers) of(value string) *classify.LedgerBuilder {
	if l.byValue[value] == nil {
		l.byValue[value] = classify.NewLedgerBuilder(l.rules)
	}
	return l.byValue[value]
}

// AddSum records a value's unmatched rows that the warehouse has summed.
func (l *ledgers) AddSum(value string, hour recon.Hour, side recon.Side, class recon.Class, rows recon.RowSum) {
	l.Add(hour, side, class, rows)
	if l.split != "" {
		l.of(value).Add(hour, side, class, rows)
	}
}

// AddRow records the unmatched row of a classified event.
func (l *ledgers) AddRow(hour recon.Hour, row classify.UnmatchedRow) {
	l.LedgerBuilder.AddRow(hour, row)
	if l.split != "" {
		l.of(valueOf(row.Row, l.split)).AddRow(hour, row)
	}
}

// MoveRow puts an unmatched row that has been entered into another class.
func (l *ledgers) MoveRow(hour recon.Hour, row classify.UnmatchedRow, to recon.Class) {
	l.LedgerBuilder.MoveRow(hour, row, to)
	if l.split != "" {
		l.of(valueOf(row.Row, l.split)).MoveRow(hour, row, to)
	}
}

// Keep forgets the unmatched rows of every class but one.
func (l *ledgers) Keep(class recon.Class) {
	l.LedgerBuilder.Keep(class)
	for _, ledger := range l.byValue {
		ledger.Keep(class)
	}
}
