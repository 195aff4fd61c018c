package tracker

import (
	"strconv"
	"time"
)

// column is a column's definition, and its value in a row as SQL.
type column struct {
	name, kind string
	value      func(Row) string
}

// No simulated text has a quote or a backslash.
func text(name string, of func(Row) string) column {
	return column{name, "String", func(r Row) string { return "'" + of(r) + "'" }}
}

func number(name, kind string, of func(Row) int64) column {
	return column{name, kind, func(r Row) string { return strconv.FormatInt(of(r), 10) }}
}

func instant(name string, of func(Row) time.Time) column {
	return number(name, "DateTime('UTC')", func(r Row) int64 { return of(r).Unix() })
}

func flag(name, kind string, usual, cancelling int64) column {
	return number(name, kind, func(r Row) int64 {
		if r.Cancels {
			return cancelling
		}
		return usual
	})
}

func (s side) columns(shape Shape) []column {
	all := []column{
		text("partner", func(r Row) string { return string(r.Partner) }),
		text("event_id", func(r Row) string { return r.ID }),
		instant("occurred_at", func(r Row) time.Time { return r.At }),
		instant("recorded_at", func(r Row) time.Time { return r.Recorded }),
		text("status", func(r Row) string { return r.Status }),
		number("amount_minor", "Int64", func(r Row) int64 { return r.Amount }),
		text("currency", func(r Row) string { return r.Event.Currency }),
		text("event_type", func(r Row) string { return r.Event.Type }),
		text("geo", func(r Row) string { return r.Geo }),
	}
	if s.versions == SharedVersion {
		all = append(all, number("status_version", "UInt32", func(r Row) int64 { return int64(r.version()) }))
	}
	if s.versions == OwnVersions {
		all = append(all, instant("status_version", func(r Row) time.Time { return r.Updated }))
	}
	if shape.Clicks != NoClicks {
		all = append(all, text("click_id", func(r Row) string { return r.Click }))
	}
	if shape.Payloads != NoPayloads {
		all = append(all, text("payload_hash", func(r Row) string { return r.Payload }))
	}
	if shape.Custom {
		all = append(all, customColumns()...)
	}
	if s.Deletes == Marker {
		all = append(all, flag("is_deleted", "UInt8", 0, 1))
	}
	if s.Deletes == CancelRow {
		all = append(all, flag("sign", "Int8", 1, -1))
	}
	return all
}
