package summary

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"whrecon/internal/monitor/notify"
	"whrecon/internal/store"
)

const (
	// folder cannot be a pair's, since no name begins with an underscore.
	folder     = "_summaries/"
	doneSuffix = ".done"
	claimInfix = ".claim-"

	// slack is how long storing a claim, or the outcome, may take.
	slack = 10 * time.Second
	// lease is when another run's claim is taken for that of a dead one.
	lease = slack + notify.MaxSend + 5*time.Second
	poll  = 300 * time.Millisecond
)

// record is what the store knows of one target's summary of one date.
//
// A run creates DATE.claim-N before it sends, so that two do not both send, and DATE.done
// only afterwards, so that one which dies in between does not lose the summary.
type record struct {
	store        *store.Store
	folder, date string
	clock        func() time.Time
}

// due reports whether the summary is still to be sent. A new target waits for its time, and is not owed yesterday's.
func (r record) due(ctx context.Context, today bool) (bool, error) {
	names, err := r.store.List(ctx, r.folder)
	if err == nil && len(names) == 0 && !today {
		return false, r.finish(ctx)
	}
	return !r.done(names), err
}

// done also holds after a later date's summary, as when a scheduler repeats an earlier run.
func (r record) done(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.HasSuffix(name, doneSuffix) && name >= r.folder+r.date })
}

// once calls send unless another run does.
func (r record) once(ctx context.Context, send func() error) error {
	claim, claimedAt, err := r.claim(ctx)
	if err != nil || claim == "" {
		return err
	}
	// Another run may have finished, and cleared its claim away, just before this one was made.
	names, err := r.store.List(ctx, r.folder)
	switch {
	case err != nil, r.done(names):
	case r.clock().Sub(claimedAt) > slack:
		err = errors.New("the store is too slow to reserve it for this run")
	default:
		err = send()
	}
	// An interrupt must not leave a summary that was sent as due.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), slack)
	defer cancel()
	if err == nil {
		return r.finish(ctx)
	}
	// An empty claim holds nothing. It keeps its number taken, and says that the summary is owed.
	return errors.Join(err, r.store.Put(ctx, claim, bytes.NewReader(nil)))
}

// claim waits while another run holds the summary, which is at most one lease. It has no name if that run sends it.
func (r record) claim(ctx context.Context) (name string, at time.Time, err error) {
	firstSeen := map[int]time.Time{}
	for {
		names, err := r.store.List(ctx, r.folder)
		if err != nil || r.done(names) {
			return "", at, err
		}
		last, held, err := r.holder(ctx, names, firstSeen)
		if err != nil {
			return "", at, err
		}
		if !held {
			name, at = r.claimName(last+1), r.clock()
			if err := r.store.Create(ctx, name, []byte(at.UTC().Format(time.RFC3339Nano)+" "+rand.Text()+"\n")); !errors.Is(err, store.ErrExists) {
				return name, at, err
			}
		}
		select {
		case <-ctx.Done():
			return "", at, ctx.Err()
		case <-time.After(poll):
		}
	}
}

func (r record) claimName(number int) string { return fmt.Sprint(r.folder, r.date, claimInfix, number) }

// holder finds the last claim, and says whether its run may still be sending.
func (r record) holder(ctx context.Context, names []string, firstSeen map[int]time.Time) (last int, held bool, err error) {
	for _, name := range names {
		if number, err := strconv.Atoi(strings.TrimPrefix(name, r.folder+r.date+claimInfix)); err == nil {
			last = max(last, number)
		}
	}
	text, err := r.store.Read(ctx, r.claimName(last))
	if errors.Is(err, store.ErrNotFound) {
		return last, false, nil
	}
	stamp, _, _ := strings.Cut(string(text), " ")
	claimedAt, _ := time.Parse(time.RFC3339Nano, stamp) // an empty claim is as old as can be
	now := r.clock()
	if firstSeen[last].IsZero() {
		firstSeen[last] = now
	}
	// The holder's clock may be ahead of this one.
	return last, max(now.Sub(claimedAt), now.Sub(firstSeen[last])) < lease, err
}

// finish marks the date as done, and clears away its claims and all that is older.
func (r record) finish(ctx context.Context) error {
	mark := r.folder + r.date + doneSuffix
	if err := r.store.Put(ctx, mark, bytes.NewReader(nil)); err != nil {
		return err
	}
	// What cannot be cleared now does no harm, and goes the next day.
	names, _ := r.store.List(ctx, r.folder)
	for _, name := range names {
		if name < mark {
			_ = r.store.Delete(ctx, name)
		}
	}
	return nil
}
