package alert

import (
	"slices"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// Mark is a reason for which one hour alerts.
type Mark struct {
	Reason
	// Held and Traffic are the hour's own part of a Share reason's Events and Among.
	Held    uint64 `json:"held,omitempty"`
	Traffic uint64 `json:"traffic,omitempty"`
	// Peak is the most events, or minor units, that the hour has had for this reason.
	Peak float64 `json:"peak,omitempty"`

	// Joins is the last hour before this one that has the same loss.
	Joins time.Time `json:"joins,omitzero"`
	// Jumps marks a loss that is far worse than in those hours, or costlier than its events explain.
	Jumps bool `json:"jumps,omitempty"`
	// Course is set in the last hour of a loss.
	Course Course `json:"course,omitempty"`
	// Apart keeps an incident of format 1 that had ended from being joined to another.
	Apart bool `json:"apart,omitempty"`

	// Told says that a message has covered the mark, and EndTold that one has since the loss stopped.
	Told    bool `json:"told,omitempty"`
	EndTold bool `json:"end_told,omitempty"`
}

// Course is what has become of a loss.
type Course string

// The courses.
const (
	Lasting Course = "lasting"
	Stopped Course = "stopped"
	// Usual means that it goes on, and that the baseline has taken it in.
	Usual Course = "usual"
)

func (m *Mark) own() count { return count{m.Held, m.Traffic} }

// mark returns the hour's mark on a subject, or nil.
func (h *Hour) mark(on subject) *Mark {
	for i := range h.Marks {
		if h.Marks[i].subject() == on {
			return &h.Marks[i]
		}
	}
	return nil
}

// broadly returns the mark on all events for a kind, or nil.
func (h *Hour) broadly(kind recon.Kind) *Mark { return h.mark(subject{rule: Share, kind: kind}) }

func (h *Hour) hasMark(rule Rule) bool {
	return slices.ContainsFunc(h.Marks, func(m Mark) bool { return m.Rule == rule })
}

func (h *Hour) addMark(m Mark) { h.Marks = append(slices.Clip(h.Marks), m) }

// markShare gives the hour a Share reason, and returns the groups that it accounts for.
func (h *Hour) markShare(r Reason) []report.FindingGroup {
	m := Mark{Reason: r}
	claimed := h.measure(&m)
	h.addMark(m)
	return claimed
}

// measure gives a Share mark the hour's present numbers.
func (h *Hour) measure(m *Mark) (claimed []report.FindingGroup) {
	own := h.rest(m.Kind)
	if m.Segment != "" {
		traffic, _ := h.traffic(m.Segment)
		own = count{h.found(m.Kind, m.Segment), traffic}
		claimed = h.claim(m.Kind, m.Segment)
	}
	m.Held, m.Traffic, m.Peak = own.events, own.among, max(m.Peak, float64(own.events))
	if !m.Span() {
		m.Events, m.Among = own.events, own.among
	}
	return claimed
}

// carryMarks keeps an hour's earlier marks until most of what they counted is mended,
// so that a baseline that has moved since cannot pass for a recovery.
func (h *Hour) carryMarks(was *Hour, stake stakes) {
	marks := slices.Clone(was.Marks)
	// The total is what the segments leave.
	slices.SortStableFunc(marks, func(a, b Mark) int { return min(len(b.Segment), 1) - min(len(a.Segment), 1) })
	for _, m := range marks {
		groups, stands := h.Groups, false
		switch m.Rule {
		case Share:
			h.measure(&m)
			stands = m.Held >= max(m.LimitEvents, 1) || 2*float64(m.Held) > m.Peak
		case Money:
			amount := stake.of(m.Currency)
			m.Peak = max(m.Peak, amount.InexactFloat64())
			stands = amount.Sub(m.NormalAmount).GreaterThanOrEqual(m.LimitAmount) || m.Span() && 2*amount.InexactFloat64() > m.Peak
			if !m.Span() {
				m.Amount = amount
			}
		case Silence:
			stands = h.empty()
		case Overdue: // the hour has been drilled
		}
		if stands {
			h.addMark(m)
			continue
		}
		h.Groups = groups
		if h.withdrawn(was) {
			h.Dismissed = append(slices.Clip(h.Dismissed), m)
		}
	}
}

// withdrawn reports whether events have stopped being absent because the sender no longer has them.
func (h *Hour) withdrawn(was *Hour) bool {
	fewer := was.absent() - min(was.absent(), h.absent())
	return fewer > 0 && h.Rows.Receiver < was.Rows.Receiver+(fewer+1)/2 && h.Rows.Sender+(fewer+1)/2 <= was.Rows.Sender
}

// backInFlight reports whether findings have gone only because the sender wrote their rows again, as in a reload.
func backInFlight(was *Hour, is *report.CheckedHour) bool {
	var fewer uint64
	for _, kind := range lossKinds {
		fewer += was.Findings[kind] - min(was.Findings[kind], is.Findings[kind])
	}
	return fewer > 0 && 2*is.InFlight >= fewer && is.Fingerprints.Receiver == was.Fingerprints.Receiver
}
