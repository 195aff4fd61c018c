package when

import (
	"strconv"
	"strings"
	"time"
	"unicode"

	"whrecon/internal/recon"
)

// Month reads this, last, or a month with its year, and returns that calendar month of zone.
func Month(text string, now time.Time, zone *time.Location) (recon.Window, error) {
	first, err := firstOfMonth(text, now.In(zone))
	if err != nil {
		return recon.Window{}, err
	}
	if err := checkYear(text, first); err != nil {
		return recon.Window{}, err
	}
	return recon.Window{Start: startOfDay(first, zone), End: startOfDay(first.AddDate(0, 1, 0), zone)}, nil
}

func firstOfMonth(text string, now time.Time) (time.Time, error) {
	first := func(year int, month time.Month) time.Time { return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC) }
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("-./,", r) })
	switch strings.Join(words, " ") {
	case "this", "this month":
		return first(now.Year(), now.Month()), nil
	case "last", "last month":
		return first(now.Year(), now.Month()-1), nil
	}
	if len(words) == 1 && len(words[0]) == len("202607") {
		words = []string{words[0][:4], words[0][4:]}
	}
	// Only the year has four digits, so either order is safe.
	for i := 0; len(words) == 2 && i < 2; i++ {
		year, err := strconv.ParseUint(words[i], 10, 16)
		if month := monthOf(words[1-i]); err == nil && len(words[i]) == 4 && month != 0 {
			return first(int(year), month), nil
		}
	}
	return time.Time{}, unreadable(text, `2026-07, "Jul 2026", last or this`)
}

// monthOf reads a month's number or English name, and returns 0 for anything else.
func monthOf(word string) time.Month {
	number, err := strconv.ParseUint(word, 10, 8)
	switch {
	case err != nil && len(word) >= len("jun"):
		return time.Month(monthNamed(strings.ToUpper(word)))
	case err != nil || number > 12 || len(word) > 2:
		return 0
	}
	return time.Month(number)
}
