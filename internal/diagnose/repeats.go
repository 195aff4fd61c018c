package diagnose

import (
	"fmt"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// repeats names the causes that each finding shows by itself.
func (d *diagnosis) repeats() {
	duplicate := func(e *entry) bool { return e.duplicate }
	d.name(report.NotIdempotent, duplicateAspect, duplicate,
		fmt.Sprintf("The receiver stored the same version of %s more than once.", events(d.sum(duplicate).events, "", "")),
		evidence{"surplus_rows": float64(d.report.Totals.Receiver.Duplicates)})

	stale := func(e *entry) bool { return e.mismatch == recon.Stale }
	n := d.report.Mismatches[recon.Stale]
	d.name(report.StaleVersion, mismatchAspect, stale,
		fmt.Sprintf("For %s the receiver has an older status than the sender.", events(n, "", "")),
		d.withClasses(stale, evidence{"stale": float64(n)}))
}
