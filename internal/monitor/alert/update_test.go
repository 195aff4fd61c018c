package alert_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

func TestDecisionsAreSticky(t *testing.T) {
	clean := lost(0, 1000)
	usual := limited().repeat(start, clean)
	for _, tc := range []struct {
		name          string
		first, second report.CheckedHour
		want          string
	}{
		{"more events are sent", lost(10, 1000), lost(10, 5000), "total"},
		{"and one more is lost", lost(10, 1000), lost(11, 5000), "total"},
		{"some arrive late", lost(10, 1000), lost(6, 5000), "total"},
		{"enough arrive late", lost(10, 1000), lost(5, 1000), ""},
		{"the costly one arrives", hourOf(tens(1, 1000), costly(890)), hourOf(tens(1, 1001)), ""},
		{"the cheap one arrives", hourOf(tens(1, 1000), costly(890)), hourOf(tens(0, 1000), costly(890)), "EUR"},
		{"more are found", lost(2, 1000), lost(20, 1000), "total"},
		{"the loss moves", hourOf(geo("KZ", 9, 9), geo("BR", 0, 9000)), hourOf(geo("KZ", 0, 9), geo("BR", 9, 9000)), ""},
		{"some arrive, and as many new ones are lost", hourOf(geo("BR", 9, 9000)), hourOf(geo("KZ", 9, 9), geo("BR", 0, 9000)), "KZ"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			usual.fork().repeat(1, tc.first).repeat(3, clean).revise(start, tc.second).wantReasons(t, start, tc.want)
		})
	}

	// moved gives two days another background and drills the third again. Missing events that go would count as late.
	twice := func(n uint64) report.CheckedHour { return hourOf(some(n, 1000).as(recon.Duplicate)) }
	moved := func(from, to uint64) *job {
		j := after(start, twice(from)).repeat(1, twice(12))
		for hour := range start {
			j.warehouse[hour] = twice(to)
			j.warehouse[hour].Hour = at(hour)
		}
		return j.revise(0, twice(to)).revise(day, twice(to)).revise(start, twice(12))
	}
	t.Run("the baseline rises", func(t *testing.T) { moved(0, 4).wantLast(t, "duplicate total") })
	t.Run("the baseline falls", func(t *testing.T) {
		j := moved(4, 0)
		j.wantLast(t, "")
		j.configure(func(*report.Thresholds) {}).wantLast(t, "duplicate total")
	})
	t.Run("the rest of the day dilutes a span", func(t *testing.T) {
		j := usual.fork().repeat(3, lost(4, 100)).repeat(20, clean)
		j.wantReasons(t, start, "total")
		j.revise(start+1, lost(50, 100)).wantReasons(t, start, "total")
		for n := range 3 {
			j.revise(start+n, lost(0, 100))
		}
		j.wantFailing(t, false)
	})
}

func TestUpdateKeepsTheHoursThatWereNotDrilled(t *testing.T) {
	j := after(start, lost(0, 1000)).repeat(1, lost(50, 1000)).repeat(day, lost(0, 1000))
	six, seven := lost(0, 6), lost(0, 7)
	six.Hour, seven.Hour = at(50), at(51)
	got := j.policy.Update(j.hours, alert.Drilled{Day: span(48, 72), Hours: []report.CheckedHour{six, seven}})
	same(t, encode(t, j.hours[:50]), encode(t, got[:50]))
	same(t, encode(t, j.hours[52:]), encode(t, got[52:]))
	same(t, []uint64{6, 7}, []uint64{got[50].Rows.Sender, got[51].Rows.Sender})
}

func TestASegmentKeepsItsNormalWhenAnOldDayIsDrilled(t *testing.T) {
	j := after(12*day, hourOf(geo("DE", 10, 100_000), geo("BR", 80, 10_000))).read()
	j.revise(3*day, hourOf(geo("DE", 10, 100_000), geo("BR", 81, 10_000))).wantReasons(t, 3*day, "")
	j.wantMessages(t)
}

// eventful closes or revises one hour at random.
func eventful(j *job, random *rand.Rand) {
	hours := []report.CheckedHour{
		gap, twoGaps, outage, silent, threeGeos(20, 0, 3), threeGeos(0, 0, 0, costly(500_000)), threeGeos(0, 0, 0, geo("KZ", 90, 90).as(recon.Duplicate)),
	}
	h := threeGeos(random.Uint64N(10), random.Uint64N(2), 0)
	if random.IntN(5) == 0 {
		h = hours[random.IntN(len(hours))]
	}
	switch n := random.IntN(20); {
	case n < 4 && j.closed > 0:
		j.revise(max(j.closed-1-random.IntN(30), 0), h)
	case n == 4 && len(j.incidents) > 0:
		j.mute(10)
	case n < 10 && j.closed > 0:
		j.close(j.warehouse[j.closed-1])
	default:
		j.close(h)
	}
}

