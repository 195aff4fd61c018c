package main

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"whrecon/bench/server"
)

// warmUpRuns come between the run that catches up and those that are measured.
const warmUpRuns = 2

// cost is what one build's runs have read.
type cost struct {
	newBytes, queries uint64
	runs              []uint64
	tasks             map[string]uint64
}

func (c *cost) ratio() float64 {
	var read uint64
	for _, bytes := range c.runs {
		read += bytes
	}
	return float64(read) / float64(c.newBytes)
}

// usual is the median run, against the new rows of an hour.
func (c *cost) usual() float64 {
	return float64(slices.Sorted(slices.Values(c.runs))[len(c.runs)/2]) * float64(len(c.runs)) / float64(c.newBytes)
}

func (c *cost) byTask() (text string) {
	for _, task := range slices.Sorted(maps.Keys(c.tasks)) {
		text += fmt.Sprintf("  %s %.2f", task, float64(c.tasks[task])/float64(c.newBytes))
	}
	return text
}

// measure inserts the rows hour by hour, and has each build run after each of the last hours.
func measure(ctx context.Context, db *server.Server, t traffic, o options) ([]cost, error) {
	dir, err := os.MkdirTemp("", "whrecon-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	first := 24 * o.days
	last := first + o.runs
	if err := db.Script(ctx, t.setUp(last, o.wide)); err != nil {
		return nil, err
	}
	costs := make([]cost, len(o.binaries))
	jobs := make([]job, len(o.binaries))
	for i, binary := range o.binaries {
		costs[i].tasks = map[string]uint64{}
		jobs[i] = job{binary, filepath.Join(dir, fmt.Sprint(i, ".yaml")), db.ReaderDSN}
		text := fmt.Sprintf("store: store%d\npairs: [{name: bench, sender: {table: default.sent}, receiver: {table: default.received}}]\n", i)
		if err := os.WriteFile(jobs[i].config, []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	for n := range last {
		if err := db.Script(ctx, insertHour(n)); err != nil {
			return nil, err
		}
		for i := 0; n >= first-warmUpRuns-1 && i < len(jobs); i++ {
			if err := db.Reset(ctx); err != nil {
				return nil, err
			}
			if err := jobs[i].run(ctx, hour(n+1), o); err != nil {
				return nil, err
			}
			if n >= first {
				if err := costs[i].addRun(ctx, db); err != nil {
					return nil, err
				}
			}
		}
	}
	newBytes, err := countNewBytes(ctx, db, recordedIn(first, last))
	for i := range costs {
		costs[i].newBytes = newBytes
	}
	if err != nil {
		return nil, err
	}
	return costs, jobs[0].agreesWithDrill(ctx, hour(last))
}

func (c *cost) addRun(ctx context.Context, db *server.Server) error {
	lines, err := db.Logged(ctx, "splitByChar('-', query_id)[-1] AS task, sum(read_bytes), count()", "GROUP BY task")
	var run uint64
	for line := range strings.Lines(lines) {
		var task string
		var bytes, queries uint64
		if _, err := fmt.Sscan(line, &task, &bytes, &queries); err != nil {
			return err
		}
		run, c.queries, c.tasks[task] = run+bytes, c.queries+queries, c.tasks[task]+bytes
	}
	c.runs = append(c.runs, run)
	return err
}

// countNewBytes is what the server reads for all columns of both sides' new rows, from a table that has no others.
func countNewBytes(ctx context.Context, db *server.Server, isNew string) (bytes uint64, err error) {
	err = db.Script(ctx, []string{
		"CREATE OR REPLACE TABLE new AS all_sent",
		"INSERT INTO new SELECT * FROM all_sent WHERE " + isNew, "INSERT INTO new SELECT * FROM all_received WHERE " + isNew,
	})
	if err != nil {
		return 0, err
	}
	if err := db.Reset(ctx); err != nil {
		return 0, err
	}
	if _, err := db.Query(ctx, "SELECT "+roles+" FROM new FORMAT Null"); err != nil {
		return 0, err
	}
	answer, err := db.Logged(ctx, "sum(read_bytes)", "")
	if err == nil {
		_, err = fmt.Sscan(answer, &bytes)
	}
	return bytes, err
}

type job struct{ binary, config, dsn string }

func (j job) command(ctx context.Context, args ...string) ([]byte, error) {
	cmd := exec.CommandContext(ctx, j.binary, append(args, "--config", j.config)...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "WHRECON_WAREHOUSE_DSN="+j.dsn), os.Stderr
	output, err := cmd.Output()
	if err != nil && cmd.ProcessState.ExitCode() != 1 {
		return nil, err
	}
	return output, nil
}

func (j job) run(ctx context.Context, now time.Time, o options) error {
	args := []string{"run", "--now", now.Format(time.RFC3339)}
	if !o.fromNow {
		args = append(args, "--since", start.Format(time.RFC3339))
	}
	_, err := j.command(ctx, args...)
	return err
}

type checkedDay struct {
	Start    time.Time
	Affected uint64
	Findings map[string]uint64
}

// agreesWithDrill refuses a history that is cheap because it is wrong. It takes the last whole day.
func (j job) agreesWithDrill(ctx context.Context, now time.Time) error {
	day := now.Add(-time.Hour).Truncate(24*time.Hour).AddDate(0, 0, -1)
	var drilled checkedDay
	var history struct{ Pairs []struct{ Days []checkedDay } }
	output, err := j.command(ctx, "drill", "--json", "--day", day.Format(time.DateOnly), "--now", now.Format(time.RFC3339))
	if err == nil {
		err = json.Unmarshal(output, &drilled)
	}
	if err == nil {
		output, err = j.command(ctx, "history", "--json", "--days", "400")
	}
	if err == nil {
		err = json.Unmarshal(output, &history)
	}
	if err != nil {
		return err
	}
	for _, checked := range history.Pairs[0].Days {
		if checked.Start.Equal(day) && checked.Affected == drilled.Affected && checked.Findings["missing"] == drilled.Findings["missing"] {
			return nil
		}
	}
	return fmt.Errorf("the history of %s lacks the drill's %d affected events", day.Format(time.DateOnly), drilled.Affected)
}
