package trace

import (
	"cmp"
	"fmt"
	"strings"

	"whrecon/internal/deliverylog"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// holding says what the receiver holds against the sender.
func (t TimelineBuilder) holding(timeline *report.Timeline, f *recon.Finding, rows recon.Sides[[]recon.Row]) string {
	var parts []string
	switch {
	case timeline.ReplayOf != "":
		parts = append(parts, "Only the receiver has this ID: it repeats the sender's "+timeline.ReplayOf)
	case f.Extra != nil && timeline.SeenAt != nil:
		parts = append(parts, "The sender has no record of it, but the earlier stage "+seenAt(timeline))
	case timeline.SeenAt != nil:
		parts = append(parts, "The receiver has no record of it, but the later stage "+seenAt(timeline))
	case f.Extra != nil:
		parts = append(parts, "Only the receiver has this ID")
	case f.Is(recon.Rekeyed):
		parts = append(parts, "The receiver has it under "+otherIDs(timeline)+", so sending it again would pay twice")
	case f.Is(recon.Unproven):
		parts = append(parts, "The receiver shows no row for it, but it may have arrived: "+f.Unproven.Meaning())
	case f.Is(recon.Missing):
		parts = append(parts, "The receiver has no row for it")
	case timeline.Mismatch == recon.Gap:
		parts = append(parts, "Both sides are at "+stateOf(&f.Current)+", but their histories hold different versions")
	case f.Mismatch != nil:
		how := map[recon.MismatchKind]string{recon.Stale: "is behind", recon.Ahead: "is ahead", recon.StatusDiffers: "has another status"}[timeline.Mismatch]
		parts = append(parts, fmt.Sprintf("The receiver %s: %s against the sender's %s", how, stateOf(&f.Mismatch.Rows.Receiver), stateOf(&f.Mismatch.Rows.Sender)))
	case f.Count() == 0 && t.Rules.Tolerant() && recon.LastRow(rows.Receiver).Hash != f.Current.Hash:
		parts = append(parts, fmt.Sprintf("The receiver has the same as the sender, within the tolerance of %s: %s", t.Rules.Tolerance, stateOf(recon.LastRow(rows.Receiver))))
	case f.Count() == 0:
		parts = append(parts, "The receiver has the same as the sender: "+stateOf(recon.LastRow(rows.Receiver)))
	default:
		parts = append(parts, "The receiver has it")
	}
	if f.Is(recon.Changed) {
		parts = append(parts, "the sides differ in "+f.ChangedFields().String())
	}
	if f.Is(recon.Duplicate) {
		parts = append(parts, "it is stored there more than once")
	}
	if f.Is(recon.Conflict) {
		parts = append(parts, "copies of one version differ")
	}
	if len(timeline.ArrivedAs) > 0 && !f.Is(recon.Rekeyed) {
		parts = append(parts, "it also arrived under "+otherIDs(timeline))
	}
	return strings.Join(parts, "; ") + "."
}

func seenAt(timeline *report.Timeline) string {
	at := timeline.SeenAt
	if at.ID == timeline.EventID {
		return at.Stage + " has"
	}
	return at.Stage + " has it under " + cmp.Or(at.ID, "an empty ID")
}

func otherIDs(timeline *report.Timeline) string {
	if len(timeline.ArrivedAs) > 1 {
		return fmt.Sprintf("%d other IDs", len(timeline.ArrivedAs))
	}
	return cmp.Or(timeline.ArrivedAs[0], "an empty ID")
}

func stateOf(row *recon.Row) string {
	state := row.Status
	if row.Version.Kind != recon.NoVersion {
		state = strings.TrimSpace("version " + row.Version.String() + " " + state)
	}
	return cmp.Or(state, "one state")
}

var classMeanings = map[recon.DeliveryClass]string{
	recon.Unanswered: "no answer, or a server error", recon.Throttled: "told to slow down", recon.Rejected: "turned down",
	recon.Accepted: "accepted, but not stored under this ID", recon.UnknownAnswer: "an answer that whrecon does not know",
}

// logged gives the log's word on the rows that the receiver lacks, and sets the class.
func (t TimelineBuilder) logged(timeline *report.Timeline, lacking []recon.Row, attempts []recon.Attempt) string {
	if !t.Logged || len(lacking) == 0 {
		return ""
	}
	subject := "it"
	if timeline.Mismatch == recon.Stale {
		subject = "the current state"
	}
	var delivery recon.Delivery
	for _, a := range attempts {
		deliverylog.NewUndeliveredRow(recon.LastRow(lacking), timeline.Mismatch == recon.Stale).Count(&delivery, a, t.Rules)
	}
	timeline.Class = delivery.Class
	if delivery.Attempts == 0 {
		return " The log has no attempt for " + subject + ": either none was made, or none was logged."
	}
	meaning := classMeanings[timeline.Class]
	if timeline.Class == recon.UnknownAnswer && delivery.Last.Class() == recon.Accepted {
		meaning = "accepted, but perhaps for the version that did arrive"
	}
	count := "1 attempt"
	if delivery.Attempts > 1 {
		count = fmt.Sprintf("%d attempts", delivery.Attempts)
	}
	return fmt.Sprintf(" The log has %s for %s: %s (%s).", count, subject, meaning, timeline.Class)
}
