package source

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"

	"whrecon/internal/config"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/source/engine"
)

// local is the engine that holds a pair's files, and its rows from other databases. All that is temporary is in
// its folder, which goes with it however this process ends.
type local struct {
	engine *engine.Engine
	// admin loads, and reader runs the drill, in which the operator's SQL may only read.
	admin, reader *exec.Conn
	names         int
}

func startLocal(ctx context.Context, limits config.Warehouse, what string) (*local, error) {
	e, err := engine.Start(ctx, engine.Options{Users: []engine.User{{
		Name: "drill", Settings: map[string]string{"readonly": "2"}, Grants: []string{"SELECT ON *.*"},
	}}})
	if errors.Is(err, engine.ErrNotFetched) || errors.Is(err, engine.ErrUnsupported) {
		return nil, recon.Usagef("%s are read by a local ClickHouse: %w", what, err)
	}
	if err != nil {
		return nil, err
	}
	l := &local{engine: e}
	limits.Local = true
	limits.DSN = recon.NewSecret(e.DSN())
	l.admin, err = exec.Connect(ctx, limits)
	if err == nil {
		limits.DSN = recon.NewSecret(e.UserDSN("drill"))
		l.reader, err = exec.Connect(ctx, limits)
	}
	if err == nil {
		err = l.admin.Execute(ctx, "CREATE DATABASE "+localDatabase)
	}
	if err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

// insert reads and inserts at once. The blocks have the named columns, or with no names all.
func (l *local) insert(ctx context.Context, table planner.TableName, names []string, read func(context.Context, func([]exec.Column) error) error) error {
	group, ctx := errgroup.WithContext(ctx)
	blocks := make(chan []exec.Column, 2)
	// An insert that gets no rows would only cost time, and one that waits long for its first would time out.
	start := sync.OnceFunc(func() { group.Go(func() error { return l.admin.Load(ctx, table, blocks, names...) }) })
	group.Go(func() error {
		defer close(blocks)
		return read(ctx, func(block []exec.Column) error {
			start()
			select {
			case blocks <- block:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
	return group.Wait()
}

// newName returns a name that no table or temporary file has yet.
func (l *local) newName() string {
	l.names++
	return fmt.Sprintf("file%d", l.names)
}

func (l *local) newPath() string { return filepath.Join(l.engine.Scratch(), l.newName()) }

func (l *local) close() {
	for _, conn := range []*exec.Conn{l.admin, l.reader} {
		if conn != nil {
			_ = conn.Close()
		}
	}
	_ = l.engine.Close()
}
