package terminal

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"whrecon/internal/monitor/status"
	"whrecon/internal/output/format"
	"whrecon/internal/output/overview"
)

var stateStyles = map[status.State]style{
	status.NotChecked: red, status.Alerting: red, status.Silent: red,
	status.Muted: yellow, status.Differs: yellow, status.Open: yellow, status.OK: green,
}

// Status prints a line for each pair and value, the worst first.
func (t Printer) Status(w io.Writer, r *status.Report) error {
	p, zone := &page{colour: t.Colour}, overview.Zone(r)
	p.WriteString(p.paint(bold, "Status at "+overview.When(r)+": "+overview.Tally(overview.Counts(r))) + "\n\n")
	sides, rows := "lllrlrlll", [][]string{{"State", "Pair", "Value", "Day", "Lost", "Week", "Lost", "Checked to", "Notes"}}
	for _, line := range overview.Lines(r) {
		rows = append(rows, []string{
			p.paint(stateStyles[line.State], format.Words(line.State)), line.Pair, line.Value,
			cmp.Or(line.Complete(line.Day), "-"), line.Lost(line.Day), cmp.Or(line.Complete(line.Week), "-"), line.Lost(line.Week),
			line.Checked(zone), strings.Join(line.Notes(zone), "; "),
		})
	}
	// A column that no line uses is left out.
	for column := len(sides) - 1; column >= 0; column-- {
		if !slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			sides = sides[:column] + sides[column+1:]
			for i := range rows {
				rows[i] = slices.Delete(rows[i], column, column+1)
			}
		}
	}
	p.table(sides, rows)
	p.section(bold, "Next", p.suggestions(t.Next))
	return p.writeTo(w)
}
