package alert_test

import (
	"slices"
	"testing"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
)

// alarms are the messages that tell of a loss.
func (j *job) alarms() *job {
	j.messages = slices.DeleteFunc(j.messages, func(m message) bool { return m.News != alert.Opened && m.News != alert.Grew })
	return j
}

func TestAMutedGap(t *testing.T) {
	muted := limited().repeat(start, healthy).repeat(1, gap).mute(30).read()
	for _, tc := range []struct {
		name  string
		story func(*job)
		want  []message
		muted bool
	}{
		{"goes on", func(j *job) { j.repeat(20, gap) }, nil, true},
		{"gets more traffic", func(j *job) { j.repeat(1, threeGeos(0, 100, 0, geo("KZ", 800, 800).each(10, "EUR"))) }, nil, true},
		{"loses its updates too", func(j *job) { j.repeat(1, threeGeos(0, 100, 0, geo("KZ", 40, 40).as(recon.StatusMismatch))) }, nil, true},
		{"comes back", func(j *job) { j.repeat(5, healthy).repeat(2, gap) }, nil, true},
		{"recovers", func(j *job) { j.revise(start, healthy) }, nil, true},
		{"is joined by a small GEO", func(j *job) { j.repeat(1, twoGaps).repeat(1, gap) }, []message{grew(1)}, false},
		{"which is muted too", func(j *job) { j.repeat(1, twoGaps).mute(30).repeat(20, twoGaps) }, []message{grew(1)}, true},
		{"is joined by an outage", func(j *job) { j.repeat(1, outage) }, []message{grew(1)}, false},
		{"is joined by a costly loss", func(j *job) { j.repeat(1, threeGeos(0, 100, 0, costly(2000))) }, []message{grew(1)}, false},
		{"is joined by silence", func(j *job) { j.repeat(day, gap).repeat(1, silent) }, []message{grew(25)}, false},
		{"is joined by an outage twice", func(j *job) { j.repeat(2, outage).repeat(5, gap).repeat(2, outage).alarms() }, []message{grew(1), grew(8)}, false},
		{"is joined by an outage after a mended one", func(j *job) {
			j.repeat(1, outage).repeat(5, gap).revise(start+1, gap).repeat(2, outage).alarms()
		}, []message{grew(1), grew(7)}, false},
		{"is joined by a small GEO after an outage", func(j *job) {
			j.repeat(1, outage).repeat(5, gap).repeat(2, twoGaps).alarms()
		}, []message{grew(1), grew(7)}, false},
		{"is joined by silence twice", func(j *job) {
			j.repeat(day, gap).repeat(1, silent).repeat(1, gap).repeat(1, silent)
		}, []message{grew(25), grew(27)}, false},
		{"comes back with another GEO", func(j *job) { j.repeat(5, healthy).repeat(1, twoGaps) }, []message{opened(6)}, false},
		{"outlasts the mute", func(j *job) { j.repeat(40, gap) }, []message{grew(29)}, false},
		{"ends before the mute", func(j *job) { j.repeat(1, gap).repeat(40, healthy) }, nil, false},
		{"came back unannounced", func(j *job) { j.repeat(5, healthy).repeat(1, gap).repeat(40, healthy) }, []message{opened(29)}, false},
	} {
		t.Run(tc.name, func(t *testing.T) {
			j := muted.fork()
			tc.story(j)
			j.wantMessages(t, tc.want...)
			same(t, tc.muted, j.latest().MutedBy(j.mutes, j.now()) != nil)
		})
	}
}

func TestAGapThatOutlastsAShortMuteIsAnnouncedOnce(t *testing.T) {
	after(start, healthy).repeat(16, gap).mute(5).read().repeat(20, gap).wantMessages(t, grew(21))
}

func TestAMutedOutage(t *testing.T) {
	partial := hourOf(geos(50, 50, 1000)...)
	healthy := hourOf(geos(50, 0, 1000)...)
	muted := after(start, healthy).repeat(1, partial).mute(30).read()
	for _, tc := range []struct {
		name  string
		story func(*job)
		want  []message
	}{
		{"goes on", func(j *job) { j.repeat(20, partial) }, nil},
		{"shifts among segments", func(j *job) { j.repeat(1, hourOf(append(geos(50, 50, 1000), geo("KZ", 70, 1000))...)) }, nil},
		{"takes a whole GEO", func(j *job) { j.repeat(1, hourOf(append(geos(50, 50, 1000), geo("KZ", 30, 30))...)) }, []message{grew(1)}},
		{"becomes total", func(j *job) { j.repeat(1, hourOf(geos(50, 1000, 1000)...)) }, []message{grew(1)}},
		{"is followed by another", func(j *job) { j.repeat(1, healthy).repeat(1, partial) }, []message{opened(2)}},
		{"is followed by a gap in one of its segments", func(j *job) {
			j.repeat(1, healthy).repeat(1, hourOf(geo("DE", 0, 10_000), geo("G0", 30, 30)))
		}, []message{opened(2)}},
	} {
		t.Run(tc.name, func(t *testing.T) {
			j := muted.fork()
			tc.story(j)
			j.wantMessages(t, tc.want...)
		})
	}
}

func TestAMuteOfSomethingElseHidesNoLoss(t *testing.T) {
	usual := after(3*day, healthy)
	usual.fork().repeat(2, silent).mute(30).read().repeat(1, gap).wantNews(t, alert.Grew)
	twice := geo("KZ", 100, 100).as(recon.Duplicate)
	usual.fork().repeat(2, threeGeos(0, 0, 0, twice)).mute(30).read().repeat(1, threeGeos(0, 100, 0, twice)).wantNews(t, alert.Grew)
}

func TestAMuteOfManySegmentsHidesNoOther(t *testing.T) {
	for name, gaps := range map[string]int{"32": 32, "40": 40, "150": 150} {
		hour := func(more ...cell) []cell { return slices.Concat(geos(gaps, 50, 50), more) }
		known := hourOf(hour(geo("DE", 0, 100_000), geo("KZ", 0, 20))...)
		muted := after(day, healthy).repeat(2, known).mute(30).read()
		for _, tc := range []struct {
			name  string
			cells []cell
			want  []alert.News
		}{
			{"go on", hour(geo("DE", 0, 100_000), geo("KZ", 0, 20)), nil},
			{"and a small GEO", hour(geo("DE", 0, 100_000), geo("KZ", 20, 20)), []alert.News{alert.Grew}},
			{"and 2% of a large one", hour(geo("DE", 2000, 100_000), geo("KZ", 0, 20)), []alert.News{alert.Grew}},
		} {
			t.Run(name+" "+tc.name, func(t *testing.T) {
				j := muted.fork().repeat(2, hourOf(tc.cells...))
				j.wantNews(t, tc.want...)
				j.wantFailing(t, tc.want != nil)
			})
		}
	}
}
