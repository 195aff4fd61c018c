package e2e

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const (
	exitMatch   = 0
	exitDiffers = 1
	exitUsage   = 2
	exitFailed  = 3
	exitOpen    = 4
)

// hangLimit only turns a hang into a failure with the command's output.
const hangLimit = 2 * time.Minute

// drill is one use of the command. The zero value drills the usual day of the
// tables "sent" and "received" as a readonly=1 user, with --json and --out.
type drill struct {
	// pair, sender and receiver are further keys of the config, in YAML's flow style.
	pair, sender, receiver string
	// name is the pair's, acme by default.
	name string
	// shell, if set, is a line for sh to run before it becomes the command.
	shell string
	// limits are further lines under warehouse.
	limits    []string
	tables    sides[string]
	dsn       string
	window    []string
	now       time.Time
	realClock bool
	out       string
	text      bool // the report for people, in place of --json
	args, env []string
}

func (d drill) config(database string) string {
	qualified := func(table string) string {
		if strings.Contains(table, ".") {
			return table
		}
		return database + "." + table
	}
	if d.limits == nil {
		d.limits = []string{"retries: 1"} // a lasting fault is then soon over
	}
	return fmt.Sprintf("warehouse:\n  dsn: %q\n  %s\npairs:\n  - {name: %s,\n     sender: {table: %q, %s},\n     receiver: {table: %q, %s},\n     %s}\n",
		d.dsn, strings.Join(d.limits, "\n  "), cmp.Or(d.name, "acme"),
		qualified(cmp.Or(d.tables.Sender, "sent")), d.sender, qualified(cmp.Or(d.tables.Receiver, "received")), d.receiver, d.pair)
}

func (w *warehouse) drill(d drill) *result {
	w.t.Helper()
	return w.start(d).wait()
}

func (w *warehouse) start(d drill) *result {
	w.t.Helper()
	dir := w.t.TempDir()
	d.dsn, d.out = cmp.Or(d.dsn, w.ReaderDSN), cmp.Or(d.out, filepath.Join(dir, "export"))
	config := filepath.Join(dir, "whrecon.yaml")
	must(w.t, os.WriteFile(config, []byte(d.config(w.Name)), 0o600))

	if d.window == nil {
		d.window = []string{"--day", day.Format(time.DateOnly)}
	}
	args := append([]string{"drill", cmp.Or(d.name, "acme"), "--config", config, "--out", d.out}, d.window...)
	if !d.realClock {
		args = append(args, "--now", cmp.Or(d.now, longPast).Format(time.RFC3339))
	}
	if !d.text {
		args = append(args, "--json")
	}
	r := startAfter(w.t, d.shell, d.env, append(args, d.args...)...)
	r.export = os.DirFS(d.out)
	if dsn, err := url.Parse(d.dsn); err == nil {
		r.password, _ = dsn.User.Password()
	}
	return r
}

// result is a run of the command, and what it left behind.
type result struct {
	t              *testing.T
	cmd            *exec.Cmd
	stdout, stderr bytes.Buffer
	exit           int
	export         fs.FS
	password       string
}

// start gives the command an environment of its own, so that neither a
// developer's DSN nor their cloud credentials can reach it.
func start(t *testing.T, env []string, args ...string) *result {
	t.Helper()
	return startAfter(t, "", env, args...)
}

func startAfter(t *testing.T, shell string, env []string, args ...string) *result {
	t.Helper()
	args = append([]string{binary}, args...)
	if shell != "" {
		args = append([]string{"/bin/sh", "-c", shell + `; exec "$0" "$@"`}, args...)
	}
	ctx, cancel := context.WithTimeout(t.Context(), hangLimit)
	t.Cleanup(cancel)
	r := &result{t: t, cmd: exec.CommandContext(ctx, args[0], args[1:]...)}
	// SIGQUIT makes a command that hangs print its stacks.
	r.cmd.Cancel = func() error { return r.cmd.Process.Signal(syscall.SIGQUIT) }
	r.cmd.Dir = t.TempDir()
	// A zone that no pair has shows up any use of the machine's own.
	// Short runs spend less on collecting garbage with GOGC, and the command's own memory limit still holds.
	r.cmd.Env = append([]string{"HOME=" + r.cmd.Dir, "TZ=America/St_Johns", "GOGC=800", "AWS_EC2_METADATA_DISABLED=true"}, env...)
	r.cmd.Stdout, r.cmd.Stderr = &r.stdout, &r.stderr
	must(t, r.cmd.Start())
	return r
}

