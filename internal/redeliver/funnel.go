package redeliver

import (
	"slices"
	"strings"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/redeliver/journal"
	"whrecon/internal/report"
)

// isFurtherOn also goes by the export, since a later stage may have dropped its row since.
func (e *reviewedEvent) isFurtherOn() bool {
	return e.FurtherOn != nil || e.Unproven == recon.ReasonFurtherOn
}

func (e *reviewedEvent) furtherOn() hold {
	h := hold{disposition: report.HoldFurtherOn, detail: "a later stage had it at the time of the export"}
	if at := e.FurtherOn; at != nil {
		h.detail = "the stage " + at.Stage + " has it"
		if at.ID != e.ID {
			h.detail += ": " + recon.Twin{ID: at.ID}.String()
		}
	}
	return h
}

// sentEarlier returns when an event was last sent on one of the hops before this one, or zero.
// The stages may still be passing that copy on, however old the event is.
func (s *review) sentEarlier(past journal.Past) time.Time {
	var hops []string
	for _, pair := range s.Pairs {
		if s.Pair.Hop == nil || pair.Name == s.Pair.Name {
			break
		}
		if pair.Hop != nil && pair.Hop.Funnel == s.Pair.Hop.Funnel {
			hops = append(hops, strings.ToLower(pair.Name))
		}
	}
	past.Entries = slices.DeleteFunc(slices.Clone(past.Entries), func(e journal.Entry) bool { return !slices.Contains(hops, strings.ToLower(e.Route.Pair)) })
	if risked := past.Risked(); risked != nil {
		return risked.Deadline
	}
	return time.Time{}
}
