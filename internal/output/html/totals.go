package html

import (
	"strings"

	"whrecon/internal/output"
	"whrecon/internal/output/format"
	"whrecon/internal/recon"
)

// totalsShown bounds the event types and the currencies, in case a column holds free text.
const totalsShown = 40

func (v pageBuilder) totalsGrid() *grid {
	if !v.HasRows() {
		return nil
	}
	sender, receiver := &v.Totals.Sender, &v.Totals.Receiver
	g := &grid{Head: figures("", "Sender", "Receiver", "")}
	differs := gridCell{"differs", "differs"}
	if excuse := v.Excuse(); excuse != "" {
		differs = gridCell{excuse, "excused"}
	}
	add := func(class string, totals ...output.Total) {
		totals, rest := format.Cut(totals, totalsShown)
		for _, t := range totals {
			mark := gridCell{"same", "none"}
			switch {
			case class == "detail":
				mark = gridCell{}
			case t.Differs():
				mark = differs
			}
			g.Rows = append(g.Rows, gridRow{strings.TrimSpace(t.Name), class, append(figures(t.Sender, t.Receiver), mark)})
		}
		if rest > 0 {
			g.Rows = append(g.Rows, gridRow{Name: format.AndMore(rest), Class: "part"})
		}
	}
	events := output.Total{Name: "events", Sender: format.Count(sender.UniqueIDs), Receiver: format.Count(receiver.UniqueIDs)}
	rows := output.Total{Name: "rows", Sender: format.Count(sender.Rows), Receiver: format.Count(receiver.Rows)}
	if v.LeadsWithEvents() {
		for _, role := range v.MoneyRoles() {
			add("", v.EventAmountTotals(role)...)
		}
		add("", events)
		// With no finding, copies are only retries.
		if v.Excuse() == "" {
			add("", v.Defects()...)
		} else {
			add("detail", v.Defects()...)
		}
		add("detail", v.RowDetails()...)
		return g
	}
	for _, role := range v.MoneyRoles() {
		add("", v.AmountTotals(role)...)
	}
	add("", events, rows)
	add("part", output.DifferingTypes(sender.ByEventType, receiver.ByEventType)...)
	add("", v.Defects()...)
	return g
}

func (v pageBuilder) totalsLead() string {
	switch {
	case v.HasEventMoney() && v.LeadsWithEvents():
		return "Each event counts once, at its latest state in this period, whatever its status. A side may also store earlier states and copies, so the rows need not agree."
	case v.HasEventMoney():
		return "Each event counts once, whatever its status."
	case v.LeadsWithEvents():
		return "Each event counts once. A side may also store earlier states and copies, so the rows need not agree."
	default:
		return "An event has a row for each update of its status. Amounts are sums over all rows, so use them to compare the sides, not as the amount to pay."
	}
}

var ledgerLabels = map[recon.Class]recon.Sides[string]{
	recon.ClassUnkeyed:   {Sender: "Sent with no ID", Receiver: "Received with no ID"},
	recon.ClassInFlight:  {Sender: "Still on their way", Receiver: "Still on their way"},
	recon.ClassMissing:   {Sender: "Missing", Receiver: "Missing"},
	recon.ClassUnproven:  {Sender: "Unproven", Receiver: "Unproven"},
	recon.ClassExtra:     {Sender: "Extra", Receiver: "Extra"},
	recon.ClassRepeated:  {Sender: "Copies at the sender", Receiver: "Copies at the receiver"},
	recon.ClassVersion:   {Sender: "Updates only at the sender", Receiver: "Updates only at the receiver"},
	recon.ClassTolerated: {Sender: "Within tolerance, as sent", Receiver: "Within tolerance, as received"},
	recon.ClassChanged:   {Sender: "Changed, as sent", Receiver: "Changed, as received"},

	output.ClassOtherPeriod: {Sender: "In another period at the receiver", Receiver: "In another period at the sender"},
}

// ledgerGrid leads from the sender's totals to the receiver's, with a column for each currency that has unmatched rows.
func (v pageBuilder) ledgerGrid() *grid {
	if len(v.Ledger.Lines) == 0 {
		return nil
	}
	units, rest := v.LedgerUnits(totalsShown)
	g := &grid{Head: figures("", "Rows")}
	for _, unit := range units {
		g.Head = append(g.Head, gridCell{Text: unit.Label()})
	}
	if rest > 0 {
		g.Note = capital(format.AndMore(rest)) + " currencies, in report.json."
	}
	total := "total"
	if v.LeadsWithEvents() {
		total = "stored rows"
	}
	g.Rows = append(g.Rows, v.ledgerRow("Sender's "+total, "", v.Ledger.Totals.Sender, units))
	signs := recon.Sides[string]{Sender: "− ", Receiver: "+ "}
	for _, side := range recon.BothSides {
		for _, line := range v.LedgerLines() {
			labels := ledgerLabels[line.Class]
			label := *labels.Of(side)
			if line.Class == recon.ClassMissing && v.Findings[recon.Rekeyed] > 0 {
				label = capital(format.Words(line.Class))
			}
			sum := *line.Of(side)
			if sum.Rows > 0 {
				g.Rows = append(g.Rows, v.ledgerRow(label, *signs.Of(side), sum, units))
			}
		}
	}
	g.Rows = append(g.Rows, v.ledgerRow("Receiver's "+total, "", v.Ledger.Totals.Receiver, units))
	return g
}

// ledgerRow is a total when it has no sign.
func (v pageBuilder) ledgerRow(name, sign string, sum recon.Sum, units []output.MoneyUnit) gridRow {
	row := gridRow{Name: name, Class: "sum", Cells: figures(sign + format.Count(sum.Rows))}
	if sign != "" {
		row.Class = "part"
	}
	for _, unit := range units {
		minor := unit.Of(sum)
		cell := gridCell{Text: sign + v.LedgerAmount(unit.Currency, minor)}
		if sign != "" && minor.IsZero() {
			cell = gridCell{"–", "none"}
		}
		row.Cells = append(row.Cells, cell)
	}
	return row
}

func (v pageBuilder) sampleGrids() []*grid {
	var grids []*grid
	for _, kind := range v.KindsFound() {
		samples := v.Samples[kind]
		if len(samples) == 0 {
			continue
		}
		g := &grid{
			Caption: capital(format.Words(kind)) + ": " + format.Count(uint64(len(samples))) + " of " + format.Count(v.Findings[kind]),
			Head:    []gridCell{{Text: "Event ID"}, {"Time", "text"}, {"Type/GEO", "text"}, {Text: "Amount"}, {"Detail", "text"}},
		}
		for _, sample := range samples {
			amount := ""
			if sample.AmountMinor.Valid {
				amount = format.Money(v.Exponents, sample.Currency, sample.AmountMinor.Decimal)
			}
			g.Rows = append(g.Rows, gridRow{format.Value(sample.EventID), "sample", []gridCell{
				{v.Clock.Short(sample.OccurredAt), "text"}, {output.TypeGeo(sample.EventType, sample.Geo), "text"},
				{Text: amount}, {safeSentence(sample.Detail), "text"},
			}})
		}
		grids = append(grids, g)
	}
	return grids
}
