package source

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/timeset"
)

// rememberedNames bounds the values that are kept for the next look, as before each step of a resend.
const rememberedNames = 200_000

// valueNames finds the values behind a query's hashes, so that another database can be asked for them.
type valueNames struct {
	conns *exec.Conns

	mu    sync.Mutex
	known map[hashed]string
	// read has the times that were needed whole. Most hashes come from rows of those.
	read timeset.Set
}

type hashed struct {
	name planner.HashName
	hash uint64
}

// resolve gives each of a need's matches its texts. If a hash has no row behind it, as one from a digest, any row may match.
func (n *valueNames) resolve(ctx context.Context, need planner.Need) (planner.Need, error) {
	if need.Matches == nil && need.Portion == planner.AllRows {
		n.mu.Lock()
		n.read = n.read.Union(need.Times)
		n.mu.Unlock()
	}
	need.Matches = slices.Clone(need.Matches)
	for i, m := range need.Matches {
		if m.Role == "" {
			continue
		}
		texts, complete, err := n.name(ctx, need, m)
		if err != nil {
			return need, err
		}
		need.Matches[i].Texts = slices.Concat(m.Texts, texts)
		if !complete {
			need.Matches[i].Role = ""
		}
	}
	return need, nil
}

// name looks in the cheapest places first.
func (n *valueNames) name(ctx context.Context, need planner.Need, m planner.Match) (texts []string, complete bool, err error) {
	var unnamed []uint64
	n.mu.Lock()
	read := n.read
	for _, hash := range slices.Compact(slices.Sorted(slices.Values(m.Hashes))) {
		if text, known := n.known[hashed{m.Hash, hash}]; known {
			texts = append(texts, text)
		} else {
			unnamed = append(unnamed, hash)
		}
	}
	n.mu.Unlock()

	type place struct {
		side       recon.Side
		times      timeset.Set
		unfiltered bool
	}
	other := need.Side.Other()
	for _, at := range []place{{need.Side, need.Times, true}, {other, read, false}, {other, need.Times, true}, {other, need.Times, false}} {
		query, readable := m.Names(at.side, at.times, unnamed, at.unfiltered)
		if len(unnamed) == 0 || len(at.times) == 0 || !readable {
			continue
		}
		found, err := exec.Map(ctx, *n.conns, query)
		// A where may be there to keep rows from an expression that fails on them.
		if err != nil && (!at.unfiltered || !errors.Is(err, exec.ErrBadRow)) {
			return nil, false, err
		}
		texts = slices.AppendSeq(texts, maps.Values(found))
		unnamed = slices.DeleteFunc(slices.Clone(unnamed), func(hash uint64) bool { _, named := found[hash]; return named })
		n.remember(m.Hash, found)
	}
	return texts, len(unnamed) == 0, nil
}

func (n *valueNames) remember(name planner.HashName, found map[uint64]string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for hash, text := range found {
		if len(n.known) < rememberedNames {
			n.known[hashed{name, hash}] = text
		}
	}
}
