package ladder

import (
	"errors"
	"sync"

	"whrecon/internal/classify"
	"whrecon/internal/recon"
	"whrecon/internal/trail"
)

// classifiedEvent is an event on its way from one stage to the next.
type classifiedEvent struct {
	event  *recon.Event
	result classify.Result
	// placeholder marks an ID that is no event, and has no result.
	placeholder bool
}

const (
	// stageRows are passed on at a time: enough to make that cheap, and few enough to stay in the CPU's cache.
	stageRows = 256
	// stageBatches lets the first stage go on while the second writes to disk.
	stageBatches = 16
)

var errStageStopped = errors.New("the next stage has stopped")

// stageOutput carries events to the second stage. The batches go round, so that a result needs no memory of its own.
type stageOutput struct {
	full, empty chan []classifiedEvent
	stopped     chan struct{}
	batch       []classifiedEvent
	rows        int
}

// add takes an event, and returns it to be classified before pass is called.
func (o *stageOutput) add(event *recon.Event) *classifiedEvent {
	o.batch, o.rows = append(o.batch, classifiedEvent{event: event}), o.rows+len(event.Rows.Sender)+len(event.Rows.Receiver)
	return &o.batch[len(o.batch)-1]
}

// pass hands the batch on, if it is full.
func (o *stageOutput) pass() error {
	if o.rows < stageRows {
		return nil
	}
	o.full <- o.batch
	select {
	case o.batch = <-o.empty:
		o.rows = 0
		return nil
	case <-o.stopped:
		return errStageStopped
	}
}

// inTwoStages runs first on a goroutine of its own, and gives second its events in order, each valid only during
// the call. With many findings each stage keeps a core busy. Both have ended when it returns.
func inTwoStages(first func(*stageOutput) error, second func(*classifiedEvent) error) error {
	out := &stageOutput{full: make(chan []classifiedEvent, stageBatches), empty: make(chan []classifiedEvent, stageBatches), stopped: make(chan struct{})}
	for range stageBatches - 1 {
		out.empty <- nil
	}
	var firstErr error
	var running sync.WaitGroup
	running.Go(func() {
		defer close(out.full)
		firstErr = trail.Recovered(func() error { return first(out) })
		if firstErr == nil {
			out.full <- out.batch
		}
	})
	defer running.Wait()
	defer close(out.stopped)
	for batch := range out.full {
		for i := range batch {
			if err := second(&batch[i]); err != nil {
				return err
			}
		}
		clear(batch)
		out.empty <- batch[:0]
	}
	return firstErr
}
