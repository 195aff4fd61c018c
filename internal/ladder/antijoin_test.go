package ladder

import (
	"fmt"
	"strings"
	"testing"

	"whrecon/internal/recon"
	"whrecon/internal/testenv"
)

func TestTheJobComparesContentsOnlyWhereIDsDoNotExplainAnHour(t *testing.T) {
	t.Parallel()
	moved := func(row string) string { return strings.Replace(row, "'spring'", "'winter'", 1) }
	for name, c := range map[string]struct {
		engine   string
		received []string
		want     []string
	}{
		"lost":                           {"", []string{b1, c1}, []string{"IDs", "1 missing, 0 changed"}},
		"changed":                        {"", []string{a1, moved(b1), c1}, []string{"contents", "0 missing, 1 changed"}},
		"lost and changed":               {"", []string{moved(b1), c1}, []string{"IDs", "contents", "1 missing, 1 changed"}},
		"lost, when replacing":           {"ReplacingMergeTree", []string{b1, c1}, []string{"IDs", "1 missing, 0 changed"}},
		"lost and changed, if replacing": {"ReplacingMergeTree", []string{moved(b1), c1}, []string{"IDs", "contents", "1 missing, 1 changed"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := testenv.ClickHouse(t)
			fill(db, "sent", "", a1, b1, c1)
			fill(db, "received", c.engine, c.received...)
			rep := checkReport(t, db.ReaderDSN, plainPair)
			var got []string
			for _, step := range rep.Trail {
				switch {
				case step.Rung == recon.RungCells || step.Rung == recon.RungSources:
					got = append(got, string(step.Task))
				case step.Task == recon.TaskAntiJoin && strings.Contains(string(step.SQL), "campaign"):
					got = append(got, "contents")
				case step.Task == recon.TaskAntiJoin:
					got = append(got, "IDs")
				}
			}
			sameLines(t, "steps and findings", append(got, fmt.Sprintf("%d missing, %d changed", rep.Findings[recon.Missing], rep.Findings[recon.Changed])), c.want...)
		})
	}
}
