package terminal

import (
	"io"
	"strings"

	"whrecon/internal/output/draft"
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
)

// Draft prints what was written to path.
func (t Printer) Draft(w io.Writer, path string, d draft.Config, notes []string) error {
	p := &page{colour: t.Colour}
	p.section(green, "WROTE", []string{format.Escape(path) + ", with the pair " + d.Name})
	p.section(bold, "Columns", columnTable(d))
	p.WriteByte('\n')
	if d.HasFile() {
		p.continued(faint, "Note", format.Wrap(d.Basis()))
	}
	for _, setting := range d.Settings() {
		p.continued(bold, "Guessed", format.Wrap(setting))
	}
	for _, i := range d.Ignored {
		p.continued(yellow, "Warning", format.Wrap("Not compared: "+d.WhyIgnored(i)))
	}
	for _, role := range d.AbsentRoles() {
		p.continued(yellow, "Warning", format.Wrap("Not compared: "+draft.WhyAbsent(role)))
	}
	if text := d.Proposed(); text != "" {
		p.continued(yellow, "Warning", format.Wrap(text))
	}
	for _, doubt := range d.Doubts() {
		p.continued(yellow, "Unsure", format.Wrap(doubt))
	}
	for _, note := range notes {
		p.continued(faint, "Note", format.Wrap(note))
	}
	p.continued(bold, "Next", p.suggestions(t.Next))
	_, err := io.WriteString(w, p.String())
	return err
}

func columnTable(d draft.Config) []string {
	rows := [][]string{{"", format.Value(d.Label(recon.Sender)), format.Value(d.Label(recon.Receiver))}}
	for _, role := range recon.DefaultRoles.Names() {
		row := []string{string(role), "-", "-"}
		for i, side := range recon.BothSides {
			c := d.Choice(side, role)
			if c != nil {
				row[1+i] = strings.Trim(format.YAMLSQL(c.SQL), `"`) + map[recon.Role]string{recon.Amount: " (major units)", recon.AmountMinor: " (minor units)"}[c.Role]
			}
		}
		if role == recon.AmountMinor {
			row[0] = string(recon.Amount)
		}
		if role.Required() || role != recon.Amount && row[1]+row[2] != "--" {
			rows = append(rows, row)
		}
	}
	return format.Align("lll", rows)
}
