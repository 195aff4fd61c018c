package ladder

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"whrecon/internal/classify"
	"whrecon/internal/diagnose"
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// sharedSQL stands in a part's trail for the queries, whose text and cost tell of the other values.
const sharedSQL = "-- One query served all values of the pair, so its text is left out."

// part is a drill with --only that runs no query. It is handed its share of the whole drill.
type part struct {
	*EventList
	index int
	value string
	split recon.Role
	// first is the whole drill's number for the part's first hour.
	first recon.Hour

	// elsewhere counts the events that have a row in the part, and findings that are another value's.
	elsewhere uint64
	// lost, stale and mismatched say whether any listed event is so.
	lost, stale, mismatched bool
	counts                  partCounts
}

// partCounts is what the warehouse has counted for a part.
type partCounts struct {
	diagnose.Counts
	questions diagnose.Questions
	ids       recon.Sides[*uint64]
	unmapped  recon.Sides[*recon.Unmapped]
}

func newPart(whole *EventList, index int, wanted ValuePart) (*part, error) {
	split, req := whole.Plan.Split(), whole.Request
	req.Window, req.Only = wanted.Window, []recon.Filter{{Dimension: split, Values: []string{wanted.Value}}}
	d := NewSession(whole.Trail.Conns, whole.Plan, req)
	d.Report.Watermark, d.Report.WatermarkBasis = whole.Report.Watermark, whole.Report.WatermarkBasis
	d.View = whole.View
	d.View.Grid, d.View.Only = recon.NewGrid(req.Window, req.Pair.Zone).ClosedBy(d.Report.Watermark), req.Only
	grid := whole.View.Grid
	if !grid.Floor(req.Window.Start).Equal(req.Window.Start) || !grid.Floor(req.Window.End).Equal(req.Window.End) {
		return nil, fmt.Errorf("the window from %s to %s is not on the hour", req.Window.Start.Format(time.RFC3339), req.Window.End.Format(time.RFC3339))
	}
	p := &part{EventList: d.NewEventList(), index: index, value: wanted.Value, split: split, first: grid.HourOf(req.Window.Start)}
	p.only = p
	totals := whole.totalsOf(p.value)
	for _, hour := range d.View.Grid.Hours() {
		for _, side := range recon.BothSides {
			if t := (*totals.Of(side))[p.first+hour]; t != nil {
				(*d.Totals.Of(side))[hour] = t
			}
		}
	}
	p.ledger = &ledgers{LedgerBuilder: whole.ledger.of(p.value).Excerpt(p.first, recon.Hour(len(d.View.Grid.Hours())))}
	for _, rows := range whole.unkeyedBy[p.value] {
		if p.holds(rows.Cell.Hour) {
			rows.Cell.Hour -= p.first
			p.summary.AddUnkeyed(rows)
		}
	}
	return p, nil
}

// holds reports whether one of the whole drill's hours is the part's.
func (p *part) holds(hour recon.Hour) bool {
	return hour >= p.first && p.View.Grid.StartOf(hour-p.first).Before(p.View.Grid.End)
}

// inWhole gives some of the part's hours the whole drill's numbers.
func (p *part) inWhole(hours []recon.Hour) []recon.Hour {
	for i := range hours {
		hours[i] += p.first
	}
	return hours
}

// take classifies an event as the part sees it, and reports whether it is to be listed.
// mixed says that its rows have several values. It leaves the part's rows marked as selected.
func (p *part) take(event *recon.Event, mixed bool) (j classify.Result, listed bool) {
	// The row that is wrong may be another value's at the receiver, which leaves this value's rows in agreement.
	charged := false
	if mixed {
		mark(event, func(*recon.Row) bool { return true })
		all := p.Classifier.Classify(event)
		charged = all.Count() > 0 && p.singlesOut(&all) && ownerOf(event, &all, p.split) == p.value
	}
	mark(event, func(row *recon.Row) bool { return valueOf(row, p.split) == p.value })
	j = p.Classifier.Classify(event)
	if !charged && !p.singlesOut(&j) {
		return j, false
	}
	p.tally(&j)
	differed := j.Count() > 0
	p.confine(event, &j)
	if differed && j.Count() == 0 {
		p.elsewhere++
	}
	if !j.Listed() {
		return j, false
	}
	p.scope.Add(&j)
	p.lost, p.mismatched = p.lost || len(j.Lost) > 0, p.mismatched || j.Mismatch != nil
	p.stale = p.stale || j.Mismatch != nil && j.Mismatch.Kind == recon.Stale
	return j, true
}