// wait also checks, for every run of every test, that the password is not shown.
func (r *result) wait() *result {
	r.t.Helper()
	if err := r.cmd.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		r.t.Error(err)
	}
	r.exit = r.cmd.ProcessState.ExitCode()
	shown := r.output()
	if r.export != nil {
		saved, _ := fs.ReadFile(r.export, "report.json")
		shown += string(saved)
	}
	if r.password != "" && (strings.Contains(shown, r.password) || strings.Contains(shown, url.QueryEscape(r.password))) {
		r.t.Errorf("the output holds the password:\n%s", shown)
	}
	return r
}

func (r *result) output() string { return r.stdout.String() + r.stderr.String() }

func (r *result) exits(want int) *result {
	r.t.Helper()
	if r.exit != want {
		var rep report
		_ = json.Unmarshal(r.stdout.Bytes(), &rep) // for the message only
		r.t.Fatalf("exit %d, want %d; verdict %q, findings %+v\n%s", r.exit, want, rep.Verdict, rep.Findings, &r.stderr)
	}
	return r
}

// report reads standard output, and checks what holds for any report.
func (r *result) report() report {
	r.t.Helper()
	var rep report
	if err := json.Unmarshal(r.stdout.Bytes(), &rep); err != nil {
		r.t.Fatalf("exit %d, and standard output is no report: %v\n%s", r.exit, err, &r.stderr)
	}
	r.exits(map[string]int{"match": exitMatch, "differs": exitDiffers, "open": exitOpen, "no_data": exitOpen}[rep.Verdict])
	ledger := rep.Ledger
	equal(r.t, "format", rep.Format, 1)
	equal(r.t, "ledger.unexplained", ledger.Unexplained, new(0))
	equal(r.t, "the receiver's rows by the ledger",
		rep.Totals.Sender.Rows-ledger.Unmatched.Sender.Rows+ledger.Unmatched.Receiver.Rows, rep.Totals.Receiver.Rows)
	return rep
}

// finds checks the findings of a closed window that has rows.
func (r *result) finds(want findings) report {
	r.t.Helper()
	rep := r.report()
	equal(r.t, "findings", rep.Findings, want)
	verdict := "differs"
	if want == (findings{}) {
		verdict = "match"
	}
	equal(r.t, "verdict", rep.Verdict, verdict)
	return rep
}

// fails checks that there is no answer, and that the message has these words.
func (r *result) fails(exit int, words ...string) {
	r.t.Helper()
	r.exits(exit)
	equal(r.t, "standard output", r.stdout.String(), "")
	if _, err := fs.Stat(r.export, "report.json"); err == nil {
		r.t.Error("a failed run left a report.json")
	}
	if r.stderr.Len() == 0 {
		r.t.Error("a failed run gave no message")
	}
	mentions(r.t, r.stderr.String(), words...)
}

func mentions(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(strings.ToLower(text), strings.ToLower(word)) {
			t.Errorf("no %q in: %s", word, text)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (r *result) file(name string) []byte {
	r.t.Helper()
	data, err := fs.ReadFile(r.export, name)
	must(r.t, err)
	return data
}

func lines[T any](r *result, name string) (all []T) {
	r.t.Helper()
	for line := range bytes.Lines(r.file(name)) {
		all = append(all, decode[T](r.t, line))
	}
	return all
}

func decode[T any](t *testing.T, data []byte) (v T) {
	t.Helper()
	must(t, json.Unmarshal(data, &v))
	return v
}

// ids lists the event_id of each line of an exported file.
func (r *result) ids(name string) (ids []string) {
	r.t.Helper()
	for _, line := range lines[extraLine](r, name) {
		ids = append(ids, line.ID)
	}
	return ids
}
