package html_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/output/html"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/testenv/browser"
)

func TestTheFunnelsPageKeepsTextAsTextAndFitsAPhone(t *testing.T) {
	const markup = `<img src="x.png">`
	start, long := time.Date(2025, 11, 18, 0, 0, 0, 0, time.UTC), strings.Repeat("w", 25)
	window := recon.Window{Start: start, End: start.AddDate(0, 0, 1)}
	money := recon.Money{markup: decimal.NewFromInt(1250)}
	funnel := &report.Funnel{
		Funnel: "flow", Verdict: report.NotChecked, Window: report.CheckedWindow{Window: window, Timezone: "UTC"},
		Stages: []report.Stage{
			{Name: long, Events: new(uint64(10)), AmountMinor: money, CountedUntil: window.End},
			{Name: "queue", Events: new(uint64(7)), CountedUntil: start.Add(9 * time.Hour)},
			{Name: "tracker"},
		},
		Hops: []report.Hop{
			{
				From: long, To: "queue", Verdict: report.Differs, Findings: map[recon.Kind]uint64{recon.Missing: 3}, Sent: 10,
				Lost: recon.EventSum{Events: 3, AmountMinor: money}, Warnings: []string{markup},
				Causes: []report.Cause{{Code: report.SegmentDropped, Events: 3, Summary: markup, Segment: map[recon.Role]string{recon.Geo: markup}}},
			},
			{From: "queue", To: "tracker", Verdict: report.NotChecked, Error: markup + strings.Repeat("x", 200)},
		},
	}
	var page bytes.Buffer
	path := filepath.Join(t.TempDir(), "funnel.html")
	if err := html.WriteFunnel(&page, funnel); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, page.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(page.String(), "<img") {
		t.Error("text from the tables is markup")
	}
	tab := browser.Start(t)
	tab.Open(t, path, 360)
	if pixels := tab.Overflow(t); pixels > 0 {
		t.Errorf("the page is %d pixels too wide", pixels)
	}
	shown := tab.Text(t, "body")
	for _, want := range []string{"Could not check queue → tracker", "3 events (30%)", "7 events until 09:00", "tracker: not counted", markup} {
		if !strings.Contains(shown, want) {
			t.Errorf("no %q in: %s", want, shown)
		}
	}
}
