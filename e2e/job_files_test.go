package e2e

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"whrecon/internal/source/engine"
)

// dailyFiles has a sender's table and a receiver that is a folder of files.
// land writes the file of one day, counted from the usual one, as at 09:00 on the next.
func dailyFiles(t *testing.T, days int) (l *timeline, land func(n int)) {
	t.Helper()
	must(t, engine.Fetch(t.Context(), io.Discard))
	cache, err := engine.CacheDir()
	must(t, err)
	env := []string{"WHRECON_CACHE=" + cache, "WHRECON_ENGINE_LIB=" + os.Getenv("WHRECON_ENGINE_LIB"), "TMPDIR=" + t.TempDir()}
	folder, sent := t.TempDir(), steadySales(days*24, 10)
	l = newTimeline(t, schedule{files: filepath.Join(folder, "*.csv"), drill: drill{env: env}}, sent, nil)

	return l, func(n int) {
		var text strings.Builder
		text.WriteString("event_id,occurred_at,status,amount_minor,currency\n")
		rows, _ := split(sent, n*24, (n+1)*24)
		for _, r := range rows {
			fmt.Fprintf(&text, "%s,%s,%s,%s,%s\n", r.ID, r.At.Format(time.RFC3339), r.Status, r.Amount, r.Currency)
		}
		landed := at((n+1)*24 + 9)
		must(t, os.Chtimes(save(t, filepath.Join(folder, fmt.Sprint(n, ".csv")), []byte(text.String())), landed, landed))
	}
}

func TestYesterdaysFileSaysNothingOfToday(t *testing.T) {
	t.Parallel()
	l, land := dailyFiles(t, 3)
	land(0)
	l.staysQuiet(24+10, 2*24+8)
	land(1)
	l.staysQuiet(2*24 + 10)
	equal(t, "verified until", l.calendar().VerifiedUntil, at(2*24))
	equal(t, "yesterday's verdict", l.checked(at(24)).Verdict, "match")
}

func TestFileThatStopsComingIsOverdue(t *testing.T) {
	t.Parallel()
	l, land := dailyFiles(t, 9)
	land(0)
	l.run(at(24 + 10))
	l.fresh()

	// The last day with a file ended a little over 48 hours ago.
	l.alerts(3*24+4).Data.breaks(t, "overdue")
	mentions(t, l.run(at(8*24+10)).exits(exitDiffers).output(), "still alerting")
	equal(t, "missing events", l.onlyIncident(at(8*24+10)).Missing, 0)
}

func TestDayBeforeTheFirstFileIsNotChecked(t *testing.T) {
	t.Parallel()
	l, land := dailyFiles(t, 3)
	land(1)
	l.staysQuiet(2*24 + 10)
	uncovered := l.checked(day)
	equal(t, "the hours that were not checked", uncovered.UncheckedHours, 24)
	equal(t, "one of them", uncovered.Hours[12], checkedHour{Hour: noon, Verdict: "not_checked", Unchecked: "no_file"})
}
