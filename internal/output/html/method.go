package html

import (
	"fmt"
	"slices"

	"whrecon/internal/output"
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// queriesShown bounds each fold, since an anti-join can have hundreds of slices.
const queriesShown = 16

// method says how the answer was reached, for the reader's engineers.
type method struct {
	Coverage string
	Facts    []fact
	Notes    []string
	Rungs    []querySection
}

// querySection is a line that opens to show its queries.
type querySection struct {
	Name, Outcome, Note string
	Queries             []query
	More                string
}

type query struct {
	Title, SQL string
	Abridged   bool
}

func (v pageBuilder) method() method {
	m := method{Coverage: v.Coverage(), Notes: sentences(v.Notes)}
	m.Facts = slices.DeleteFunc([]fact{
		{"Sender", safeSentence(v.Sources.Sender.Table)},
		{"Receiver", safeSentence(v.Sources.Receiver.Table)},
		{"Compared", v.Compared.String()},
		{"Not compared", v.NotCompared.String()},
		{"Checked at", v.Clock.Full(v.Now)},
	}, func(f fact) bool { return f.Value == "" })

	shown := map[recon.SQL]bool{"": true}
	for _, rung := range output.Rungs {
		steps := v.LastSteps(rung.Task)
		if len(steps) > 0 {
			f := querySectionOf(steps, shown)
			f.Name, f.Outcome, f.Note = rung.Name, v.Outcome("", steps), output.RungNote(steps)
			m.Rungs = append(m.Rungs, f)
		}
	}
	if caveat := v.LadderCaveat(); caveat != "" && len(m.Rungs) > 0 {
		m.Coverage += " " + caveat
	}
	f := querySectionOf(slices.Concat(v.Preparation, v.Trail), shown)
	if len(f.Queries) > 0 {
		f.Name, f.Outcome = "other", "preparation, look-ups and evidence"
		m.Rungs = append(m.Rungs, f)
	}
	return m
}

// querySectionOf holds the queries that are not yet shown, and marks them so.
func querySectionOf(steps []report.Step, shown map[recon.SQL]bool) querySection {
	var fresh []report.Step
	for _, step := range steps {
		if !shown[step.SQL] {
			shown[step.SQL] = true
			fresh = append(fresh, step)
		}
	}
	var f querySection
	fresh, rest := format.Cut(fresh, queriesShown)
	for _, step := range fresh {
		title := fmt.Sprintf("%s: %s read in %.2fs", output.StepTitle(step), format.Counted(step.RowsRead, "row"), step.Seconds)
		f.Queries = append(f.Queries, query{title, output.SQLStatement(step.SQL), step.Abridged})
	}
	if rest > 0 {
		f.More = capital(format.AndMore(rest)) + ", in report.json."
	}
	return f
}
