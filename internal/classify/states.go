package classify

import (
	"slices"
	"sort"

	"whrecon/internal/recon"
)

// compareCurrent compares the sender's current state with the receiver's.
func (j Classifier) compareCurrent(f *recon.Finding, sender, receiver []recon.Row) {
	if len(sender) == 0 {
		return // all that the sender keeps is in flight
	}
	j.compareHighest(f, sender, receiver)
	if f.Mismatch == nil {
		j.compareCopies(f, j.currentCopies(recon.Sender, sender), j.currentCopies(recon.Receiver, receiver))
		if len(f.Changes) > 0 {
			f.Changes[0].Latest = true
		}
	}
}

// currentCopies returns the rows that hold a side's current state: several
// when it is stored twice or nothing says which row is the newer.
func (j Classifier) currentCopies(side recon.Side, rows []recon.Row) []recon.Row {
	top := recon.LastRow(rows)
	byArrival := j.Rules.OrdersByArrival(side)
	return recon.FilterRows(rows, func(r *recon.Row) bool {
		return r.Version == top.Version && (!byArrival || r.RecordedAt.Equal(top.RecordedAt))
	})
}

// compareHistory walks the two histories from the newest version down.
func (j Classifier) compareHistory(f *recon.Finding, sender, receiver []recon.Row) {
	if len(sender) == 0 {
		f.Mismatch = &recon.Mismatch{Kind: recon.Gap, Rows: recon.Sides[recon.Row]{Sender: f.Current, Receiver: *recon.LastRow(receiver)}}
		return
	}
	j.compareHighest(f, sender, receiver)
	current := recon.Sides[recon.Row]{Sender: *recon.LastRow(sender), Receiver: *recon.LastRow(receiver)}
	gap, latest := false, true
	for len(sender) > 0 && len(receiver) > 0 {
		order := j.Rules.CompareVersions(recon.LastRow(sender), recon.LastRow(receiver))
		var sent, received []recon.Row
		if order >= 0 {
			sender, sent = j.cutHighest(sender)
		}
		if order <= 0 {
			receiver, received = j.cutHighest(receiver)
		}
		if order != 0 {
			gap = true
			continue
		}
		j.compareCopies(f, sent, received)
		if latest && len(f.Changes) > 0 {
			f.Changes[0].Latest = true
		}
		latest = false
	}
	if f.Mismatch == nil && (gap || len(sender)+len(receiver) > 0) {
		f.Mismatch = &recon.Mismatch{Kind: recon.Gap, Rows: current}
	}
	slices.Reverse(f.Changes)
}

func (j Classifier) cutHighest(rows []recon.Row) (rest, highest []recon.Row) {
	i := sort.Search(len(rows), func(i int) bool { return j.Rules.CompareVersions(&rows[i], recon.LastRow(rows)) == 0 })
	return rows[:i], rows[i:]
}

func (j Classifier) holdsVersion(rows []recon.Row, row *recon.Row) bool {
	_, found := sort.Find(len(rows), func(i int) int { return j.Rules.CompareVersions(row, &rows[i]) })
	return found
}

func (j Classifier) compareHighest(f *recon.Finding, sender, receiver []recon.Row) {
	rows := recon.Sides[recon.Row]{Sender: *recon.LastRow(sender), Receiver: *recon.LastRow(receiver)}
	switch order := j.Rules.CompareVersions(&rows.Receiver, &rows.Sender); {
	case order < 0:
		f.Mismatch = &recon.Mismatch{Kind: recon.Stale, Rows: rows}
	case order > 0:
		f.Mismatch = &recon.Mismatch{Kind: recon.Ahead, Rows: rows}
	}
}

// compareCopies compares the two sides' copies of one version. Copies that
// disagree among themselves are a conflict already, so the version differs
// only where no two copies agree.
func (j Classifier) compareCopies(f *recon.Finding, sent, received []recon.Row) {
	sameStatus := !j.Rules.Compared.Has(recon.Status) || shareValue(sent, received, func(r *recon.Row) string { return r.Status })
	sameFields := sent[0].Hash == received[0].Hash || j.shareFields(sent, received)
	rows := recon.Sides[recon.Row]{Sender: *recon.LastRow(sent), Receiver: *recon.LastRow(received)}
	if !sameStatus && f.Mismatch == nil {
		f.Mismatch = &recon.Mismatch{Kind: recon.StatusDiffers, Rows: rows}
	}
	if !sameFields {
		f.Changes = append(f.Changes, recon.Change{Fields: j.Rules.ChangedFields(&rows.Sender, &rows.Receiver), Rows: rows})
	}
}

// shareValue reports whether some row of each side has the same value.
func shareValue(sent, received []recon.Row, valueOf func(*recon.Row) string) bool {
	values := make(map[string]bool, len(sent))
	for i := range sent {
		values[valueOf(&sent[i])] = true
	}
	for i := range received {
		if values[valueOf(&received[i])] {
			return true
		}
	}
	return false
}
