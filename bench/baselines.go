package main

import "fmt"

func (t table) day() string {
	if t.replacing {
		return t.name() + " FINAL WHERE " + inDay
	}
	return t.name() + " WHERE " + inDay
}

// floor reads the mapped columns of both sides once.
func floor(sender, receiver table) []string {
	read := func(t table) string { return "SELECT " + roles + " FROM " + t.day() + " FORMAT Null" }
	return []string{read(sender), read(receiver)}
}

// dump gives the rows that a case loses, in the order and the two formats of an export. It is told which they are.
func dump(sender table, lost string) []string {
	rows := "SELECT " + roles + " FROM " + sender.day() + " AND (" + lost + ") ORDER BY occurred_at FORMAT "
	return []string{rows + "JSONEachRow", rows + "CSVWithNames"}
}

// byHand is what an analyst would write: control totals for each side, then a
// FULL JOIN. It writes no files and looks neither around the day nor for twins.
func byHand(sender, receiver table) []string {
	totals := func(t table) string {
		return `SELECT count(), uniqExact(event_id), count() - uniqExact(event_id, status_version),
			sumMap([toString(event_type)], [1]), sumMap([status_version], [1]), sumMap([toString(currency)], [amount_minor]),
			min(occurred_at), max(occurred_at), countIf(click_id = ''),
			quantiles(0.5, 0.9, 0.99)(dateDiff('millisecond', occurred_at, recorded_at))
			FROM ` + t.day() + " FORMAT Null"
	}
	const content = "cityHash64(occurred_at, status, amount_minor, currency, event_type, geo, sender_id, campaign, click_id, payload_hash)"
	side := func(t table) string {
		if receiver.replacing && !t.replacing {
			return fmt.Sprintf("SELECT event_id, max(status_version) AS version, argMax(%s, status_version) AS content FROM %s GROUP BY event_id", content, t.day())
		}
		return fmt.Sprintf("SELECT event_id, status_version AS version, %s AS content FROM %s", content, t.day())
	}
	join := fmt.Sprintf("SELECT * FROM (%s) AS s FULL JOIN (%s) AS r ON s.event_id = r.event_id AND s.version = r.version WHERE s.content != r.content FORMAT Null",
		side(sender), side(receiver))
	return []string{totals(sender), totals(receiver), join}
}
