package main

import (
	"context"

	"github.com/spf13/cobra"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/ladder"
	"whrecon/internal/output"
	"whrecon/internal/output/terminal"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/statement"
)

type statementFlags struct {
	comparisonFlags
	files fileFlags
}

func (a *app) statementCommand() *cobra.Command {
	var f statementFlags
	command := &cobra.Command{
		Use:   "statement [PAIR] --month M",
		Short: "Close a month: both sides' sums, and what lies between them",
		Long: `Count each event once, at its current state, and print a line for each partner
(the value of split_by), currency and status. A line has the sender's sum, the
receiver's, and a bridge that leads exactly from one to the other. The window,
the filters and the files are given as for drill.

` + exitCodesHelp,
		Example: `  whrecon statement acme --month 2025-11
  whrecon statement acme --month 2025-11 --out statements/2025-11
  whrecon statement acme --from 2025-11-01 --to 2025-11-16 --only geo=DE --json
  whrecon statement --sender sent.csv --receiver partner.xlsx --month 2025-11`,
		Args: optionalPair,
		RunE: f.run(func(ctx context.Context) error { return a.statement(ctx, f) }),
	}
	flags := command.Flags()
	f.register(flags)
	flags.StringVar(&f.out, "out", "", "write the workbooks and pages to `PATH_OR_URL`: a folder or s3://BUCKET/PREFIX")
	f.files.register(flags)
	return command
}

func (a *app) statement(ctx context.Context, f statementFlags) error {
	if !f.hasWindow() {
		return recon.Usagef("say which month, as in --month 2025-11, or give --from and --to")
	}
	warehouse, request, err := f.pairRequest(&f.files, false)
	if err != nil {
		return err
	}
	result, err := a.writeStatement(ctx, warehouse, request, f.out)
	if err != nil {
		return err
	}
	if f.json {
		err = output.JSON(a.stdout, result)
	} else {
		err = terminal.Printer{Zone: request.Pair.Zone, Colour: a.stdout.colour(), Exported: f.out}.Statement(a.stdout, result)
	}
	if err != nil {
		return err
	}
	return verdict(result.Verdict)
}

// writeStatement counts a statement, and writes its files unless out is empty.
func (a *app) writeStatement(ctx context.Context, warehouse config.Warehouse, request ladder.Request, out string) (*report.Statement, error) {
	progress := a.startProgress(&request)
	defer progress.Stop()
	if out == "" {
		return countStatement(ctx, warehouse, request, nil)
	}
	files, err := statement.Begin(ctx, out, request.Pair.Zone)
	if err != nil {
		return nil, err
	}
	defer files.Close()
	result, err := countStatement(ctx, warehouse, request, files.Add)
	if err != nil {
		return nil, err
	}
	progress.Say("Writing the workbooks")
	return result, files.Publish(ctx, result)
}

func countStatement(ctx context.Context, warehouse config.Warehouse, request ladder.Request, disputes func(*report.Dispute) error) (*report.Statement, error) {
	return withSides(ctx, warehouse, request, func(ctx context.Context, conns exec.Conns, request ladder.Request) (*report.Statement, error) {
		return ladder.Statement(ctx, conns, request, disputes)
	})
}
