package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"whrecon/internal/recon"
)

// version is set with -ldflags "-X main.version=…" in a release.
var version string

// app is what the commands know about the process.
type app struct {
	// program starts whrecon again, in a command that is printed to be pasted.
	program        string
	stdout, stderr *stream
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "whrecon",
		Short: "Reconcile a sender's and a receiver's postback events in ClickHouse",
		Long: `whrecon compares the postbacks that one side sent with those that the other
received, and names the events that are missing, extra, duplicated or changed.
It only reads the warehouse: a readonly user with SELECT is enough.

` + exitCodesHelp,
		Example: `  whrecon demo
  whrecon init --sender dwh.postbacks_sent --receiver dwh.conversions
  whrecon check
  whrecon drill acme --day yesterday
  whrecon statement acme --month 2025-11
  whrecon trace acme EVENT_ID
  whrecon run
  whrecon status`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(a.initCommand(), a.checkCommand())
	root.AddCommand(a.drillCommand(), a.funnelCommand(), a.statementCommand(), a.traceCommand(), a.runCommand(), a.statusCommand(), a.incidentsCommand(), a.historyCommand(),
		a.redeliverCommand(), a.verifyCommand(), a.digestCommand(), a.compareCommand(), a.demoCommand(), a.engineCommand())
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	addCompletionCommand(root)
	for _, command := range withSubcommands(root) {
		command.Flags().SortFlags = false
		addCompletions(command)
	}
	return root
}

func withSubcommands(root *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{root}
	for _, command := range root.Commands() {
		all = append(all, withSubcommands(command)...)
	}
	return all
}

// needsSubcommand keeps cobra from answering a mistyped subcommand with help and exit 0.
func needsSubcommand(example string) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, _ []string) error {
		return recon.Usagef("%s needs a subcommand, as in `whrecon %s`", command.Name(), example)
	}
}

const exitCodesHelp = `Exit codes:
  0  match: the whole window is closed and there is no finding
  1  differs: there is at least one finding
  2  bad usage, config or password; running again will not help
  3  could not check, or could not write the result; running again may help
  4  open or no_data: no finding, but the window has not closed, or is empty`

// run executes a command line and returns the exit code.
func (a *app) run(ctx context.Context, root *cobra.Command, args []string) (code int) {
	defer func() {
		cause := recover()
		if cause != nil {
			a.printError(fmt.Errorf("this is a bug in whrecon: %v\n%s", cause, debug.Stack()))
			code = exitFailed
		}
	}()
	accepted := false
	root.PersistentPreRunE = func(command *cobra.Command, _ []string) error {
		accepted = true
		return refuseEmpty(command.Flags())
	}
	root.SetArgs(args)

	command, outcome := root.ExecuteContextC(ctx)
	switch {
	case a.stdout.err != nil:
		outcome = fmt.Errorf("writing to standard output: %w", a.stdout.err)
	case outcome != nil && !accepted:
		// cobra's own errors, for unknown commands, flags and arguments, have no type.
		outcome = recon.Usagef("%s\nSee `%s --help`.", strings.TrimSpace(outcome.Error()), command.CommandPath())
	case failed(outcome) && ctx.Err() != nil:
		outcome = errors.Join(errors.New("interrupted"), afterInterrupt(outcome))
	}
	_, logged := errors.AsType[loggedError](outcome)
	if failed(outcome) && !logged {
		a.printError(outcome)
	}
	return exitCode(outcome)
}

// afterInterrupt keeps what an error adds to the interruption, as text only,
// so that it cannot choose another exit code.
func afterInterrupt(err error) error {
	if strings.HasSuffix(err.Error(), context.Canceled.Error()) || strings.HasSuffix(err.Error(), "signal received") {
		return nil
	}
	return errors.New(err.Error())
}

func buildVersion() string {
	info, ok := debug.ReadBuildInfo()
	if ok && version == "" {
		return info.Main.Version
	}
	return version
}

func programName(argv0 string) string {
	// go run starts a temporary file.
	if strings.Contains(argv0, "go-build") {
		return "whrecon"
	}
	return argv0
}
