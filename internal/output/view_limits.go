package output

import (
	"fmt"
	"strings"

	"whrecon/internal/output/format"
)

// namesShown bounds a list in a sentence. The JSON has all of it.
const namesShown = 12

func joinFew(texts []string) string {
	few, rest := format.Cut(texts, namesShown)
	if rest > 0 {
		return strings.Join(few, ", ") + " " + format.AndMore(rest)
	}
	return strings.Join(few, ", ")
}

// Tolerated says what the tolerance let pass, if it let anything.
func (v ReportView) Tolerated() string {
	sum := v.Ledger.Tolerated
	if sum == nil {
		return ""
	}
	text := fmt.Sprintf("%s %s by no more than the tolerance of %s, which is no finding.",
		format.Counted(sum.Rows, "row"), format.Plural(sum.Rows, "differs", "differ"), v.Tolerance)
	var amounts []string
	for _, role := range v.MoneyRoles() {
		amounts = append(amounts, v.amounts(role, sum.Of(role), true)...)
	}
	switch {
	case len(amounts) > 0:
		return text + " The receiver's money minus the sender's: " + joinFew(amounts) + "."
	case len(sum.AmountMinor)+len(sum.CustomMinor) > 0:
		return text + " The differences add up to zero."
	default:
		return text
	}
}

// Uncompared names the columns of both tables in which a difference would not show, if there are any.
func (v ReportView) Uncompared() string {
	if len(v.UncomparedColumns) == 0 {
		return ""
	}
	names := make([]string, len(v.UncomparedColumns))
	for i, name := range v.UncomparedColumns {
		names[i] = format.Value(name)
	}
	return "On both sides, but not compared: " + joinFew(names) + "."
}
