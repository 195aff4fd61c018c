package alert_test

import (
	"testing"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// delayed returns a job whose hours depend on their age, which is 1 at the first check.
func delayed(hour func(n, age int) report.CheckedHour) *job {
	j := newJob()
	j.show(hour)
	return j
}

func (j *job) show(hour func(n, age int) report.CheckedHour) *job {
	j.view = func(n int) report.CheckedHour {
		h := hour(n, j.closed-n)
		h.Hour = at(n)
		return h
	}
	return j
}

// runUntil runs every hour, and compares the recheck span each time.
func (j *job) runUntil(end int) *job {
	for j.closed < end {
		j.run(j.closed+1, j.closed+1-recheck)
	}
	return j
}

// retrying has 3% of 10,000 events arrive evenly over 12 hours. Some hours lose more for good.
func retrying(gone map[int]uint64) func(n, age int) report.CheckedHour {
	return func(n, age int) report.CheckedHour {
		return hourOf(tens(min(gone[n]+25*uint64(max(13-age, 0)), 10_000), 10_000))
	}
}

func TestSlowRetries(t *testing.T) {
	recorded := delayed(retrying(nil))
	for age := range 13 {
		recorded.policy.Recorded = append(recorded.policy.Recorded, 0.0025*float64(13-age))
	}
	recorded.runUntil(start).wantMessages(t)
	// With no arrival times, the job has to see some retries first.
	observed := delayed(retrying(nil)).runUntil(start).read()

	for name, usual := range map[string]*job{"recorded": recorded, "observed": observed} {
		t.Run(name+" are shown as late", func(t *testing.T) {
			j := usual.fork().show(retrying(nil)).runUntil(start + day)
			j.wantMessages(t)
			j.wantFailing(t, false)
			same(t, 300, j.hour(j.closed-1).Late)
			same(t, 0, j.hour(start).Late)
		})
		t.Run(name+" hide no outage", func(t *testing.T) {
			j := usual.fork().show(retrying(map[int]uint64{start: 1000})).runUntil(start + 2)
			j.wantReasons(t, start, "total")
			same(t, alert.Opened, j.messages[0].News)
			j.read().runUntil(start + day).alarms().wantMessages(t)
			same(t, 1000, j.latest().Events)
		})
		t.Run(name+" that never come are lost", func(t *testing.T) {
			j := usual.fork().show(func(n, age int) report.CheckedHour {
				if n == start {
					age = 1
				}
				return retrying(nil)(n, age)
			})
			j.runUntil(start + 1).wantMessages(t)
			j.runUntil(start+14).wantReasons(t, start, "total")
			same(t, 0, j.hour(start).Late)
		})
		t.Run(name+" hide no lasting loss over the ceiling", func(t *testing.T) {
			gone := map[int]uint64{}
			for n := range 2 * day {
				gone[start+n] = 150
			}
			j := usual.fork().show(retrying(gone)).runUntil(start + day)
			j.wantFailing(t, true)
			same(t, true, j.runUntil(start+2*day).latest().Lasting)
		})
	}
}

func TestALossThatWasResentIsNotTheUsualDelay(t *testing.T) {
	usual := after(start, healthy)
	for _, tc := range []struct {
		name  string
		bad   report.CheckedHour
		hours int
	}{
		{"an outage of three hours", outage, 3},
		{"an outage of three days", outage, 3 * day},
		{"a tenth for four days", threeGeos(1000, 10, 3), 4 * day},
		{"a tenth for eight days", threeGeos(1000, 10, 3), 8 * day},
		{"a gap for four days", gap, 4 * day},
	} {
		t.Run(tc.name, func(t *testing.T) {
			j := usual.fork().repeat(tc.hours, tc.bad).repeat(3, healthy)
			for hour := start; hour < start+tc.hours; hour++ {
				j.warehouse[hour] = healthy
				j.warehouse[hour].Hour = at(hour)
			}
			j.run(j.closed, 0)
			j.repeat(6, healthy).wantFailing(t, false)
			j.read().repeat(2, tc.bad).wantNews(t, alert.Opened)
		})
	}
}

// loaded is a receiver that gets every so many hours all the events up to then. A load can be missed, and an hour can lose some for good.
func loaded(every, missed int, gone map[int]uint64) func(n, age int) report.CheckedHour {
	return func(n, age int) report.CheckedHour {
		load := (n/every + 1) * every
		if load == missed {
			load += every
		}
		if n+age < load {
			return hourOf(tens(1000, 1000))
		}
		return hourOf(tens(gone[n], 1000))
	}
}

func TestAReceiverThatIsLoadedInBatches(t *testing.T) {
	const learnt = 4 * day
	for name, every := range map[string]int{"every 6 hours": 6, "nightly": day} {
		usual, load := delayed(loaded(every, 0, nil)).runUntil(learnt).read(), learnt+every
		story := func(missed int, gone map[int]uint64) *job { return usual.fork().show(loaded(every, missed, gone)) }
		t.Run(name+" pages nobody", func(t *testing.T) {
			j := story(0, nil).runUntil(load - 1)
			same(t, 1000, j.hour(learnt).Late)
			j.wantFailing(t, false)
			j.runUntil(learnt + 2*day).wantMessages(t)
			same(t, 0, j.hour(learnt).Late)
		})
		t.Run(name+" misses a load", func(t *testing.T) {
			// A load may be a little late, and a nightly one more so.
			j := story(load, nil).runUntil(load + 1 + every/6)
			j.wantFailing(t, true)
			same(t, true, j.hour(learnt).Alerting())
			j.runUntil(load+every).wantFailing(t, false)
			same(t, alert.Recovered, j.messages[len(j.messages)-1].News)
		})
		for loss, events := range map[string]uint64{"an hour": 1000, "a tenth of an hour": 100} {
			for place, hour := range map[string]int{"first": learnt, "third": learnt + 2, "last": load - 1} {
				t.Run(name+" loses "+loss+", the "+place+" of a load", func(t *testing.T) {
					j := story(0, map[int]uint64{hour: events}).runUntil(load + 2)
					j.wantFailing(t, true)
					same(t, true, j.hour(hour).Alerting())
					same(t, events, j.latest().Flagged)
				})
			}
		}
	}
}

func TestAnUpdateWaitsForTheNextLoad(t *testing.T) {
	const learnt = 4 * day
	// update has 100 events of an old hour change just after a load.
	update := func(arrives bool) func(n, age int) report.CheckedHour {
		return func(n, age int) report.CheckedHour {
			h := loaded(6, 0, nil)(n, age)
			if now := n + age; n == learnt-30 && now > learnt && (now < learnt+6 || !arrives) {
				addGroup(&h, report.FindingGroup{Kind: recon.StatusMismatch, Events: 100, Sent: at(learnt)})
				h.Fingerprints.Sender++
			}
			return h
		}
	}
	usual := delayed(update(true)).runUntil(learnt).read()
	usual.fork().show(update(true)).runUntil(learnt + 8).wantMessages(t)
	usual.fork().show(update(false)).runUntil(learnt+8).wantReasons(t, learnt-30, "status_mismatch total")
}

func TestTwoTablesThatAreLoadedTogetherAreNotSilent(t *testing.T) {
	together := func(last int) func(n, age int) report.CheckedHour {
		return func(n, age int) report.CheckedHour {
			if load := (n/6 + 1) * 6; n+age < load || load > last {
				return silent
			}
			return lost(0, 1000)
		}
	}
	j := delayed(together(5 * day)).runUntil(4 * day).read().runUntil(5 * day)
	j.wantMessages(t)
	j.runUntil(5*day+9).wantFailing(t, true)
}

func TestALastingLossAmongBatchLoadsIsOneIncident(t *testing.T) {
	gone := map[int]uint64{}
	for n := range 2 * day {
		gone[3*day+n] = 50
	}
	j := delayed(loaded(6, 0, gone)).runUntil(3 * day).read()
	before := len(j.incidents)
	j.runUntil(5*day).wantNews(t, alert.Opened, alert.Grew)
	same(t, before+1, len(j.incidents))
	j.read().runUntil(6*day).wantNews(t, alert.Ended)
}
