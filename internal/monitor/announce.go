package monitor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/history"
	"whrecon/internal/monitor/notify"
	"whrecon/internal/recon"
)

// maxWaiting bounds the state when a target stays broken: it then loses its
// oldest messages, since holding news back would silence the other targets.
const maxWaiting = 200

// expiredMutes is how long a mute is kept after its end, to tell an incident that outlasts it.
const expiredMutes = 72 * time.Hour

var errNoNews = errors.New("no news")

// announce queues each message that is due, in the same revision that marks it
// as told, so that it is queued once.
func (j *Job) announce(ctx context.Context) error {
	var queued []notify.Message
	err := j.History.Update(ctx, func(s *history.State) error {
		queued = nil
		s.Mutes = slices.DeleteFunc(s.Mutes, func(m alert.Mute) bool { return m.Until.Before(j.now().Add(-expiredMutes)) })
		settled := false
		for n := range s.Incidents {
			incident := &s.Incidents[n]
			settled = incident.Settle(s.Mutes, j.now()) || settled
			news, due := incident.Due(s.Hours, s.Mutes, j.now())
			// The last message must have the final cause, so it waits for its export.
			if !due || news == alert.Ended && j.needsExport(s, incident) {
				continue
			}
			message, err := j.compose(s, incident, news)
			if err != nil {
				return err
			}
			incident.Announce(s.Hours)
			queued = append(queued, message)
			for _, notifier := range j.Notifiers {
				s.Outbox = enqueue(s.Outbox, history.Delivery{Target: notifier.Name(), Message: message})
			}
		}
		if len(queued) == 0 && !settled {
			return errNoNews
		}
		return nil
	})
	if err != nil {
		return ignore(err, errNoNews)
	}
	for _, message := range queued {
		j.Log.Info("announced", "incident", message.Incident, "event", message.Event)
		j.Announced(message)
	}
	return nil
}

func enqueue(outbox []history.Delivery, next history.Delivery) []history.Delivery {
	var waiting []int
	for i, d := range outbox {
		if d.Target == next.Target {
			waiting = append(waiting, i)
		}
	}
	if len(waiting) >= maxWaiting {
		outbox = slices.Delete(outbox, waiting[0], waiting[0]+1)
	}
	return append(outbox, next)
}

func (j *Job) compose(s *history.State, incident *alert.Incident, news alert.News) (notify.Message, error) {
	record := s.Record(incident)
	data, err := recon.JSON(record)
	if err != nil {
		return notify.Message{}, fmt.Errorf("encoding incident %s: %w", incident.ID, err)
	}
	message := j.Formatter.Message(record, news)
	message.ID, message.Data = fmt.Sprintf("%s/%s/%s/%d", j.History.Key(), incident.ID, news, s.Revision+1), data
	return message, nil
}

func ignore(err, harmless error) error {
	if errors.Is(err, harmless) {
		return nil
	}
	return err
}
