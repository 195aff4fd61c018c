package classify

import (
	"slices"

	"whrecon/internal/recon"
)

// This file holds the tolerance. The warehouse hashes money exactly, so every row that differs
// comes here. One that differs only within the tolerance takes its partner's hash, and
// all the other rules then see the two as identical.

// maxAlike bounds the rows that are tried for one, among those that differ only in money. The rest are findings.
const maxAlike = 200

// ownHashes has, by the hash that it took from the sender's row, the true hash of a receiver's row.
type ownHashes map[uint64]uint64

// tolerate pairs the contents that only the sender has with those that only the receiver has,
// newest first, and returns the receiver's rows with their partners' hashes.
func (j Classifier) tolerate(rows recon.Sides[[]recon.Row]) ([]recon.Row, ownHashes) {
	if !j.Rules.Tolerant() || len(rows.Sender) == 0 || len(rows.Receiver) == 0 {
		return rows.Receiver, nil
	}
	// The version is a text, since one side's may be signed and the other's not.
	type state struct{ version, status, fields string }
	stateOf := func(row *recon.Row) state {
		s := state{version: j.Rules.SharedVersion(row).String(), fields: j.Rules.FieldsText(row)}
		if j.Rules.Compared.Has(recon.Status) {
			s.status = row.Status
		}
		return s
	}
	sent, held := recon.CopiesByContent(rows.Sender), recon.CopiesByContent(rows.Receiver)
	free := map[state][]*recon.Row{}
	for i := range slices.Backward(rows.Sender) {
		if row := &rows.Sender[i]; held[row.Hash] == 0 {
			s := stateOf(row)
			free[s] = append(free[s], row)
		}
	}
	received, own, taken := slices.Clone(rows.Receiver), ownHashes{}, map[uint64]uint64{}
	for i := range slices.Backward(received) {
		row := &received[i]
		if _, paired := taken[row.Hash]; !paired && sent[row.Hash] == 0 {
			alike := free[stateOf(row)]
			for _, partner := range alike[:min(len(alike), maxAlike)] {
				if _, used := own[partner.Hash]; !used && len(j.Rules.ChangedFields(partner, row)) == 0 {
					own[partner.Hash], taken[row.Hash] = row.Hash, partner.Hash
					break
				}
			}
		}
		if hash, paired := taken[row.Hash]; paired {
			row.Hash = hash
		}
	}
	return received, own
}

func (own ownHashes) has(hash uint64) bool {
	_, found := own[hash]
	return found
}

// restore gives the ledger the hashes that the totals have.
func (own ownHashes) restore(list []UnmatchedRow) {
	for i, l := range list {
		if l.Side == recon.Receiver && own.has(l.Row.Hash) {
			row := *l.Row
			row.Hash = own[row.Hash]
			list[i].Row = &row
		}
	}
}

// shareFields reports whether some row of each side has no changed fields.
func (j Classifier) shareFields(sent, received []recon.Row) bool {
	if !j.Rules.Tolerant() {
		return shareValue(sent, received, j.Rules.FieldsText)
	}
	alike := map[string][]*recon.Row{}
	for i := range slices.Backward(sent) {
		if text := j.Rules.FieldsText(&sent[i]); len(alike[text]) < maxAlike {
			alike[text] = append(alike[text], &sent[i])
		}
	}
	return slices.ContainsFunc(received, func(row recon.Row) bool {
		return slices.ContainsFunc(alike[j.Rules.FieldsText(&row)], func(partner *recon.Row) bool { return len(j.Rules.ChangedFields(partner, &row)) == 0 })
	})
}
