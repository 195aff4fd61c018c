package history

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"whrecon/internal/recon"
)

// valuesAtOnce hides the store's delay, and bounds the states that are in memory.
const valuesAtOnce = 8

// Split is what a pair's own state knows of its values. Each has a history of its own.
type Split struct {
	By recon.Role `json:"by"`
	// From is the first hour that is judged value by value. Earlier ones are the pair's.
	From time.Time `json:"from"`
	// Values are sorted, and spelled as JSON can hold them.
	Values []string `json:"values"`
	// Incidents has the hours of the values' incidents that count in the exit code, in order and apart.
	Incidents []recon.Window `json:"incidents,omitempty"`
}

// Values lists those that are watched. It is empty unless the pair is split.
func (h *History) Values() []string {
	if h.State.Split == nil {
		return nil
	}
	return h.State.Split.Values
}

var notPlain = regexp.MustCompile(`[^a-z0-9]+`)

// valueFolder is safe on any file system. The hash tells apart values that differ only in case or marks.
func valueFolder(value string) string {
	const longest = 40
	plain := strings.Trim(notPlain.ReplaceAllString(strings.ToLower(value), "-"), "-")
	sum := sha256.Sum256([]byte(value))
	return fmt.Sprintf("%s_%x", plain[:min(len(plain), longest)], sum[:6])
}

// Key tells the history from all others in the store, in plain ASCII.
func (h *History) Key() string {
	if h.Value == nil {
		return h.pair
	}
	return h.pair + "/" + valueFolder(*h.Value)
}

// OpenValue reads the latest state of one of the pair's values, which is empty for a new one.
func (h *History) OpenValue(ctx context.Context, value string) (*History, error) {
	own := &History{store: h.store, pair: h.pair, Value: &value, prefix: h.prefix + "values/" + valueFolder(value) + "/", Writer: h.Writer}
	return own, own.Reload(ctx)
}

// EachValue opens some values' histories, several at once. It visits them all, whatever becomes of the others,
// and returns the first failure. Only one visit at a time is in a call of locked.
func (h *History) EachValue(ctx context.Context, values []string, visit func(own *History, locked func(func())) error) error {
	var group errgroup.Group
	var mu sync.Mutex
	locked := func(work func()) {
		mu.Lock()
		defer mu.Unlock()
		work()
	}
	group.SetLimit(valuesAtOnce)
	for _, value := range values {
		group.Go(func() error {
			own, err := h.OpenValue(ctx, value)
			if err == nil {
				err = visit(own, locked)
			}
			if err != nil {
				return fmt.Errorf("%q: %w", value, err)
			}
			return nil
		})
	}
	return group.Wait()
}