func TestTheStateSurvivesJSON(t *testing.T) {
	for seed := range uint64(2) {
		kept, read := after(start, healthy), after(start, healthy)
		a, b := rand.New(rand.NewPCG(seed, 1)), rand.New(rand.NewPCG(seed, 1))
		for step := range 80 {
			eventful(kept, a)
			eventful(read, b)
			if step%4 == 0 {
				read.hours, read.incidents, read.mutes = stored(t, read.hours), stored(t, read.incidents), stored(t, read.mutes)
			}
		}
		read.wantMessages(t, kept.messages...)
		if encode(t, kept.hours) != encode(t, read.hours) || encode(t, kept.incidents) != encode(t, read.incidents) {
			t.Errorf("seed %d: the states differ", seed)
		}
	}
}

func TestASecondRunSaysNothingNew(t *testing.T) {
	usual := after(start, healthy)
	for seed := range uint64(5) {
		j, random := usual.fork(), rand.New(rand.NewPCG(seed, 2))
		for step := range 80 {
			eventful(j, random)
			j.announce()
			again := j.fork().read()
			again.drill((j.closed - 1) / day)
			if again.announce(); len(again.messages) > 0 {
				t.Errorf("seed %d, step %d: %v after %v", seed, step, again.messages, j.messages)
				break
			}
		}
	}
}

func TestArgumentsAreNotChanged(t *testing.T) {
	j, random := after(start, healthy), rand.New(rand.NewPCG(1, 3))
	for range 60 {
		eventful(j, random)
	}
	drilled := alert.Drilled{Day: span(start, start+day), Whole: true, Counted: []report.Segment{geo("DE", 0, 0).segment, geo("KZ", 0, 0).segment}}
	for hour := start; hour < start+day; hour++ {
		h := threeGeos(5, uint64(hour%2*100), 0)
		h.Hour = at(hour)
		drilled.Hours = append(drilled.Hours, h)
	}
	progress := alert.Progress{}.After(at(1), at(2))
	raised := j.policy
	raised.Thresholds.MinEvents = 1_000_000
	state := func() string {
		return encode(t, j.hours) + encode(t, j.incidents) + encode(t, progress) + fmt.Sprint(drilled)
	}
	for name, call := range map[string]func(){
		"Update": func() { j.policy.Update(j.hours, drilled) },
		"Review": func() { raised.Review(j.hours, j.policy.Thresholds) },
		"Skip": func() {
			j.policy.Skip(j.hours, []alert.Skipped{{Hour: at(start), Why: alert.NoFile, Owed: recon.Sender}})
		},
		"Track": func() { alert.Track(j.incidents, j.policy.Update(j.hours, drilled)[start+9:], at(500)) },
		"TrackOverdue": func() {
			alert.TrackOverdue(j.incidents, alert.Reason{Rule: alert.Overdue, Window: span(0, 9)}, true, at(500))
		},
		"After": func() { progress.After(at(1), at(9)) },
	} {
		before := state()
		if call(); state() != before {
			t.Errorf("%s has changed its arguments", name)
		}
	}
}

// sizes returns the bytes of one day, with its detail and after that is dropped. Each hour has findings in other segments.
func sizes(t *testing.T, segments int, missing uint64) (detailed, trimmed int) {
	t.Helper()
	j := newJob()
	for hour := range day {
		cells := []cell{geo("DE", 0, 1_000_000)}
		for n := range segments / day {
			cells = append(cells, geo(fmt.Sprintf("G%02d-%03d", hour, n), missing, 20))
		}
		h := hourOf(cells...)
		h.Hour = at(hour)
		j.warehouse = append(j.warehouse, h)
	}
	j.run(day, day)
	detailed = len(encode(t, j.hours))
	j.skip(10*day, 10*day+1, alert.Expired, "")
	return detailed, len(encode(t, j.policy.Update(j.hours, alert.Drilled{Day: span(10*day, 11*day)})))
}

func TestTheStateIsBounded(t *testing.T) {
	t.Run("with thousands of segments that lose an event", func(t *testing.T) {
		detailed, trimmed := sizes(t, 5000, 1)
		if size := 8*detailed + (keptHours/day-8)*trimmed; size > 1_000_000 {
			t.Errorf("a day takes %d bytes at first and %d later, so the history takes %d", detailed, trimmed, size)
		}
	})
	t.Run("with thousands that are lost whole", func(t *testing.T) {
		fewer, _ := sizes(t, 1200, 20)
		if more, _ := sizes(t, 3600, 20); more > fewer*11/10 {
			t.Errorf("a day takes %d bytes, and %d with a third of the segments", more, fewer)
		}
	})
}
