package status

import (
	"cmp"

	"github.com/shopspring/decimal"

	"whrecon/internal/monitor/history"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// Span is the checked hours of a day or a week, added up.
type Span struct {
	recon.Window
	// Hours were compared, and UncheckedHours could not be. The rest have no record.
	Hours          int `json:"hours"`
	UncheckedHours int `json:"unchecked_hours"`
	// Events are the sender's, and those that only the receiver has.
	Events uint64 `json:"events"`
	// Affected have a finding and are not Late.
	Affected uint64 `json:"affected"`
	Late     uint64 `json:"late"`
	// Open says that some events are late or in flight.
	Open bool `json:"open"`
	// Completeness is from 0 to 1, or nil if there is no event to tell it by.
	Completeness *float64    `json:"completeness"`
	Lost         recon.Money `json:"lost_minor"`
	// Estimated says that an hour has both late and lost events. The store has only the sum of their money.
	Estimated bool `json:"lost_is_estimate"`
}

func sum(window recon.Window, hours []history.Hour) Span {
	s := Span{Window: recon.Window{Start: window.Start.UTC(), End: window.End.UTC()}, Lost: recon.Money{}}
	for i := range hours {
		switch h := &hours[i]; {
		case !window.Contains(h.Hour):
		case h.Verdict == history.NotChecked:
			s.UncheckedHours++
		default:
			s.add(h)
		}
	}
	if s.Events = max(s.Events, s.Affected+s.Late); s.Events > 0 {
		s.Completeness = new(float64(s.Events-s.Affected) / float64(s.Events))
	}
	return s
}

func (s *Span) add(h *history.Hour) {
	lost := h.Affected - h.Late
	s.Hours++
	s.Events += h.SenderEvents + h.Findings[recon.Extra]
	s.Affected += lost
	s.Late += h.Late
	s.Open = s.Open || h.Late > 0 || h.InFlight > 0 || h.Verdict == report.Open
	for code, amount := range h.AtStake {
		if lost == 0 || amount.IsZero() {
			continue
		}
		if h.Late > 0 {
			amount, s.Estimated = amount.Mul(decimal.NewFromUint64(lost)).Div(decimal.NewFromUint64(h.Affected)).Ceil(), true
		}
		s.Lost.Add(code, amount)
	}
}

// compare puts the less complete first, and before those one of which nothing is known.
func (s Span) compare(other Span) int { return cmp.Compare(s.rank(), other.rank()) }

func (s Span) rank() float64 {
	if s.Completeness == nil {
		return -1
	}
	return *s.Completeness
}
