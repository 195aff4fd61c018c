package when

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Order is how a numeric date such as 03/04/2026 is meant. The zero value is "not known".
type Order string

// The orders. YearFirst matters only where the year has two digits.
const (
	DayFirst   Order = "dmy"
	MonthFirst Order = "mdy"
	YearFirst  Order = "ymd"
)

var (
	// ErrOrder means that a date cannot be read until its Order is known.
	ErrOrder = errors.New("the order of day, month and year is not known")
	// ErrNoTime means that a text is in no known spelling of a time.
	ErrNoTime = errors.New("not a time")
)

// Stamp is a time in a file, with what its spelling tells.
type Stamp struct {
	// Nanos counts from 1970.
	Nanos int64
	// Places is how many decimals of a second were written.
	Places int
	// Shows is the Order that the text proves, if any.
	Shows Order
}

// Column reads a file's times. It takes what Time takes, and epoch numbers,
// and is quick for the spellings in which large files come.
type Column struct {
	zone *time.Location
	// steady has the offset of each day near which the zone's clocks do not change.
	steady map[int64]time.Duration
	// named has the zones that times have ended in, such as Europe/Berlin.
	named map[string]*time.Location
}

// NewColumn returns a reader for times that are in zone unless they name an offset.
func NewColumn(zone *time.Location) *Column {
	return &Column{zone, map[int64]time.Duration{}, map[string]*time.Location{}}
}

// Read reads one time. A date that proves its own order is read by that.
func (c *Column) Read(text string, order Order) (Stamp, error) {
	s := scanner{rest: text}
	first, width := s.digits()
	if width >= 10 {
		return c.readNumber(text, width)
	}
	mark := s.oneOf("-/.")
	second, secondWidth := s.digits()
	same := s.oneOf("-/.") == mark
	third, thirdWidth := s.digits()
	if mark == 0 || !same || width == 0 || secondWidth == 0 || secondWidth > 2 || thirdWidth == 0 {
		return c.readSpelled(text, text)
	}
	d, shows, err := arrange([3]int{first, second, third}, width, thirdWidth, mark, order)
	if err != nil {
		return Stamp{}, err
	}
	if mark == '.' {
		s.oneOf(".")
	}
	stamp, ok := c.readPlain(d, s)
	if !ok {
		stamp, err = c.readSpelled(text, fmt.Sprintf("%04d-%02d-%02d%s", d.year, d.month, d.day, s.rest))
	}
	stamp.Shows = shows
	return stamp, err
}

type date struct{ year, month, day int }

// arrange tells which of a date's three numbers is which.
func arrange(n [3]int, firstWidth, lastWidth int, mark byte, order Order) (d date, shows Order, err error) {
	switch {
	case firstWidth == 4 && lastWidth <= 2:
		return date{n[0], n[1], n[2]}, "", nil
	case firstWidth > 2 || lastWidth != 2 && lastWidth != 4:
		return d, "", ErrNoTime
	case lastWidth == 2 && order == YearFirst:
		return date{2000 + n[0], n[1], n[2]}, "", nil
	case lastWidth == 2:
		n[2] += 2000
	case n[0] > 12 && n[1] > 12:
		return d, "", ErrNoTime
	case n[0] > 12:
		order, shows = DayFirst, DayFirst
	case n[1] > 12 && mark != '.':
		order, shows = MonthFirst, MonthFirst
	case n[0] == n[1], mark == '.' && order == "":
		// Those who write dates with dots put the day first.
		order = DayFirst
	}
	switch order {
	case DayFirst:
		return date{n[2], n[1], n[0]}, shows, nil
	case MonthFirst:
		return date{n[2], n[0], n[1]}, shows, nil
	default:
		return d, "", ErrOrder
	}
}

// readPlain is the quick way, for hh:mm:ss and what may follow in RFC 3339.
// It leaves all else, mistakes included, to readSpelled.
func (c *Column) readPlain(d date, s scanner) (stamp Stamp, ok bool) {
	if s.oneOf("T ") == 0 || d.year < firstYear || d.year > lastYear || d.month < 1 || d.month > 12 || d.day < 1 {
		return stamp, false
	}
	hour, minute, second := s.pair(0), s.pair(':'), s.pair(':')
	nanos := 0
	if s.oneOf(".") != 0 {
		nanos, stamp.Places = s.digits()
		if stamp.Places == 0 || stamp.Places > 9 {
			return stamp, false
		}
		nanos *= tenTo[9-stamp.Places]
	}
	wall := time.Date(d.year, time.Month(d.month), d.day, hour, minute, second, nanos, time.UTC)
	if hour > 23 || minute > 59 || second > 59 || d.day > 28 && wall.Day() != d.day {
		return stamp, false
	}
	var offset time.Duration
	switch s.rest {
	case "":
		offset, ok = c.steadyOffset(wall)
	case "Z":
		ok = true
	default:
		offset, ok = s.offset()
	}
	stamp.Nanos = wall.UnixNano() - int64(offset)
	return stamp, ok
}

func (c *Column) steadyOffset(wall time.Time) (time.Duration, bool) {
	const day = 24 * 60 * 60
	number := wall.Unix() / day
	offset, known := c.steady[number]
	if known {
		return offset, true
	}
	from := time.Unix((number-1)*day, 0).In(c.zone)
	if _, change := from.ZoneBounds(); !change.IsZero() && change.Unix() <= (number+2)*day {
		return 0, false
	}
	c.steady[number] = offsetAt(from, c.zone)
	return c.steady[number], true
}

var (
	weekday  = regexp.MustCompile(`(?i)^(Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? `)
	fraction = regexp.MustCompile(`:\d\d[.,](\d+)`)
	zonePath = regexp.MustCompile(` [A-Z][A-Za-z]+(/[A-Z][\w+-]+){1,2}$`)
)

// readSpelled reads tidy, which stands for text, as Time would.
func (c *Column) readSpelled(text, tidy string) (stamp Stamp, err error) {
	zone := c.zone
	if name := zonePath.FindString(tidy); name != "" {
		if c.named[name] == nil {
			if c.named[name], err = time.LoadLocation(name[1:]); err != nil {
				return stamp, ErrNoTime
			}
		}
		zone, tidy = c.named[name], strings.TrimSuffix(tidy, name)
	}
	typed, err := parse(weekday.ReplaceAllString(tidy, ""), "")
	if err != nil {
		return stamp, ErrNoTime
	}
	typed.text = text
	t, err := typed.instant(zone)
	if err != nil {
		return stamp, err
	}
	if m := fraction.FindStringSubmatch(tidy); m != nil {
		stamp.Places = len(m[1])
	}
	stamp.Nanos = t.UnixNano()
	return stamp, nil
}

// readNumber tells an epoch's unit by its length, which is sure from 2001 on.
func (c *Column) readNumber(text string, width int) (Stamp, error) {
	if len(text) == width && (width == len("200601021504") || width == len("20060102150405")) {
		return c.readSpelled(text, text[:8]+"T"+text[8:])
	}
	digits := text[:width]
	if rest := text[width:]; len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') {
		digits += rest[1:]
	} else if rest != "" {
		return Stamp{}, ErrNoTime
	}
	places := len(digits) - 10
	n, err := strconv.ParseUint(digits, 10, 64)
	if err != nil || width%3 != 1 || places > 9 || text[0] == '0' ||
		time.Unix(int64(n/uint64(tenTo[places])), 0).UTC().Year() > lastYear {
		return Stamp{}, ErrNoTime
	}
	return Stamp{Nanos: int64(n) * int64(tenTo[9-places]), Places: places}, nil
}

var tenTo = [...]int{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9}
