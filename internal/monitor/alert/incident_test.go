package alert_test

import (
	"testing"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/report"
)

func TestMessages(t *testing.T) {
	usual := after(start, healthy)
	for _, tc := range []struct {
		name  string
		story func(*job)
		want  []message
	}{
		{"a steady outage, across midnights", func(j *job) { j.repeat(70, outage) }, []message{opened(0), grew(3), grew(15), grew(63)}},
		{"a steady silence", func(j *job) { j.repeat(day, healthy).repeat(20, silent) }, []message{opened(24), grew(27), grew(39)}},
		{"healthy hours end a gap, and do not mend it", func(j *job) { j.repeat(1, gap).repeat(30, healthy) }, []message{opened(0), ended(1)}},
		{"an outage ends", func(j *job) { j.repeat(3, outage).repeat(30, healthy) }, []message{opened(0), ended(3)}},
		{"an outage ends within an hour", func(j *job) {
			j.repeat(2, outage).repeat(1, threeGeos(2000, 20, 6)).repeat(30, healthy)
		}, []message{opened(0), ended(3)}},
		{"two losses apart", func(j *job) { j.repeat(1, gap).repeat(1, healthy).repeat(1, gap) }, []message{opened(0), ended(1), opened(2)}},
		{"a lesser loss joins", func(j *job) { j.repeat(1, gap).repeat(1, twoGaps) }, []message{opened(0), grew(1)}},
		{"an outage joins a long gap", func(j *job) {
			j.repeat(17, gap).repeat(1, threeGeos(1000, 100, 3))
		}, []message{opened(0), grew(3), grew(15), grew(17)}},
		{"a gap hides no second outage", func(j *job) {
			j.repeat(3, gap).repeat(1, outage).repeat(5, gap).read().repeat(2, outage)
		}, []message{grew(9)}},
		{"an outage ends and leaves a gap", func(j *job) { j.repeat(2, outage).repeat(12, gap) }, []message{opened(0), changed(4)}},
		{"recovery needs every hour", func(j *job) {
			j.repeat(2, gap).repeat(1, healthy).revise(start, healthy).repeat(1, healthy).revise(start+1, healthy)
		}, []message{opened(0), ended(2), recovered(3)}},
		{"it opens again", func(j *job) {
			j.repeat(1, gap).revise(start, healthy).repeat(1, healthy).revise(start, gap)
		}, []message{opened(0), recovered(0), opened(1)}},
		{"a silent hour gets rows", func(j *job) {
			j.repeat(day, healthy).repeat(1, silent).repeat(2, healthy).revise(start+day, healthy)
		}, []message{opened(24), ended(25), recovered(26)}},
		{"a silent hour gets only the sender's rows", func(j *job) {
			j.repeat(day, healthy).repeat(1, silent).repeat(2, healthy).read().revise(start+day, outage)
		}, []message{grew(26)}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			j := usual.fork()
			tc.story(j)
			j.wantMessages(t, tc.want...)
		})
	}
}

func TestANewCauseIsAnnouncedOnce(t *testing.T) {
	told := after(start, healthy).repeat(5, outage).read()
	diagnose := func(j *job, code report.CauseCode, events uint64) *job {
		j.latest().Diagnose([]report.Cause{{Code: code, Events: events}}, at(j.closed))
		j.announce()
		return j
	}
	for _, tc := range []struct {
		name  string
		story func(*job)
		want  []message
	}{
		{"while it lasts", func(j *job) { diagnose(j, report.Refused, 50_000).repeat(5, outage) }, []message{changed(5)}},
		{"as it ends", func(j *job) { diagnose(j, report.Outage, 50_000).repeat(5, healthy) }, []message{ended(5)}},
		{"after its end", func(j *job) { diagnose(j.repeat(2, healthy), report.Outage, 50_000).repeat(5, healthy) }, []message{ended(5), changed(6)}},
		{"one that comes back", func(j *job) {
			for _, code := range []report.CauseCode{report.Refused, report.Outage, report.Refused} {
				diagnose(j, code, 50_000).repeat(1, outage)
			}
		}, []message{changed(5), changed(6)}},
		{"a minor one is no news", func(j *job) { diagnose(j, report.Refused, 50).repeat(5, outage) }, nil},
		{"nor is none", func(j *job) { diagnose(j, report.Unexplained, 50_000).repeat(5, outage) }, nil},
	} {
		t.Run(tc.name, func(t *testing.T) {
			j := told.fork()
			tc.story(j)
			j.wantMessages(t, tc.want...)
		})
	}
}

