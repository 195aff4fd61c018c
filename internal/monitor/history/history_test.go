package history

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/store"
	"whrecon/internal/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var midnight = time.Date(2025, 3, 10, 0, 0, 0, 0, time.UTC)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func open(t *testing.T, location string) *History {
	t.Helper()
	place, err := store.Open(t.Context(), location)
	must(t, err)
	h, err := Open(t.Context(), place, "Acme")
	must(t, err)
	return h
}

func count(s *State) error { s.Checks++; return nil }

func owesNothing(*State, *alert.Incident) bool { return false }

func publish(t *testing.T, h *History, keepFrom time.Time) {
	t.Helper()
	must(t, h.Publish(t.Context(), keepFrom, owesNothing, func(*State) {}))
}

// record adds an hour in which so many of 100 events were lost.
func (s *State) record(start time.Time, lost uint64) {
	hour := alert.Hour{CheckedHour: report.CheckedHour{Hour: start, Rows: recon.Sides[uint64]{Sender: 100, Receiver: 100 - lost}, Affected: lost}}
	s.CheckedUntil = start.Add(time.Hour)
	if lost > 0 {
		reason := alert.Reason{Rule: alert.Share, Kind: recon.Missing, Window: recon.Window{Start: start, End: s.CheckedUntil}, Events: lost, Among: 100}
		hour.Marks = []alert.Mark{{Reason: reason, Held: lost, Traffic: 100}}
	}
	s.Hours = append(s.Hours, hour)
}

// lose records the first hours of the day, each with so many of 100 events lost.
func lose(t *testing.T, h *History, lost ...uint64) {
	t.Helper()
	must(t, h.Update(t.Context(), func(s *State) error {
		s.Hours = nil
		for i, n := range lost {
			s.record(midnight.Add(time.Duration(i)*time.Hour), n)
		}
		s.Incidents = alert.Track(s.Incidents, s.Hours, s.CheckedUntil)
		return nil
	}))
}

func TestNoChangeIsLostAmongManyWriters(t *testing.T) {
	const writers, changes = 4, 12
	bucket := testenv.S3(t)
	bucket.Setenv()
	for _, location := range []string{t.TempDir(), bucket.URL + "/recon"} {
		var group sync.WaitGroup
		for range writers {
			h := open(t, location)
			group.Go(func() {
				for i := range changes {
					// A writer that falls far behind may be asked twice, so a change must be safe to repeat.
					err := h.Update(t.Context(), func(s *State) error { s.Published[h.Writer+strings.Repeat("+", i)] = 1; return nil })
					if err != nil {
						t.Error(err)
					}
				}
			})
		}
		group.Wait()
		equal(t, "changes kept in "+location, len(open(t, location).State.Published), writers*changes)
	}
}

func TestWriterThatSleptThroughClearedRevisionsDoesNotWin(t *testing.T) {
	location := t.TempDir()
	sleeper, busy := open(t, location), open(t, location)
	for range 3 * keptRevisions {
		must(t, busy.Update(t.Context(), count))
	}
	must(t, sleeper.Update(t.Context(), count))
	equal(t, "changes", open(t, location).State.Checks, 3*keptRevisions+1)
	revisions, err := sleeper.revisions(t.Context())
	must(t, err)
	equal(t, "revisions in the store", len(revisions), keptRevisions)
}

func TestFileThatASlowRunOverwroteIsWrittenAgain(t *testing.T) {
	location := t.TempDir()
	slow := open(t, location)
	lose(t, slow, 9)
	quick := open(t, location)
	lose(t, quick, 0)
	publish(t, quick, midnight)
	publish(t, slow, midnight)

	// The hour may leave the state only once its file is right.
	next := open(t, location)
	publish(t, next, midnight.Add(day))
	equal(t, "hours left in the state", len(next.State.Hours), 0)
	calendar, err := next.Calendar(t.Context(), time.UTC, 1)
	must(t, err)
	equal(t, "the hour's verdict", calendar.Days[0].Hours[0].Verdict, report.Match)
	equal(t, "the verdict on a day with one checked hour", calendar.Days[0].Verdict, report.Open)
}

func TestIncidentThatIsAbsorbedLeavesItsNoteAndNoFile(t *testing.T) {
	const first, second = "20250310T00", "20250310T02"
	h := open(t, t.TempDir())
	lose(t, h, 9, 0, 9)
	publish(t, h, midnight)
	must(t, h.SaveNote(t.Context(), Note{Incident: second, Cause: "a deploy"}))
	lose(t, h, 9, 9, 9)
	publish(t, h, midnight)

	names, err := h.store.List(t.Context(), "acme/incidents/")
	must(t, err)
	equal(t, "files", names, []string{"acme/incidents/" + first + ".json"})
	incident, err := h.Incident(t.Context(), second, midnight)
	must(t, err)
	equal(t, "the incident under its other ID", []string{incident.ID, incident.Note.Cause}, []string{first, "a deploy"})
}

func TestStateThatCannotBeReadIsRefusedRatherThanReplaced(t *testing.T) {
	for text, want := range map[string]string{
		`{"format": 3}`: "upgrade", `{"format": 2, "hours": 7}`: "damaged",
		`{"format": 1, "hours": [`: "damaged", `{}`: "no format number", ``: "damaged", `{"format": 1, "hours": 7}`: "damaged",
	} {
		h := open(t, t.TempDir())
		must(t, h.store.Create(t.Context(), h.prefix+stateName(1), []byte(text)))
		if err := h.Reload(t.Context()); !errors.Is(err, recon.ErrUsage) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), stateName(1)) {
			t.Errorf("%s: %v; want the file's name and %q", text, err, want)
		}
	}
}
