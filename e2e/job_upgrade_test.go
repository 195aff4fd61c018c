package e2e

import (
	"os"
	"slices"
	"testing"
	"time"
)

// frozenTimeline has the rows on which testdata/format1/job was written, by runs at hours 10 and 30.
// Hours 5 and 6 are lost, and so is all of one GEO from hour 20 on.
// The exports and older states were left out, and the paths were changed to /var/lib/whrecon.
func frozenTimeline(t *testing.T) *timeline {
	t.Helper()
	const hours = 4 * 24
	rest, small := steadySales(hours, 40), trickle(hours, 10*time.Minute, func(r *row) { r.Geo = "BR" })
	before, _ := split(small, 0, 20)
	_, received := split(slices.Concat(rest, before), 5, 7)
	return newTimeline(t, schedule{}, slices.Concat(rest, small), received)
}

// The files are never made anew: they are what users of the first release have.
func TestStoreOfFormat1OpensWholeAndAnnouncesNothingAgain(t *testing.T) {
	t.Parallel()
	const outage, gap = "20250310T05", "20250310T20"
	l := frozenTimeline(t)
	must(t, os.CopyFS(l.store, os.DirFS("testdata/format1/job")))
	shows := func(hour int) {
		t.Helper()
		byID := groupBy(l.incidents("--now", at(hour).Format(time.RFC3339)), func(i incident) string { return i.ID })
		if !slices.Equal(sortedKeys(byID), []string{outage, gap}) {
			t.Fatalf("at hour %d the incidents are %q", hour, sortedKeys(byID))
		}
		noted, muted := byID[outage][0], byID[gap][0]
		equal(t, "the outage's missing events", noted.Missing, 92)
		equal(t, "its note", noted.Note, &struct{ Cause, Safeguard string }{"a bad deploy", "a canary"})
		equal(t, "the gap's segments", muted.Segments, []map[string]string{{"event_type": "sale", "geo": "BR"}})
		equal(t, "its end", muted.End, at(hour-1))
		equal(t, "its mute", muted.Mute, &struct{ Reason string }{"not sold there"})
		equal(t, "the first day's findings", l.checked(day).Findings, findings{Missing: 92 + 4*6})
	}
	shows(30)

	// The outage's events are still lost, so it alerts until it leaves the recheck span.
	for _, hour := range []int{30, 31, 49} {
		l.run(at(hour)).exits(exitDiffers)
		l.hook.heard()
	}
	l.staysQuiet(4 * 24)
	shows(4 * 24)
}
