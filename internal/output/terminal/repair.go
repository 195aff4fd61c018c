package terminal

import (
	"fmt"
	"io"
	"strings"

	"whrecon/internal/output"
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	// sampleLines is shared among the dispositions, so that the result fits a screen.
	sampleLines  = 12
	inDoubtShown = 10
	shownFiles   = 5
)

var dispositionMeanings = map[report.Disposition]string{
	report.DispositionDelivered:     "the receiver answered 2xx",
	report.DispositionWritten:       "import them soon, and each file once",
	report.DispositionBeyondLimit:   "left for a later run",
	report.DispositionOtherCurrency: "left for a run with another --currency",
	report.HoldInDoubt:              "may or may not have reached the receiver",
	report.HoldResendRefused:        "the receiver answered whrecon with a 4xx",
	report.HoldArrived:              "the receiver has them now",
	report.HoldTwin:                 "arrived under another ID; sending would pay twice",
	report.HoldFurtherOn:            "a later stage has them; sending would pay twice",
	report.HoldAlreadySent:          "whrecon has sent them, and they have not arrived",
	report.HoldEarlierSent:          "whrecon has sent an older version, which has not arrived",
	report.HoldSuperseded:           "whrecon has sent a newer version",
	report.HoldGone:                 "a table has lost rows since the export",
	report.HoldDigest:               "missing according to a digest; whrecon cannot check the receiver",
	report.HoldUnproven:             "the receiver's table cannot prove that they never arrived",
	report.HoldRetry:                "the sender's own retries of other missing events",
	report.HoldStale:                "the receiver has an older version",
	report.HoldAccepted:             "the sender got a 2xx, so they may have been paid",
	report.HoldUnknownAnswer:        "the sender got an answer that may mean yes",
	report.HoldRefused:              "the sender got a 4xx, and the same request would fail again",
	report.HoldTruncated:            "the receiver's table has no data for that time, so they may have been paid",
	report.HoldConflict:             "the sender's copies of the version differ",
	report.HoldYoung:                "the sender may still be retrying",
	report.HoldUnfit:                "a value cannot be sent as the config asks",
	report.HoldFormula:              "a spreadsheet would run a value as a formula",

	report.FoundOnce:    "arrived exactly once",
	report.FoundDoubled: "arrived more than once",
	report.FoundMissing: "the receiver still has no row",
	report.FoundBehind:  "the receiver still has an older version",
	report.FoundRekeyed: "arrived under another ID",
	report.FoundAwaited: "sent again, and not due yet",
}

type heading struct {
	word string
	tone style
}

var repairHeadings = map[report.RepairVerdict]heading{
	report.RepairPlanned: {"DRY RUN", bold}, report.RepairDone: {"DONE", green}, report.RepairIncomplete: {"NOT ALL", yellow},
	report.RepairInDoubt: {"IN DOUBT", yellow}, report.RepairStopped: {"STOPPED", red},
	report.RepairOverCap: {"REFUSED", red}, report.RepairStalled: {"REFUSED", red}, report.RepairQuiet: {"REFUSED", red},
	report.RepairMixedCurrencies: {"REFUSED", red},
	report.RepairProven:          {"REPAIRED", green}, report.RepairDoubled: {"DOUBLED", red},
	report.NotRepaired: {"NOT YET", red}, report.RepairAwaited: {"AWAITED", yellow},
}

var refusalReasons = map[report.RepairVerdict]string{
	report.RepairOverCap:         "The plan is over a limit on events or money.",
	report.RepairMixedCurrencies: "The amounts are in several currencies, but what is sent does not say which.",
	report.RepairStalled:         "The receiver's table has stopped loading, so the events below may have arrived without a row.",
	report.RepairQuiet:           "The receiver's table has no recent row, so the events below may have arrived without a row.",
}

// repairPage is one result of redeliver or verify being drawn.
type repairPage struct {
	page
	*report.Repair
	clock format.Clock
}

