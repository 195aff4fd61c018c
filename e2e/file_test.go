package e2e

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"whrecon/internal/source/engine"
	"whrecon/internal/testenv"
)

// engineEnv lets the command find the local engine.
func engineEnv(t *testing.T) []string {
	t.Helper()
	must(t, engine.Fetch(t.Context(), io.Discard))
	cache, err := engine.CacheDir()
	must(t, err)
	return []string{"WHRECON_CACHE=" + cache, "WHRECON_ENGINE_LIB=" + os.Getenv("WHRECON_ENGINE_LIB")}
}

// startOnFiles runs the command where it finds the local engine, and checks at the end that it left nothing behind.
func startOnFiles(t *testing.T, env []string, args ...string) (r *result, temporary string) {
	t.Helper()
	temporary = t.TempDir()
	t.Cleanup(func() {
		left, _ := filepath.Glob(filepath.Join(temporary, "*"))
		equal(t, "temporary files", left, nil)
	})
	return start(t, slices.Concat(engineEnv(t), []string{"TMPDIR=" + temporary}, env), args...), temporary
}

// drillFiles drills the usual day with --json and --out.
func drillFiles(t *testing.T, env []string, args ...string) *result {
	t.Helper()
	out := filepath.Join(t.TempDir(), "export")
	if !slices.Contains(args, "--from") {
		args = append(args, "--day", day.Format(time.DateOnly))
	}
	r, _ := startOnFiles(t, env, append([]string{"drill", "--json", "--out", out}, args...)...)
	r.export = os.DirFS(out)
	return r.wait()
}

// saved writes a file in a folder of its own.
func saved(t *testing.T, name, text string) string {
	t.Helper()
	return save(t, filepath.Join(t.TempDir(), name), []byte(text))
}

// pairOf writes a config with no warehouse.
func pairOf(t *testing.T, sender, receiver, keys string) string {
	t.Helper()
	return saved(t, "whrecon.yaml", fmt.Sprintf("pairs: [{name: acme, sender: {%s}, receiver: {%s}, %s}]", sender, receiver, keys))
}

// Seven seeds put each form on each side, and 245 make every pairing in every mode.
func TestFilesAgreeWithOracle(t *testing.T) {
	t.Parallel()
	first, last := seeds(t)
	if os.Getenv("WHRECON_TEST_SEEDS") == "" {
		last = uint64(len(forms))
	}
	for seed := first; seed <= last; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			g := newGenerator(seed, modes[seed%5])
			stories := g.stories(200)
			g.damage(stories, []float64{0.03, 0.95, 0.2, 0.6}[seed%4])
			sent, received := g.tables(stories)
			n := uint64(len(forms))
			sender := forms[seed%n](saving{g, t, t.TempDir(), g.layout(), sent})
			receiver := forms[(seed+seed/n+3)%n](saving{g, t, t.TempDir(), g.layout(), received})
			r := drillFiles(t, nil, "--config", pairOf(t, sender, receiver, g.drill().pair), "--now", g.now.Format(time.RFC3339))
			agree(t, r.answer(), reconcile(g.rules, sent, received))
		})
	}
}

func TestRealPairFromItsFiles(t *testing.T) {
	t.Parallel()
	side := func(name string) string {
		path, err := filepath.Abs(filepath.Join(feedDir, name))
		if _, absent := os.Stat(path); cmp.Or(err, absent) != nil {
			t.Skipf("no %s in %s", name, feedDir)
		}
		return fmt.Sprintf("file: %q, columns: {event_id: id, occurred_at: time, status: status, event_type: type, geo: net, amount: mag}", path)
	}
	config := pairOf(t, side("usgs-2020-02-26.csv.gz"), side("usgs-2020-03-04.csv.gz"), "")
	checkRealPair(t, drillFiles(t, nil, "--config", config, "--from", "2020-02-04", "--to", "2020-02-26"))
}

