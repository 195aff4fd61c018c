package terminal

import (
	"io"
	"strings"

	"whrecon/internal/output"
	"whrecon/internal/output/format"

	"whrecon/internal/report"
)

// reportPage is one report being drawn.
type reportPage struct {
	page
	output.ReportView
}

// Report draws the report in one write.
func (t Printer) Report(w io.Writer, report *report.Report) error {
	s := &reportPage{page: page{colour: t.Colour}, ReportView: output.NewReportView(report, t.Zone)}
	s.section(verdictStyles[s.Verdict], strings.ToUpper(format.Words(s.Verdict)), append(s.headline(), format.Wrap(s.Coverage())...))
	// Many causes take the room of some blank lines, so that the report still fits a screen.
	related := s.section
	if s.hasManyCauses() {
		related = s.continued
	}
	related(bold, "Causes", s.causes())
	if s.HasRows() {
		s.section(bold, "Totals", s.totals())
		if text := s.OtherPeriods(); text != "" {
			s.continued(yellow, "Period", format.Wrap(text))
		}
		related(bold, "Ladder", s.ladder())
	}
	s.section(bold, "Findings", s.findings())
	s.continued(bold, "At stake", s.atStake())
	s.continued(bold, "Statuses", s.statuses())
	text := s.IncidentPeriod()
	if text != "" && !s.hasManyCauses() {
		s.continued(bold, "Incident", format.Wrap(text))
	}
	related(bold, "Ledger", s.ledger())
	if text := s.Tolerated(); text != "" {
		s.continued(bold, "Tolerated", format.Wrap(text))
	}

	if len(s.Warnings)+len(s.Notes)+len(s.UncomparedColumns)+len(t.Exported)+len(t.Next) > 0 {
		s.WriteByte('\n')
	}
	for _, warning := range s.Warnings {
		s.continued(yellow, "Warning", format.Wrap(format.Escape(warning)))
	}
	for _, note := range s.Notes {
		s.continued(faint, "Note", format.Wrap(format.Escape(note)))
	}
	if text := s.Uncompared(); text != "" {
		s.continued(faint, "Columns", format.Wrap(text+" The pair's custom_roles can add them."))
	}
	if t.Exported != "" {
		s.continued(bold, "Exported", []string{format.Escape(t.Exported) + " has report.html, partner.html to hand over, report.json and every finding"})
	}
	s.continued(bold, "Next", s.suggestions(t.Next))
	_, err := io.WriteString(w, s.String())
	return err
}

var verdictStyles = map[report.Verdict]style{report.Match: green, report.Differs: red, report.Open: yellow, report.NoData: yellow, report.NotChecked: red}

func (s *reportPage) headline() []string {
	lines := format.Flow("", append(strings.Split(strings.Join(s.Subject(), ", ")+":", " "), s.Headline()...))
	for i, line := range lines {
		lines[i] = s.paint(bold, line)
	}
	return lines
}
