package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"time"

	"whrecon/bench/server"
)

const (
	middleDay = "2026-07-02"
	now       = "2026-07-04T00:00:00Z"
	inDay     = "occurred_at >= '2026-07-02 00:00:00' AND occurred_at < '2026-07-03 00:00:00'"
	roles     = "event_id, occurred_at, status_version, status, amount_minor, currency, event_type, geo, sender_id, campaign, click_id, payload_hash, recorded_at"
)

// days lists the shape's dates in order.
func (s shape) days() (days []string) {
	middle, _ := time.Parse(time.DateOnly, middleDay) // the constant is a date
	for i := -s.around; i <= s.around; i++ {
		days = append(days, middle.AddDate(0, 0, i).Format(time.DateOnly))
	}
	return days
}

func (s shape) columns() string {
	key, campaign := "UUID", "LowCardinality(String)"
	if s.stringKeys {
		key = "String"
	}
	if s.campaigns > 10_000 {
		campaign = "String"
	}
	return fmt.Sprintf(`(event_id %s, occurred_at DateTime64(3, 'UTC'), status_version UInt32, status LowCardinality(String),
		amount_minor Int64, currency LowCardinality(String), event_type LowCardinality(String), geo LowCardinality(String),
		sender_id UInt32, campaign %s, click_id String, payload_hash UInt64, recorded_at DateTime64(3, 'UTC'))`, key, campaign)
}

// generate gives the days, with evenly spaced times and evenly spread values.
func (s shape) generate() string {
	event, version := "number", "1"
	if s.secondVersions {
		event, version = "intDiv(number, 6) * 6 + number % 6 % 5", "1 + (number % 6 = 5)"
	}
	return fmt.Sprintf(`WITH %s AS event, %s AS version,
			toDateTime64('%s', 3, 'UTC') + toIntervalMillisecond(intDiv(event * 86400000, %d)) AS time
		SELECT reinterpretAsUUID(sipHash128(event)), time, version,
			['pending', 'approved', 'rejected'][1 + cityHash64(number, 1) %% 3], cityHash64(event, 2) %% 10000,
			['USD', 'EUR', 'GBP'][1 + cityHash64(event, 3) %% 3], ['lead', 'sale', 'install', 'deposit'][1 + cityHash64(event, 4) %% 4],
			concat('G', toString(cityHash64(event, 5) %% 20)), cityHash64(event, 6) %% 10,
			concat('campaign-', toString(cityHash64(event, 7) %% %d)), lower(hex(cityHash64(event, 8))), cityHash64(number, 9),
			time + toIntervalMillisecond(cityHash64(event, 10) %% 30000 + (version - 1) * 3600000)
		FROM numbers(%d)`, event, version, s.days()[0], s.rows, s.campaigns, uint64(len(s.days()))*s.rows)
}

// table is one side of a case. Its name follows from its content, so kept data is reused.
type table struct {
	shape shape
	// middle is the SQL for the middle day's rows, from a table called base.
	// Empty, the table is the base itself.
	middle    string
	replacing bool
	// alone leaves out the other days.
	alone bool
}

func (t table) name() string {
	return fmt.Sprintf("default.t%08x", crc32.ChecksumIEEE(fmt.Append(nil, t, t.shape.generate())))
}

// pair is the two sides of a drill.
type pair struct{ sender, receiver table }

func (c benchCase) tables() pair {
	sender := table{shape: c.shape}
	if c.retried != "" {
		sender.middle = "SELECT * FROM base UNION ALL SELECT * FROM base WHERE " + c.retried
	}
	return pair{sender, table{shape: c.shape, middle: "SELECT * FROM base WHERE NOT (" + cmp.Or(c.lost, "0") + ")", replacing: c.current}}
}

// alone is the pair with only its middle day.
func (p pair) alone() pair {
	p.sender.middle = cmp.Or(p.sender.middle, "SELECT * FROM base")
	p.sender.alone, p.receiver.alone = true, true
	return p
}

func (p pair) load(ctx context.Context, db *server.Server) error {
	return errors.Join(p.sender.load(ctx, db), p.receiver.load(ctx, db))
}

// load makes the table unless it is there, with each day merged into one part.
func (t table) load(ctx context.Context, db *server.Server) error {
	if exists, err := number(ctx, db, "EXISTS "+t.name()); err != nil || exists == 1 {
		return err
	}
	base, engine := table{shape: t.shape}, "MergeTree ORDER BY "+t.shape.order
	if t.replacing {
		engine = "ReplacingMergeTree(status_version) ORDER BY (occurred_at, event_id)"
	}
	script := []string{"CREATE OR REPLACE TABLE loading " + t.shape.columns() + " ENGINE = " + engine + " PARTITION BY toDate(occurred_at)"}
	if t == base {
		script = append(script, "INSERT INTO loading "+t.shape.generate())
	} else {
		if err := base.load(ctx, db); err != nil {
			return err
		}
		script = append(script, fmt.Sprintf("INSERT INTO loading WITH base AS (SELECT * FROM %s WHERE %s) %s", base.name(), inDay, t.middle))
		for _, day := range slices.Delete(t.shape.days(), t.shape.around, t.shape.around+1) {
			switch {
			case t.alone:
			case t.replacing:
				script = append(script, fmt.Sprintf("INSERT INTO loading SELECT * FROM %s WHERE toDate(occurred_at) = '%s'", base.name(), day))
			default:
				script = append(script, fmt.Sprintf("ALTER TABLE loading ATTACH PARTITION '%s' FROM %s", day, base.name()))
			}
		}
	}
	return db.Script(ctx, append(script, "OPTIMIZE TABLE loading FINAL SETTINGS optimize_skip_merged_partitions = 1", "RENAME TABLE loading TO "+t.name()))
}
