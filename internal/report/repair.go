package report

import (
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
)

// RepairFormat numbers the JSON of redeliver and verify.
const RepairFormat = 1

// Disposition is what redeliver did with a lost event, or what verify found of it.
type Disposition string

// What became of the events that redeliver planned to send.
const (
	DispositionToSend      Disposition = "to_send"
	DispositionDelivered   Disposition = "delivered"
	DispositionWritten     Disposition = "written"
	DispositionBeyondLimit Disposition = "beyond_limit"
	// DispositionOtherCurrency is left for a run with another --currency.
	DispositionOtherCurrency Disposition = "other_currency"
)

// Why redeliver held an event back.
const (
	HoldArrived       Disposition = "arrived"
	HoldTwin          Disposition = "twin"
	HoldFurtherOn     Disposition = "further_on"
	HoldGone          Disposition = "gone"
	HoldSuperseded    Disposition = "superseded"
	HoldInDoubt       Disposition = "in_doubt"
	HoldAlreadySent   Disposition = "already_sent"
	HoldEarlierSent   Disposition = "earlier_sent"
	HoldResendRefused Disposition = "resend_refused"
	HoldDigest        Disposition = "digest"
	HoldUnproven      Disposition = "unproven"
	HoldRetry         Disposition = "retry"
	HoldStale         Disposition = "stale"
	HoldAccepted      Disposition = "accepted"
	HoldUnknownAnswer Disposition = "unknown_answer"
	HoldRefused       Disposition = "refused"
	HoldTruncated     Disposition = "truncated"
	HoldConflict      Disposition = "conflict"
	HoldYoung         Disposition = "young"
	HoldUnfit         Disposition = "unfit"
	HoldFormula       Disposition = "formula"
)

// What verify can find.
const (
	FoundOnce    Disposition = "once"
	FoundDoubled Disposition = "doubled"
	FoundMissing Disposition = "missing"
	FoundBehind  Disposition = "behind"
	FoundRekeyed Disposition = "rekeyed"
	FoundAwaited Disposition = "awaited"
)

// RedeliverDispositions and VerifyDispositions are in the order in which they are shown.
var (
	RedeliverDispositions = []Disposition{
		DispositionDelivered, DispositionWritten, DispositionToSend, DispositionBeyondLimit, DispositionOtherCurrency,
		HoldInDoubt, HoldResendRefused, HoldArrived, HoldTwin, HoldFurtherOn, HoldAlreadySent, HoldEarlierSent, HoldSuperseded, HoldGone,
		HoldDigest, HoldUnproven, HoldRetry, HoldStale, HoldAccepted, HoldUnknownAnswer, HoldRefused, HoldTruncated, HoldConflict, HoldYoung, HoldUnfit, HoldFormula,
	}
	VerifyDispositions = []Disposition{FoundOnce, FoundDoubled, FoundMissing, FoundBehind, FoundRekeyed, HoldFurtherOn, HoldUnproven, FoundAwaited}
)

// ReleasableHolds are those that a user may overrule.
var ReleasableHolds = []Disposition{
	HoldDigest, HoldUnproven, HoldRetry, HoldYoung, HoldStale, HoldAccepted, HoldUnknownAnswer, HoldRefused, HoldTruncated, HoldConflict, HoldFormula,
	HoldInDoubt, HoldAlreadySent, HoldEarlierSent, HoldResendRefused,
}

// Releasable reports whether a user may overrule the hold.
func (f Disposition) Releasable() bool { return slices.Contains(ReleasableHolds, f) }

// Held reports whether one of RedeliverDispositions is a hold.
func (f Disposition) Held() bool {
	return f != DispositionToSend && f != DispositionDelivered && f != DispositionWritten && f != DispositionBeyondLimit && f != DispositionOtherCurrency
}

// Settled reports whether a hold leaves nothing to send.
func (f Disposition) Settled() bool {
	return f == HoldArrived || f == HoldTwin || f == HoldFurtherOn || f == HoldAlreadySent
}

// EventDisposition is one event and its disposition.
type EventDisposition struct {
	EventID     string              `json:"event_id"`
	Disposition Disposition         `json:"fate"`
	Version     recon.Version       `json:"status_version"`
	AmountMinor decimal.NullDecimal `json:"amount_minor"`
	Currency    string              `json:"currency"`
	// Detail is a few words on this event, such as "answered 502".
	Detail string `json:"detail"`
	// Until is when the event has been waited for long enough, if it is being waited for.
	Until time.Time `json:"until,omitzero"`
}

