package output

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// Rungs lists the tasks that are the ladder itself; the others are side work.
var Rungs = []struct {
	Task recon.Task
	Name string
}{
	{recon.TaskTotals, "1 window"},
	{recon.TaskHours, "2 hours"},
	{recon.TaskCells, "3 type/GEO"},
	{recon.TaskSources, "4 sources"},
	{recon.TaskAntiJoin, "5 IDs"},
	{recon.TaskAttempts, "6 log"},
}

// LastSteps returns a task's steps in the attempt that stands.
func (v ReportView) LastSteps(task recon.Task) []report.Step {
	last := 0
	for _, step := range v.Trail {
		last = max(last, step.Attempt)
	}
	return slices.DeleteFunc(slices.Clone(v.Trail), func(step report.Step) bool {
		return step.Task != task || step.Attempt != last
	})
}

// OnlyRowsDiffer reports whether the ladder followed rows that all turned out to be no finding.
func (v ReportView) OnlyRowsDiffer() bool {
	return v.Verdict != report.Differs && len(v.Ledger.Lines) > 0
}

// Outcome follows lead with what one rung's steps found.
func (v ReportView) Outcome(lead string, steps []report.Step) string {
	step := steps[0]
	switch {
	case step.Task == recon.TaskAttempts:
		return v.deliveries(lead)
	case v.OnlyRowsDiffer():
		return lead + "no finding"
	case step.Task == recon.TaskAntiJoin:
		var ids uint64
		for _, slice := range steps {
			ids += slice.Differing
		}
		line := lead + format.Count(ids) + format.Plural(ids, " differs", " differ")
		if len(steps) > 1 {
			line += ", in " + format.Counted(uint64(len(steps)), "slice")
		}
		return line
	case step.Task == recon.TaskTotals && step.Differing == 0:
		return lead + "rows and fingerprints agree"
	case step.Task == recon.TaskTotals:
		return lead + "differs"
	case step.Differing == 0:
		return lead + format.Plural(step.Examined, "the only one agrees", "all "+format.Count(step.Examined)+" agree")
	}
	lead += format.Count(step.Differing)
	if step.Examined > 0 {
		lead += " of " + format.Count(step.Examined)
	}
	lead += format.Plural(step.Differing, " differs", " differ")
	if len(step.Segments) == 0 {
		return lead
	}
	return format.Listed(lead+": ", v.segments(step), step.Differing)
}

// segments names each by what this rung added, and by its hour if there are several.
func (v ReportView) segments(step report.Step) []string {
	first := step.Segments[0]
	severalHours := slices.ContainsFunc(step.Segments, func(d recon.SegmentDiff) bool {
		return d.Hour != nil && first.Hour != nil && !d.Hour.Equal(*first.Hour)
	})
	names := make([]string, len(step.Segments))
	for i, segment := range step.Segments {
		added := maps.Clone(segment.Dimensions)
		if step.Task == recon.TaskSources {
			maps.DeleteFunc(added, func(role recon.Role, _ string) bool { return recon.CellDimensions.Has(role) })
		}
		name := SegmentLabel(added)
		if segment.Hour != nil && (severalHours || name == "") {
			name = strings.TrimSpace(v.Clock.Short(*segment.Hour) + " " + name)
		}
		names[i] = fmt.Sprintf("%s (%s → %s)", name, format.Count(segment.Rows.Sender), format.Count(segment.Rows.Receiver))
	}
	return names
}

// SegmentLabel names each value as --only does, as in sender_id=7. A type and a
// GEO together need no names, and are written as sale/DE.
func SegmentLabel(values map[recon.Role]string) string {
	var parts []string
	eventType, hasType := values[recon.EventType]
	geo, hasGeo := values[recon.Geo]
	paired := hasType && hasGeo
	if paired {
		parts = append(parts, format.Value(eventType)+"/"+format.Value(geo))
	}
	for _, dimension := range DimensionsIn(values) {
		text := format.Value(values[dimension])
		switch {
		case paired && (dimension == recon.EventType || dimension == recon.Geo):
		case dimension == recon.StatusVersion:
			parts = append(parts, "v"+text)
		default:
			parts = append(parts, string(dimension)+"="+text)
		}
	}
	return strings.Join(parts, " ")
}

// DimensionsIn orders a segment's dimensions as the ladder does, with the version last.
func DimensionsIn(values map[recon.Role]string) recon.Roles {
	roles := recon.RolesIn(values)
	version := roles.Among(recon.StatusVersion)
	return append(slices.DeleteFunc(roles, version.Has), version...)
}

// RungNote is the first note, which among many slices says why there are
// slices. That of the hours only says which query answered them.
func RungNote(steps []report.Step) string {
	for _, step := range steps {
		if step.Note != "" && step.Task != recon.TaskHours {
			return format.Escape(step.Note)
		}
	}
	return ""
}
