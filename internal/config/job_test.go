package config

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

func mustParse(t *testing.T, text string) *Config {
	t.Helper()
	config, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestPairsInheritFromTheTopLevel(t *testing.T) {
	const sides = "sender: {table: a}, receiver: {table: b}"
	// The defaults come after the pairs, and still apply.
	config := mustParse(t, warehouseYAML+`pairs:
  - {name: own, recheck: 6h, lookback: 0, alert: {min_events: 1, amounts: [{currency: usd, minor: 7}]}, `+sides+`}
  - {name: cleared, alert: {amounts: []}, `+sides+`}
  - {name: plain, `+sides+`}
recheck: 2d
lookback: 10d
retention: 10d
alert: {min_share: 2%, amounts: [{currency: EUR, minor: 50000}]}
`)
	type job struct {
		Recheck, Lookback time.Duration
		Alert             report.Thresholds
	}
	var got []job
	for _, p := range config.Pairs {
		got = append(got, job{p.Recheck, p.Lookback, p.Alert})
	}
	want := []job{
		{6 * time.Hour, 0, report.Thresholds{MinEvents: 1, MinShare: 0.02, Amounts: recon.Money{"USD": decimal.NewFromInt(7)}}},
		{2 * day, 10 * day, report.Thresholds{MinEvents: 5, MinShare: 0.02}},
		{2 * day, 10 * day, report.Thresholds{MinEvents: 5, MinShare: 0.02, Amounts: recon.Money{"EUR": decimal.NewFromInt(50000)}}},
	}
	if diff := cmp.Diff(want, got); diff != "" || config.Retention != 10*day {
		t.Errorf("retention %s, %s", config.Retention, diff)
	}
}

func TestShares(t *testing.T) {
	for text, want := range map[string]float64{"0.005": 0.005, "0.5%": 0.005, "0.5 %": 0.005, ".5": 0.5, "5e-3": 0.005, "0": 0, "100%": 1, "0.07%": 0.0007} {
		if got, err := parseShare(text); err != nil || got != want {
			t.Errorf("%s: got %v, %v; want %v", text, got, err, want)
		}
	}
}

func TestCeiling(t *testing.T) {
	for text, want := range map[string]float64{
		"":                                      0.01,
		"alert: {max_share: 2.5%}":              0.025,
		"alert: {max_share: 0.15}":              0.15,
		"alert: {max_share: 0}":                 0,
		"alert: {min_share: 3%}":                0.03,
		"alert: {min_share: 3%, max_share: 2%}": 0.02,
		"    alert: {min_events: 1}\nalert: {max_share: 4%}": 0.04,
		"    alert: {max_share: 5%}\nalert: {max_share: 4%}": 0.05,
	} {
		if got := mustParse(t, minimal+text).Pairs[0].Alert.Ceiling(); got != want {
			t.Errorf("%q: the ceiling is %v; want %v", text, got, want)
		}
	}
}

func TestRelativePathsAreBesideTheConfig(t *testing.T) {
	t.Setenv(DSNVariable, "")
	path := write(t, minimal+"store: ./state\nmetrics: {textfile: ../w.prom, pushgateway: {file: url}}\n")
	folder := filepath.Dir(path)
	t.Chdir(filepath.Dir(folder))
	config, err := Load(filepath.Join(filepath.Base(folder), filepath.Base(path)))
	if err != nil {
		t.Fatal(err)
	}
	want := []string{filepath.Join(folder, "state"), filepath.Join(folder, "../w.prom"), filepath.Join(folder, "url")}
	if diff := cmp.Diff(want, []string{config.Store, config.Metrics.Textfile, config.Metrics.Pushgateway.file}); diff != "" {
		t.Error(diff)
	}
	for _, whole := range []string{"/var/lib/whrecon", "s3://bucket/prefix"} {
		if config, err := Load(write(t, minimal+"store: "+whole)); err != nil || config.Store != whole {
			t.Errorf("got %v, %v; want the store %s", config, err, whole)
		}
	}
}

func TestTargetNamesAndPairs(t *testing.T) {
	config := mustParse(t, minimal+`notify:
  - {kind: Slack, url: "${A}"}
  - {kind: slack, url: "${B}", pairs: ACME}
  - {kind: webhook, url: "${C}", name: Slack-2}
  - {kind: webhook, url: "${D}"}
`)
	var names []string
	for _, target := range config.Notify {
		names = append(names, target.Name)
	}
	if diff := cmp.Diff([]string{"slack", "slack-3", "Slack-2", "webhook"}, names); diff != "" {
		t.Error(diff)
	}
	if all, some := config.Notify[0], config.Notify[1]; !all.Wants("other") || !some.Wants("acme") || some.Wants("other") {
		t.Errorf("the filters %q and %q pick the wrong pairs", all.Pairs, some.Pairs)
	}
}

func TestJobMistakes(t *testing.T) {
	target := func(keys string) string { return "notify: [{" + keys + "}]" }
	const url = "url: 'http://localhost/x'"
	for _, tt := range []struct{ text, key, advice string }{
		{"store: ~/state", "store", "only a shell expands"},
		{"store: $HOME/state", "store", "only a shell expands"},
		{"recheck: 72", "recheck", "no unit"},
		{"recheck: 0", "recheck", "from 1h to 400d"},
		{"    recheck: 401d", "pairs[acme].recheck", "from 1h to 400d"},
		{"lookback: 401d", "lookback", "or 0 to turn it off"},
		{"retention: 30d", "retention (line 9)", "the lookback of pair acme still needs; give at least 45d"},
		{"retention: 2d\nlookback: 0", "retention", "the recheck of pair acme still needs; give at least 3d"},
		{"alert: {min_share: 5}", "alert.min_share", "as in 5%"},
		{"alert: {min_share: 1}", "alert.min_share", "may be a percentage"},
		{"alert: {min_share: 101%}", "alert.min_share", "at most 100%"},
		{"alert: {min_share: '0,5%'}", "alert.min_share", "with a point"},
		{"alert: {min_share: -0.1}", "alert.min_share", "not a share"},
		{"alert: {max_share: 1}", "alert.max_share", "may be a percentage"},
		{"alert: {max_share: 101%}", "alert.max_share", "at most 100%"},
		{"alert: {max_share: -1%}", "alert.max_share", "not a share"},
		{"alert: {min_events: 1.5}", "alert.min_events", "whole number"},
		{"alert: {min_event: 1}", "alert.min_event", `did you mean "min_events"`},
		{"alert: {amounts: {EUR: 5}}", "alert.amounts", "[{currency: EUR, minor: 50000}]"},
		{"alert: {amounts: [{currency: EUR}]}", "alert.amounts[0].minor", "missing"},
		{"alert: {amounts: [{currency: EUR, minor: 500.00}]}", "minor", "50000 for 500.00"},
		{"alert: {amounts: [{currency: EUR, minor: 0}]}", "minor", "above 0"},
		{"alert: {amounts: [{currency: EUR, minor: 1}, {currency: eur, minor: 2}]}", "amounts[1]", "listed twice"},
		{"notify: {kind: slack}", "notify", "takes a list"},
		{target(url), "notify[0].kind", "missing"},
		{target("kind: slak"), "notify[0].kind", `did you mean "slack"`},
		{target("kind: slack"), "notify[0].url", "missing"},
		{target("kind: slack, headers: {A: b}, " + url), "notify[0]", "for a webhook only"},
		{target("kind: webhook, token: t, " + url), "notify[0]", "for telegram only"},
		{target("kind: telegram, token: t"), "notify[0].chat_id", "missing"},
		{target("kind: telegram, chat_id: 1"), "notify[0].token", "missing"},
		{target("kind: slack, pairs: [acne], " + url), "notify[0].pairs[0]", `did you mean "acme"`},
		{target("kind: slack, pairs: [], " + url), "notify[0].pairs", "leave the key out"},
		{target("kind: slack, name: a, " + url + "}, {kind: slack, name: A, " + url), "notify[1]", "already names a target"},
		{"metrics: {textfile: /var/lib/metrics}", "metrics.textfile", ".prom"},
		{"metrics: {textfile: 'http://localhost/a.prom'}", "metrics.textfile", "is a URL"},
		{"metrics: {pushgateway: 'localhost:9091'}", "metrics.pushgateway", "http://"},
	} {
		t.Run(tt.text, func(t *testing.T) {
			_, err := Parse([]byte(minimal + tt.text))
			wantUsage(t, err, tt.key, tt.advice)
		})
	}
}
