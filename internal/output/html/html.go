// Package html writes report.html and the status page, which load nothing and run nothing.
package html

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"

	"whrecon/internal/output"
	"whrecon/internal/output/format"

	"whrecon/internal/report"
)

var (
	//go:embed templates/*.html
	templateFiles embed.FS
	//go:embed templates/report.css
	styleSheet string

	templates = sync.OnceValue(func() *template.Template {
		return template.Must(template.ParseFS(templateFiles, "templates/*.html"))
	})
)

// document is what the templates see. Its text has no control characters, and
// html/template makes the markup in it inert.
type document struct {
	Style template.CSS
	// Policy allows the style sheet, by its hash, and nothing else.
	Policy string

	Banner   banner
	Warnings []string
	Stakes   stakes
	Causes   []causeCard
	Heat     []heatMap
	Delivery *deliveryLog
	Statuses *grid
	Totals   *grid
	// TotalsLead says what the totals count.
	TotalsLead string
	Ledger     *grid
	Delays     []delayRow
	Samples    []*grid
	Method     method
}

// pageBuilder turns a report into the parts of a document.
type pageBuilder struct{ output.ReportView }

// WriteForPartner writes the page without what tells of the warehouse. Warnings and notes can
// name tables, columns and files in free text, so none of their words are kept.
func WriteForPartner(w io.Writer, full *report.Report) error {
	r := *full
	r.Warnings, r.Notes, r.UncomparedColumns, r.Preparation, r.Trail = nil, nil, nil, nil, nil
	r.Sources.Sender.Table, r.Sources.Receiver.Table = "", ""
	if n := uint64(len(full.Warnings)); n > 0 {
		r.Warnings = []string{"The check gave " + format.Counted(n, "warning") + " that this page leaves out. Ask for " +
			format.Plural(n, "it", "them") + " before you rely on the figures."}
	}
	r.Causes = slices.Clone(full.Causes)
	for i, cause := range r.Causes {
		// The config has the columns' SQL, and the safeguard then leads up to it.
		if len(cause.Config) > 0 {
			r.Causes[i].Config, r.Causes[i].Safeguard = nil, ""
		}
	}
	return Write(w, &r)
}

// Write writes the report as one page that loads nothing and runs nothing.
func Write(w io.Writer, report *report.Report) error {
	zone, err := time.LoadLocation(report.Window.Timezone)
	if err != nil {
		return fmt.Errorf("drawing the HTML report: %w", err)
	}
	v := pageBuilder{output.NewReportView(report, zone)}
	err = templates().ExecuteTemplate(w, "report.html", document{
		Style: template.CSS(styleSheet), Policy: policyFor(styleSheet),
		Banner: v.banner(), Warnings: sentences(report.Warnings), Stakes: v.stakes(), Causes: v.causeCards(),
		Heat: v.heatMaps(), Delivery: v.deliveryLog(), Statuses: v.statusGrid(), Totals: v.totalsGrid(), TotalsLead: v.totalsLead(),
		Ledger: v.ledgerGrid(), Delays: v.delayRows(), Samples: v.sampleGrids(), Method: v.method(),
	})
	if err != nil {
		return fmt.Errorf("drawing the HTML report: %w", err)
	}
	return nil
}

func policyFor(style string) string {
	hash := sha256.Sum256([]byte(style))
	return "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'; base-uri 'none'; form-action 'none'"
}

// proseWidth is more than any sentence of whrecon's own needs.
const proseWidth = 1000

// safeSentence shows a sentence that can hold text from the tables.
func safeSentence(text string) string { return ansi.Truncate(format.Escape(text), proseWidth, "…") }

func sentences(texts []string) []string {
	shown := make([]string, len(texts))
	for i, text := range texts {
		shown[i] = safeSentence(text)
	}
	return shown
}

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	if size == 0 {
		return ""
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

// duration spells the unit out, since beside money "6.4m" reads as millions.
func duration(seconds float64) string {
	return strings.NewReplacer("s", " s", "m", " min", "h", " h", "d", " days").Replace(format.ShortDuration(seconds))
}

// fact is a name and its value.
type fact struct{ Name, Value string }

// grid is a table whose rows begin with their names.
type grid struct {
	Caption string
	Head    []gridCell
	Rows    []gridRow
	Note    string
}

type gridRow struct {
	Name, Class string
	Cells       []gridCell
}

// gridCell holds a figure, unless its Class says "text".
type gridCell struct{ Text, Class string }

func figures(texts ...string) []gridCell {
	cells := make([]gridCell, len(texts))
	for i, text := range texts {
		cells[i].Text = text
	}
	return cells
}
