package history

import (
	"bytes"
	"context"
	"time"
)

const cacheFolder = "cache/"

func cacheName(day time.Time) string { return cacheFolder + day.UTC().Format("20060102T1504") }

// ReadCache returns what a run has cached for the day that starts at a time, or nil.
func (h *History) ReadCache(ctx context.Context, day time.Time) ([]byte, error) {
	content, err := h.read(ctx, cacheName(day))
	return content, ignoreAbsent(err)
}

// WriteCache replaces a day's cache. The last writer wins, so a reader must hold it against the state.
func (h *History) WriteCache(ctx context.Context, day time.Time, content []byte) error {
	return h.store.Put(ctx, h.prefix+cacheName(day), bytes.NewReader(content))
}

// PruneCache deletes that of the days which start before a time.
func (h *History) PruneCache(ctx context.Context, before time.Time) error {
	names, err := h.store.List(ctx, h.prefix+cacheFolder)
	for _, name := range names {
		if err == nil && name < h.prefix+cacheName(before) {
			err = h.store.Delete(ctx, name)
		}
	}
	return err
}
