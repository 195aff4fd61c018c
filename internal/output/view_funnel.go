package output

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// FunnelView puts a funnel into the words that the terminal and the HTML page share.
type FunnelView struct {
	*report.Funnel
	// Whole has the funnel's name, window and exponents, for the words that a drill has too.
	Whole ReportView
}

// NewFunnelView shows times in the given zone.
func NewFunnelView(f *report.Funnel, zone *time.Location) FunnelView {
	return FunnelView{f, NewReportView(&report.Report{Pair: f.Funnel, Window: f.Window, Only: f.Only, Exponents: f.Exponents}, zone)}
}

// HopName is the two stages with an arrow between them.
func HopName(from, to string) string { return from + " → " + to }

// Answer says where to look.
func (v FunnelView) Answer() string {
	var hops []string
	for _, hop := range v.Hops {
		if hop.Verdict == v.Verdict {
			hops = append(hops, HopName(hop.From, hop.To))
		}
	}
	list := strings.Join(hops, ", ")
	switch v.Verdict {
	case report.Match:
		return "Every hop matches."
	case report.Differs:
		return "There are findings at " + list + "."
	case report.Open:
		return "No finding so far, but the window is still open at " + list + "."
	case report.NoData:
		return "There are no events at " + list + ", so nothing is confirmed."
	default:
		return "Could not check " + list + "."
	}
}

// Events is a stage's count, with the time at which it stops if that is before the window's end.
func (v FunnelView) Events(stage report.Stage) string {
	switch {
	case stage.Events == nil:
		return "not counted"
	case !stage.CountedUntil.After(v.Window.Start):
		return "too early to count"
	case stage.CountedUntil.Before(v.Window.End):
		return format.Counted(*stage.Events, "event") + " until " + v.Whole.Clock.Short(stage.CountedUntil)
	default:
		return format.Counted(*stage.Events, "event")
	}
}

// Amounts has one text for each currency that has some money.
func (v FunnelView) Amounts(money recon.Money) []string {
	return v.Whole.amounts(recon.AmountMinor, money, false)
}

func (v FunnelView) worth(money recon.Money) string {
	amounts, rest := format.Cut(v.Amounts(money), 4)
	if len(amounts) == 0 {
		return ""
	}
	return format.ListedWithin(format.PageWidth, ", worth ", amounts, uint64(len(amounts))+rest)
}

// Gaps is empty for a stage that has recorded all that passed it.
func (v FunnelView) Gaps(stage report.Stage) string {
	if stage.Gaps.Events == 0 {
		return ""
	}
	return format.Counted(stage.Gaps.Events, "event") + " passed with no record here" + v.worth(stage.Gaps.AmountMinor)
}

// Loss is empty for a hop that has lost no event.
func (v FunnelView) Loss(hop report.Hop) string {
	if hop.Lost.Events == 0 {
		return ""
	}
	return fmt.Sprintf("%s (%s)%s", format.Counted(hop.Lost.Events, "event"), format.Percent(float64(hop.Lost.Events)/float64(hop.Sent)), v.worth(hop.Lost.AmountMinor))
}

// Outcome is the findings of Hops[i], or why there are none. It calls the next stage's gaps by that name.
func (v FunnelView) Outcome(i int) string {
	hop, gaps := v.Hops[i], v.Stages[i+1].Gaps.Events
	switch {
	case hop.Verdict == report.NotChecked:
		return "could not be checked"
	case hop.Verdict == report.NoData:
		return "neither stage has an event"
	case hop.Verdict == report.Match:
		return "no finding"
	case hop.Verdict == report.Open && hop.CheckedUntil.After(v.Window.Start):
		return "no finding so far"
	case hop.Verdict == report.Open:
		return "too early to check"
	}
	var found []string
	for _, kind := range recon.AllKinds {
		events := hop.Findings[kind]
		if kind == recon.Unproven {
			events -= gaps
		}
		if events > 0 {
			found = append(found, format.Count(events)+" "+format.Words(kind))
		}
	}
	if gaps > 0 {
		found = append(found, format.Count(gaps)+" not recorded by "+hop.To)
	}
	return strings.Join(found, ", ")
}

// Delay is empty if the receiving stage does not say when it recorded an event. spell writes a number of seconds.
func (v FunnelView) Delay(hop report.Hop, spell func(seconds float64) string) string {
	if hop.Delay == nil {
		return ""
	}
	text := fmt.Sprintf("half arrive within %s of the event, and 99%% within %s", spell(hop.Delay.P50), spell(hop.Delay.P99))
	if hop.AddedDelay != nil && *hop.AddedDelay >= 0 {
		text = "adds about " + spell(*hop.AddedDelay) + "; " + text
	}
	return text
}

// Limits says what a hop's verdict does not cover.
func (v FunnelView) Limits(hop report.Hop) string {
	var limits []string
	if until := hop.CheckedUntil; until.After(v.Window.Start) && until.Before(v.Window.End) {
		limits = append(limits, "checked only until "+v.Whole.Clock.Short(until))
	}
	if hop.InFlight > 0 {
		limits = append(limits, format.Counted(hop.InFlight, "event")+" still in flight")
	}
	if len(hop.NotCompared) > 0 {
		limits = append(limits, "not compared: "+hop.NotCompared.String())
	}
	return strings.Join(limits, "; ")
}

// AfterFunnel returns what to do about a funnel, if anything.
func (in Invocation) AfterFunnel(f *report.Funnel, zone *time.Location) (next []Suggestion) {
	c := format.Clock{Zone: zone, Window: f.Window.Window}
	now := in.nowFlags(f.Now, zone)
	scope := slices.Concat(c.WindowFlags(), onlyFlags(f.Only), now)
	for _, hop := range f.Hops {
		if hop.Export != "" && hop.Findings[recon.Missing] > 0 {
			next = append(next, Suggestion{"See what can be sent to " + hop.To + " again; this sends nothing", append(in.Command("redeliver", hop.Export), now...)})
		}
	}
	first := slices.IndexFunc(f.Hops, func(hop report.Hop) bool { return hop.Verdict == report.Differs })
	if first < 0 || in.Out != "" {
		return next
	}
	return []Suggestion{
		{"See the first hop that differs in full", append(in.Command("drill", f.Hops[first].Pair), scope...)},
		{"Export every finding, and a page to share", slices.Concat(in.Command("funnel", f.Funnel), scope, []string{"--out", folderName(f.Funnel) + "-" + c.Label()})},
	}
}
