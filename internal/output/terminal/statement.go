package terminal

import (
	"io"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"whrecon/internal/output"
	"whrecon/internal/output/format"
	"whrecon/internal/report"
)

var statementAnswers = map[report.Verdict]string{
	report.Match:   "The sides agree.",
	report.Differs: "The sides do not agree.",
	report.Open:    "Nothing is in dispute so far, but the sums can still change.",
	report.NoData:  "Neither side has an event.",
}

// Statement draws a small table for each line.
func (t Printer) Statement(w io.Writer, s *report.Statement) error {
	p := &page{colour: t.Colour}
	view := output.NewReportView(&report.Report{Pair: s.Pair, Window: s.Window, Only: s.Only}, t.Zone)
	answer := statementAnswers[s.Verdict]
	switch until := s.Window.CheckedUntil; {
	case !until.After(s.Window.Start):
		answer = "No hour of the window has closed yet."
	case until.Before(s.Window.End):
		answer += " Counted until " + view.Clock.Full(until) + "; the rest is still open."
	}
	p.section(verdictStyles[s.Verdict], strings.ToUpper(format.Words(s.Verdict)), append(format.Wrap(strings.Join(view.Subject(), ", ")), format.Wrap(answer)...))
	for i, line := range s.Lines {
		if s.SplitBy != "" && (i == 0 || s.Lines[i-1].Value != line.Value) {
			p.WriteString("\n" + p.paint(cyan, string(s.SplitBy)+" "+format.Value(line.Value)) + "\n")
		} else {
			p.WriteByte('\n')
		}
		p.table("lrr", statementRows(s, line))
	}
	if len(s.Warnings)+len(s.Notes)+len(t.Exported) > 0 {
		p.WriteByte('\n')
	}
	for _, warning := range s.Warnings {
		p.continued(yellow, "Warning", format.Wrap(format.Escape(warning)))
	}
	for _, note := range s.Notes {
		p.continued(faint, "Note", format.Wrap(format.Escape(note)))
	}
	if t.Exported != "" {
		p.continued(bold, "Written", []string{format.Escape(t.Exported) + " has statement.xlsx, with every event in dispute"})
	}
	return p.writeTo(w)
}

// The least widths of a line's columns keep its table in step with the others.
const (
	labelWidth  = 16
	eventsWidth = 11
	amountWidth = 17
)

// statementRows reads down from the sender, through the parts that have something, to the receiver.
func statementRows(s *report.Statement, line report.StatementLine) [][]string {
	title := "all events"
	if line.Status != "" {
		title = format.Value(line.Status)
	}
	padLeft := func(text string, width int) string { return strings.Repeat(" ", max(0, width-len(text))) + text }
	count := func(events int64) string { return format.GroupDigits(strconv.FormatInt(events, 10)) }
	money := func(minor decimal.Decimal) string { return format.MajorUnits(s.Exponents, line.Currency, minor) }
	rows := [][]string{
		{format.PadRight(title, labelWidth), padLeft("events", eventsWidth), padLeft(format.CurrencyLabel(line.Currency), amountWidth)},
		{"  sender", count(line.Sender.Events), money(line.Sender.Minor)},
	}
	for _, part := range report.BridgeParts {
		if events, minor := line.BridgeEvents[part], line.Bridge[part]; events != 0 || !minor.IsZero() {
			name := strings.Replace(format.Words(part), " id", " ID", 1)
			rows = append(rows, []string{"    " + name, plusIf(events > 0) + count(events), plusIf(minor.IsPositive()) + money(minor)})
		}
	}
	return append(rows, []string{"  receiver", count(line.Receiver.Events), money(line.Receiver.Minor)})
}

func plusIf(positive bool) string {
	if positive {
		return "+"
	}
	return ""
}
