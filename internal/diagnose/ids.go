package diagnose

import (
	"fmt"
	"strings"

	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// readTwin notes how a rekeyed event, or an extra that repeats one, came by its other ID.
func (c *Diagnoser) readTwin(k *signature, f *recon.Finding) {
	ids := recon.Sides[string]{Sender: f.ReplayOf, Receiver: f.ID}
	switch {
	case k.rekeyed:
		ids = recon.Sides[string]{Sender: f.ID, Receiver: f.Twin.ID}
	case !k.replay:
		return
	}
	if k.rekeyed && f.Twin.Retry {
		return
	}
	k.idLost = recon.LooksLikePlaceholder(ids.Receiver) || k.rekeyed && f.Twin.By == recon.ByContent
	if !k.idLost {
		c.readSpelling(k, recon.EventID, ids)
	}
}

// otherIDs names why events are stored under IDs that are not their own.
func (d *diagnosis) otherIDs() {
	id := d.bitOf(recon.EventID)
	if d.respellings[recon.EventID] != nil {
		cause := d.nameTwins(report.IDSpelling, func(e *entry) bool { return e.respelled&id != 0 }, func(replays, rekeyed uint64) string {
			return d.describeSpelling(recon.EventID, "IDs", max(replays, rekeyed))
		})
		cause.Role = recon.EventID
		advise(cause, d.spellingLines(recon.EventID))
	}
	d.lostIDs()
	d.nameTwins(report.Replayed, func(e *entry) bool { return e.respelled&id == 0 && !e.idLost }, func(replays, rekeyed uint64) string {
		if replays == 0 {
			return fmt.Sprintf("%s only under a new ID: as the sender's own retry, or outside the window.", events(rekeyed, "arrived", "arrived"))
		}
		summary := fmt.Sprintf("At the receiver, %s the sender's under a new ID.", events(replays, "repeats one of", "repeat"))
		if rekeyed > 0 {
			summary += fmt.Sprintf(" %s only that way, and must not be sent again.", events(rekeyed, "arrived", "arrived"))
		}
		return summary
	})
}

func (d *diagnosis) lostIDs() {
	var placeholders strings.Builder
	for _, id := range d.report.PlaceholderIDs {
		placeholders.WriteString(" " + recon.DescribePlaceholder(id) + ".")
	}
	named := d.nameTwins(report.IDLost, func(e *entry) bool { return e.idLost }, func(replays, rekeyed uint64) string {
		return fmt.Sprintf("The receiver has %s with no ID, or with a placeholder for it.%s", events(max(replays, rekeyed), "", ""), placeholders.String())
	})
	if unkeyed := d.report.Findings[recon.Unkeyed]; named == nil && unkeyed > 0 && placeholders.Len() > 0 {
		d.add(report.IDLost, &eventSum{events: unkeyed, period: d.report.Incident, money: recon.Money{}},
			fmt.Sprintf("%s rows have no real ID.%s", format.Count(unkeyed), placeholders.String()), evidence{"unkeyed": float64(unkeyed)})
	}
}

// nameTwins reports a cause for some rekeyed events and replays, if there are any.
func (d *diagnosis) nameTwins(code report.CauseCode, pick func(*entry) bool, summary func(replays, rekeyed uint64) string) *report.Cause {
	replays := d.sum(func(e *entry) bool { return e.replay && pick(e) })
	rekeyed := d.sum(func(e *entry) bool { return e.rekeyed && pick(e) })
	cause := d.name(code, replayAspect, func(e *entry) bool { return (e.replay || e.rekeyed) && pick(e) },
		summary(replays.events, rekeyed.events), evidence{"replays": float64(replays.events), "rekeyed": float64(rekeyed.events)})
	if cause == nil {
		return nil
	}
	// A rekeyed event and its extra are the same event, and the same money.
	cause.Events, cause.AmountMinor = replays.events, replays.money
	if rekeyed.events > replays.events {
		cause.Events, cause.AmountMinor = rekeyed.events, rekeyed.money
	}
	return cause
}

// unproven names what keeps the receiver's table from proving a loss.
func (d *diagnosis) unproven() {
	for _, reason := range distinct(d.entries, func(e *entry) recon.Reason { return e.unproven }) {
		pick := func(e *entry) bool { return e.unproven == reason }
		if reason == recon.ReasonFurtherOn {
			continue
		}
		n := d.sum(pick).events
		d.name(report.NotProvable, lossAspect, pick, fmt.Sprintf("%s absent, but may have arrived. For each, %s.", events(n, "is", "are"), reason.Meaning()),
			d.withClasses(pick, evidence{string(reason): float64(n)}))
	}
}
