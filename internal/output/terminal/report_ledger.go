package terminal

import (
	"github.com/shopspring/decimal"

	"whrecon/internal/output"
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
)

var classNames = map[recon.Class]string{
	recon.ClassUnkeyed:  "unkeyed",
	recon.ClassInFlight: "in flight",
	recon.ClassMissing:  "missing",
	recon.ClassUnproven: "unproven",
	recon.ClassExtra:    "extra",
	recon.ClassRepeated: "repeated",

	output.ClassOtherPeriod: "other period",
}

// netNames has the classes whose rows are on both sides, so that only the difference explains the totals.
var netNames = map[recon.Class]string{recon.ClassTolerated: "net within tolerance", recon.ClassChanged: "net from changed rows"}

// ledger has an equation for the rows, and one for each currency with unmatched rows.
func (s *reportPage) ledger() []string {
	if len(s.Ledger.Lines) == 0 {
		return nil
	}
	units, rest := s.LedgerUnits(currenciesShown)
	width := len("rows")
	for _, unit := range units {
		width = max(width, len(unit.Label()))
	}

	lines := s.equation(format.PadRight("rows", width), rowsUnit)
	for _, unit := range units {
		lines = append(lines, s.equation(format.PadRight(unit.Label(), width), s.moneyUnit(unit))...)
	}
	if rest > 0 {
		lines = append(lines, format.AndMore(rest)+" currencies")
	}
	return lines
}

// ledgerUnit is what one equation counts: rows, or one currency.
type ledgerUnit struct {
	of   func(recon.Sum) decimal.Decimal
	text func(decimal.Decimal) string
}

var rowsUnit = ledgerUnit{
	of:   func(sum recon.Sum) decimal.Decimal { return decimal.NewFromUint64(sum.Rows) },
	text: func(rows decimal.Decimal) string { return format.GroupDigits(rows.String()) },
}

func (s *reportPage) moneyUnit(unit output.MoneyUnit) ledgerUnit {
	return ledgerUnit{
		of:   unit.Of,
		text: func(minor decimal.Decimal) string { return s.LedgerAmount(unit.Currency, minor) },
	}
}

func (s *reportPage) equation(name string, unit ledgerUnit) []string {
	terms := []string{unit.text(unit.of(s.Ledger.Totals.Sender)) + " sent"}
	signs := recon.Sides[string]{Sender: "− ", Receiver: "+ "}
	lines := s.LedgerLines()
	nets := map[recon.Class]decimal.Decimal{}
	for _, side := range recon.BothSides {
		for _, line := range lines {
			amount := unit.of(*line.Of(side))
			switch {
			case netNames[line.Class] != "":
				nets[line.Class] = unit.of(line.Receiver).Sub(unit.of(line.Sender))
			case !amount.IsZero():
				terms = append(terms, *signs.Of(side)+unit.text(amount)+" "+s.className(line.Class, side))
			}
		}
	}
	for _, line := range lines {
		switch net := nets[line.Class]; {
		case net.IsNegative():
			terms = append(terms, signs.Sender+unit.text(net.Abs())+" "+netNames[line.Class])
		case net.IsPositive():
			terms = append(terms, signs.Receiver+unit.text(net)+" "+netNames[line.Class])
		}
	}
	terms = append(terms, "= "+unit.text(unit.of(s.Ledger.Totals.Receiver))+" received")
	return format.Flow(name+"  ", terms)
}

func (s *reportPage) className(class recon.Class, side recon.Side) string {
	switch {
	case class == recon.ClassVersion:
		return string(side) + "-only versions"
	case class == recon.ClassMissing && s.Findings[recon.Rekeyed] > 0:
		return format.Words(class)
	default:
		return classNames[class]
	}
}
