package history

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"
	"time"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
	"whrecon/internal/store"
)

// These stores are never to be written again: they are what users have.
const frozen1, frozen2 = "testdata/format1", "testdata/format2"

// keepsAll fails if a value in the stored JSON is absent or different once it has been read and written.
// moved matches the paths that a later format keeps elsewhere.
func keepsAll[T any](t *testing.T, frozen, name string, read T, moved ...*regexp.Regexp) {
	t.Helper()
	stored, err := os.ReadFile(frozen + "/acme/" + name)
	must(t, err)
	written, err := json.Marshal(read)
	must(t, err)
	var compare func(path string, stored, written json.RawMessage)
	compare = func(path string, stored, written json.RawMessage) {
		if slices.ContainsFunc(moved, func(r *regexp.Regexp) bool { return r.MatchString(path) }) {
			return
		}
		want, got := members(stored), members(written)
		for key := range want {
			compare(path+"."+key, want[key], got[key])
		}
		if want == nil && !bytes.Equal(stored, written) {
			t.Errorf("%s was %s and is now %s", path, stored, written)
		}
	}
	compare(name, stored, written)
}

// members is nil for a value that is neither an object nor a list.
func members(value json.RawMessage) (byKey map[string]json.RawMessage) {
	var list []json.RawMessage
	if json.Unmarshal(value, &byKey) == nil || json.Unmarshal(value, &list) != nil {
		return byKey
	}
	byKey = map[string]json.RawMessage{}
	for i, member := range list {
		byKey[fmt.Sprint(i)] = member
	}
	return byKey
}

func TestStoreOfFormat1OpensWhole(t *testing.T) {
	const id = "20251118T02"
	h := open(t, frozen1)
	keepsAll(t, frozen1, stateName(h.State.Revision), h.State,
		regexp.MustCompile(`json\.(format|hours\.\d+\.(reasons|segments)|mutes\.0\.(segments|share)|incidents\.0\.announced\.scope)$`))
	equal(t, "mutes and waiting messages", []int{len(h.State.Mutes), len(h.State.Outbox)}, []int{1, 1})

	// With no state, the files alone must tell the story.
	h.State = &State{CheckedUntil: h.State.CheckedUntil}
	incident, err := h.Incident(t.Context(), id, time.Time{})
	must(t, err)
	keepsAll(t, frozen1, incidentName(id), incident)
	keepsAll(t, frozen1, noteName(id), incident.Note)
	calendar, err := h.Calendar(t.Context(), time.UTC, 1)
	must(t, err)
	checked := calendar.Days[0]
	equal(t, "hours, missing events and EUR", fmt.Sprint(len(checked.Hours), checked.Findings[recon.Missing], checked.AtStake["EUR"]), "3 393 292479")
}

func TestStateOfFormat1KeepsWhatWasToldAndMuted(t *testing.T) {
	s := open(t, frozen1).State
	equal(t, "the format", s.Format, StateFormat)
	s.Incidents = alert.Track(s.Incidents, s.Hours, s.Now)
	if len(s.Incidents) != 1 {
		t.Fatalf("the hours make %d incidents", len(s.Incidents))
	}
	incident := &s.Incidents[0]
	equal(t, "the incident", fmt.Sprint(incident.ID, " ", incident.Alerting, incident.Events, incident.Missing, len(incident.Segments)), "20251118T02 true 399 393 3")
	equal(t, "it is muted", incident.MutedBy(s.Mutes, s.Now) != nil, true)
	news, _ := incident.Due(s.Hours, nil, s.Now)
	equal(t, "the message that it is owed without its mute", news, "")
}

func TestStateOfFormat2OpensWhole(t *testing.T) {
	h := open(t, frozen2)
	keepsAll(t, frozen2, stateName(h.State.Revision), h.State)
	equal(t, "incidents and mutes", []int{len(h.State.Incidents), len(h.State.Mutes)}, []int{2, 1})
}

// A run's fixed cost, in stores of different ages that have an incident a day.
func BenchmarkOpenAndPublish(b *testing.B) {
	for _, days := range []int{50, 365} {
		b.Run(fmt.Sprint(days, " days"), func(b *testing.B) {
			place, err := store.Open(b.Context(), b.TempDir())
			must(b, err)
			run := func(change func(*State)) {
				h, err := Open(b.Context(), place, "acme")
				must(b, err)
				must(b, h.Publish(b.Context(), h.State.CheckedUntil.AddDate(0, 0, -47), owesNothing, change))
			}
			for n := range days {
				run(func(s *State) {
					for i := range 24 {
						s.record(midnight.AddDate(0, 0, n).Add(time.Duration(i)*time.Hour), uint64(9*(i/23)))
					}
					s.Incidents = alert.Track(s.Incidents, s.Hours, s.CheckedUntil)
				})
			}
			for b.Loop() {
				run(func(*State) {})
			}
		})
	}
}
