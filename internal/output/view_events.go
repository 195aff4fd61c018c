package output

import (
	"fmt"
	"slices"
	"strings"

	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// ClassOtherPeriod is the line of the ledger that people see for report.OtherPeriod's rows.
const ClassOtherPeriod recon.Class = "other_period"

// LeadsWithEvents reports whether the totals of rows would mislead, and so are only a detail under those of events.
func (v ReportView) LeadsWithEvents() bool {
	if v.EventTotals == nil {
		return false
	}
	several := func(t *recon.Totals) bool { return t.Rows > t.UniqueIDs+t.WithoutEventID }
	if !several(&v.Totals.Sender) && !several(&v.Totals.Receiver) {
		return false
	}
	return v.HasEventMoney() || v.Verdict != report.Differs && len(v.Ledger.Lines) > 0
}

// HasEventMoney reports whether the money of the events, each counted once, is known.
func (v ReportView) HasEventMoney() bool {
	return v.EventTotals != nil && v.EventTotals.Sender.AmountMinor != nil
}

// EventAmountTotals is AmountTotals with each event once.
func (v ReportView) EventAmountTotals(role recon.Role) []Total {
	if !v.HasEventMoney() {
		return nil
	}
	return v.moneyTotals(role, v.EventTotals.Sender.Sum(), v.EventTotals.Receiver.Sum())
}

// RowDetails are the totals of rows that go under those of events. They have money only where the events have none.
func (v ReportView) RowDetails() []Total {
	details := []Total{{"rows stored", format.Count(v.Totals.Sender.Rows), format.Count(v.Totals.Receiver.Rows)}}
	if v.HasEventMoney() {
		return details
	}
	for _, role := range v.MoneyRoles() {
		for _, total := range v.AmountTotals(role) {
			details = append(details, Total{total.Name + " in those rows", total.Sender, total.Receiver})
		}
	}
	return details
}

// Excuse says why totals can differ in a report with no finding. It is empty in one that has findings.
func (v ReportView) Excuse() string {
	if v.Verdict == report.Differs {
		return ""
	}
	var reasons []string
	for _, line := range v.LedgerLines() {
		if reason := excuses[line.Class]; reason != "" {
			reasons = append(reasons, reason)
		}
	}
	if len(reasons) == 0 {
		return "no finding"
	}
	return strings.Join(reasons, ", ")
}

var excuses = map[recon.Class]string{recon.ClassInFlight: "in flight", recon.ClassTolerated: "within tolerance", ClassOtherPeriod: "other period"}

// EventTotalsDiffer reports whether the sides' events differ in number or in money.
func (v ReportView) EventTotalsDiffer() bool {
	differ := v.Totals.Sender.UniqueIDs != v.Totals.Receiver.UniqueIDs
	for _, role := range v.MoneyRoles() {
		differ = differ || slices.ContainsFunc(v.EventAmountTotals(role), Total.Differs)
	}
	return differ
}

// OtherPeriods says how many events the sides book in different windows, and what they add to each side's totals.
func (v ReportView) OtherPeriods() string {
	all := v.OtherPeriod
	if all.Events == 0 {
		return ""
	}
	var parts []string
	for _, side := range recon.BothSides {
		sum := all.Of(side)
		if sum.Events == 0 {
			continue
		}
		part := fmt.Sprintf("the %s counts %s", side, format.Count(sum.Events))
		var amounts []string
		for _, role := range v.MoneyRoles() {
			amounts = append(amounts, v.amounts(role, sum.Sum().Of(role), false)...)
		}
		if len(amounts) > 0 {
			part += " (" + joinFew(amounts) + ")"
		}
		parts = append(parts, part)
	}
	return fmt.Sprintf("Both sides have %s that they book in different periods. In this period %s. The export lists %s in other_period.csv.",
		format.Counted(all.Events, "event"), strings.Join(parts, ", and "), format.Plural(all.Events, "it", "them"))
}

// LedgerLines are the ledger's, with the rows of another period on a line of their own.
func (v ReportView) LedgerLines() []recon.LedgerLine {
	lines, moved := slices.Clone(v.Ledger.Lines), recon.LedgerLine{Class: ClassOtherPeriod}
	for _, part := range v.OtherPeriod.LedgerLines {
		i := slices.IndexFunc(lines, func(line recon.LedgerLine) bool { return line.Class == part.Class })
		for _, side := range recon.BothSides {
			// The ledger of a value's export is cut from a longer drill, which may have had a row in another class.
			if rows := *part.Of(side); i >= 0 && rows.Rows <= lines[i].Of(side).Rows {
				*lines[i].Of(side), *moved.Of(side) = lines[i].Of(side).Minus(rows), moved.Of(side).Plus(rows)
			}
		}
	}
	return slices.DeleteFunc(append(lines, moved), func(line recon.LedgerLine) bool { return line.Sender.Rows+line.Receiver.Rows == 0 })
}

// LadderCaveat warns that the ladder counts earlier states. It is empty unless they outnumber the findings.
func (v ReportView) LadderCaveat() string {
	var harmless uint64
	for _, line := range v.Ledger.Lines {
		if line.Class == recon.ClassVersion && v.Compare == recon.Current {
			harmless += line.Sender.Rows + line.Receiver.Rows
		}
	}
	if v.Verdict != report.Differs || harmless <= v.Affected {
		return ""
	}
	return "These steps count rows, so earlier states that one side lacks show as differences too."
}
