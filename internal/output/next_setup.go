package output

import (
	"slices"
	"time"

	"whrecon/internal/output/format"

	"whrecon/internal/report"
)

// AfterInit returns the command that follows init.
func (in Invocation) AfterInit() []Suggestion {
	return []Suggestion{{"Test the guessed columns against your data", in.Command("check")}}
}

// AfterCheck proposes, for the first pair that was sampled, the last day with rows, today aside.
// present gives a pair's time in its zone, and the command that compares it, if it has both sides.
func (in Invocation) AfterCheck(c *report.Checkup, present func(pair string) (time.Time, []string)) []Suggestion {
	i := slices.IndexFunc(c.Parts, func(p report.Part) bool { return !p.Sampled.Empty() })
	if i < 0 || c.Status == report.Failed {
		return nil
	}
	now, command := present(c.Parts[i].Pair)
	if command == nil {
		return nil
	}
	last := c.Parts[i].Sampled.End.Add(-time.Second).In(now.Location())
	if (format.Clock{Zone: now.Location()}).SameDay(last, now) {
		last = last.AddDate(0, 0, -1)
	}
	drill := append(in.Command(command...), "--day", last.Format(time.DateOnly))
	if in.NowGiven {
		drill = append(drill, "--now", now.Format(time.RFC3339Nano))
	}
	if c.Status == report.Warned {
		return []Suggestion{{"After you fix the warnings, compare a day", drill}}
	}
	return []Suggestion{{"Compare a day", drill}}
}
