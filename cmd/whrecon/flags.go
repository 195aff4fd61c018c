package main

import (
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"whrecon/internal/recon"
)

// A flag that several commands take is declared once, so that it reads the same in each.

func registerNow(flags *pflag.FlagSet, now *string) {
	flags.StringVar(now, "now", "", "use `T` as the current time")
}

func registerOnly(flags *pflag.FlagSet, only *[]string) {
	flags.StringArrayVar(only, "only", nil, "keep rows with `DIM=VALUE`; repeat for more values or dimensions\n("+recon.DefaultRoles.Dimensions().String()+", or a custom one)")
}

func registerJSON(flags *pflag.FlagSet, json *bool) {
	flags.BoolVar(json, "json", false, "print the result as JSON, and nothing else")
}

func registerSQL(flags *pflag.FlagSet, sql *bool) {
	flags.BoolVar(sql, "sql", false, "print each query (to standard error with --json)")
}

func registerExport(flags *pflag.FlagSet, out *string) {
	flags.StringVar(out, "out", "", "export the findings and the report to `PATH_OR_URL`: a folder or s3://BUCKET/PREFIX")
}

func registerForce(flags *pflag.FlagSet, force *bool) {
	flags.BoolVar(force, "force", false, "overwrite the output of an earlier run")
}

// argsBetween accepts from least to most arguments. The hint says what they are.
func argsBetween(least, most int, hint string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return recon.Usagef("give %s", hint)
		case len(args) > most:
			return recon.Usagef("%q is one argument too many; give %s", args[most], hint)
		default:
			return nil
		}
	}
}

var optionalPair = argsBetween(0, 1, "only a pair's name, if the config has several")

func afterPair(what string) cobra.PositionalArgs {
	return argsBetween(1, 2, what+", after the pair's name if the config has several")
}

// splitPair reads the arguments that afterPair accepts.
func splitPair(args []string) (pair, last string) {
	if len(args) == 2 {
		pair = args[0]
	}
	return pair, args[len(args)-1]
}

// refuseEmpty catches --out "$UNSET", which would otherwise pass for no flag at all.
func refuseEmpty(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		list, isList := flag.Value.(pflag.SliceValue)
		if flag.Value.String() == "" || isList && hasEmpty(list.GetSlice()) {
			err = recon.Usagef("--%s is empty; give it a value or leave it out", flag.Name)
		}
	})
	return err
}

func hasEmpty(values []string) bool { return len(values) == 0 || slices.Contains(values, "") }
