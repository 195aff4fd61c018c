// Package alert decides which checked hours deserve attention, groups them
// into incidents and says when an incident is news. It does no I/O and reads
// no clock.
package alert

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// Rule names a test that an hour can fail.
type Rule string

// The rules.
const (
	Share   Rule = "share"
	Money   Rule = "money"
	Silence Rule = "silence"
	Overdue Rule = "overdue"
)

// Reason is one failed test, in numbers.
type Reason struct {
	Rule Rule `json:"rule"`
	// Window is an hour, or several that fail only together. The numbers of
	// several leave out what other reasons account for.
	recon.Window
	// Kind is empty for the other rules than Share, and in a store of format 1.
	Kind recon.Kind `json:"kind,omitempty"`
	// Segment is empty when the test was of all events.
	Segment report.Segment `json:"segment,omitempty"`
	// Also has other names for the same events.
	Also []report.Segment `json:"also,omitempty"`
	// Events are the affected ones, and Among all of the sender's.
	Events uint64 `json:"events,omitempty"`
	Among  uint64 `json:"rows,omitempty"`
	// FixedThresholds says that there was too little history to know the normal.
	FixedThresholds bool `json:"fixed_thresholds,omitempty"`

	// NormalShare, LateShare, MaxShare and LimitEvents belong to the Share rule.
	NormalShare float64 `json:"normal_share,omitempty"`
	// LateShare is what usually has yet to arrive at this age.
	LateShare float64 `json:"late_share,omitempty"`
	// MaxShare is set when the ceiling gave the limit.
	MaxShare float64 `json:"max_share,omitempty"`
	// LimitEvents is the fewest events that alert at this volume. Fewer can continue a loss.
	LimitEvents uint64 `json:"limit_events,omitempty"`
	// Unnamed counts the segments that fail beyond those which an hour can name.
	Unnamed int `json:"unnamed,omitempty"`
	// WithinSegments marks, in format 1, a total that would pass without its failed segments.
	WithinSegments bool `json:"within_segments,omitempty"`

	// The Money rule fails when Amount less NormalAmount reaches LimitAmount.
	// All are minor units of Currency. UsualDay is set when it gave the limit.
	Currency     string          `json:"currency,omitempty"`
	Amount       decimal.Decimal `json:"amount,omitzero"`
	NormalAmount decimal.Decimal `json:"normal_amount,omitzero"`
	LimitAmount  decimal.Decimal `json:"limit_amount,omitzero"`
	UsualDay     decimal.Decimal `json:"usual_day,omitzero"`

	// UsualRows belongs to the Silence rule.
	UsualRows uint64 `json:"usual_rows,omitempty"`

	// File names the side whose file is Overdue. With none, the checkpoint has stopped.
	File recon.Side `json:"file,omitempty"`
}

// Share is the affected part of the events, from 0 to 1.
func (r Reason) Share() float64 { return r.count().share() }

func (r Reason) count() count { return count{r.Events, r.Among} }

// Span reports whether the reason is about more than one hour.
func (r Reason) Span() bool { return r.End.Sub(r.Start) > time.Hour }

// subject is what a reason is about, whatever its hours.
type subject struct {
	rule     Rule
	kind     recon.Kind
	segment  report.Segment
	currency string
}

func (r Reason) subject() subject { return subject{r.Rule, r.Kind, r.Segment, r.Currency} }

// intensity orders the reasons on one subject whatever their hours' traffic.
// A share is taken at its lower bound, since one event of one says little.
func (r Reason) intensity() float64 {
	if r.Rule == Money {
		return r.Amount.Sub(r.LimitAmount).InexactFloat64() / float64(cmp.Or(r.Events, 1))
	}
	return (float64(r.Events) - 2*math.Sqrt(float64(r.Events))) / r.count().size()
}

// rank puts first the kinds of reason that say most.
func (r Reason) rank() int {
	switch {
	case r.Rule == Share && isLoss(r.Kind):
		return 0
	case r.Rule == Share:
		return 2
	case r.Rule == Money:
		return 3
	default:
		return 1
	}
}

func sortReasons(reasons []Reason) {
	slices.SortStableFunc(reasons, func(a, b Reason) int {
		return cmp.Or(
			cmp.Compare(a.rank(), b.rank()),
			cmp.Compare(a.Currency, b.Currency),
			b.Amount.Cmp(a.Amount),
			cmp.Compare(b.Events, a.Events),
			cmp.Compare(a.Segment, b.Segment),
			a.Start.Compare(b.Start),
		)
	})
}

// lossKinds are the findings in which the receiver lacks an event or its true content.
var lossKinds = []recon.Kind{recon.Missing, recon.Unproven, recon.StatusMismatch, recon.Changed}

func isLoss(kind recon.Kind) bool { return slices.Contains(lossKinds, kind) }

// isAbsence reports whether the receiver does not show such an event at all.
func isAbsence(kind recon.Kind) bool { return kind == recon.Missing || kind == recon.Unproven }
