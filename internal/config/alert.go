package config

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"

	"whrecon/internal/report"
)

var alertField = field[Pair]{"alert", func(v value, p *Pair) error { return alertFields.read(v, &p.Alert) }}

var alertFields = fields[report.Thresholds]{
	scalar("min_events", parseMinEvents, func(t *report.Thresholds) *uint64 { return &t.MinEvents }),
	scalar("min_share", parseShare, func(t *report.Thresholds) *float64 { return &t.MinShare }),
	{"max_share", func(v value, t *report.Thresholds) error {
		share, err := parsed(v, parseShare)
		t.MaxShare = &share
		return err
	}},
	{"amounts", func(v value, t *report.Thresholds) (err error) {
		t.Amounts, err = readByCurrency(v, byCurrency[decimal.Decimal]{
			key: "minor", parse: parseMinor,
			example: "[{currency: EUR, minor: 50000}]", advice: "add the limit in minor units, as in 50000 for 500.00",
		})
		return err
	}},
}

func parseMinEvents(text string) (uint64, error) {
	events, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return 0, fmt.Errorf("%s is not a number of events; give a whole number in digits only, such as 5", shown(text))
	}
	return events, nil
}

var shareShape = regexp.MustCompile(`^(\d*\.?\d+(?:[eE]-\d\d?)?)[\s\x{a0}]*(%?)$`)

func parseShare(text string) (float64, error) {
	m := shareShape.FindStringSubmatch(text)
	if m == nil {
		return 0, fmt.Errorf("%s is not a share; write it like 0.005 or 0.5%%, with a point", shown(text))
	}
	share, one := decimal.RequireFromString(m[1]), decimal.NewFromInt(1)
	if m[2] == "%" {
		share = share.Shift(-2)
	} else if share.GreaterThanOrEqual(one) {
		return 0, fmt.Errorf("%s may be a percentage or a count; write a percentage with its sign, as in 5%%, or a fraction below 1, as in 0.05", shown(text))
	}
	if share.GreaterThan(one) {
		return 0, fmt.Errorf("%s%% is more than all events; give at most 100%%", m[1])
	}
	return share.InexactFloat64(), nil
}

func parseMinor(text string) (decimal.Decimal, error) {
	minor, err := decimal.NewFromString(text)
	if err != nil || strings.TrimLeft(text, "0123456789") != "" || !minor.IsPositive() {
		return decimal.Zero, fmt.Errorf("%s is not a limit in minor units; give a whole number above 0 in digits only, as in 50000 for 500.00", shown(text))
	}
	return minor, nil
}
