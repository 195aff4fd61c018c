package alert_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	quarter = 90 * day
	// quickVolume keeps the run short when no seeds are given.
	quickVolume = 200
)

var traffics = []traffic{
	{name: "plain 100", volume: 100, tail: 1},
	{name: "plain 2000", volume: 2000, tail: 1},
	{name: "plain 100000", volume: 100_000, tail: 1},
	{name: "retries with arrival times", volume: 2000, tail: 1, retried: 0.009, recorded: true},
	{name: "retries without", volume: 2000, tail: 1, retried: 0.009},
	{name: "6-hourly loads", volume: 2000, tail: 1, loadEvery: 6},
	{name: "nightly loads and updates", volume: 2000, tail: 1, loadEvery: 24, loadJitter: 2, updated: 0.3},
	{name: "duplicates", volume: 2000, tail: 1, doubled: 0.08},
	{name: "quiet nights and heavy tails", volume: 500, tail: 2, quietNights: true},
	{name: "all but loads", volume: 2000, tail: 2, retried: 0.009, recorded: true, updated: 0.3, doubled: 0.08, quietNights: true},
}

// simulation is a job on a world. As a new job does, it begins with the three days before its first run.
type simulation struct {
	*world
	*job
}

func newSimulation(seed uint64, t traffic) simulation {
	s := simulation{newWorld(seed, t), newJob()}
	s.policy.Values = t.values
	s.job.view = func(hour int) report.CheckedHour { return s.world.view(hour, s.closed+1) }
	return s
}

// step draws the next hour, lets it be damaged, and runs the job.
func (s simulation) step(damage func()) {
	s.next()
	damage()
	closed := len(s.world.hours)
	if closed < recheck {
		return
	}
	if closed%6 == 0 {
		s.policy.Recorded = s.outstanding()
	}
	from := closed - recheck
	if closed%day == 0 {
		from = closed - lastUpdate - 3*day
	}
	s.run(closed, from)
}

// seeds reads WHRECON_TEST_SEEDS, a count or a range. Seed 1 and those above 1000 are for tuning.
func seeds(t *testing.T) (first, last uint64, given bool) {
	text := os.Getenv("WHRECON_TEST_SEEDS")
	from, to, isRange := strings.Cut(cmp.Or(text, "1"), "-")
	if !isRange {
		from, to = "1", from
	}
	first, errFirst := strconv.ParseUint(from, 10, 64)
	last, errLast := strconv.ParseUint(to, 10, 64)
	if errFirst != nil || errLast != nil || first > last {
		t.Fatal("WHRECON_TEST_SEEDS must look like 20 or 5-9")
	}
	return first, last, text != ""
}

// score counts what the job made of one-hour losses. A false incident is one that opens with no planted loss
// in it, or a message that a loss grew when none did. Those that open before the job has run for
// learning hours, and so could not have seen events come late, are counted apart.
type score struct {
	hours, planted, caught, named int
	falseIncidents, whileLearning int
}

const learning = 3 * day

func (o *score) simulate(t *testing.T, seed uint64, kind traffic, hours int) {
	s := newSimulation(seed, kind)
	planted, seen := map[int]report.Segment{}, map[string]bool{}
	next := recheck + learning + s.IntN(3*day)
	for hour := range recheck + hours {
		messages := len(s.messages)
		s.step(func() {
			if hour < next {
				return
			}
			if victim := s.plant(len(planted)%2 == 0); victim != "" {
				planted[hour], next = victim, hour+3+s.IntN(3*day)
			}
		})
		fresh := false
		for when, victim := range planted {
			// It must alert within two runs of when it could first be seen.
			visible := max(when+2, s.loadedAt(when))
			fresh = fresh || hour+2 >= visible && hour < visible+2*day
			if hour+2 == visible+1 {
				o.judge(t, s.hour(when), victim)
			}
		}
		for _, i := range s.incidents {
			holdsLoss := slices.ContainsFunc(i.Hours, func(h alert.HourFigures) bool { return planted[int(h.Hour.Sub(monday).Hours())] != "" })
			if !seen[i.ID] && !holdsLoss {
				o.blame(t, seed, hour, i.Reasons)
			}
			seen[i.ID] = true
		}
		if !fresh && slices.Contains(s.messages[messages:], message{hour, alert.Grew}) && hour >= recheck+learning {
			o.blame(t, seed, hour, nil)
		}
	}
	o.hours += hours
}

func (o *score) judge(t *testing.T, h *alert.Hour, victim report.Segment) {
	o.planted++
	if !h.Alerting() {
		t.Logf("missed %v at %s", victim.Values(), h.Hour)
		return
	}
	o.caught++
	if slices.ContainsFunc(h.Marks, func(m alert.Mark) bool {
		return m.Segment != "" && (victim.Holds(m.Segment) || m.Segment.Holds(victim) || slices.Contains(m.Also, victim))
	}) {
		o.named++
	}
}

