package output

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"

	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// KindsFound lists the kinds that have a finding.
func (v ReportView) KindsFound() []recon.Kind {
	return slices.DeleteFunc(slices.Clone(recon.AllKinds), func(kind recon.Kind) bool { return v.Findings[kind] == 0 })
}

// Meaning explains a kind of finding, and says whether resending is safe.
func (v ReportView) Meaning(kind recon.Kind) string {
	meaning, differs := digestMeanings[kind]
	if differs && v.Digest != nil {
		return meaning
	}
	switch kind {
	case recon.Missing:
		if v.Sources.Receiver.Engine == recon.FileEngine {
			return "the receiver's file has no row with the ID; confirm before sending any again"
		}
		if v.resendInDoubt() {
			return "the receiver has no row with the ID; see the causes before sending any again"
		}
		return "the receiver has no row with the ID; safe to send again"
	case recon.Rekeyed:
		return "arrived under another ID, or with none; sending again would pay twice"
	case recon.Unproven:
		if v.UnprovenReasons[recon.ReasonFurtherOn] == v.Findings[kind] {
			return "absent, but a later stage has them; sending again would pay twice"
		}
		return "absent, but the receiver's table cannot prove that they never arrived" + breakdown(v.UnprovenReasons)
	case recon.Extra:
		if v.Replays == 0 {
			return "the sender has no row with the ID"
		}
		return "the sender has no row with the ID; " + format.Count(v.Replays) +
			format.Plural(v.Replays, " is a replay of a known event", " are replays of known events")
	case recon.Duplicate:
		return "the receiver stored the same version more than once"
	case recon.Conflict:
		return "copies of one version differ"
	case recon.StatusMismatch:
		return format.Plural(v.Findings[kind], "the event has", "the events have") + " a different status" + v.mismatchBreakdown()
	case recon.Changed:
		return "the same version has different values on the two sides" + breakdown(v.ChangedFields)
	default:
		return "no event ID, so these rows cannot be matched"
	}
}

var mismatchMeanings = map[recon.MismatchKind]string{
	recon.Stale:         "older at the receiver",
	recon.Ahead:         "newer at the receiver",
	recon.StatusDiffers: "where neither side is newer",
	recon.Gap:           "with a version on one side only",
}

// mismatchBreakdown is empty when the statuses simply differ, which needs no more words.
func (v ReportView) mismatchBreakdown() string {
	if v.Mismatches[recon.StatusDiffers] == v.Findings[recon.StatusMismatch] {
		return ""
	}
	counts := map[string]uint64{}
	for kind, events := range v.Mismatches {
		counts[mismatchMeanings[kind]] = events
	}
	return breakdown(counts)
}

func breakdown[K ~string](counts map[K]uint64) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		if counts[name] > 0 {
			parts = append(parts, format.Count(counts[name])+" "+string(name))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}

// TypeGeo leaves out a dimension that is empty or not mapped.
func TypeGeo(eventType, geo string) string {
	values := map[recon.Role]string{recon.EventType: eventType, recon.Geo: geo}
	maps.DeleteFunc(values, func(_ recon.Role, text string) bool { return text == "" })
	return SegmentLabel(values)
}

// Stake has a kind's money of one role, one currency at a time.
func (v ReportView) Stake(role recon.Role, kind recon.Kind) []string {
	return v.stake(v.ImpactOf(role), role, kind)
}

// StatusStake is the part of a kind's amount that is of events with one status.
type StatusStake struct {
	Status  string
	Amounts []string
}

// StakeByStatus splits a kind's amount, since a rejected event is not owed. It is empty if no event has a status.
func (v ReportView) StakeByStatus(kind recon.Kind) (stakes []StatusStake) {
	named := false
	for _, status := range slices.Sorted(maps.Keys(v.ImpactByStatus)) {
		if amounts := v.stake(v.ImpactByStatus[status], recon.AmountMinor, kind); len(amounts) > 0 {
			stakes, named = append(stakes, StatusStake{format.Value(cmp.Or(status, "none")), amounts}), named || status != ""
		}
	}
	if !named {
		return nil
	}
	return stakes
}

func (v ReportView) stake(impacts map[string]*report.Impact, role recon.Role, kind recon.Kind) []string {
	money := recon.Money{}
	for code, impact := range impacts {
		money[code] = impactOf(impact, kind)
	}
	return v.amounts(role, money, kind == recon.Changed)
}

// amounts leaves out a currency that has none, and names a custom role. A difference has its sign.
func (v ReportView) amounts(role recon.Role, money recon.Money, difference bool) (amounts []string) {
	for _, code := range money.Currencies() {
		amount := format.Money(v.Exponents, code, money[code])
		if difference && money[code].IsPositive() {
			amount = "+" + amount
		}
		if role != recon.AmountMinor {
			amount = string(role) + " " + amount
		}
		if !money[code].IsZero() {
			amounts = append(amounts, amount)
		}
	}
	return amounts
}

// LostSeveralVersions reports whether the ledger will show more missing money than is at stake.
func (v ReportView) LostSeveralVersions() bool {
	return slices.ContainsFunc(v.Ledger.Lines, func(line recon.LedgerLine) bool {
		return line.Class == recon.ClassMissing && line.Sender.Rows > v.Findings[recon.Missing]+v.Findings[recon.Rekeyed]
	})
}

func impactOf(impact *report.Impact, kind recon.Kind) decimal.Decimal {
	return map[recon.Kind]decimal.Decimal{
		recon.Missing: impact.Missing, recon.Rekeyed: impact.Rekeyed, recon.Unproven: impact.Unproven, recon.Extra: impact.Extra,
		recon.Duplicate: impact.Duplicate, recon.StatusMismatch: impact.StatusMismatch, recon.Changed: impact.Changed,
	}[kind]
}

// IncidentPeriod says when the findings occurred, and where they began.
func (v ReportView) IncidentPeriod() string {
	if v.Incident == nil {
		return ""
	}
	text := "from " + v.Clock.Between(v.Incident.Start, v.Incident.End)
	if v.Incident.Start.Equal(v.Incident.End) {
		text = "at " + v.Clock.Full(v.Incident.Start)
	}
	first := v.FirstSegment
	if first != nil && first.EventType+first.Geo != "" {
		text += "; in its first hour, mostly " + TypeGeo(first.EventType, first.Geo)
	}
	return text
}
