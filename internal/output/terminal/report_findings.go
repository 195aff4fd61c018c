package terminal

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"whrecon/internal/output"
	"whrecon/internal/output/format"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// samplesShown is shared among the kinds found; each gets at least one.
const samplesShown = 4

func (s *reportPage) findings() []string {
	var lines []string
	kinds := s.KindsFound()
	for i, kind := range kinds {
		lead := s.paint(red, format.Count(s.Findings[kind])+" "+format.Words(kind)) + ": "
		lines = append(lines, format.Flow(lead, strings.Split(s.Meaning(kind), " "))...)
		samples := s.Samples[kind]
		samples = samples[:min(len(samples), max(1, samplesShown/len(kinds)))]
		if s.hasManyCauses() {
			// One ID is enough to start a trace.
			samples = samples[:min(len(samples), max(0, 1-i))]
		}
		for _, sample := range samples {
			lines = append(lines, s.sample(sample))
		}
		shown := uint64(len(samples))
		if shown > 0 && shown < s.Findings[kind] && len(kinds) <= samplesShown && !s.hasManyCauses() {
			lines = append(lines, "  "+s.paint(faint, format.AndMore(s.Findings[kind]-shown)))
		}
	}
	if s.Retried > 0 {
		lines = append(lines, fmt.Sprintf("The sender has identical copies of %s: these are retries, not findings.", format.Counted(s.Retried, "event")))
	}
	return lines
}

// sample follows the ID with as many facts as fit.
func (s *reportPage) sample(sample report.Sample) string {
	facts := []string{format.Escape(sample.Detail), s.Clock.Short(sample.OccurredAt), output.TypeGeo(sample.EventType, sample.Geo)}
	if sample.AmountMinor.Valid {
		facts = append(facts, format.Money(s.Exponents, sample.Currency, sample.AmountMinor.Decimal))
	}
	line := "  " + format.Value(sample.EventID)
	for i, fact := range slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }) {
		if i > 0 && ansi.StringWidth(line+"  "+fact) > format.BodyWidth {
			break
		}
		line += "  " + s.paint(faint, fact)
	}
	return ansi.Truncate(line, format.BodyWidth, "…")
}

// statusesShown bounds the lines that split one kind's amount.
const statusesShown = 4

// stake has a kind's money of one role. The amount is split by status.
func (s *reportPage) stake(lead string, role recon.Role, kind recon.Kind, amounts []string) (lines []string) {
	stakes, rest := format.Cut(s.StakeByStatus(kind), statusesShown)
	if role != recon.AmountMinor || len(stakes) == 0 {
		return []string{format.Listed(lead, amounts, uint64(len(amounts)))}
	}
	indent := format.PadRight("", len(lead))
	if len(stakes) > 1 && !s.hasManyCauses() {
		lines, lead = []string{format.Listed(lead, amounts, uint64(len(amounts)))}, indent+"  "
		indent = lead
	}
	for _, stake := range stakes {
		lines, lead = append(lines, format.Listed(lead+stake.Status+": ", stake.Amounts, uint64(len(stake.Amounts)))), indent
	}
	if rest > 0 {
		lines = append(lines, indent+format.AndMore(rest))
	}
	return lines
}

// atStake has a line for each kind, since neither kinds nor currencies add up.
func (s *reportPage) atStake() []string {
	var lines []string
	kinds, width := s.KindsFound(), 0
	for _, kind := range kinds {
		width = max(width, len(kind))
	}
	for _, kind := range kinds {
		lead := format.Words(kind)
		for _, role := range s.MoneyRoles() {
			if amounts := s.Stake(role, kind); len(amounts) > 0 {
				lines, lead = append(lines, s.stake(format.PadRight(lead, width+2), role, kind, amounts)...), ""
			}
		}
	}
	if len(lines) > 0 && s.LostSeveralVersions() {
		lines = append(lines, s.paint(faint, "Each event counts once here, at its current version; the ledger counts every row."))
	}
	return lines
}