func (o *score) blame(t *testing.T, seed uint64, hour int, reasons []alert.Reason) {
	if hour < recheck+learning {
		o.whileLearning++
	} else {
		o.falseIncidents++
	}
	text, err := json.Marshal(reasons)
	if err != nil {
		t.Fatal(err)
	}
	t.Logf("seed %d, hour %d: false: %s", seed, hour, text)
}

func TestSimulationOfShortLosses(t *testing.T) {
	first, last, given := seeds(t)
	for _, kind := range traffics {
		hours := quarter
		if !given {
			hours, kind.volume = 8*day, min(kind.volume, quickVolume)
		}
		t.Run(kind.name, func(t *testing.T) {
			t.Parallel()
			var o score
			for seed := first; seed <= last; seed++ {
				o.simulate(t, seed, kind, hours)
			}
			quarters := float64(o.hours) / quarter
			t.Logf("RESULT %d planted, %d caught, %d named; %.2f false a quarter (%d), and %.1f a run while learning",
				o.planted, o.caught, o.named, float64(o.falseIncidents)/quarters, o.falseIncidents, float64(o.whileLearning)/float64(last-first+1))
			if float64(o.falseIncidents) > quarters {
				t.Error("more than one false incident a quarter")
			}
			if o.planted == 0 || o.caught*100 < o.planted*99 {
				t.Error("under 99% of the planted losses were caught")
			}
		})
	}
}

// lastingLoss takes a share of a segment's events in each hour since it began.
type lastingLoss struct {
	name    string
	start   int
	segment report.Segment
	share   func(hours int) float64
}

func steady(share float64) func(int) float64 { return func(int) float64 { return share } }

var lastingLosses = []lastingLoss{
	{"10% from the first hour", 0, "", steady(0.1)},
	{"1.5% from the first hour", 0, "", steady(0.015)},
	{"1.2% after a week", week + 5, "", steady(0.012)},
	{"0.3% to 13% in three weeks", week, "", func(hours int) float64 { return 0.003 + 0.127*float64(hours)/(3*week) }},
	{"a campaign", week + 13, report.SegmentOf(map[recon.Role]string{recon.Campaign: "C5"}), steady(1)},
}

// The loss is over the ceiling from the first hour whose last day has truly lost over 1%. The job must
// exit 1 within a day of when it could see that hour, and in each run from then until the loss stops.
func (loss lastingLoss) simulate(t *testing.T, seed uint64, kind traffic, hours int) (delay int) {
	s := newSimulation(seed, kind)
	over, alerted, end := -1, -1, loss.start+hours
	for hour := range end + 3*day {
		s.step(func() {
			if hour >= loss.start && hour < end {
				s.lose(loss.segment, loss.share(hour-loss.start))
			}
		})
		var lost, all uint64
		for _, h := range s.world.hours[max(hour+1-day, 0):] {
			lost, all = lost+h.lost, all+h.all
		}
		if over < 0 && hour >= loss.start && lost >= 5 && lost*100 > all {
			over = max(hour, s.loadedAt(hour)-2, recheck-1)
		}
		lasting := slices.ContainsFunc(s.incidents, func(i alert.Incident) bool {
			return i.Alerting && slices.ContainsFunc(i.Concerns, func(r alert.Reason) bool { return r.Kind == recon.Missing && r.End.After(at(loss.start)) })
		})
		switch {
		case hour >= end:
		case alerted >= 0 && hour > week+day && slices.Contains(s.messages, message{hour, alert.Ended}):
			t.Errorf("seed %d: a message in hour %d said that the loss had ended", seed, hour)
		case lasting && s.failing() && alerted < 0:
			alerted = hour
		case (!lasting || !s.failing()) && (alerted >= 0 || over >= 0 && hour >= over+day):
			t.Fatalf("seed %d: quiet in hour %d, though over the ceiling since hour %d", seed, hour, over)
		}
	}
	var own []alert.Incident
	for _, i := range s.incidents {
		if i.Alerting && i.End.After(at(alerted+2*day)) && i.Start.Before(at(end)) {
			own = append(own, i)
		}
	}
	if len(own) != 1 || own[0].Lasting || own[0].End.Before(at(end-day)) || !own[0].Announced.Over {
		t.Errorf("seed %d: the loss ended in hour %d, with %d incidents and the messages %v", seed, end, len(own), s.messages)
	}
	return alerted - over
}

func TestSimulationOfLastingLosses(t *testing.T) {
	first, last, given := seeds(t)
	for n, kind := range traffics {
		for k, loss := range lastingLosses {
			// With no seeds given, each kind of traffic gets one kind of loss. Retries cost most, so only the last mix has them.
			if !given && (k != n%len(lastingLosses) || kind.retried > 0 && kind.updated == 0) {
				continue
			}
			t.Run(fmt.Sprint(kind.name, ", ", loss.name), func(t *testing.T) {
				t.Parallel()
				kind, hours, longest := kind, 3*week, -never
				if !given {
					hours, kind.volume = 6*day, min(kind.volume, quickVolume)
				}
				for seed := first; seed <= last; seed++ {
					longest = max(longest, loss.simulate(t, seed, kind, hours))
				}
				t.Logf("RESULT alerted at most %d hours after passing the ceiling", longest)
			})
		}
	}
}
