package main

import (
	"bufio"
	"encoding/json"
	"flag"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"whrecon/internal/config"
	"whrecon/internal/demo"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/testenv"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestDemoFitsAScreenAndNeverChanges(t *testing.T) {
	const golden = "testdata/demo.txt"
	testenv.SkipIfShort(t)
	u := newUser(t)
	u.env = append(u.env, config.DSNVariable+"=the demo must not use this")
	stdout, _ := u.run(exitOK, "demo")
	if *update {
		if err := os.WriteFile(golden, []byte(stdout), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if diff := cmp.Diff(string(want), stdout); err != nil || diff != "" {
		t.Errorf("%s differs; if that is meant, run with -update: %v\n%s", golden, err, diff)
	}
	readme, err := os.ReadFile("../../README.md")
	shown, _, _ := strings.Cut(stdout, "\nNext")
	report, partners, found := strings.Cut(shown, "\nStatus at")
	if err != nil || !found || !strings.Contains(string(readme), report) || !strings.Contains(string(readme), partners) {
		t.Errorf("the README does not show the demo's report and status as they are: %v", err)
	}
	if lines := strings.Count(report, "\n"); lines > 43 {
		t.Errorf("the report has %d lines", lines)
	}
	u.leftNothingBehind()
}

func TestKeptDemo(t *testing.T) {
	testenv.SkipIfShort(t)
	u := newUser(t)
	var stdout strings.Builder
	kept := u.command("demo", "--keep")
	pipe, err := kept.StdoutPipe()
	if err != nil {
		t.Fatal(err)
	}
	kept.Stderr = kept.Stdout
	if err := kept.Start(); err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(pipe); lines.Scan() && !strings.Contains(lines.Text(), "Ctrl-C"); {
		stdout.WriteString(lines.Text() + "\n")
	}
	path := regexp.MustCompile(`(?m)^Config +(.*)`).FindStringSubmatch(stdout.String())
	commands := regexp.MustCompile(`(?m)^ +whrecon (.*)`).FindAllStringSubmatch(stdout.String(), -1)
	if path == nil || len(commands) == 0 {
		t.Fatalf("no config or no commands in:\n%s", &stdout)
	}

	checkPasswordIsPrivate(t, path[1], stdout.String())
	for _, command := range commands {
		args := strings.Fields(command[1])
		want := map[string]struct {
			exit  int
			words []string
		}{
			"drill":     {exitDiffers, []string{"DIFFERS"}},
			"trace":     {exitOK, []string{"missing", "46.00 EUR", "accepted_but_absent"}},
			"redeliver": {exitOK, []string{"would send 609 of 637", "20 accepted"}},
			"run":       {exitDiffers, []string{"20251118T02 opened", "rate limited"}},
			"status":    {exitOK, []string{"3 alerting, 1 silent, 1 ok", "no events in the last day"}},
			"history":   {exitOK, []string{"258,498", "99.74%"}},
			"incidents": {exitOK, []string{"20251118T13", "sender_id=204", "rate limited"}},
		}[args[0]]
		printed, _ := u.run(want.exit, args...)
		contains(t, printed, want.words...)
	}
	checkWorkedExample(t, u.report(exitDiffers, "drill", "--config", path[1], "--hour", demo.Hour))
	if causes := u.report(exitDiffers, "drill", "--config", path[1], "--hour", demo.Day+"T03").Causes; causes[0].Events != 393 {
		t.Errorf("want the whole outage as one cause, however fine the bins: %+v", causes)
	}
	checkReplays(t, u.read("demo-export/extra.jsonl"))
	t.Run("Chromium", func(t *testing.T) { checkDemoPage(t, filepath.Join(u.dir, "demo-export")) })
	t.Run("README", func(t *testing.T) { runReadme(t, path[1]) })

	if err := kept.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := kept.Wait(); err != nil {
		t.Errorf("after Ctrl-C: %v", err)
	}
	u.leftNothingBehind()
}

func checkPasswordIsPrivate(t *testing.T, path, printed string) {
	t.Helper()
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the config is %v, %v", info, err)
	}
	text, _ := os.ReadFile(path)
	dsn, err := url.Parse(regexp.MustCompile(`clickhouse://\S+`).FindString(string(text)))
	if err != nil {
		t.Fatal(err)
	}
	if password, _ := dsn.User.Password(); dsn.User.Username() != "reader" || strings.Contains(printed, password) {
		t.Errorf("want the reader's password in the file only:\n%s", printed)
	}
}

func checkWorkedExample(t *testing.T, r report.Report) {
	t.Helper()
	got := []uint64{
		r.Totals.Sender.Rows, r.Totals.Sender.UniqueIDs, r.Totals.Receiver.Rows, r.Totals.Receiver.UniqueIDs,
		r.Findings[recon.Missing], r.Findings[recon.Extra], r.Replays, r.Affected,
		r.Ledger.Unmatched.Sender.Rows, r.Ledger.Unmatched.Receiver.Rows, r.Ledger.Unexplained,
	}
	if want := []uint64{12480, 12470, 12462, 12460, 20, 10, 10, 30, 28, 10, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func checkReplays(t *testing.T, extras string) {
	t.Helper()
	copies := map[string]int{}
	for line := range strings.Lines(extras) {
		var extra struct {
			Version  int    `json:"status_version"`
			ReplayOf string `json:"replay_of"`
		}
		if err := json.Unmarshal([]byte(line), &extra); err != nil || extra.Version != 1 || extra.ReplayOf == "" {
			t.Errorf("not a replay of version 1: %s%v", line, err)
		}
		copies[extra.ReplayOf]++
	}
	if !slices.Equal(slices.Collect(maps.Values(copies)), []int{5, 5}) {
		t.Errorf("want five copies each of two events, got %v", copies)
	}
}
