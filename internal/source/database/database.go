// Package database reads a side's table from PostgreSQL or MySQL, in one read-only snapshot.
// It selects the rows that a query needs, each once, and knows nothing of where they are kept.
package database

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/recon"
	"whrecon/internal/retry"
)

// ErrTransient marks an error after which the same work may succeed in a new snapshot.
var ErrTransient = errors.New("transient error")

// driver is one connection to one kind of server, and that server's SQL.
type driver interface {
	// each streams a statement's rows as text, with nil for NULL. A row is valid only during its visit.
	each(ctx context.Context, sql string, visit func(row [][]byte) error) error
	// describe gives the types of a SELECT's columns.
	describe(ctx context.Context, sql string) ([]Type, error)
	// refusal returns the SQLSTATE and the message of an error that the server sent.
	refusal(err error) (state, message string, ok bool)
	close()

	// begin starts the snapshot, in a session whose time zone is UTC.
	begin() []string
	// about names the product and its version.
	about(ctx context.Context, s *Snapshot) (product, version string, err error)
	// behind says why the server may lack rows that its primary has, if it may.
	behind(ctx context.Context, s *Snapshot) (string, error)
	// catalog returns nil if there is no such table that the user can see.
	catalog(ctx context.Context, s *Snapshot, table config.Table) (*catalog, error)
	tableNames() string

	quote(name string) string
	// selected is the SQL that gives a value in the form that Column.add reads.
	selected(sql string, t Type) string
	// text is a value as text that is compared byte by byte.
	text(sql string, t Type) string
	// loose is the SQL of the Go function loose, and unusual that of isUnusual. Both take a value that is not NULL.
	loose(sql string, t Type) string
	unusual(sql string, t Type) string
	// quarterHour counts a time's quarters of an hour from 1970.
	quarterHour(sql string) string
	// divided divides a number that is not negative, and drops the fraction.
	divided(sql string, by int64) string
	// checksum adds up a hash of each row's values.
	checksum(values []string) string
}

// Snapshot is a connection, in a transaction that sees the database as it was at one moment.
// It is not safe for concurrent use.
type Snapshot struct {
	// Product is PostgreSQL, MySQL or MariaDB.
	Product, Version string

	server config.Warehouse
	login  login
	driver driver
	// lost is set by an error that has ended the transaction.
	lost bool
}

