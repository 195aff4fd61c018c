package ladder

import (
	"cmp"
	"context"
	"strings"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/spool"
)

// disputeList keeps disputes on disk until the statement has balanced.
type disputeList struct{ sorter *spool.Sorter }

func (l *disputeList) add(d *report.Dispute) error {
	// Two zero bytes end the value, so that it sorts before any longer one.
	place := spool.Encoder(strings.ReplaceAll(d.Value, "\x00", "\x00\x01") + "\x00\x00").Time(cmp.Or(d.States.Sender, d.States.Receiver).OccurredAt)
	e := spool.Encoder{}.Text(d.Value).Small(d.Copies).Text(d.OtherID).Small(uint64(len(d.Key)))
	for _, part := range d.Key {
		place, e = append(place, part...), e.Text(part)
	}
	for _, side := range recon.BothSides {
		s := *d.States.Of(side)
		if e = e.Flag(s != nil); s != nil {
			e = e.Time(s.OccurredAt).Text(s.Status).Text(s.Currency).Text(s.Minor.Decimal.String()).Flag(s.Minor.Valid).Text(s.ClickID)
		}
	}
	e = e.Small(uint64(len(d.Entries)))
	for _, entry := range d.Entries {
		e = e.Text(entry.Currency).Text(entry.Status).Text(string(entry.Part)).Number(uint64(entry.Events)).Text(entry.Minor.String())
	}
	if e = e.Flag(d.Delivery != nil); d.Delivery != nil {
		e = e.Delivery(*d.Delivery)
	}
	return l.sorter.Add(place, e)
}

// each visits the disputes by value, and then by time.
func (l *disputeList) each(ctx context.Context, visit func(*report.Dispute) error) error {
	return l.sorter.Each(func(_, record []byte) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		return visit(decodeDispute(spool.Decode(record)))
	})
}

func decodeDispute(r *spool.Decoder) *report.Dispute {
	d := &report.Dispute{Value: r.Text(), Copies: r.Small(), OtherID: r.Text()}
	for range r.Small() {
		d.Key = append(d.Key, r.Text())
	}
	for _, side := range recon.BothSides {
		if r.Flag() {
			*d.States.Of(side) = &report.EventState{
				OccurredAt: r.Time(), Status: r.Text(), Currency: r.Text(),
				Minor: decimal.NullDecimal{Decimal: decimal.RequireFromString(r.Text()), Valid: r.Flag()}, ClickID: r.Text(),
			}
		}
	}
	for range r.Small() {
		d.Entries = append(d.Entries, report.BridgeEntry{
			Currency: r.Text(), Status: r.Text(), Part: report.BridgePart(r.Text()),
			EventSum: report.EventSum{Events: int64(r.Number()), Minor: decimal.RequireFromString(r.Text())},
		})
	}
	if r.Flag() {
		d.Delivery = new(r.Delivery())
	}
	return d
}
