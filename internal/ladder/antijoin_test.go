package ladder

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/testenv"
)

func moved(row string) string { return strings.Replace(row, "'spring'", "'winter'", 1) }

// joinsOf says what each step from rung 3 to the anti-join compared.
func joinsOf(rep *report.Report) (steps []string) {
	for _, step := range rep.Trail {
		switch sql := string(step.SQL); {
		case step.Rung == recon.RungCells || step.Rung == recon.RungSources:
			steps = append(steps, string(step.Task))
		case step.Task != recon.TaskAntiJoin:
		case strings.Contains(sql, "LEFT JOIN"):
			steps = append(steps, "versions")
		case strings.Contains(sql, "campaign"):
			steps = append(steps, "contents")
		default:
			steps = append(steps, "IDs")
		}
	}
	return steps
}

func TestTheJobComparesContentsOnlyWhereIDsDoNotExplainAnHour(t *testing.T) {
	t.Parallel()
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
			sameLines(t, "steps and findings", append(joinsOf(rep), fmt.Sprintf("%d missing, %d changed", rep.Findings[recon.Missing], rep.Findings[recon.Changed])), c.want...)
		})
	}
}

// The job joins a history by versions at any size. A small drill compares contents, and must say the same.
func TestAJoinByVersionsSaysWhatOneOfContentsSays(t *testing.T) {
	t.Parallel()
	const replacing = "ReplacingMergeTree(status_version)"
	b3, d1 := strings.Replace(b2, ", 2, 'approved', 25", ", 3, 'rejected', 0", 1), strings.Replace(b1, "'b'", "'d'", 1)
	inEuros := strings.Replace(b1, "'USD'", "'EUR'", 1)
	for name, c := range map[string]struct {
		history, latest []string
		// profile is the user's, and backwards puts the history at the receiver.
		profile   map[string]string
		backwards bool
		want      string
	}{
		"lost":                      {history: []string{b1, b2, b3, d1, c1}, latest: []string{b3, c1}, want: "versions"},
		"lost with its history":     {history: []string{b1, b2, d1, c1}, latest: []string{d1, c1}, want: "versions"},
		"stale":                     {history: []string{b1, b2, b3, c1}, latest: []string{b2, c1}, want: "versions"},
		"retried":                   {history: []string{b1, b1, b2, b2, c1}, latest: []string{b2, c1}, want: "versions"},
		"in another currency":       {history: []string{inEuros, b2, c1}, latest: []string{b2, c1}, want: "versions"},
		"updated in another hour":   {history: []string{a1, a2, b1, b2}, latest: []string{a2, b2}, want: "versions"},
		"a history at the receiver": {history: []string{b1, b2, d1, c1}, latest: []string{b2, c1}, backwards: true, want: "versions"},
		"changed":                   {history: []string{a1, a2, b1, b2, d1}, latest: []string{a2, moved(b2)}, want: "versions contents"},
		"ahead":                     {history: []string{b1, b2, c1}, latest: []string{b3, c1}, want: "versions contents"},
		"extra":                     {history: []string{b1, b2, b3, c1}, latest: []string{b3, d1, c1}, want: "versions contents"},
		"old analyzer, and NULLs in joins": {
			history: []string{b1, b2, d1, c1}, latest: []string{b2, c1}, want: "versions",
			profile: map[string]string{"enable_analyzer": "0", "join_use_nulls": "1"},
		},
		"a limit on joins": {history: []string{b1, b2, d1, c1}, latest: []string{b2, c1}, profile: map[string]string{"max_bytes_in_join": "1"}, want: "contents"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db, tables := testenv.ClickHouse(t), [2]string{"sent", "received"}
			if c.profile != nil {
				c.profile["readonly"] = "1"
				db = testenv.ClickHouseWithProfile(t, c.profile)
			}
			if c.backwards {
				tables = [2]string{"received", "sent"}
			}
			fill(db, tables[0], "", c.history...)
			fill(db, tables[1], replacing, c.latest...)
			w := openChecker(t, db.ReaderDSN, plainPair, day.Add(2*oneDay))
			want, err := w.Drill(t.Context(), threeHours, nil)
			must(t, err)
			// Check would leave the ledger out of its report.
			job := w.newDrill(threeHours)
			job.grouping = true
			must(t, w.setWatermark(t.Context(), job))
			stood, err := job.gather(t.Context())
			must(t, err)
			defer stood.events.Close()
			must(t, job.completeReport(t.Context(), stood, job))
			got := job.Report
			sameLines(t, "the job's joins", []string{strings.Join(joinsOf(got), " ")}, c.want)
			sameLines(t, "the drill's last join", joinsOf(want)[len(joinsOf(want))-1:], "contents")
			answer := func(rep *report.Report) string {
				text, err := json.Marshal([]any{rep.Findings, rep.Mismatches, rep.Retried, rep.Ledger, rep.Totals, rep.EventTotals, rep.Trail[len(rep.Trail)-1].Attempt})
				must(t, err)
				return string(text)
			}
			sameLines(t, "the answer", []string{answer(got)}, answer(want))
		})
	}
}
