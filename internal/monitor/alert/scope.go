package alert

import (
	"slices"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// leeway is how much worse a known loss may look before it is another loss.
const leeway = 2

// Scope describes some known losses, so that a different one can be told from them.
type Scope struct {
	Shares  []KnownShare `json:"shares,omitempty"`
	Silence bool         `json:"silence,omitempty"`
	Overdue bool         `json:"overdue,omitempty"`
	// PerEvent has the minor units at stake in an affected event, by currency.
	PerEvent map[string]float64 `json:"per_event,omitempty"`
}

// KnownShare is the worst share of one kind of finding in a segment. With no kind, it is of any.
type KnownShare struct {
	Kind    recon.Kind     `json:"kind,omitempty"`
	Segment report.Segment `json:"segment,omitempty"`
	Share   float64        `json:"share"`
	Unnamed int            `json:"unnamed,omitempty"`
}

func scopeOf(i *Incident) (s Scope) {
	for code, minor := range i.AtStake {
		s.addPrice(code, minor.InexactFloat64()/float64(max(i.Events, 1)))
	}
	for _, r := range i.Concerns {
		s.add(r)
	}
	return s
}

func (s *Scope) add(r Reason) {
	switch r.Rule {
	case Share:
		s.Shares = append(s.Shares, KnownShare{r.Kind, r.Segment, r.Share(), r.Unnamed})
	case Money:
		s.addPrice(r.Currency, r.Amount.InexactFloat64()/float64(max(r.Events, 1)))
	case Silence:
		s.Silence = true
	case Overdue:
		s.Overdue = true
	}
}

func (s *Scope) addPrice(currency string, minor float64) {
	if s.PerEvent == nil {
		s.PerEvent = map[string]float64{}
	}
	s.PerEvent[currency] = max(s.PerEvent[currency], minor)
}

func (s *Scope) addAll(o Scope) {
	s.Shares, s.Silence, s.Overdue = append(s.Shares, o.Shares...), s.Silence || o.Silence, s.Overdue || o.Overdue
	for code, minor := range o.PerEvent {
		s.addPrice(code, minor)
	}
}

// covers reports whether the known losses account for the reason.
func (s Scope) covers(r Reason) bool {
	switch r.Rule {
	case Silence:
		return s.Silence
	case Overdue:
		return s.Overdue
	case Money:
		return r.Amount.Sub(r.LimitAmount).InexactFloat64() < leeway*s.PerEvent[r.Currency]*float64(r.Events)
	default:
		return slices.ContainsFunc(s.Shares, func(known KnownShare) bool {
			return known.holds(r) && r.Unnamed <= known.Unnamed && explains(known.Share, r.count())
		})
	}
}

func (k KnownShare) holds(r Reason) bool {
	// A gap that loses events loses their updates too.
	sameKind := k.Kind == "" || k.Kind == r.Kind || isAbsence(k.Kind) && (isAbsence(r.Kind) || r.Kind == recon.StatusMismatch)
	return r.Rule == Share && sameKind && (k.Segment.Holds(r.Segment) || slices.ContainsFunc(r.Also, k.Segment.Holds))
}

// accountsFor also covers a segment that turns out to hold a loss which was known only in the total.
func (s Scope) accountsFor(h *Hour, r Reason) bool {
	return s.covers(r) || r.Rule == Share && slices.ContainsFunc(s.Shares, func(known KnownShare) bool {
		return known.Segment == "" && known.Kind == r.Kind && h.rest(r.Kind).share() < known.Share/leeway &&
			explains(known.Share, count{h.Findings[r.Kind], h.sent()})
	})
}
