package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/shopspring/decimal"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	warehouseYAML = "warehouse:\n  dsn: " + exampleDSN + "\n"
	pairsYAML     = "pairs:\n  - name: acme\n    sender:\n      table: dwh.sent\n    receiver:\n      table: got\n"
	minimal       = warehouseYAML + pairsYAML
)

// These add keys to the minimal file: on line 3, 9 and 9.
func inWarehouse(line string) string { return warehouseYAML + "  " + line + "\n" + pairsYAML }
func inPair(line string) string      { return minimal + "    " + line + "\n" }
func inReceiver(line string) string  { return minimal + "      " + line + "\n" }

func replaced(old, with string) string { return strings.Replace(minimal, old, with, 1) }

func minimalConfig() *Config {
	return &Config{
		Warehouse: Warehouse{DSN: recon.NewSecret(exampleDSN), MaxQueryMemory: 1 << 30, QueryTimeout: time.Hour, StallTimeout: 2 * time.Minute, Retries: 4},
		Pairs: []Pair{{
			Name: "acme", Zone: time.UTC, Margin: 26 * time.Hour, MaxLateness: 720 * time.Hour,
			Watermark: recon.WatermarkRule{Reserve: 15 * time.Minute, Min: time.Hour},
			Recheck:   72 * time.Hour, Lookback: 45 * 24 * time.Hour, Alert: report.Thresholds{MinEvents: 5, MinShare: 0.005},
			Sides: recon.Sides[Side]{Sender: Side{Table: Table{Database: "dwh", Name: "sent"}}, Receiver: Side{Table: Table{Name: "got"}}},
		}},
	}
}

var byMeaning = cmp.Options{
	cmp.Transformer("reveal", recon.Secret.Reveal),
	cmp.Transformer("name", (*time.Location).String),
	cmp.Transformer("source", func(t Template) [3]string { return [3]string{t.text.Reveal(), t.variable, t.file} }),
}

func literal(text string) Template { return Template{text: recon.NewSecret(text)} }

func wantUsage(t *testing.T, err error, parts ...string) {
	t.Helper()
	if !errors.Is(err, recon.ErrUsage) {
		t.Fatalf("got %v; want a usage error with %q", err, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("got %v; want %q in it", err, part)
		}
	}
}

func write(t *testing.T, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "whrecon.conf")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestExample(t *testing.T) {
	t.Setenv(DSNVariable, "")
	got, err := Load("../../config.example.yaml")
	if err != nil {
		t.Fatal(err)
	}
	want := minimalConfig()
	acme, tracker := want.Pairs[0], want.Pairs[0]
	acme.Zone, acme.Compare = time.FixedZone("Europe/Moscow", 0), recon.History
	acme.Sides.Sender = Side{Table: Table{Database: "dwh", Name: "postbacks_sent"}, Where: "partner = 'acme'", Columns: map[recon.Role][]recon.SQL{
		recon.EventID: {"conversion_id"}, recon.Geo: {"upper(country)"}, recon.RecordedAt: {"sent_at"},
	}}
	acme.Sides.Receiver = Side{Table: Table{Database: "dwh", Name: "conversions"}}
	acme.DeliveryLog = &Side{Table: Table{Database: "dwh", Name: "postback_log"}, Where: "partner = 'acme'", Columns: map[recon.Role][]recon.SQL{
		recon.EventID: {"extractURLParameter(url, 'txid')"}, recon.AttemptedAt: {"started_at"},
		recon.HTTPStatus: {"response_code"}, recon.ErrorText: {"failure"},
	}}
	tracker.Name, tracker.Compare, tracker.Ignore = "tracker", recon.Current, recon.Roles{recon.OccurredAt}
	tracker.CustomRoles = recon.RoleList{recon.CustomRole("revenue", recon.MoneyRole), recon.CustomRole("sub1", recon.DimensionRole), recon.CustomRole("goal", recon.TextRole)}
	tracker.Tolerance = decimal.New(1, -2)
	tracker.Sides.Sender = Side{Table: Table{Database: "dwh", Name: "postbacks_sent"}, Where: "partner = 'tracker'", Columns: map[recon.Role][]recon.SQL{
		recon.EventID: {"click_id", "txid"}, recon.RecordedAt: {"sent_at"},
	}}
	tracker.Sides.Receiver = Side{
		Table: Table{Database: "tracker", Name: "conversions"}, Final: new(true), Exponents: recon.Exponents{"ISK": 2},
		DSN: Template{variable: "TRACKER_DSN"},
		Statuses: []recon.StatusWord{
			{From: "1", To: "approved"}, {From: "confirmed", To: "approved"}, {From: "2", To: "pending"},
			{From: "approved", To: "approved"}, {From: "pending", To: "pending"},
		},
		Columns: map[recon.Role][]recon.SQL{
			recon.EventID: {"subid", "tid"}, recon.ClickID: {"subid"}, recon.OccurredAt: {"postback_time"},
			recon.Status: {"state"},
			recon.Amount: {"payout"}, recon.Campaign: {}, "sub1": {"sub_id_1"},
		},
	}
	acme.Alert.Amounts = recon.Money{"EUR": decimal.NewFromInt(50000)}
	acme.Alert.MaxShare, tracker.Alert.MaxShare = new(0.01), new(0.01)
	acme.Redeliver, tracker.Redeliver = exampleRedelivers()
	want.Pairs = []Pair{acme, tracker}
	want.Store, _ = filepath.Abs("../../whrecon-store")
	want.Retention = 400 * 24 * time.Hour
	want.Notify = []Target{
		{Name: "slack", Kind: Slack, URL: Template{variable: "SLACK_WEBHOOK_URL"}},
		{Name: "telegram", Kind: Telegram, Token: Template{file: "/run/secrets/telegram"}, ChatID: literal("-1001234567890"), Pairs: []string{"acme"}},
		{Name: "ops", Kind: Webhook, URL: literal("https://ops.example.com/hooks/whrecon"), Headers: Headers{"Authorization": literal("Bearer ${OPS_TOKEN}")}},
	}
	want.Metrics = Metrics{Textfile: "/var/lib/prometheus/node-exporter/whrecon.prom", Pushgateway: literal("http://localhost:9091")}
	if diff := cmp.Diff(want, got, byMeaning); diff != "" {
		t.Error(diff)
	}
}

