package planner

import (
	"fmt"
	"slices"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
)

// EventRow is one stored row of an event. Row and Extra are valid only until the next row is read.
type EventRow struct {
	// Key is a hash of the ID.
	Key uint64
	ID  string
	Row *recon.Row
	// Extra has the texts of any further columns.
	Extra []string
}

// rows declares the columns of an EventRow. key, selected and extra are the SQL of Key, Row.Selected and Extra.
func (b *builder) rows(key, selected string, extra ...string) result[EventRow] {
	var amount string
	var occurred, recorded int64
	var isSelected uint8
	row := &recon.Row{Copies: 1, StatusMapped: b.layout.MapsStatuses, Version: recon.Version{Kind: b.layout.Version}}
	extraTexts, extraFields := repeatedFields[string](extra)
	event := EventRow{Row: row, Extra: extraTexts}

	fields := []field{
		{key, &event.Key}, {colID, &event.ID}, {colOccurred, &occurred}, {colRecorded, &recorded}, {colVersion, &row.Version.Bits},
		{moneyText(recon.AmountMinor), &amount},
	}
	roles := slices.Concat(b.layout.Texts, b.layout.Money)
	texts := make([]string, len(roles))
	for i, role := range roles {
		fields = append(fields, field{textOf(role), &texts[i]})
	}
	fields = append(fields, field{colHash, &row.Hash})
	for level, match := range colMatch {
		// CAST drops a LowCardinality, and the name keeps two levels with no key apart.
		fields = append(fields, field{fmt.Sprintf("CAST(%s AS UInt64) AS %smatch_%d", match, aliasPrefix, level), &row.MatchKeys[level]})
	}
	fields = append(fields, field{call("toUInt8", selected), &isSelected})
	if b.layout.MapsStatuses {
		fields = append(fields, field{colStoredStatus, &row.StoredStatus})
	}

	return newResult(append(fields, extraFields...), func() (_ EventRow, err error) {
		row.OccurredAt, row.RecordedAt = b.layout.occurredAt(occurred), b.layout.recordedAt(recorded)
		row.Selected = isSelected != 0
		row.SetTexts(roles, texts)
		row.Amount = decimal.NullDecimal{Valid: amount != ""}
		if row.Amount.Valid {
			row.Amount.Decimal, err = parseAmount(amount)
		}
		return event, err
	})
}
