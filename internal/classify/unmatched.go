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
		if len(rows) == 0 {
			continue
		}
		unpaired := unpairedCopies(rows, *counted.Of(side.Other()), pairingOf)
		classes := j.rowClasses(side, all, beforeCutoff)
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
			class, whole := classes.of(row)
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

// rowClasses classes a side's unpaired rows.
type rowClasses struct {
	Classifier
	side recon.Side
	// others are the other side's rows, and settled those of them from before the cutoff.
	others, settled []recon.Row
	// contents and settledContents count them by hash, where some landed and there is no version to tell which.
	contents, settledContents map[uint64]uint64
	arrived                   arrivals
	// due are the side's own rows that can supersede another, which a row in flight cannot.
	due []recon.Row
}

func (j Classifier) rowClasses(side recon.Side, all, beforeCutoff recon.Sides[[]recon.Row]) rowClasses {
	c := rowClasses{
		Classifier: j, side: side, others: *all.Of(side.Other()), settled: *beforeCutoff.Of(side.Other()),
		arrived: j.arrivalsOf(beforeCutoff), due: beforeCutoff.Receiver,
	}
	if side == recon.Sender {
		c.due = j.due(beforeCutoff)
	}
	if len(c.others) != len(c.settled) && !j.Rules.Compared.Has(recon.StatusVersion) {
		c.contents, c.settledContents = recon.CopiesByContent(c.others), recon.CopiesByContent(c.settled)
	}
	return c
}

// of classes a row. Whole is false for the classes that rank below a repeated copy, and so take only a version's first.
func (c *rowClasses) of(row *recon.Row) (class recon.Class, whole bool) {
	switch {
	case c.side == recon.Sender && c.inFlight(row, c.arrived):
		return recon.ClassInFlight, true
	case len(c.others) == 0 && c.side == recon.Sender:
		return recon.ClassMissing, true
	case len(c.others) == 0:
		return recon.ClassExtra, true
	case c.landed(row):
		return recon.ClassInFlight, true
	case !c.holdsVersion(c.others, row) || c.superseded(row):
		return recon.ClassVersion, false
	default:
		return recon.ClassChanged, false
	}
}

// superseded reports whether a row is an earlier state, where only current ones are compared.
func (c *rowClasses) superseded(row *recon.Row) bool {
	return c.Rules.Mode == recon.Current && len(c.due) > 0 && c.slotOf(c.side, row) != c.slotOf(c.side, recon.LastRow(c.due))
}

// landed reports whether a row's partner reached the other side during the drill.
func (c *rowClasses) landed(row *recon.Row) bool {
	switch {
	case len(c.others) == len(c.settled):
		return false
	case c.Rules.Compared.Has(recon.StatusVersion):
		return !c.holdsVersion(c.settled, row) && c.holdsVersion(c.others, row)
	default:
		return c.settledContents[row.Hash] == 0 && c.contents[row.Hash] > 0
	}
}
