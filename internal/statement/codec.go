package statement

import (
	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/spool"
)

// encode leaves out the value, which the record's section gives.
func encode(e spool.Encoder, d *report.Dispute) spool.Encoder {
	e = e.Small(uint64(len(d.Key)))
	for _, part := range d.Key {
		e = e.Text(part)
	}
	for _, side := range recon.BothSides {
		state := *d.States.Of(side)
		if e = e.Flag(state != nil); state != nil {
			e = e.Time(state.OccurredAt).Text(state.Status).Text(state.Currency).Text(state.ClickID).Amount(state.Minor)
		}
	}
	e = e.Small(uint64(len(d.Entries)))
	for _, entry := range d.Entries {
		e = e.Text(entry.Currency).Text(entry.Status).Text(string(entry.Part))
		e = e.Small(uint64(entry.Events)).Amount(decimal.NewNullDecimal(entry.Minor))
	}
	if e = e.Small(d.Copies).Text(d.OtherID).Flag(d.Delivery != nil); d.Delivery != nil {
		e = e.Delivery(*d.Delivery)
	}
	return e
}

func decode(value string, record []byte) *report.Dispute {
	r := spool.Decode(record)
	d := &report.Dispute{Value: value, Key: make([]string, r.Small())}
	for i := range d.Key {
		d.Key[i] = r.Text()
	}
	for _, side := range recon.BothSides {
		if r.Flag() {
			*d.States.Of(side) = &report.EventState{OccurredAt: r.Time(), Status: r.Text(), Currency: r.Text(), ClickID: r.Text(), Minor: r.Amount()}
		}
	}
	d.Entries = make([]report.BridgeEntry, r.Small())
	for i := range d.Entries {
		d.Entries[i] = report.BridgeEntry{
			Currency: r.Text(), Status: r.Text(), Part: report.BridgePart(r.Text()),
			EventSum: report.EventSum{Events: int64(r.Small()), Minor: r.Amount().Decimal},
		}
	}
	d.Copies, d.OtherID = r.Small(), r.Text()
	if r.Flag() {
		d.Delivery = new(r.Delivery())
	}
	return d
}
