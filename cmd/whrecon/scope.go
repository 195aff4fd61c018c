package main

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"whrecon/internal/config"
	"whrecon/internal/ladder"
	"whrecon/internal/recon"
	"whrecon/internal/when"
)

// scope holds the flags that say what to compare.
type scope struct {
	pair             string
	month, day, hour string
	from, to, now    string
	only             []string
}

// register adds the flags of the window, which every command that has one shares.
func (s *scope) register(flags *pflag.FlagSet) {
	flags.StringVar(&s.month, "month", "", "the window is the month `M`: 2025-11, last or this")
	flags.StringVar(&s.day, "day", "", "the window is the day `D`: 2025-11-18, yesterday or today")
	flags.StringVar(&s.hour, "hour", "", "the window is the hour `H`: 2025-11-18T14")
	flags.StringVar(&s.from, "from", "", "the window starts at the time `T`: 2025-11-18T14:30, or RFC 3339")
	flags.StringVar(&s.to, "to", "", "the window ends just before the time `T`")
	registerNow(flags, &s.now)
}

func (s *scope) hasWindow() bool { return s.month+s.day+s.hour+s.from+s.to != "" }

// check finds the mistakes that need no config.
func (s *scope) check() error {
	windows := slices.DeleteFunc([]string{s.month, s.day, s.hour, s.from + s.to}, func(flag string) bool { return flag == "" })
	switch {
	case len(windows) == 0:
		return recon.Usagef("say which window: --day yesterday, --hour 2025-11-18T14, --month 2025-11, or --from and --to")
	case len(windows) > 1:
		return recon.Usagef("give only one window: --month, --day, --hour, or --from and --to")
	case (s.from == "") != (s.to == ""):
		return recon.Usagef("--from and --to go together; give both")
	}
	return nil
}

// shortcutVariable sets ladder.Request.ShortcutRows, for tests of the built command.
const shortcutVariable = "WHRECON_SHORTCUT_ROWS"

func (s *scope) request(cfg *config.Config, now time.Time) (request ladder.Request, err error) {
	request.Pair, err = cfg.Pair(s.pair)
	if err != nil {
		return request, err
	}
	request.Now, err = currentTime(s.now, now, request.Pair.Zone)
	if err != nil {
		return request, err
	}
	request.Window, err = s.window(request.Now, request.Pair.Zone)
	if err != nil {
		return request, err
	}
	text := os.Getenv(shortcutVariable)
	if text != "" {
		request.ShortcutRows, err = strconv.ParseUint(text, 10, 64)
		if err != nil {
			return request, recon.Usagef("%s: %q is not a number of rows", shortcutVariable, text)
		}
	}
	request.Only, err = parseFilters(s.only, request.Pair.Roles())
	return request, err
}

// currentTime is the time in --now, or else the clock's.
func currentTime(flag string, clock time.Time, zone *time.Location) (time.Time, error) {
	if flag == "" {
		return clock.UTC().Truncate(time.Second), nil
	}
	now, err := when.Time(flag, zone)
	if err != nil {
		return now, fmt.Errorf("--now: %w", err)
	}
	return now, nil
}

func (s *scope) window(now time.Time, zone *time.Location) (window recon.Window, err error) {
	var flag string
	switch {
	case s.month != "":
		flag = "--month"
		window, err = when.Month(s.month, now, zone)
	case s.day != "":
		flag = "--day"
		window, err = when.Day(s.day, now, zone)
	case s.hour != "":
		flag = "--hour"
		window, err = when.Hour(s.hour, zone)
	default:
		flag = "--from and --to"
		window, err = when.Range(s.from, s.to, zone)
	}
	if err != nil {
		return window, fmt.Errorf("%s: %w", flag, err)
	}
	return window, nil
}

// parseFilters gathers the values of each dimension. An empty value selects the rows that have none.
func parseFilters(flags []string, roles recon.RoleList) ([]recon.Filter, error) {
	values := map[recon.Role][]string{}
	for _, flag := range flags {
		name, value, found := strings.Cut(flag, "=")
		dimension := recon.Role(name)
		if !found || !roles.Dimensions().Has(dimension) {
			return nil, recon.Usagef("--only %q: give DIM=VALUE, where DIM is one of %s", flag, roles.Dimensions())
		}
		if !slices.Contains(values[dimension], value) {
			values[dimension] = append(values[dimension], value)
		}
	}
	filters := []recon.Filter{}
	for _, dimension := range roles.Dimensions() {
		if values[dimension] != nil {
			filters = append(filters, recon.Filter{Dimension: dimension, Values: values[dimension]})
		}
	}
	return filters, nil
}

func names[Word ~string](words []Word) []string {
	plain := make([]string, len(words))
	for i, word := range words {
		plain[i] = string(word)
	}
	return plain
}
