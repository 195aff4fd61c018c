package alert_test

import (
	"testing"
	"time"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// firstOverdue runs every so many hours for 40 days, and returns the first hour at which the checkpoint is overdue, or 0.
func firstOverdue(file recon.Side, every int, checkpoint func(now int) int) int {
	var p alert.Progress
	for now := 36; now < 40*day; now += every {
		p = p.After(at(checkpoint(now)), at(now))
		if _, overdue := p.Overdue(file); overdue {
			return now
		}
	}
	return 0
}

func TestOverdue(t *testing.T) {
	// Yesterday's file lands at 09:00.
	daily := func(now int) int { return (now - 9) / day * day }
	until := func(last int, checkpoint func(int) int) func(int) int {
		return func(now int) int { return checkpoint(min(now, last)) }
	}
	weekdays := func(now int) int {
		if (now-9)%week >= 5*day {
			return (now-9)/week*week + 4*day
		}
		return daily(now)
	}
	hourly := func(now int) int { return now - 1 }
	for _, tc := range []struct {
		name             string
		file             recon.Side
		every            int
		checkpoint       func(int) int
		earliest, latest int
	}{
		{"tables that advance", "", 1, hourly, 0, 0},
		{"tables that are checked once a day", "", day, hourly, 0, 0},
		{"tables that stop", "", 1, until(100, hourly), 102, 106},
		{"a daily file", recon.Receiver, 1, daily, 0, 0},
		{"a daily file that is checked once a day", recon.Receiver, day, daily, 0, 0},
		{"a daily file that is once three hours late", recon.Receiver, 1, func(now int) int {
			if now/day == 10 {
				return daily(now - 3)
			}
			return daily(now)
		}, 0, 0},
		{"a daily file that stops", recon.Receiver, 1, until(10*day, daily), 10*day + 10, 11*day + 9},
		{"a second file that never comes", recon.Sender, 1, until(36, daily), 2*day + 10, 3*day + 9},
		{"a file that is not made at the first weekend", recon.Receiver, 1, weekdays, 5*day + 10, 6*day + 9},
	} {
		t.Run(tc.name, func(t *testing.T) {
			if got := firstOverdue(tc.file, tc.every, tc.checkpoint); got < tc.earliest || got > tc.latest {
				t.Errorf("overdue in hour %d, want %d to %d", got, tc.earliest, tc.latest)
			}
		})
	}
	t.Run("weekends that have been seen twice", func(t *testing.T) {
		var p alert.Progress
		for now := 36; now < 8*week; now++ {
			p = p.After(at(weekdays(now)), at(now))
			if _, overdue := p.Overdue(recon.Receiver); overdue && now > 2*week+9 {
				t.Fatalf("overdue in hour %d", now)
			}
		}
		if len(p) > 30 {
			t.Errorf("%d stops are kept", len(p))
		}
	})
}

func TestAStoppedCheckpointIsOneIncident(t *testing.T) {
	j := after(start, healthy)
	var p alert.Progress
	// The job's clock follows closed, while its hours stay as they are.
	run := func(checkpoint, runs int) {
		for range runs {
			j.closed++
			p = p.After(at(checkpoint), j.now())
			r, overdue := p.Overdue("")
			j.incidents = alert.TrackOverdue(j.incidents, r, overdue, j.now())
			j.announce()
		}
	}
	run(start, 6*day)
	same(t, "overdue", brief(j.wantOne(t).Reasons))
	same(t, at(start), j.latest().Start)
	j.wantNews(t, alert.Opened, alert.Grew, alert.Grew)
	j.wantFailing(t, true)
	j.fork().mute(5).wantFailing(t, false)

	j.read()
	run(j.closed, 2)
	j.wantNews(t, alert.Recovered)
	j.wantFailing(t, false)

	j.read()
	run(j.closed, 8)
	j.wantNews(t, alert.Opened)
	same(t, 2, len(j.incidents))
}

func TestAStopAndALossOfTheSameHourStayApart(t *testing.T) {
	j := after(start, healthy).repeat(1, gap).mute(30).read()
	j.incidents = alert.TrackOverdue(j.incidents, alert.Reason{Rule: alert.Overdue, Window: span(start, start+7)}, true, j.now())
	j.announce()
	j.wantIncidents(t, span(start, start+1), span(start, start+7))
	same(t, false, j.incidents[0].ID == j.incidents[1].ID)
	j.wantNews(t, alert.Opened)
}

func TestCheckedUntil(t *testing.T) {
	hour := func(n int, inFlight uint64, blank bool) alert.Hour {
		return alert.Hour{CheckedHour: report.CheckedHour{Hour: at(n), Rows: recon.Sides[uint64]{Sender: 100}, InFlight: inFlight}, Blank: blank}
	}
	same(t, time.Time{}, alert.CheckedUntil(nil))
	same(t, at(2), alert.CheckedUntil([]alert.Hour{hour(0, 0, false), hour(1, 3, false)}))
	same(t, at(1), alert.CheckedUntil([]alert.Hour{hour(0, 0, false), hour(1, 100, false), hour(2, 0, true)}))
}

// skip records the hours of a span as not comparable, and runs.
func (j *job) skip(from, to int, why alert.Unchecked, owed recon.Side) *job {
	var skipped []alert.Skipped
	for hour := from; hour < to; hour++ {
		skipped = append(skipped, alert.Skipped{Hour: at(hour), Why: why, Owed: owed})
	}
	for ; j.closed < to; j.closed++ {
		j.warehouse = append(j.warehouse, report.CheckedHour{Hour: at(j.closed)})
	}
	j.hours = j.policy.Skip(j.hours, skipped)
	j.announce()
	return j
}

func TestSkippedHours(t *testing.T) {
	const from = 3 * day
	usual := after(from, healthy)
	t.Run("are no loss and no silence", func(t *testing.T) {
		j := usual.fork().skip(from, from+week, alert.Expired, "").repeat(2, healthy)
		j.wantMessages(t)
		same(t, alert.Expired, j.hour(from).Unchecked)
		same(t, true, j.hour(from).Blank)
	})
	t.Run("make no silence usual", func(t *testing.T) {
		usual.fork().skip(from, from+2*week, alert.Expired, "").repeat(1, silent).wantLast(t, "silence")
	})
	t.Run("keep their result, and do not recover", func(t *testing.T) {
		j := usual.fork().repeat(1, gap).repeat(day, healthy).read().skip(from, from+day, alert.Expired, "")
		j.wantMessages(t)
		same(t, 100, j.wantOne(t).Events)
		same(t, true, j.latest().Alerting)
		same(t, false, j.hour(from).Blank)
	})
	t.Run("do not end a lasting loss", func(t *testing.T) {
		j := usual.fork().repeat(day, gap).read().skip(from+day, from+2*day, alert.NoFile, "").repeat(1, gap)
		j.wantMessages(t)
		j.wantIncidents(t, span(from, j.closed))
	})
	t.Run("alert while a file is owed", func(t *testing.T) {
		j := usual.fork().skip(from, from+day, alert.NoFile, recon.Receiver).repeat(1, healthy)
		j.wantIncidents(t, span(from, from+day))
		j.wantFailing(t, true)
		same(t, recon.Receiver, j.latest().Reasons[0].File)
		for hour := from; hour < from+day; hour++ {
			j.warehouse[hour] = healthy
			j.warehouse[hour].Hour = at(hour)
		}
		j.read().revise(from, healthy).wantNews(t, alert.Recovered)
		same(t, "", j.hour(from).Unchecked)
	})
	t.Run("need no history", func(t *testing.T) {
		newJob().skip(0, day, alert.NoFile, recon.Sender).wantNews(t, alert.Opened)
	})
}
