package classify

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"whrecon/internal/recon"
)

// keptTwins bounds the twins that an outcome lists.
const keptTwins = 100

// Outcome is what the receiver's table, as stored, holds of an event.
// With no twin and no reason, it has no trace of it.
type Outcome struct {
	// Twins hold the event under other IDs, oldest first. All are inside the receiver's filter.
	Twins []recon.Twin
	// Hidden says why a row of the event is, or may be, out of sight.
	Hidden recon.Reason
	// RetryOf is an earlier event with the same payload, of which the table has no trace either.
	RetryOf string
	// SentToOthers says that the sender has the same event outside its filter too, as for another partner.
	SentToOthers bool
}

// Find looks for an event among the receiver's rows.
func (x *Index) Find(event *MatchEvent) (o Outcome) {
	if x.rows == 0 {
		return o
	}
	rows := make([]*MatchRow, len(event.Rows))
	for i := range rows {
		rows[i] = &event.Rows[i]
	}
	twins := map[*MatchRow]recon.Twin{}
	for _, row := range x.candidates(event) {
		f, held := x.holds(row, rows)
		switch {
		case !held || event.Stale && !x.hasLaterState(event, row):
		case row.InFilter:
			twins[row] = recon.Twin{ID: row.ID, By: f.level()}
		default:
			o.Hidden = recon.ReasonOutsideFilter
		}
	}
	o.RetryOf = x.findRetries(event, rows, twins)
	x.findRetriesByClick(event, rows, twins)
	o.Twins = listTwins(twins)
	o.SentToOthers = slices.ContainsFunc(x.sent(event.ID, false), func(row *MatchRow) bool { return !compare(rows, row).different[recon.ByClick] })
	o.Hidden = cmp.Or(x.hiddenUnderOwnID(event, rows), o.Hidden)
	if o.Hidden == "" && !event.Shown && x.sharesMergeKey(event) {
		o.Hidden = recon.ReasonReplaced
	}
	return o
}

// candidates lists the receiver's rows that share a key with the event, under another ID.
func (x *Index) candidates(event *MatchEvent) (rows []*MatchRow) {
	for _, level := range evidenceLevels {
		var keys []uint64
		for i := range event.Rows {
			key := event.Rows[i].Keys[level]
			if slices.Contains(keys, key) || level != recon.ByContent && !x.isTelling(level, key) {
				continue
			}
			keys = append(keys, key)
			for _, row := range x.byKey.Receiver[level][key] {
				if row.ID != event.ID {
					rows = append(rows, row)
				}
			}
		}
	}
	return rows
}

// hasLaterState reports whether a row holds one of the states that a stale event lacks.
// A copy of a state that did arrive says nothing of the later ones.
func (x *Index) hasLaterState(event *MatchEvent, row *MatchRow) bool {
	return slices.ContainsFunc(event.Rows, func(sent MatchRow) bool {
		if row.Version.Kind != recon.NoVersion && (row.ID == event.ID || row.Version.Compare(sent.Version) >= 0) {
			return row.Version.Compare(sent.Version) >= 0
		}
		samePayload := row.ID != event.ID && row.Keys[recon.ByPayload] != 0 && row.Keys[recon.ByPayload] == sent.Keys[recon.ByPayload]
		return samePayload || row.Status == sent.Status && sent.hasMoneyOf(row)
	})
}

// findRetries adds to twins the arrived events in which the sender repeated this one's payload.
// It returns the oldest such event that did not arrive, if that is older than this one.
func (x *Index) findRetries(event *MatchEvent, rows []*MatchRow, twins map[*MatchRow]recon.Twin) (retryOf string) {
	oldest := slices.MinFunc(rows, olderFirst)
	for _, sent := range rows {
		if !x.isTelling(recon.ByPayload, sent.Keys[recon.ByPayload]) {
			continue
		}
		for _, id := range x.sendersOf(recon.ByPayload, sent.Keys[recon.ByPayload]) {
			other := x.sent(id, true)
			a := compare(other, sent)
			samePayload := slices.ContainsFunc(other, func(row *MatchRow) bool {
				return row.Keys[recon.ByPayload] == sent.Keys[recon.ByPayload] && row.Letters == sent.Letters
			})
			if id == event.ID || !samePayload || a.different[recon.ByClick] || !a.sameType || !a.sameMoney || !a.sameStatus {
				continue
			}
			arrived := x.arrivedAs(event, id)
			if first := slices.MinFunc(other, olderFirst); len(arrived) > 0 {
				twins[arrived[0]] = recon.Twin{ID: id, By: recon.ByPayload, Retry: true}
			} else if olderFirst(first, oldest) < 0 {
				oldest, retryOf = first, id
			}
		}
	}
	return retryOf
}

// findRetriesByClick does the same where no payload hash tells events apart. A second
// purchase on the click has its own time, so a retry must agree in all but the ID.
func (x *Index) findRetriesByClick(event *MatchEvent, rows []*MatchRow, twins map[*MatchRow]recon.Twin) {
	for _, sent := range rows {
		click := sent.Keys[recon.ByClick]
		if len(x.sendersOf(recon.ByClick, click)) > fewEvents {
			continue
		}
		for _, other := range x.byKey.Sender[recon.ByClick][click] {
			alike := other.Second == sent.Second && other.Keys[recon.ByPayload] == sent.Keys[recon.ByPayload] &&
				other.Letters == sent.Letters && other.Type == sent.Type && other.Money == sent.Money && other.Minor == sent.Minor && other.Status == sent.Status
			if !alike || other.ID == event.ID || other.ID == "" || !other.InFilter {
				continue
			}
			if arrived := x.arrivedAs(event, other.ID); len(arrived) > 0 && !twins[arrived[0]].Retry {
				twins[arrived[0]] = recon.Twin{ID: other.ID, By: recon.ByClick, Retry: true}
			}
		}
	}
}

