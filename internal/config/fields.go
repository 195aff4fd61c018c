package config

import (
	"fmt"
	"slices"
	"strings"

	"whrecon/internal/suggest"
)

// field reads one key of a mapping into T. A new section is a file with a
// table of these, and a line in its parent's table.
type field[T any] struct {
	key  string
	read func(value, *T) error
}

type fields[T any] []field[T]

// read fills target from a mapping. A key that is absent or null keeps what target holds.
func (fs fields[T]) read(v value, target *T) error {
	entries, err := v.entries()
	if err != nil {
		return err
	}
	return fs.readEntries(entries, target)
}

func (fs fields[T]) readEntries(entries []entry, target *T) error {
	for _, entry := range entries {
		f, err := fs.find(entry)
		if err == nil && !entry.isNull() {
			err = f.read(entry.value, target)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (fs fields[T]) find(e entry) (field[T], error) {
	keys := make([]string, len(fs))
	for i, f := range fs {
		if f.key == e.key {
			return f, nil
		}
		keys[i] = f.key
	}
	if parent, _, dotted := strings.Cut(e.key, "."); dotted && slices.Contains(keys, parent) {
		return field[T]{}, e.errorf(`a key cannot hold a dot; write "%s:" and indent the rest on the next line`, parent)
	}
	return field[T]{}, e.errorf("unknown key; %s", choices(e.key, "keys here", keys))
}

// findEntry returns the first entry under a key that is not null.
func findEntry(entries []entry, key string) (entry, bool) {
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.key == key && !e.isNull() }); i >= 0 {
		return entries[i], true
	}
	return entry{}, false
}

// scalar makes the field for a key with one value, which parse reads into the place that at names.
func scalar[T, V any](key string, parse func(string) (V, error), at func(*T) *V) field[T] {
	return field[T]{key, func(v value, target *T) (err error) {
		*at(target), err = parsed(v, parse)
		return err
	}}
}

// parsed reads a scalar, and puts its key before parse's error.
func parsed[V any](v value, parse func(string) (V, error)) (result V, err error) {
	text, err := v.text()
	if err != nil {
		return result, err
	}
	if result, err = parse(text); err != nil {
		return result, v.errorf("%w", err)
	}
	return result, nil
}

// choices is the way out of an unknown word: the nearest known one, or else all of them.
func choices(word, plural string, known []string) string {
	if closest, ok := suggest.Closest(word, known); ok {
		return fmt.Sprintf("did you mean %q?", closest)
	}
	return fmt.Sprintf("the %s are %s", plural, strings.Join(known, ", "))
}
