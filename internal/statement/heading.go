package statement

import (
	"slices"
	"strings"
	"time"

	"whrecon/internal/output/format"
	"whrecon/internal/report"
)

// heading opens both the summary sheet and the page.
type heading struct {
	Title string
	// Open is empty once the period is closed.
	Open   string
	Result string
	Facts  []fact
}

// fact is a name and its value.
type fact struct{ Name, Value string }

func (v *view) heading() heading {
	s := v.statement
	clock := format.Clock{Zone: v.zone}
	h := heading{Title: "Statement for " + v.periodName(), Open: v.openNotice(), Result: v.result()}
	switch {
	case v.overview:
		h.Facts = append(h.Facts, fact{"Partners", format.Count(uint64(len(v.partners)))})
	case s.SplitBy != "":
		h.Facts = append(h.Facts, fact{"Partner", orNone(v.partners[0].value)})
	}
	h.Facts = append(h.Facts,
		fact{"Pair", s.Pair},
		fact{"Period", "From " + clock.Full(s.Window.Start) + " up to, but not including, " + clock.Full(s.Window.End)},
		fact{"Time zone", v.zone.String()},
		fact{"Made at", clock.Full(s.Now)},
	)
	if only := v.filters(); only != "" {
		h.Facts = append(h.Facts, fact{"Limited to", only})
	}
	if v.overview && len(s.Warnings) > 0 {
		h.Facts = append(h.Facts, fact{"Warnings", "Read the " + format.Counted(uint64(len(s.Warnings)), "warning") + " in " + JSONName + " before you send any file."})
	}
	return h
}

func (v *view) periodName() string {
	start, end := v.statement.Window.Start.In(v.zone), v.statement.Window.End.In(v.zone)
	// Midnight can be skipped when clocks change, so a month starts wherever the month before it ends.
	startsMonth := func(t time.Time) bool { return t.Add(-time.Nanosecond).Month() != t.Month() }
	if last := end.Add(-time.Nanosecond); startsMonth(start) && startsMonth(end) && last.Month() == start.Month() && last.Year() == start.Year() {
		return start.Format("January 2006")
	}
	return format.Clock{Zone: v.zone}.Between(start, end)
}

func (v *view) openNotice() string {
	const lead = "Not final: the period is still open. "
	switch window := v.statement.Window; {
	case !window.CheckedUntil.After(window.Start):
		return lead + "None of it could be checked yet."
	case window.CheckedUntil.Before(window.End):
		return lead + "It was checked up to " + format.Clock{Zone: v.zone}.Full(window.CheckedUntil) + "."
	case v.statement.Verdict == report.Open || slices.Contains(v.parts, report.BridgeInFlight):
		return lead + "Some events or changes may still arrive."
	}
	return ""
}

func (v *view) result() string {
	n := uint64(v.disputes)
	switch {
	case slices.Contains(v.parts, report.BridgeNoID):
		return "The sides differ. Some rows have no ID, so they are listed together."
	case n > 0:
		return format.Counted(n, "event") + format.Plural(n, " is", " are") + " in dispute."
	case len(v.lines) == 0:
		return "Neither side has an event in this period."
	case v.openNotice() != "":
		return "No event is in dispute so far."
	}
	return "No event is in dispute."
}

// filters keeps the chosen values from a partner of a split pair, since any of them can be another's.
func (v *view) filters() string {
	var texts []string
	for _, filter := range v.statement.Only {
		name := format.Words(filter.Dimension)
		switch {
		case v.overview || v.statement.SplitBy == "":
			texts = append(texts, name+": "+strings.Join(filter.Values, ", "))
		case filter.Dimension != v.statement.SplitBy:
			texts = append(texts, "some values of "+name)
		}
	}
	return strings.Join(texts, "; ")
}
