package status

import (
	"slices"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/history"
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
)

// longestPause lets two hourly runs fail or not start, as the Prometheus rules do.
const longestPause = 3 * time.Hour

// lastRun is by the job's own time, so that a run and a status with the same --now agree.
func lastRun(s *history.State) time.Time {
	if len(s.Progress) == 0 {
		return s.Now
	}
	return recon.Latest(s.Now, s.Progress[len(s.Progress)-1].Last)
}

// stopped says why a pair's job is not keeping up, or nothing if it is.
func stopped(pair *config.Pair, s *history.State, now time.Time) string {
	switch last := lastRun(s); {
	case s.CheckedUntil.IsZero():
		return "no run has checked it yet"
	case !last.IsZero() && now.Sub(last) > longestPause:
		return "the job last ran " + Age(now.Sub(last)) + " ago"
	case slices.ContainsFunc(s.Incidents, func(i alert.Incident) bool { return i.Overdue && i.Alerting }):
		return "the checkpoint has stopped"
	default:
		return behind(pair, s, alert.CheckedUntil(s.Hours), now)
	}
}

// behind says so if a checkpoint is older than the watermark and the open hour explain.
// Files come at their own pace, which the job learns, so its incident speaks for them.
func behind(pair *config.Pair, whole *history.State, checkpoint, now time.Time) string {
	usual := pair.Watermark.Min
	if !whole.Watermark.IsZero() {
		usual = max(usual, whole.Now.Sub(whole.Watermark))
	}
	if checkpoint.IsZero() || len(pair.Files()) > 0 || now.Sub(checkpoint) <= usual+time.Hour+longestPause {
		return ""
	}
	return "the last " + Age(now.Sub(checkpoint)) + " are not checked"
}

// judge sets the state. halt is why checking has stopped, if it has.
func (s *Standing) judge(halt string) {
	switch {
	case halt != "":
		s.State, s.Reason = NotChecked, halt
	case s.Day.Hours == 0:
		s.State, s.Reason = NotChecked, "no hour of the last day is checked"
	case s.Day.UncheckedHours > 0:
		s.State, s.Reason = NotChecked, format.Counted(uint64(s.Day.UncheckedHours), "hour")+" of the last day cannot be checked"
	case s.Incident != nil && s.Incident.Mute == nil:
		s.State = Alerting
	case s.Day.Events == 0 && !s.Day.Open:
		s.State, s.Reason = Silent, "no events in the last day"
	case s.Incident != nil:
		s.State = Muted
	case s.Day.Affected > 0:
		s.State = Differs
	case s.Day.Open:
		s.State = Open
	default:
		s.State = OK
	}
}

// Age is a length of time in whole hours or, from two days on, in days.
func Age(d time.Duration) string {
	switch {
	case d < time.Hour:
		return "under an hour"
	case d < 2*day:
		return format.Counted(uint64(d/time.Hour), "hour")
	default:
		return format.Counted(uint64(d/day), "day")
	}
}
