package ladder

import (
	"context"
	"fmt"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/trail"
)

const (
	// maxKeyBatchBytes bounds what travels at once. The driver holds several copies of it.
	maxKeyBatchBytes = 8 << 20
	// keyBatchShare of a query's memory may be keys from the other server, so that a retry with less carries less.
	keyBatchShare = 32
)

func (n narrowing) rowsOf(side recon.Side) uint64 {
	return n.sum(func(segment recon.Compared) uint64 { return segment.Checksums.Of(side).Rows })
}

// shippedSide picks the side whose keys cross: the smaller one, except that a
// file's stay on this machine.
func (j *joiner) shippedSide(n narrowing) recon.Side {
	side := recon.Receiver
	if n.rowsOf(recon.Sender) < n.rowsOf(recon.Receiver) {
		side = recon.Sender
	}
	if conns := j.Trail.Conns; conns.For(side).Local() && !conns.For(side.Other()).Local() && n.rowsOf(side) > 0 {
		return side.Other()
	}
	return side
}

// antiJoinCrossServer is rung 5 on some segments of sides that are on different servers.
func (j *joiner) antiJoinCrossServer(ctx context.Context, n narrowing) error {
	c := planner.RemoteJoin{Scope: n.scope(&j.View), From: j.shippedSide(n), Current: j.form.byState, Repeated: j.form.repeated}
	rows, room := n.rowsOf(c.From), min(maxKeyBatchBytes, j.Memory/keyBatchShare)/uint64(8*len(c.Columns()))
	slices := planner.Slices(n.rows()*j.form.rowBytes(), j.Memory)
	if byKeyBatch := planner.Slices(rows, room); len(byKeyBatch) > len(slices) {
		slices = byKeyBatch
	}
	for _, c.Scope.Slice = range slices {
		// Slices by hash are not quite equal.
		keyBatch, err := j.readKeyBatch(ctx, c, rows/uint64(len(slices))*21/20, 2*room)
		if err != nil {
			return err
		}
		*j.shipped.Of(c.From) += keyBatch.Rows()
		if err := j.joinKeyBatch(ctx, c, keyBatch); err != nil {
			return err
		}
	}
	return nil
}

// readKeyBatch reads what the shipped side sends to the other's server. More rows than most are an exec.ErrMemory.
func (j *joiner) readKeyBatch(ctx context.Context, c planner.RemoteJoin, expected, most uint64) (planner.KeyBatch, error) {
	keyBatch := make(planner.KeyBatch, len(c.Columns()))
	for i := range keyBatch {
		keyBatch[i] = make([]uint64, 0, expected)
	}
	var read trail.Outcome
	err := exec.Each(ctx, j.Trail.OnSuccess(&read), j.Plan.ReadKeyBatch(c), func(row []uint64) error {
		if read.Examined == most {
			return exec.OutOfMemory(fmt.Sprintf("the %s has far more rows than it had when they were counted; run again later", c.From))
		}
		read.Examined++
		for i, value := range row {
			keyBatch[i] = append(keyBatch[i], value)
		}
		return nil
	})
	return keyBatch, err
}

func (j *joiner) joinKeyBatch(ctx context.Context, c planner.RemoteJoin, keyBatch planner.KeyBatch) error {
	var found trail.Outcome
	var settled recon.Sides[planner.SettledEvents]
	err := exec.Each(ctx, j.Trail.OnSuccess(&found), j.Plan.RemoteAntiJoin(c, keyBatch), func(d planner.Difference) error {
		if d.EarlierAt == "" {
			return j.addCandidate(d, &found)
		}
		events := settled.Of(d.EarlierAt)
		events.Keys, events.Hours = append(events.Keys, d.Key), append(events.Hours, int32(d.Hour))
		return nil
	})
	if err != nil {
		return err
	}
	for _, side := range recon.BothSides {
		events := *settled.Of(side)
		if len(events.Keys) == 0 {
			continue
		}
		summed := trail.Outcome{Examined: uint64(len(events.Keys))}
		err := exec.Each(ctx, j.Trail.OnSuccess(&summed), j.Plan.Superseded(side, c.Scope, events), func(s planner.Superseded) error {
			j.superseded = append(j.superseded, s)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
