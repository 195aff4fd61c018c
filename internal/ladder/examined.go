package ladder

import (
	"slices"
	"time"

	"whrecon/internal/recon"
)

// maxExamined is the most events that an hour's result lists. An hour with more is drilled whenever it changes.
const maxExamined = 5_000

// Examined is an event that a drill has fetched, as one hour holds it.
type Examined struct {
	Key uint64
	// Fingerprints are those of its rows in the hour.
	Fingerprints recon.Sides[recon.Fingerprint]
	// Match has the keys by which other rows could bear on it.
	Match []recon.MatchKeys
	// Texts has the value behind each of those, if a side is in a database that cannot compute them.
	Texts map[uint64]string
}

// Link is two hours, by their starts, that hold rows of one classified event. A
// change Inside the window can settle a finding Outside it.
type Link struct{ Inside, Outside time.Time }

// examinedEvents is what the job keeps of a look-up.
type examinedEvents struct {
	hours map[recon.Hour]*examinedHour
	links map[Link]bool
	// spread is the furthest apart that one event's hours are.
	spread  time.Duration
	scatter recon.Scatter
}

type examinedHour struct {
	events  []Examined
	tooMany bool
	// strays says that the receiver has an event here, and the sender has not.
	strays bool
}

func newExaminedEvents() examinedEvents {
	return examinedEvents{hours: map[recon.Hour]*examinedHour{}, links: map[Link]bool{}}
}

func (e *examinedEvents) add(view *recon.View, event *recon.Event, withTexts bool) {
	grid := view.Grid
	inside, outside := map[recon.Hour]recon.Sides[recon.Fingerprint]{}, map[time.Time]bool{}
	examined := Examined{Key: event.Key}
	if withTexts {
		examined.Texts = map[uint64]string{}
	}
	var first, last time.Time
	for _, side := range recon.BothSides {
		for _, row := range *event.Rows.Of(side) {
			hour := grid.Floor(row.OccurredAt)
			if view.Counts(side, &row) {
				sums := inside[grid.HourOf(hour)]
				*sums.Of(side) += recon.Fingerprint(row.Hash * row.Copies)
				inside[grid.HourOf(hour)] = sums
			} else if !grid.Contains(hour) {
				outside[hour] = true
			}
			// A row with no true time is found at any reach.
			if recon.TrueTimes.Contains(row.OccurredAt) {
				if last = recon.Latest(last, hour); first.IsZero() || hour.Before(first) {
					first = hour
				}
			}
			examined.addKeys(event.ID, &row)
		}
	}
	e.spread = max(e.spread, last.Sub(first))
	e.scatter.Add(last.Sub(first), view.Margin)
	for hour, sums := range inside {
		examined.Fingerprints = sums
		e.addTo(hour, examined)
		for other := range outside {
			e.links[Link{grid.StartOf(hour), other}] = true
		}
	}
}

// maxExaminedKeys bounds an event with a long history. Its ID is in every one of its keys.
const maxExaminedKeys = 16

func (e *Examined) addKeys(id string, row *recon.Row) {
	var keys recon.MatchKeys
	texts := [recon.MatchLevels]string{recon.BySpelling: id, recon.ByPayload: row.PayloadHash, recon.ByClick: row.ClickID}
	for _, level := range relatedLevels.Receiver {
		keys[level] = row.MatchKeys[level]
	}
	if len(e.Match) == maxExaminedKeys || slices.Contains(e.Match, keys) {
		return
	}
	e.Match = append(e.Match, keys)
	if e.Texts != nil {
		eachKey(keys, func(key matchKey) { e.Texts[key.key] = texts[key.level] })
	}
}

func (e *examinedEvents) addTo(hour recon.Hour, event Examined) {
	h := e.hours[hour]
	if h == nil {
		h = &examinedHour{}
		e.hours[hour] = h
	}
	h.strays = h.strays || event.Fingerprints.Sender == 0
	if h.tooMany = h.tooMany || len(h.events) == maxExamined; h.tooMany {
		h.events = nil
	} else {
		h.events = append(h.events, event)
	}
}
