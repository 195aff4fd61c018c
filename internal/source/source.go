// Package source connects to a pair's two sides, loads those that are files or in other databases, and inspects the tables.
package source

import (
	"context"
	"fmt"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/recon"
)

// Source is a pair that is ready to be queried.
type Source struct {
	// Pair names each side's table as its connection knows it.
	Pair  config.Pair
	Conns exec.Conns

	// servers holds one connection for each DSN, so that tables which share one are joined in place.
	servers map[string]*exec.Conn
	copies  []*tableCopy
	// local is nil if both sides are in ClickHouse.
	local *local
	// stages has the pairs with a funnel's other stages. Each is nil until it is searched.
	stages []*Source
}

// Open connects to both sides. The caller must Close the result.
func Open(ctx context.Context, warehouse config.Warehouse, pair config.Pair) (*Source, error) {
	if err := pair.NeedBoth(); err != nil {
		return nil, err
	}
	return open(ctx, warehouse, pair)
}

// OpenSide is Open for one side, whether or not the config has the other.
func OpenSide(ctx context.Context, warehouse config.Warehouse, pair config.Pair, side recon.Side) (*Source, error) {
	pair, err := pair.Only(side)
	if err != nil {
		return nil, err
	}
	s, err := open(ctx, warehouse, pair)
	if err == nil {
		// Whatever goes by the lower of the two servers' limits then needs no special case.
		*s.Conns.Of(side.Other()) = *s.Conns.Of(side)
	}
	return s, err
}

func open(ctx context.Context, warehouse config.Warehouse, pair config.Pair) (*Source, error) {
	s := &Source{Pair: pair, servers: map[string]*exec.Conn{}}
	if err := s.open(ctx, warehouse); err != nil {
		s.Close()
		return nil, pair.NameStages(err)
	}
	s.addStages(ctx, warehouse)
	return s, nil
}

func (s *Source) open(ctx context.Context, warehouse config.Warehouse) (err error) {
	for _, side := range s.Pair.Given() {
		if err := s.openTable(ctx, warehouse, side); err != nil {
			return err
		}
	}
	log := s.Pair.DeliveryLog
	if log != nil && !log.DSN.IsSet() && len(s.copies) > 0 && s.copies[0].side == recon.Sender {
		return config.ErrLogOutsideClickHouse
	}
	if log != nil && (log.DSN.IsSet() || s.Pair.Sides.Sender.File != nil) {
		if s.Conns.Log, err = s.connect(ctx, warehouse, recon.DeliveryLog, *log); err != nil {
			return err
		}
	}
	// The local engine comes last, so that a wrong password need not wait for it.
	return s.openLocal(ctx, warehouse)
}

func (s *Source) openTable(ctx context.Context, warehouse config.Warehouse, side recon.Side) error {
	conf := *s.Pair.Sides.Of(side)
	if conf.File != nil {
		return nil
	}
	server, err := warehouse.For(side, conf)
	if err != nil {
		return err
	}
	if server.Dialect() == recon.ClickHouse {
		*s.Conns.Of(side), err = s.connect(ctx, warehouse, side, conf)
		return err
	}
	table, err := openCopy(ctx, server, s.Pair, side)
	if err == nil {
		s.copies = append(s.copies, table)
	}
	return err
}

// openLocal starts the local engine for the sides that are not in ClickHouse.
func (s *Source) openLocal(ctx context.Context, limits config.Warehouse) (err error) {
	switch {
	case len(s.copies) > 0:
		s.local, err = startLocal(ctx, limits, "tables in "+s.copies[0].reader.Product)
	case len(s.Pair.Files()) > 0:
		s.local, err = startLocal(ctx, limits, "files")
	default:
		return nil
	}
	if err != nil {
		return err
	}
	if err := s.loadFiles(ctx); err != nil {
		return err
	}
	names := &valueNames{conns: &s.Conns, known: map[hashed]string{}}
	for _, table := range s.copies {
		table.local, table.names, *s.Conns.Of(table.side) = s.local, names, s.local.reader
		s.local.reader.SetCopy(table.side, table)
	}
	// The snapshots that the rows come from are taken now, after whatever took long.
	return s.Conns.Refresh(ctx)
}

func (s *Source) connect(ctx context.Context, warehouse config.Warehouse, side recon.Side, conf config.Side) (*exec.Conn, error) {
	server, err := warehouse.For(side, conf)
	if err != nil {
		return nil, err
	}
	if conn := s.servers[server.DSN.Reveal()]; conn != nil {
		return conn, nil
	}
	conn, err := exec.Connect(ctx, server)
	switch {
	case err == nil:
		s.servers[server.DSN.Reveal()] = conn
	case conf.DSN.IsSet() || s.Pair.Sides.Of(side.Other()).DSN.IsSet():
		err = fmt.Errorf("the %s's server: %w", side, err)
	}
	return conn, err
}

// Close has nothing to report, since nothing was written.
func (s *Source) Close() {
	for _, conn := range s.servers {
		_ = conn.Close()
	}
	for _, table := range s.copies {
		table.reader.Close()
	}
	for _, stage := range s.stages {
		if stage != nil {
			stage.Close()
		}
	}
	if s.local != nil {
		s.local.close()
	}
}
