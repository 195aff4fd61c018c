package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	st "whrecon/internal/monitor/status/statustest"
)

func TestStatus(t *testing.T) {
	const pairs = `pairs:
- {name: net, timezone: Europe/Berlin, split_by: sender_id, sender: {table: a}, receiver: {table: b}}
- {name: new, timezone: Europe/Berlin, sender: {table: a}, receiver: {table: b}}
`
	s, u := st.New(t, pairs), newUser(t)
	s.Split("net", map[string][]st.Change{"": {st.Missing(2, 4, 3)}, "a\x1b[2J": {st.Outage(5, 23), st.Muted("known")}}, st.Outage(30, 48))
	u.write(defaultConfig, "warehouse: {dsn: 'clickhouse://127.0.0.1:1'}\nstore: "+s.Location("")+"\n"+pairs)

	stdout, _ := u.run(exitOK, "status", "--now", "2025-11-19T09:00", "--html", "page.html")
	if diff := cmp.Diff(`Status at 2025-11-19 09:00 (Europe/Berlin): 1 not checked, 1 alerting, 1 muted, 1 differs

State        Pair  Value          Day  Lost         Week  Lost       Checked to  Notes
not checked  new                    -                  -             never       no run has checked it yet
alerting     net   2 values      100%             99.00%  96.00 EUR  08:00       outage, 30 hours old (20251118T02); 1 muted, 1 differs
muted        net   "a\x1b[2J"  99.00%  46.00 EUR  99.52%  46.00 EUR  08:00       outage, 5 hours old (20251119T03); muted until 2025-11-20 09:00: known
differs      net   ""          99.95%  ~2.00 EUR  99.97%  ~2.00 EUR  08:00       3 late events
`, stdout); diff != "" {
		t.Error(diff)
	}
	contains(t, u.read("page.html"), "2 of 4 need attention", "(20251118T02)")

	stdout, _ = u.run(exitOK, "status", "--now", "2025-11-19T09:00", "--json")
	var report struct {
		Format int
		Rows   []struct{ Pair, Value *string }
	}
	if err := json.Unmarshal([]byte(stdout), &report); err != nil {
		t.Fatal(err)
	}
	var rows []string
	for _, row := range report.Rows {
		rows = append(rows, *row.Pair+"/"+*row.Value)
	}
	if got := strings.Join(rows, " "); report.Format != 1 || got != "new/ net/a\x1b[2J net/" {
		t.Errorf("format %d has the rows %q", report.Format, got)
	}
	contains(t, stdout, `"id": "20251118T02"`)

	_, stderr := u.run(exitUsage, "status", "--html", "absent/page.html")
	contains(t, stderr, "--html", "a folder that you can write to")
}