// dispositionSamples is how many events of each disposition a result names.
const dispositionSamples = 20

// DispositionGroup sums the events that share a disposition.
type DispositionGroup struct {
	Events      uint64      `json:"events"`
	AmountMinor recon.Money `json:"amount_minor"`
	// Until is the latest among the events.
	Until   time.Time          `json:"until,omitzero"`
	Samples []EventDisposition `json:"samples"`
}

// RepairVerdict is the answer of redeliver or verify in one word.
type RepairVerdict string

// The verdicts of redeliver, and then of verify.
const (
	RepairPlanned         RepairVerdict = "planned"
	RepairDone            RepairVerdict = "done"
	RepairIncomplete      RepairVerdict = "incomplete"
	RepairInDoubt         RepairVerdict = "in_doubt"
	RepairOverCap         RepairVerdict = "over_cap"
	RepairMixedCurrencies RepairVerdict = "mixed_currencies"
	RepairStalled         RepairVerdict = "not_loading"
	RepairQuiet           RepairVerdict = "quiet"
	RepairStopped         RepairVerdict = "stopped"

	RepairProven  RepairVerdict = "repaired"
	RepairDoubled RepairVerdict = "doubled"
	NotRepaired   RepairVerdict = "not_repaired"
	RepairAwaited RepairVerdict = "awaited"
)

// Repair is the result of redeliver or verify.
type Repair struct {
	Format    int             `json:"format"`
	Pair      string          `json:"pair"`
	Verdict   RepairVerdict   `json:"verdict"`
	Export    string          `json:"export"`
	Window    CheckedWindow   `json:"window"`
	Only      []recon.Filter  `json:"only"`
	Now       time.Time       `json:"now"`
	Exponents recon.Exponents `json:"exponents"`
	// Events counts the export's missing and stale events. Each is in one group of Dispositions.
	Events       uint64                            `json:"events"`
	Dispositions map[Disposition]*DispositionGroup `json:"fates"`
	// ReceiverLatest is the time of the receiver's newest row.
	ReceiverLatest time.Time `json:"receiver_latest,omitzero"`
	Journal        string    `json:"journal,omitempty"`
	Warnings       []string  `json:"warnings"`
	// Resending is nil in the result of verify.
	*Resending
}

// Resending is what only redeliver reports.
type Resending struct {
	DryRun bool `json:"dry_run"`
	// FromDigest says that the receiver could not be looked at.
	FromDigest bool `json:"from_digest"`
	// Target is a method and a host, or the place of the files. It is empty if the config has neither.
	Target string `json:"target"`
	// Example has the placeholders' values for the first event to send.
	Example  []Filled `json:"example"`
	Requests uint64   `json:"requests"`
	Files    []string `json:"files"`
	// Exceeded has, for each cap that the plan is over, the value that would let it pass.
	Exceeded Caps `json:"exceeded,omitzero"`
	// Currencies lists the plan's, where it has several and what is sent does not name them.
	Currencies []string `json:"currencies,omitempty"`
	// Problem says why the run was refused or stopped.
	Problem string `json:"problem,omitempty"`
}

// Filled is a placeholder and its value.
type Filled struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Caps bound what one run may send.
type Caps struct {
	Events      uint64      `json:"events,omitempty"`
	AmountMinor recon.Money `json:"amount_minor,omitempty"`
}

// Add counts an event.
func (r *Repair) Add(event EventDisposition) {
	group := r.Dispositions[event.Disposition]
	if group == nil {
		group = &DispositionGroup{AmountMinor: recon.Money{}}
		r.Dispositions[event.Disposition] = group
	}
	group.Events, group.Until = group.Events+1, recon.Latest(group.Until, event.Until)
	if event.AmountMinor.Valid {
		group.AmountMinor.Add(event.Currency, event.AmountMinor.Decimal)
	}
	if len(group.Samples) < dispositionSamples {
		group.Samples = append(group.Samples, event)
	}
}

// Count returns the events that have any of the dispositions.
func (r *Repair) Count(dispositions ...Disposition) (events uint64) {
	for _, disposition := range dispositions {
		if group := r.Dispositions[disposition]; group != nil {
			events += group.Events
		}
	}
	return events
}

// Withheld counts the events that are held back and still owed.
func (r *Repair) Withheld() (events uint64) {
	for disposition, group := range r.Dispositions {
		if disposition.Held() && !disposition.Settled() {
			events += group.Events
		}
	}
	return events
}