func TestEnvironment(t *testing.T) {
	const other = "http://other@localhost:8123/dwh"
	for _, tt := range []struct{ name, variable, file, want string }{
		{"wins", other, minimal, other},
		{"with no warehouse key", other, pairsYAML, other},
		{"with an empty warehouse key", other, "warehouse:\n" + pairsYAML, other},
		{"over a placeholder", other, replaced(exampleDSN, "${DSN}"), other},
		{"read from a secret's file", other + "\n", minimal, other},
		{"empty is unset", "", minimal, exampleDSN},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Setenv(DSNVariable, tt.variable)
			config, err := Load(write(t, tt.file))
			if err != nil {
				t.Fatal(err)
			}
			if got := config.Warehouse.DSN.Reveal(); got != tt.want {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		})
	}
	t.Run("a bad one is named", func(t *testing.T) {
		t.Setenv(DSNVariable, "localhost:9000")
		_, err := Load(write(t, minimal))
		wantUsage(t, err, "warehouse.dsn (from WHRECON_WAREHOUSE_DSN): must start with")
	})
	t.Run("Parse leaves it out", func(t *testing.T) {
		t.Setenv(DSNVariable, other)
		if config, err := Parse([]byte(minimal)); err != nil || config.Warehouse.DSN.Reveal() != exampleDSN {
			t.Errorf("got %v, %v; want the text's own DSN", config, err)
		}
	})
}

func TestUnusableFiles(t *testing.T) {
	for _, tt := range []struct{ name, path, want string }{
		{"absent", filepath.Join(t.TempDir(), "none.yaml"), "none.yaml: no such file"},
		{"a folder", t.TempDir(), "is a directory"},
		{"a DSN", "clickhouse://reader:hunter2@localhost:9000", "cannot read config: no such file"},
		{"too large", write(t, minimal+strings.Repeat("#", maxFileSize)), "over 1 MiB"},
		{"endless", "/dev/zero", "over 1 MiB"},
		{"empty", write(t, ""), "whrecon.conf: the file is empty"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			_, err := Load(tt.path)
			wantUsage(t, err, tt.want)
		})
	}
}

func TestPair(t *testing.T) {
	one := &Config{Pairs: []Pair{{Name: "acme"}}}
	two := &Config{Pairs: []Pair{{Name: "acme"}, {Name: "globex"}}}
	for _, tt := range []struct {
		config           *Config
		name, want, fail string
	}{
		{one, "", "acme", ""},
		{two, "globex", "globex", ""},
		{two, "ACME", "acme", ""},
		{two, "", "", "name one of them: acme, globex"},
		{two, "glbex", "", `which has acme, globex; did you mean "globex"?`},
		{one, "other", "", "name one of these: acme"},
	} {
		t.Run(fmt.Sprint(len(tt.config.Pairs), tt.name), func(t *testing.T) {
			pair, err := tt.config.Pair(tt.name)
			if tt.fail != "" {
				wantUsage(t, err, tt.fail)
			} else if err != nil || pair.Name != tt.want {
				t.Errorf("got %q, %v; want %q", pair.Name, err, tt.want)
			}
		})
	}
}
