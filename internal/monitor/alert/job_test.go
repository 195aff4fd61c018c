package alert_test

import (
	"maps"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	day  = 24
	week = 7 * day
	// recheck and keptHours are the scheduled job's.
	recheck   = 3 * day
	keptHours = 37 * day
)

func TestMain(m *testing.M) {
	// Each run copies the history, which keeps the collector busy on a small heap.
	debug.SetGCPercent(800)
	m.Run()
}

// monday is hour 0 of every test.
var monday = time.Date(2026, time.June, 1, 0, 0, 0, 0, time.UTC)

func at(hour int) time.Time { return monday.Add(time.Duration(hour) * time.Hour) }

func span(from, to int) recon.Window { return recon.Window{Start: at(from), End: at(to)} }

// message is what one run said of one incident. Hour is the last that was closed.
type message struct {
	Hour int
	News alert.News
}

// job calls the policy the way that the scheduled job does.
type job struct {
	policy alert.Policy
	// view is what a drill finds in an hour at present, and closed is the checkpoint.
	view   func(hour int) report.CheckedHour
	closed int
	// warehouse holds the hours of a test that has no world.
	warehouse []report.CheckedHour
	hours     []alert.Hour
	incidents []alert.Incident
	mutes     []alert.Mute
	messages  []message
}

func newJob() *job {
	j := &job{policy: alert.Policy{Thresholds: report.Thresholds{MinEvents: 5, MinShare: 0.005}}}
	j.view = func(hour int) report.CheckedHour { return j.warehouse[hour] }
	return j
}

// now is an hour after the checkpoint, as with the default watermark.
func (j *job) now() time.Time { return at(j.closed + 1) }

// close adds an hour and runs.
func (j *job) close(h report.CheckedHour) {
	h.Hour = at(j.closed)
	j.warehouse = append(j.warehouse, h)
	j.run(j.closed+1, j.closed+1)
}

// revise changes a closed hour and runs.
func (j *job) revise(hour int, h report.CheckedHour) *job {
	h.Hour = at(hour)
	j.warehouse[hour] = h
	j.drill(hour / day)
	j.announce()
	return j
}

// run closes the hours up to one, and compares those from another on.
func (j *job) run(closed, compareFrom int) {
	before := j.closed
	j.closed, j.policy.Now = closed, at(closed+1)
	var older []int
	late := j.policy.Lateness(j.hours)
	for hour := before - 1; hour >= max(before-len(j.hours), before-week, 0) || hour >= max(compareFrom, 0); hour-- {
		stored := &j.hours[len(j.hours)-(before-hour)]
		if hour/day == before/day || slices.Contains(older, hour/day) {
			continue
		}
		compared := hour >= compareFrom
		if late.Stale(stored) && (compared || stored.Unloaded) || compared && j.view(hour).Fingerprints != stored.Fingerprints {
			older = append(older, hour/day)
		}
	}
	for d := before / day; d*day < closed; d++ {
		j.drill(d)
	}
	for _, d := range older {
		j.drill(d)
	}
	j.announce()
}

func (j *job) drill(d int) {
	drilled := alert.Drilled{Day: span(d*day, (d+1)*day), Whole: true}
	parts, counted := map[report.Segment]bool{}, map[report.Segment]bool{}
	for hour := d * day; hour < min((d+1)*day, j.closed); hour++ {
		h := j.view(hour)
		drilled.Hours = append(drilled.Hours, h)
		for _, g := range h.Groups {
			parts[g.Segment] = true
		}
	}
	for _, segment := range alert.Watched(j.hours, drilled.Day) {
		counted[segment] = true
	}
	for part := range parts {
		for _, segment := range part.Wider() {
			counted[segment] = true
		}
	}
	drilled.Counted = slices.Sorted(maps.Keys(counted))
	j.hours = j.policy.Update(j.hours, drilled)
	j.hours = j.hours[max(len(j.hours)-keptHours, 0):]
}

func (j *job) announce() {
	j.incidents = alert.Track(j.incidents, j.hours, j.now())
	for n := range j.incidents {
		i := &j.incidents[n]
		i.Settle(j.mutes, j.now())
		if news, due := i.Due(j.hours, j.mutes, j.now()); due {
			i.Announce(j.hours)
			j.messages = append(j.messages, message{j.closed - 1, news})
		}
	}
}

// configure changes the thresholds and runs.
func (j *job) configure(change func(*report.Thresholds)) *job {
	before := j.policy.Thresholds
	change(&j.policy.Thresholds)
	j.hours, j.policy.Reevaluate = j.policy.Review(j.hours, before), true
	for d := (j.closed - 1) / day; d >= max(j.closed-recheck, 0)/day; d-- {
		j.drill(d)
	}
	j.policy.Reevaluate = false
	j.announce()
	return j
}

// failing reports whether the run exits 1.
func (j *job) failing() bool {
	return slices.ContainsFunc(j.incidents, func(i alert.Incident) bool {
		return i.Current(j.now().Add(-recheck*time.Hour)) && i.MutedBy(j.mutes, j.now()) == nil
	})
}

func (j *job) hour(n int) *alert.Hour { return &j.hours[len(j.hours)-(j.closed-n)] }
