package ladder

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"whrecon/internal/recon"
)

// matchKey is a key at one level.
type matchKey struct {
	level recon.MatchLevel
	key   uint64
}

// eachKey visits the levels that have a key.
func eachKey(keys recon.MatchKeys, visit func(matchKey)) {
	for level, key := range keys {
		if key != 0 {
			visit(matchKey{recon.MatchLevel(level), key})
		}
	}
}

// keyInHour takes 16 bytes, since a busy pair has millions.
type keyInHour struct {
	key uint64
	// minute is the hour's start, in minutes since 1970.
	minute uint32
	level  recon.MatchLevel
}

func (k keyInHour) hour() time.Time { return time.Unix(60*int64(k.minute), 0).UTC() }

func (k keyInHour) compare(to matchKey) int {
	return cmp.Or(cmp.Compare(k.level, to.level), cmp.Compare(k.key, to.key))
}

// ExaminedKeys gathers the keys of some hours' examined events. The zero value is empty.
type ExaminedKeys struct {
	keys   []keyInHour
	sorted bool
	texts  map[uint64]string
}

// Len counts the keys.
func (e *ExaminedKeys) Len() int { return len(e.keys) }

// Add enters an hour's events.
func (e *ExaminedKeys) Add(result *HourResult) {
	if e.texts == nil {
		e.texts = map[uint64]string{}
	}
	e.sorted = false
	for _, event := range result.Examined {
		maps.Copy(e.texts, event.Texts)
		for _, keys := range event.Match {
			eachKey(keys, func(k matchKey) { e.keys = append(e.keys, keyInHour{k.key, uint32(result.Hour.Unix() / 60), k.level}) })
		}
	}
}

// all lists each key once for each of its hours, by level and key.
func (e *ExaminedKeys) all() []keyInHour {
	if !e.sorted {
		slices.SortFunc(e.keys, func(a, b keyInHour) int {
			return cmp.Or(a.compare(matchKey{b.level, b.key}), cmp.Compare(a.minute, b.minute))
		})
		e.keys, e.sorted = slices.Compact(e.keys), true
	}
	return e.keys
}

// hoursOf lists the hours whose events have a key.
func (e *ExaminedKeys) hoursOf(key matchKey) []keyInHour {
	first, _ := slices.BinarySearchFunc(e.all(), key, keyInHour.compare)
	end := first
	for end < len(e.keys) && e.keys[end].compare(key) == 0 {
		end++
	}
	return e.keys[first:end]
}

// Shares reports whether one of an hour's events has a key of those entered.
func (e *ExaminedKeys) Shares(result *HourResult) (shares bool) {
	for _, event := range result.Examined {
		for _, keys := range event.Match {
			eachKey(keys, func(key matchKey) { shares = shares || len(e.hoursOf(key)) > 0 })
		}
	}
	return shares
}
