package ladder

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	// maxWorstSegments is how many segments are counted for their findings, beside the watched ones.
	maxWorstSegments = 2000
	// maxValueSegments is how many all the values of a split pair have together.
	maxValueSegments = 50_000
)

// CountedHours is some hours with the sender's traffic in some segments.
type CountedHours struct {
	Hours []report.CheckedHour
	// Counted lists the segments whose events are in the hours' Traffic.
	Counted []report.Segment
}

// Checked is some hours as the alerts need them.
type Checked struct {
	CountedHours
	// Values has each value with a row or a finding, and is nil unless the pair is split. The pair's own
	// hours then have no Traffic. A value's segments leave out the split dimension.
	Values map[string]CountedHours
}

// CountTraffic adds to some sorted hours the traffic of the watched segments, and of those
// with the most findings. watched is by value, and a pair that is not split has only "".
func (w *Checker) CountTraffic(ctx context.Context, results []HourResult, watched map[string][]report.Segment) (Checked, error) {
	var checked Checked
	for _, result := range results {
		checked.Hours = append(checked.Hours, result.CheckedHour)
	}
	values := map[string]CountedHours{"": checked.CountedHours}
	if w.pair.SplitBy != "" {
		values = hoursByValue(results)
	}
	count := eventCount{side: recon.Sender, segments: w.chooseSegments(values, watched), oneRowEach: true}
	d := w.newDrillByValue(recon.Window{Start: results[0].Hour, End: results[len(results)-1].Hour.Add(time.Hour)})
	d.View.Grid = recon.NewGrid(d.Window, w.pair.Zone)
	var placeholders []uint64
	for _, h := range results {
		count.rows, placeholders = count.rows+h.Rows.Sender, append(placeholders, h.Placeholders...)
		count.oneRowEach = count.oneRowEach && h.Rows.Sender == h.Totals.Sender.Events()
		count.unkeyed = count.unkeyed || h.Findings[recon.Unkeyed] > 0
	}
	if len(placeholders) > 0 {
		d.Plan = d.Plan.WithPlaceholders(slices.Compact(slices.Sorted(slices.Values(placeholders))))
	}
	sent := valueEvents{}
	if count.rows > 0 && len(count.segments) > 0 {
		var err error
		if sent, err = d.countEvents(ctx, count); err != nil {
			return Checked{}, err
		}
	}
	for value, own := range values {
		for i := range own.Hours {
			h := &own.Hours[i]
			h.Traffic = sent.at(value, d.View.Grid.HourOf(h.Hour)).traffic
			if events := h.Totals.Sender.Events(); events > 0 && slices.Contains(own.Counted, "") {
				h.Traffic[""] = events
			}
		}
	}
	if w.pair.SplitBy != "" {
		checked.Values = values
	} else {
		checked.CountedHours = values[""]
	}
	return checked, nil
}

func hoursByValue(results []HourResult) map[string]CountedHours {
	values := map[string]CountedHours{}
	for i, result := range results {
		for value, own := range result.Values {
			if values[value].Hours == nil {
				hours := make([]report.CheckedHour, len(results))
				for k := range hours {
					hours[k].Hour = results[k].Hour
				}
				values[value] = CountedHours{Hours: hours}
			}
			values[value].Hours[i] = own
		}
	}
	return values
}

// chooseSegments sets what is counted for each value, and returns it all as the warehouse knows it.
func (w *Checker) chooseSegments(values map[string]CountedHours, watched map[string][]report.Segment) (segments []report.Segment) {
	rules, split := &w.plan.Rules, w.pair.SplitBy
	dimensions := slices.DeleteFunc(rules.Mapped.Sender.Among(rules.Roles.OfKind(recon.DimensionRole)...), func(role recon.Role) bool { return role == split })
	withFindings := 0
	for _, own := range values {
		if slices.ContainsFunc(own.Hours, func(h report.CheckedHour) bool { return len(h.Groups) > 0 }) {
			withFindings++
		}
	}
	for _, value := range slices.Sorted(maps.Keys(values)) {
		own := values[value]
		own.Counted = toCount(own.Hours, dimensions, watched[value], min(maxWorstSegments, maxValueSegments/max(1, withFindings)))
		values[value] = own
		for _, segment := range own.Counted {
			if texts := segment.Values(); len(texts) > 0 {
				if split != "" {
					texts[split] = value
				}
				segments = append(segments, report.SegmentOf(texts))
			}
		}
	}
	return segments
}

// toCount lists the watched segments that the sender's dimensions can tell apart, and then up to limit others, those with most findings first.
func toCount(hours []report.CheckedHour, dimensions recon.Roles, watched []report.Segment, limit int) (segments []report.Segment) {
	findings := map[report.Segment]uint64{}
	for _, hour := range hours {
		for _, group := range hour.Groups {
			for _, wider := range group.Segment.Wider() {
				findings[wider] += group.Events
			}
		}
	}
	listed := map[report.Segment]bool{}
	for _, segment := range watched {
		roles := recon.RolesIn(segment.Values())
		if !listed[segment] && len(dimensions.Among(roles...)) == len(roles) {
			segments, listed[segment] = append(segments, segment), true
			delete(findings, segment)
		}
	}
	worst := slices.SortedFunc(maps.Keys(findings), func(a, b report.Segment) int {
		return cmp.Or(cmp.Compare(findings[b], findings[a]), cmp.Compare(a, b))
	})
	return append(segments, worst[:min(len(worst), limit)]...)
}
