package report

import (
	"cmp"
	"fmt"
	"strings"

	"whrecon/internal/recon"
)

// samplesPerKind is how many events of each kind a report names.
const samplesPerKind = 5

// maxCells bounds the memory for counting findings by segment. Findings come
// oldest first, so the first hour's cells are the last to be left out.
const maxCells = 50_000

// Summary folds a stream of findings into a report.
type Summary struct {
	report *Report
	money  recon.Roles
	grid   recon.Grid
	cells  map[recon.Segment]uint64
	hours  map[recon.Hour]*CheckedHour
}

// NewSummary starts report's counts at zero.
func NewSummary(report *Report, grid recon.Grid) *Summary {
	report.Affected, report.Incident = 0, nil
	report.Findings = map[recon.Kind]uint64{}
	for _, kind := range recon.AllKinds {
		report.Findings[kind] = 0
	}
	report.Mismatches = map[recon.MismatchKind]uint64{}
	report.UnprovenReasons = map[recon.Reason]uint64{}
	report.ChangedFields = map[recon.Role]uint64{}
	report.Impact = map[string]*Impact{}
	report.CustomImpact, report.ImpactByStatus = nil, map[string]map[string]*Impact{}
	report.OtherPeriod = noOtherPeriod()
	report.Samples = map[recon.Kind][]Sample{}
	return &Summary{report, report.MoneyRoles(), grid, map[recon.Segment]uint64{}, map[recon.Hour]*CheckedHour{}}
}

// UnkeyedRows is one side's rows with no event_id in one cell and currency.
type UnkeyedRows struct {
	Cell   recon.Segment
	Period recon.Period
	recon.RowSum
	// Value is set in a drill of a split pair.
	Value string
}

// AddUnkeyed counts rows that cannot be matched.
func (s *Summary) AddUnkeyed(rows UnkeyedRows) {
	s.report.Findings[recon.Unkeyed] += rows.Rows
	s.hour(rows.Cell.Hour).Findings[recon.Unkeyed] += rows.Rows
	s.locate(rows.Cell, rows.Period, rows.Rows)
}

// Add counts one event.
func (s *Summary) Add(f *recon.Finding) {
	for _, repeat := range f.Repeats {
		if repeat.Side == recon.Sender && repeat.Copies > repeat.Payloads {
			s.report.Retried++
			break
		}
	}
	if f.OtherPeriod != nil {
		s.addOtherPeriod(f.OtherPeriod)
	}
	affected, hour := false, s.grid.HourOf(f.Where.OccurredAt)
	for _, kind := range recon.AllKinds {
		if f.Is(kind) {
			affected = true
			s.report.Findings[kind]++
			s.hour(hour).Findings[kind]++
			s.count(kind, f)
			for _, role := range s.money {
				s.weigh(s.impacts(role), role, kind, f)
			}
			s.weighByStatus(kind, f)
			s.sample(kind, f)
		}
	}
	if affected {
		s.locate(recon.SegmentOf(hour, &f.Where, recon.CellDimensions), recon.Period{Start: f.Where.OccurredAt, End: f.Last}, 1)
		if minor := f.AtStake(); !minor.IsZero() {
			s.hour(hour).AtStake.Add(f.Current.Currency, minor)
		}
	}
}

func (s *Summary) hour(h recon.Hour) *CheckedHour {
	if s.hours[h] == nil {
		s.hours[h] = &CheckedHour{Findings: map[recon.Kind]uint64{}, AtStake: recon.Money{}}
	}
	return s.hours[h]
}

func (s *Summary) locate(cell recon.Segment, period recon.Period, n uint64) {
	s.report.Affected += n
	s.report.Incident = s.report.Incident.Including(period.Start).Including(period.End)
	s.hour(cell.Hour).Affected += n
	if _, known := s.cells[cell]; known || len(s.cells) < maxCells {
		s.cells[cell] += n
	}
}

// count adds an event to the breakdown of its kind.
func (s *Summary) count(kind recon.Kind, f *recon.Finding) {
	switch {
	case kind == recon.Unproven:
		s.report.UnprovenReasons[f.Unproven]++
	case kind == recon.Extra && f.ReplayOf != "":
		s.report.Replays++
	case kind == recon.StatusMismatch:
		s.report.Mismatches[f.Mismatch.Kind]++
	case kind == recon.Changed:
		for _, role := range f.ChangedFields() {
			s.report.ChangedFields[role]++
		}
	}
}

func (s *Summary) sample(kind recon.Kind, f *recon.Finding) {
	if len(s.report.Samples[kind]) == samplesPerKind {
		return
	}
	cell := TypeGeoOf(f.Where.Values)
	s.report.Samples[kind] = append(s.report.Samples[kind], Sample{
		EventID: f.ID, OccurredAt: f.Where.OccurredAt, EventType: cell.EventType, Geo: cell.Geo,
		AmountMinor: f.Current.Amount, Currency: f.Current.Currency, Detail: detail(kind, f),
	})
}

func detail(kind recon.Kind, f *recon.Finding) string {
	switch {
	case kind == recon.Rekeyed:
		return f.Twin.String()
	case kind == recon.Unproven:
		return f.Unproven.Meaning()
	case kind == recon.Extra && f.ReplayOf != "":
		return "replay of " + f.ReplayOf
	case kind == recon.Extra && f.Unrecorded:
		return "an earlier stage has it"
	case kind == recon.StatusMismatch:
		state := func(r recon.Row) string { return strings.TrimSpace(r.Version.String() + " " + r.Status) }
		return fmt.Sprintf("%s: sender %s, receiver %s", f.Mismatch.Kind, state(f.Mismatch.Rows.Sender), state(f.Mismatch.Rows.Receiver))
	case kind == recon.Changed:
		return f.ChangedFields().String()
	}
	for _, repeat := range f.Repeats {
		if kind == recon.Duplicate && repeat.Side == recon.Receiver {
			return fmt.Sprintf("%d copies", repeat.Copies)
		}
		if kind == recon.Conflict && repeat.Payloads > 1 {
			return fmt.Sprintf("%d contents at the %s", repeat.Payloads, repeat.Side)
		}
	}
	return ""
}

// Close fills in what needs every finding, and the hours.
func (s *Summary) Close(totals recon.Sides[recon.HourlyTotals], inFlight func(recon.Hour) uint64) {
	var first recon.Segment
	for cell, n := range s.cells {
		best, found := s.cells[first]
		if !found || cmp.Or(cmp.Compare(cell.Hour, first.Hour), cmp.Compare(best, n), cell.Compare(first)) < 0 {
			first = cell
		}
	}
	if len(s.cells) > 0 {
		cell := TypeGeoOf(first.Values)
		s.report.FirstSegment = &Cell{s.grid.StartOf(first.Hour), cell.EventType, cell.Geo}
	}
	s.report.Hours = []HourSummary{}
	for _, hour := range s.grid.Hours() {
		summary := HourSummary{Hour: s.grid.StartOf(hour), Affected: s.hour(hour).Affected, Missing: s.hour(hour).Findings[recon.Missing], InFlight: inFlight(hour)}
		for _, side := range recon.BothSides {
			if t := (*totals.Of(side))[hour]; t != nil {
				*summary.Rows.Of(side), *summary.Fingerprints.Of(side) = t.Rows, t.Fingerprint
			}
		}
		s.report.InFlight += summary.InFlight
		s.report.Hours = append(s.report.Hours, summary)
	}
}
