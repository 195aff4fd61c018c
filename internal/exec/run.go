package exec

import (
	"context"
	"errors"
	"reflect"

	"whrecon/internal/retry"
)

// bufferedRows is how much of an answer waits for its end, so that the query can
// be run again without the visitor seeing a row twice.
const bufferedRows = 4096

// Run runs a request. It retries a transient error until Visit has been called; after that, only RetryInterrupted can.
func (c *Conn) Run(ctx context.Context, r Request) (cost Cost, err error) {
	err = c.retry(ctx, func() error {
		cost, err = c.runOnce(ctx, r)
		return hideSecrets(r.Statement, err)
	})
	return cost, err
}

func (c *Conn) retry(ctx context.Context, try func() error) error {
	return retry.Do(ctx, c.server.Retries, errTransient, try)
}

// RetryInterrupted runs work again if a transient error cut one of its queries off among the
// rows. Each run of work must start from nothing.
func (c Conns) RetryInterrupted(ctx context.Context, work func() error) error {
	return retry.Do(ctx, max(c.Sender.server.Retries, c.Receiver.server.Retries), errInterrupted, work)
}

func (c *Conn) runOnce(ctx context.Context, r Request) (Cost, error) {
	k, err := c.openFilled(ctx, r)
	if err != nil {
		return Cost{}, err
	}
	head := bufferRows(k, r.Targets)
	if k.err != nil {
		return k.Close(), k.err
	}
	err = head.replay(r.Visit, r.Targets)
	for err == nil && k.next(r.Targets...) {
		err = r.Visit()
	}
	if err == nil {
		err = k.err
	}
	if errors.Is(k.err, errTransient) {
		err = failure{k.err.Error(), []error{errInterrupted}}
	}
	return k.Close(), err
}

// rowBuffer is an answer's first rows, as a slice for each column.
type rowBuffer struct {
	values []reflect.Value
	rows   int
}

func bufferRows(k *cursor, columns []any) rowBuffer {
	h, targets := rowBuffer{values: make([]reflect.Value, len(columns))}, make([]any, len(columns))
	for i, column := range columns {
		h.values[i] = reflect.New(reflect.SliceOf(reflect.TypeOf(column).Elem())).Elem()
	}
	for ; h.rows < bufferedRows; h.rows++ {
		for i, values := range h.values {
			values.Grow(1)
			values.SetLen(h.rows + 1)
			targets[i] = values.Index(h.rows).Addr().Interface()
		}
		if !k.next(targets...) {
			break
		}
	}
	return h
}

func (h rowBuffer) replay(visit func() error, columns []any) error {
	for row := range h.rows {
		for i, column := range columns {
			reflect.ValueOf(column).Elem().Set(h.values[i].Index(row))
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return nil
}
