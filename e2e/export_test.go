package e2e

import (
	"bytes"
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// checkManifest checks that every file is there, and is what report.json says.
func checkManifest(r *result) {
	r.t.Helper()
	saved := decode[report](r.t, r.file("report.json"))
	equal(r.t, "the saved findings", saved.Findings, r.report().Findings)
	equal(r.t, "report.html's SHA-256", saved.Files["report.html"].SHA256, fmt.Sprintf("%x", sha256.Sum256(r.file("report.html"))))
	for _, kind := range []string{"missing", "rekeyed", "unproven", "extra", "duplicates", "status_mismatch", "changed", "other_period"} {
		for _, name := range []string{kind + ".jsonl", kind + ".csv"} {
			equal(r.t, name+"'s SHA-256", saved.Files[name].SHA256, fmt.Sprintf("%x", sha256.Sum256(r.file(name))))
			equal(r.t, name+"'s rows", saved.Files[name].Rows, len(r.ids(kind+".jsonl")))
		}
		equal(r.t, kind+".csv's records", len(r.records(kind+".csv")), 1+len(r.ids(kind+".jsonl")))
	}
}

func (r *result) records(name string) [][]string {
	r.t.Helper()
	records, err := csv.NewReader(bytes.NewReader(bytes.TrimPrefix(r.file(name), []byte("\uFEFF")))).ReadAll()
	must(r.t, err)
	return records
}

func TestFinishedExportIsKeptUnlessForced(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	e1 := sale("e1", noon)
	w.pair([]row{e1}, nil)
	out := filepath.Join(t.TempDir(), "out")
	w.drill(drill{out: out}).finds(findings{Missing: 1})

	w.insert("received", standard, e1)
	refused := w.drill(drill{out: out}).exits(exitUsage)
	mentions(t, refused.stderr.String(), "--force")
	equal(t, "the earlier missing set", refused.ids("missing.jsonl"), []string{"e1"})

	forced := w.drill(drill{out: out, args: []string{"--force"}})
	forced.finds(findings{})
	equal(t, "the new missing set", forced.ids("missing.jsonl"), nil)
	checkManifest(forced)
}

func TestAwkwardIDsAreExactInJSONAndInertInCSV(t *testing.T) {
	t.Parallel()
	ids := []string{"=1+1", "@x", "007", " e1", "E1", "two\nlines", `a"b,c\`, "<&>", "{a:b}?'"}
	sent := []row{sale("e1", noon), sale("7", noon)}
	received := slices.Clone(sent)
	for i, id := range ids {
		sent = append(sent, sale(id, noon.Add(time.Duration(i)*time.Second)))
	}
	w := newWarehouse(t)
	w.pair(sent, received)
	w.onBothProtocols(func(t *testing.T, w *warehouse, dsn string) {
		r := w.drill(drill{dsn: dsn})
		r.finds(findings{Missing: len(ids)})
		equal(t, "missing.jsonl", r.ids("missing.jsonl"), ids)
		for _, text := range slices.Concat(r.records("missing.csv")...) {
			if strings.HasPrefix(text, "=") || strings.HasPrefix(text, "@") {
				t.Errorf("a spreadsheet would run the cell %q", text)
			}
		}
	})
}
