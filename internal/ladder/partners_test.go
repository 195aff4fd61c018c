package ladder

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/testenv"
)

// network is a seeded day of partners, with four hours before and after it. Each event's fate is a number
// that is drawn in SQL and kept in the table events, so the truth can be counted from there.
type network struct {
	seed, partners, events int
	// current keeps only an event's last state at the receiver.
	current bool
}

// The fates. Any other number arrives as it was sent, unless it falls in its partner's outage.
const (
	fateLost = iota
	fateRebooked
	fateRekeyed
	fateDoubled
	fateStale
	fateExtra
	fateUnkeyed
	fateInFlight
	fates = 150
)

const networkColumns = "event_id, occurred_at, recorded_at, status_version, status, amount_minor, currency, event_type, geo, campaign, click_id, partner"

var wholeDay = recon.Window{Start: day, End: day.Add(oneDay)}

func partnerName(n int) string { return fmt.Sprintf("partner%04dx", n) }

// outageOf is the hours around a partner's outage, which takes the middle one.
func outageOf(n int) recon.Window {
	start := day.Add(time.Duration(n%20) * time.Hour)
	return recon.Window{Start: start, End: start.Add(3 * time.Hour)}
}

// load makes the tables events, sent, received and attempts. Every ID names the partner that owns it.
func (n network) load(db *testenv.DB) {
	const engine = " ENGINE = MergeTree ORDER BY occurred_at SETTINGS index_granularity = 256 AS "
	name := func(number string) string { return "concat('partner', leftPad(toString(" + number + "), 4, '0'), 'x')" }
	db.Exec(fmt.Sprintf(`CREATE TABLE events %s SELECT number %% %d AS p, %s AS owner, %s AS neighbour,
		toDateTime(%d + intDiv(number * 32 * 3600, %d), 'UTC') AS occurred_at, cityHash64(number, %d) AS dice,
		intDiv(toInt64(occurred_at) - %d + 86400, 3600) - 24 = p %% 20 + 1 AS down, if(down, %d, dice %% %d) AS fate,
		if(fate = %d OR intDiv(dice, 1000) %% 4 = 0, 2, 1) AS states, concat(owner, '-', toString(number)) AS id, hex(dice) AS click_id,
		toInt64(intDiv(dice, 7000) %% 900) AS amount_minor, ['USD', 'EUR'][1 + intDiv(dice, 11000) %% 2] AS currency,
		['sale', 'lead'][1 + intDiv(dice, 13000) %% 2] AS event_type, ['DE', 'FR', ''][1 + intDiv(dice, 17000) %% 3] AS geo,
		concat('campaign', toString(intDiv(dice, 19000) %% 2)) AS campaign FROM numbers(%[6]d)`,
		engine, n.partners, name("p"), name(fmt.Sprintf("(p + 1) %% %d", n.partners)), day.Add(-4*time.Hour).Unix(), n.events, n.seed, day.Unix(), fateLost, fates, fateStale))
	rows := func(id, partner, recorded, rest string) string {
		return fmt.Sprintf(`SELECT %s FROM (SELECT *, status_version, %s AS event_id, %s AS partner, toDateTime(%s, 'UTC') AS recorded_at, ['pending', 'approved'][status_version] AS status
			FROM events ARRAY JOIN arrayMap(v -> toUInt32(v + 1), range(states)) AS status_version %s)`, networkColumns, id, partner, recorded, rest)
	}
	db.Exec("CREATE TABLE sent" + engine + rows(fmt.Sprintf("if(fate = %d, '', id)", fateUnkeyed), "owner",
		fmt.Sprintf("occurred_at + if(fate = %d, 2 * 86400, status_version)", fateInFlight), fmt.Sprintf("WHERE fate != %d", fateExtra)))
	kept := "1"
	if n.current {
		kept = fmt.Sprintf("status_version = states OR fate = %d", fateStale)
	}
	// A rekeyed row is the neighbour's extra, so it has the neighbour's name in its ID.
	db.Exec("CREATE TABLE received" + engine + rows(fmt.Sprintf("if(fate = %d, concat(neighbour, '-new', toString(dice)), id)", fateRekeyed),
		fmt.Sprintf("if(fate IN (%d, %d), neighbour, owner)", fateRebooked, fateRekeyed), "occurred_at + 5 + dice % 60",
		fmt.Sprintf("ARRAY JOIN range(if(fate = %d, 2, 1)) AS copy WHERE fate NOT IN (%d, %d, %d) AND (fate != %d OR status_version = 1) AND (%s)",
			fateDoubled, fateLost, fateUnkeyed, fateInFlight, fateStale, kept)))
	db.Exec("CREATE TABLE attempts ENGINE = MergeTree ORDER BY attempted_at AS SELECT id AS event_id, occurred_at + 3 AS attempted_at, if(down, 503, 200) AS http_status FROM events")
}

// pair spells the pair's keys. The receiver may have its own.
func (n network) pair(receiver string) string {
	mode := "history"
	if n.current {
		mode = "current"
	}
	return fmt.Sprintf("custom_roles: [{name: partner, kind: dimension}], compare: %s, sender: {table: sent}, receiver: {%s}", mode, cmp.Or(receiver, "table: received"))
}

const byPartner = ", split_by: partner"

// csvOf writes a table of the network to a file.
func csvOf(t *testing.T, db *testenv.DB, table string) string {
	t.Helper()
	lines := []string{strings.ReplaceAll(networkColumns, " ", "")}
	for _, row := range db.Strings("SELECT " + networkColumns + " FROM " + table) {
		lines = append(lines, strings.Join(row, ","))
	}
	file := filepath.Join(t.TempDir(), table+".csv")
	must(t, os.WriteFile(file, []byte(strings.Join(lines, "\n")+"\n"), 0o600))
	return file
}
