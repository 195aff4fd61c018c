package changes

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"math"
	"slices"
	"strconv"
	"strings"

	"whrecon/internal/planner"
)

// maxParts bounds the Marker. The hours of the parts beyond it are Unknown.
const maxParts = 400

// span is the first and last of some hours, by their starts in seconds since 1970. The zero value has none.
type span struct {
	First int64 `json:"first,omitempty"`
	Last  int64 `json:"last,omitempty"`
}

var allHours = span{math.MinInt64, math.MaxInt64}

func (s span) empty() bool { return s == span{} }

func (s span) union(other span) span {
	if s.empty() || other.empty() {
		return cmp.Or(s, other)
	}
	return span{min(s.First, other.First), max(s.Last, other.Last)}
}

// part is a part of the table, with the span of the rows that were counted in it.
type part struct {
	Name string `json:"name"`
	// Rows is 0 for a part that was made after the others were listed.
	Rows uint64 `json:"rows,omitempty"`
	Hash string `json:"hash,omitempty"`
	Due  int64  `json:"due,omitempty"`
	// Patches is a hash of the names of its partition's patch parts, which hold lightweight updates.
	Patches uint32 `json:"patches,omitempty"`
	span
}

// blocks is what a part's name says: partition_first_last_level, and then the last mutation if there was one.
// Inserts and mutations take their numbers from one counter.
type blocks struct {
	partition                    string
	first, last, level, mutation int64
}

// blocks gives a name that it cannot read a partition of its own, so that no merge is assumed.
func (p part) blocks() blocks {
	fields := strings.Split(p.Name, "_")
	if len(fields) != 4 && len(fields) != 5 {
		return blocks{partition: p.Name}
	}
	var numbers [4]int64
	for i, field := range fields[1:] {
		var err error
		if numbers[i], err = strconv.ParseInt(field, 10, 64); err != nil {
			return blocks{partition: p.Name}
		}
	}
	return blocks{fields[0], numbers[0], numbers[1], numbers[2], numbers[3]}
}

func (b blocks) covers(other blocks) bool {
	return b.partition == other.partition && b.first <= other.first && other.last <= b.last
}

// partsOf leaves out empty parts, and notes patch parts in the parts that they may change.
func partsOf(listed []planner.ActivePart) (parts []part) {
	patches := map[string]uint32{}
	for _, l := range listed {
		p := part{Name: l.Name, Rows: l.Rows, Hash: l.Hash, Due: l.Due}
		// A patch's partition is patch-HASH-PARTITION.
		if fields := strings.SplitN(p.blocks().partition, "-", 3); len(fields) == 3 && fields[0] == "patch" {
			h := fnv.New32a()
			_, _ = fmt.Fprint(h, p.Name) // a hash takes every write
			patches[fields[2]] += h.Sum32()
		} else if p.Rows > 0 {
			parts = append(parts, p)
		}
	}
	for i, p := range parts {
		parts[i].Patches = patches[p.blocks().partition]
	}
	return parts
}

// rules say what a merge can have done since the parts were last listed.
type rules struct {
	// replaces is set for an engine that makes one row of those with one key.
	replaces bool
	expiry   planner.Expiry
	now      int64
	// renumbered is set when the same block numbers may have been given out again.
	renumbered bool
	// shared is set when all partitions take their block numbers from one counter.
	shared bool
	// inserts has the rows of past inserts, by block number and partition.
	inserts map[int64]map[string]uint64
}

// addInsert ignores a part of several blocks. Of two parts of one block, the larger is the insert.
func (r rules) addInsert(name string, rows uint64) {
	b := part{Name: name}.blocks()
	if b.first != b.last || b.mutation != 0 {
		return
	}
	if r.inserts[b.first] == nil {
		r.inserts[b.first] = map[string]uint64{}
	}
	r.inserts[b.first][b.partition] = max(r.inserts[b.first][b.partition], rows)
}

