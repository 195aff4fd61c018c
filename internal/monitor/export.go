package monitor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"whrecon/internal/export"
	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/history"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// exportGrowth keeps a long outage from being drilled whole every hour: while
// it lasts, it is exported again when it has outgrown its export by a quarter.
const exportGrowth = 4

var errExported = errors.New("another run has exported it")

// needsExport is false for an incident that only shrinks: its export then holds
// more than is missing, and redeliver looks at the receiver again anyway.
func (j *Job) needsExport(s *history.State, i *alert.Incident) bool {
	last, exported := s.Exports[i.ID]
	switch {
	case !i.Alerting || i.Events == 0 || exportable(s, i).Empty():
		return false
	case !exported:
		return true
	case covers(last, s, i):
		return false
	}
	_, due := i.Due(s.Hours, s.Mutes, j.now())
	return due || !i.Lasting || i.End.Sub(last.End) > last.End.Sub(last.Start)/exportGrowth
}

// covers reports whether an export still stands for the incident. One from while
// the loss went on does not once it is over, since its end tells most of its cause.
func covers(export history.Export, s *history.State, i *alert.Incident) bool {
	window := exportable(s, i)
	return !export.Start.After(window.Start) && export.End.Equal(window.End) && export.Events >= i.Events && (i.Lasting || !export.Lasting)
}

// exportable is the incident's hours after the last that has expired, whose events would all seem lost.
func exportable(s *history.State, i *alert.Incident) recon.Window {
	window := i.Window
	for _, h := range s.Within(window) {
		if h.Unchecked == alert.Expired {
			window.Start = h.Hour.Add(time.Hour)
		}
	}
	return window
}

// dueExport is an incident whose export is to be made, as it stood then.
type dueExport struct {
	alert.Incident
	window recon.Window
	drill  func(ctx context.Context, findings func(*recon.Finding) error) (*report.Report, error)
}

// dueExports lists the newest first, each without its drill.
func (j *Job) dueExports() (due []dueExport) {
	for _, incident := range slices.Backward(j.History.State.Incidents) {
		if j.needsExport(j.History.State, &incident) {
			due = append(due, dueExport{Incident: incident, window: exportable(j.History.State, &incident)})
		}
	}
	return due
}

func (j *Job) export(ctx context.Context) error {
	due := j.dueExports()
	for i := range due {
		due[i].drill = func(ctx context.Context, findings func(*recon.Finding) error) (*report.Report, error) {
			checker, err := j.watching(ctx)
			if err != nil {
				return nil, err
			}
			return checker.Drill(ctx, due[i].window, findings)
		}
	}
	return j.exportAll(ctx, due)
}

func (j *Job) exportAll(ctx context.Context, due []dueExport) error {
	var failures []error
	for _, incident := range due {
		// Another run may have been at it while the one before was drilled.
		live := j.History.State.Incident(incident.ID)
		if live == nil || !j.needsExport(j.History.State, live) || len(failures) == maxFailedDays {
			continue
		}
		if err := j.exportIncident(ctx, incident); err != nil {
			failures = append(failures, fmt.Errorf("exporting incident %s: %w", incident.ID, err))
		}
	}
	return errors.Join(failures...)
}

// exportIncident leaves earlier exports in place, since messages have named them.
func (j *Job) exportIncident(ctx context.Context, due dueExport) error {
	incident, window := due.Incident, due.window
	folder := j.History.NewExport(incident.ID, j.now())
	files, err := export.Begin(ctx, j.History.Location(folder), j.Pair.Roles(), false)
	if err != nil {
		return err
	}
	defer files.Close()
	made, err := due.drill(ctx, files.Add)
	if err != nil {
		return err
	}
	if err := files.Publish(ctx, made); err != nil {
		return err
	}
	err = j.History.Update(ctx, func(s *history.State) error {
		if last, exported := s.Exports[incident.ID]; exported && covers(last, s, &incident) && last.Location != files.Location() {
			return errExported
		}
		s.Exports[incident.ID] = history.Export{
			Location: files.Location(), Window: window, Events: incident.Events, Lasting: incident.Lasting, Period: made.Incident,
			FirstSegment: made.FirstSegment, Findings: made.Findings, Impact: made.Impact, Causes: made.Causes,
		}
		if live := s.Incident(incident.ID); live != nil {
			live.Diagnose(made.Causes, window.End)
		}
		return nil
	})
	if errors.Is(err, errExported) {
		return j.History.RemoveFolder(ctx, folder)
	}
	if err == nil {
		j.Log.Info("exported", "incident", incident.ID, "location", files.Location())
	}
	return err
}
