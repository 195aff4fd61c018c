package ladder

import (
	"slices"

	"whrecon/internal/classify"
	"whrecon/internal/recon"
)

// What a value's report says in place of another value's name, and of an ID that only another value has.
const (
	otherValue = "(another value)"
	otherID    = "(an ID under another value)"
)

// confine leaves in a finding only what is the part's own. The event's rows of other values are not selected.
func (p *part) confine(event *recon.Event, j *classify.Result) {
	foreign := func(row recon.Row) bool { return !row.Selected }
	if !slices.ContainsFunc(event.Rows.Sender, foreign) && !slices.ContainsFunc(event.Rows.Receiver, foreign) {
		return
	}
	owning := event.Rows.Sender
	if len(owning) == 0 {
		owning = event.Rows.Receiver
	}
	own := classify.OldestStateFirst(recon.FilterRows(owning, func(row *recon.Row) bool { return row.Selected }))
	if len(own) == 0 {
		j.Finding = recon.Finding{}
		return
	}
	// An ID that several values own may stand for several events, so then no foreign row is this event's.
	contested := len(own) < len(owning)
	if contested {
		p.dropForeign(event, j, own)
	}
	if j.Mismatch != nil {
		p.disguise(&j.Mismatch.Rows.Receiver, contested)
	}
	for i := range j.Changes {
		change := &j.Changes[i]
		// Against a blank row, the whole amount would count as changed.
		change.Latest = change.Latest && (change.Rows.Receiver.Selected || !contested)
		p.disguise(&change.Rows.Receiver, contested)
	}
}

// dropForeign takes out the findings about rows that another value owns. own is the rest, oldest state first.
func (p *part) dropForeign(event *recon.Event, j *classify.Result, own []recon.Row) {
	if !j.Current.Selected {
		j.Current = *recon.LastRow(own)
	}
	if j.Extra != nil {
		j.Extra = recon.LastRow(own)
	}
	if j.Mismatch != nil && !j.Mismatch.Rows.Sender.Selected {
		j.Mismatch = nil
	}
	j.Changes = slices.DeleteFunc(j.Changes, func(change recon.Change) bool { return !change.Rows.Sender.Selected })
	j.Repeats = slices.DeleteFunc(j.Repeats, func(repeat recon.Repeat) bool {
		return !slices.ContainsFunc(*event.Rows.Of(repeat.Side), func(row recon.Row) bool {
			return row.Selected && (!p.Rules.Compared.Has(recon.StatusVersion) || p.Rules.CompareVersions(&row, &recon.Row{Version: repeat.Version}) == 0)
		})
	})
	for i, repeat := range j.Repeats {
		// The surplus is known only where the copies are the part's own.
		j.Repeats[i] = recon.Repeat{Side: repeat.Side, Version: repeat.Version, Copies: repeat.Copies, Payloads: repeat.Payloads, Surplus: recon.Money{}}
		for _, counted := range j.CountedRepeats {
			if counted.Side == repeat.Side && counted.Version == repeat.Version {
				j.Repeats[i] = counted
			}
		}
	}
}

// disguise hides the value of a receiver's row that has another, and with blank all else of it.
func (p *part) disguise(row *recon.Row, blank bool) {
	if row.Selected {
		return
	}
	if blank {
		*row = recon.Row{Version: row.Version, Copies: 1, Values: recon.NewValues(recon.Roles{p.split}, otherValue)}
		return
	}
	var roles recon.Roles
	var texts []string
	for role, text := range row.Values.All() {
		if role == p.split {
			text = otherValue
		}
		roles, texts = append(roles, role), append(texts, text)
	}
	row.Values = recon.NewValues(roles, texts...)
}

// hideLinkedID hides the ID that the search has tied an event to, unless the part's value is among those that have it.
func (p *part) hideLinkedID(j *classify.Result, values []string) {
	if slices.Contains(values, p.value) {
		return
	}
	if j.Twin != nil && j.Twin.ID != "" {
		j.Twin.ID = otherID
	}
	if j.ReplayOf != "" {
		j.ReplayOf = otherID
	}
}
