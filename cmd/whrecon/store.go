package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/pflag"

	"whrecon/internal/config"
	"whrecon/internal/output"
	"whrecon/internal/output/incidents"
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
	if session.pairs, err = cfg.Select(names...); err != nil {
		return nil, err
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
