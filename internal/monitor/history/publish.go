package history

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"time"

	"whrecon/internal/monitor/alert"
	"whrecon/internal/recon"
)

// files renders the history files and incident files that a state stands for. A
// file with no content is one that must not be there.
func (s *State) files() (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, hour := range s.Hours {
		line, err := recon.JSON(s.line(&hour))
		if err != nil {
			return nil, fmt.Errorf("encoding an hour: %w", err)
		}
		name := hoursName(hour.Hour)
		files[name] = append(append(files[name], line...), '\n')
	}
	for _, incident := range s.Incidents {
		line, err := recon.JSON(s.Record(&incident))
		if err != nil {
			return nil, fmt.Errorf("encoding an incident: %w", err)
		}
		files[incidentName(incident.ID)] = append(line, '\n')
		for _, absorbed := range incident.Merged {
			files[incidentName(absorbed)] = nil
		}
	}
	return files, nil
}

// checksum is never 0, which stands for a file that has not been written.
func checksum(content []byte) uint32 { return max(1, crc32.ChecksumIEEE(content)) }

// Publish writes the files that are out of date. Then the state lets go of
// the hours, and of the incidents that owe nothing, from before keepFrom.
func (h *History) Publish(ctx context.Context, keepFrom time.Time, owes func(*State, *alert.Incident) bool, also func(*State)) error {
	files, err := h.State.files()
	if err != nil {
		return err
	}
	before, written := h.State.Published, map[string]uint32{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		switch sum := checksum(files[name]); {
		case sum == before[name]:
			continue
		case files[name] == nil:
			err = h.store.Delete(ctx, h.prefix+name)
		default:
			err = h.store.Put(ctx, h.prefix+name, bytes.NewReader(files[name]))
		}
		if err != nil {
			return err
		}
		written[name] = checksum(files[name])
	}
	return h.Update(ctx, func(s *State) error {
		for name, sum := range written {
			if standing := s.Published[name]; standing == before[name] || standing == sum {
				s.Published[name] = sum
			} else {
				// Another run wrote it too, and there is no telling who was last.
				delete(s.Published, name)
			}
		}
		also(s)
		return s.letGo(keepFrom.Truncate(day), owes)
	})
}

func (s *State) letGo(keepFrom time.Time, owes func(*State, *alert.Incident) bool) error {
	if !s.Oldest().Before(keepFrom) && (len(s.Incidents) == 0 || !s.Incidents[0].End.Before(s.Oldest())) {
		return nil
	}
	// This may be another run's state, for which other files stand than those just written.
	files, err := s.files()
	if err != nil {
		return err
	}
	safe := func(name string) bool { return s.Published[name] == checksum(files[name]) }
	for len(s.Hours) > 0 && s.Hours[0].Hour.Before(keepFrom) && safe(hoursName(s.Hours[0].Hour)) {
		name := hoursName(s.Hours[0].Hour)
		s.Hours = slices.DeleteFunc(s.Hours, func(h alert.Hour) bool { return hoursName(h.Hour) == name })
		delete(s.Published, name)
	}
	s.Incidents = slices.DeleteFunc(s.Incidents, func(i alert.Incident) bool {
		done := i.End.Before(s.Oldest()) && safe(incidentName(i.ID)) && !owes(s, &i)
		for _, id := range append([]string{i.ID}, i.Merged...) {
			if done {
				delete(s.Published, incidentName(id))
				delete(s.Exports, id)
			}
		}
		return done
	})
	return nil
}
