package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/ladder"
	"whrecon/internal/output/terminal"
	"whrecon/internal/recon"
	"whrecon/internal/source"
	"whrecon/internal/trail"
)

// comparisonFlags are those that drill, statement and funnel share.
type comparisonFlags struct {
	scope
	config, out string
	json        bool
}

// register leaves out --out, since a statement writes no export there.
func (f *comparisonFlags) register(flags *pflag.FlagSet) {
	registerConfig(flags, &f.config)
	f.scope.register(flags)
	registerOnly(flags, &f.only)
	registerJSON(flags, &f.json)
}

// run takes the name from a command's arguments before it does the work.
func (f *comparisonFlags) run(work func(context.Context) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) > 0 {
			f.pair = args[0]
		}
		return work(cmd.Context())
	}
}

// checkWith finds the mistakes that need no config.
func (f *comparisonFlags) checkWith(force bool) error {
	if err := f.check(); err != nil || !force || f.out != "" {
		return err
	}
	return recon.Usagef("--force replaces an export, so it needs --out")
}

// pairRequest reads the flags of a command that compares one pair.
func (f *comparisonFlags) pairRequest(files *fileFlags, force bool) (warehouse config.Warehouse, request ladder.Request, err error) {
	if err := f.checkWith(force); err != nil {
		return warehouse, request, err
	}
	cfg, err := files.config(f.config, f.pair)
	if err != nil {
		return warehouse, request, err
	}
	request, err = f.request(cfg, time.Now())
	return cfg.Warehouse, request, err
}

// startProgress shows what a request is doing, until the result is stopped.
func (a *app) startProgress(request *ladder.Request) *terminal.Progress {
	progress := a.stderr.progress("Connecting")
	if len(request.Pair.Files()) > 0 {
		progress.Say("Reading files")
	}
	request.Progress = func(p trail.Progress) { progress.Drilling(p.Task, p.RowsRead) }
	return progress
}

// withSides runs a comparison while the sides of its pair are open.
func withSides[T any](ctx context.Context, warehouse config.Warehouse, request ladder.Request,
	compare func(context.Context, exec.Conns, ladder.Request) (T, error),
) (result T, err error) {
	sides, err := source.Open(ctx, warehouse, request.Pair)
	if err != nil {
		return result, err
	}
	defer sides.Close()
	request.Pair = sides.Pair
	return compare(ctx, sides.Conns, request)
}
