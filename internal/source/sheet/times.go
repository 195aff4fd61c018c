package sheet

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/when"
)

func (r *Reader) readTime(c *Column, at *cursor, text string) (int64, error) {
	if none(text) {
		return 0, nil
	}
	stamp, err := c.times.Read(text, c.order.value)
	if errors.Is(err, when.ErrOrder) && c.order.value == "" {
		if err := r.settleOrder(c, at); err != nil {
			return 0, err
		}
		stamp, err = c.times.Read(text, c.order.value)
	}
	if err != nil {
		return 0, r.explainTime(text, err)
	}
	if err := c.order.agree(stamp.Shows, at, text); err != nil {
		return 0, err
	}
	if c.first == 0 || stamp.Nanos < c.first {
		c.first = stamp.Nanos
	}
	c.last, c.Places = max(c.last, stamp.Nanos), max(c.Places, stamp.Places)
	c.withSeconds = c.withSeconds || stamp.Nanos%int64(time.Minute) != 0
	return stamp.Nanos, nil
}

var (
	// zeroTime is how databases export a time that was never set.
	zeroTime  = regexp.MustCompile(`^(0|(1970-01-01|0000-00-00)([T ]00:00:00(\.0+)?(Z|\+00:00)?)?)$`)
	shortYear = regexp.MustCompile(`^\d+\D\d+\D\d\d(\D|$)`)
)

// explainTime returns nil for a text that means "none".
func (r *Reader) explainTime(text string, err error) error {
	abbreviation, foreign := errors.AsType[*when.AbbreviationError](err)
	switch {
	case zeroTime.MatchString(text):
		return nil
	case errors.Is(err, when.ErrOrder) && shortYear.MatchString(text):
		return fmt.Errorf("has a year of two digits, so any of its numbers may be the day; %s", r.setting("date_order", "dmy", "mdy", "ymd"))
	case errors.Is(err, when.ErrOrder):
		return fmt.Errorf("may have the day or the month first, and no date in the column tells; %s", r.setting("date_order", "dmy", "mdy"))
	case foreign && len(abbreviation.Others) > 0:
		return fmt.Errorf("cannot be read: %w; %s", abbreviation, r.setting("timezone", abbreviation.Others...))
	case foreign:
		return fmt.Errorf("cannot be read: %w; set the %s's timezone to a zone that has it, or get the file with offsets such as -07:00", abbreviation, r.Side)
	case isSerial(text):
		return errors.New("is a spreadsheet's count of days; give the xlsx file itself, or show the column as a date and time with seconds and save it again")
	case onlyClock.MatchString(text):
		return errors.New("has no date; list the date's column before it, as in [Date, Time]")
	case errors.Is(err, when.ErrNoTime):
		return errors.New("is not a time from 1971 to 2105 such as 2026-07-31 14:30:00, 31.07.2026 14:30 or 1785508200; correct it, or get the file with times like these")
	default:
		return fmt.Errorf("is no single moment: %w; or if the file's times are in another zone, %s", err, r.setting("timezone", "ZONE"))
	}
}

// isSerial reports whether text is a spreadsheet's count of days.
func isSerial(text string) bool {
	days, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return err == nil && days > firstSerial && days < lastSerial
}

var (
	midnight  = regexp.MustCompile(`[T ]0?0:00(:00(\.0+)?)?$`)
	onlyClock = regexp.MustCompile(`^\d\d?:\d\d`)
)

// joinedTime spells a date, a time and a zone as one cell would.
func (at *cursor) joinedTime(positions []int) (string, error) {
	var parts []string
	for i, position := range positions {
		as := timeOfDay
		if i == 0 {
			as = instant
		}
		var text string
		if position != absent {
			var err error
			if text, _, err = at.rows.value(position, as); err != nil {
				return text, err
			}
		}
		if text = strings.TrimSpace(text); !none(text) {
			parts = append(parts, text)
		} else if i == 0 {
			parts = append(parts, "")
		}
	}
	hasClock := len(parts) > 1 && parts[1][0]-'0' <= 9
	switch {
	case zeroTime.MatchString(parts[0]), parts[0] == "" && !hasClock:
		return "", nil
	case hasClock:
		// A program that has no type for a date writes one as its midnight.
		parts[0] = midnight.ReplaceAllString(parts[0], "")
	}
	return strings.Join(parts, " "), nil
}

// guessingSQL matches SQL that hands cells straight to a function which puts the day first wherever it can.
var guessingSQL = regexp.MustCompile(`^(toDateTime(64)?|parseDateTime(32|64)?BestEffort)(Or\w+)?\((concat\([^()]*\))?[^()]*\)$`)

// checkDayFirst refuses a date that such SQL would read with its day and month swapped.
func (r *Reader) checkDayFirst(c *Column, text string) error {
	stamp, err := c.times.Read(strings.TrimSpace(text), "")
	if stamp.Shows == when.MonthFirst || errors.Is(err, when.ErrOrder) && r.file.DateOrder == when.MonthFirst {
		return fmt.Errorf("has the month first, which the SQL of %s would take for the day; %s", c.guessedFor, config.ListAdvice(c.guessedFor))
	}
	return nil
}
