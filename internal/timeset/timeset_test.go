package timeset

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func (s Set) has(second int64) bool {
	return slices.ContainsFunc(s, func(span Span) bool { return span.From <= second && second < span.To })
}

func TestOperationsAgreeWithEachSecond(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	draw := func() (spans Set) {
		ends := []int64{First, 1, 2, 3, 4, 5, 6, 7, 8, 9, Last}
		for range random.IntN(5) {
			spans = append(spans, Span{ends[random.IntN(len(ends))], ends[random.IntN(len(ends))]})
		}
		return spans
	}
	for range 2000 {
		rawA, rawB := draw(), draw()
		a, b := Of(rawA...), Of(rawB...)
		for _, second := range []int64{First, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10} {
			inA, inB := rawA.has(second), rawB.has(second)
			if a.Union(b).has(second) != (inA || inB) || a.Minus(b).has(second) != (inA && !inB) || a.Intersect(b).has(second) != (inA && inB) {
				t.Fatalf("%v and %v, at %d", a, b, second)
			}
			if coarse := a.Coarsen(1); len(coarse) > 1 || inA && !coarse.has(second) {
				t.Fatalf("%v became %v", a, coarse)
			}
		}
	}
}
