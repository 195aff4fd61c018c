package html

import (
	"fmt"
	"strings"

	"whrecon/internal/output"
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// banner is the answer, for someone who reads nothing else.
type banner struct {
	// Tone is the verdict, unless that alone would look too good.
	Tone          string
	Pair, Subject string
	Mark, Title   string
	Lines         []string
}

func (v pageBuilder) banner() banner {
	subject := v.Subject()
	b := banner{Tone: string(v.Verdict), Pair: subject[0], Subject: strings.Join(subject[1:], ", ")}
	switch v.Verdict {
	case report.Match:
		b.Mark, b.Title = "✓", "The records match"
		b.Lines = []string{capital(v.Answer()[0]) + "."}
		if v.OtherPeriod.Events > 0 {
			b.Tone, b.Mark, b.Title = "caution", "!", "The records match, but some are in different periods"
		}
		if v.OtherPeriod.Events > 0 && v.EventTotalsDiffer() {
			b.Title = "The records match, but the totals differ"
		}
	case report.Differs:
		b.Mark, b.Title = "≠", "The records differ"
		b.Lines = []string{fmt.Sprintf("%s %s affected: %s. The sender has %s, the receiver %s.",
			format.Counted(v.Affected, "event"), format.Plural(v.Affected, "is", "are"), strings.Join(v.Answer(), " "),
			format.Counted(v.Totals.Sender.UniqueIDs, "event"), format.Count(v.Totals.Receiver.UniqueIDs))}
	case report.NoData:
		b.Mark, b.Title = "?", "No data: nothing was compared"
		b.Lines = []string{"Neither side has a record for this period, so nothing is confirmed."}
	default:
		b.Mark, b.Title = "…", "Not final: the period is still open"
		b.Lines = []string{capital(v.Answer()[0]) + ". Do not use this report for payments; check again later."}
	}
	b.Lines = append(b.Lines, v.limits()...)
	return b
}

// limits says what the answer does not cover.
func (v pageBuilder) limits() []string {
	var lines []string
	until := v.Window.CheckedUntil
	if until.After(v.Window.Start) && until.Before(v.Window.End) {
		lines = append(lines, "Checked only until "+v.Clock.Short(until)+": later events may still be on their way.")
	}
	if v.InFlight > 0 {
		lines = append(lines, format.Counted(v.InFlight, "row")+format.Plural(v.InFlight, " was", " were")+" sent too recently to count as missing.")
	}
	if v.HasRows() && !v.Compared.Has(recon.AmountMinor) {
		lines = append(lines, "Amounts were not compared.")
	}
	for _, text := range []string{v.OtherPeriods(), v.Tolerated(), v.Uncompared()} {
		if text != "" {
			lines = append(lines, text)
		}
	}
	if v.Digest != nil {
		lines = append(append(lines, v.DigestScope()), v.Digest.Limits...)
	}
	return lines
}

// stakes is the money of each kind of finding.
type stakes struct {
	Kinds []moneyCard
	// SeveralVersions says that the ledger will show more missing money than this.
	SeveralVersions bool
}

type moneyCard struct {
	Title, Meaning string
	Amounts        []string
	ByStatus       []output.StatusStake
}

// plainMeanings stand in for the terminal's, which speak of rows and versions.
var plainMeanings = map[recon.Kind]string{
	recon.Missing:        "The sender has them and the receiver does not.",
	recon.Rekeyed:        "They arrived under another ID. Sending them again would pay twice.",
	recon.Unproven:       "The receiver does not show them, but they may have arrived. Sending them again may pay twice.",
	recon.Extra:          "The receiver has them and the sender does not.",
	recon.Duplicate:      "The receiver stored them more than once. The amount is the total of the extra copies.",
	recon.Conflict:       "Copies of the same record disagree, so they have no single amount.",
	recon.StatusMismatch: "Both sides have them, but disagree on their status.",
	recon.Changed:        "Both sides have them, with different values. The amount is the receiver's minus the sender's.",
	recon.Unkeyed:        "Rows with no event ID, which cannot be matched.",
}

func (v pageBuilder) stakes() stakes {
	s := stakes{SeveralVersions: v.LostSeveralVersions()}
	for _, kind := range v.KindsFound() {
		card := moneyCard{Title: format.Count(v.Findings[kind]) + " " + format.Words(kind), Meaning: plainMeanings[kind]}
		for _, role := range v.MoneyRoles() {
			card.Amounts = append(card.Amounts, v.Stake(role, kind)...)
		}
		card.ByStatus = v.StakeByStatus(kind)
		s.Kinds = append(s.Kinds, card)
	}
	return s
}
