package recon

// MaxBreakdown is the most values that a breakdown of the totals lists. An
// updated-at version has as many as there are rows.
const MaxBreakdown = 1000

// HourTotals is the part of a side's totals that adds up across hours.
type HourTotals struct {
	RowSum
	Unkeyed        uint64
	WithoutClickID uint64
	Period         *Period
	RowsByCurrency map[string]uint64
	// Breakdowns holds rows by value, for event_type and status_version.
	Breakdowns map[Role]map[string]uint64
}

// HourlyTotals is one side's totals by hour, so that an hour can be redone alone.
type HourlyTotals map[Hour]*HourTotals

// Add adds a group of rows to an hour.
func (h HourlyTotals) Add(hour Hour, group *HourTotals) {
	if h[hour] == nil {
		h[hour] = &HourTotals{}
	}
	h[hour].add(group)
}

func (t *HourTotals) add(group *HourTotals) {
	t.Add(group.RowSum)
	t.Unkeyed += group.Unkeyed
	t.WithoutClickID += group.WithoutClickID
	t.Period = t.Period.Including(group.Period.Start).Including(group.Period.End)
	if t.Breakdowns == nil {
		t.Breakdowns = map[Role]map[string]uint64{EventType: {}, StatusVersion: {}}
		t.RowsByCurrency = map[string]uint64{}
	}
	for code, rows := range group.RowsByCurrency {
		t.RowsByCurrency[code] += rows
	}
	for role, counts := range group.Breakdowns {
		for value, rows := range counts {
			// One value past the limit is enough to know that it was passed.
			if into := t.Breakdowns[role]; len(into) <= MaxBreakdown {
				into[value] += rows
			}
		}
	}
}

// Checksums returns each hour as a segment of rung 2.
func (h HourlyTotals) Checksums() map[Segment]Checksum {
	checksums := make(map[Segment]Checksum, len(h))
	for hour, t := range h {
		checksums[Segment{Hour: hour}] = Checksum{t.Rows, t.Unkeyed, t.Fingerprint}
	}
	return checksums
}

// Totals adds the hours up. The counts that need IDs are left at zero, and a
// breakdown that does not cover every row is left empty.
func (h HourlyTotals) Totals() Totals {
	whole := HourTotals{RowSum: RowSum{Money: Money{}}}
	for _, t := range h {
		whole.add(t)
	}
	breakdown := func(role Role) map[string]uint64 {
		var rows uint64
		for _, n := range whole.Breakdowns[role] {
			rows += n
		}
		if rows == 0 || rows != whole.Rows || len(whole.Breakdowns[role]) > MaxBreakdown {
			return map[string]uint64{}
		}
		return whole.Breakdowns[role]
	}
	totals := Totals{
		Rows: whole.Rows, Fingerprint: whole.Fingerprint, AmountMinor: whole.Money, CustomMinor: whole.Custom,
		WithoutEventID: whole.Unkeyed, WithoutClickID: whole.WithoutClickID,
		ByEventType: breakdown(EventType), ByStatusVersion: breakdown(StatusVersion),
	}
	if whole.Period != nil {
		totals.MinOccurredAt, totals.MaxOccurredAt = &whole.Period.Start, &whole.Period.End
	}
	return totals
}

// RowSum is some rows of one side, as the ledger weighs them.
type RowSum struct {
	Rows        uint64
	Fingerprint Fingerprint
	Money       Money
	Custom      CustomMoney
}

// Add adds other to the holding.
func (h *RowSum) Add(other RowSum) {
	h.Rows += other.Rows
	h.Fingerprint += other.Fingerprint
	if h.Money == nil {
		h.Money = Money{}
	}
	h.Money.AddAll(other.Money)
	h.Custom.AddAll(other.Custom)
}
