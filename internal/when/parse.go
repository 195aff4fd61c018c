package when

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"whrecon/internal/recon"
)

// ClickHouse's DateTime covers 1970 to early 2106; a margin needs room at both ends.
const firstYear, lastYear = 1971, 2105

// reading is what a text says, before any zone's rules are applied.
type reading struct {
	text     string
	wall     time.Time // the calendar and clock as typed, held in UTC
	hasClock bool
	offset   *time.Duration // nil when none was typed
	// abbreviation is a zone's, such as PDT, in place of an offset.
	abbreviation string
}

// The patterns see upper-case text with single spaces. A date's last group is
// whatever follows it.
var (
	yearFirst  = regexp.MustCompile(`^(\d{4})(?:[-/]|\. ?)(\d\d?)(?:[-/]|\. ?)(\d\d?)\.?($|[T ,_].*)`)
	compact    = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)($|[T ,_].*)`)
	dotted     = regexp.MustCompile(`^(\d\d?)\. ?(\d\d?)\. ?(\d{4})\.?($|[T ,_].*)`)
	eitherWay  = regexp.MustCompile(`^(\d\d?)[-/](\d\d?)[-/](\d{4})($|[T ,_].*)`)
	dayMonth   = regexp.MustCompile(`^(\d\d?)[- ]([A-Z]{3,9}),?[- ](\d{4})($|[T ,_].*)`)
	monthDay   = regexp.MustCompile(`^([A-Z]{3,9}) (\d\d?),? (\d{4})($|[T ,_].*)`)
	shortYear  = regexp.MustCompile(`^\d\d?[-/.]\d\d?[-/.]\d\d($|[T ,_])`)
	clockShape = regexp.MustCompile(`^(?:[T _]|, )(?:(\d\d?)(?::(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?)?|(\d\d)(\d\d)(\d\d)?) ?([AP]M)? ?([A-Z+-].*)?$`)
	zoneShape  = regexp.MustCompile(`^(?:UTC|GMT)?([+-])(\d\d?)(?::?([0-5]\d))?(?: [A-Z]{3,5}| \(.*\))?$`)
	zoneName   = regexp.MustCompile(`^[A-Z]{2,5}$`)
)

// parse reads a date with an optional clock and offset. Its errors offer the examples.
func parse(text, examples string) (reading, error) {
	tidy := strings.ToUpper(strings.Join(strings.Fields(text), " "))
	date, rest, err := parseDate(text, tidy, examples)
	if err != nil {
		return reading{}, err
	}
	typed := reading{text: text, wall: date, hasClock: rest != ""}
	if typed.hasClock {
		if err := typed.addClock(rest, examples); err != nil {
			return reading{}, err
		}
	}
	return typed, checkYear(text, date)
}

func parseDate(text, tidy, examples string) (date time.Time, rest string, err error) {
	var year, month, day int
	if m := yearFirst.FindStringSubmatch(tidy); m != nil {
		year, month, day, rest = number(m[1]), number(m[2]), number(m[3]), m[4]
	} else if m := compact.FindStringSubmatch(tidy); m != nil {
		year, month, day, rest = number(m[1]), number(m[2]), number(m[3]), m[4]
	} else if m := dotted.FindStringSubmatch(tidy); m != nil {
		// Those who write dates with dots put the day first.
		year, month, day, rest = number(m[3]), number(m[2]), number(m[1]), m[4]
	} else if m := dayMonth.FindStringSubmatch(tidy); m != nil {
		year, month, day, rest = number(m[3]), monthNamed(m[2]), number(m[1]), m[4]
	} else if m := monthDay.FindStringSubmatch(tidy); m != nil {
		year, month, day, rest = number(m[3]), monthNamed(m[1]), number(m[2]), m[4]
	} else if m := eitherWay.FindStringSubmatch(tidy); m != nil {
		a, b := number(m[1]), number(m[2])
		year, month, day, rest = number(m[3]), min(a, b), max(a, b), m[4]
		if month >= 1 && day <= 12 && month != day {
			return date, "", recon.Usagef("%q is ambiguous: it can be %d %s or %d %s; write %d-%02d-%02d or %d-%02d-%02d",
				text, a, time.Month(b), b, time.Month(a), year, b, a, year, a, b)
		}
	} else if shortYear.MatchString(tidy) {
		return date, "", recon.Usagef("%q is ambiguous, because its year has two digits; write it like %s", text, examples)
	} else {
		return date, "", unreadable(text, examples)
	}
	// time.Date would carry 30 February over into March.
	date = time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if int(date.Month()) != month || date.Day() != day {
		return date, "", recon.Usagef("%q is not in the calendar; check the month and the day, and write it like %s", text, examples)
	}
	return date, rest, nil
}

func (r *reading) addClock(rest, examples string) error {
	m := clockShape.FindStringSubmatch(rest)
	// In "14-00" the dash is more likely a colon's stand-in than an offset's sign.
	if m == nil || m[1] != "" && m[2] == "" && strings.HasPrefix(m[9], "-") && !strings.Contains(m[9], ":") {
		return unreadable(r.text, examples)
	}
	hour, minute, second := number(cmp.Or(m[1], m[5])), number(cmp.Or(m[2], m[6])), number(cmp.Or(m[3], m[7]))
	nanos, half, zone := number((m[4] + "000000000")[:9]), m[8], m[9]
	if hour > 23 || minute > 59 || second > 59 || half != "" && (hour < 1 || hour > 12) {
		return recon.Usagef("%q is not on the clock, which runs from 00:00:00 to 23:59:59; a day ends at 00:00 of the next", r.text)
	}
	switch half {
	case "AM":
		hour %= 12
	case "PM":
		hour = hour%12 + 12
	}
	r.wall = time.Date(r.wall.Year(), r.wall.Month(), r.wall.Day(), hour, minute, second, nanos, time.UTC)
	if zone == "" {
		return nil
	}
	offset, ok := parseOffset(zone)
	if !ok && zoneName.MatchString(zone) {
		r.abbreviation = zone
		return nil
	}
	if !ok {
		return recon.Usagef("%q does not end in an offset; use Z or one like +03:00, or leave it out for the pair's time zone", r.text)
	}
	r.offset = &offset
	return nil
}

func parseOffset(zone string) (time.Duration, bool) {
	if zone == "Z" || zone == "UTC" || zone == "GMT" {
		return 0, true
	}
	m := zoneShape.FindStringSubmatch(zone)
	if m == nil {
		return 0, false
	}
	offset := time.Duration(number(m[2]))*time.Hour + time.Duration(number(m[3]))*time.Minute
	if m[1] == "-" {
		offset = -offset
	}
	return offset, offset.Abs() <= 14*time.Hour
}

func checkYear(text string, date time.Time) error {
	if year := date.Year(); year < firstYear || year > lastYear {
		return recon.Usagef("%q is in the year %d; give a year from %d to %d", text, year, firstYear, lastYear)
	}
	return nil
}

func unreadable(text, examples string) error {
	return recon.Usagef("cannot read %q; write it like %s", text, examples)
}

// monthNamed returns 0 for a word that starts no month's English name.
func monthNamed(word string) int {
	for month := time.January; month <= time.December; month++ {
		if strings.HasPrefix(strings.ToUpper(month.String()), word) {
			return int(month)
		}
	}
	return 0
}

// number reads digits that a pattern has matched; a group left out is 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
