package terminal

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"whrecon/internal/output"
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	causesShown = 5
	// causeLines is the room that the causes have on a screen.
	causeLines = 10
)

// hasManyCauses reports whether the causes need the room of less useful lines.
func (s *reportPage) hasManyCauses() bool { return len(s.Causes) > 2 }

// causes gives up the safeguards, then the summaries' ends and then the summaries, to stay within causeLines.
func (s *reportPage) causes() []string {
	shown, rest := format.Cut(s.Causes, causesShown)
	var lines []string
	room, brief := causeLines, false
	if len(shown) == 1 {
		room += 2 * len(shown[0].Config)
	}
	for i, explain := range []func(report.Cause) []string{s.withSafeguard, wholeSummary, shortSummary, noSummary} {
		lines, brief = nil, i > 0
		for _, cause := range shown {
			lines = slices.Concat(lines, s.causeHeading(cause), explain(cause))
		}
		if len(lines) <= room {
			break
		}
	}
	if rest > 0 {
		lines = append(lines, s.paint(faint, format.AndMore(rest)+"; --json and --out have them all"))
	} else if len(lines) < 2*len(shown) || brief && slices.ContainsFunc(shown, func(c report.Cause) bool { return len(c.Config) > 0 }) {
		lines = append(lines, s.paint(faint, "--json and --out have the evidence and a safeguard for each"))
	}
	return lines
}

// causeFacts is in pieces that a line break should not split.
func (s *reportPage) causeFacts(cause report.Cause) []string {
	// Whole minutes leave room for the remedy on the same line.
	minutes := recon.Period{Start: cause.Start.Truncate(time.Minute), End: cause.End.Truncate(time.Minute)}
	segment := ansi.Truncate(output.SegmentLabel(cause.Segment), format.ValueWidth, "…")
	facts := []string{s.paint(red, output.CauseTitle(cause)) + ": " + format.Counted(cause.Events, "event"), s.Period(minutes), segment}
	text := strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), ",\n")
	if cause.Resend {
		text += ";\n" + s.paint(green, output.ResendAdvice(cause))
	} else if output.ResendAdvice(cause) != "" {
		text += ";\n" + s.paint(yellow, output.ResendAdvice(cause))
	}
	return strings.Split(text, "\n")
}

func (s *reportPage) causeHeading(cause report.Cause) []string {
	// Later lines are indented, so that they do not read as another cause.
	lines := format.Flow("  ", s.causeFacts(cause))
	lines[0] = strings.TrimPrefix(lines[0], "  ")
	return lines
}

func (s *reportPage) withSafeguard(cause report.Cause) []string {
	lines := wholeSummary(cause)
	if cause.Safeguard != "" {
		for _, line := range indented("Safeguard: " + cause.Safeguard) {
			lines = append(lines, s.paint(faint, line))
		}
	}
	for _, line := range cause.Config {
		// A line of config is never cut or broken, so that it can be copied.
		lines = append(lines, s.paint(faint, "  under "+line.Under+":"), "    "+format.Escape(line.Text))
	}
	return lines
}

func wholeSummary(cause report.Cause) []string { return indented(cause.Summary) }

func shortSummary(cause report.Cause) []string {
	return []string{ansi.Truncate("  "+format.Escape(cause.Summary), format.BodyWidth, "…")}
}

func noSummary(report.Cause) []string { return nil }

func indented(text string) []string {
	lines := format.Flow("  ", strings.Split(format.Escape(text), " "))
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, format.BodyWidth, "…")
	}
	return lines
}

// statuses has the largest cells of the status table in which the two sides disagree.
func (s *reportPage) statuses() []string {
	cells := slices.DeleteFunc(slices.Clone(s.StatusTable), func(c report.StatusCell) bool {
		return c.Receiver == nil || *c.Receiver == c.Sender
	})
	if len(cells) == 0 {
		return nil
	}
	slices.SortStableFunc(cells, func(a, b report.StatusCell) int { return cmp.Compare(b.Events, a.Events) })
	var items []string
	for _, cell := range cells[:min(len(cells), format.BodyWidth/len("a → b (1), "))] {
		items = append(items, fmt.Sprintf("%s → %s (%s)", format.Value(cell.Sender), format.Value(*cell.Receiver), format.Count(cell.Events)))
	}
	return []string{ansi.Truncate(format.Listed("sender → receiver: ", items, uint64(len(cells))), format.BodyWidth, "…")}
}
