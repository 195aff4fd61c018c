package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"whrecon/bench/server"
	"whrecon/internal/spool"
)

// result has a zero cost for the work that was not timed.
type result struct {
	benchCase
	missing                               uint64
	drill, beside, floor, byHand, against cost
}

// work is something to time. It returns what it cost outside the server.
type work struct {
	name string
	run  func() (cost, error)
	into *cost
}

func measure(ctx context.Context, db *server.Server, c benchCase, o options) (r result, err error) {
	r.benchCase = c
	tables := c.tables()
	if err := tables.load(ctx, db); err != nil {
		return r, err
	}
	if r.missing, err = number(ctx, db, "SELECT uniqExact(event_id) FROM "+tables.sender.day()+" AND ("+cmp.Or(c.lost, "0")+")"); err != nil {
		return r, err
	}
	sql := func(statements []string) func() (cost, error) {
		return func() (cost, error) { return cost{}, save(ctx, db, statements) }
	}
	drill := func(binary string, tables pair) func() (cost, error) {
		return func() (cost, error) { return runDrill(ctx, db, binary, tables, r.missing) }
	}
	// The floor goes first, and so warms the page cache.
	all := []work{{"floor", sql(floor(tables.sender, tables.receiver)), &r.floor}, {"whrecon", drill(o.binary, tables), &r.drill}}
	if o.beside != "" {
		all = append(all, work{"the other build", drill(o.beside, tables), &r.beside})
	}
	if o.baselines && !c.scaling {
		all = append(all, work{"by hand", sql(byHand(tables.sender, tables.receiver)), &r.byHand})
	}
	switch c.yardstick {
	case againstDump:
		all = append(all, work{"dump", sql(dump(tables.sender, c.lost)), &r.against})
	case againstAlone:
		if err := tables.alone().load(ctx, db); err != nil {
			return r, err
		}
		all = append(all, work{"the day alone", drill(o.binary, tables.alone()), &r.against})
	case againstHand:
		defer func() { r.against = r.byHand }()
	}
	if r.missing > c.shape.rows/2 {
		o.runs = 1 // long enough to be steady
	}
	return r, inTurns(ctx, db, all, o)
}

// inTurns lets the pieces of work take turns, so that a machine whose speed drifts is as slow for each.
func inTurns(ctx context.Context, db *server.Server, all []work, o options) error {
	costs := make([][]cost, len(all))
	for run := range o.runs {
		for i, w := range all {
			spent, err := timeOnce(ctx, db, w)
			if err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
			costs[i] = append(costs[i], spent)
			*w.into = median(costs[i])
			if !o.queries || run+1 < o.runs || spent.ownMemory == 0 {
				continue
			}
			tasks, err := loggedTasks(ctx, db)
			if err != nil {
				return err
			}
			fmt.Fprintf(os.Stderr, "%s: %s, and %s of CPU in all\n%s\n", w.name, seconds(spent.elapsed), seconds(spent.cpu), tasks)
		}
	}
	return nil
}

func timeOnce(ctx context.Context, db *server.Server, w work) (cost, error) {
	if err := db.Reset(ctx); err != nil {
		return cost{}, err
	}
	began := time.Now()
	own, err := w.run()
	if err != nil {
		return cost{}, err
	}
	elapsed := time.Since(began)
	spent, err := loggedCost(ctx, db)
	spent.elapsed, spent.cpu, spent.ownMemory = elapsed, spent.cpu+own.cpu, own.ownMemory
	return spent, err
}

// median is the run of the middle time, with the most memory that any run took.
func median(runs []cost) cost {
	middle := slices.SortedFunc(slices.Values(runs), func(a, b cost) int { return cmp.Compare(a.elapsed, b.elapsed) })[len(runs)/2]
	for _, run := range runs {
		middle.memory, middle.ownMemory = max(middle.memory, run.memory), max(middle.ownMemory, run.ownMemory)
	}
	return middle
}

// save writes the answers of some queries to a temporary file.
func save(ctx context.Context, db *server.Server, statements []string) error {
	file, err := spool.TempFile()
	if err != nil {
		return err
	}
	defer file.Close()
	for _, statement := range statements {
		if err := db.Copy(ctx, file, statement); err != nil {
			return err
		}
	}
	return nil
}

// runDrill runs the whole command as a readonly user, and refuses a wrong answer.
func runDrill(ctx context.Context, db *server.Server, binary string, tables pair, missing uint64) (own cost, err error) {
	dir, err := os.MkdirTemp("", "whrecon-bench-")
	if err != nil {
		return own, err
	}
	defer os.RemoveAll(dir)
	config := filepath.Join(dir, "whrecon.yaml")
	text := fmt.Sprintf("pairs: [{name: bench, sender: {table: %s}, receiver: {table: %s}}]\n", tables.sender.name(), tables.receiver.name())
	if err := os.WriteFile(config, []byte(text), 0o600); err != nil {
		return own, err
	}
	var stdout bytes.Buffer
	cmd := exec.CommandContext(ctx, binary, "drill", "--config", config, "--day", middleDay, "--now", now, "--json", "--out", filepath.Join(dir, "out"))
	cmd.Env, cmd.Stdout, cmd.Stderr = append(os.Environ(), "WHRECON_WAREHOUSE_DSN="+db.ReaderDSN), &stdout, os.Stderr
	if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != 1 {
		return own, err
	}
	own.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		own.ownMemory = uint64(usage.Maxrss)
		if runtime.GOOS == "linux" {
			own.ownMemory *= 1024
		}
	}
	var report struct {
		Affected uint64
		Findings struct{ Missing uint64 }
	}
	if err := json.Unmarshal(stdout.Bytes(), &report); err != nil {
		return own, err
	}
	if report.Findings.Missing != missing || report.Affected != missing {
		return own, fmt.Errorf("%d missing of %d affected events, but %d were planted", report.Findings.Missing, report.Affected, missing)
	}
	return own, nil
}
