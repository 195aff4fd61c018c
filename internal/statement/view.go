package statement

import (
	"context"
	"slices"
	"time"

	"whrecon/internal/report"
	"whrecon/internal/spool"
)

// view is what one workbook or page shows. Rows, columns and the result all follow from its partners
// alone, so that a partner's file tells nothing of another.
type view struct {
	statement *report.Statement
	zone      *time.Location
	sections  *spool.Sections
	// overview marks the workbook of all partners, which is not handed over.
	overview bool

	partners []*partner
	lines    []line
	// parts are those that some line has an entry for.
	parts []report.BridgePart
	shape
}

type line struct {
	report.StatementLine
	// number is what formulas match on, since SUMIFS ignores case and reads * and ? in a status as wildcards.
	number int
	tally  *tally
}

func (v view) of(partners ...*partner) *view {
	v.partners = partners
	for _, p := range partners {
		v.add(p.shape)
		for _, l := range p.lines {
			v.lines = append(v.lines, line{l, len(v.lines) + 1, p.tallies[l.LineKey]})
		}
	}
	v.parts = partsOf(v.lines)
	return &v
}

func partsOf(lines []line) []report.BridgePart {
	return slices.DeleteFunc(slices.Clone(report.BridgeParts), func(part report.BridgePart) bool {
		return !slices.ContainsFunc(lines, func(l line) bool {
			_, used := l.tally.parts[part]
			return used
		})
	})
}

func (v *view) eachDispute(ctx context.Context, visit func(*report.Dispute) error) error {
	for _, p := range v.partners {
		err := v.sections.Each(p.section, func(_, record []byte) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return visit(decode(p.value, record))
		})
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}
