package main

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"whrecon/internal/config"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// flagCompletions has what a shell offers for a flag's value. One that is not here takes a path.
var flagCompletions = map[string][]string{
	"month": {"last", "this"},
	"day":   {"yesterday", "today"}, "since": {"yesterday", "today"},
	"side": {string(recon.Sender), string(recon.Receiver)}, "log": {"text", "json"},
	"release":    names(report.ReleasableHolds),
	"date-order": {"dmy", "mdy", "ymd"}, "decimal": {"point", "comma"}, "trim": {"true", "false"},
	"hour": nil, "from": nil, "to": nil, "now": nil, "until": nil, "for": nil, "days": nil, "limit": nil,
	"max-events": nil, "max-amount": nil, "cause": nil, "safeguard": nil, "reason": nil,
	"ignore": nil, "timezone": nil, "encoding": nil, "sheet": nil,
}

// addCompletions teaches a command's flags and its [PAIR] to the shells.
func addCompletions(command *cobra.Command) {
	// Registering fails only for a flag that the command does not have.
	for name, words := range flagCompletions {
		_ = command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
	}
	dimensions := names(recon.DefaultRoles.Dimensions())
	for i := range dimensions {
		dimensions[i] += "="
	}
	_ = command.RegisterFlagCompletionFunc("only", cobra.FixedCompletions(dimensions, cobra.ShellCompDirectiveNoFileComp|cobra.ShellCompDirectiveNoSpace))
	if strings.Contains(command.Use, "[PAIR") || strings.Contains(command.Use, "FUNNEL]") {
		command.ValidArgsFunction = completePair
	}
}

func completePair(command *cobra.Command, given []string, _ string) (pairs []string, directive cobra.ShellCompDirective) {
	if strings.Contains(command.Use, "[PAIR] FILE") || strings.Contains(command.Use, "EXPORT") {
		// Most configs have one pair, and a shell offers files only when there are no words.
		return nil, cobra.ShellCompDirectiveDefault
	}
	path, _ := command.Flags().GetString("config")
	cfg, err := loadConfig(path)
	if err != nil || len(given) > 0 && !strings.Contains(command.Use, "[PAIR...]") {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	if strings.Contains(command.Use, "FUNNEL]") || strings.Contains(command.Use, "[PAIR...]") {
		pairs = cfg.FunnelNames()
	}
	if strings.Contains(command.Use, "[PAIR") {
		pairs = append(pairs, config.PairNames(cfg.Pairs)...)
	}
	return slices.DeleteFunc(pairs, func(name string) bool { return slices.Contains(given, name) }), cobra.ShellCompDirectiveNoFileComp
}

// addCompletionCommand adds cobra's own, with examples like any other.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	command, _, _ := root.Find([]string{"completion"})
	command.Short = "Print the completion script for a shell"
	command.RunE = needsSubcommand("completion bash")
	var examples []string
	for _, shell := range command.Commands() {
		shell.Example = "  whrecon completion " + shell.Name()
		examples = append(examples, shell.Example)
	}
	command.Example = strings.Join(examples, "\n")
}
