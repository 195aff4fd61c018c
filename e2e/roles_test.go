package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/export"
	"whrecon/internal/ladder"
	"whrecon/internal/recon"
	product "whrecon/internal/report"
	"whrecon/internal/source"
)

func TestCustomDimensionAndText(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	// The receiver drops one value of sub1, and has another sub1 for one event and another goal for one.
	const events = `CREATE TABLE %s ENGINE = MergeTree ORDER BY occurred_at SETTINGS index_granularity = 128 AS
		SELECT concat('e', toString(number)) AS event_id, toDateTime(%d + number * 2, 'UTC') AS occurred_at, 'sale' AS event_type,
			if(number = %d, 'b', ['a', 'b', 'c', 'd', 'e'][number %% 5 + 1]) AS sub1, if(number = %d, 'install', 'deposit') AS goal
		FROM numbers(43200) WHERE %s`
	w.execf(events, "sent", day.Unix(), -1, -1, "1")
	w.execf(events, "received", day.Unix(), 10, 15, "NOT (number % 5 = 2 AND number < 1800)")

	cfg, err := config.Parse(fmt.Appendf(nil, "warehouse: {dsn: %q}\npairs: [{name: own, custom_roles: [{name: sub1, kind: dimension}, {name: goal, kind: text}], split_by: sub1, sender: {table: %s.sent}, receiver: {table: %[2]s.received}}]", w.ReaderDSN, w.Name))
	must(t, err)
	pair := cfg.Pairs[0]

	tables, err := source.Open(t.Context(), cfg.Warehouse, pair)
	must(t, err)
	defer tables.Close()
	folder := t.TempDir()
	files, err := export.Begin(t.Context(), folder, pair.Roles(), false)
	must(t, err)
	defer files.Close()
	rep, err := ladder.Drill(t.Context(), tables.Conns, ladder.Request{
		Pair: tables.Pair, Window: recon.Window{Start: day, End: day.Add(24 * time.Hour)}, Now: longPast, Findings: files.Add,
	})
	must(t, err)
	must(t, files.Publish(t.Context(), rep))

	equal(t, "compared", rep.Compared.String(), "event_id, occurred_at, event_type, sub1, goal")
	equal(t, "changed fields", rep.ChangedFields, map[recon.Role]uint64{"sub1": 1, "goal": 1})
	equal(t, "missing", rep.Findings[recon.Missing], 360)
	equal(t, "cause", rep.Causes[0].Code, product.SegmentDropped)
	equal(t, "its segment", rep.Causes[0].Segment, map[recon.Role]string{"sub1": "c"})
	differing := map[string]bool{}
	for _, step := range filter(rep.Trail, func(step product.Step) bool { return step.Task == recon.TaskSources }) {
		for _, segment := range step.Segments {
			differing[segment.Dimensions["sub1"]] = true
		}
	}
	equal(t, "values that differ on rung 4", differing, map[string]bool{"a": true, "b": true, "c": true})

	for name, want := range map[string]string{
		"missing.jsonl": `"sub1":"c","goal":"deposit"`,
		"missing.csv":   ",recorded_at,sub1,goal,conflict,",
		"changed.jsonl": `"fields":["sub1"],"sender":{"sub1":"a"},"receiver":{"sub1":"b"}`,
		"changed.csv":   ",,,deposit,install\n",
	} {
		text, err := os.ReadFile(filepath.Join(folder, name))
		must(t, err)
		if !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %q:\n%.500s", name, want, text)
		}
	}
}

func TestInitProposesTheSharedColumns(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	const events = `CREATE TABLE %s ENGINE = MergeTree ORDER BY occurred_at AS SELECT toString(number) AS event_id, toDateTime(%d + number, 'UTC') AS occurred_at,
		1000 AS amount_minor, toDecimal64(%s, 2) AS revenue, 'a' AS sub2, 'x' AS reason, 'y' AS %s, occurred_at AS paid_at FROM numbers(10)`
	w.execf(events, "sent", day.Unix(), "20", "UserAgent")
	w.execf(events, "received", day.Unix(), "18", "user_agent")
	f := newConfigFile(t, w.ReaderDSN, "")
	mentions(t, f.init().exits(0).output(), "not compared: revenue, UserAgent, reason, sub2")
	mentions(t, f.text(), "{name: revenue, kind: money}", "{name: sub2, kind: dimension}", "{name: own_reason, kind: text}")

	f.write(regexp.MustCompile(`# (custom_roles:|  - |own_reason:|useragent:)`).ReplaceAllString(f.text(), "$1"))
	r := start(t, []string{"WHRECON_WAREHOUSE_DSN=" + w.ReaderDSN}, "drill", "--config", f.path, "--day", day.Format(time.DateOnly), "--json").wait()
	r.finds(findings{Changed: 10})
	rep := decode[ownReport](t, r.stdout.Bytes())
	equal(t, "changed fields", rep.ChangedFields, map[string]int{"revenue": 10})
	equal(t, "uncompared columns", rep.Uncompared, []string{"paid_at"})
}

func TestTheJobFollowsCustomDimensionsAndTheTolerance(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	// In one hour the receiver has a cent more revenue for one value of sub1.
	const events = `CREATE TABLE %s ENGINE = MergeTree ORDER BY occurred_at AS SELECT toString(number) AS event_id, toDateTime(%d + number * 6, 'UTC') AS occurred_at,
		['a', 'b', 'c'][number %% 3 + 1] AS sub1, toDecimal64(if(sub1 = 'b' AND toHour(occurred_at) = 2, %s, '20'), 2) AS revenue FROM numbers(3600)`
	w.execf(events, "sent", day.Unix(), "'20'")
	w.execf(events, "received", day.Unix(), "'20.01'")
	s := w.schedule(schedule{drill: drill{pair: "custom_roles: [{name: revenue, kind: money}, {name: sub1, kind: dimension}], tolerance: 0.01"}})
	s.run(at(6)).quiet()

	// The fingerprints are the same as before, so only the settings can tell the job to look again.
	s.drill.pair = strings.Replace(s.drill.pair, "0.01", "0.005", 1)
	s.save()
	s.run(at(6)).exits(exitDiffers)
	opened := s.hook.heard("opened 20250310T02")[0]
	equal(t, "affected", opened.Data.Affected, 200)
	mentions(t, opened.Text, "sub1=b")
}
