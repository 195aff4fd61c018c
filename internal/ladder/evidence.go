package ladder

import (
	"context"
	"errors"
	"time"

	"whrecon/internal/diagnose"
	"whrecon/internal/exec"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

// statusBytes is what a row costs the server when events are grouped for their status.
const statusBytes = 192

// answered reports whether a query for evidence gave an answer, from its error.
// The findings are exact without it, so a lack of memory only leaves them unexplained.
func (d *Session) answered(err error) (bool, error) {
	if errors.Is(err, exec.ErrMemory) {
		d.Warn("A query for evidence ran out of memory, so some causes may be unexplained.")
		return false, nil
	}
	return err == nil, err
}

// The notes for evidence that is too large to use.
const (
	tooManySegments = "There are too many segments by %s to tell whether one was dropped."
	tooManyStatuses = "The sender has too many statuses for a status table."
)

func (d *Session) ask(ctx context.Context, found *diagnose.Scope) (diagnose.Traffic, diagnose.Questions, error) {
	traffic, err := d.countTraffic(ctx, found)
	return traffic, found.Questions(traffic), err
}

func (d *Session) trafficByHour() diagnose.Traffic {
	traffic := diagnose.Traffic{Hours: map[recon.Hour]uint64{}, ByDimension: map[recon.Role]diagnose.Hourly{}}
	for hour, t := range d.Totals.Sender {
		traffic.Hours[hour] = t.Rows
	}
	return traffic
}

// countTraffic counts what the sender has in the hours and segments that have findings.
func (d *Session) countTraffic(ctx context.Context, found *diagnose.Scope) (diagnose.Traffic, error) {
	traffic := d.trafficByHour()
	scope := planner.Scope{View: &d.View, Hours: found.Hours()}
	if len(scope.Hours) == 0 {
		return traffic, nil
	}
	count := func(into *diagnose.Hourly, dimensions recon.Roles, values []string) error {
		rows, err := exec.Map(ctx, d.Trail, d.Plan.CountBySegment(scope, dimensions, values, maxSegments))
		if answered, err := d.answered(err); !answered {
			return err
		}
		if len(rows) > maxSegments {
			d.Note(tooManySegments, dimensions)
		} else {
			*into = rows
		}
		return nil
	}
	if err := count(&traffic.Cells, recon.CellDimensions, nil); err != nil {
		return traffic, err
	}
	for _, dimension := range d.Rules.Mapped.Sender.Among(found.Dimensions()...) {
		values := found.Worst(dimension)
		if len(values) == 0 {
			continue
		}
		var rows diagnose.Hourly
		err := count(&rows, recon.Roles{dimension}, values)
		if err != nil {
			return traffic, err
		}
		traffic.ByDimension[dimension] = rows
	}
	return traffic, nil
}

// answerQuestions answers the diagnoser's questions, and counts statuses where some disagree.
func (d *Session) answerQuestions(ctx context.Context, traffic diagnose.Traffic, questions diagnose.Questions) (diagnose.Counts, error) {
	counts := diagnose.Counts{Traffic: traffic}
	if d.Report.Findings[recon.StatusMismatch] > 0 && d.Rules.Compared.Has(recon.Status) {
		var err error
		if counts.Statuses, err = d.countStatuses(ctx); err != nil {
			return counts, err
		}
	}
	if !questions.Fine || d.Report.Findings[recon.Missing] == 0 {
		return counts, nil
	}
	timeline, err := exec.Map(ctx, d.Trail, d.Plan.CountByBin(&d.View, questions.Bins, questions.Candidates))
	answered, err := d.answered(err)
	if !answered {
		return counts, err
	}
	counts.Timeline = timeline
	if counts.Before, err = d.received(ctx, d.View.Near().Start); err != nil {
		return counts, err
	}
	counts.After, err = d.received(ctx, d.View.Grid.End)
	return counts, err
}

// received reports whether the receiver has a row in the margin that starts at a time.
func (d *Session) received(ctx context.Context, start time.Time) (bool, error) {
	found, err := exec.One(ctx, d.Trail, d.Plan.HasReceiverRow(&d.View, start, d.View.Margin))
	_, err = d.answered(err)
	return found > 0, err
}

func (d *Session) countStatuses(ctx context.Context) (map[string]uint64, error) {
	rows, counts := d.keyedRows(recon.Sender), map[string]uint64{}
	oneRowEach, slices := rows == d.Report.Totals.Sender.UniqueIDs, []planner.Slice{{}}
	if !oneRowEach {
		slices = planner.Slices(rows*statusBytes, d.Memory)
	}
	for _, slice := range slices {
		query := d.Plan.CountByStatus(planner.Scope{View: &d.View, Slice: slice}, oneRowEach, diagnose.MaxStatuses)
		err := exec.Each(ctx, d.Trail, query, func(status planner.Entry[string, uint64]) error {
			counts[status.Key] += status.Value
			return nil
		})
		if answered, err := d.answered(err); !answered {
			return nil, err
		}
		if len(counts) > diagnose.MaxStatuses {
			d.Note(tooManyStatuses)
			return nil, nil
		}
	}
	return counts, nil
}
