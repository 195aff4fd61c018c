package tracker

import "time"

// Row is a postback as one side wrote it down.
type Row struct {
	// Event and State say which postback it really is. No table has them.
	Event *Event
	State int

	Partner                 Partner
	ID, Click, Payload, Geo string
	At, Recorded            time.Time
	// Updated is the side's own version.
	Updated time.Time
	Status  string
	Amount  int64
	Custom
	// Cancels marks a row that takes back an earlier one.
	Cancels bool
}

func (r Row) version() int { return r.State + 1 }

// sameKey says whether an engine that merges rows takes the two for one.
func (k Key) sameKey(a, b Row) bool {
	switch k {
	case KeyClick:
		return a.Click == b.Click
	case KeyID:
		return a.ID == b.ID
	case KeyVersion:
		return a.Partner == b.Partner && a.ID == b.ID && a.State == b.State
	default:
		return a.Partner == b.Partner && a.ID == b.ID
	}
}

func where(rows []Row, keep func(Row) bool) (kept []Row) {
	for _, r := range rows {
		if keep(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

func rowsOf(e *Event, rows []Row) []Row { return where(rows, func(r Row) bool { return r.Event == e }) }