// arrivedAs returns the receiver's rows of a retry that hold what the event lacks.
func (x *Index) arrivedAs(event *MatchEvent, retry string) []*MatchRow {
	return slices.DeleteFunc(slices.Clone(x.byID.Receiver[retry]), func(row *MatchRow) bool {
		return !row.InFilter || event.Stale && !x.hasLaterState(event, row)
	})
}

// UnseenRetries returns the keys of the sender's other events that have this one's
// payload, and of which the index has no row at the receiver.
func (x *Index) UnseenRetries(event *MatchEvent) (keys []recon.MatchKeys) {
	for i := range event.Rows {
		ids := x.sendersOf(recon.ByPayload, event.Rows[i].Keys[recon.ByPayload])
		for _, id := range ids {
			if len(ids) <= manyEvents && id != event.ID && len(x.byID.Receiver[id]) == 0 {
				keys = append(keys, x.byID.Sender[id][0].Keys)
			}
		}
	}
	return keys
}

func olderFirst(a, b *MatchRow) int {
	return cmp.Or(cmp.Compare(a.Second, b.Second), cmp.Compare(a.Recorded, b.Recorded), strings.Compare(a.ID, b.ID))
}

func listTwins(found map[*MatchRow]recon.Twin) (twins []recon.Twin) {
	if len(found) == 0 {
		return nil
	}
	for _, row := range slices.SortedFunc(maps.Keys(found), olderFirst) {
		listed := slices.ContainsFunc(twins, func(twin recon.Twin) bool { return twin.ID == row.ID })
		if !listed && len(twins) < keptTwins {
			twins = append(twins, found[row])
		}
	}
	return twins
}

// hiddenUnderOwnID looks at the stored rows with the event's ID that the table does not show.
func (x *Index) hiddenUnderOwnID(event *MatchEvent, rows []*MatchRow) (reason recon.Reason) {
	var outside []*MatchRow
	for _, row := range x.byID.Receiver[event.ID] {
		switch {
		case event.Stale && !x.hasLaterState(event, row):
		case !row.InFilter:
			outside = append(outside, row)
		case event.Shown && event.Stale, row.Keys[recon.ByMergeKey] != 0 && x.sharesMergeKey(event):
			return recon.ReasonReplaced
		case !event.Shown:
			return recon.ReasonDeleted
		}
	}
	if slices.ContainsFunc(outside, func(row *MatchRow) bool { return !x.belongsToOthers(row, rows, len(outside)) }) {
		return recon.ReasonOutsideFilter
	}
	if x.MergesAcrossFilter && len(outside) > 0 && !event.Shown {
		return recon.ReasonReplaced
	}
	return ""
}

// belongsToOthers reports whether a row outside the receiver's filter, one of
// so many, is another partner's own event that has the same ID.
func (x *Index) belongsToOthers(row *MatchRow, event []*MatchRow, outside int) bool {
	ours := compare(event, row)
	if theirs := x.sent(row.ID, false); len(theirs) > 0 {
		// The same event may be sent to several partners, and then each has a row of its own.
		if lead := likeness(compare(theirs, row)) - likeness(ours); lead > 0 || lead == 0 && outside <= len(theirs) {
			return true
		}
	}
	tells := func(level recon.MatchLevel, key uint64) bool {
		return ours.same[level] && x.isTelling(level, key)
	}
	switch {
	case tells(recon.ByClick, row.Keys[recon.ByClick]), tells(recon.ByPayload, row.Keys[recon.ByPayload]):
		return false
	case ours.different[recon.ByClick]:
		return true
	case row.Keys[recon.ByClick] != 0 && !ours.same[recon.ByClick] && x.rules.Compared.Has(recon.ClickID):
		return true // a receiver can lose a click ID, but not make one up
	// Another payload may be that of an earlier state, unless the sender has that state or keeps its history.
	case (ours.sameState || len(event) > 1) && ours.different[recon.ByPayload] && x.rules.Compared.Has(recon.PayloadHash):
		return true
	// A wrong time zone moves a time by whole quarters of an hour.
	case ours.sameState && row.Second != 0 && ours.distance%(15*60) != 0 && x.rules.Compared.Has(recon.OccurredAt):
		return true
	}
	// With nothing surer to go by, it takes two differences.
	far := row.Second != 0 && ours.distance > x.margin
	return !ours.sameType && (ours.otherMoney || far) || ours.otherMoney && far
}

// likeness counts what a row has in common with an event. A key weighs more than the rest together.
func likeness(a agreement) (n int) {
	for weight, same := range []bool{a.sameType, a.distance == 0, a.sameMoney, a.same[recon.ByPayload], a.same[recon.ByClick]} {
		if same {
			n += 1 << weight
		}
	}
	return n
}

// sharesMergeKey reports whether another event's row stands where the engine would put this one's.
func (x *Index) sharesMergeKey(event *MatchEvent) bool {
	return slices.ContainsFunc(event.Rows, func(sent MatchRow) bool {
		return slices.ContainsFunc(x.byKey.Receiver[recon.ByMergeKey][sent.Keys[recon.ByMergeKey]], func(row *MatchRow) bool { return row.ID != event.ID })
	})
}
