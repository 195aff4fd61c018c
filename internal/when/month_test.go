package when

import (
	"errors"
	"testing"
	"time"

	"whrecon/internal/recon"
)

func TestMonth(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	// It is already January in Berlin.
	now := time.Date(2026, 12, 31, 23, 30, 0, 0, time.UTC)
	for want, texts := range map[string][]string{
		"2026-10-31T23:00:00Z 2026-11-30T23:00:00Z": {"2026-11", "11.2026", "2026/11", "11/2026", "Nov 2026", " november, 2026", "2026-Nov", "202611"},
		"2026-02-28T23:00:00Z 2026-03-31T22:00:00Z": {"2026-3", "03.2026"},
		"2026-11-30T23:00:00Z 2026-12-31T23:00:00Z": {"last", "Last month"},
		"2026-12-31T23:00:00Z 2027-01-31T23:00:00Z": {"this"},
	} {
		for _, text := range texts {
			month, err := Month(text, now, berlin)
			if got := month.Start.Format(time.RFC3339) + " " + month.End.Format(time.RFC3339); err != nil || got != want {
				t.Errorf("%q is %s, %v; want %s", text, got, err, want)
			}
		}
	}
	for _, text := range []string{"", "11", "nov", "2026", "2026-13", "2026-00", "11/26", "2026-11-01", "ju 2026", "0001-11", "2026 2026"} {
		if month, err := Month(text, now, berlin); !errors.Is(err, recon.ErrUsage) {
			t.Errorf("%q is %v, %v; want a refusal", text, month, err)
		}
	}
}
