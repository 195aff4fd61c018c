package terminal

import (
	"io"
	"slices"
	"strings"

	"whrecon/internal/output"
	"whrecon/internal/output/format"
	"whrecon/internal/report"
)

// funnelPage is one funnel being drawn.
type funnelPage struct {
	page
	output.FunnelView
}

// Funnel draws the stages from top to bottom, with each hop between its two.
func (t Printer) Funnel(w io.Writer, funnel *report.Funnel) error {
	p := &funnelPage{page{colour: t.Colour}, output.NewFunnelView(funnel, t.Zone)}
	p.section(verdictStyles[p.Verdict], strings.ToUpper(format.Words(p.Verdict)),
		append(format.Wrap(strings.Join(p.Whole.Subject(), ", ")), format.Wrap(p.Answer())...))
	for i, stage := range p.Stages {
		p.section(bold, "Stage", p.stage(stage))
		if i < len(p.Hops) {
			p.section(verdictStyles[p.Hops[i].Verdict], "  ↓", p.hop(i))
		}
	}
	if len(t.Exported)+len(t.Next) > 0 {
		p.WriteByte('\n')
	}
	if t.Exported != "" {
		p.continued(bold, "Exported", []string{format.Escape(t.Exported) + " has funnel.html, funnel.json and an export for each hop that was checked"})
	}
	p.continued(bold, "Next", p.suggestions(t.Next))
	return p.writeTo(w)
}

func (p *funnelPage) stage(stage report.Stage) []string {
	line, amounts := p.paint(bold, stage.Name)+": "+p.Events(stage), p.Amounts(stage.AmountMinor)
	if len(amounts) > 0 {
		line = format.Listed(line+", ", amounts, uint64(len(amounts)))
	}
	return append([]string{line}, p.fact(yellow, "gap", p.Gaps(stage))...)
}

func (p *funnelPage) hop(i int) []string {
	hop := p.Hops[i]
	lines := format.Wrap(output.HopName(hop.From, hop.To) + ": " + p.Outcome(i))
	for k, line := range lines {
		lines[k] = p.paint(verdictStyles[hop.Verdict], line)
	}
	lines = slices.Concat(lines, p.fact(red, "error", format.Escape(hop.Error)), p.fact(red, "lost", p.Loss(hop)))
	shown, rest := format.Cut(hop.Causes, causesShown)
	heading := &reportPage{page{colour: p.colour}, p.Whole}
	for _, cause := range shown {
		lines = append(lines, p.fact(bold, "cause", strings.Join(heading.causeFacts(cause), " "))...)
	}
	if rest > 0 {
		lines = append(lines, p.fact(bold, "cause", format.AndMore(rest)+"; --json and --out have them all")...)
	}
	lines = slices.Concat(lines, p.fact(faint, "delay", p.Delay(hop, format.ShortDuration)), p.fact(faint, "note", p.Limits(hop)))
	for _, warning := range hop.Warnings {
		lines = append(lines, p.fact(yellow, "warning", format.Escape(warning))...)
	}
	return lines
}

// fact puts a name before some text, and has no lines if there is no text.
func (p *funnelPage) fact(s style, name, text string) []string {
	const indent = "          "
	if text == "" {
		return nil
	}
	lines := format.Flow(indent, strings.Split(text, " "))
	lines[0] = format.PadRight("  "+p.paint(s, name), len(indent)) + strings.TrimPrefix(lines[0], indent)
	return lines
}
