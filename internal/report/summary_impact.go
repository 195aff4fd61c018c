package report

import (
	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
)

func (s *Summary) impact(role recon.Role, code string) *Impact {
	if s.report.ImpactOf(role) == nil {
		if s.report.CustomImpact == nil {
			s.report.CustomImpact = map[recon.Role]map[string]*Impact{}
		}
		s.report.CustomImpact[role] = map[string]*Impact{}
	}
	impacts := s.report.ImpactOf(role)
	if impacts[code] == nil {
		impacts[code] = &Impact{}
	}
	return impacts[code]
}

func add(sum *decimal.Decimal, minor decimal.Decimal) { *sum = sum.Add(minor) }

// weigh adds one kind of an event's findings to the impact on one money role.
func (s *Summary) weigh(role recon.Role, kind recon.Kind, f *recon.Finding) {
	impact, amount := s.impact(role, f.Current.Currency), f.Current.Minor(role, s.report.Exponents).Decimal
	switch kind {
	case recon.Missing:
		add(&impact.Missing, amount)
	case recon.Rekeyed:
		add(&impact.Rekeyed, amount)
	case recon.Unproven:
		add(&impact.Unproven, amount)
	case recon.Extra:
		add(&impact.Extra, amount)
	case recon.StatusMismatch:
		add(&impact.StatusMismatch, amount)
	case recon.Duplicate:
		s.weighSurplus(role, f.Repeats)
	case recon.Changed:
		s.weighChange(role, &f.Changes[len(f.Changes)-1])
	default: // a conflict has no one amount
	}
}

func (s *Summary) weighSurplus(role recon.Role, repeats []recon.Repeat) {
	for _, repeat := range repeats {
		if repeat.Side != recon.Receiver {
			continue
		}
		for code, minor := range (recon.Sum{AmountMinor: repeat.Surplus, CustomMinor: repeat.CustomSurplus}).Of(role) {
			add(&s.impact(role, code).Duplicate, minor)
		}
	}
}

func (s *Summary) weighChange(role recon.Role, change *recon.Change) {
	// Money that is not compared differs by design, which is no impact.
	if !change.Latest || len(change.Fields.Among(role, recon.Currency)) == 0 {
		return
	}
	sent, received := change.Rows.Sender, change.Rows.Receiver
	if !s.report.Compared.Has(recon.Currency) {
		received.Currency = sent.Currency
	}
	add(&s.impact(role, received.Currency).Changed, received.Minor(role, s.report.Exponents).Decimal)
	add(&s.impact(role, sent.Currency).Changed, sent.Minor(role, s.report.Exponents).Decimal.Neg())
}
