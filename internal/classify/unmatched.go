package classify

import (
	"slices"

	"whrecon/internal/recon"
)

// UnmatchedRow is some copies of a row that have no identical partner on the
// other side in their hour.
type UnmatchedRow struct {
	Side   recon.Side
	Class  recon.Class
	Row    *recon.Row
	Copies uint64
}

type pairing struct {
	hour recon.Hour
	hash uint64
}

// unmatchedRows pairs the counted rows one to one and classes what remains.
func (j Classifier) unmatchedRows(counted, all, beforeCutoff recon.Sides[[]recon.Row], own ownHashes) []UnmatchedRow {
	var list []UnmatchedRow
	pairingOf := j.pairings(counted, own)
	for _, side := range recon.BothSides {
		rows := *counted.Of(side)
		unpaired := unpairedCopies(rows, *counted.Of(side.Other()), pairingOf)
		classOf := j.classOfRows(side, all, beforeCutoff)
		// A version's first copy is the one that was paired, if any was.
		seen := map[slot]bool{}
		for i := range rows {
			paired := rows[i].Copies - unpaired[i]
			if paired > 0 {
				seen[j.slotOf(side, &rows[i])] = true
			}
			if paired > 0 && own.has(rows[i].Hash) {
				list = append(list, UnmatchedRow{side, recon.ClassTolerated, &rows[i], paired})
			}
		}
		for i, copies := range unpaired {
			if copies == 0 {
				continue
			}
			row := &rows[i]
			class, whole := classOf(row)
			if !whole {
				s := j.slotOf(side, row)
				if !seen[s] {
					list = append(list, UnmatchedRow{side, class, row, 1})
					copies--
				}
				seen[s], class = true, recon.ClassRepeated
			}
			if copies > 0 {
				list = append(list, UnmatchedRow{side, class, row, copies})
			}
		}
	}
	own.restore(list)
	return list
}

// pairings says which rows can be partners. Tolerated rows are in the ledger on both sides, so theirs can be
// in any hour, unless the warehouse may have entered some hour already: one in which the sides share a current state.
func (j Classifier) pairings(counted recon.Sides[[]recon.Row], own ownHashes) func(*recon.Row) pairing {
	anyHour := len(own) > 0
	if anyHour && j.Rules.Mode == recon.Current {
		sent := recon.CopiesByContent(counted.Sender)
		anyHour = !slices.ContainsFunc(counted.Receiver, func(row recon.Row) bool { return sent[row.Hash] > 0 && !own.has(row.Hash) })
	}
	return func(row *recon.Row) pairing {
		if anyHour && own.has(row.Hash) {
			return pairing{hash: row.Hash}
		}
		return pairing{j.View.Grid.HourOf(row.OccurredAt), row.Hash}
	}
}

// unpairedCopies returns, for each row, how many of its copies find no partner.
func unpairedCopies(rows, others []recon.Row, pairingOf func(*recon.Row) pairing) []uint64 {
	partners := map[pairing]uint64{}
	for i := range others {
		partners[pairingOf(&others[i])] += others[i].Copies
	}
	left := make([]uint64, len(rows))
	for i := range rows {
		p := pairingOf(&rows[i])
		paired := min(rows[i].Copies, partners[p])
		left[i] = rows[i].Copies - paired
		if paired > 0 {
			partners[p] -= paired
		}
	}
	return left
}

// classOfRows returns the function that classes a side's unpaired rows. Whole is false for
// the classes that rank below a repeated copy, and so take only a version's first.
func (j Classifier) classOfRows(side recon.Side, all, beforeCutoff recon.Sides[[]recon.Row]) func(*recon.Row) (class recon.Class, whole bool) {
	others, inFlight := *all.Of(side.Other()), j.inFlightTest(beforeCutoff)
	landed := j.landedTest(others, *beforeCutoff.Of(side.Other()))
	// Where only current states are compared, an earlier one is superseded, though not by a row in flight.
	due := beforeCutoff.Receiver
	if side == recon.Sender {
		due = j.due(beforeCutoff)
	}
	superseded := func(row *recon.Row) bool {
		return j.Rules.Mode == recon.Current && len(due) > 0 && j.slotOf(side, row) != j.slotOf(side, recon.LastRow(due))
	}
	return func(row *recon.Row) (recon.Class, bool) {
		switch {
		case side == recon.Sender && inFlight(row):
			return recon.ClassInFlight, true
		case len(others) == 0 && side == recon.Sender:
			return recon.ClassMissing, true
		case len(others) == 0:
			return recon.ClassExtra, true
		case landed(row):
			return recon.ClassInFlight, true
		case !j.holdsVersion(others, row) || superseded(row):
			return recon.ClassVersion, false
		default:
			return recon.ClassChanged, false
		}
	}
}

// landedTest returns a test of whether a row's partner reached the other side during the drill.
func (j Classifier) landedTest(all, beforeCutoff []recon.Row) func(*recon.Row) bool {
	switch {
	case len(all) == len(beforeCutoff):
		return func(*recon.Row) bool { return false }
	case j.Rules.Compared.Has(recon.StatusVersion):
		return func(row *recon.Row) bool { return !j.holdsVersion(beforeCutoff, row) && j.holdsVersion(all, row) }
	}
	before, now := recon.CopiesByContent(beforeCutoff), recon.CopiesByContent(all)
	return func(row *recon.Row) bool { return before[row.Hash] == 0 && now[row.Hash] > 0 }
}
