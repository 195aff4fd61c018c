// Command job measures what the scheduled job reads, against the bytes of the new rows. See docs/figures.md.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"strings"

	"whrecon/bench/server"
	"whrecon/internal/source/engine"
)

type options struct {
	binaries      []string
	only          *regexp.Regexp
	days, runs    int
	wide, fromNow bool
	showsQueries  bool
}

func main() {
	var o options
	binary := flag.String("binary", "bin/whrecon", "the command to measure")
	beside := flag.String("beside", "", "another build to measure on the same tables")
	only := flag.String("only", "", "run the cases whose names match this regular expression")
	flag.IntVar(&o.days, "days", 15, "days of history")
	flag.IntVar(&o.runs, "runs", 24, "hourly runs to measure")
	flag.BoolVar(&o.wide, "wide", false, "store IDs and payload hashes as text")
	flag.BoolVar(&o.fromNow, "no-since", false, "start the job without --since, so that it has not checked the older history")
	flag.BoolVar(&o.showsQueries, "queries", false, "show which queries read the bytes")
	flag.Parse()
	o.binaries = strings.Fields(*binary + " " + *beside)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	var err error
	if o.only, err = regexp.Compile(*only); err == nil {
		err = run(ctx, o)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, o options) error {
	local, err := engine.Start(ctx, engine.Options{QueryLog: true, HTTP: true})
	if err != nil {
		return err
	}
	defer local.Close()
	db, err := server.New(local)
	if err != nil {
		return err
	}
	fmt.Printf("ClickHouse %s, %d days of history, %d runs\n\n", engine.Version, o.days, o.runs)
	fmt.Println("| Traffic | Build | × the new rows' bytes | A usual run, × an hour's | Queries a run |")
	fmt.Println("|---|---|--:|--:|--:|")
	for _, t := range cases {
		if !o.only.MatchString(t.name) {
			continue
		}
		costs, err := measure(ctx, db, t, o)
		if err != nil {
			return fmt.Errorf("%s: %w", t.name, err)
		}
		for i, c := range costs {
			fmt.Printf("| %s | %s | %.1f | %.1f | %d |\n", t.name, o.binaries[i], c.ratio(), c.usual(), c.queries/uint64(o.runs))
			if o.showsQueries {
				fmt.Fprintln(os.Stderr, c.byTask())
			}
		}
	}
	return nil
}
