// Package timeset holds sets of whole seconds.
package timeset

import (
	"cmp"
	"math"
	"slices"

	"whrecon/internal/recon"
)

// The ends of time. A row that has no time counts as being at First.
const (
	First = math.MinInt64
	Last  = math.MaxInt64
)

// Span is the seconds since 1970 from From up to To, without To.
type Span struct{ From, To int64 }

// Set is spans in order, which neither overlap nor touch.
type Set []Span

// All is every second, and the rows that have none.
func All() Set { return Set{{First, Last}} }

// Of makes a set of any spans.
func Of(spans ...Span) (set Set) {
	for _, span := range slices.SortedFunc(slices.Values(spans), func(a, b Span) int { return cmp.Compare(a.From, b.From) }) {
		switch last := len(set) - 1; {
		case span.From >= span.To:
		case last >= 0 && span.From <= set[last].To:
			set[last].To = max(set[last].To, span.To)
		default:
			set = append(set, span)
		}
	}
	return set
}

// OfWindows drops fractions of a second, as queries do. A table stores no time
// as 1970, so a window that reaches that far has those rows too.
func OfWindows(windows ...recon.Window) Set {
	spans := make([]Span, len(windows))
	for i, w := range windows {
		spans[i] = Span{w.Start.Unix(), w.End.Unix()}
		if spans[i].From <= 0 {
			spans[i].From = First
		}
	}
	return Of(spans...)
}

// Union has the seconds of both sets.
func (s Set) Union(other Set) Set { return Of(slices.Concat(s, other)...) }

// Minus has the seconds that the other set lacks.
func (s Set) Minus(other Set) Set { return s.complement().Union(other).complement() }

// Intersect has the seconds that are in both sets.
func (s Set) Intersect(other Set) Set { return s.Minus(other.complement()) }

func (s Set) complement() Set {
	gaps := []Span{{First, Last}}
	for _, span := range s {
		gaps[len(gaps)-1].To = span.From
		gaps = append(gaps, Span{span.To, Last})
	}
	return Of(gaps...)
}

// Coarsen closes the smallest gaps until there are at most so many spans.
func (s Set) Coarsen(most int) Set {
	if len(s) <= most {
		return s
	}
	gaps := []Span(Set{{s[0].From, s[len(s)-1].To}}.Minus(s))
	// The difference of two seconds may overflow, but not as an unsigned number.
	slices.SortStableFunc(gaps, func(a, b Span) int { return cmp.Compare(uint64(a.To-a.From), uint64(b.To-b.From)) })
	return s.Union(gaps[:len(s)-most])
}
