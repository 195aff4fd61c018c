package config

import (
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
)

// Redeliver says how a pair's lost events are sent again.
type Redeliver struct {
	URL     Template
	Method  string
	Headers Headers
	Body    Template
	// Rate is in requests a second.
	Rate        float64
	Timeout     time.Duration
	MaxFailures int

	AllVersions bool
	// Statuses has the receiver's word for each of the sender's, in lower case.
	Statuses map[string]string
	Fields   []Field

	RetryHorizon time.Duration
	LookEvery    time.Duration
	// Settle is nil when the export's watermark decides.
	Settle    *time.Duration
	MaxEvents uint64
	// MaxAmounts is in major units, by currency.
	MaxAmounts map[string]decimal.Decimal

	// File is nil when the pair has no layout for an import file.
	File *ImportFile
}

// Field is a further placeholder, computed on the sender's table.
type Field struct {
	Name string
	SQL  recon.SQL
}

var defaultRedeliver = Redeliver{
	Rate: 10, Timeout: 30 * time.Second, MaxFailures: 10, RetryHorizon: 72 * time.Hour, LookEvery: time.Minute, MaxEvents: 1000,
}

// Redelivery returns the pair's redeliver block, or the defaults if it has none.
func (p Pair) Redelivery() Redeliver {
	if p.Redeliver == nil {
		return defaultRedeliver
	}
	return *p.Redeliver
}

var redeliverFields = fields[Redeliver]{
	{"url", func(v value, r *Redeliver) (err error) { r.URL, err = readTemplate(v); return err }},
	scalar("method", parseMethod, func(r *Redeliver) *string { return &r.Method }),
	{"headers", func(v value, r *Redeliver) (err error) { r.Headers, err = readHeaders(v); return err }},
	{"body", func(v value, r *Redeliver) (err error) { r.Body, err = readBody(v); return err }},
	scalar("rate", parseRate, func(r *Redeliver) *float64 { return &r.Rate }),
	scalar("timeout", durationUpTo(10*time.Minute), func(r *Redeliver) *time.Duration { return &r.Timeout }),
	scalar("max_failures", countUpTo(100), func(r *Redeliver) *int { return &r.MaxFailures }),
	scalar("versions", parseVersions, func(r *Redeliver) *bool { return &r.AllVersions }),
	{"statuses", func(v value, r *Redeliver) (err error) { r.Statuses, err = readStatusWords(v); return err }},
	{"fields", func(v value, r *Redeliver) (err error) { r.Fields, err = readFields(v); return err }},
	scalar("retry_horizon", ParseDurationOrZero, func(r *Redeliver) *time.Duration { return &r.RetryHorizon }),
	scalar("look_every", durationUpTo(15*time.Minute), func(r *Redeliver) *time.Duration { return &r.LookEvery }),
	{"settle", func(v value, r *Redeliver) error {
		settle, err := parsed(v, ParseDurationOrZero)
		r.Settle = &settle
		return err
	}},
	scalar("max_events", parseMinEvents, func(r *Redeliver) *uint64 { return &r.MaxEvents }),
	{"max_amounts", func(v value, r *Redeliver) (err error) {
		r.MaxAmounts, err = readByCurrency(v, byCurrency[decimal.Decimal]{
			key: "major", parse: ParseMajor, example: "[{currency: EUR, major: 500.00}]", advice: "add the cap in major units, as in 500.00",
		})
		return err
	}},
	{"file", readImportFile},
}

func readRedeliver(v value, pair *Pair) error {
	// A stage's block starts from its funnel's limits.
	r := pair.Redelivery()
	r.Method = ""
	if err := redeliverFields.read(v, &r); err != nil {
		return err
	}
	switch {
	case !r.URL.IsSet() && (r.Body.IsSet() || r.Method != "" || r.Headers != nil):
		return v.missing("url", "add where the requests go, with placeholders such as {event_id}")
	case r.Method == http.MethodGet && r.Body.IsSet():
		return r.Body.Errorf("many servers drop the body of a GET; set method: POST, or put the placeholders in the url")
	case r.Method == "" && r.Body.IsSet():
		r.Method = http.MethodPost
	case r.Method == "":
		r.Method = http.MethodGet
	}
	pair.Redeliver = &r
	return nil
}

func parseMethod(text string) (string, error) {
	methods := []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch}
	if method := strings.ToUpper(text); slices.Contains(methods, method) {
		return method, nil
	}
	return "", fmt.Errorf("%s is not a method for a postback; %s", shown(text), choices(text, "methods", methods))
}

var lineBreak = regexp.MustCompile(`[ \t]*[\r\n]\s*`)

// readBody joins the lines of a block, since a Template is one line.
func readBody(v value) (Template, error) {
	if v.isList() || v.isMapping() && !namesSource(v) {
		return Template{}, v.errorf(`takes text; put a JSON body in single quotes, as in body: '{"id": "{event_id}"}', or in a | block`)
	}
	joined := *v.node
	joined.Value = lineBreak.ReplaceAllString(joined.Value, " ")
	if text := strings.TrimSpace(joined.Value); !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		// In a form the space would become part of a name or a value.
		joined.Value = strings.NewReplacer(" &", "&", "& ", "&").Replace(text)
	}
	return readTemplate(v.at(v.path, &joined))
}

func namesSource(v value) bool {
	entries, err := v.entries()
	return err == nil && len(entries) == 1 && (entries[0].key == "env" || entries[0].key == "file")
}

var plainDecimal = regexp.MustCompile(`^\d{1,30}(\.\d{1,18})?$`)

func parseRate(text string) (float64, error) {
	number := strings.TrimSpace(strings.TrimSuffix(text, "/s"))
	rate, err := strconv.ParseFloat(number, 64)
	if err != nil || !plainDecimal.MatchString(number) || rate < 0.001 || rate > 10_000 {
		return 0, fmt.Errorf("%s is not a rate; give the requests a second, from 0.001 to 10000, as in 10 or 0.5", shown(text))
	}
	return rate, nil
}

// ParseMajor reads a cap on money. It takes no commas, since 1,500 has two readings.
func ParseMajor(text string) (decimal.Decimal, error) {
	if !plainDecimal.MatchString(text) {
		return decimal.Zero, fmt.Errorf("%s is not an amount in major units; write it like 500 or 500.00, with no separators", shown(text))
	}
	return decimal.NewFromString(text)
}

func durationUpTo(longest time.Duration) func(string) (time.Duration, error) {
	return func(text string) (time.Duration, error) {
		span, err := ParseDuration(text)
		if err == nil && (span == 0 || span > longest) {
			return 0, fmt.Errorf("%s is out of range; give from 1s to %.0fm", shown(text), longest.Minutes())
		}
		return span, err
	}
}

func countUpTo(most int) func(string) (int, error) {
	return func(text string) (int, error) {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > most {
			return 0, fmt.Errorf("%s is out of range; give a whole number from 1 to %d, in digits only", shown(text), most)
		}
		return n, nil
	}
}

func parseVersions(text string) (all bool, err error) {
	if word := strings.ToLower(text); word == "latest" || word == "all" {
		return word == "all", nil
	}
	return false, errors.New(shown(text) + " is neither latest nor all; write one of them, or leave the key out")
}
