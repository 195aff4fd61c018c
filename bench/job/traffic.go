package main

import (
	"fmt"
	"time"
)

const perHour = 2000

var start = time.Date(2026, 7, 1, 0, 0, 0, 0, time.UTC)

// traffic has the shares of the rows that are lost and retried, and of the events that are updated.
type traffic struct {
	name                   string
	lost, retried, updated float64
	replacing              bool
}

var cases = []traffic{
	{name: "clean"},
	{name: "0.2% lost", lost: 0.002},
	{name: "also retried and updated", lost: 0.002, retried: 0.005, updated: 0.3},
	{name: "clean, Replacing receiver", replacing: true},
	{name: "all three, Replacing receiver", lost: 0.002, retried: 0.005, updated: 0.3, replacing: true},
}

const roles = "event_id, occurred_at, status_version, status, amount_minor, currency, event_type, geo, sender_id, campaign, click_id, payload_hash, recorded_at"

// setUp makes the empty tables sent and received, and all_sent and all_received with the rows that they will get.
func (t traffic) setUp(hours int, wide bool) []string {
	id, payload := "UUID", "UInt64"
	if wide {
		id, payload = "String", "String"
	}
	columns := fmt.Sprintf(`(event_id %s, occurred_at DateTime64(3, 'UTC'), status_version UInt32, status LowCardinality(String),
		amount_minor Int64, currency LowCardinality(String), event_type LowCardinality(String), geo LowCardinality(String),
		sender_id UInt32, campaign LowCardinality(String), click_id String, payload_hash %s, recorded_at DateTime64(3, 'UTC'))`, id, payload)
	hash := "cityHash64(event, version, 9)"
	if wide {
		hash = "hex(SHA256(toString(" + hash + ")))"
	}
	chance := func(share float64, salt string) string {
		return fmt.Sprintf("cityHash64(%s) %% 100000 < %v", salt, share*100000)
	}
	rows := func(delay, where string) string {
		return fmt.Sprintf(`WITH number AS event, toDateTime64(%d, 3, 'UTC') + toIntervalMillisecond(intDiv(event * 3600000, %d)) AS time
			SELECT reinterpretAsUUID(sipHash128(event)), time, version, ['pending', 'approved'][version], cityHash64(event, 2) %% 10000,
				['USD', 'EUR', 'GBP'][1 + cityHash64(event, 3) %% 3], ['lead', 'sale', 'install', 'deposit'][1 + cityHash64(event, 4) %% 4],
				concat('G', toString(cityHash64(event, 5) %% 20)), cityHash64(event, 6) %% 10, concat('campaign-', toString(cityHash64(event, 7) %% 6)),
				lower(hex(cityHash64(event, 8))), %s, time + toIntervalSecond((version - 1) * (86400 + cityHash64(event, 10) %% 777600) + %s)
			FROM numbers(%d) ARRAY JOIN if(%s, [1, 2], [1]) AS version WHERE %s`,
			start.Unix(), perHour, hash, delay, hours*perHour, chance(t.updated, "event, 11"), where)
	}
	const layout = " PARTITION BY toYYYYMM(occurred_at) SETTINGS index_granularity = 256"
	receiver := "MergeTree ORDER BY occurred_at"
	if t.replacing {
		receiver = "ReplacingMergeTree(status_version) ORDER BY (occurred_at, event_id)"
	}
	delay := fmt.Sprintf("if(%s, cityHash64(event, version, 13) %% 172800, cityHash64(event, 14) %% 30)", chance(t.retried, "event, version, 12"))
	return []string{
		"CREATE OR REPLACE TABLE sent " + columns + " ENGINE = MergeTree ORDER BY occurred_at" + layout,
		"CREATE OR REPLACE TABLE received " + columns + " ENGINE = " + receiver + layout,
		"CREATE OR REPLACE TABLE all_sent " + columns + " ENGINE = MergeTree ORDER BY recorded_at",
		"CREATE OR REPLACE TABLE all_received " + columns + " ENGINE = MergeTree ORDER BY recorded_at",
		"INSERT INTO all_sent " + rows("0", "1"),
		"INSERT INTO all_received " + rows(delay, "NOT "+chance(t.lost, "event, version, 15")),
	}
}

// recordedIn selects the rows that a side gets in some hours.
func recordedIn(from, to int) string {
	return fmt.Sprintf("recorded_at >= %d AND recorded_at < %d", hour(from).Unix(), hour(to).Unix())
}

func hour(n int) time.Time { return start.Add(time.Duration(n) * time.Hour) }

func insertHour(n int) (statements []string) {
	for _, table := range []string{"sent", "received"} {
		statements = append(statements, fmt.Sprintf("INSERT INTO %[1]s SELECT * FROM all_%[1]s WHERE %[2]s", table, recordedIn(n, n+1)))
	}
	return statements
}