const (
	sentCSV = "event_id,occurred_at,amount,geo\n007,2025-03-10T09:00:01.5Z,1234.5,Köln\n7,2025-03-10T20:30:02Z,1,DE\n"
	// receivedCSV is in Windows-1252 and Moscow time, and lacks the event 7.
	receivedCSV = "Event ID;Occurred at;Amount;GEO\n007;10/03/2025 12:00:01;1.234,50;K\xf6ln\nTotal;;1.234,50;\n"
)

func TestTwoFilesNeedNoConfig(t *testing.T) {
	t.Parallel()
	sent, received := saved(t, "sent.csv", sentCSV), saved(t, "received.csv", receivedCSV)
	args := []string{"--sender", sent, "--receiver", received}
	// Each refusal names the flag that gets past it.
	for _, flag := range []string{"--encoding receiver=windows-1252", "--date-order receiver=dmy"} {
		_, value, _ := strings.Cut(flag, " ")
		drillFiles(t, nil, args...).fails(exitUsage, received+" line 2", value)
		args = append(args, strings.Fields(flag)...)
	}
	args = append(args, "--timezone", "receiver=Europe/Moscow", "--day", "2025-03-10")
	text, _ := startOnFiles(t, []string{"WHRECON_CONFIG=absent.yaml"}, append([]string{"drill"}, args...)...)
	_, next, _ := strings.Cut(text.wait().exits(exitDiffers).stdout.String(), binary+" drill")

	r, _ := startOnFiles(t, nil, append([]string{"drill", "--json"}, strings.Fields(next)...)...)
	r.export = os.DirFS(filepath.Join(r.cmd.Dir, "files-2025-03-10"))
	rep := r.wait().finds(findings{Missing: 1})
	equal(t, "missing", r.ids("missing.jsonl"), []string{"7"})
	mentions(t, strings.Join(rep.Notes, "\n"), "totals: "+received+" line 3")
	mentions(t, strings.Join(rep.Warnings, "\n"), "confirm before sending again")
	type source struct{ Table, Engine string }
	equal(t, "sources", decode[struct{ Sources sides[source] }](t, r.stdout.Bytes()).Sources, sides[source]{source{sent, "file"}, source{received, "file"}})
}

// An event after the file was written cannot be in it, and sending that again would pay twice.
func TestAFileKnowsNothingAfterItWasWritten(t *testing.T) {
	t.Parallel()
	sent, received := saved(t, "sent.csv", sentCSV), saved(t, "received.csv", sentCSV[:strings.Index(sentCSV, "\n7,")+1])
	must(t, os.Chtimes(received, noon, noon))
	rep := drillFiles(t, nil, "--sender", sent, "--receiver", received).report()
	equal(t, "verdict", rep.Verdict, "open")
	equal(t, "checked until", rep.Window.CheckedUntil, noon.Add(-time.Hour))

	// Archives and build tools write dates that no file can have.
	must(t, os.Chtimes(received, time.Unix(1, 0), time.Unix(1, 0)))
	drillFiles(t, nil, "--sender", sent, "--receiver", received).finds(findings{Missing: 1})
}

func TestSQLOnAFileAgainstATable(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.table("sent", "click String, tx String, occurred_at DateTime('UTC'), amount_minor Int64, currency String, status String",
		"('c1', '01', '2025-03-10 09:00:00', 1250, 'USD', 'approved'), ('c1', '1', '2025-03-10 09:00:00', 5, 'USD', 'approved')")
	config := pairOf(t, fmt.Sprintf("dsn: %q, table: %s.sent, columns: {event_id: [click, tx]}", w.ReaderDSN, w.Name),
		`file: last-month.csv, where: "offer_name = 'ours'", statuses: [{from: OK, to: approved}], columns: {event_id: [Sub ID, TID], `+
			"occurred_at: \"toDateTime(Day || ' ' || `Время`, 'UTC')\", amount: \"Payout (net)\", currency: \"'USD'\"}", "")
	file := saved(t, "march.csv", "Sub ID,TID,Day,Время,Payout (net),Offer name,Status\nc1,01,2025-03-10,09:00:00,$12.5,ours,OK\nc9,1,2025-03-10,09:00:00,$1,theirs,OK\n")
	r := drillFiles(t, nil, "--config", config, "--receiver", file)
	r.finds(findings{Missing: 1})
	equal(t, "missing", r.ids("missing.jsonl"), []string{"c1|1"})

	file = saved(t, "april.csv", "Sub ID,TID,Day,Время,Payout (net),Offer name,Status\nc1,01,soon,,1,ours,OK\n")
	drillFiles(t, nil, "--config", config, "--receiver", file).fails(exitUsage, "cannot")
}

