package guess

import (
	"slices"

	"whrecon/internal/planner"
	"whrecon/internal/recon"
)

// holdsTime also takes the text and the numbers that a time is often kept as.
func (c column) holdsTime() bool {
	if c.headers != nil {
		return c.isTime() || c.matches(epochShape) || len(c.cells) == 0
	}
	return c.is(planner.KindTime, planner.KindText, planner.KindFraction) || c.is(planner.KindInteger) && c.bits >= 32
}

func (c column) isTime() bool { return c.is(planner.KindTime) }

// timesNamed puts real times before the others, so that event_date as text cannot beat ts.
func (all columns) timesNamed(v vocabulary) columns {
	return slices.Concat(all.ranked(v.rank, column.isTime), all.ranked(v.rank, func(c column) bool { return c.holdsTime() && !c.isTime() }))
}

func (g *guesser) takeTime(side recon.Side, role recon.Role, found columns, doubt Doubt) {
	c := g.take(side, role, found)
	c.Doubt = doubt
	if role == recon.OccurredAt {
		*g.occurred.Of(side) = found[0]
	}
	if !found[0].isTime() && found[0].headers == nil {
		c.Converted = planner.Expression{SQL: found[0].sql()[0], Type: found[0].typeName}
		c.SQL, c.Doubt = []recon.SQL{c.Converted.AsTime()}, ConvertedTime
	}
}

func (g *guesser) times() {
	// The sender's own time is the one to look for, since the sides may share a click's time too.
	named := recon.Sides[columns]{Sender: g.free.Sender.timesNamed(slices.Concat(eventTimes, creationTimes))}
	if len(named.Sender) == 0 {
		named.Receiver = g.free.Receiver.timesNamed(slices.Concat(eventTimes, creationTimes))
	}
	same, agreed := g.alike(named, func(c column) bool { return c.isTime() || c.matches(epochShape) }, g.sameClock)
	for _, side := range recon.BothSides {
		var shared columns
		if agreed {
			shared = columns{*same.Of(side)}
		}
		g.timesOf(side, shared)
	}
	g.clocks(g.occurred)
}

// timesOf prefers shared, which has the column whose times the other side has too, if there is one.
func (g *guesser) timesOf(side recon.Side, shared columns) {
	free := g.free.Of(side)
	arrivals := free.timesNamed(*arrivalTimes.Of(side))
	// received_timestamp is not the event's, though it ends like one that is.
	rest := slices.DeleteFunc(slices.Clone(*free), func(c column) bool { return slices.Contains(arrivals.names(), c.name) })
	events, created := rest.timesNamed(eventTimes), rest.timesNamed(creationTimes)
	unnamed := rest.ranked(anyName, func(c column) bool { return c.isTime() && versions.rank(c.name) < 0 })
	dates := rest.ranked(eventTimes.rank, func(c column) bool { return c.is(planner.KindDate) })
	if g.file(side) != nil && len(dates) == 0 {
		dates = rest.ranked(anyName, column.isDay)
	}
	unreadable := rest.ranked(eventTimes.rank, func(c column) bool { return c.headers != nil })
	switch {
	case len(shared) > 0:
		g.takeTime(side, recon.OccurredAt, slices.Concat(shared, slices.Concat(events, created).without(shared[0].name)), NoDoubt)
		arrivals = slices.Concat(arrivals, created).without(shared[0].name)
	case len(events) > 0 && (events[0].isTime() || len(created) == 0 || !created[0].isTime()):
		g.takeTime(side, recon.OccurredAt, events, NoDoubt)
		arrivals = append(arrivals, created...)
	case len(created) > 0 && len(arrivals) > 0:
		g.takeTime(side, recon.OccurredAt, created, NoDoubt)
	case len(created) > 0:
		g.takeTime(side, recon.OccurredAt, created, CreationTime)
	case len(arrivals) > 0:
		g.takeTime(side, recon.OccurredAt, slices.Concat(arrivals, unnamed), NoDoubt)
		g.ignore(recon.OccurredAt, side, ArrivalOnly)
	case len(unnamed) > 0:
		g.takeTime(side, recon.OccurredAt, unnamed, UnknownTime)
	case len(dates) > 0:
		g.takeTime(side, recon.OccurredAt, dates, NoDoubt)
		g.ignore(recon.OccurredAt, side, DateOnly)
	case len(unreadable) > 0:
		// The reader says what is wrong with its values.
		g.takeTime(side, recon.OccurredAt, unreadable, NoDoubt)
	default:
		g.add(side, Choice{Role: recon.OccurredAt, Others: free.ranked(anyName, column.holdsTime).names()})
	}
	if len(arrivals) > 0 {
		g.takeTime(side, recon.RecordedAt, arrivals, NoDoubt)
	}
}

func (g *guesser) version() {
	found := g.find(versions, func(c column) bool { return c.isTime() || c.is(planner.KindInteger) && c.bits <= 64 })
	bestPair(&found, func(s, r column) int { return 4 * costIf(s.kind != r.kind) })
	doubt := NoDoubt
	switch {
	case !g.onBoth(recon.StatusVersion, found):
	case found.Sender[0].isTime() && found.Receiver[0].isTime():
		doubt = OwnClock
	case found.Sender[0].isTime():
		g.ignore(recon.StatusVersion, recon.Receiver, Unlike)
	case found.Receiver[0].isTime():
		g.ignore(recon.StatusVersion, recon.Sender, Unlike)
	}
	for _, side := range recon.BothSides {
		// Even ignored, it says which of a side's rows is the current one.
		if candidates := *found.Of(side); len(candidates) > 0 {
			g.take(side, recon.StatusVersion, candidates).Doubt = doubt
		}
	}
}
