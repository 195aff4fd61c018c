package trace

import (
	"cmp"
	"math"
	"slices"
	"time"

	"whrecon/internal/classify"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// timelineEntries is the most entries that a timeline shows: its first and its last.
const timelineEntries = 40

// TimelineBuilder turns what a trace read into timelines.
type TimelineBuilder struct {
	Rules *recon.Rules
	// Logged says that the pair has a delivery log.
	Logged bool
	// Incomplete says that some rows were not read.
	Incomplete bool
	// Recent is the time, before Now, after which a sent row may still be on its way.
	Now, Recent time.Time
}

// allTime lets the classifier weigh every row that it is given.
var allTime = recon.View{Grid: recon.Grid{Window: recon.Window{End: time.Unix(math.MaxInt64/2, 0)}}, Watermark: time.Unix(math.MaxInt64/2, 0)}

// Build classifies one event by the rules of a drill.
func (t TimelineBuilder) Build(event *report.Traced) report.Timeline {
	classifier := classify.Classifier{Rules: t.Rules, View: &allTime}
	rows := recon.Sides[[]recon.Row]{Sender: classify.OldestStateFirst(event.Rows.Sender), Receiver: classify.OldestStateFirst(event.Rows.Receiver)}
	timeline := report.Timeline{EventID: event.ID, Findings: []recon.Kind{}, ArrivedAs: []string{}}
	timeline.Entries, timeline.OmittedEntries = t.entries(rows, event.Attempts)
	if len(rows.Sender)+len(rows.Receiver) == 0 {
		timeline.Summary = "Neither side has a row for it; only the log knows the ID."
		return timeline
	}
	f := classifier.Compare(rows)
	timeline.Current = &f.Current
	switch {
	case t.Incomplete:
		timeline.Summary = "There were too many rows to read them all, so no conclusion is drawn."
		return timeline
	case event.IsPlaceholder():
		timeline.Findings, timeline.Summary = []recon.Kind{recon.Unkeyed}, recon.DescribePlaceholder(event.ID)+", so these rows cannot be matched."
		return timeline
	case event.ID == "":
		timeline.Findings, timeline.Summary = []recon.Kind{recon.Unkeyed}, "These rows have no event ID, so they cannot be matched."
		return timeline
	}
	timeline.ReplayOf, timeline.SeenAt = event.ReplayOf, event.SeenAt
	for i, twin := range event.Twins {
		timeline.ArrivedAs = append(timeline.ArrivedAs, twin.ID)
		f.Twin = cmp.Or(f.Twin, &event.Twins[i])
	}
	f.Unproven = event.Unproven
	if f.Is(recon.Unproven) {
		timeline.Reason = f.Unproven
	}
	timeline.Findings = slices.DeleteFunc(slices.Clone(recon.AllKinds), func(kind recon.Kind) bool { return !f.Is(kind) })
	if f.Mismatch != nil {
		timeline.Mismatch = f.Mismatch.Kind
	}
	lacking := t.lacking(&timeline, rows)
	timeline.Summary = t.holding(&timeline, &f, rows) + t.logged(&timeline, lacking, event.Attempts)
	if len(lacking) > 0 && recon.LastRow(lacking).SentAt(t.Now).After(t.Recent) {
		timeline.Summary += " It is recent, and may still be on its way."
	}
	return timeline
}

// lacking returns the sender's rows that a missing or stale event lacks.
func (t TimelineBuilder) lacking(timeline *report.Timeline, rows recon.Sides[[]recon.Row]) []recon.Row {
	switch {
	case len(rows.Receiver) == 0:
		return rows.Sender
	case timeline.Mismatch == recon.Stale && t.Rules.Unversioned():
		return rows.Sender[len(rows.Sender)-1:]
	case timeline.Mismatch == recon.Stale:
		return recon.FilterRows(rows.Sender, func(r *recon.Row) bool { return t.Rules.CompareVersions(r, recon.LastRow(rows.Receiver)) > 0 })
	default:
		return nil
	}
}

func (t TimelineBuilder) entries(rows recon.Sides[[]recon.Row], attempts []recon.Attempt) (entries []report.Entry, omitted int) {
	for _, side := range recon.BothSides {
		for i := range *rows.Of(side) {
			row := &(*rows.Of(side))[i]
			entries = append(entries, report.Entry{At: row.WrittenAt(), Source: side, Version: row.Version, Row: row})
		}
	}
	for _, a := range attempts {
		entries = append(entries, report.Entry{At: a.At, Source: recon.DeliveryLog, Version: a.Version, Answer: &a.Answer, Error: a.Error})
	}
	inTimeOrder(entries, nil)
	omitted = max(0, len(entries)-timelineEntries)
	if omitted > 0 {
		entries = slices.Delete(entries, timelineEntries/2, timelineEntries/2+omitted)
	}
	for i := range entries {
		if entries[i].Row != nil {
			t.describe(&entries[i], rows)
		}
	}
	return entries, omitted
}

// inTimeOrder goes by whole seconds where a table keeps no more, or an arrival
// would come before its sending. stages are those of a funnel, in their order.
func inTimeOrder(entries []report.Entry, stages []string) {
	var step time.Duration
	if slices.ContainsFunc(entries, func(e report.Entry) bool { return e.At.Nanosecond() == 0 }) {
		step = time.Second
	}
	path := []recon.Side{recon.Sender, recon.DeliveryLog, recon.Receiver}
	slices.SortStableFunc(entries, func(a, b report.Entry) int {
		return cmp.Or(a.At.Truncate(step).Compare(b.At.Truncate(step)), slices.Index(stages, a.Stage)-slices.Index(stages, b.Stage),
			slices.Index(path, a.Source)-slices.Index(path, b.Source), a.At.Compare(b.At), a.Version.Compare(b.Version))
	})
}

func (t TimelineBuilder) describe(e *report.Entry, rows recon.Sides[[]recon.Row]) {
	e.Values = map[recon.Role]string{}
	for _, role := range t.Rules.Roles.Names() {
		if text := e.Row.Text(role); text != "" && role != recon.StatusVersion {
			e.Values[role] = text
		}
	}
	if e.Source != recon.Receiver {
		return
	}
	sent := recon.FilterRows(rows.Sender, func(r *recon.Row) bool { return t.Rules.CompareVersions(r, e.Row) == 0 })
	if !t.Rules.Compared.Has(recon.StatusVersion) && len(sent) > 0 {
		// With no versions, only the two current states answer to each other.
		sent = sent[len(sent)-1:]
		if e.Row != recon.LastRow(rows.Receiver) {
			return
		}
	}
	if len(sent) == 0 || slices.ContainsFunc(sent, func(r recon.Row) bool { return r.Hash == e.Row.Hash }) {
		return
	}
	e.Sent, e.Differs = recon.LastRow(sent), map[recon.Role]string{}
	for _, role := range t.Rules.ChangedFields(e.Sent, e.Row) {
		e.Differs[role] = e.Sent.Text(role)
	}
	if t.Rules.Compared.Has(recon.Status) && e.Sent.Status != e.Row.Status {
		e.Differs[recon.Status] = e.Sent.Status
	}
}
