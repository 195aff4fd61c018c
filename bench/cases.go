package main

// shape is one kind of table: a middle day, and some days on each side of it.
type shape struct {
	rows       uint64
	around     int
	stringKeys bool
	order      string
	// secondVersions gives a fifth of the events two rows.
	secondVersions bool
	campaigns      int
}

// benchCase is a fault in the middle day of a shape. Conditions are SQL on a sender's row.
type benchCase struct {
	name  string
	shape shape
	// lost rows are not at the receiver; retried ones are twice at the sender.
	lost, retried string
	// current makes the receiver keep only each event's latest version.
	current bool
	// scaling cases are too large for the SQL by hand.
	scaling bool
	// yardstick, if set, is what the case's own target is stated against.
	yardstick yardstick
}

// yardstick names some work that a drill is held against.
type yardstick string

const (
	againstHand  yardstick = "The SQL by hand"
	againstDump  yardstick = "A dump of the lost rows"
	againstAlone yardstick = "The same day alone"
)

const (
	byTime = "occurred_at"
	byType = "(event_type, occurred_at)"
	byID   = "event_id"

	oneCell   = "toHour(occurred_at) = 14 AND event_type = 'sale' AND geo = 'G7' AND sipHash64(event_id) % 15 = 0"
	scattered = "sipHash64(event_id) % 1000 = 0"
	// outage is a fifth of the day.
	outage = "occurred_at >= '2026-07-02 08:00:00' AND occurred_at < '2026-07-02 12:48:00'"
)

func cases(o options) []benchCase {
	usual := func(rows uint64) shape { return shape{rows: rows, around: 1, order: byTime, campaigns: 500} }
	small := func(change func(*shape)) shape {
		s := usual(o.small)
		change(&s)
		return s
	}
	list := []benchCase{
		{name: "clean", shape: usual(o.rows)},
		{name: "one cell", shape: usual(o.rows), lost: oneCell},
		{name: "0.1% lost, scattered", shape: usual(o.rows), lost: scattered},
		{name: "0.1% retried", shape: usual(o.rows), retried: scattered},
		{name: "receiver empty", shape: usual(o.rows), lost: "1"},
		{name: "an outage", shape: usual(o.small), lost: outage, yardstick: againstDump},
	}
	versions := small(func(s *shape) { s.secondVersions = true })
	for _, c := range []benchCase{
		{name: "String keys", shape: small(func(s *shape) { s.stringKeys = true })},
		{name: "ordered by type and time", shape: small(func(s *shape) { s.order = byType })},
		{name: "ordered by ID", shape: small(func(s *shape) { s.order = byID })},
		{name: "a million campaigns", shape: small(func(s *shape) { s.campaigns = 1_000_000 })},
		{name: "a fifth with two versions", shape: versions},
		{name: "compare: current", shape: versions, current: true},
	} {
		for _, fault := range [][2]string{{"one cell", oneCell}, {"scattered", scattered}} {
			faulty := c
			faulty.name, faulty.lost = c.name+", "+fault[0], fault[1]
			if c.current && faulty.lost == scattered {
				faulty.yardstick = againstHand
			}
			list = append(list, faulty)
		}
	}
	for _, keys := range []string{"UUID", "String"} {
		month := small(func(s *shape) { s.rows, s.around, s.stringKeys = o.small/10, 30, keys == "String" })
		list = append(list, benchCase{name: "60 days around, " + keys + " keys, scattered", shape: month, lost: scattered, yardstick: againstAlone})
	}
	if o.large == 0 {
		return list
	}
	for _, fault := range [][2]string{{"clean", ""}, {"one cell", oneCell}, {"scattered", scattered}} {
		for _, rows := range []uint64{o.large / 10, o.large} {
			list = append(list, benchCase{name: "scaling, " + fault[0], shape: usual(rows), lost: fault[1], scaling: true})
		}
	}
	return list
}
