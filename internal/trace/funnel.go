package trace

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"whrecon/internal/config"
	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// followedIDs bounds the IDs that are traced at each hop, beside the one that was asked for.
const followedIDs = 20

// hopTrace is what has been read at one hop.
type hopTrace struct {
	config.Pair
	// known has the IDs that were asked for or found there.
	known  map[string]bool
	traces []*report.Trace
}

// Funnel builds one timeline through all stages for each event that an ID leads to. traceHop is Trace on one hop.
func Funnel(funnel config.Funnel, id string, traceHop func(hop config.Pair, id string) (*report.Trace, error)) (*report.Trace, error) {
	hops := make([]hopTrace, len(funnel.Hops))
	for i, pair := range funnel.Hops {
		hops[i] = hopTrace{Pair: pair, known: map[string]bool{}}
	}
	// An event can change its ID on the way, and not every stage has its click ID. So what one hop finds is asked of the others.
	ids := []string{id}
	for next := 0; next < len(ids) && next <= followedIDs; next++ {
		for i := range hops {
			hop := &hops[i]
			if hop.known[foldedID(ids[next])] {
				continue
			}
			found, err := traceHop(hop.Pair, ids[next])
			if err != nil {
				return nil, err
			}
			// A later ID is an event's, so an event that has it as its click ID is another one.
			if next > 0 && found.MatchedBy != recon.EventID {
				found.Events = nil
			}
			ids = hop.add(found, ids)
		}
	}
	return merge(funnel.Name, hops, len(ids) > followedIDs+1), nil
}

// foldedID is the same for the letter cases of a UUID, which depend on a hop's column types.
func foldedID(id string) string { return slices.Max(planner.Spellings(id)) }

// add keeps a trace's new events, and appends to ids those that they lead to.
func (h *hopTrace) add(found *report.Trace, ids []string) []string {
	found.Events = slices.DeleteFunc(found.Events, func(event report.Timeline) bool { return h.known[foldedID(event.EventID)] })
	h.traces = append(h.traces, found)
	follow := func(id string) {
		if !recon.LooksLikePlaceholder(id) && !slices.ContainsFunc(ids, func(other string) bool { return foldedID(other) == foldedID(id) }) {
			ids = append(ids, id)
		}
	}
	for _, event := range found.Events {
		h.known[foldedID(event.EventID)] = true
		follow(event.EventID)
		if event.SeenAt != nil {
			follow(event.SeenAt.ID)
		}
	}
	return ids
}

// merge joins the hops' timelines of each ID. cut says that some IDs were not followed.
func merge(name string, hops []hopTrace, cut bool) *report.Trace {
	first := hops[0].traces[0]
	all := &report.Trace{
		Format: first.Format, Funnel: name, Timezone: first.Timezone, ID: first.ID, Custom: first.Custom, Incomplete: cut,
		Events: []report.Timeline{}, Exponents: recon.Exponents{}, Warnings: []string{},
	}
	stages := []string{hops[0].Hop.Stages.Sender}
	for i, hop := range hops {
		asked := hop.traces[0]
		stages = append(stages, hop.Hop.Stages.Receiver)
		maps.Copy(all.Exponents, asked.Exponents)
		if all.MatchedBy != recon.EventID {
			all.MatchedBy = cmp.Or(asked.MatchedBy, all.MatchedBy)
		}
		all.OmittedEvents = max(all.OmittedEvents, asked.OmittedEvents)
		for _, search := range asked.Searched {
			if search.Stage = hop.stageOf(search.Source); i == 0 || search.Source != recon.Sender {
				all.Searched = append(all.Searched, search)
			}
		}
		for _, found := range hop.traces {
			all.Trail, all.Incomplete = append(all.Trail, found.Trail...), all.Incomplete || found.Incomplete
			for _, warning := range found.Warnings {
				if warning = hop.Name + ": " + warning; !slices.Contains(all.Warnings, warning) {
					all.Warnings = append(all.Warnings, warning)
				}
			}
			for _, event := range found.Events {
				hop.join(timelineOf(all, event), event, i == 0)
			}
		}
	}
	for i := range all.Events {
		event := &all.Events[i]
		inTimeOrder(event.Entries, stages)
		event.Summary = conclude(event, all.Incomplete)
	}
	return all
}

// stageOf names the stage of a side. A log's is the one that its attempts went to.
func (h *hopTrace) stageOf(source recon.Side) string {
	if source == recon.Sender {
		return h.Hop.Stages.Sender
	}
	return h.Hop.Stages.Receiver
}

// timelineOf returns the funnel's timeline of a hop's event, which it adds if it is new.
func timelineOf(all *report.Trace, event report.Timeline) *report.Timeline {
	i := slices.IndexFunc(all.Events, func(t report.Timeline) bool { return foldedID(t.EventID) == foldedID(event.EventID) })
	if i < 0 {
		i, all.Events = len(all.Events), append(all.Events, report.Timeline{EventID: event.EventID, Findings: []recon.Kind{}, ArrivedAs: []string{}})
	}
	return &all.Events[i]
}

// join adds a hop's part of a timeline. The sender's rows are those of the hop before, unless there is none.
func (h *hopTrace) join(whole *report.Timeline, part report.Timeline, first bool) {
	stages := h.Hop.Stages
	for _, entry := range part.Entries {
		if entry.Stage = h.stageOf(entry.Source); first || entry.Source != recon.Sender {
			whole.Entries = append(whole.Entries, entry)
		}
	}
	if part.SeenAt != nil && slices.Contains(part.Findings, recon.Extra) {
		// The gap is counted at the hop before.
		part.Findings = slices.DeleteFunc(part.Findings, func(kind recon.Kind) bool { return kind == recon.Extra })
	}
	whole.Findings = slices.DeleteFunc(slices.Clone(recon.AllKinds), func(kind recon.Kind) bool {
		return !slices.Contains(whole.Findings, kind) && !slices.Contains(part.Findings, kind)
	})
	whole.ArrivedAs, whole.ReplayOf = append(whole.ArrivedAs, part.ArrivedAs...), cmp.Or(whole.ReplayOf, part.ReplayOf)
	whole.Current, whole.OmittedEntries = cmp.Or(whole.Current, part.Current), whole.OmittedEntries+part.OmittedEntries
	whole.Hops = append(whole.Hops, report.TimelineHop{
		Pair: h.Name, From: stages.Sender, To: stages.Receiver, Findings: part.Findings,
		Mismatch: part.Mismatch, Reason: part.Reason, Class: part.Class, Summary: part.Summary,
	})
}

// conclude says where an event's way through the funnel goes wrong.
func conclude(event *report.Timeline, incomplete bool) string {
	if incomplete {
		return "There were too many rows to read them all, so no conclusion is drawn."
	}
	var sentences []string
	for _, hop := range event.Hops {
		switch between := "between " + hop.From + " and " + hop.To; {
		case hop.Reason == recon.ReasonFurtherOn:
			sentences = append(sentences, "It passed "+hop.To+" with no record there, so it must not be sent again.")
		case slices.Contains(hop.Findings, recon.Missing), slices.Contains(hop.Findings, recon.Unproven):
			sentences = append(sentences, "It is last seen at "+hop.From+".")
		case len(hop.Findings) > 0:
			sentences = append(sentences, "It has a finding "+between+".")
		}
	}
	switch {
	case event.Current == nil:
		return "No stage has a row for it."
	case len(sentences) == 0:
		return "No hop has a finding for this ID."
	default:
		return strings.Join(sentences, " ")
	}
}
