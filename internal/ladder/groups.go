package ladder

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/classify"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// maxGroups bounds the memory for a drill's findings by segment.
const maxGroups = 100_000

// findingGroups folds a stream of findings into each hour's groups.
type findingGroups struct {
	rules *recon.Rules
	view  *recon.View
	// dimensions are the sender's, and shared those that the receiver has too.
	dimensions, shared recon.Roles
	limit              int
	sums               map[groupKey]groupSum
}

type groupKey struct {
	// value is kept whatever else is given up.
	value    string
	hour     recon.Hour
	kind     recon.Kind
	segment  report.Segment
	sent     time.Time
	currency string
}

type groupSum struct {
	events  uint64
	atStake decimal.Decimal
}

func newFindingGroups(rules *recon.Rules, view *recon.View, limit int) *findingGroups {
	dimensions := rules.Mapped.Sender.Among(rules.Roles.OfKind(recon.DimensionRole)...)
	return &findingGroups{
		rules: rules, view: view, dimensions: dimensions, shared: rules.Mapped.Receiver.Among(dimensions...),
		limit: limit, sums: map[groupKey]groupSum{},
	}
}

// leaveOut takes a dimension out of all segments.
func (g *findingGroups) leaveOut(dimension recon.Role) {
	is := func(role recon.Role) bool { return role == dimension }
	g.dimensions, g.shared = slices.DeleteFunc(g.dimensions, is), slices.DeleteFunc(g.shared, is)
}

// byValue parts the sums of a split pair.
func (g *findingGroups) byValue() map[string]map[groupKey]groupSum {
	values := map[string]map[groupKey]groupSum{}
	for key, sum := range g.sums {
		if values[key.value] == nil {
			values[key.value] = map[groupKey]groupSum{}
		}
		values[key.value][key] = sum
	}
	return values
}

// with returns the groups of some other sums.
func (g *findingGroups) with(sums map[groupKey]groupSum) *findingGroups {
	other := *g
	other.sums = sums
	return &other
}

// add counts an event under each kind of finding that it has, and its money under the first.
func (g *findingGroups) add(value string, event *classify.Result) {
	hour, segment, atStake := g.view.Grid.HourOf(event.Where.OccurredAt), g.segmentOf(&event.Finding), event.AtStake()
	for _, kind := range recon.AllKinds {
		if !event.Is(kind) {
			continue
		}
		key := groupKey{value: value, hour: hour, kind: kind, segment: segment, currency: recon.SpelledText(event.Current.Currency)}
		if sent := g.view.Grid.Floor(g.firstLacking(kind, event)); sent.After(g.view.Grid.StartOf(hour + 1)) {
			key.sent = sent
		}
		g.enter(key, 1, atStake)
		atStake = decimal.Decimal{}
	}
}

// addUnkeyed counts a side's rows that have no ID.
func (g *findingGroups) addUnkeyed(value string, side recon.Side, rows report.UnkeyedRows) {
	values := map[recon.Role]string{}
	for _, role := range g.knownTo(side).Among(recon.CellDimensions...) {
		values[role] = rows.Cell.Values.Get(role)
	}
	key := groupKey{value: value, hour: rows.Cell.Hour, kind: recon.Unkeyed, segment: report.SegmentOf(values)}
	for code := range rows.Money {
		key.currency = recon.SpelledText(code)
	}
	g.enter(key, rows.Rows, decimal.Decimal{})
}

// knownTo lists the dimensions that a side's rows can be placed by.
func (g *findingGroups) knownTo(side recon.Side) recon.Roles {
	if side == recon.Receiver {
		return g.shared
	}
	return g.dimensions
}

// segmentOf places a finding. The row that places it may be the receiver's, which can have fewer dimensions.
func (g *findingGroups) segmentOf(f *recon.Finding) report.Segment {
	values := make(map[recon.Role]string, len(g.dimensions))
	for _, role := range g.dimensions {
		switch text := f.Where.Values.Get(role); {
		case text != "" || g.shared.Has(role):
			values[role] = text
		case f.Extra == nil:
			values[role] = f.Current.Values.Get(role)
		}
	}
	return report.SegmentOf(values)
}

// enter gives up detail, but no event, once there are too many groups.
func (g *findingGroups) enter(key groupKey, events uint64, atStake decimal.Decimal) {
	fits := func() bool {
		_, known := g.sums[key]
		return known || len(g.sums) < g.limit
	}
	if !fits() {
		key.sent = time.Time{}
	}
	if !fits() {
		key.segment = ""
	}
	sum := g.sums[key]
	sum.events += events
	if !atStake.IsZero() {
		sum.atStake = sum.atStake.Add(atStake)
	}
	g.sums[key] = sum
}

// firstLacking is when the sender wrote the first row whose absence makes a kind of finding, or zero.
func (g *findingGroups) firstLacking(kind recon.Kind, event *classify.Result) (first time.Time) {
	var rows []recon.Row
	switch kind {
	case recon.Missing, recon.Unproven:
		rows = event.Lost
	case recon.StatusMismatch:
		rows = g.lackingStates(event)
	default:
	}
	for _, row := range rows {
		// An update keeps its event's time, so only its version can say when it was made.
		if kind == recon.StatusMismatch && row.RecordedAt.IsZero() && row.Version.Kind == recon.TimeVersion {
			row.RecordedAt = time.Unix(0, int64(row.Version.Bits))
		}
		if sent := row.SentAt(g.view.Began); first.IsZero() || sent.Before(first) {
			first = sent
		}
	}
	return first
}

// lackingStates returns the sender's rows that would put a status mismatch right by arriving.
func (g *findingGroups) lackingStates(event *classify.Result) (rows []recon.Row) {
	mismatch := event.Mismatch
	switch {
	case mismatch.Kind != recon.Stale && mismatch.Kind != recon.Gap:
	case g.rules.Unversioned():
		rows = append(rows, mismatch.Rows.Sender)
	case mismatch.Kind == recon.Stale:
		rows = append(rows, mismatch.Rows.Sender)
		rows = append(rows, recon.FilterRows(event.Counted.Sender, func(row *recon.Row) bool {
			return g.rules.CompareVersions(row, &mismatch.Rows.Receiver) > 0
		})...)
	default:
		// A gap in a history names the current rows, which both sides have.
		for _, unmatched := range event.Unmatched {
			if unmatched.Side == recon.Sender && unmatched.Class == recon.ClassVersion {
				rows = append(rows, *unmatched.Row)
			}
		}
	}
	return rows
}

// byHour lists each hour's groups by kind, segment, time and currency.
func (g *findingGroups) byHour() map[recon.Hour][]report.FindingGroup {
	hours := map[recon.Hour][]report.FindingGroup{}
	for _, key := range slices.SortedFunc(maps.Keys(g.sums), groupKey.compare) {
		sum := g.sums[key]
		hours[key.hour] = append(hours[key.hour], report.FindingGroup{
			Kind: key.kind, Segment: key.segment, Events: sum.events, Sent: key.sent, Currency: key.currency, AtStake: sum.atStake,
		})
	}
	return hours
}

func (k groupKey) compare(o groupKey) int {
	return cmp.Or(cmp.Compare(slices.Index(recon.AllKinds, k.kind), slices.Index(recon.AllKinds, o.kind)),
		cmp.Compare(k.segment, o.segment), k.sent.Compare(o.sent), cmp.Compare(k.currency, o.currency))
}
