// Command bench times whole drills beside baselines and another build, on generated days in
// the local engine, and prints the tables that docs/figures.md shows.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime"

	"whrecon/bench/server"
	"whrecon/internal/source/engine"
)

type options struct {
	binary, beside, data, only string
	rows, small, large         uint64
	runs                       int
	baselines, queries         bool
}

func main() {
	var o options
	flag.StringVar(&o.binary, "binary", "bin/whrecon", "the command to time")
	flag.StringVar(&o.beside, "beside", "", "another build of the command, to time in turn with it")
	flag.StringVar(&o.data, "data", "", "keep the generated tables in this folder, and reuse them")
	flag.StringVar(&o.only, "only", "", "run the cases whose names match this regular expression")
	flag.Uint64Var(&o.rows, "rows", 20_000_000, "rows a side a day in the main cases")
	flag.Uint64Var(&o.small, "small", 5_000_000, "rows a side a day for other keys, orders and modes")
	flag.Uint64Var(&o.large, "large", 0, "also time this many rows a side a day, and a tenth of it")
	flag.IntVar(&o.runs, "runs", 3, "runs of whrecon and of each baseline; the median is shown")
	flag.BoolVar(&o.baselines, "baselines", true, "time the floor and the SQL by hand")
	flag.BoolVar(&o.queries, "queries", false, "show where each drill's time went")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	wanted, err := regexp.Compile(o.only)
	if err != nil {
		return err
	}
	local, err := engine.Start(ctx, engine.Options{Dir: o.data, QueryLog: true, HTTP: true})
	if err != nil {
		return err
	}
	defer local.Close()
	db, err := server.New(local)
	if err != nil {
		return err
	}
	fmt.Printf("ClickHouse %s, %d cores, %s/%s\n\n", engine.Version, runtime.NumCPU(), runtime.GOOS, runtime.GOARCH)
	fmt.Print(casesHeader)
	var results []result
	for _, c := range cases(o) {
		if !wanted.MatchString(c.name) {
			continue
		}
		result, err := measure(ctx, db, c, o)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		fmt.Print(result.caseLine())
		results = append(results, result)
	}
	printTable(targetsHeader, results, result.targetLine)
	printTable(besideHeader, results, result.besideLine)
	return nil
}
