package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"whrecon/internal/recon"
)

const funnelYAML = warehouseYAML + `pairs: [{name: acme, sender: {table: s}, receiver: {table: r}}]
funnels:
  - name: flow
    ignore: campaign
    split_by: geo
    redeliver: {rate: 3}
    stages:
      - {name: app, table: orders}
      - {name: queue, table: queue_log, redeliver: {url: 'https://queue.example/?id={event_id}', body: 'a=b'}}
      - {name: tracker, table: conversions, delivery_log: {table: attempts}, tolerance: 0.01}
      - {name: billing, file: billing.csv, ignore: [geo, occurred_at]}
notify: [{kind: slack, url: {env: U}, pairs: FLOW}]
`

func parseFunnel(t *testing.T) *Config {
	t.Helper()
	c, err := Parse([]byte(funnelYAML))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestEachHopIsAPairWithItsOwnStagesKeys(t *testing.T) {
	type hop struct {
		Name, Sender, Ignore, Tolerance string
		SplitBy                         recon.Role
		URL, Log                        bool
		Rate                            float64
		Later, Earlier                  []string
	}
	var got []hop
	for _, p := range parseFunnel(t).Pairs[1:] {
		got = append(got, hop{
			p.Name, p.Sides.Sender.Table.Name, p.Ignore.String(), p.Tolerance.String(), p.SplitBy,
			p.Redelivery().URL.IsSet(), p.DeliveryLog != nil, p.Redelivery().Rate, PairNames(p.Hop.Later), PairNames(p.Hop.Earlier),
		})
	}
	want := []hop{
		{"flow.app-queue", "orders", "campaign", "0", "geo", true, false, 3, []string{"flow.app-tracker", "flow.app-billing"}, nil},
		{"flow.queue-tracker", "queue_log", "campaign", "0.01", "geo", false, true, 3, []string{"flow.queue-billing"}, []string{"flow.app-tracker"}},
		{"flow.tracker-billing", "conversions", "occurred_at, geo, campaign", "0", "", false, false, 3, nil, []string{"flow.queue-billing", "flow.app-billing"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestAFunnelsNameStandsForItsHops(t *testing.T) {
	c, hops := parseFunnel(t), []string{"flow.app-queue", "flow.queue-tracker", "flow.tracker-billing"}
	pairs, err := c.Select("Flow", "flow.app-queue", "acme")
	if diff := cmp.Diff(append(hops, "acme"), PairNames(pairs)); diff != "" || err != nil {
		t.Errorf("Select: %v (-want +got):\n%s", err, diff)
	}
	if diff := cmp.Diff(hops, c.Notify[0].Pairs); diff != "" {
		t.Errorf("notify (-want +got):\n%s", diff)
	}
	if _, err := c.Pair("flow"); err == nil || !strings.Contains(err.Error(), strings.Join(hops, ", ")) {
		t.Errorf("a command for one pair does not name the hops: %v", err)
	}
	if _, found := c.FindFunnel(""); found {
		t.Error("no name was taken for the funnel, though the config has a pair too")
	}
}

func TestAHopsKeysAreFoundOnTheirLines(t *testing.T) {
	path := filepath.Join(t.TempDir(), "whrecon.yaml")
	if err := os.WriteFile(path, []byte(funnelYAML), 0o600); err != nil {
		t.Fatal(err)
	}
	hop, text := parseFunnel(t).Pairs[2], strings.Split(funnelYAML, "\n")
	for key, want := range map[string]string{
		"sender.table": "name: queue", "receiver.columns.geo": "name: tracker", "redeliver.url": "name: tracker",
		"tolerance": "name: tracker", "split_by": "split_by", "margin": "name: flow",
	} {
		if _, line := LinesOf(path).Find(hop.Key(strings.Split(key, ".")...)); line == 0 || !strings.Contains(text[line-1], want) {
			t.Errorf("%s is on line %d, want the one with %q", key, line, want)
		}
	}
}

func TestMistakesInAFunnel(t *testing.T) {
	const three = "stages: [{name: a, table: a}, {name: b, table: b}, {name: c, table: c}]"
	for funnel, want := range map[string]string{
		three:                                    "funnels[0].name (line",
		"name: f":                                "funnels[f].stages (line",
		"name: f, stages: [{name: a, table: a}]": "has 1; list from 2 to 16 stages",
		"name: f, stages: [{name: a, table: a}, {table: b}]":                                  "funnels[f].stages[1].name (line",
		"name: f, stages: [{name: a, table: a}, {name: b}]":                                   "funnels[f].stages[b].table (line",
		"name: f, stages: [{name: a, table: a}, {name: A, table: b}]":                         "already names the stage on line",
		"name: f, stages: [{name: a, table: a}, {name: ../b, table: b}]":                      "cannot name a folder",
		"name: f, stages: [{name: a, table: a, redeliver: {rate: 1}}, {name: b, table: b}]":   "none leads to the first",
		"name: f, sender: {table: s}, " + three:                                               "funnels[f].sender (line",
		"name: f, redeliver: {url: {env: U}}, " + three:                                       "funnels[f].redeliver.url (line",
		"name: f, redeliver: {file: {columns: [event_id]}}, " + three:                         "move it under the stage",
		"name: f, delivery_log: {table: l}, " + three:                                         "move it under the stage",
		"name: f, split_by: geo, values: [{value: DE, redeliver: {url: {env: U}}}], " + three: "move values under the stage",
		"name: f, split_by: geo, ignore: geo, " + three:                                       "take it out of ignore",
		"name: ACME, " + three:                            "both a pair and a funnel",
		"name: x, " + three:                               `"x.a-b" would name both a pair and a hop of funnel x`,
		"name: " + strings.Repeat("f", 61) + ", " + three: "over 64 characters",
		"name: f, stages: [{name: a, table: a}, {name: b-a, table: b}]}, {name: f.a-b-a, " + three: "both a hop of funnel f and a funnel",
	} {
		_, err := Parse([]byte(warehouseYAML + "pairs: [{name: acme, sender: {table: s}}, {name: x.a-b, sender: {table: s}}]\nfunnels: [{" + funnel + "}]"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s:\n got %v\nwant %s", funnel, err, want)
		}
	}
}

func TestAFunnelOfOneHopTakesAnEndpoint(t *testing.T) {
	c, err := Parse([]byte(warehouseYAML + "funnels: [{name: f, redeliver: {url: {env: U}}, stages: [{name: a, table: a}, {name: b, table: b}]}]"))
	if err != nil {
		t.Fatal(err)
	}
	if pair, err := c.Pair(""); err != nil || !pair.Redelivery().URL.IsSet() {
		t.Errorf("the only hop has no URL: %v", err)
	}
}
