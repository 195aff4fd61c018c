package alert

import (
	"slices"
	"time"

	"whrecon/internal/recon"
)

const (
	// longestStop is how long the checkpoint may stand still between two tables.
	longestStop = 6 * time.Hour
	// firstFileLag lets yesterday's file come at any time today, until the files' own rhythm is known.
	firstFileLag = 2 * oneDay
	// keptStops holds three weekends of a daily file.
	keptStops = 20
)

// Stop is one place of the checkpoint, with the first and the last run that left it there.
type Stop struct {
	At    time.Time `json:"at"`
	First time.Time `json:"first"`
	Last  time.Time `json:"last"`
}

// Progress is the latest places of the checkpoint, oldest first.
type Progress []Stop

// CheckedUntil is the end of the last of the sorted hours that was really compared, or zero.
func CheckedUntil(hours []Hour) time.Time {
	for _, h := range slices.Backward(pointers(hours)) {
		if !h.Blank && (h.InFlight == 0 || 2*h.InFlight < h.Rows.Sender) {
			return h.window().End
		}
	}
	return time.Time{}
}

// After notes where a run has left the checkpoint.
func (p Progress) After(at, now time.Time) Progress {
	if len(p) == 0 || at.After(p[len(p)-1].At) {
		return append(slices.Clone(p[max(len(p)-keptStops, 0):]), Stop{at, now, now})
	}
	p = slices.Clone(p)
	p[len(p)-1].Last = now
	return p
}

// Overdue returns a reason if the checkpoint should have moved by now. file names a side that is one, if any.
func (p Progress) Overdue(file recon.Side) (_ Reason, overdue bool) {
	if len(p) == 0 {
		return Reason{}, false
	}
	stop := p[len(p)-1]
	r := Reason{Rule: Overdue, Window: recon.Window{Start: stop.At, End: stop.At.Add(stop.Last.Sub(stop.At).Truncate(time.Hour))}, File: file}
	if file == "" {
		return r, stop.Last.Sub(stop.First) >= longestStop
	}
	var lags []time.Duration
	for _, earlier := range p[:len(p)-1] {
		lags = append(lags, earlier.Last.Sub(earlier.At))
	}
	allowed := firstFileLag
	// The second longest wait counts: it has happened twice, so it was no accident.
	if slices.Sort(lags); len(lags) >= 3 {
		allowed = lags[len(lags)-2]*5/4 + longestStop
	}
	return r, stop.Last.Sub(stop.At) > allowed
}

// TrackOverdue opens, extends or closes the incident of a checkpoint that has stopped. Its hours have no record,
// so it stays apart from the others. It changes none of its arguments.
func TrackOverdue(incidents []Incident, r Reason, overdue bool, now time.Time) []Incident {
	incidents = slices.Clone(incidents)
	n := slices.IndexFunc(incidents, func(i Incident) bool { return i.Overdue && i.Alerting })
	switch {
	case n < 0 && !overdue:
		return incidents
	case n < 0:
		opened := Incident{ID: newID(incidents, r.Start), Window: r.Window, Overdue: true, Alerting: true, Lasting: true, OpenedAt: now.UTC()}
		n, incidents = len(incidents), append(incidents, opened)
	}
	if i := &incidents[n]; overdue {
		i.End, i.Reasons, i.Concerns = r.End, []Reason{r}, []Reason{r}
		i.SilentHours = int(i.End.Sub(i.Start) / time.Hour)
	} else {
		i.Alerting, i.Lasting, i.RecoveredAt = false, false, now.UTC()
	}
	sortIncidents(incidents)
	return incidents
}
