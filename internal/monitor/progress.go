package monitor

import (
	"context"
	"slices"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/history"
	"whrecon/internal/recon"
)

// watchProgress makes an incident of a checkpoint that has stopped, whatever stops it.
func (j *Job) watchProgress(ctx context.Context) error {
	var file recon.Side
	if files := j.Pair.Files(); len(files) > 0 {
		file = files[len(files)-1]
	}
	err := j.History.Update(ctx, func(s *history.State) error {
		progress := s.Progress.After(recon.Latest(alert.CheckedUntil(s.Hours), s.Oldest()).UTC(), j.now().UTC())
		if s.CheckedUntil.IsZero() || slices.Equal(progress, s.Progress) {
			return errNoNews
		}
		reason, overdue := progress.Overdue(file)
		s.Progress, s.Incidents = progress, alert.TrackOverdue(s.Incidents, reason, overdue, j.now())
		return nil
	})
	return ignore(err, errNoNews)
}
