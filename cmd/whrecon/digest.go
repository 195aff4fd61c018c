package main

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"whrecon/internal/digest"
	"whrecon/internal/recon"
)

func (a *app) digestCommand() *cobra.Command {
	var f exchangeFlags
	command := &cobra.Command{
		Use:   "digest [PAIR] --side SIDE (--month M | --day D | --hour H | --from T --to T) --key-file FILE --out FILE",
		Short: "Write a summary of your side, to compare with a partner without sharing rows",
		Long: `Write your side's control totals and keyed fingerprints to a small file that holds
no ID. The other party answers it with whrecon compare. The config needs only
your own side. Both parties need the same key: make one with
openssl rand -hex 32, and send it separately from the files.

Exit codes:
  0  the digest was written, for the whole window or its closed hours
  2  bad usage, config, key or password; running again will not help
  3  could not read or write; running again may help
  4  no hour of the window has closed, so nothing was written`,
		Example: `  whrecon digest --side sender --day yesterday --key-file acme.key --out ours.digest`,
		Args:    optionalPair,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				f.pair = args[0]
			}
			return a.digest(cmd.Context(), f)
		},
	}
	f.register(command.Flags())
	command.Flags().StringVar(&f.out, "out", "", "write the digest to `FILE`")
	registerForce(command.Flags(), &f.force)
	return command
}

func (a *app) digest(ctx context.Context, f exchangeFlags) error {
	if err := f.check(); err != nil {
		return err
	}
	if f.out == "" {
		return recon.Usagef("say where the digest goes, as in --out ours.digest")
	}
	e, err := a.beginExchange(f, time.Now())
	if err != nil {
		return err
	}
	e.request.Window, err = f.window(e.request.Now, e.request.Pair.Zone)
	if err != nil {
		return err
	}
	report, err := e.write(ctx, "--out", f.out, digest.Write)
	if err != nil {
		return err
	}
	return e.finish(report, "", "")
}