func TestAnIncidentsFigures(t *testing.T) {
	j := after(start, healthy).repeat(1, gap).repeat(1, twoGaps)
	i := j.wantOne(t)
	same(t, "20260603T00", i.ID)
	same(t, alert.Figures{Events: 230, Missing: 230, AtStake: euros(2300), Flagged: 230, AlertingHours: 2}, i.Figures)
	same(t, []report.Segment{geo("KZ", 0, 0).segment, geo("BR", 0, 0).segment}, i.Segments)

	j.revise(start-1, gap).wantIncidents(t, span(start-1, start+2))
	for hour := start - 1; hour < start+2; hour++ {
		j.revise(hour, healthy)
	}
	i = j.wantOne(t)
	same(t, "20260603T00", i.ID)
	same(t, alert.Figures{}, i.Figures)
	same(t, 330, i.PeakEvents)
	same(t, at(start+2), i.OpenedAt)
	same(t, at(start+3), i.RecoveredAt)
	j.wantFailing(t, false)
}

func TestAFilledGapJoinsTwoIncidents(t *testing.T) {
	j := after(start, healthy).repeat(1, gap).repeat(1, healthy).repeat(1, gap).read().revise(start+1, gap)
	j.wantIncidents(t, span(start, start+3))
	j.wantMessages(t)
	same(t, "20260603T00", j.latest().ID)
	same(t, true, j.latest().Is("20260603T02"))
}

func TestWhatRecoveredUnannouncedSaysNothing(t *testing.T) {
	j := after(start, healthy).repeat(1, gap)
	unannounced := alert.Track(nil, j.hours, j.now())
	j.revise(start, healthy)
	if news, due := alert.Track(unannounced, j.hours, j.now())[0].Due(j.hours, nil, j.now()); due {
		t.Errorf("%s is due", news)
	}
}

func TestAnIncidentOutlivesItsHours(t *testing.T) {
	j := after(start, healthy).repeat(3, gap)
	want := j.latest().Figures
	for _, hours := range [][]alert.Hour{j.hours[start+1:], j.hours[start+1:], j.hours, {{CheckedHour: report.CheckedHour{Hour: at(500)}}}, nil} {
		j.incidents = alert.Track(j.incidents, hours, j.now())
		j.wantIncidents(t, span(start, start+3))
		same(t, want, j.latest().Figures)
		same(t, true, j.latest().Alerting)
	}
}

func TestOnlyEventsThatArriveAreARecovery(t *testing.T) {
	told := after(start, lost(0, 1000)).repeat(1, lost(311, 1000)).repeat(2, lost(0, 1000)).read()
	t.Run("the sender reloads the day", func(t *testing.T) {
		// The lost events have new arrival times, so they look as if they were on their way.
		reloaded := lost(311, 1000)
		reloaded.Affected, reloaded.Findings, reloaded.Groups, reloaded.InFlight = 0, nil, nil, 1000
		j := told.fork().revise(start, reloaded).repeat(1, lost(0, 1000))
		same(t, 311, j.wantOne(t).Events)
		j.wantFailing(t, true)
		j.fork().revise(start, lost(311, 1000)).wantMessages(t)
		j.fork().revise(start, lost(0, 1000)).wantNews(t, alert.Recovered)
	})
	for name, hour := range map[string]report.CheckedHour{"the lost events": lost(0, 689), "every event": silent} {
		t.Run("the sender deletes "+name, func(t *testing.T) {
			j := told.fork().revise(start, hour)
			same(t, true, j.wantOne(t).RecoveredAt.IsZero())
			for _, m := range j.messages {
				same(t, false, m.News == alert.Recovered)
			}
		})
	}
}
