package report

import (
	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
)

// maxStatuses bounds ImpactByStatus, in case the column holds free text. Later statuses share one entry.
const (
	maxStatuses   = 20
	otherStatuses = "(other statuses)"
)

// impacts is the impact by currency.
type impacts map[string]*Impact

func (m impacts) of(code string) *Impact {
	if m[code] == nil {
		m[code] = &Impact{}
	}
	return m[code]
}

func (s *Summary) impacts(role recon.Role) impacts {
	if s.report.ImpactOf(role) == nil {
		if s.report.CustomImpact == nil {
			s.report.CustomImpact = map[recon.Role]map[string]*Impact{}
		}
		s.report.CustomImpact[role] = map[string]*Impact{}
	}
	return s.report.ImpactOf(role)
}

func (s *Summary) weighByStatus(kind recon.Kind, f *recon.Finding) {
	status, all := f.Current.Status, s.report.ImpactByStatus
	if all[status] == nil && len(all) >= maxStatuses {
		status = otherStatuses
	}
	if all[status] == nil {
		all[status] = map[string]*Impact{}
	}
	s.weigh(all[status], recon.AmountMinor, kind, f)
}

func add(sum *decimal.Decimal, minor decimal.Decimal) { *sum = sum.Add(minor) }

// weigh adds one kind of an event's findings to the impact on one money role.
func (s *Summary) weigh(to impacts, role recon.Role, kind recon.Kind, f *recon.Finding) {
	impact, amount := to.of(f.Current.Currency), f.Current.Minor(role, s.report.Exponents).Decimal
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
		weighSurplus(to, role, f.Repeats)
	case recon.Changed:
		s.weighChange(to, role, &f.Changes[len(f.Changes)-1])
	default: // a conflict has no one amount
	}
}

func weighSurplus(to impacts, role recon.Role, repeats []recon.Repeat) {
	for _, repeat := range repeats {
		if repeat.Side != recon.Receiver {
			continue
		}
		for code, minor := range (recon.Sum{AmountMinor: repeat.Surplus, CustomMinor: repeat.CustomSurplus}).Of(role) {
			add(&to.of(code).Duplicate, minor)
		}
	}
}

func (s *Summary) weighChange(to impacts, role recon.Role, change *recon.Change) {
	// Money that is not compared differs by design, which is no impact.
	if !change.Latest || len(change.Fields.Among(role, recon.Currency)) == 0 {
		return
	}
	sent, received := change.Rows.Sender, change.Rows.Receiver
	if !s.report.Compared.Has(recon.Currency) {
		received.Currency = sent.Currency
	}
	add(&to.of(received.Currency).Changed, received.Minor(role, s.report.Exponents).Decimal)
	add(&to.of(sent.Currency).Changed, sent.Minor(role, s.report.Exponents).Decimal.Neg())
}
