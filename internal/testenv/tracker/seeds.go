package tracker

import (
	"fmt"
	"slices"
)

// Seeds lists a range, with both of its ends.
func Seeds(first, last uint64) (seeds []uint64) {
	for seed := first; seed <= last; seed++ {
		seeds = append(seeds, seed)
	}
	return seeds
}

// QuickSeeds are 25 that have every shape and fault between them, which the first 25 do not.
func QuickSeeds() (seeds []uint64) {
	seen := map[string]bool{}
	var others []uint64
	for _, seed := range Seeds(1, 300) {
		before := len(seen)
		for _, trait := range traits(New(seed)) {
			seen[trait] = true
		}
		if len(seen) > before {
			seeds = append(seeds, seed)
		} else {
			others = append(others, seed)
		}
	}
	return append(seeds, others[:max(0, 25-len(seeds))]...)
}

// traits names each thing that a world has, once.
func traits(w *World) []string {
	s := w.Shape
	all := []string{
		string(s.Dating), string(s.Versions), string(s.IDs), string(s.Clicks), string(s.Payloads), string(s.Sharing),
		fmt.Sprint("redated ", s.Redated), fmt.Sprint("custom roles ", s.Custom, ", tolerance ", s.Tolerance > 0),
	}
	for side, t := range map[string]Table{"sender ": s.Sender, "receiver ": s.Receiver} {
		all = append(all, named(side, string(t.Keeps), string(t.Engine), string(t.Front), string(t.Key), string(t.TTL),
			fmt.Sprint("merged ", t.Merged), fmt.Sprint("daily ", t.Daily))...)
	}
	faults := 0
	for _, e := range w.Events {
		faults += len(e.Faults)
		if inDay(e.happened()) {
			all = append(all, eventTraits(w, e)...)
		}
	}
	all = append(all, fmt.Sprint(min(faults, 2), " faults"))
	slices.Sort(all)
	return slices.Compact(all)
}

func eventTraits(w *World, e *Event) []string {
	all := named("", e.Faults...)
	if len(e.Faults) == 2 {
		all = append(all, "an event with two faults")
	}
	if e.has(Deleted) {
		all = append(all, "receiver deleted by "+string(w.Shape.Receiver.Deletes))
	}
	for _, r := range where(w.accepted, func(Row) bool { return e.has(Lost) }) {
		if r.Click == e.Click && e.Click != macroClick {
			all = append(all, "a second purchase lost")
		}
		if r.ID == e.ID {
			all = append(all, "a shared ID lost")
		}
	}
	return all
}

func named[T ~string](prefix string, values ...T) (names []string) {
	for _, v := range values {
		names = append(names, prefix+string(v))
	}
	return names
}
