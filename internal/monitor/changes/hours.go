package changes

import (
	"slices"
	"time"

	"whrecon/internal/recon"
)

// maxHours bounds the Marker. Older hours are always Unknown.
const maxHours = 200 * 24

// state says what an hour's value proves. It is stored as a letter.
type state byte

const (
	// current has had no new row up to the Marker's list of parts.
	current state = 'c'
	// unchecked has the same rows if it has the same value.
	unchecked state = 'u'
	// doubtful may have other rows under the same value.
	doubtful state = 'd'
	// repeated was reported, but the caller may have read it from a replica that lacked the change.
	repeated state = 'r'
	// unasked has no value yet.
	unasked state = '-'
)

type states []state

func (s states) MarshalText() ([]byte, error) {
	text := make([]byte, len(s))
	for i, letter := range s {
		text[i] = byte(letter)
	}
	return text, nil
}

func (s *states) UnmarshalText(text []byte) error {
	*s = make(states, len(text))
	for i, letter := range text {
		(*s)[i] = state(letter)
	}
	return nil
}

// hours has a value for each hour from Start on, as it was when the hour was last asked about.
// The value is a count of rows, or for another database a checksum.
type hours struct {
	Start  time.Time `json:"start"`
	Values []uint64  `json:"values"`
	States states    `json:"states"`
}

func (h hours) grid() recon.Grid {
	end := h.Start.Add(time.Duration(len(h.States)) * time.Hour)
	return recon.Grid{Window: recon.Window{Start: h.Start, End: end}, Origin: h.Start}
}

// index finds the hour that starts at a time.
func (h hours) index(start time.Time) (hour recon.Hour, ok bool) {
	grid := h.grid()
	hour = grid.HourOf(start)
	return hour, grid.Contains(start) && grid.StartOf(hour).Equal(start) && len(h.Values) == len(h.States)
}

// moved returns a copy that has the hours from start to end.
func (h hours) moved(start, end time.Time) hours {
	n := max(0, int(end.Sub(start)/time.Hour))
	start = start.Add(time.Duration(max(0, n-maxHours)) * time.Hour)
	n = min(n, maxHours)
	moved := hours{start, make([]uint64, n), slices.Repeat(states{unasked}, n)}
	for i := range n {
		if old, ok := h.index(start.Add(time.Duration(i) * time.Hour)); ok {
			moved.Values[i], moved.States[i] = h.Values[old], h.States[old]
		}
	}
	return moved
}

// doubt marks the hours that start in a span.
func (h hours) doubt(s span) {
	grid := h.grid()
	for i, was := range h.States {
		if start := grid.StartOf(recon.Hour(i)).Unix(); was != unasked && s.First <= start && start <= s.Last {
			h.States[i] = doubtful
		}
	}
}

// uncheck records that any hour before a time may have new rows.
func (h hours) uncheck(end time.Time) {
	grid := h.grid()
	for i, was := range h.States {
		if was == current && grid.StartOf(recon.Hour(i)).Before(end) {
			h.States[i] = unchecked
		}
	}
}

// update gives an hour its present value, and tells how that compares with the last.
func (h hours) update(hour recon.Hour, value uint64) Change {
	was, before := h.States[hour], h.Values[hour]
	h.States[hour], h.Values[hour] = current, value
	switch {
	case was != unasked && value != before:
		return Changed
	case was == current || was == unchecked:
		return Unchanged
	default:
		return Unknown
	}
}
