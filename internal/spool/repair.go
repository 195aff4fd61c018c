package spool

import "whrecon/internal/recon"

// Lost appends l.
func (e Encoder) Lost(l *recon.Lost) Encoder {
	e = e.Text(l.ID).Time(l.OccurredAt).Version(l.Version).Flag(l.Stale).Version(l.Had)
	return e.Text(string(l.Class)).Text(string(l.Unproven)).Amount(l.Amount).Text(l.Currency)
}

// Lost reads what Encoder.Lost wrote.
func (d *Decoder) Lost() recon.Lost {
	return recon.Lost{
		ID: d.Text(), OccurredAt: d.Time(), Version: d.Version(), Stale: d.Flag(), Had: d.Version(),
		Class: recon.DeliveryClass(d.Text()), Unproven: recon.Reason(d.Text()), Amount: d.Amount(), Currency: d.Text(),
	}
}
