// Package history keeps what the scheduled job knows of one pair, in a store.
//
// The state is a chain of numbered revisions. Only one writer can create the
// next, which is all the locking there is, so a killed run leaves nothing held.
// The files for people and for ClickHouse are written from the state.
package history

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"whrecon/internal/recon"
	"whrecon/internal/store"
)

const (
	stateFolder = "state/"
	// keptRevisions is how far a writer can fall behind and still find its number taken.
	keptRevisions = 8
	// maxRaces is far more than any number of runs that a scheduler starts at once.
	maxRaces = 100
)

var revisionName = regexp.MustCompile(`/(\d{12})\.json$`)

// History is one pair's part of a store. It is not safe for concurrent use.
type History struct {
	store  *store.Store
	pair   string
	prefix string
	// Value is nil unless this is the history of one value of a split pair.
	Value *string
	// Writer names this process in the state.
	Writer string
	// State is the latest revision that was read or written. Change it only through Update.
	State *State
	// text is State as stored, from which each Update takes a copy of its own.
	text []byte
}

// Open reads a pair's latest state, which is empty before its first run.
func Open(ctx context.Context, place *store.Store, pair string) (*History, error) {
	h := &History{store: place, pair: pair, prefix: recon.PairFolder(pair), Writer: strings.ToLower(rand.Text()[:10])}
	return h, h.Reload(ctx)
}

// Location is the path or URL of a name in the pair's part of the store.
func (h *History) Location(name string) string { return h.store.Location(h.prefix + name) }

func stateName(revision uint64) string { return fmt.Sprintf("%s%012d.json", stateFolder, revision) }

// revisions lists those in the store, oldest first.
func (h *History) revisions(ctx context.Context) ([]uint64, error) {
	names, err := h.store.List(ctx, h.prefix+stateFolder)
	var numbers []uint64
	for _, name := range names {
		if m := revisionName.FindStringSubmatch(name); m != nil {
			number, _ := strconv.ParseUint(m[1], 10, 64) // twelve digits always fit
			numbers = append(numbers, number)
		}
	}
	return numbers, err
}

// Reload catches up with other writers.
func (h *History) Reload(ctx context.Context) error {
	for range maxRaces {
		numbers, err := h.revisions(ctx)
		if err != nil {
			return err
		}
		name, text := stateFolder, fmt.Appendf(nil, `{"format": %d, "exports": {}, "published": {}}`, StateFormat)
		if len(numbers) > 0 {
			name = stateName(slices.Max(numbers))
			text, err = h.read(ctx, name)
		}
		switch {
		case errors.Is(err, store.ErrNotFound):
			continue
		case err != nil:
			return err
		}
		if text, err = migrate(h.Location(name), text); err != nil {
			return err
		}
		state := &State{Pair: h.pair, Value: h.Value}
		if err := decode(h.Location(name), text, StateFormat, state); err != nil {
			return err
		}
		h.State, h.text = state, text
		return nil
	}
	return h.contended()
}

func (h *History) contended() error {
	return fmt.Errorf("%s keeps changing under this run; start fewer runs at once", h.Location(stateFolder))
}

// Update stores a changed state. When another writer was first, change is
// called again, on that writer's state. An error from it stores nothing.
func (h *History) Update(ctx context.Context, change func(*State) error) error {
	for range maxRaces {
		next := &State{Pair: h.pair, Value: h.Value}
		if err := decode(h.Location(stateFolder), h.text, StateFormat, next); err != nil {
			return err
		}
		if err := change(next); err != nil {
			return err
		}
		next.Pair, next.Value, next.Writer, next.Revision = h.pair, h.Value, h.Writer, next.Revision+1
		text, err := recon.JSON(next)
		if err != nil {
			return fmt.Errorf("encoding the state: %w", err)
		}
		won, err := h.commit(ctx, next.Revision, text)
		if err != nil {
			return err
		}
		if won {
			h.State, h.text = next, text
			return nil
		}
		if err := h.Reload(ctx); err != nil {
			return err
		}
	}
	return h.contended()
}

func (h *History) commit(ctx context.Context, revision uint64, text []byte) (won bool, err error) {
	err = h.store.Create(ctx, h.prefix+stateName(revision), text)
	if errors.Is(err, store.ErrExists) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	numbers, err := h.revisions(ctx)
	if err != nil {
		return false, err
	}
	newest := slices.Max(append(numbers, revision))
	for _, number := range numbers {
		if number+keptRevisions <= newest {
			if err := h.store.Delete(ctx, h.prefix+stateName(number)); err != nil {
				return false, err
			}
		}
	}
	// That far behind, the number may have been free only because it was cleared away.
	return revision+keptRevisions > newest, nil
}
