package html

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"whrecon/internal/output"
	"whrecon/internal/output/format"
	"whrecon/internal/report"
)

//go:embed templates/funnel.css
var funnelStyle string

type funnelPage struct {
	Style  template.CSS
	Policy string
	Banner banner
	Stages []funnelStage
}

type funnelStage struct {
	Name, Events, Gaps string
	Amounts            []string
	// Bar is the stage's events, and Passed those with its gaps. Both are zero if it was not counted.
	Bar, Passed extent
	// Hop is nil for the last stage.
	Hop *funnelHop
}

type funnelHop struct {
	Name, Tone, Outcome string
	// Link is the hop's own page, if it has one.
	Link     string
	Facts    []fact
	Causes   []causeCard
	Warnings []string
	// From and To are the bars above and below, which the hop's shape joins. They are empty if it has none.
	From, To extent
}

// extent is the part of the drawing's width that a bar takes, in percent.
type extent struct{ Left, Right, Width string }

func centred(events, most uint64) extent {
	width := 100 * float64(events) / float64(most)
	return extent{fmt.Sprintf("%.2f", 50-width/2), fmt.Sprintf("%.2f", 50+width/2), fmt.Sprintf("%.2f", width)}
}

var funnelBanners = map[report.Verdict]banner{
	report.Match:      {Mark: "✓", Title: "The stages match"},
	report.Differs:    {Mark: "≠", Title: "The stages differ"},
	report.Open:       {Mark: "…", Title: "Not final: the period is still open"},
	report.NoData:     {Mark: "?", Title: "No data"},
	report.NotChecked: {Mark: "!", Title: "Not complete: the check failed"},
}

// WriteFunnel writes the funnel as one page that loads nothing and runs nothing.
func WriteFunnel(w io.Writer, funnel *report.Funnel) error {
	zone, err := time.LoadLocation(funnel.Window.Timezone)
	if err != nil {
		return fmt.Errorf("drawing the funnel: %w", err)
	}
	v, style := output.NewFunnelView(funnel, zone), styleSheet+funnelStyle
	page := funnelPage{Style: template.CSS(style), Policy: policyFor(style), Banner: funnelBanners[v.Verdict], Stages: funnelStages(v)}
	subject := v.Whole.Subject()
	page.Banner.Tone, page.Banner.Pair, page.Banner.Subject, page.Banner.Lines = string(v.Verdict), subject[0], strings.Join(subject[1:], ", "), []string{v.Answer()}
	if err := templates().ExecuteTemplate(w, "funnel.html", page); err != nil {
		return fmt.Errorf("drawing the funnel: %w", err)
	}
	return nil
}

func funnelStages(v output.FunnelView) []funnelStage {
	events, most := make([]uint64, len(v.Stages)), uint64(1)
	for i, stage := range v.Stages {
		if stage.Events != nil {
			events[i] = *stage.Events
		}
		most = max(most, events[i]+stage.Gaps.Events)
	}
	stages := make([]funnelStage, len(v.Stages))
	for i, stage := range slices.Backward(v.Stages) {
		amounts, rest := format.Cut(v.Amounts(stage.AmountMinor), 6)
		if rest > 0 {
			amounts = append(amounts, format.AndMore(rest))
		}
		stages[i] = funnelStage{
			Name: stage.Name, Events: v.Events(stage), Gaps: v.Gaps(stage), Amounts: amounts,
			Bar: centred(events[i], most), Passed: centred(events[i]+stage.Gaps.Events, most),
		}
		if i < len(v.Hops) {
			stages[i].Hop = newFunnelHop(v, i)
			// A shape that narrows to a stage with fewer hours counted would look like a loss.
			if stage.CountedUntil.Equal(v.Stages[i+1].CountedUntil) {
				stages[i].Hop.From, stages[i].Hop.To = stages[i].Passed, stages[i+1].Passed
			}
		}
	}
	return stages
}

func newFunnelHop(v output.FunnelView, i int) *funnelHop {
	hop := v.Hops[i]
	facts := []fact{{"Error", safeSentence(hop.Error)}, {"Lost", v.Loss(hop)}, {"Delay", v.Delay(hop, duration)}, {"Note", v.Limits(hop)}}
	causes := *v.Whole.Report
	causes.Causes = hop.Causes
	drawn := &funnelHop{
		Name: output.HopName(hop.From, hop.To), Tone: string(hop.Verdict), Outcome: v.Outcome(i), Warnings: sentences(hop.Warnings),
		Facts:  slices.DeleteFunc(facts, func(f fact) bool { return f.Value == "" }),
		Causes: pageBuilder{output.NewReportView(&causes, v.Whole.Clock.Zone)}.causeCards(),
	}
	if hop.Export != "" {
		drawn.Link = hop.Pair + "/report.html"
	}
	return drawn
}
