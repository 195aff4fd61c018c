package changes

import (
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/source"
	"whrecon/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const columns = `(event_id String, occurred_at DateTime64(3, 'UTC'), recorded_at DateTime64(3, 'UTC'), status_version UInt32,
	status LowCardinality(String), amount_minor Int64, currency LowCardinality(String), event_type LowCardinality(String), click_id String)`

// origin is hour 0. A month ends two days later.
var origin = time.Date(2025, 3, 30, 0, 0, 0, 0, time.UTC)

func at(hour int) time.Time { return origin.Add(time.Duration(hour) * time.Hour) }

func between(from, to int) recon.Window { return recon.Window{Start: at(from), End: at(to)} }

// events selects some events of each hour from one to another. The same arguments but the amount give the same keys.
func events(from, to, perHour, firstID, amount int) string {
	return fmt.Sprintf(`SELECT toString(reinterpretAsUUID(sipHash128(h, n))), toDateTime(%d + h * 3600 + n * 7 %% 3600) AS t, t + 1, 1, 'pending', %d, 'USD',
		['sale', 'lead', 'install', 'signup'][n %% 4 + 1], hex(sipHash64(h, n)) FROM (SELECT %d + intDiv(number, %d) AS h, %d + number %% %[4]d AS n FROM numbers(%[6]d))`,
		origin.Unix(), amount, from, perHour, firstID, (to-from)*perHour)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// caller uses Since on the table called events, as the scheduled run does.
type caller struct {
	t      testing.TB
	source *source.Source
	plan   *planner.Plan
	zone   *time.Location
	kept   recon.Window
	marker Marker
}

// newCaller takes further keys of the side in YAML's flow style.
func newCaller(t testing.TB, dsn, keys string) *caller {
	t.Helper()
	conf, err := config.Parse(fmt.Appendf(nil, "warehouse: {dsn: %q}\npairs:\n  - {name: acme, sender: {table: events, %s}, receiver: {table: events, %[2]s}}\n", dsn, keys))
	must(t, err)
	s, err := source.Open(t.Context(), conf.Warehouse, conf.Pairs[0])
	must(t, err)
	t.Cleanup(s.Close)
	c := &caller{t: t, source: s, zone: time.UTC, kept: between(0, 100_000)}
	c.inspect()
	return c
}

func (c *caller) inspect() {
	c.t.Helper()
	var err error
	c.plan, err = source.Inspect(c.t.Context(), c.source.Conns, c.source.Pair)
	must(c.t, err)
}

// since passes the Marker through JSON.
func (c *caller) since(thorough bool, asked ...recon.Window) map[time.Time]Change {
	c.t.Helper()
	found, marker, err := Since(c.t.Context(), Request{c.source.Conns, c.plan, recon.Sender, c.zone, c.kept, asked, thorough}, c.marker)
	must(c.t, err)
	stored, err := json.Marshal(marker)
	must(c.t, err)
	c.marker = Marker{}
	must(c.t, json.Unmarshal(stored, &c.marker))
	return found
}

// fingerprints hashes every row of a window.
func (c *caller) fingerprints(window recon.Window) map[time.Time]recon.Checksum {
	c.t.Helper()
	view := recon.View{Grid: recon.NewGrid(window, c.zone)}
	segments, err := exec.Map(c.t.Context(), c.source.Conns, c.plan.Segments(recon.Sender, recon.TaskHours, planner.Scope{View: &view}, nil, 100_000))
	must(c.t, err)
	hours := map[time.Time]recon.Checksum{}
	for segment, checksum := range segments {
		hours[view.Grid.StartOf(segment.Hour)] = checksum
	}
	return hours
}

// spell has a letter for each hour of a window: a dot, U for Unknown or C for Changed.
func spell(found map[time.Time]Change, window recon.Window) (letters string) {
	for hour := window.Start; hour.Before(window.End); hour = hour.Add(time.Hour) {
		letters += string(".UC"[found[hour]])
	}
	return letters
}
