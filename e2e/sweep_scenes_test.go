package e2e

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"whrecon/internal/testenv"
)

// wholeExports checks that each report.json in a place has all its files, and that no file is a draft.
func wholeExports(t *testing.T, place fs.FS) (reports []string) {
	t.Helper()
	_ = fs.WalkDir(place, ".", func(name string, _ fs.DirEntry, _ error) error { // the place may not exist
		if path.Base(name) == "report.json" {
			reports = append(reports, name)
		}
		if strings.HasSuffix(name, ".tmp") {
			t.Errorf("%s was left behind", name)
		}
		return nil
	})
	for _, name := range reports {
		text, err := fs.ReadFile(place, name)
		must(t, err)
		for file, listed := range decode[report](t, text).Files {
			content, err := fs.ReadFile(place, path.Join(path.Dir(name), file))
			must(t, err)
			equal(t, file+"'s SHA-256", fmt.Sprintf("%x", sha256.Sum256(content)), listed.SHA256)
		}
	}
	return reports
}

// substance is a report without its query IDs and timings, which the page has too.
func substance(t *testing.T, text []byte) map[string]string {
	t.Helper()
	fields := map[string]string{}
	for key, value := range decode[map[string]json.RawMessage](t, text) {
		if key != "trail" && key != "preparation" && key != "files" {
			fields[key] = string(value)
		}
	}
	for name, file := range decode[report](t, text).Files {
		if !strings.HasSuffix(name, ".html") {
			fields[name] = file.SHA256
		}
	}
	return fields
}

// drillScene is a day that takes every rung, the search for twins and the log.
func drillScene(t *testing.T, _ *testenv.Bucket) (*warehouse, scene) {
	w, tr := newWarehouse(t), newTraffic(1, 300)
	lose(tr.takeSome(8, midday), "503")
	lose(tr.takeSome(2, midday))
	tr.replay(tr.takeSome(2, midday))
	storeTwice(tr.takeSome(1, midday))
	pair := w.loadTraffic(tr, true).pair
	clean := w.drill(drill{pair: pair})
	clean.finds(findings{Missing: 10, Extra: 2, Duplicate: 1})
	want := substance(t, clean.stdout.Bytes())

	return w, func(tr *trial) {
		d := tr.faulty
		d.pair, d.out = pair, tr.place
		r, answered := tr.suffer(func() *result { return tr.start(d) })
		r.export = tr.stored()
		finished := len(wholeExports(tr.t, r.export)) == 1
		if answered || finished {
			equal(tr.t, "report.json", substance(tr.t, r.file("report.json")), want)
		}
		switch {
		case answered:
			equal(tr.t, "the report", substance(tr.t, r.exits(exitDiffers).stdout.Bytes()), want)
		case finished && tr.over == s3Wire && tr.lasting:
			// The store went away once the export was whole, so it could be neither read back nor withdrawn.
			mentions(tr.t, r.stderr.String(), "do not trust")
		default:
			r.fails(exitFailed)
		}
	}
}

// runScene is a first run that opens an incident, exports it and tells a webhook.
func runScene(t *testing.T, _ *testenv.Bucket) (*warehouse, scene) {
	w, sent := newWarehouse(t), steadySales(5, 20)
	lost, received := split(sent, 2, 3)
	w.pair(sent, received)
	clean := w.schedule(schedule{})
	clean.run(at(6)).exits(exitDiffers)
	want := clean.calendar()

	return w, func(tr *trial) {
		s := tr.schedule(schedule{drill: tr.faulty, store: tr.place})
		r, answered := tr.suffer(func() *result { return s.beginRun(at(6)) })
		s.drill = tr.direct
		s.save()
		if !answered {
			wholeExports(tr.t, tr.stored())
			r = s.run(at(6))
		}
		r.exits(exitDiffers)
		equal(tr.t, "the history", s.calendar(), want)

		const opened = "opened 20250310T02"
		switch got := s.hook.all(); {
		// A warehouse that goes down after the check must not hold back the alert. The cause then follows with the export.
		case len(got) > 0 && got[0].Data.Export == nil && !answered:
			s.hook.heard(opened, "changed 20250310T02")
		// A run that loses the store just after sending cannot note that it has.
		case len(got) == 2 && tr.over == s3Wire && !answered:
			equal(tr.t, "the repeat's id", s.hook.heard(opened, opened)[1].ID, got[0].ID)
		default:
			s.hook.heard(opened)
		}
		incidents, place := s.incidents(), tr.stored()
		if len(incidents) != 1 || incidents[0].Export == nil {
			tr.t.Fatalf("the incidents are %+v", incidents)
		}
		name := strings.TrimPrefix(incidents[0].Export.Location, tr.place+"/") + "/report.json"
		equal(tr.t, "the export is whole", slices.Contains(wholeExports(tr.t, place), name), true)
		text, err := fs.ReadFile(place, name)
		must(tr.t, err)
		equal(tr.t, "the export's findings", decode[report](tr.t, text).Findings, findings{Missing: len(lost)})
	}
}

// redeliverScene has two events to send, and two that have turned up since the
// export, which a recheck that was cut short would pay again.
func redeliverScene(t *testing.T, bucket *testenv.Bucket) (*warehouse, scene) {
	events := resendSales("e0", "e1", "arrived", "twin")
	base := newResendRig(t, events, nil)
	made := os.DirFS(base.export(drill{}))
	events[3].ID = "renamed"
	base.insert("received", standard, events[2:]...)

	return base.warehouse, func(tr *trial) {
		g, export := resendRigOn(tr.warehouse), tr.t.TempDir()
		// Each trial has its own store, and so needs its own export.
		must(tr.t, os.CopyFS(export, made))
		if tr.over == s3Wire {
			export = uploadExport(tr.t, bucket, made)
		}
		g.drill, g.store = tr.faulty, tr.place
		// Nothing arrives, so only the journal stands between an event and a second payment.
		g.swallow()
		r, answered := tr.suffer(func() *result { return g.begin("redeliver", export, "--send", "--json") })
		if answered {
			r.resendResult().gives("done", resendDispositions{"e0": "delivered", "e1": "delivered", "arrived": "arrived", "twin": "twin"})
		}
		g.drill = tr.direct
		again := g.redeliver(export, "--send")
		doubted := again.Fates["in_doubt"].Samples
		if len(doubted) > 1 || len(doubted) == 1 && (tr.over != s3Wire || !tr.lasting) {
			tr.t.Errorf("in doubt: %v", doubted)
		}
		asked := g.asked()
		// A claim that was stored by a run which never heard so holds its event back, unsent.
		if len(doubted) == 1 && !slices.Contains(asked, doubted[0].ID+"/1") {
			asked = append(asked, doubted[0].ID+"/1")
		}
		equal(tr.t, "the requests of both runs", asked, []string{"e0/1", "e1/1"}, anyOrder[string]())
	}
}

// uploadExport copies an export to a new prefix, and returns its URL.
func uploadExport(t *testing.T, bucket *testenv.Bucket, export fs.FS) string {
	t.Helper()
	prefix := "0" + strings.ToLower(rand.Text()) + "/lost"
	files, err := fs.ReadDir(export, ".")
	must(t, err)
	for _, file := range files {
		content, err := fs.ReadFile(export, file.Name())
		must(t, err)
		bucket.Write(prefix+"/"+file.Name(), content)
	}
	return bucket.URL + "/" + prefix
}