func TestTraceReadsFiles(t *testing.T) {
	t.Parallel()
	side := fmt.Sprintf("file: %q", saved(t, "a.csv", sentCSV))
	r, _ := startOnFiles(t, nil, "trace", "--config", pairOf(t, side, side, ""), "007")
	mentions(t, r.wait().exits(0).stdout.String(), "1,234.50")
}

func TestAGlobOnS3(t *testing.T) {
	t.Parallel()
	bucket := testenv.S3(t)
	header, rows, _ := strings.Cut(sentCSV, "\n")
	for i, line := range slices.Collect(strings.Lines(rows)) {
		bucket.Write(fmt.Sprintf("in/day=%d/part.csv", i), []byte(header+"\n"+line))
	}
	bucket.Write("in/day=0/part.csv.md5", []byte("no CSV"))
	sent := saved(t, "sent.csv", sentCSV)
	drillFiles(t, bucket.Env(), "--sender", sent, "--receiver", bucket.URL+"/in/day=*/part.csv").finds(findings{})
	drillFiles(t, bucket.Env(), "--sender", sent, "--receiver", bucket.URL+"/in/day=0/part").fails(exitUsage, "there is no file")
}

func TestFileMistakes(t *testing.T) {
	t.Parallel()
	sent := saved(t, "sent.csv", sentCSV)
	for receiver, words := range map[string][]string{
		filepath.Join(t.TempDir(), "*.csv"):                  {"--receiver", "no file matches"},
		saved(t, "r.parquet", "PAR1 and no more"):            {"r.parquet", "not Parquet"},
		saved(t, "r.csv", "event_id,occurred_at\n"):          {"r.csv has no column", "ignore"},
		saved(t, "r.csv.gz", sentCSV+"8,2025-03-10T20:30:0"): {"r.csv.gz line 4"},
	} {
		drillFiles(t, nil, "--sender", sent, "--receiver", receiver).fails(exitUsage, words...)
	}
	drillFiles(t, []string{"WHRECON_CACHE=" + t.TempDir(), "WHRECON_ENGINE_LIB="}, "--sender", sent, "--receiver", sent).fails(exitUsage, "whrecon engine fetch")
	drillFiles(t, nil, "--sender", sent).fails(exitUsage, "--sender and --receiver")
	drillFiles(t, nil, "--sender", sent, sent, "--receiver", sent).fails(exitUsage, "glob in quotes")
}

func TestCtrlCWhileLoadingLeavesNothing(t *testing.T) {
	t.Parallel()
	header, rows, _ := strings.Cut(sentCSV, "\n")
	part, err := os.ReadFile(saved(t, "part.gz", strings.Repeat(rows, 50_000)))
	must(t, err)
	// Streams joined end to end are one gzip file, here of a hundred million rows.
	large := saved(t, "large.csv.gz", header+"\n")
	first, err := os.ReadFile(large)
	must(t, err)
	must(t, os.WriteFile(large, append(first, slices.Repeat(part, 1000)...), 0o600))

	r, temporary := startOnFiles(t, nil, "drill", "--sender", large, "--receiver", large, "--day", "2025-03-10")
	for deadline := time.Now().Add(hangLimit); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if parts, _ := filepath.Glob(filepath.Join(temporary, "*/data/store/*/*/all_*")); len(parts) > 0 {
			break
		}
	}
	must(t, r.cmd.Process.Signal(os.Interrupt))
	mentions(t, r.wait().exits(exitFailed).stderr.String(), "interrupted")
}
