package ladder

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"whrecon/internal/export"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/testenv"
	"whrecon/internal/testenv/tracker"
)

// drilled is a report with its findings, as JSON by ID.
type drilled struct {
	*report.Report
	findings map[string]string
}

func (d *drilled) add(f *recon.Finding) error {
	text, err := json.Marshal(f)
	d.findings[f.ID] = string(text)
	return err
}

func drillOnly(t *testing.T, w *Checker, part ValuePart) drilled {
	t.Helper()
	d, only := w.newDrill(part.Window), drilled{findings: map[string]string{}}
	d.Only, d.Findings = []recon.Filter{{Dimension: w.pair.SplitBy, Values: []string{part.Value}}}, only.add
	d.Report.Only = d.Only
	_, err := w.run(t.Context(), d)
	must(t, err)
	only.Report = d.Report
	return only
}

// fields spells a report's JSON fields, all but the trail's and some more.
func fields(t *testing.T, r *report.Report, leftOut ...string) []string {
	t.Helper()
	text, err := json.Marshal(r)
	must(t, err)
	var raw map[string]json.RawMessage
	must(t, json.Unmarshal(text, &raw))
	all := map[string]string{}
	for name, value := range raw {
		if !slices.Contains(append(leftOut, "trail", "preparation", "notes", "files"), name) {
			all[name] = string(value)
		}
	}
	return lines(all)
}

var anyPartner = regexp.MustCompile(`partner\d{4}x`)

// exported writes a part's export, and returns all its files as one text.
func exported(t *testing.T, w *Checker, shared *SharedDrill, part int) (got drilled, text string) {
	t.Helper()
	folder := t.TempDir()
	files, err := export.Begin(t.Context(), folder, w.pair.Roles(), false)
	must(t, err)
	defer files.Close()
	got.findings = map[string]string{}
	got.Report, err = shared.Report(t.Context(), part, func(f *recon.Finding) error {
		must(t, got.add(f))
		return files.Add(f)
	})
	must(t, err)
	must(t, files.Publish(t.Context(), got.Report))
	names, err := filepath.Glob(filepath.Join(folder, "*"))
	must(t, err)
	for _, name := range names {
		content, err := os.ReadFile(name)
		must(t, err)
		text += string(content)
	}
	return got, text
}

// checkParts exports some parts of a network, and holds so many of the first against a drill with --only.
func checkParts(t *testing.T, w *Checker, parts []ValuePart, compared int) {
	t.Helper()
	shared, err := w.DrillShared(t.Context(), parts)
	must(t, err)
	defer shared.Close()
	for i, part := range parts {
		got, text := exported(t, w, shared, i)
		if names := slices.Compact(anyPartner.FindAllString(text, -1)); !slices.Equal(names, []string{part.Value}) {
			t.Errorf("the export of %s names %q", part.Value, names)
		}
		if i >= compared {
			continue
		}
		want := drillOnly(t, w, part)
		// An ID starts with its owner's name, so these are the events that the sender has under another.
		maps.DeleteFunc(want.findings, func(id, _ string) bool { return !strings.HasPrefix(id, part.Value) })
		sameSets(t, part.Value, slices.Sorted(maps.Keys(got.findings)), slices.Sorted(maps.Keys(want.findings)))
		for id, finding := range want.findings {
			if len(slices.Compact(anyPartner.FindAllString(finding, -1))) == 1 && got.findings[id] != finding {
				t.Errorf("got %s\nwant %s", got.findings[id], finding)
			}
		}
		// The fields that count the events of other values differ by design.
		byDesign := []string{"findings", "affected", "changed_fields", "incident", "first_segment", "hours", "samples", "causes", "heat_map", "impact", "impact_by_status"}
		sameSets(t, part.Value, fields(t, got.Report, byDesign...), fields(t, want.Report, byDesign...))
		outage := func(r *report.Report) string {
			return fmt.Sprint(slices.DeleteFunc(slices.Clone(r.Causes), func(c report.Cause) bool { return c.Code != report.Outage }))
		}
		if outage(got.Report) != outage(want.Report) || outage(got.Report) == "[]" {
			t.Errorf("%s has the outages %s, want %s", part.Value, outage(got.Report), outage(want.Report))
		}
	}
}

