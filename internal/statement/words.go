package statement

import (
	"slices"
	"strings"

	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// howToRead stands above the bridge.
const howToRead = "Each event counts once, at its current status. The sender's total plus the differences gives the receiver's total."

// partWords names and explains each part. Formulas match on the names, so those hold no wildcard and differ in more than case.
var partWords = map[report.BridgePart]fact{
	report.BridgeMissing:     {"Missing", "The receiver does not have the event."},
	report.BridgeExtra:       {"Extra", "Only the receiver has the event."},
	report.BridgeDuplicate:   {"Duplicate", "The event is counted more than once."},
	report.BridgeStatus:      {"Other status", "The two sides give the event different statuses."},
	report.BridgeAmount:      {"Other amount", "The two sides give the event different amounts."},
	report.BridgeOtherPeriod: {"Other period", "Both sides have the event, but they book it in different periods."},
	report.BridgeOtherID:     {"Other ID", "The two sides have the event under different IDs."},
	report.BridgeUnproven:    {"Unproven", "The receiver does not have the event now, but may have had it."},
	report.BridgeOtherValue:  {"Booked elsewhere", "One side books the event outside this statement."},
	report.BridgeCurrency:    {"Other currency", "The two sides give the event different currencies."},
	report.BridgeInFlight:    {"On its way", "The event, or its last change, may still arrive."},
	report.BridgeNoID:        {"No ID", "These rows have no ID, so they cannot be compared."},
}

var deliveryWords = map[recon.DeliveryClass]string{
	recon.Unanswered:    "Sent, but the receiver failed or did not answer",
	recon.Throttled:     "Sent, but the receiver asked to slow down",
	recon.NotSent:       "Never sent",
	recon.Rejected:      "Sent, but the receiver refused it",
	recon.Accepted:      "Sent, and the receiver accepted it",
	recon.UnknownAnswer: "Sent, but the answer is unclear",
	recon.NotLogged:     "The log does not cover this time",
}

func reason(d *report.Dispute) string {
	var sentences []string
	for _, entry := range d.Entries {
		if sentence := partWords[entry.Part].Value; !slices.Contains(sentences, sentence) {
			sentences = append(sentences, sentence)
		}
	}
	return strings.Join(sentences, " ")
}

func legend(parts []report.BridgePart) []fact {
	facts := make([]fact, len(parts))
	for i, part := range parts {
		facts[i] = partWords[part]
	}
	return facts
}

func orNone(text string) string {
	if text == "" {
		return "(none)"
	}
	return text
}

// shown spells out what cannot be seen, and cuts the text to a number of UTF-16 units, which is how Excel counts.
func shown(text string, limit int) string {
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		text = format.Escape(text)
	}
	if len(text) <= limit {
		return text
	}
	units, cut := 0, 0
	for at, r := range text {
		if units < limit {
			cut = at
		}
		if units++; r > 0xFFFF {
			units++
		}
		if units > limit {
			return text[:cut] + "…"
		}
	}
	return text
}
