// Package status says how each pair and value stands, from the store alone.
package status

import (
	"cmp"
	"slices"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/monitor/history"
	"whrecon/internal/recon"
)

// Format numbers the layout of a Report's JSON.
const Format = 1

// State is a standing in one word.
type State string

// The states. Differs and the later ones are about the last day.
const (
	NotChecked State = "not_checked"
	Alerting   State = "alerting"
	Silent     State = "silent"
	Muted      State = "muted"
	Differs    State = "differs"
	Open       State = "open"
	OK         State = "ok"
)

// States go from the worst to the best. What is not checked can hide any loss, so it is first.
var States = []State{NotChecked, Alerting, Silent, Muted, Differs, Open, OK}

func (s State) compare(other State) int { return slices.Index(States, s) - slices.Index(States, other) }

// Report is what `status` shows. Both lists have the worst first.
type Report struct {
	Format int       `json:"format"`
	Now    time.Time `json:"now"`
	Rows   []Row     `json:"rows"`
	// SplitPairs stand apart, so that no reader takes one for a value or counts its events twice.
	SplitPairs []SplitPair `json:"split_pairs"`
}

// Row is an unsplit pair, or one value of a split pair.
type Row struct {
	Pair  string `json:"pair"`
	Value string `json:"value"`
	// SplitBy is empty unless the row is a value's. It tells the empty value from none.
	SplitBy recon.Role `json:"split_by"`
	Standing
}

// SplitPair is a split pair as a whole. Its state is the worst of its own and its values'.
type SplitPair struct {
	Pair    string     `json:"pair"`
	SplitBy recon.Role `json:"split_by"`
	// Values counts its rows by their state.
	Values map[State]int `json:"values"`
	Standing
}

// Standing is how a pair or a value is doing.
type Standing struct {
	State State `json:"state"`
	// Reason says why the state is NotChecked or Silent.
	Reason   string `json:"reason,omitempty"`
	Timezone string `json:"timezone"`
	// CheckedUntil is the end of the last hour that was really compared.
	CheckedUntil  time.Time `json:"checked_until,omitzero"`
	VerifiedUntil time.Time `json:"verified_until,omitzero"`
	LastRun       time.Time `json:"last_run,omitzero"`
	Day           Span      `json:"day,omitzero"`
	Week          Span      `json:"week,omitzero"`
	// Incident is the worst of the open ones.
	Incident      *Incident `json:"incident"`
	OpenIncidents int       `json:"open_incidents"`

	// Trend is nil unless the Reader was asked for it.
	Trend  *Trend       `json:"-"`
	Config *config.Pair `json:"-"`
}

// Trend is the longer past.
type Trend struct {
	// Days are the pair's last CalendarDays, oldest first. The last is today.
	Days       []Span
	WeekBefore Span
}

// Incident is an open one, in short.
type Incident struct {
	ID string `json:"id"`
	recon.Window
	// AgeSeconds counts from its first hour, not from when the job noticed it.
	AgeSeconds int64         `json:"age_seconds"`
	Lasting    bool          `json:"lasting"`
	Affected   uint64        `json:"affected"`
	AtStake    recon.Money   `json:"at_stake_minor"`
	Headline   string        `json:"headline"`
	Cause      string        `json:"cause"`
	Mute       *history.Mute `json:"mute"`
}

// Compare puts the worse first. Within a state it goes by shares, since currencies cannot be compared.
func (s *Standing) Compare(other *Standing) int {
	return cmp.Or(s.State.compare(other.State), s.Day.compare(other.Day), s.Week.compare(other.Week))
}

// Shown reports whether a reader may see one value of a pair or, given nil, the pair as a whole.
type Shown func(pair *config.Pair, value *string) bool

// Everything is the Shown that hides nothing.
func Everything(*config.Pair, *string) bool { return true }

// NewReport ranks what may be shown of some pairs.
func NewReport(now time.Time, pairs []*Pair, shown Shown) *Report {
	r := &Report{Format: Format, Now: now.UTC().Truncate(time.Second), Rows: []Row{}, SplitPairs: []SplitPair{}}
	for _, p := range pairs {
		r.add(p, shown)
	}
	slices.SortFunc(r.Rows, func(a, b Row) int {
		return cmp.Or(a.Compare(&b.Standing), cmp.Compare(a.Pair, b.Pair), cmp.Compare(a.Value, b.Value))
	})
	slices.SortStableFunc(r.SplitPairs, func(a, b SplitPair) int { return a.Compare(&b.Standing) })
	return r
}

func (r *Report) add(p *Pair, shown Shown) {
	pair := p.whole.Config
	if !p.split && shown(pair, nil) {
		r.Rows = append(r.Rows, Row{Pair: pair.Name, Standing: p.whole})
		return
	}
	whole := SplitPair{Pair: pair.Name, SplitBy: pair.SplitBy, Values: map[State]int{}, Standing: p.whole}
	for _, row := range p.values {
		if !shown(pair, &row.Value) {
			// The totals would give away that value's figures.
			whole.Day, whole.Week, whole.Trend = Span{}, Span{}, nil
			continue
		}
		r.Rows = append(r.Rows, row)
		whole.Values[row.State]++
		if row.State.compare(whole.State) < 0 {
			whole.State, whole.Reason = row.State, ""
		}
	}
	if shown(pair, nil) {
		r.SplitPairs = append(r.SplitPairs, whole)
	}
}
