package config

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// checkScalars maps typed text to its printed value, or after a "!" to part of the error.
func checkScalars[V any](t *testing.T, parse func(string) (V, error), cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		got, err := parse(text)
		if part, fails := strings.CutPrefix(want, "!"); fails {
			if err == nil || !strings.Contains(err.Error(), part) {
				t.Errorf("%q: got %v, %v; want an error with %q", text, got, err, part)
			}
		} else if err != nil || fmt.Sprint(got) != want {
			t.Errorf("%q: got %v, %v; want %s", text, got, err, want)
		}
	}
}

func TestDurations(t *testing.T) {
	checkScalars(t, ParseDuration, map[string]string{
		"90s": "1m30s", "1h30m": "1h30m0s", "1d 12h": "36h0m0s", "1.5d": "36h0m0s", "2w": "336h0m0s",
		"26H": "26h0m0s", "15 min": "15m0s", "30 Days": "720h0m0s", "2000ms": "2s", "0s": "0s",
		"300": "!has no unit", "0": "!has no unit", "1h30": "!not a duration", "-1h": "!negative",
		"1M": "!minutes or months", "1y": "!not a duration", "1,5h": "!not a duration", "": "!not a duration",
		"500ms": "!whole seconds", "99999999999999999999w": "!at most 3650d",
	})
}

func TestSizes(t *testing.T) {
	checkScalars(t, parseQueryMemory, map[string]string{
		"64MiB": "67108864", "2GB": "2000000000", "1.5 gib": "1610612736", "2Gi": "2147483648", "100000000": "100000000",
		"64MB": "!at least 64MiB", "512": "!at least 64MiB", "1,500GB": "!not a size", "-1GB": "!not a size",
		"1GB 1MB": "!not a size", "lots": "!not a size", "99999999999TiB": "!too large",
	})
}

func TestTables(t *testing.T) {
	checkScalars(t, func(text string) (string, error) {
		table, err := parseTable(text)
		return table.Database + "|" + table.Name, err
	}, map[string]string{
		"events": "|events", "Dwh.Events": "Dwh|Events", "my-db.2026_events": "my-db|2026_events", "база.события": "база|события",
		"`my db`.`a.b`": "my db|a.b", `"dwh"."a ""b"""`: `dwh|a "b"`, "dwh.`a``b\\`c\\\\`": "dwh|a`b`c\\",
		"a.b.c": "!not a table name", "dwh.": "!not a table name", "events FINAL": "!not a table name",
		"`open": "!not a table name", "``": "!not a table name", "(SELECT 1)": "!make a view",
	})
}

func TestZones(t *testing.T) {
	checkScalars(t, parseZone, map[string]string{
		"utc": "UTC", "EUROPE/MOSCOW": "Europe/Moscow", "Etc/GMT-3": "Etc/GMT-3",
		"Europe/Moskow": `!did you mean "Europe/Moscow"?`, "New York": `!did you mean "America/New_York"?`,
		"Europe/Tokyo": `!did you mean "Asia/Tokyo"?`, "MSK": "!give an IANA name", "": "!give an IANA name",
		"Local": "!depend on the machine", "UTC+3": "!the sign is reversed", "+03:00": "!the sign is reversed",
		"../passwd": "!not a time zone",
	})
	for name := range strings.FieldsSeq(zoneList) {
		if _, err := time.LoadLocation(name); err != nil {
			t.Errorf("would suggest a zone that does not load: %v", err)
		}
	}
}

func TestDSNs(t *testing.T) {
	cases := map[string]string{
		"https://u:p@host/dwh":            "https://u:p@host/dwh?secure=true",
		"HTTPS://host:8443?compress=gzip": "https://host:8443?compress=gzip&secure=true",
		"${DSN}":                          "!not expanded",
		"mongodb://host:27017":            "!must start with",
		"clickhouse://host/dwh":           "!no valid port",
		"http://host:99999":               "!no valid port",
		"clickhouse:///dwh":               "!not a valid DSN",
		"clickhouse://u:a b@host:9000":    "!percent-encode",
	}
	for _, unchanged := range []string{
		"clickhouse://u:0123456@host:9440/dwh?secure=true", "tcp://u:p%23@a:9000,b:9000/dwh", "clickhouse://u:p@ss@[::1]:9000",
		"http://host?username=u&password=p@ss", "https://host?secure=true",
	} {
		cases[unchanged] = unchanged
	}
	checkScalars(t, func(text string) (string, error) {
		dsn, err := parseDSN(text)
		return dsn.Reveal(), err
	}, cases)
}
