package when

import (
	"errors"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"whrecon/internal/recon"
)

const moscow, berlin = "Europe/Moscow", "Europe/Berlin"

func zoneNamed(t *testing.T, name string) *time.Location {
	t.Helper()
	zone, err := time.LoadLocation(name)
	if err != nil {
		t.Fatal(err)
	}
	return zone
}

// check compares a result with want, which after a "!" is part of a usage error.
func check(t *testing.T, got string, err error, want string) {
	t.Helper()
	if part, fails := strings.CutPrefix(want, "!"); fails {
		if !errors.Is(err, recon.ErrUsage) || !strings.Contains(err.Error(), part) {
			t.Errorf("got %s, %v; want a usage error with %q", got, err, part)
		}
	} else if err != nil || got != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func describe(w recon.Window) string {
	return w.Start.Format(time.RFC3339) + " " + w.End.Sub(w.Start).String()
}

func TestTime(t *testing.T) {
	for _, tt := range []struct{ text, zone, want string }{
		{"2026-07-31", moscow, "2026-07-30T21:00:00Z"},
		{"2026-07-31T14", moscow, "2026-07-31T11:00:00Z"},
		{" 2026-07-31\u00a0 9:05 ", moscow, "2026-07-31T06:05:00Z"},
		{"2026-07-31t14:30:15z", moscow, "2026-07-31T14:30:15Z"},
		{"2026-07-31T14:30:15.25+05:30", moscow, "2026-07-31T09:00:15.25Z"},
		{"2026-07-31 14:30:00 -0400", moscow, "2026-07-31T18:30:00Z"},
		{"2026-07-31 14:30 UTC", moscow, "2026-07-31T14:30:00Z"},
		{"2026-07-31 14:30 UTC+2", moscow, "2026-07-31T12:30:00Z"},
		{"20260731T143015Z", moscow, "2026-07-31T14:30:15Z"},
		{"31.07.2026, 14:30", "UTC", "2026-07-31T14:30:00Z"},
		{"7/31/2026 2:30 PM", "UTC", "2026-07-31T14:30:00Z"},
		{"7/31/2026 12:30 am", "UTC", "2026-07-31T00:30:00Z"},
		{"2026-10-25T02:30+01:00", berlin, "2026-10-25T01:30:00Z"},
		{"2026-10-25T03:00", berlin, "2026-10-25T02:00:00Z"},
		{"2026-03-29T03:00", berlin, "2026-03-29T01:00:00Z"},
		{"2026-09-06", "America/Santiago", "2026-09-06T04:00:00Z"},
		{"2026-10-25T02:30", berlin, "!occurs twice in Europe/Berlin, where clocks went back; add the offset: 2026-10-25T02:30:00+02:00 or 2026-10-25T02:30:00+01:00"},
		{"2026-03-29T02:30", berlin, "!does not exist in Europe/Berlin, where clocks went forward; add the offset: 2026-03-29T02:30:00+01:00 or 2026-03-29T02:30:00+02:00"},
		{"2026-07-31 24:00", "UTC", "!not on the clock"},
		{"2026-07-31 14:60", "UTC", "!not on the clock"},
		{"2026-07-31 14:00 PM", "UTC", "!not on the clock"},
		{"2026-07-31 14:00 MSK", "UTC", "!MSK is not the name of the time in UTC"},
		{"2026-07-31 14:00 +3h", "UTC", "!does not end in an offset"},
		{"2026-07-31 14:00+25:00", "UTC", "!does not end in an offset"},
		{"2026-07-31 14-00", "UTC", "!cannot read"},
		{"2026-07-31 14.30", "UTC", "!cannot read"},
		{"2026-07-31T", "UTC", "!cannot read"},
		{"1785500000", "UTC", "!cannot read"},
		{"", "UTC", "!cannot read"},
		{"1970-12-31", "UTC", "!from 1971 to 2105"},
		{"2106-01-01", "UTC", "!from 1971 to 2105"},
	} {
		t.Run(tt.text, func(t *testing.T) {
			got, err := Time(tt.text, zoneNamed(t, tt.zone))
			check(t, got.Format(time.RFC3339Nano), err, tt.want)
		})
	}
}

func TestDay(t *testing.T) {
	now := time.Date(2026, 7, 31, 22, 0, 0, 0, time.UTC) // 1 August in Moscow
	const july31 = "2026-07-30T21:00:00Z 24h0m0s"
	for _, tt := range []struct{ text, zone, want string }{
		{"yesterday", moscow, july31},
		{" Today ", "UTC", "2026-07-31T00:00:00Z 24h0m0s"},
		{"2026-07-31", moscow, july31},
		{"2026/7/31", moscow, july31},
		{"2026.07.31", moscow, july31},
		{"20260731", moscow, july31},
		{"31.07.2026", moscow, july31},
		{"31/07/2026", moscow, july31},
		{"07/31/2026", moscow, july31},
		{"31-07-2026", moscow, july31},
		{"31 July 2026", moscow, july31},
		{"31-Jul-2026", moscow, july31},
		{"Jul 31, 2026", moscow, july31},
		{"03.04.2026", "UTC", "2026-04-03T00:00:00Z 24h0m0s"},
		{"04/04/2026", "UTC", "2026-04-04T00:00:00Z 24h0m0s"},
		{"2028-02-29", "UTC", "2028-02-29T00:00:00Z 24h0m0s"},
		{"2026-03-29", berlin, "2026-03-28T23:00:00Z 23h0m0s"},
		{"2026-10-25", berlin, "2026-10-24T22:00:00Z 25h0m0s"},
		{"2026-03-08", "America/Havana", "2026-03-08T05:00:00Z 23h0m0s"}, // no midnight
		{"2026-11-01", "America/Havana", "2026-11-01T04:00:00Z 25h0m0s"}, // two midnights
		{"2026-04-04", "America/Santiago", "2026-04-04T03:00:00Z 25h0m0s"},
		{"2026-10-04", "Australia/Lord_Howe", "2026-10-03T13:30:00Z 23h30m0s"},
		{"2011-12-29", "Pacific/Apia", "2011-12-29T10:00:00Z 24h0m0s"},
		{"2011-12-30", "Pacific/Apia", "!skipped it"},
		{"03/04/2026", "UTC", "!it can be 3 April or 4 March; write 2026-04-03 or 2026-03-04"},
		{"03-04-2026", "UTC", "!ambiguous"},
		{"31.07.26", "UTC", "!two digits"},
		{"2026-02-29", "UTC", "!not in the calendar"},
		{"07.31.2026", "UTC", "!not in the calendar"},
		{"13/13/2026", "UTC", "!not in the calendar"},
		{"00/04/2026", "UTC", "!not in the calendar"},
		{"31 Foo 2026", "UTC", "!not in the calendar"},
		{"2026-07-31T14", "UTC", "!give the date alone"},
		{"yesteday", "UTC", "!yesterday, today or 2026-07-31"},
	} {
		t.Run(tt.text, func(t *testing.T) {
			got, err := Day(tt.text, now, zoneNamed(t, tt.zone))
			check(t, describe(got), err, tt.want)
		})
	}
}

// A day must start on its own date and end on it, wherever clocks change.
func TestDaysMatchTheClocks(t *testing.T) {
	for _, name := range []string{berlin, "America/Havana", "America/Santiago", "America/Sao_Paulo", "Asia/Beirut", "Africa/Cairo", "Atlantic/Azores", "Pacific/Chatham"} {
		zone := zoneNamed(t, name)
		for date := time.Date(2010, 1, 1, 0, 0, 0, 0, time.UTC); date.Year() < 2045; date = date.AddDate(0, 0, 1) {
			text := date.Format(time.DateOnly)
			day, err := Day(text, date, zone)
			on := func(t time.Time) bool { return t.In(zone).Format(time.DateOnly) == text }
			if err != nil || !on(day.Start) || on(day.Start.Add(-1)) || !on(day.End.Add(-1)) || on(day.End) {
				t.Fatalf("%s in %s: got %s, %v", text, name, describe(day), err)
			}
		}
	}
}

func TestHour(t *testing.T) {
	for _, tt := range []struct{ text, zone, want string }{
		{"2026-07-31T14", moscow, "2026-07-31T11:00:00Z 1h0m0s"},
		{"2026-07-31 14:00", moscow, "2026-07-31T11:00:00Z 1h0m0s"},
		{"2026-07-31T14:00:00Z", moscow, "2026-07-31T14:00:00Z 1h0m0s"},
		{"2026-07-31T14", "Asia/Kolkata", "2026-07-31T08:30:00Z 1h0m0s"},
		{"2026-07-31T08:30:00Z", "Asia/Kolkata", "2026-07-31T08:30:00Z 1h0m0s"},
		{"2026-10-25T02+02:00", berlin, "2026-10-25T00:00:00Z 1h0m0s"},
		{"2026-10-25T02+01:00", berlin, "2026-10-25T01:00:00Z 1h0m0s"},
		{"2026-07-31T14:00:00Z", "Asia/Kolkata", "!is 19:30:00 in Asia/Kolkata, which is not on the hour; the hour that holds it is 2026-07-31T19"},
		{"2026-07-31T14:00:00.5", "UTC", "!not on the hour"},
		{"2026-10-25T02", berlin, "!occurs twice"},
		{"2026-03-29T02", berlin, "!does not exist"},
		{"2026-07-31", "UTC", "!has no hour"},
		{"14", "UTC", "!cannot read"},
	} {
		t.Run(tt.text, func(t *testing.T) {
			got, err := Hour(tt.text, zoneNamed(t, tt.zone))
			check(t, describe(got), err, tt.want)
		})
	}
}

func TestRange(t *testing.T) {
	for _, tt := range []struct{ from, to, want string }{
		{"2026-07-31", "2026-08-02", "2026-07-30T22:00:00Z 48h0m0s"},
		{"2026-07-31 10:00:00.000", "2026-07-31T08:00:01Z", "2026-07-31T08:00:00Z 1s"},
		{"2028-01-01", "2029-01-01", "2027-12-31T23:00:00Z 8784h0m0s"},
		{"2025-10-25", "2026-10-26", "2025-10-24T22:00:00Z 8785h0m0s"},
		{"2028-01-01", "2029-01-01T00:00:01", "!longer than 366 days"},
		{"2026-07-31", "2026-07-31", "!the end is not included"},
		{"2026-08-01", "2026-07-31", "!the earlier time first"},
		{"2026-07-31T00:00:00.5", "2026-08-01", "!whole seconds"},
		{"2026-07-31", "2026-07-31T23:59:59.999", "!whole seconds"},
		{"1970-01-01", "1970-01-02", "!from 1971 to 2105"},
		{"2026-07-31", "soon", `!cannot read "soon"`},
	} {
		t.Run(tt.from+" "+tt.to, func(t *testing.T) {
			got, err := Range(tt.from, tt.to, zoneNamed(t, berlin))
			check(t, describe(got), err, tt.want)
		})
	}
}
