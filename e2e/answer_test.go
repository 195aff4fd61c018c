package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// answer is everything that the oracle and the product must agree on.
type answer struct {
	Verdict          string
	Totals           sides[totals]
	EventMoney       *sides[money] // nil where the product does not know it
	Findings         findings
	InFlight, Unseen int
	Impact           money // by "currency kind"
	LedgerRows       map[string]int
	LedgerMoney      money // by "side class currency"
	Incident         period
	FirstSegments    []cell // the oracle lists all that tie
	Missing          []missingLine
	Rekeyed          []string
	Extra            []extraLine
	Duplicates       []duplicateLine
	Mismatches       []mismatchLine
	Changed          []changedLine
}

func newAnswer() answer {
	return answer{Impact: money{}, LedgerRows: map[string]int{}, LedgerMoney: money{}}
}

func (r *result) answer() answer {
	r.t.Helper()
	rep, a := r.report(), newAnswer()
	a.Verdict, a.Findings, a.InFlight, a.Unseen, a.Incident = rep.Verdict, rep.Findings, rep.InFlight, rep.Unseen, rep.Incident
	a.Totals = sides[totals]{withEpochVersions(rep.Totals.Sender.totals), withEpochVersions(rep.Totals.Receiver.totals)}
	if events := rep.EventTotals; events.Sender.AmountMinor != nil {
		a.EventMoney = &sides[money]{*events.Sender.AmountMinor, *events.Receiver.AmountMinor}
	}
	if rep.FirstSegment != nil {
		a.FirstSegments = []cell{*rep.FirstSegment}
	}
	for currency, kinds := range rep.Impact {
		for kind, amount := range kinds {
			a.Impact[currency+" "+kind] = amount
		}
	}
	for _, line := range rep.Ledger.Lines {
		for side, left := range map[string]sum{"sender": line.Sender, "receiver": line.Receiver} {
			if left.Rows > 0 {
				a.LedgerRows[side+" "+line.Class] = left.Rows
			}
			for currency, amount := range left.AmountMinor {
				a.LedgerMoney[side+" "+line.Class+" "+currency] = amount
			}
		}
	}
	a.Missing = lines[missingLine](r, "missing.jsonl")
	a.Extra = lines[extraLine](r, "extra.jsonl")
	a.Duplicates = lines[duplicateLine](r, "duplicates.jsonl")
	a.Mismatches = lines[mismatchLine](r, "status_mismatch.jsonl")
	a.Changed = lines[changedLine](r, "changed.jsonl")
	for _, line := range lines[rekeyedLine](r, "rekeyed.jsonl") {
		a.Rekeyed = append(a.Rekeyed, line.ID)
	}
	a.Rekeyed = slices.Compact(a.Rekeyed)
	return a
}

func withEpochVersions(t totals) totals {
	counts := map[string]int{}
	for key, n := range t.ByStatusVersion {
		if at, err := time.Parse(time.RFC3339, key); err == nil {
			key = epoch(at)
		}
		counts[key] = n
	}
	t.ByStatusVersion = counts
	return t
}

// agree compares the product with the oracle. Only missing.jsonl promises an order.
func agree(t *testing.T, got, want answer) {
	t.Helper()
	if len(got.FirstSegments) == 1 && slices.Contains(want.FirstSegments, got.FirstSegments[0]) {
		want.FirstSegments = got.FirstSegments
	}
	if got.EventMoney == nil {
		want.EventMoney = nil
	}
	equal(t, "the answer", got, want, anyOrder[string](), anyOrder[extraLine](), anyOrder[duplicateLine](),
		anyOrder[mismatchLine](), anyOrder[changedLine]())
}

func anyOrder[T any]() cmp.Option {
	return cmpopts.SortSlices(func(a, b T) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
}

func equal[T any](t *testing.T, what string, got, want T, opts ...cmp.Option) {
	t.Helper()
	if diff := cmp.Diff(want, got, append(opts, cmpopts.EquateEmpty())...); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
