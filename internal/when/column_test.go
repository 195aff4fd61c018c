package when

import (
	"errors"
	"slices"
	"testing"
	"time"
)

func TestColumnReads(t *testing.T) {
	column := NewColumn(zoneNamed(t, berlin))
	for _, c := range []struct {
		text  string
		order Order
		want  string
		Stamp
	}{
		{"2026-07-31 14:30:05", "", "2026-07-31T12:30:05Z", Stamp{}},
		{"2026-07-31T14:30:05.120-03:30", "", "2026-07-31T18:00:05.12Z", Stamp{Places: 3}},
		{"2026-10-25 03:00:00", "", "2026-10-25T02:00:00Z", Stamp{}},
		{"2026-07-31 14:30:05,5 UTC", "", "2026-07-31T14:30:05.5Z", Stamp{Places: 1}},
		{"03.04.2026", "", "2026-04-02T22:00:00Z", Stamp{}},
		{"03.04.2026", MonthFirst, "2026-03-03T23:00:00Z", Stamp{}},
		{"7/31/2026 2:30 PM", DayFirst, "2026-07-31T12:30:00Z", Stamp{Shows: MonthFirst}},
		{"31-07-2026 14:30:00", "", "2026-07-31T12:30:00Z", Stamp{Shows: DayFirst}},
		{"26/07/31 14:30", YearFirst, "2026-07-31T12:30:00Z", Stamp{}},
		{"Fri, 31 Jul 2026 14:30:00 GMT", "", "2026-07-31T14:30:00Z", Stamp{}},
		{"Jul 31, 2026 2:30:00 PM CEST", "", "2026-07-31T12:30:00Z", Stamp{}},
		{"2026-10-25 02:30:00 CEST", "", "2026-10-25T00:30:00Z", Stamp{}},
		{"2026-10-25 02:30:00 CET", "", "2026-10-25T01:30:00Z", Stamp{}},
		{"2026-07-31 14:30:00 -0700 PDT", "", "2026-07-31T21:30:00Z", Stamp{}},
		{"2026-07-31 14:30:00 Asia/Tokyo", "", "2026-07-31T05:30:00Z", Stamp{}},
		{"2026.07.31. 14:30:05", "", "2026-07-31T12:30:05Z", Stamp{}},
		{"2026. 7. 31. 14:30", "", "2026-07-31T12:30:00Z", Stamp{}},
		{"31. 7. 2026 14:30", "", "2026-07-31T12:30:00Z", Stamp{}},
		{"20260731143000", "", "2026-07-31T12:30:00Z", Stamp{}},
		{"1785508200", "", "2026-07-31T14:30:00Z", Stamp{}},
		{"1785508200.25", "", "2026-07-31T14:30:00.25Z", Stamp{Places: 2}},
		{"1785508200250", "", "2026-07-31T14:30:00.25Z", Stamp{Places: 3}},
		{"1785508200000000001", "", "2026-07-31T14:30:00.000000001Z", Stamp{Places: 9}},
	} {
		want, _ := time.Parse(time.RFC3339, c.want)
		c.Nanos = want.UnixNano()
		if got, err := column.Read(c.text, c.order); err != nil || got != c.Stamp {
			t.Errorf("%q gave %+v and %v, want %+v", c.text, got, err, c.Stamp)
		}
	}
	for text, want := range map[string]error{
		"03/04/2026": ErrOrder, "31.07.26": ErrOrder, "07.31.2026": ErrNoTime, "46234.5": ErrNoTime,
		"17855082002": ErrNoTime, "9785508200": ErrNoTime, "2026-07-31 24:00:00": ErrNoTime, "2026-07-31 14:30:00 Mars/Olympus": ErrNoTime,
	} {
		if _, err := column.Read(text, ""); !errors.Is(err, want) {
			t.Errorf("%q gave %v, want %v", text, err, want)
		}
	}
}

func TestAnAbbreviationOfAnotherZoneIsRefused(t *testing.T) {
	column := NewColumn(zoneNamed(t, berlin))
	for text, others := range map[string][]string{
		"2026-07-31 14:30 MSK": {"Europe/Moscow"},
		"2026-07-31 14:30 IST": {"Europe/Dublin", "Asia/Kolkata"},
		"2026-07-31 14:30 CET": {},
	} {
		_, err := column.Read(text, "")
		if got, ok := errors.AsType[*AbbreviationError](err); !ok || !slices.Equal(got.Others, others) {
			t.Errorf("%q gave %#v, want a refusal that offers %q", text, got, others)
		}
	}
}

// The quick way must agree with Time, in a zone whose clocks change by half an hour.
func FuzzColumn(f *testing.F) {
	for _, seed := range []string{
		"2026-07-31 14:30:05", "2026-10-04 02:15:00", "2026-04-05 01:45:00", "2026-04-04T23:59:59.999", "2026-02-29 00:00:00Z",
		"31.07.2026 14:30:05+13:59", "12/31/2105 23:59:59", "1785508200", "2026-1-1T00:00:60",
	} {
		f.Add(seed)
	}
	zone, err := time.LoadLocation("Australia/Lord_Howe")
	if err != nil {
		f.Fatal(err)
	}
	column := NewColumn(zone)
	f.Fuzz(func(t *testing.T, text string) {
		stamp, err := column.Read(text, "")
		want, wantErr := Time(text, zone)
		switch {
		case err == nil && wantErr == nil && stamp.Nanos != want.UnixNano():
			t.Errorf("%q gave %s, want %s", text, time.Unix(0, stamp.Nanos).UTC(), want)
		case (err == nil) != (wantErr == nil) && yearFirst.MatchString(text):
			t.Errorf("%q gave %v, but Time gives %v", text, err, wantErr)
		}
	})
}
