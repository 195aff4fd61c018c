package incidents

import (
	"fmt"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/history"
	"whrecon/internal/output"
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// ListedWidth cuts the cells of a list that can hold a user's text.
const ListedWidth = 32

// Reminder is one line on an incident that is alerting but is no news.
func (d Formatter) Reminder(incident history.Incident) string {
	s := d.View(incident)
	return fmt.Sprintf("%s: incident %s is still alerting: %s; see `%s`", s.Owner(), s.ID, s.Headline(),
		format.ShellCommand(s.IncidentCommand("incidents", "show", s.Pair, s.ID)...))
}

// FewAmounts leaves whole currencies out, since an amount that is cut reads as another.
func (d Formatter) FewAmounts(m recon.Money) string {
	return format.ListedWithin(ListedWidth, "", format.Amounts(d.Exponents, m), uint64(len(m)))
}

// LeadingCause prefers a person's word to the diagnosis.
func (s View) LeadingCause() string {
	switch {
	case s.Note != nil && s.Note.Cause != "":
		return format.Escape(s.Note.Cause)
	case s.Export != nil && len(s.Export.Causes) > 0:
		return output.CauseName(s.Export.Causes[0].Code)
	case s.has(alert.Overdue):
		return "not checked"
	case s.PeakAffected == 0:
		return "silence"
	default:
		return output.CauseName(report.Unexplained)
	}
}
