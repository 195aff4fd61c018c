package ladder

import (
	"context"
	"fmt"
	"slices"

	"whrecon/internal/classify"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/spool"
)

// ValuePart is one value of a split pair in a window that is on the hour.
type ValuePart struct {
	Value  string
	Window recon.Window
}

// SharedDrill is one drill of a split pair, from which each part gets a report with no further query.
type SharedDrill struct {
	whole *EventList
	parts []*part
	// byValue has the parts of each value.
	byValue map[string][]*part
	// events has each part's listed events under its index.
	events *spool.Sections
}

// DrillShared drills the least window that holds all the parts. The result must be closed.
func (w *Checker) DrillShared(ctx context.Context, parts []ValuePart) (*SharedDrill, error) {
	if w.pair.SplitBy == "" {
		return nil, fmt.Errorf("pair %s has no split_by to drill by", w.pair.Name)
	}
	s := &SharedDrill{byValue: map[string][]*part{}}
	if len(parts) == 0 {
		return s, nil
	}
	window := parts[0].Window
	for _, wanted := range parts {
		window = window.Union(wanted.Window)
	}
	d := w.newDrillByValue(window)
	d.sharing, d.placeholderHours = true, map[string]map[valueHour]bool{}
	if err := w.setWatermark(ctx, d); err != nil {
		return nil, err
	}
	a, err := d.gather(ctx)
	if err != nil {
		return nil, err
	}
	defer a.events.Close()
	s.whole = a.events
	for i, wanted := range parts {
		p, err := newPart(s.whole, i, wanted)
		if err != nil {
			return nil, err
		}
		s.parts, s.byValue[p.value] = append(s.parts, p), append(s.byValue[p.value], p)
	}
	if err := s.shareOut(ctx); err != nil {
		return nil, err
	}
	if err := s.measure(ctx, a); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// shareOut gives each classified event to the parts that count one of its rows.
func (s *SharedDrill) shareOut(ctx context.Context) error {
	records, split := spool.NewSorter(), s.whole.Plan.Split()
	defer records.Close()
	err := s.whole.listed.Groups(func(place []byte, notes [][]byte) error {
		event := spool.Decode(notes[0]).Event(idAt(place))
		values := valuesIn(event, split)
		tolerated := s.toleratedRows(event)
		for _, value := range values {
			for _, p := range s.byValue[value] {
				j, listed := p.take(event, len(values) > 1)
				p.reenter(tolerated, &j)
				if !listed {
					continue
				}
				if err := keep(records, p.index, event, &j, notes[1:]); err != nil {
					return err
				}
			}
		}
		return ctx.Err()
	})
	if err == nil {
		s.events, err = spool.NewSections(records)
	}
	return err
}

// toleratedRows returns all that the whole drill has entered of an event, if any of it is within the tolerance.
func (s *SharedDrill) toleratedRows(event *recon.Event) []classify.UnmatchedRow {
	if !s.whole.Rules.Tolerant() {
		return nil
	}
	rows := s.whole.Classifier.Classify(event).Unmatched
	if !slices.ContainsFunc(rows, func(row classify.UnmatchedRow) bool { return row.Class == recon.ClassTolerated }) {
		return nil
	}
	return rows
}

func keep(records *spool.Sorter, index int, event *recon.Event, j *classify.Result, notes [][]byte) error {
	key := AppendPlace(spool.Encoder{}.Number(uint64(index)), j)
	for _, record := range append([][]byte{spool.Encoder{}.Event(event)}, notes...) {
		if err := records.Add(key, record); err != nil {
			return err
		}
	}
	return nil
}

func valuesIn(event *recon.Event, split recon.Role) (values []string) {
	for _, side := range recon.BothSides {
		rows := *event.Rows.Of(side)
		for i := range rows {
			values = append(values, valueOf(&rows[i], split))
		}
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// Report is that of a drill of one part alone, except that it holds nothing of another value.
// It can be called once for each part. findings may be nil.
func (s *SharedDrill) Report(ctx context.Context, part int, findings func(*recon.Finding) error) (*report.Report, error) {
	p := s.parts[part]
	if p.EventList == nil {
		return nil, fmt.Errorf("part %d has been reported already", part)
	}
	defer func() {
		p.Close()
		p.EventList, p.counts = nil, partCounts{}
	}()
	p.Findings = findings
	if err := s.events.Each(uint64(part), p.listed.Add); err != nil {
		return nil, err
	}
	if err := p.complete(ctx, s.whole); err != nil {
		return nil, err
	}
	return p.Report, nil
}

// Close removes the drill's temporary files.
func (s *SharedDrill) Close() {
	if s.events != nil {
		s.events.Close()
	}
}
