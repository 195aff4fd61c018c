package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"whrecon/internal/testenv"
)

var stageNames = []string{"app", "queue", "tracker", "billing"}

// funnelRig is the funnel "flow", with a table for each of stageNames.
type funnelRig struct {
	*warehouse
	dir string
	// keys are the funnel's, and stageKeys each stage's, in YAML's flow style.
	keys      string
	stageKeys map[string]string
	// places has what stands in place of a stage's table.
	places map[string]string
	now    time.Time
	env    []string
}

// stageRows has the rows of each stage, by its name.
type stageRows map[string][]row

// passing has the same rows at every stage, each of which records them ten seconds after the one before.
func passing(rows ...row) stageRows {
	stages := stageRows{}
	for i, name := range stageNames {
		for _, r := range rows {
			r.Recorded = r.Recorded.Add(time.Duration(i) * 10 * time.Second)
			stages[name] = append(stages[name], r)
		}
	}
	return stages
}

// at replaces each row of an event at one stage by what change returns.
func (s stageRows) at(stage, id string, change func(row) []row) {
	var rows []row
	for _, r := range s[stage] {
		if r.ID == id {
			rows = append(rows, change(r)...)
		} else {
			rows = append(rows, r)
		}
	}
	s[stage] = rows
}

// from does the same at a stage and at all that follow it.
func (s stageRows) from(stage, id string, change func(row) []row) {
	for _, name := range stageNames[slices.Index(stageNames, stage):] {
		s.at(name, id, change)
	}
}

func noRow(row) []row { return nil }

func renamedTo(id string) func(row) []row {
	return func(r row) []row { r.ID = id; return []row{r} }
}

// newFunnelRig loads each stage in the standard layout, with any changes to it.
func newFunnelRig(t *testing.T, rows stageRows, changes map[string]layout) *funnelRig {
	t.Helper()
	g := &funnelRig{warehouse: newWarehouse(t), dir: t.TempDir(), stageKeys: map[string]string{}, places: map[string]string{}, now: resendNow}
	for name := range rows {
		g.load(name, standard.with(changes[name]), rows[name]...)
	}
	return g
}

// moveToPostgres makes a stage an application's own table, with its own names and types.
func (g *funnelRig) moveToPostgres(stage string, rows []row) *testenv.SQLDB {
	g.t.Helper()
	db := testenv.Postgres(g.t)
	db.Exec(`CREATE TABLE orders (id text, created_at timestamptz, status_version integer, status text, total numeric(12, 2),
		currency text, event_type text, geo text, click_id text, recorded_at timestamptz)`)
	insertOrders(db, rows...)
	g.execf("DROP TABLE %s", stage)
	g.places[stage] = "dsn: {env: APP_DSN}, table: public.orders, columns: {event_id: id, occurred_at: created_at, amount: total}"
	g.env = append(engineEnv(g.t), "APP_DSN="+db.ReaderDSN)
	return db
}

func insertOrders(db *testenv.SQLDB, rows ...row) {
	var orders [][]any
	for _, r := range rows {
		orders = append(orders, []any{r.ID, r.At, r.Version, r.Status, majorUnits(r), r.Currency, r.Type, r.Geo, r.Click, r.Recorded})
	}
	db.Insert("orders", orders)
}

func (g *funnelRig) run(args ...string) *result {
	g.t.Helper()
	var stages []string
	for _, name := range stageNames {
		stages = append(stages, fmt.Sprintf("      {name: %s, %s, %s}", name, cmp.Or(g.places[name], "table: "+g.Name+"."+name), g.stageKeys[name]))
	}
	config := filepath.Join(g.dir, "whrecon.yaml")
	must(g.t, os.WriteFile(config, fmt.Appendf(nil, "warehouse: {dsn: %q, retries: 0}\nstore: store\nfunnels:\n  - {name: flow, stages: [\n%s],\n    %s}\n",
		g.ReaderDSN, strings.Join(stages, ",\n"), g.keys), 0o600))
	return start(g.t, g.env, append(args, "--config", config, "--now", g.now.Format(time.RFC3339))...).wait()
}

// funnelResult is the JSON of funnel.
type funnelResult struct {
	Verdict string
	Stages  []struct {
		Name   string
		Events *int
		Amount map[string]string `json:"amount_minor"`
		Gaps   funnelSum
	}
	Hops []struct {
		From, To, Verdict, Error string
		Findings                 findings
		Lost                     funnelSum
		AddedDelay               *float64 `json:"added_delay_seconds"`
		Causes                   []struct{ Code string }
		NotCompared              []string `json:"not_compared"`
		Warnings                 []string
	}
}

type funnelSum struct {
	Events int
	Amount map[string]string `json:"amount_minor"`
}

// funnel checks the usual day, and holds the exit code against the verdict.
func (g *funnelRig) funnel(args ...string) funnelResult {
	g.t.Helper()
	r := g.run(append([]string{"funnel", "--day", day.Format(time.DateOnly), "--json"}, args...)...)
	if r.stdout.Len() == 0 {
		g.t.Fatalf("exit %d, and no result: %s", r.exit, &r.stderr)
	}
	res := decode[funnelResult](g.t, r.stdout.Bytes())
	if res.Verdict != "failed" {
		r.exits(map[string]int{"match": exitMatch, "differs": exitDiffers, "open": exitOpen, "no_data": exitOpen}[res.Verdict])
	} else if r.exit != exitUsage && r.exit != exitFailed {
		g.t.Errorf("a funnel that failed exits with %d", r.exit)
	}
	return res
}

// finds checks each hop of a closed window.
func (res funnelResult) finds(t *testing.T, want ...findings) funnelResult {
	t.Helper()
	equal(t, "hops", len(res.Hops), len(want))
	for i, hop := range res.Hops {
		verdict := "differs"
		if want[i] == (findings{}) {
			verdict = "match"
		}
		equal(t, "the hop", []string{hop.From, hop.To, hop.Verdict, hop.Error}, []string{stageNames[i], stageNames[i+1], verdict, ""})
		equal(t, "the findings on the way to "+hop.To, hop.Findings, want[i])
	}
	return res
}

// totals has each stage's events, dollars in cents, and gaps.
func (res funnelResult) totals() (all []string) {
	for _, stage := range res.Stages {
		events := "?"
		if stage.Events != nil {
			events = fmt.Sprint(*stage.Events)
		}
		all = append(all, fmt.Sprintf("%s %s %d", events, cmp.Or(stage.Amount["USD"], "-"), stage.Gaps.Events))
	}
	return all
}

func (res funnelResult) verdicts() []string {
	all := []string{res.Verdict}
	for _, hop := range res.Hops {
		all = append(all, hop.Verdict)
	}
	return all
}
