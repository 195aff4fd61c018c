package database

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/timeset"
	"whrecon/internal/when"
)

// A time is kept between these seconds, of 1906 and 2191, so that its nanoseconds fit 64 bits. No window reaches either.
const earliest, latest = -2e9, 7e9

const (
	quarterHour = 15 * 60
	dateLength  = len(time.DateOnly)
)

// clock reads a column's times. Conditions are in the column's own seconds, which for a time
// with no zone are those of the wall. A row is then in a span or not by the bare column, which an index serves.
type clock struct {
	// perSecond is the unit of a number that counts from 1970, and 0 for a type of time.
	perSecond int64
	// zone is nil unless the times have none of their own.
	zone *time.Location
	// scale is the decimal places of a second that it can have.
	scale int
	// offsets has the zone's for each quarter of an hour on the wall that was seen.
	offsets map[int64]int64
	// midnights has the first second of each date that was seen.
	midnights map[[dateLength]byte]int64
}

// newClock is for a type of time.
func newClock(t Type, zone *time.Location) *clock {
	return &clock{zone: zone, scale: t.Scale, offsets: map[int64]int64{}, midnights: map[[dateLength]byte]int64{}}
}

// instant gives a value's nanoseconds since 1970, and 0 for NULL or a zero date.
func (c *clock) instant(cell []byte) (int64, error) {
	second, nanoseconds, err := c.read(cell)
	switch {
	case err != nil || second == timeset.First:
		return 0, err
	case second <= earliest || second >= latest:
		return min(max(second, earliest), latest) * 1e9, nil
	default:
		return c.toUTC(second)*1e9 + nanoseconds, nil
	}
}

func (c *clock) toUTC(second int64) int64 {
	if c.zone == nil {
		return second
	}
	offset, known := c.offsets[second/quarterHour]
	if !known {
		offset = second - when.FirstInstant(time.Unix(second, 0).UTC(), c.zone).Unix()
		c.offsets[second/quarterHour] = offset
	}
	return second - offset
}

// read gives a value in the column's own seconds.
func (c *clock) read(cell []byte) (second, nanoseconds int64, err error) {
	switch {
	case cell == nil:
		return timeset.First, 0, nil
	case c.perSecond > 0:
		return c.readNumber(string(cell))
	case bytes.HasPrefix(cell, []byte("0000-")), bytes.HasSuffix(cell, []byte(" BC")), string(cell) == "-infinity":
		return timeset.First, 0, nil
	case string(cell) == "infinity", bytes.IndexByte(cell, '-') > len("2006"):
		return latest, 0, nil
	}
	// The session's zone is UTC, so an offset is always +00.
	return c.readText(bytes.TrimSuffix(cell, []byte("+00")))
}

// readText parses each date once, since time.Parse would take a quarter of a copy's time. A server's time of day is always valid.
func (c *clock) readText(text []byte) (second, nanoseconds int64, err error) {
	if len(text) < len(time.DateTime) {
		return 0, 0, fmt.Errorf("%s is not a time", text)
	}
	date := [dateLength]byte(text)
	midnight, known := c.midnights[date]
	if !known {
		t, err := time.Parse(time.DateOnly, string(text[:dateLength]))
		if err != nil {
			return 0, 0, fmt.Errorf("%s is not a date that exists", text)
		}
		midnight = t.Unix()
		c.midnights[date] = midnight
	}
	for at := dateLength + 1; at < len(time.DateTime); at += len("00:") {
		second = second*60 + int64(text[at]-'0')*10 + int64(text[at+1]-'0')
	}
	for at, unit := len(time.DateTime)+1, int64(1e8); at < len(text); at, unit = at+1, unit/10 {
		nanoseconds += int64(text[at]-'0') * unit
	}
	return midnight + second, nanoseconds, nil
}

func (c *clock) readNumber(text string) (second, nanoseconds int64, err error) {
	if count, err := strconv.ParseInt(text, 10, 64); err == nil && count >= 0 {
		return count / c.perSecond, count % c.perSecond * (1e9 / c.perSecond), nil
	}
	count, err := decimal.NewFromString(text)
	if err != nil {
		return 0, 0, fmt.Errorf("%s is not a number", text)
	}
	seconds := count.Shift(-int32(math.Round(math.Log10(float64(c.perSecond)))))
	switch {
	case seconds.IsNegative():
		return timeset.First, 0, nil
	case seconds.GreaterThanOrEqual(decimal.NewFromInt(latest)):
		return latest, 0, nil
	default:
		return seconds.IntPart(), seconds.Sub(seconds.Floor()).Shift(9).IntPart(), nil
	}
}

// own turns instants into the column's seconds. Just after clocks have changed, that takes in an hour more.
func (c *clock) own(times timeset.Set) timeset.Set {
	convert := func(second int64, choose func(a, b int64) int64) int64 {
		if second == timeset.First || second == timeset.Last {
			return second
		}
		second = min(max(second, earliest), latest)
		if c.zone == nil {
			return second
		}
		_, now := time.Unix(second, 0).In(c.zone).Zone()
		_, before := time.Unix(second-2*3600, 0).In(c.zone).Zone()
		return second + choose(int64(now), int64(before))
	}
	spans := make([]timeset.Span, len(times))
	for i, span := range times {
		spans[i] = timeset.Span{From: convert(span.From, func(a, b int64) int64 { return min(a, b) }), To: convert(span.To, func(a, b int64) int64 { return max(a, b) })}
	}
	return timeset.Of(spans...)
}

// within tests a time column against some of its own seconds.
func (c *Column) within(own timeset.Set) string {
	var conditions []string
	for _, span := range own {
		from, to := c.sql+" >= "+c.clock.literal(span.From), c.sql+" < "+c.clock.literal(span.To)
		switch {
		case span.From == timeset.First && span.To == timeset.Last:
			return always
		case span.From == timeset.First:
			conditions = append(conditions, c.sql+" IS NULL", to)
		case span.To == timeset.Last:
			conditions = append(conditions, from)
		default:
			conditions = append(conditions, from+" AND "+to)
		}
	}
	return anyOf(conditions...)
}

func (c *clock) literal(second int64) string {
	if c.perSecond > 0 {
		return strconv.FormatInt(second*c.perSecond, 10)
	}
	return "'" + time.Unix(second, 0).UTC().Format(time.DateTime) + "'"
}

const always, never = "TRUE", "FALSE"

func anyOf(conditions ...string) string { return join(conditions, " OR ", never, always) }
func allOf(conditions ...string) string { return join(conditions, " AND ", always, never) }

// join leaves out the conditions that change nothing, and is the one that decides all if there is one.
func join(conditions []string, operator, neutral, decisive string) string {
	var kept []string
	for _, condition := range conditions {
		if condition == decisive {
			return decisive
		}
		if condition != neutral {
			kept = append(kept, condition)
		}
	}
	if len(kept) == 0 {
		return neutral
	}
	return "(" + strings.Join(kept, operator) + ")"
}