// reenter gives an event's rows the part's classes in place of the whole drill's. A row
// is not within the tolerance where its partner is outside the part's window.
func (p *part) reenter(entered []classify.UnmatchedRow, j *classify.Result) {
	if len(entered) == 0 {
		return
	}
	grid := p.View.Grid
	for _, row := range j.Unmatched {
		p.ledger.AddRow(grid.HourOf(row.Row.OccurredAt), row)
	}
	for _, row := range entered {
		if grid.Contains(row.Row.OccurredAt) && valueOf(row.Row, p.split) == p.value {
			p.ledger.RemoveRow(grid.HourOf(row.Row.OccurredAt), row)
		}
	}
}

func mark(event *recon.Event, selected func(*recon.Row) bool) {
	for _, side := range recon.BothSides {
		rows := *event.Rows.Of(side)
		for i := range rows {
			rows[i].Selected = selected(&rows[i])
		}
	}
}

// singlesOut reports whether the ladder would lead to an event from its counted rows alone.
func (p *part) singlesOut(j *classify.Result) bool {
	several := max(len(j.Counted.Sender), len(j.Counted.Receiver)) > 1
	return len(j.Unmatched) > 0 || len(j.CountedRepeats) > 0 || several && !p.Rules.Compared.Has(recon.StatusVersion)
}

// complete streams the part's findings out and completes its report.
func (p *part) complete(ctx context.Context, whole *EventList) error {
	if !p.View.Grid.Empty() {
		for _, side := range recon.BothSides {
			*p.Counts.Of(side) = &report.Step{Task: recon.TaskTotals, Side: side, SQL: sharedSQL}
		}
		if _, err := p.compareTotals(ctx, nil); err != nil {
			return err
		}
	}
	p.adopt(whole)
	if err := p.completeReport(ctx, &attempt{events: p.EventList, counts: distinctCounts{ids: p.counts.ids}}, p); err != nil {
		return err
	}
	if p.Report.Ledger.Unexplained > 0 {
		return fmt.Errorf("could not check: the ledger of %s %q did not balance, because rows changed their value between queries; run again later", p.split, p.value)
	}
	return nil
}

// adopt takes over what the whole drill has to say of the part.
func (p *part) adopt(whole *EventList) {
	p.withholdFileRemarks()
	p.warnOfNullTimes()
	for _, id := range slices.Sorted(maps.Keys(whole.placeholderHours)) {
		if slices.ContainsFunc(p.View.Grid.Hours(), func(hour recon.Hour) bool { return whole.placeholderHours[id][valueHour{p.value, p.first + hour}] }) {
			p.notePlaceholder(id)
		}
	}
	if p.lost || p.stale {
		p.Report.Warnings = append(p.Report.Warnings, whole.lossWarnings...)
	}
	if log := whole.Report.Delivery; log != nil && (p.lost || p.stale) {
		gaps := []recon.Window{}
		for _, gap := range log.Gaps {
			if gap.Start = recon.Latest(gap.Start, p.View.Grid.Start); !gap.Empty() {
				gaps = append(gaps, gap)
			}
		}
		p.Report.Delivery = &recon.DeliverySummary{Table: log.Table, Classes: map[recon.DeliveryClass]uint64{}, LastAnswers: map[string]uint64{}, Gaps: gaps}
	}
	if p.elsewhere > 0 {
		p.Note("Events that have a row here, but differ under the sender's other %s and are reported there: %s.", p.split, format.Count(p.elsewhere))
	}
}

// withholdFileRemarks leaves out what was said on reading a file, since that counts and quotes any value's rows.
func (p *part) withholdFileRemarks() {
	for _, side := range p.Pair.Files() {
		snapshot := p.Pair.Sides.Of(side).File.Snapshot
		isRemark := func(text string) bool {
			return slices.Contains(snapshot.Notes, text) || slices.Contains(snapshot.Warnings, text)
		}
		p.Report.Notes, p.Report.Warnings = slices.DeleteFunc(p.Report.Notes, isRemark), slices.DeleteFunc(p.Report.Warnings, isRemark)
		if len(snapshot.Warnings) > 0 {
			p.Warn("Reading the %s's file gave warnings, which may be about other values' rows; whrecon check shows them.", side)
		}
	}
}

// CountUnmapped, ask and answerQuestions make the part its own evidence.
func (p *part) CountUnmapped(context.Context) error {
	for _, side := range recon.BothSides {
		if unmapped := *p.counts.unmapped.Of(side); unmapped != nil {
			p.reportUnmapped(side, unmapped)
		}
	}
	return nil
}

func (p *part) ask(context.Context, *diagnose.Scope) (diagnose.Traffic, diagnose.Questions, error) {
	return p.counts.Traffic, p.counts.questions, nil
}

func (p *part) answerQuestions(context.Context, diagnose.Traffic, diagnose.Questions) (diagnose.Counts, error) {
	return p.counts.Counts, nil
}
