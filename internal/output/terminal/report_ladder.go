package terminal

import (
	"strings"

	"whrecon/internal/output"
	"whrecon/internal/output/format"
)

const rungWidth = 12

func (s *reportPage) ladder() []string {
	if s.OnlyRowsDiffer() {
		return []string{"No finding. The ledger accounts for every row that only one side has."}
	}
	var lines []string
	if caveat := s.LadderCaveat(); caveat != "" {
		lines = format.Wrap(caveat)
	}
	for _, rung := range output.Rungs {
		steps := s.LastSteps(rung.Task)
		if len(steps) == 0 {
			continue
		}
		// Labelled values can make even one segment wider than the line.
		lead := format.PadRight(rung.Name, rungWidth)
		outcome := strings.TrimPrefix(s.Outcome(lead, steps), lead)
		lines = append(lines, format.Flow(lead, strings.Split(outcome, " "))...)
		note := output.RungNote(steps)
		if note != "" {
			lines = append(lines, format.Flow(format.PadRight("", rungWidth), strings.Split(note, " "))...)
		}
	}
	return lines
}