// inserted sums the inserts that a part covers beside its sources, which are in order. It is known only if each block is.
func (r rules) inserted(merged blocks, sources []part) (rows uint64, known bool) {
	for block := merged.first; block <= merged.last; block++ {
		if len(sources) > 0 && sources[0].blocks().first == block {
			block, sources = sources[0].blocks().last, sources[1:]
			continue
		}
		own, isOwn := r.inserts[block][merged.partition]
		if !isOwn && (!r.shared || len(r.inserts[block]) == 0) {
			return 0, false
		}
		rows += own
	}
	return rows, len(sources) == 0
}

// same reports whether two parts have the same files. A mutation renames also the parts that it leaves alone.
func (r rules) same(old, now part) bool {
	if old.Patches != now.Patches {
		return false
	}
	if old.Hash != "" && now.Hash != "" {
		return old.Hash == now.Hash && old.blocks().covers(now.blocks())
	}
	return old.Name == now.Name && !r.renumbered && (old.Rows == 0 || old.Rows == now.Rows)
}

// keeps reports whether a part has every row of the older parts whose blocks it covers, unchanged.
func (r rules) keeps(merged part, sources []part) bool {
	m := merged.blocks()
	var rows uint64
	var last int64
	listed := true
	for _, old := range sources {
		b := old.blocks()
		expired := r.expiry == planner.ExpiresAnyTime || r.expiry == planner.ExpiresWhenDue && old.Due <= r.now
		// A part that was not listed can be the merged one itself.
		later := m.level > b.level || old.Rows == 0 && old.Name == merged.Name
		if r.renumbered || expired || !later || m.mutation > max(b.mutation, b.first) || old.Patches != merged.Patches {
			return false
		}
		rows, last, listed = rows+old.Rows, max(last, b.last), listed && old.Rows > 0
	}
	switch {
	case r.replaces:
		// An insert of unknown size can have replaced any number of rows, and left the count as it was.
		slices.SortFunc(sources, func(a, b part) int { return cmp.Compare(a.blocks().first, b.blocks().first) })
		inserted, known := r.inserted(m, sources)
		return listed && known && merged.Rows == rows+inserted
	case m.last > last:
		return merged.Rows > rows
	default:
		return merged.Rows >= rows
	}
}

// descent is how the present parts came from the earlier ones.
type descent struct {
	// lost are the earlier parts whose rows may have been changed or removed.
	lost []part
	// untouched names the present parts that were listed before.
	untouched []string
	// added is how many rows were inserted, if no part is lost.
	added uint64
}

// follow finds each earlier part among the present ones, and hands its span on to that.
func (r rules) follow(before, now []part) (d descent) {
	old := make([]blocks, len(before))
	for i, p := range before {
		old[i] = p.blocks()
	}
	kept := make([]bool, len(before))
	for i := range now {
		p, b := &now[i], now[i].blocks()
		var sources []part
		for k := range before {
			if b.covers(old[k]) {
				sources = append(sources, before[k])
			}
		}
		same := len(sources) == 1 && r.same(sources[0], *p)
		if same && sources[0].Rows > 0 {
			d.untouched = append(d.untouched, p.Name)
		}
		d.added += p.Rows
		if len(sources) == 0 || !same && !r.keeps(*p, sources) {
			continue
		}
		for k := range before {
			if b.covers(old[k]) {
				kept[k], p.span, d.added = true, p.union(before[k].span), d.added-before[k].Rows
			}
		}
	}
	for k, p := range before {
		if !kept[k] {
			d.lost = append(d.lost, p)
		}
	}
	return d
}

// bounded keeps the parts with the newest hours.
func bounded(parts []part) (kept, left []part) {
	slices.SortFunc(parts, func(a, b part) int { return cmp.Or(cmp.Compare(b.Last, a.Last), strings.Compare(a.Name, b.Name)) })
	n := min(len(parts), maxParts)
	return parts[:n], parts[n:]
}
