package status

import (
	"cmp"
	"context"
	"slices"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/monitor/alert"
	"whrecon/internal/monitor/history"
	"whrecon/internal/output/incidents"
	"whrecon/internal/recon"
	"whrecon/internal/store"
	"whrecon/internal/when"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
	// CalendarDays fit within what a state holds, so a calendar costs no more reading.
	CalendarDays = 28

	unreadable = "its state cannot be read"
)

// Reader reads pairs from a store.
type Reader struct {
	Store *store.Store
	// Trends fills in each Standing's Trend.
	Trends bool
	// Notes adds what people wrote: a confirmed cause, and a mute's reason.
	Notes bool
}

// Pair is all that was read of one. It holds figures and no states, so thousands of values fit.
type Pair struct {
	whole Standing
	// split is false until the job watches some value by itself.
	split  bool
	values []Row
}

// reading is a Reader at work on one pair.
type reading struct {
	Reader
	pair *config.Pair
	now  time.Time
}

// Read always has a result. What it fails to read is in there as not checked, so that it hides nothing else.
func (r Reader) Read(ctx context.Context, pair *config.Pair, now time.Time) (*Pair, error) {
	at := reading{r, pair, now.Truncate(time.Second)}
	p := &Pair{whole: at.blank(NotChecked, unreadable)}
	h, err := history.Open(ctx, r.Store, pair.Name)
	halt := unreadable
	if err == nil {
		halt = stopped(pair, h.State, now)
		p.whole, err = at.standing(ctx, h, h.State, halt)
		p.split = len(h.Values()) > 0 && h.State.Split.By == pair.SplitBy
	}
	standings := at.listed(p.split, halt)
	if p.split {
		for _, value := range h.Values() {
			standings[value] = at.blank(NotChecked, unreadable)
		}
		err = cmp.Or(err, h.EachValue(ctx, h.Values(), func(own *history.History, locked func(func())) error {
			s, err := at.standing(ctx, own, h.State, cmp.Or(halt, behind(pair, h.State, alert.CheckedUntil(own.State.Hours), now)))
			locked(func() { standings[*own.Value] = s })
			return err
		}))
		// The findings in its hours are its values', which speak for themselves.
		if p.whole.State != NotChecked && p.whole.Incident == nil {
			p.whole.State, p.whole.Reason = OK, ""
		}
	}
	for value, s := range standings {
		p.values = append(p.values, Row{Pair: pair.Name, Value: value, SplitBy: pair.SplitBy, Standing: s})
	}
	return p, err
}

// listed stands in for the values that the config names, so that one which never came is not just left out.
func (r reading) listed(split bool, halt string) map[string]Standing {
	standings := map[string]Standing{}
	for _, settings := range r.pair.Values {
		for _, value := range settings.Values {
			standings[value] = r.blank(NotChecked, cmp.Or(halt, "no run has checked it yet"))
			if split && halt == "" {
				standings[value] = r.blank(Silent, "the job has seen no event of it")
			}
		}
	}
	return standings
}

func (r reading) blank(state State, reason string) Standing {
	s := r.figures(nil)
	s.State, s.Reason = state, reason
	return s
}

func (r reading) figures(hours []history.Hour) Standing {
	back := func(from, to time.Duration) Span {
		return sum(recon.Window{Start: r.now.Add(-from), End: r.now.Add(-to)}, hours)
	}
	s := Standing{Config: r.pair, Timezone: r.pair.Zone.String(), Day: back(day, 0), Week: back(week, 0)}
	if r.Trends {
		s.Trend = &Trend{Days: make([]Span, CalendarDays), WeekBefore: back(2*week, week)}
		date := when.DayOf(r.now, r.pair.Zone)
		for i := range slices.Backward(s.Trend.Days) {
			s.Trend.Days[i], date = sum(date, hours), when.DayOf(date.Start.Add(-1), r.pair.Zone)
		}
	}
	return s
}

func (r reading) standing(ctx context.Context, h *history.History, whole *history.State, halt string) (Standing, error) {
	hours, err := r.hours(ctx, h)
	s := r.figures(hours)
	s.LastRun, s.CheckedUntil = lastRun(whole).UTC(), alert.CheckedUntil(h.State.Hours)
	s.VerifiedUntil = recon.Earliest(h.State.VerifiedUntil(), s.CheckedUntil).UTC()
	if err == nil {
		err = r.addIncidents(ctx, h, &s)
	}
	if err != nil {
		return r.blank(NotChecked, unreadable), err
	}
	s.judge(halt)
	return s, nil
}

// hours reads the history's files only for a time so long ago that the state has let go of its hours.
func (r reading) hours(ctx context.Context, h *history.History) (hours []history.Hour, err error) {
	window := recon.Window{Start: r.now.Add(-week), End: r.now}
	if r.Trends {
		window.Start = r.now.Add(-(CalendarDays + 1) * day)
	}
	ahead := h.State.CheckedUntil.Sub(r.now)
	if ahead <= day || !window.Start.Before(h.State.Oldest()) {
		return h.State.Lines(window), nil
	}
	calendar, err := h.Calendar(ctx, r.pair.Zone, int(ahead/day)+CalendarDays+3)
	for _, date := range calendar.Days {
		hours = append(hours, date.Hours...)
	}
	return slices.DeleteFunc(hours, func(h history.Hour) bool { return !window.Contains(h.Hour) }), err
}

// addIncidents takes those that counted in the last run, so that a job which stops does not age them away.
func (r reading) addIncidents(ctx context.Context, h *history.History, s *Standing) (err error) {
	since := when.StartOfHour(recon.Earliest(r.now, s.LastRun).Add(-r.pair.Recheck), r.pair.Zone)
	var open []history.Incident
	for _, incident := range h.State.Incidents {
		if incident.Current(since) && incident.Start.Before(r.now) {
			open = append(open, h.State.Standing(&incident, r.now))
		}
	}
	if len(open) == 0 {
		return nil
	}
	worst := slices.MaxFunc(open, func(a, b history.Incident) int {
		return cmp.Or(urgency(a)-urgency(b), cmp.Compare(a.Affected, b.Affected))
	})
	if r.Notes {
		worst, err = h.Incident(ctx, worst.ID, r.now)
	} else if worst.Mute != nil {
		worst.Mute.Reason = ""
	}
	view := incidents.Formatter{Zone: r.pair.Zone}.View(worst)
	s.OpenIncidents, s.Incident = len(open), &Incident{
		ID: worst.ID, Window: worst.Window, AgeSeconds: int64(r.now.Sub(worst.Start) / time.Second), Lasting: worst.Lasting,
		Affected: worst.Affected, AtStake: worst.AtStake, Headline: view.Headline(), Cause: view.LeadingCause(), Mute: worst.Mute,
	}
	return err
}

// urgency is highest for an incident that is not muted, and then for one that goes on.
func urgency(i history.Incident) (n int) {
	if i.Mute == nil {
		n += 2
	}
	if i.Lasting {
		n++
	}
	return n
}
