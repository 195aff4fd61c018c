package main

import (
	"context"
	"strconv"

	"github.com/spf13/pflag"

	"whrecon/internal/config"
	"whrecon/internal/monitor/history"
	"whrecon/internal/recon"
)

// valueFlag picks one value of a split pair. The empty text is a value too.
type valueFlag struct{ value *string }

func (f *valueFlag) register(flags *pflag.FlagSet) {
	flags.Var(f, "value", "take only the value `V` of a pair that has split_by")
}

func (f *valueFlag) Type() string { return "string" }

func (f *valueFlag) Set(text string) error {
	f.value = new(recon.SpelledText(text))
	return nil
}

// String quotes a value, so that the empty one does not pass for a flag with none.
func (f *valueFlag) String() string {
	if f.value == nil {
		return ""
	}
	return strconv.Quote(*f.value)
}

// eachHistory visits those of a pair and its values, or only that of the chosen value. The visits take turns.
func (session *storeSession) eachHistory(ctx context.Context, pair config.Pair, chosen valueFlag, visit func(*history.History) error) error {
	whole, err := history.Open(ctx, session.store, pair.Name)
	if err != nil {
		return err
	}
	values := whole.Values()
	if chosen.value != nil {
		values = []string{*chosen.value}
	} else if err := visit(whole); err != nil {
		return err
	}
	return whole.EachValue(ctx, values, func(own *history.History, locked func(func())) (err error) {
		if own.State.Revision > 0 {
			locked(func() { session.visited, err = true, visit(own) })
		}
		return err
	})
}

// checkValue refuses a value that no history was found for.
func (session *storeSession) checkValue(chosen valueFlag) error {
	if chosen.value == nil || session.visited {
		return nil
	}
	return recon.Usagef("--value %q: no split pair has a history of it; `status` lists the values", *chosen.value)
}
