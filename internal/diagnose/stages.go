package diagnose

import (
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// otherStages names the findings that the other stages of a funnel explain. The evidence counts them by kind.
func (d *diagnosis) otherStages() {
	count := func(pick func(*entry) bool) uint64 { return d.sum(pick).events }

	furtherOn := func(e *entry) bool { return e.unproven == recon.ReasonFurtherOn }
	d.name(report.GapAtReceiver, lossAspect, furtherOn, events(count(furtherOn), "is", "are")+" absent at the receiver, but present at a later stage.",
		evidence{string(recon.Unproven): float64(count(furtherOn))})

	unrecorded := func(e *entry) bool { return e.unrecorded }
	d.name(report.GapAtSender, strayAspect, unrecorded, events(count(unrecorded), "is", "are")+" absent at the sender, but present at an earlier stage.",
		evidence{string(recon.Extra): float64(count(unrecorded))})

	repeated := func(e *entry) bool { return e.earlierDuplicate || e.earlierConflict }
	d.name(report.RepeatedEarlier, duplicateAspect, repeated, events(count(repeated), "is", "are")+" stored more than once at the sender already.", evidence{
		string(recon.Duplicate): float64(count(func(e *entry) bool { return e.earlierDuplicate })),
		string(recon.Conflict):  float64(count(func(e *entry) bool { return e.earlierConflict })),
	})
}