// withoutTimeless leaves out the rows with no occurred_at, of which --only counts every value's.
func withoutTimeless(r *report.Report) *report.Report {
	r.Totals.Sender.WithoutOccurredAt, r.Totals.Receiver.WithoutOccurredAt = 0, 0
	r.Warnings = slices.DeleteFunc(r.Warnings, func(warning string) bool { return strings.Contains(warning, "no occurred_at") })
	return r
}

// No event of a simulated tracker changes its type, so each report must be that of --only in every field.
// WHRECON_TEST_SPLIT_SEEDS runs so many seeds.
func TestPartsOfSimulatedTrackers(t *testing.T) {
	t.Parallel()
	// This seed has a tolerance, and an event whose rows are on both sides of a part's edge.
	seeds := tracker.Seeds(8, 8)
	if last, _ := strconv.ParseUint(os.Getenv("WHRECON_TEST_SPLIT_SEEDS"), 10, 64); last > 0 {
		seeds = tracker.Seeds(1, last)
	}
	for _, seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			db, world := testenv.ClickHouse(t), tracker.New(seed)
			truth, c := world.Load(db), world.Shape.Config()
			pair := fmt.Sprintf("%s, sender: {table: sent, %s}, receiver: {table: received, %s}", c.Pair, c.Sender, c.Receiver)
			split := openChecker(t, db.ReaderDSN, pair+", split_by: event_type", tracker.Now)
			checked := checkDay(t, split, nil)
			addsUp(t, checked, checked)
			var parts []ValuePart
			for _, value := range slices.Sorted(maps.Keys(checked.Values)) {
				parts = append(parts, ValuePart{value, wholeDay})
			}
			parts = append(parts, ValuePart{parts[0].Value, recon.Window{Start: day.Add(5 * time.Hour), End: day.Add(17 * time.Hour)}})
			shared, err := split.DrillShared(t.Context(), parts)
			must(t, err)
			defer shared.Close()
			for i, part := range parts {
				got := drilled{findings: map[string]string{}}
				got.Report, err = shared.Report(t.Context(), i, got.add)
				must(t, err)
				if part.Window != wholeDay || i == 0 && len(seeds) > 1 {
					want := drillOnly(t, split, part)
					sameSets(t, part.Value, lines(got.findings), lines(want.findings))
					sameSets(t, part.Value, fields(t, withoutTimeless(got.Report)), fields(t, withoutTimeless(want.Report)))
				}
				for _, fact := range truth {
					_, listed := got.findings[fact.ID]
					if own := fact.Type == part.Value; part.Window == wholeDay && own && fact.Lost && !listed {
						t.Errorf("%s does not list %s, which was lost", part.Value, fact.ID)
					}
				}
			}
		})
	}
}

// The values a and b both use the ID "same", for different sales. The third value is not UTF-8, and the fourth is empty.
func TestPartsKeepToTheirOwnRows(t *testing.T) {
	t.Parallel()
	db := testenv.ClickHouse(t)
	row := func(id string, version int, status string, amount int, value string) string {
		return fmt.Sprintf("('%s', '2025-03-10 00:10:00', '2025-03-10 00:10:00', %d, '%s', %d, 'USD', 'sale', 'DE', '%s')", id, version, status, amount, value)
	}
	timeless := "('t', 0, 0, 1, 'pending', 1, 'USD', 'sale', 'DE', 'beta')"
	fill(db, "sent", "", row("same", 1, "pending", 7101011, "alpha"), row("same", 1, "betaword", 9303033, "beta"), timeless,
		row("moved", 1, "pending", 7101011, "alpha"), row("moved", 2, "pending", 9303033, "beta"), row("raw", 1, "pending", 3, `\xFF`), row("blank", 1, "pending", 4, ""),
		row("next", 1, "pending", 7101011, "alpha"))
	fill(db, "received", "", row("same", 1, "betaword", 9303033, "beta"), row("same", 1, "betaword", 9303033, "beta"),
		strings.ReplaceAll(row("next", 1, "pending", 5, "beta"), "03-10", "03-11"))
	w := openChecker(t, db.ReaderDSN, "sender: {table: sent, statuses: [{from: [pending], to: pending}]}, receiver: {table: received}, split_by: campaign", day.Add(2*oneDay))
	values := slices.Sorted(maps.Keys(checkDay(t, w, nil).Values))
	sameLines(t, "values", values, "", `\xff`, "alpha", "beta")
	var parts []ValuePart
	for _, value := range values {
		parts = append(parts, ValuePart{value, threeHours})
	}
	shared, err := w.DrillShared(t.Context(), parts)
	must(t, err)
	defer shared.Close()
	for i, want := range []struct{ ids, hidden string }{
		{"blank", "alpha|beta|7101011|9303033|no occurred_at"}, {"raw", "alpha|beta|7101011|9303033"}, {"moved next same", "beta|9303033|18606066"}, {"moved same", "alpha|7101011"},
	} {
		got, text := exported(t, w, shared, i)
		sameLines(t, "IDs", slices.Sorted(maps.Keys(got.findings)), strings.Fields(want.ids)...)
		if leak := regexp.MustCompile(".{0,80}(" + want.hidden + ").{0,40}").FindString(text); leak != "" {
			t.Errorf("the export of %q has %s", values[i], leak)
		}
		if got.OtherPeriod.Events > 0 {
			t.Errorf("%q takes another value's row for its own in another period: %+v", values[i], got.OtherPeriod)
		}
		if i == 3 && (got.Totals.Sender.WithoutOccurredAt != 1 || fmt.Sprint(got.Unmapped.Sender.Commonest) != "[{betaword 1}]" || got.Unmapped.Sender.Rows != 1) {
			t.Errorf("beta has %+v and %+v", got.Totals.Sender, got.Unmapped.Sender)
		}
	}
}

