package classify

import (
	"slices"

	"whrecon/internal/recon"
)

const (
	// fewEvents may share a click ID or payload hash, and it is evidence by itself.
	fewEvents = 10
	// manyEvents is the most that may share one. Between the two, the amount and the time must agree as well.
	manyEvents = 100
)

// fit is how well a receiver's row fits a sender's event. A higher one is better, and 0 is no fit.
type fit uint8

// The parts of a fit, weakest first.
const (
	fitsTime fit = 1 << iota
	fitsMoney
	fitsContent
	fitsClick
	fitsPayload
	fitsSpelling
)

// level names the strongest evidence.
func (f fit) level() recon.MatchLevel {
	switch {
	case f >= fitsSpelling:
		return recon.BySpelling
	case f >= fitsPayload:
		return recon.ByPayload
	case f >= fitsClick:
		return recon.ByClick
	default:
		return recon.ByContent
	}
}

// evidenceLevels are those at which a row can be shown to hold an event.
var evidenceLevels = []recon.MatchLevel{recon.BySpelling, recon.ByPayload, recon.ByClick, recon.ByContent}

// fit weighs a receiver's row, whose ID is not the event's, against a sender's event.
func (x *Index) fit(event []*MatchRow, row *MatchRow) (f fit) {
	a := compare(event, row)
	near := a.distance <= x.margin || row.Second == 0
	sharing := func(level recon.MatchLevel) int { return len(x.sendersOf(level, row.Keys[level])) }
	isEvidence := func(level recon.MatchLevel) bool {
		return a.same[level] && x.isTelling(level, row.Keys[level]) &&
			(sharing(level) <= fewEvents || a.sameType && a.sameMoney && (near || level == recon.ByPayload))
	}
	if a.same[recon.BySpelling] && row.ID != event[0].ID && !recon.LooksLikePlaceholder(row.ID) {
		f |= fitsSpelling
	}
	// A payload hash that several events share does not cover the click.
	if isEvidence(recon.ByPayload) && (sharing(recon.ByPayload) <= 1 || !a.different[recon.ByClick]) {
		f |= fitsPayload
	}
	if isEvidence(recon.ByClick) && a.sameType {
		f |= fitsClick
	}
	// Of a key with more rows than were fetched, one that is near may be among the rest.
	cutShort := len(x.byKey.Receiver[recon.ByContent][row.Keys[recon.ByContent]]) >= RowsPerKey
	// With a tolerance, that key leaves the amount out.
	alike := near && (a.sameMoney || !x.rules.Tolerant())
	if f == 0 && a.same[recon.ByContent] && !a.different[recon.ByClick] && (alike || cutShort) {
		f |= fitsContent
	}
	if f != 0 && !a.otherMoney {
		f |= fitsMoney
	}
	if f != 0 && a.distance == 0 {
		f |= fitsTime
	}
	return f
}

// isOwned reports whether a receiver's row is simply the sender's event of that ID.
func (x *Index) isOwned(row *MatchRow) bool {
	if recon.LooksLikePlaceholder(row.ID) || len(x.byID.Sender[row.ID]) == 0 {
		return false
	}
	// An ID that the receiver made up can happen to be one of the sender's.
	a := compare(x.byID.Sender[row.ID], row)
	return a.same[recon.ByPayload] || !a.different[recon.ByClick]
}

// originals lists the sender's events that a receiver's row with an unknown ID fits best.
// Where several fit equally well, nothing can tell which of them arrived.
func (x *Index) originals(row *MatchRow) (ids []string, best fit) {
	if x.isOwned(row) {
		return nil, 0
	}
	for _, level := range evidenceLevels {
		candidates := x.sendersOf(level, row.Keys[level])
		for _, id := range candidates[:min(len(candidates), manyEvents)] {
			switch f := x.fit(x.byID.Sender[id], row); {
			case f > best:
				ids, best = []string{id}, f
			case f == best && f != 0 && !slices.Contains(ids, id):
				ids = append(ids, id)
			}
		}
	}
	return ids, best
}

// holds reports whether a receiver's row holds an event under another ID, and no other event fits it better.
func (x *Index) holds(row *MatchRow, event []*MatchRow) (fit, bool) {
	if x.isOwned(row) {
		return 0, false
	}
	f := x.fit(event, row)
	if f == 0 {
		return 0, false
	}
	best, known := x.bestFit[row]
	if !known {
		var ids []string
		ids, best = x.originals(row)
		// An event whose amount in that state is unknown is no likelier than one whose amount differs.
		if !slices.ContainsFunc(ids, func(id string) bool { return compare(x.byID.Sender[id], row).sameMoney }) {
			best &^= fitsMoney
		}
		x.bestFit[row] = best
	}
	// The sender may store an earlier state that it no longer shows, and the row may fit that best.
	return f, f >= best || x.fit(x.sent(event[0].ID, true), row) >= best
}

// Original names the sender's event that an extra's rows repeat, if any. Of those that
// fit equally well it prefers one that is lost, and then the oldest.
func (x *Index) Original(extra []MatchRow, isLost func(id string) bool) string {
	var found *MatchRow
	var best fit
	for i := range extra {
		ids, f := x.originals(&extra[i])
		for _, id := range ids {
			for _, row := range x.sent(id, true) {
				if f > best || f == best && precedes(row, found, isLost) {
					found, best = row, f
				}
			}
		}
	}
	if found == nil {
		return ""
	}
	return found.ID
}

func precedes(a, b *MatchRow, isLost func(id string) bool) bool {
	if isLost(a.ID) != isLost(b.ID) {
		return isLost(a.ID)
	}
	return olderFirst(a, b) < 0
}
