package e2e

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
)

// fileLimit fails any write past so many blocks of a file, as a full disk would.
func fileLimit(blocks int) string { return fmt.Sprint("ulimit -f ", blocks) }

// untilItFits raises the limit until a command no longer exits 3, and returns what the failures said.
func untilItFits(t *testing.T, try func(shell string) *result) (last *result, said string) {
	t.Helper()
	for blocks := 0; blocks < 1<<20; blocks = max(1, blocks*4) {
		last = try(fileLimit(blocks))
		if last.exit != exitFailed {
			return last, said
		}
		mentions(t, last.stderr.String(), "file too large")
		said += last.stderr.String()
	}
	t.Fatalf("no limit was enough:\n%s", said)
	return nil, ""
}

func TestFullDiskLeavesNoExportThatLooksFinished(t *testing.T) {
	t.Parallel()
	w, temporary := newWarehouse(t), t.TempDir()
	w.pair(manySales(3), nil)
	r, said := untilItFits(t, func(shell string) *result {
		r := w.drill(drill{shell: shell, env: []string{"TMPDIR=" + temporary}})
		wholeExports(t, r.export)
		if r.exit == exitFailed {
			r.fails(exitFailed)
		}
		return r
	})
	r.finds(findings{Missing: 3})
	checkManifest(r)
	mentions(t, said, "staging the export", "TMPDIR", "writing ", "report.html")
	left, err := os.ReadDir(temporary)
	must(t, err)
	equal(t, "temporary files", len(left), 0)
}

func TestFullDiskUnderTheSpool(t *testing.T) {
	t.Parallel()
	w := newWarehouse(t)
	w.busyDay(80_000, sides[string]{"true", "number = 0"})
	w.drill(drill{shell: fileLimit(2000)}).fails(exitFailed, "keeping findings", "TMPDIR")
}

func TestFullStoreLosesNoAlert(t *testing.T) {
	t.Parallel()
	w, sent := newWarehouse(t), steadySales(5, 20)
	_, received := split(sent, 2, 3)
	w.pair(sent, received)
	s := w.schedule(schedule{})
	r, said := untilItFits(t, func(shell string) *result {
		s.drill.shell = shell
		defer wholeExports(t, os.DirFS(s.store))
		return s.run(at(6))
	})
	r.exits(exitDiffers)
	mentions(t, said, "state", "exporting incident")
	// The alert does not wait for its export, so the cause follows it.
	mentions(t, s.hook.heard("opened 20250310T02", "changed 20250310T02")[1].Text, "outage", "--incident 20250310T02")
	equal(t, "finished exports", len(wholeExports(t, os.DirFS(s.store))), 1)
}

func TestFullJournalSendsNothing(t *testing.T) {
	t.Parallel()
	g := newResendRig(t, resendSales("e0", "e1"), nil)
	export := g.export(drill{})
	g.drill.shell = fileLimit(0)
	mentions(t, g.redeliver(export, "--send").is("stopped", resendCounts{"to_send": 2}).Problem, "without a claim", "file too large")
	equal(t, "requests", g.asked(), nil)
	g.drill.shell = ""
	g.redeliver(export, "--send").is("done", resendCounts{"delivered": 2})
}

func TestFullStandardOutputIsNoVerdict(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux has /dev/full")
	}
	const full = "exec >/dev/full"
	g := newResendRig(t, resendSales(resendIDs(6)...), nil)
	export := g.export(drill{})
	g.drill.shell = full
	for _, r := range []*result{
		g.warehouse.drill(drill{shell: full}), g.warehouse.drill(drill{shell: full, text: true}),
		g.schedule(schedule{drill: g.drill}).run(at(16)), g.begin("redeliver", export, "--send", "--list").wait(),
	} {
		mentions(t, r.exits(exitFailed).stderr.String(), "standard output", "no space left")
	}
	g.drill.shell = ""
	g.redeliver(export, "--send")
	equal(t, "requests", strings.Join(g.asked(), " "), "e00/1 e01/1 e02/1 e03/1 e04/1 e05/1")
}
