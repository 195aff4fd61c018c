package ladder

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/source"
	"whrecon/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const oneDay = 24 * time.Hour

var day = time.Date(2025, 3, 10, 0, 0, 0, 0, time.UTC)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// openChecker takes the keys of a pair in YAML's flow style.
func openChecker(t *testing.T, dsn, pair string, now time.Time) *Checker {
	t.Helper()
	conf, err := config.Parse(fmt.Appendf(nil, "warehouse: {dsn: %q}\npairs:\n  - {name: acme, %s}\n", dsn, pair))
	must(t, err)
	sides, err := source.Open(t.Context(), conf.Warehouse, conf.Pairs[0])
	must(t, err)
	t.Cleanup(sides.Close)
	checker, err := NewChecker(t.Context(), sides.Conns, sides.Pair, now, time.Time{})
	must(t, err)
	return checker
}

// segment reads "geo=DE campaign=spring".
func segment(text string) report.Segment {
	values := map[recon.Role]string{}
	for pair := range strings.FieldsSeq(text) {
		role, value, _ := strings.Cut(pair, "=")
		values[recon.Role(role)] = value
	}
	return report.SegmentOf(values)
}

func segments(texts ...string) (all []report.Segment) {
	for _, text := range texts {
		all = append(all, segment(text))
	}
	return all
}

// spell is the opposite of segment.
func spell(s report.Segment) string {
	var pairs []string
	for role, text := range recon.Values(s).All() {
		pairs = append(pairs, string(role)+"="+text)
	}
	return strings.Join(pairs, " ")
}

// describe spells a group, with its time in hours from the start of day.
func describe(g report.FindingGroup) string {
	text := fmt.Sprintf("%d %s [%s] %s %s", g.Events, g.Kind, spell(g.Segment), g.AtStake, g.Currency)
	if !g.Sent.IsZero() {
		text += fmt.Sprintf(" sent %v", g.Sent.Sub(day).Hours())
	}
	return text
}

func sameLines(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if got, want := strings.Join(got, "\n"), strings.Join(want, "\n"); got != want {
		t.Errorf("%s:\n%s\nwant:\n%s", what, got, want)
	}
}
