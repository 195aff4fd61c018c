package e2e

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
)

// A lone fault has to be found by the ladder itself: no other leads to its segment.
func TestEachFaultAlone(t *testing.T) {
	t.Parallel()
	for i, f := range faults {
		t.Run(f.name, func(t *testing.T) {
			t.Parallel()
			g := newGenerator(uint64(i), modes[i%len(modes)])
			g.ignore = nil
			stories := g.stories(30)
			f.plant(g, &stories[0])
			w := newWarehouse(t)
			checkAgainstOracle(w, g, stories, w.ReaderDSN)
		})
	}
}

// Five modes, three connections and four rates share no factor, so that 15
// seeds pair each mode with each connection, and 60 make every combination.
func TestAgreesWithOracle(t *testing.T) {
	t.Parallel()
	first, last := seeds(t)
	for seed := first; seed <= last; seed++ {
		m, connection, chance := modes[seed%5], []string{"native", "old analyzer", "http"}[seed%3], []float64{0.03, 0.95, 0.2, 0.6}[seed%4]
		t.Run(fmt.Sprintf("seed %d %s %s", seed, m.name, connection), func(t *testing.T) {
			t.Parallel()
			var w *warehouse
			if connection == "old analyzer" {
				w = newWarehouseWith(t, profile{"readonly": "1", "enable_analyzer": "0"})
			} else {
				w = newWarehouseWithDefaults(t)
			}
			dsn := w.ReaderDSN
			if connection == "http" {
				dsn = w.ReaderHTTPDSN
			}
			g := newGenerator(seed, m)
			stories := g.stories(250)
			g.damage(stories, chance)
			checkAgainstOracle(w, g, stories, dsn)
		})
	}
}

func seeds(t *testing.T) (first, last uint64) {
	t.Helper()
	from, to, isRange := strings.Cut(cmp.Or(os.Getenv("WHRECON_TEST_SEEDS"), "15"), "-")
	if !isRange {
		from, to = "1", from
	}
	first, err := strconv.ParseUint(from, 10, 64)
	must(t, err)
	last, err = strconv.ParseUint(to, 10, 64)
	must(t, err)
	return first, last
}

func checkAgainstOracle(w *warehouse, g *generator, stories []story, dsn string) {
	w.t.Helper()
	sender, receiver := g.tables(stories)
	layouts := sides[layout]{g.layout(), g.layout()}
	w.load("sent", layouts.Sender, sender...)
	w.load("received", layouts.Receiver, receiver...)
	d := g.drill()
	d.dsn = dsn
	w.t.Logf("%s\nsender: %s\nreceiver: %s", d.pair, layouts.Sender.columns(), layouts.Receiver.columns())

	r := w.drill(d)
	equal(w.t, "watermark", r.report().Watermark, g.watermark)
	agree(w.t, r.answer(), reconcile(g.rules, sender, receiver))
}
