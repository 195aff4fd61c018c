package history

import (
	"context"
	"errors"

	"whrecon/internal/recon"
	"whrecon/internal/store"
)

func (h *History) read(ctx context.Context, name string) ([]byte, error) {
	return h.store.Read(ctx, h.prefix+name)
}

func ignoreAbsent(err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// decode reads one of the store's JSON objects, unless it is of another format.
func decode[T any](location string, text []byte, format int, into *T) error {
	err := recon.DecodeStored(text, format, into)
	switch {
	case errors.As(err, new(recon.FormatError)):
		return recon.Usagef("%s: %w; upgrade whrecon", location, err)
	case err != nil:
		return recon.Usagef("%s is damaged: %w; restore it, or move it away to go on without it", location, err)
	}
	return nil
}

func load[T any](ctx context.Context, h *History, name string, into *T) error {
	text, err := h.read(ctx, name)
	if err != nil {
		return err
	}
	return decode(h.Location(name), text, Format, into)
}
