package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/pflag"

	"whrecon/internal/config"
	"whrecon/internal/monitor/history"
	"whrecon/internal/output"
	"whrecon/internal/output/incidents"
	"whrecon/internal/recon"
	"whrecon/internal/store"
)

const storeExitCodesHelp = `Exit codes:
  0  done, even if there are incidents
  2  bad usage or config; running again will not help
  3  could not read or write the store; running again may help`

// storeFlags are those of every command that works on the store.
type storeFlags struct{ config, now string }

func (f *storeFlags) register(flags *pflag.FlagSet) {
	registerConfig(flags, &f.config)
	registerNow(flags, &f.now)
}

func (f *storeFlags) currentTime(pair config.Pair) (time.Time, error) {
	return currentTime(f.now, time.Now(), pair.Zone)
}

// storeSession is a config with its store open, and the pairs that a command is about.
type storeSession struct {
	config     *config.Config
	store      *store.Store
	pairs      []config.Pair
	invocation output.Invocation
	// visited says that eachHistory has found a value.
	visited bool
}

// openSession takes every pair if none is named.
func (a *app) openSession(ctx context.Context, f storeFlags, names []string) (*storeSession, error) {
	cfg, err := loadConfig(f.config)
	if err != nil {
		return nil, err
	}
	session := &storeSession{config: cfg, invocation: output.Invocation{Program: a.program, Config: f.config, NowGiven: f.now != ""}}
	if len(names) == 0 {
		session.pairs = cfg.Pairs
	}
	for _, name := range names {
		pair, err := cfg.Pair(name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(session.pairs, func(p config.Pair) bool { return p.Name == pair.Name }) {
			session.pairs = append(session.pairs, pair)
		}
	}
	location, err := cfg.StoreLocation()
	if err != nil {
		return nil, err
	}
	session.store, err = store.Open(ctx, location)
	if err != nil {
		return nil, fmt.Errorf("store: %w", err)
	}
	return session, nil
}

func (session *storeSession) formatter(pair config.Pair) incidents.Formatter {
	return incidents.Formatter{Zone: pair.Zone, Exponents: pair.Exponents(), SplitBy: pair.SplitBy, Invocation: session.invocation}
}

// valueFlag picks one value of a split pair. The empty text is a value too.
type valueFlag struct{ value *string }

func (f *valueFlag) register(flags *pflag.FlagSet) {
	flags.Func("value", "take only the value `V` of a pair that has split_by", func(text string) error {
		f.value = new(recon.SpelledText(text))
		return nil
	})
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
