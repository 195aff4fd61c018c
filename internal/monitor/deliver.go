package monitor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"whrecon/internal/monitor/history"
	"whrecon/internal/monitor/notify"
)

const (
	// claimSlack is how long storing a claim may take.
	claimSlack = 10 * time.Second
	// lease is when another run's claim is taken for that of a dead one.
	lease = claimSlack + notify.MaxSend + 5*time.Second
	// poll is how often a run looks whether another has finished sending.
	poll = 300 * time.Millisecond
	// maxRefusals tells a message that a target refuses from a target that is down.
	maxRefusals = 2
	// maxFailures in a row keep a target that is down from being tried for each of a pair's values.
	maxFailures = 5
)

var (
	errDelivered  = errors.New("another run has delivered it")
	errTargetDown = errors.New("the target has not taken the messages before it")
	errClaimed    = errors.New("another run is sending it")
)

// deliver empties the outbox. A message is claimed before it is sent, so that
// two runs do not both send it, and leaves the outbox only afterwards, so that
// a run that dies in between does not lose it.
func (j *Job) deliver(ctx context.Context) error {
	var failures []error
	for _, notifier := range j.Notifiers {
		// An incident's later message must not overtake one that failed.
		var stuck []string
		for _, d := range slices.Clone(j.History.State.Outbox) {
			if d.Target != notifier.Name() || slices.Contains(stuck, d.Message.Incident) || len(stuck) == maxRefusals {
				continue
			}
			err := errTargetDown
			if j.failures[notifier] < maxFailures {
				err = j.send(ctx, notifier, d)
			}
			if j.failures[notifier]++; err == nil {
				j.failures[notifier] = 0
			} else {
				stuck = append(stuck, d.Message.Incident)
				failures = append(failures, fmt.Errorf("the message on incident %s was not delivered, and the next run will try again: %w", d.Message.Incident, err))
			}
		}
	}
	return errors.Join(append(failures, j.dropOrphans(ctx))...)
}

func (j *Job) send(ctx context.Context, notifier *notify.Notifier, d history.Delivery) error {
	if err := j.claim(ctx, d); err != nil {
		return ignore(err, errDelivered)
	}
	failure := notifier.Send(ctx, d.Message)
	// An interrupt must not leave a message that was sent in the outbox.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), claimSlack)
	defer cancel()
	err := j.History.Update(ctx, func(s *history.State) error {
		switch i := find(s, d); {
		case i < 0:
		case failure == nil:
			s.Outbox = slices.Delete(s.Outbox, i, i+1)
		case s.Outbox[i].ClaimedBy == j.History.Writer:
			s.Outbox[i].ClaimedBy, s.Outbox[i].ClaimedAt = "", time.Time{}
		}
		return nil
	})
	if failure == nil {
		j.Log.Info("delivered", "incident", d.Message.Incident, "event", d.Message.Event, "target", d.Target)
	}
	return errors.Join(failure, err)
}

// claim waits while another run holds the message, which is at most one lease.
func (j *Job) claim(ctx context.Context, d history.Delivery) error {
	var holder history.Delivery
	var heldSince time.Time
	for {
		var claimedAt time.Time
		err := j.History.Update(ctx, func(s *history.State) error {
			i := find(s, d)
			if i < 0 {
				return errDelivered
			}
			claimedAt = j.Clock()
			if held := s.Outbox[i]; held.ClaimedBy != "" && held.ClaimedBy != j.History.Writer {
				if held.ClaimedBy != holder.ClaimedBy || !held.ClaimedAt.Equal(holder.ClaimedAt) {
					holder, heldSince = held, claimedAt
				}
				// The holder's clock may be ahead of this one.
				if max(claimedAt.Sub(held.ClaimedAt), claimedAt.Sub(heldSince)) < lease {
					return errClaimed
				}
			}
			s.Outbox[i].ClaimedBy, s.Outbox[i].ClaimedAt = j.History.Writer, claimedAt.UTC()
			return nil
		})
		switch {
		case err == nil && j.Clock().Sub(claimedAt) > claimSlack:
			return errors.New("the store is too slow to reserve the message for this run")
		case !errors.Is(err, errClaimed):
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(poll):
		}
		if err := j.History.Reload(ctx); err != nil {
			return err
		}
	}
}

func find(s *history.State, d history.Delivery) int {
	return slices.IndexFunc(s.Outbox, func(o history.Delivery) bool { return o.Target == d.Target && o.Message.ID == d.Message.ID })
}

// dropOrphans gives up the messages of targets that have left the config.
func (j *Job) dropOrphans(ctx context.Context) error {
	orphan := func(d history.Delivery) bool {
		return !slices.ContainsFunc(j.Notifiers, func(n *notify.Notifier) bool { return n.Name() == d.Target })
	}
	i := slices.IndexFunc(j.History.State.Outbox, orphan)
	if i < 0 {
		return nil
	}
	j.Log.Warn("dropping the messages for a target that is no longer in the config", "target", j.History.State.Outbox[i].Target)
	return j.History.Update(ctx, func(s *history.State) error {
		s.Outbox = slices.DeleteFunc(s.Outbox, orphan)
		return nil
	})
}
