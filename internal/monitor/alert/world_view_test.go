package alert_test

import (
	"math"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// view is what a drill finds in an hour at a time. Rows of the last hour before that time are in flight.
func (w *world) view(hour, now int) report.CheckedHour {
	truth := w.hours[hour]
	h := report.CheckedHour{Hour: at(hour), Traffic: truth.traffic}
	if truth.all == 0 {
		return h
	}
	h.Rows = recon.Sides[uint64]{Sender: truth.all, Receiver: truth.all}
	h.Totals.Sender.Add("EUR", report.CurrencyTotal{Events: truth.all, Minor: decimal.NewFromInt(int64(truth.cents))})
	var stake float64
	add := func(f fault) {
		g := report.FindingGroup{Kind: f.kind, Segment: w.parts[f.part], Events: f.events, Currency: "EUR", AtStake: decimal.NewFromInt(int64(f.cents))}
		if f.sent > hour+1 {
			g.Sent = at(f.sent)
		}
		if h.Findings == nil {
			h.Findings = map[recon.Kind]uint64{}
		}
		h.Groups, h.Affected, stake = append(h.Groups, g), h.Affected+f.events, stake+f.cents
		h.Findings[f.kind] += f.events
	}
	loaded := w.loadedAt(hour) <= now
	for part, events := range truth.events {
		if !loaded && events > 0 {
			add(fault{kind: recon.Missing, part: part, events: events, cents: float64(events) * w.meanCents()})
		}
	}
	for _, f := range truth.faults {
		if loaded && f.sent+2 <= now && now < max(f.until, w.loadedAt(min(f.until, now)-1)) {
			add(f)
		}
	}
	for after, updates := range truth.updates {
		if sent := hour + after; sent+2 <= now && updates > 0 {
			h.Rows.Sender += updates
			if w.loadedAt(sent) > now {
				add(fault{kind: recon.StatusMismatch, events: updates, cents: float64(updates) * w.meanCents(), sent: sent})
			}
		}
	}
	h.Rows.Receiver -= min(h.Findings[recon.Missing], truth.all)
	h.Fingerprints = recon.Sides[recon.Fingerprint]{Sender: recon.Fingerprint(h.Rows.Sender), Receiver: recon.Fingerprint(h.Affected)}
	if stake > 0 {
		h.AtStake = recon.Money{"EUR": decimal.NewFromInt(int64(stake))}
	}
	return h
}

// outstanding is what a sample of the receiver's arrival times shows, with the sample's error.
func (w *world) outstanding() (shares recon.Outstanding) {
	if !w.recorded {
		return nil
	}
	// The median of seven days errs like the mean of about four.
	late := min(w.volume*day, 7000) * 4 * w.retried
	share := w.retried * float64(w.poisson(late)) / late
	for age := range 48 {
		shares = append(shares, share*math.Min(1, (47.5-float64(age))/47))
	}
	return shares
}