// Connect logs in and takes a snapshot. It refuses a replica that is behind.
func Connect(ctx context.Context, server config.Warehouse) (*Snapshot, error) {
	login, err := parseLogin(server)
	if err != nil {
		return nil, recon.Usagef("%s: %w", server.DSNKey(), err)
	}
	s := &Snapshot{Product: string(server.Dialect()), server: server, login: login}
	if err := s.Retry(ctx, func() error { return s.renew(ctx) }); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// renew takes a new snapshot, on a new connection.
func (s *Snapshot) renew(ctx context.Context) error {
	s.Close()
	if err := s.connect(ctx); err != nil {
		return err
	}
	s.lost = false
	err := s.begin(ctx)
	s.lost = err != nil
	return err
}

func (s *Snapshot) connect(ctx context.Context) error {
	limited, stop := context.WithTimeout(ctx, s.login.timeout)
	defer stop()
	var err error
	if s.server.Dialect() == recon.PostgreSQL {
		s.driver, err = connectPostgres(limited, s.login)
	} else {
		s.driver, err = connectMySQL(limited, s.login)
	}
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	activity := "connecting to " + s.name()
	if limited.Err() != nil {
		return failure{fmt.Sprintf("%s: no answer in %s", activity, s.login.timeout), ErrTransient}
	}
	if errors.As(err, new(*tls.CertificateVerificationError)) || errors.As(err, new(x509.UnknownAuthorityError)) || errors.Is(err, errNoTLS) {
		return recon.Usagef("%s: %s: %s; check the DSN's sslmode and sslrootcert", s.server.DSNKey(), activity, s.hidePassword(err.Error()))
	}
	err = s.explain(activity, err)
	if errors.Is(err, recon.ErrUsage) {
		err = fmt.Errorf("%s: %w", s.server.DSNKey(), err)
	}
	return err
}

func (s *Snapshot) begin(ctx context.Context) (err error) {
	for _, statement := range s.driver.begin() {
		if _, err := s.all(ctx, statement); err != nil {
			return err
		}
	}
	if s.Product, s.Version, err = s.driver.about(ctx, s); err != nil {
		return err
	}
	why, err := s.driver.behind(ctx, s)
	if why != "" {
		return fmt.Errorf("%s is a replica that %s, so it may lack rows; run again when it has caught up, or use another server", s.name(), why)
	}
	return err
}

// Close ends the transaction, which wrote nothing.
func (s *Snapshot) Close() {
	if s.driver != nil {
		s.driver.close()
	}
	s.lost = true
}

func (s *Snapshot) name() string { return s.Product + " at " + s.login.address() }

// each streams a statement's rows. A stream that is cut short is an error, after which the snapshot is lost.
func (s *Snapshot) each(ctx context.Context, sql string, visit func(row [][]byte) error) error {
	var stopped error
	err := s.limited(ctx, func(ctx context.Context) error {
		return s.driver.each(ctx, sql, func(row [][]byte) error {
			stopped = visit(row)
			return stopped
		})
	})
	if stopped != nil {
		return stopped
	}
	return err
}

// all collects a small answer, with NULL as empty text.
func (s *Snapshot) all(ctx context.Context, sql string) (rows [][]string, err error) {
	err = s.each(ctx, sql, func(row [][]byte) error {
		texts := make([]string, len(row))
		for i, cell := range row {
			texts[i] = string(cell)
		}
		rows = append(rows, texts)
		return nil
	})
	return rows, err
}

// one reads the first value of an answer. It is empty for NULL, and if there is no row.
func (s *Snapshot) one(ctx context.Context, sql string) (string, error) {
	rows, err := s.all(ctx, sql)
	if err != nil || len(rows) == 0 {
		return "", err
	}
	return rows[0][0], nil
}

func (s *Snapshot) describe(ctx context.Context, sql string) (types []Type, err error) {
	err = s.limited(ctx, func(ctx context.Context) error {
		types, err = s.driver.describe(ctx, sql)
		return err
	})
	return types, err
}

func (s *Snapshot) limited(ctx context.Context, run func(context.Context) error) error {
	if s.lost {
		return failure{"the connection to " + s.name() + " was lost", ErrTransient}
	}
	limited, stop := context.WithTimeout(ctx, s.server.QueryTimeout)
	defer stop()
	err := run(limited)
	s.lost = err != nil
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return fmt.Errorf("reading from %s: no answer in %s, which is warehouse.query_timeout", s.name(), s.server.QueryTimeout.Round(time.Millisecond))
	default:
		return s.explain("reading from "+s.name(), err)
	}
}

// failure has an error's words, and wraps only its kind: the driver's own error may hold the password.
type failure struct {
	text string
	kind error
}

func (f failure) Error() string { return f.text }
func (f failure) Unwrap() error { return f.kind }

// errRefused is the kind of what a server refuses for no reason that whrecon tells apart.
var errRefused = errors.New("refused")

// explain sorts an error by the class of its SQLSTATE, which both servers take from the standard.
func (s *Snapshot) explain(activity string, err error) error {
	state, message, refused := s.driver.refusal(err)
	if !refused {
		return failure{activity + ": " + s.hidePassword(strings.Join(strings.Fields(err.Error()), " ")), ErrTransient}
	}
	f := failure{activity + ": " + s.hidePassword(message), errRefused}
	is := func(starts ...string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(state, start) })
	}
	switch {
	// A wrong login, an unknown database, a feature that is absent, and a mistake in SQL or a lack of rights.
	case is("28", "3D", "0A", "42"):
		f.kind = recon.ErrUsage
	// A lost connection, a conflict on a replica, too many connections, a shutdown, and a session that was idle for too long.
	case is("08", "40", "53300", "57P", "25P03"):
		f.kind = ErrTransient
	case is("22"):
		return exec.BadRow(failure{f.text + "; make the SQL under columns and where give NULL for such a row", recon.ErrUsage})
	}
	return f
}

func (s *Snapshot) hidePassword(text string) string {
	if s.login.password == "" {
		return text
	}
	return strings.ReplaceAll(text, s.login.password, "[redacted]")
}

// Retry runs work again after a transient error, as often as the config allows.
func (s *Snapshot) Retry(ctx context.Context, work func() error) error {
	return retry.Do(ctx, s.server.Retries, ErrTransient, work)
}
