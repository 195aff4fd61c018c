package changes

import (
	"context"
	"slices"
	"time"

	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

// maxSpans bounds the parameters of one query.
const maxSpans = 32

// countNewest counts the hours from which on no row was asked about before, and returns how many
// of their rows are in the listed parts. If those are all that were inserted, no other hour has a new row.
func (s *search) countNewest(ctx context.Context, from time.Time, untouched []string) (listed uint64, err error) {
	grid := s.Hours.grid()
	if from.Before(grid.Start) {
		from = grid.End
	}
	// The last call counted these parts from that time on, and found nothing.
	var except []string
	for _, p := range s.Parts {
		if p.Last < from.Unix() && slices.Contains(untouched, p.Name) {
			except = append(except, p.Name)
		}
	}
	counts, listed, err := s.countHours(ctx, []recon.Window{{Start: from, End: recon.TrueTimes.End}}, except)
	s.Later = counts[grid.End]
	for _, hour := range s.open(unasked) {
		if start := grid.StartOf(hour); !start.Before(from) {
			s.report(hour, counts[start])
			if counts[start] > 0 && s.table.CountsPair {
				s.found[start] = Changed
			}
		}
	}
	return listed, err
}

// countAsked answers for the other asked hours.
func (s *search) countAsked(ctx context.Context) error {
	if err := s.recount(ctx, s.open(doubtful, repeated, unasked)); err != nil {
		return err
	}
	// No count has fallen, so an equal sum means equal counts. Late rows are mostly in the newest hours.
	grid := s.Hours.grid()
	for rest, step := s.open(unchecked), 3; len(rest) > 0; step *= 4 {
		if spans := grid.Spans(rest); len(spans) <= maxSpans {
			rows, err := exec.One(ctx, s.Conns, s.table.Count(spans))
			if err != nil {
				return err
			}
			if rows == s.sum(rest) {
				break
			}
		}
		cut := max(0, len(rest)-step)
		if err := s.recount(ctx, rest[cut:]); err != nil {
			return err
		}
		rest = rest[:cut]
	}
	for _, hour := range s.open(current, unchecked) {
		s.report(hour, s.Hours.Values[hour])
	}
	return nil
}

// open lists the asked hours in some states that have no answer yet, in order.
func (s *search) open(wanted ...state) []recon.Hour {
	grid := s.Hours.grid()
	return slices.DeleteFunc(grid.Hours(), func(hour recon.Hour) bool {
		_, asked := s.asked[grid.StartOf(hour)]
		_, answered := s.found[grid.StartOf(hour)]
		return !asked || answered || !slices.Contains(wanted, s.Hours.States[hour])
	})
}

func (s *search) sum(hours []recon.Hour) (rows uint64) {
	for _, hour := range hours {
		rows += s.Hours.Values[hour]
	}
	return rows
}

func (s *search) recount(ctx context.Context, hours []recon.Hour) error {
	if len(hours) == 0 {
		return nil
	}
	grid := s.Hours.grid()
	spans := grid.Spans(hours)
	if len(spans) > maxSpans {
		spans = []recon.Window{spans[0].Union(spans[len(spans)-1])}
	}
	counts, _, err := s.countHours(ctx, spans, nil)
	for _, hour := range hours {
		s.report(hour, counts[grid.StartOf(hour)])
	}
	return err
}

// countHours also notes in each part which hours it holds, and counts the rows that are in the listed ones.
func (s *search) countHours(ctx context.Context, spans []recon.Window, except []string) (counts map[time.Time]uint64, listed uint64, err error) {
	counts = map[time.Time]uint64{}
	places := map[string]int{}
	for i, p := range s.Parts {
		places[p.Name] = i
	}
	err = exec.Each(ctx, s.Conns, s.table.PartHours(s.Hours.grid(), spans, except), func(row planner.PartHour) error {
		if _, known := places[row.Part]; !known {
			places[row.Part], s.Parts = len(s.Parts), append(s.Parts, part{Name: row.Part})
		}
		p := &s.Parts[places[row.Part]]
		p.span = p.union(span{row.Start.Unix(), row.Start.Unix()})
		counts[row.Start] += row.Rows
		if p.Rows > 0 {
			listed += row.Rows
		}
		return nil
	})
	return counts, listed, err
}

// report gives an hour its answer and its new count.
func (s *search) report(hour recon.Hour, rows uint64) {
	was, before := s.Hours.States[hour], s.Hours.Values[hour]
	change := s.Hours.update(hour, rows)
	if s.Server.Switched > 0 && change != Unchanged && (was != repeated || change == Changed) {
		s.Hours.States[hour] = repeated
	}
	// The rows may be outside the side's where, or may be those that FINAL left out before they were merged away.
	if change == Changed && (!s.table.CountsPair || rows < before && planner.Merges(s.table.Engine)) {
		change = Unknown
	}
	s.found[s.Hours.grid().StartOf(hour)] = change
}
