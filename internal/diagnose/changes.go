package diagnose

import (
	"fmt"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// minAlike is how many events must differ in exactly the same way for that to be no accident.
const minAlike = 3

// changes names the differences that are the same for many events, or for most that have one.
func (d *diagnosis) changes() {
	telling := map[recon.Role]uint64{
		recon.OccurredAt:  d.sum(func(e *entry) bool { return e.shift != 0 }).events,
		recon.AmountMinor: d.sum(func(e *entry) bool { return e.ratio != noRatio || e.rounded }).events,
	}
	alike := func(pick func(*entry) bool, role recon.Role) (uint64, bool) {
		n, changed := d.sum(pick).events, d.report.ChangedFields[role]
		// Among many odd differences some are round by chance: one in 15, of times that differ by whole minutes.
		return n, n >= minAlike && 10*n+telling[role] > changed || 2*n > changed
	}
	for _, shift := range distinct(d.entries, func(e *entry) time.Duration { return e.shift }) {
		pick := func(e *entry) bool { return e.shift == shift }
		if n, ok := alike(pick, recon.OccurredAt); ok {
			way := map[bool]string{true: "later", false: "earlier"}[shift > 0]
			d.name(report.TimeShift, shiftAspect, pick, fmt.Sprintf("%s exactly %s %s at the receiver.", events(n, "is", "are"), length(shift.Abs()), way),
				evidence{"shift_seconds": shift.Seconds(), "times_changed": float64(d.report.ChangedFields[recon.OccurredAt])})
		}
	}
	for _, ratio := range distinct(d.entries, func(e *entry) ratio { return e.ratio }) {
		pick := func(e *entry) bool { return e.ratio == ratio }
		n, ok := alike(pick, recon.AmountMinor)
		if !ok {
			continue
		}
		code, how := report.AmountUnits, fmt.Sprintf("is exactly %g times the sender's", ratio)
		if ratio == negated {
			code, how = report.AmountSign, "has the opposite sign"
		}
		d.name(code, ratioAspect, pick, fmt.Sprintf("For %s the receiver's amount %s.", events(n, "", ""), how),
			evidence{"ratio": float64(ratio), "amounts_changed": float64(d.report.ChangedFields[recon.AmountMinor])})
	}
}