// Repair draws the result of redeliver or verify in one write.
func (t Printer) Repair(w io.Writer, result *report.Repair) error {
	p := &repairPage{page: page{colour: t.Colour}, Repair: result, clock: format.Clock{Zone: t.Zone}}
	subject := output.NewReportView(&report.Report{Pair: result.Pair, Window: result.Window, Only: result.Only}, t.Zone).Subject()
	headline := format.Wrap(strings.Join(subject, ", ") + ": " + p.answer())
	for i, line := range headline {
		headline[i] = p.paint(bold, line)
	}
	reason := refusalReasons[p.Verdict]
	if reason != "" {
		headline = append(headline, reason)
	}
	p.section(repairHeadings[p.Verdict].tone, repairHeadings[p.Verdict].word, headline)
	if p.Resending == nil {
		p.section(bold, "Events", p.groups(report.VerifyDispositions, func(report.Disposition) bool { return true }))
	} else {
		p.section(bold, "Events", p.groups(report.RedeliverDispositions, func(f report.Disposition) bool { return !f.Held() }))
		p.section(bold, "Held", p.groups(report.RedeliverDispositions, report.Disposition.Held))
		p.section(bold, "Target", p.target())
	}
	if len(p.Warnings)+len(t.Next) > 0 {
		p.WriteByte('\n')
	}
	for _, warning := range p.Warnings {
		p.continued(yellow, "Warning", format.Wrap(format.Escape(warning)))
	}
	p.continued(bold, "Next", p.suggestions(t.Next))
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *repairPage) answer() string {
	if p.Events == 0 {
		return "the export has no missing or stale event"
	}
	share := func(dispositions ...report.Disposition) string {
		return format.Count(p.Count(dispositions...)) + " of " + format.Counted(p.Events, "event")
	}
	var answer string
	switch {
	case p.Resending == nil:
		return fmt.Sprintf("%s arrived exactly once, %s still missing, %s doubled", share(report.FoundOnce),
			format.Count(p.Count(report.FoundMissing, report.FoundBehind, report.FoundAwaited)), format.Count(p.Count(report.FoundDoubled)))
	case p.Verdict == report.RepairPlanned:
		answer = "would send " + share(report.DispositionToSend)
	case p.Count(report.DispositionWritten) > 0:
		answer = "wrote " + share(report.DispositionWritten) + " to " + format.Counted(uint64(len(p.Files)), "file")
	default:
		answer = "sent " + share(report.DispositionDelivered)
	}
	inDoubt := p.Count(report.HoldInDoubt)
	if inDoubt > 0 {
		answer += ", " + format.Count(inDoubt) + " in doubt"
	}
	held := p.Withheld() - inDoubt
	if held > 0 {
		answer += ", " + format.Count(held) + " held back"
	}
	settled := p.Count(report.HoldArrived, report.HoldTwin, report.HoldAlreadySent)
	if settled > 0 {
		answer += ", " + format.Count(settled) + " arrived or sent before"
	}
	return answer
}

// groups names each disposition as --release and the JSON do.
func (p *repairPage) groups(order []report.Disposition, wanted func(report.Disposition) bool) (lines []string) {
	for _, disposition := range order {
		group := p.Dispositions[disposition]
		if group == nil || !wanted(disposition) {
			continue
		}
		lead := p.paint(bold, format.Count(group.Events)+" "+string(disposition))
		var pieces []string
		meaning := dispositionMeanings[disposition]
		if meaning != "" {
			lead, pieces = lead+":", []string{meaning}
		}
		amounts := p.amounts(group.AmountMinor)
		if amounts != "" {
			pieces = append(pieces, "("+amounts+")")
		}
		lines = append(lines, format.Flow(lead+" ", pieces)...)
		lines = append(lines, p.samples(disposition, group)...)
	}
	return lines
}

func (p *repairPage) amounts(sums recon.Money) string {
	codes, rest := format.Cut(sums.Currencies(), 3)
	texts := make([]string, len(codes))
	for i, code := range codes {
		texts[i] = format.Money(p.Exponents, code, sums[code])
	}
	if rest > 0 {
		texts = append(texts, format.AndMore(rest))
	}
	return strings.Join(texts, ", ")
}

// samples shows the events that a person may have to look into.
func (p *repairPage) samples(disposition report.Disposition, group *report.DispositionGroup) []string {
	limit := max(1, min(3, sampleLines/len(p.Dispositions)))
	switch disposition {
	case report.DispositionDelivered, report.DispositionWritten, report.DispositionBeyondLimit, report.HoldArrived, report.FoundOnce:
		return nil
	case report.HoldInDoubt, report.FoundDoubled:
		limit = inDoubtShown
	default:
	}
	var rows [][]string
	for _, event := range group.Samples[:min(limit, len(group.Samples))] {
		detail := format.Escape(event.Detail)
		if !event.Until.IsZero() {
			detail = strings.TrimPrefix(detail+"; ", "; ") + waitingWords(disposition) + p.clock.Full(event.Until)
		}
		rows = append(rows, []string{"  " + format.Value(event.EventID), versionLabel(event.Version), detail})
	}
	lines := format.Align("lll", rows)
	rest := group.Events - uint64(len(rows))
	if rest > 0 {
		lines = append(lines, "  "+p.paint(faint, format.AndMore(rest)))
	}
	return lines
}

func waitingWords(disposition report.Disposition) string {
	if disposition == report.HoldYoung {
		return "until "
	}
	return "due by "
}

func (p *repairPage) target() []string {
	if p.Target == "" || p.Count(report.DispositionToSend, report.DispositionDelivered, report.DispositionWritten)+p.Requests == 0 {
		return nil
	}
	lines := []string{format.Escape(p.Target)}
	if p.Requests > 0 {
		lines[0] += ", " + format.Counted(p.Requests, "request")
	}
	files, rest := format.Cut(p.Files, shownFiles)
	for _, file := range files {
		lines = append(lines, "  "+format.Escape(file))
	}
	if rest > 0 {
		lines = append(lines, "  "+format.AndMore(rest))
	}
	if p.DryRun && len(p.Example) > 0 {
		pieces := make([]string, len(p.Example))
		for i, filled := range p.Example {
			pieces[i] = p.paint(faint, filled.Name+"=") + format.Value(filled.Value)
		}
		lines = append(lines, format.Flow("first with ", pieces)...)
	}
	return lines
}
