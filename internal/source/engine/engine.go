// Package engine runs a local ClickHouse for the demo, for files and for tests.
//
// The engine is this same executable, started again as a child that loads
// ClickHouse as a shared library. It listens on loopback only, accepts only
// random passwords, and ends when its parent does, however the parent ends.
package engine

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	loopback = "127.0.0.1"
	// A start takes well under a second, but a failed one can hang, and the
	// first reads half a gigabyte from a cold disk.
	startTimeout = time.Minute
)

// Options describe an engine. The zero value is a throwaway one that speaks
// the native protocol only.
type Options struct {
	// Dir keeps the tables between runs, for one engine at a time. If it is
	// empty they are kept in a temporary folder that ends with the engine.
	Dir string
	// QueryLog fills system.query_log.
	QueryLog bool
	// HTTP opens the HTTP port beside the native one.
	HTTP bool
	// ExtraConfig is trusted XML for the server's config, such as <remote_servers>.
	ExtraConfig string
	// Settings go in the profiles of the admin and the reader.
	Settings map[string]string
	// Users are added to the admin and the reader. The engine has nowhere to
	// keep a user made by CREATE USER, so all must be known at the start.
	Users []User
}

// Engine is a running local ClickHouse.
type Engine struct {
	child      *child
	nativePort string
	httpPort   string
	accounts   map[string]account
}

// Start returns once the engine accepts connections. ctx bounds the start
// only: the engine runs until Close, or until this process ends.
func Start(ctx context.Context, opts Options) (*Engine, error) {
	library, err := findLibrary()
	if err != nil {
		return nil, err
	}
	runDir, err := os.MkdirTemp("", "whrecon-engine-")
	if err != nil {
		return nil, fmt.Errorf("starting the local engine: %w", err)
	}
	e, err := startIn(ctx, runDir, library, opts)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("starting the local engine: %w", err), os.RemoveAll(runDir))
	}
	return e, nil
}

func startIn(ctx context.Context, runDir, library string, opts Options) (*Engine, error) {
	accounts, err := newAccounts(opts.Settings, opts.Users)
	if err != nil {
		return nil, err
	}
	args, err := prepare(runDir, opts, accounts)
	if err != nil {
		return nil, err
	}
	c, err := spawn(runDir, library, args)
	if err != nil {
		return nil, err
	}
	ports, err := awaitPorts(ctx, c)
	if err != nil {
		return nil, errors.Join(err, c.stop())
	}
	e := &Engine{child: c, nativePort: ports[0], accounts: accounts}
	if opts.HTTP {
		e.httpPort = ports[len(ports)-1]
	}
	return e, nil
}

// awaitPorts waits for the line that the boot script writes last.
func awaitPorts(ctx context.Context, c *child) ([]string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("no answer in %s", startTimeout))
	defer cancel()
	poll := time.NewTicker(10 * time.Millisecond)
	defer poll.Stop()
	for {
		line, err := os.ReadFile(filepath.Join(c.runDir, portsFile))
		if err == nil && strings.HasSuffix(string(line), "\n") {
			return strings.Fields(string(line)), nil
		}
		select {
		case <-poll.C:
		case <-c.exited:
			// A failed start exits 0, so only its own words say why.
			return nil, fmt.Errorf("it ended at once: %s", c.lastWords())
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// DSN logs in over the native protocol with every right.
func (e *Engine) DSN() string { return e.UserDSN(adminUser) }

// HTTPDSN is DSN over HTTP. It is empty without Options.HTTP.
func (e *Engine) HTTPDSN() string { return e.UserHTTPDSN(adminUser) }

// ReaderDSN logs in over the native protocol with readonly=1 and only SELECT.
func (e *Engine) ReaderDSN() string { return e.UserDSN(readerUser) }

// ReaderHTTPDSN is ReaderDSN over HTTP. It is empty without Options.HTTP.
func (e *Engine) ReaderHTTPDSN() string { return e.UserHTTPDSN(readerUser) }

// UserDSN logs in as one of Options.Users. It is empty for any other name.
func (e *Engine) UserDSN(name string) string { return e.dsn("clickhouse", name, e.nativePort) }

// UserHTTPDSN is UserDSN over HTTP. It is empty without Options.HTTP.
func (e *Engine) UserHTTPDSN(name string) string { return e.dsn("http", name, e.httpPort) }

// Scratch is a private folder that ends with the engine, even if this process is killed.
func (e *Engine) Scratch() string { return e.child.runDir }

// Close stops the engine and removes its temporary files. It may be called again.
func (e *Engine) Close() error { return e.child.stop() }

func (e *Engine) dsn(scheme, user, port string) string {
	a, ok := e.accounts[user]
	if !ok || port == "" {
		return ""
	}
	u := url.URL{Scheme: scheme, User: url.UserPassword(user, a.password), Host: net.JoinHostPort(loopback, port), Path: "/default"}
	return u.String()
}
