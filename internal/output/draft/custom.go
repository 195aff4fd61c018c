package draft

import (
	"fmt"

	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/setup/guess"
)

// customRoles are only comments, because columns of one name may differ by design, as each side's own row ID does.
func (f *yamlFile) customRoles(proposals []guess.Proposal) {
	if len(proposals) == 0 {
		return
	}
	f.comment(2, "NOT COMPARED: these columns are on both sides. Uncomment the key and those that should be equal, with their lines under columns, if any.")
	f.line(2, "# custom_roles:", "")
	for _, p := range proposals {
		remark := ""
		if p.Kind == recon.MoneyRole {
			remark = "major units, as in 12.50"
		}
		f.line(2, fmt.Sprintf("#   - {name: %s, kind: %s}", format.YAMLText(string(p.Name)), p.Kind), remark)
	}
}

// customColumns maps the proposed roles that would not find a side's column by their names.
func (f *yamlFile) customColumns(side recon.Side, proposals []guess.Proposal) {
	for _, p := range proposals {
		if column := *p.Columns.Of(side); column != string(p.Name) {
			f.line(4, "# "+format.YAMLText(string(p.Name))+": "+format.YAMLText(column), "")
		}
	}
}

// Proposed tells of the custom roles that the file proposes, if it proposes any.
func (d Config) Proposed() string {
	if len(d.Proposals) == 0 {
		return ""
	}
	columns := make([]string, len(d.Proposals))
	for i, p := range d.Proposals {
		columns[i] = p.Columns.Sender
	}
	return "On both sides, but not compared: " + format.SomeOf(columns, len(columns)) + ". The file has them as custom_roles, in a comment; uncomment those that should be equal."
}