// cost is what the server has read for a database's reader so far.
func cost(t *testing.T, db *testenv.DB) (read [3]float64) {
	t.Helper()
	db.FlushLogs()
	row := db.Strings("SELECT count(), sum(read_rows), sum(read_bytes) FROM system.query_log " +
		"WHERE current_database = currentDatabase() AND type = 'QueryFinish' AND query LIKE concat('%_wh', '_%')")[0]
	for i, text := range row {
		var err error
		read[i], err = strconv.ParseFloat(text, 64)
		must(t, err)
	}
	return read
}

// WHRECON_TEST_NETWORK, as "partners events", measures another size.
func TestValuesShareTheScans(t *testing.T) {
	t.Parallel()
	db, n := testenv.ClickHouse(t), network{seed: 5, partners: 40, events: 24_000, current: true}
	if size := os.Getenv("WHRECON_TEST_NETWORK"); size != "" {
		_, err := fmt.Sscan(size, &n.partners, &n.events)
		must(t, err)
	}
	n.load(db)
	var parts []ValuePart
	for p := range n.partners {
		parts = append(parts, ValuePart{partnerName(p), outageOf(p)})
	}
	split, unsplit := openChecker(t, db.ReaderDSN, n.pair("")+byPartner, day.Add(2*oneDay)), openChecker(t, db.ReaderDSN, n.pair(""), day.Add(2*oneDay))
	measure := func(name string, w *Checker, work func(*Checker)) (read [3]float64) {
		_, err := w.Watermark(t.Context())
		must(t, err)
		before, began := cost(t, db), time.Now()
		work(w)
		took := time.Since(began)
		for i, after := range cost(t, db) {
			read[i] = after - before[i]
		}
		t.Logf("%s, split by %q: %.0f queries, rows and bytes in %v", name, w.pair.SplitBy, read, took)
		return read
	}
	outages, checks := 0, map[*Checker]Checked{}
	for name, work := range map[string]func(*Checker){
		"check": func(w *Checker) { checks[w] = checkDay(t, w, watchGermany(n.partners)) },
		"drill": func(w *Checker) {
			if w == unsplit {
				_, err := w.Drill(t.Context(), outageOf(0).Union(outageOf(19)), nil)
				must(t, err)
				return
			}
			shared, err := w.DrillShared(t.Context(), parts)
			must(t, err)
			defer shared.Close()
			for i := range parts {
				r, err := shared.Report(t.Context(), i, nil)
				must(t, err)
				if slices.ContainsFunc(r.Causes, func(c report.Cause) bool { return c.Code == report.Outage }) {
					outages++
				}
			}
		},
	} {
		got, base := measure(name, split, work), measure(name, unsplit, work)
		for i := range got {
			if got[i] == 0 || got[i] > 2*base[i] {
				t.Errorf("%s takes %.0f queries, rows and bytes, and unsplit %.0f", name, got, base)
			}
		}
	}
	addsUp(t, checks[split], checks[unsplit])
	sameSets(t, "the check", foundIn(t, checks[split].Values), truthOf(db))
	if outages != n.partners {
		t.Errorf("%d of %d outages were named", outages, n.partners)
	}
}
