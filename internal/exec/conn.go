// Package exec runs planned queries on ClickHouse and returns typed rows with
// their cost.
package exec

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ClickHouse/clickhouse-go/v2"
	"github.com/ClickHouse/clickhouse-go/v2/lib/driver"
	"github.com/ClickHouse/clickhouse-go/v2/lib/proto"

	"whrecon/internal/config"
	"whrecon/internal/recon"
)

// oldest is the first long-term release with every function that the planner uses.
var oldest = proto.Version{Major: 23, Minor: 8}

const connectTimeout = 20 * time.Second

// Conn is a pool of connections to one server, safe for concurrent use.
type Conn struct {
	db       driver.Conn
	server   config.Warehouse
	address  string
	version  string
	password string
	http     bool
	timeout  time.Duration
	memory   uint64
	profile  profile
	// unbuffered is set once a proxy is seen to drop wait_end_of_query.
	unbuffered atomic.Bool
	copies     recon.Sides[Copy]

	run     string
	queries atomic.Uint64
}

// Connect logs in, and checks that the server and the user's profile can give
// complete answers.
func Connect(ctx context.Context, warehouse config.Warehouse) (*Conn, error) {
	if warehouse.Local {
		// An engine that has died does not come back, and no network lies between.
		warehouse.Retries, warehouse.StallTimeout = 0, 0
	}
	options, err := clickhouse.ParseDSN(warehouse.DSN.Reveal())
	if err != nil {
		return nil, badDSN(warehouse, err)
	}
	c := &Conn{
		server: warehouse, address: strings.Join(options.Addr, ","), password: options.Auth.Password, http: options.Protocol == clickhouse.HTTP,
		timeout: warehouse.QueryTimeout, memory: warehouse.MaxQueryMemory, run: strings.ToLower(rand.Text()[:8]),
	}
	if options.DialTimeout == 0 {
		options.DialTimeout = connectTimeout
	}
	if options.ReadTimeout == 0 {
		// It fires even while progress flows, so it must outlast any query.
		options.ReadTimeout = c.timeout + time.Minute
	}
	options.ClientInfo.Products = append(options.ClientInfo.Products, struct{ Name, Version string }{"whrecon", "1"})
	if !c.http {
		options.DialContext = nativeDialer(options, warehouse.StallTimeout)
	}
	options.DialStrategy = dialWithoutQueryID
	options.TransportFunc = func(t *http.Transport) (http.RoundTripper, error) { return transport{t}, nil }
	c.db, err = clickhouse.Open(options)
	if err != nil {
		return nil, badDSN(warehouse, err)
	}
	// Each host has its turn, and the profile is read after them.
	timeout := options.DialTimeout * time.Duration(len(options.Addr)+1)
	if err := c.retry(ctx, func() error { return c.handshake(ctx, timeout) }); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// badDSN leaves out the driver's words unless they are known not to quote the DSN.
func badDSN(server config.Warehouse, err error) error {
	reason := "it is not a URL that the driver accepts"
	if text := err.Error(); strings.HasPrefix(text, "clickhouse [dsn parse]") && !strings.Contains(text, "://") {
		reason = text
	}
	return recon.Usagef("%s: %s; the form is clickhouse://user:password@host:9000/database, or http(s)://…:8123/database", server.DSNKey(), reason)
}

func (c *Conn) handshake(ctx context.Context, timeout time.Duration) error {
	ctx, stop := limit(ctx, timeout)
	defer stop()
	server, err := await(ctx, c.db.ServerVersion)
	if err != nil {
		return c.explainConnect(ctx, err)
	}
	if v := server.Version; v.Major < oldest.Major || v.Major == oldest.Major && v.Minor < oldest.Minor {
		return c.tooOld(fmt.Sprintf("version %d.%d", v.Major, v.Minor))
	}
	c.version = server.Version.String()
	err = c.readProfile(ctx)
	if err != nil && ctx.Err() != nil {
		return c.explainConnect(ctx, err)
	}
	return err
}

func (c *Conn) tooOld(what string) error {
	return recon.Usagef("ClickHouse at %s is too old (%s): whrecon needs %d.%d or later; upgrade it, or point %s at a newer server",
		c.address, what, oldest.Major, oldest.Minor, c.server.DSNKey())
}

// Close closes the connections.
func (c *Conn) Close() error { return c.db.Close() }

// Memory returns the bytes that one query may use: the config's limit, or the
// profile's if that is lower.
func (c *Conn) Memory() uint64 { return c.memory }

// Version is the server's.
func (c *Conn) Version() string { return c.version }

// Skew is how far the server's clock is ahead of this machine's.
func (c *Conn) Skew() time.Duration { return c.profile.skew }

// Local reports whether the server is whrecon's own engine.
func (c *Conn) Local() bool { return c.server.Local }

// ServerTime returns the server's clock at the time of connecting.
func (c *Conn) ServerTime() time.Time { return c.profile.now }

// Execute runs a statement that returns no rows. It is for loading whrecon's
// own local engine; a warehouse is only ever read.
func (c *Conn) Execute(ctx context.Context, statement recon.SQL) error {
	ctx, stop := limit(ctx, c.timeout)
	defer stop()
	if err := c.db.Exec(ctx, string(statement)); err != nil {
		return c.explain(ctx, "loading data", err)
	}
	return nil
}

// errTimeout is the cause of a context that limit has ended.
var errTimeout = errors.New("timed out")

// limit ends ctx after some time without giving it a deadline: the driver
// would send one as max_execution_time, which a readonly user may not set.
func limit(ctx context.Context, after time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(noDeadline{ctx})
	timer := time.AfterFunc(after, func() { cancel(fmt.Errorf("%w after %s", errTimeout, after)) })
	return ctx, func() {
		timer.Stop()
		cancel(nil)
	}
}

type noDeadline struct{ context.Context }

func (noDeadline) Deadline() (time.Time, bool) { return time.Time{}, false }
