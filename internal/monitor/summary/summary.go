// Package summary sends the status, once a day, to the targets that ask for it.
package summary

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"whrecon/internal/config"
	"whrecon/internal/monitor/notify"
	"whrecon/internal/monitor/status"
	"whrecon/internal/output/overview"
	"whrecon/internal/recon"
	"whrecon/internal/store"
)

// targetsAtOnce keeps a few targets that are down from holding up the rest.
const targetsAtOnce = 8

// Sender is one run's part in sending summaries.
type Sender struct {
	Config *config.Config
	Store  *store.Store
	// Now may come from a flag. Clock is the real one, which runs share.
	Now   time.Time
	Clock func() time.Time
	Log   *slog.Logger
}

// Send sends the summaries that are due to the targets of some pairs. Each covers all of its target's pairs.
func (s Sender) Send(ctx context.Context, pairs []config.Pair) error {
	// A pair is read once however many targets it has, and not at all if none is due.
	readers := map[*config.Pair]func() *status.Pair{}
	for i := range s.Config.Pairs {
		pair := &s.Config.Pairs[i]
		readers[pair] = sync.OnceValue(func() *status.Pair {
			read, err := status.Reader{Store: s.Store}.Read(ctx, pair, s.Now)
			if err != nil {
				s.Log.Warn("the summary shows a state as not checked, since it cannot be read", "pair", pair.Name, "error", err.Error())
			}
			return read
		})
	}
	var group errgroup.Group
	group.SetLimit(targetsAtOnce)
	all := audiences(s.Config, pairs)
	failures := make([]error, len(all))
	for i, a := range all {
		group.Go(func() error {
			if err := s.sendTo(ctx, a, readers); err != nil {
				failures[i] = fmt.Errorf("the daily summary%s was not delivered, and the next run will try again: %w", a.about(), err)
			}
			return nil
		})
	}
	return errors.Join(group.Wait(), errors.Join(failures...))
}

func (s Sender) sendTo(ctx context.Context, a audience, readers map[*config.Pair]func() *status.Pair) error {
	date, today := a.latest(s.Now)
	record := record{store: s.Store, folder: folder + a.key() + "/", date: date, clock: s.Clock}
	if due, err := record.due(ctx, today); err != nil || !due {
		return err
	}
	notifier, err := notify.New(a.target)
	if err != nil {
		return err
	}
	var read []*status.Pair
	for _, pair := range a.pairs {
		read = append(read, readers[pair]())
	}
	report := status.NewReport(s.Now, read, a.shown)
	message := overview.Message(report)
	message.ID = "summary/" + a.key() + "/" + date
	if len(a.pairs) == 1 {
		message.Pair = a.pairs[0].Name
	}
	if message.Data, err = recon.JSON(report); err != nil {
		return fmt.Errorf("encoding it: %w", err)
	}
	return record.once(ctx, func() error {
		err := notifier.Send(ctx, message)
		if err == nil {
			s.Log.Info("delivered", "event", message.Event, "date", date, "target", a.target.Name)
		}
		return err
	})
}
