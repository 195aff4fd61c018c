package config

import (
	"strings"
	"testing"
)

const splitPair = `
warehouse: {dsn: "clickhouse://localhost:9000"}
notify: [{kind: webhook, name: ops, url: "http://localhost/ops"}]
pairs:
  - name: net
    sender: {table: s}
    receiver: {table: r}
`

func TestAValueHasThePairsSettingsUnlessItIsGivenOthers(t *testing.T) {
	cfg, err := Parse([]byte(splitPair + `
    values:
      - {value: [007, big], alert: {max_share: 3%}}
      - {value: "", notify: [], redeliver: {url: "http://localhost/own"}}
    alert: {min_events: 9}
    redeliver: {url: "http://localhost/all", headers: {Key: k}}
    split_by: Sender_ID
`))
	if err != nil {
		t.Fatal(err)
	}
	pair := cfg.Pairs[0]
	for value, want := range map[string]struct {
		ceiling          float64
		targets, headers int
		sentByPair       bool
	}{"007": {0.03, 1, 1, true}, "7": {0.01, 1, 1, true}, "Big": {0.01, 1, 1, true}, "": {0.01, 0, 0, false}} {
		own := pair.ForValue(value)
		if own.Alert.MinEvents != 9 || own.Alert.Ceiling() != want.ceiling || len(cfg.Targets(&pair, &value)) != want.targets || len(own.Redeliver.Headers) != want.headers {
			t.Errorf("%q has %+v, %d targets and %+v", value, own.Alert, len(cfg.Targets(&pair, &value)), own.Redeliver)
		}
		if !own.Sends(value) || pair.Sends(value) != want.sentByPair || own.Sends("other") != want.sentByPair {
			t.Errorf("the block of %q sends the wrong values", value)
		}
	}
}

func TestMistakesInASplit(t *testing.T) {
	for keys, want := range map[string]string{
		"split_by: click_id":                                  "not a dimension",
		"split_by: campagn":                                   `did you mean "campaign"`,
		"split_by: geo\n    ignore: geo":                      "take it out of ignore",
		"values: [{value: a}]":                                "split_by: sender_id",
		"split_by: geo\n    values: {DE: {}}":                 "- value: acme",
		"split_by: geo\n    values: [{alert: {}}]":            "value",
		"split_by: geo\n    values: [{value: a}, {value: a}]": "earlier entry",
	} {
		if _, err := Parse([]byte(splitPair + "    " + keys)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v, want %q in it", keys, err, want)
		}
	}
}
