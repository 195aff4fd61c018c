package output

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"whrecon/internal/output/format"
	"whrecon/internal/output/outputtest"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

func TestJSONEscapesWithoutChangingText(t *testing.T) {
	rep := outputtest.Differing()
	rep.Pair = "<a&b>\u009b\u202e\U000e0041\x7f\né"
	var text strings.Builder
	if err := JSON(&text, rep); err != nil {
		t.Fatal(err)
	}
	if want := `"<a&b>\u009b\u202e\udb40\udc41\u007f\né"`; !strings.Contains(text.String(), want) {
		t.Errorf("no %s in %s", want, text.String())
	}
	var back report.Report
	if err := json.Unmarshal([]byte(text.String()), &back); err != nil || back.Pair != rep.Pair {
		t.Errorf("read back %q, %v", back.Pair, err)
	}
}

func TestSQLPrintsEachQueryOnce(t *testing.T) {
	report := &report.Report{
		Preparation: []report.Step{{Task: recon.TaskWatermark, QueryID: "a", SQL: "SELECT 1 -- why\n", RowsRead: 1}},
		Trail: []report.Step{
			{Rung: 1, Task: recon.TaskTotals, Side: recon.Sender, QueryID: "b", SQL: "SELECT 2;", RowsRead: 1200, Seconds: 0.5},
			{Rung: 2, Task: recon.TaskHours, Side: recon.Sender, QueryID: "b", SQL: "SELECT 2;"},
			{Rung: 5, Task: recon.TaskLookUp, Attempt: 2, QueryID: "c", SQL: "SELECT '\x1b\u202e'", Abridged: true},
		},
	}
	var text strings.Builder
	if err := SQL(&text, report); err != nil {
		t.Fatal(err)
	}
	outputtest.Golden(t, "queries.txt", text.String())
}

func TestNextRepeatsTheWindow(t *testing.T) {
	repeatedHour := time.Date(2025, 10, 26, 1, 0, 0, 0, time.UTC)
	for want, window := range map[string]recon.Window{
		"--day 2025-11-18":     {Start: outputtest.At(0, 0), End: outputtest.At(24, 0)},
		"--day 2025-10-26":     {Start: repeatedHour.Add(-3 * time.Hour), End: repeatedHour.Add(22 * time.Hour)},
		"--month 2025-11":      {Start: outputtest.At(0, 0).AddDate(0, 0, -17), End: outputtest.At(0, 0).AddDate(0, 0, 13)},
		"--hour 2025-11-18T14": {Start: outputtest.At(14, 0), End: outputtest.At(15, 0)},
		"--from 2025-11-18T14:30:00+01:00 --to 2025-11-18T15:30:00+01:00": {Start: outputtest.At(14, 30), End: outputtest.At(15, 30)},
		"--from 2025-10-26T02:00:00+01:00 --to 2025-10-26T03:00:00+01:00": {Start: repeatedHour, End: repeatedHour.Add(time.Hour)},
	} {
		report := outputtest.PartlyOpen()
		report.Window.Window = window
		next := Invocation{Program: "whrecon", Config: "my file", NowGiven: true}.Next(report, outputtest.Berlin)
		if diff := cmp.Diff("whrecon drill acme --config 'my file' "+want, format.ShellCommand(next[0].Command...)); diff != "" {
			t.Error(diff)
		}
	}
}
