package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"whrecon/internal/testenv"
)

var placements = []sides[place]{
	{inPostgres, inClickHouse}, {inClickHouse, inMariaDB}, {inMariaDB, inPostgres},
	{inClickHouse, inPostgres}, {inMariaDB, inClickHouse}, {inPostgres, inMariaDB}, {inPostgres, inPostgres},
}

func TestOtherDatabasesAgreeWithOracle(t *testing.T) {
	t.Parallel()
	first, last := uint64(1), uint64(2)
	if os.Getenv("WHRECON_TEST_SEEDS") != "" {
		first, last = seeds(t)
	}
	for seed := first; seed <= last; seed++ {
		m, at, chance := modes[seed%5], placements[(seed-1)%7], []float64{0.03, 0.6, 0.2}[seed%3]
		t.Run(fmt.Sprintf("seed %d %s %v", seed, m.name, at), func(t *testing.T) {
			t.Parallel()
			d, g := newDatabases(t), newGenerator(seed, m)
			stories := g.stories(250)
			g.damage(stories, chance)
			sender, receiver := g.tables(stories)
			put := func(at place, name string, rows []row) (keys string) {
				if at == inClickHouse {
					d.load(name, g.layout(), rows...)
					return ""
				}
				changes := layout{}
				switch {
				case !g.versioned:
					changes["status_version"] = ""
				case strings.Contains(m.name, "time"):
					changes["status_version"] = standardIn(at)["occurred_at"]
				}
				if g.uuids {
					changes["event_id"] = "uuid"
				}
				d.put(at, name, changes, rows...)
				return "timezone: UTC"
			}
			keys := sides[string]{put(at.Sender, "sent", sender), put(at.Receiver, "received", receiver)}
			r, _ := d.drillDay(d.config(at, g.drill().pair, keys), g.now)
			agree(t, r.answer(), reconcile(g.rules, sender, receiver))
		})
	}
}

const unusualID = `it's \ лост`

// hidingPlaces has a day on which events are lost, or are at the receiver where only a search finds them.
// Both sides have many more rows on the days around it.
func hidingPlaces() (sent, received []row) {
	both := func(rows ...row) { sent, received = append(sent, rows...), append(received, rows...) }
	hide := func(id string, change func(*row)) {
		r := sale(id, noon.Add(time.Duration(len(sent))*time.Second))
		sent = append(sent, r)
		r.At = r.At.Add(-10 * oneDay)
		change(&r)
		received = append(received, r)
	}
	unlike := func(r *row) { r.Click, r.Hash = "", "" }
	both(sale("first", day), sale("last", day.Add(oneDay-time.Minute)), resendPulse())
	sent = append(sent, sale("lost", noon), sale(unusualID, noon.Add(time.Hour)))
	hide("moved", func(*row) {})
	hide("no-time", func(r *row) { r.At = time.Time{} })
	hide("Other-Case", func(r *row) { r.ID = ` {"othercase"}`; unlike(r) })
	hide("007", func(r *row) { r.ID = "7.0"; unlike(r) })
	hide("ид-1", func(r *row) { r.ID = "ид1"; unlike(r) })
	hide("by-click", func(r *row) { r.ID, r.Click, r.Hash = "new-1", strings.ToUpper(r.Click), "" })
	hide("by-payload", func(r *row) { r.ID, r.Click = "new-2", "" })
	hide("filtered", func(r *row) { r.At, r.Source = r.At.Add(10*oneDay), "hidden" })
	// A drill does not look this far, but a resend does.
	hide("far", func(r *row) { r.At = r.At.Add(-100 * oneDay) })
	for i := range 2000 {
		both(sale(fmt.Sprint("before-", i+1), day.Add(-3*oneDay-time.Duration(i)*15*time.Minute)))
	}
	return sent, received
}

var hidingKeys = sides[string]{Receiver: `where: "sender_id <> 'hidden'"`}

func TestOtherDatabasesAreSearchedAsClickHouseIs(t *testing.T) {
	t.Parallel()
	d := newDatabases(t)
	sent, received := hidingPlaces()
	// Only its content tells this event, and only if times are not compared.
	plain := sale("plain", day.Add(time.Hour))
	plain.Click, plain.Hash, plain.Amount = "", "", "777"
	sent = append(sent, plain)
	plain.ID, plain.At = "{txid}", day.Add(-time.Hour)
	received = append(received, plain)
	for _, at := range []place{inClickHouse, inPostgres, inMariaDB} {
		d.put(at, "sent", nil, sent...)
		d.put(at, "received", nil, received...)
	}
	for _, c := range []struct {
		at   sides[place]
		pair string
		want findings
	}{
		{placements[2], "", findings{Missing: 4, Rekeyed: 5, Unproven: 1, Changed: 2}},
		{placements[1], "ignore: [occurred_at]", findings{Missing: 3, Rekeyed: 6, Unproven: 1}},
	} {
		at := c.at
		want, _ := d.drillDay(d.config(sides[place]{inClickHouse, inClickHouse}, c.pair, hidingKeys), resendNow)
		want.finds(c.want)
		got, _ := d.drillDay(d.config(at, c.pair, hidingKeys), resendNow)
		agree(t, got.answer(), want.answer())
		if copied := got.copied(); copied < 10 || copied > 40 {
			t.Errorf("%v: %d rows were copied, want the day's and those that were found", at, copied)
		}
	}
}

func TestEveryCommandTakesOtherDatabases(t *testing.T) {
	t.Parallel()
	d, at := newDatabases(t), sides[place]{inPostgres, inMariaDB}
	sent, received := hidingPlaces()
	d.put(at.Sender, "sent", nil, sent...)
	d.put(at.Receiver, "received", nil, received...)

	var mu sync.Mutex
	var asked []string
	tracker := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		asked = append(asked, r.FormValue("id")+" "+r.FormValue("note"))
		// The other lost event arrives by itself at this moment, after the resend's first snapshot.
		lost := slices.DeleteFunc(slices.Clone(sent), func(s row) bool { return s.ID != "lost" && s.ID != unusualID })
		d.add(at.Receiver, "received", standardIn(at.Receiver), lost...)
	}))
	defer tracker.Close()
	f := d.config(at, fmt.Sprintf(`lookback: 10d, redeliver: {url: "%s/?id={event_id}&note={note}", rate: 0.9, look_every: 1s, fields: {note: "geo || '/' || amount_minor::int"}}`,
		tracker.URL), hidingKeys)
	window := []string{"--json", "--day", day.Format(time.DateOnly)}

	r, export := d.drillDay(f, resendNow)
	r.finds(findings{Missing: 3, Rekeyed: 5, Unproven: 1, Changed: 2})
	mentions(t, d.command(f, resendNow, "trace", "007", "--json").stdout.String(), "rekeyed", `"7.0"`)
	mentions(t, d.command(f, resendNow, append([]string{"statement"}, window...)...).exits(exitDiffers).stdout.String(), `"missing": "-3000"`, `"other_id": "-5000"`, `"other_period": "-2000"`)

	d.command(f, day.Add(oneDay+2*time.Hour), "run", "--since", day.Format(time.RFC3339)).exits(exitDiffers)
	mentions(t, f.run("history", "--json").stdout.String(), `"missing": 3`, `"rekeyed": 5`)

	dir := t.TempDir()
	key, ours, theirs := filepath.Join(dir, "key"), filepath.Join(dir, "ours"), filepath.Join(dir, "theirs")
	must(t, os.WriteFile(key, []byte(strings.Repeat("0123456789abcdef", 4)), 0o600))
	d.command(f, resendNow, append([]string{"digest", "--side", "sender", "--key-file", key, "--out", ours}, window...)...).exits(exitMatch)
	d.command(f, resendNow, "compare", ours, "--side", "receiver", "--key-file", key, "--reply", theirs).exits(exitDiffers)
	mentions(t, d.command(f, resendNow, "compare", theirs, "--side", "sender", "--key-file", key, "--json").exits(exitDiffers).stdout.String(), `"differs"`)

	d.command(f, resendNow, "redeliver", export, "--send", "--json").resendResult()
	equal(t, "requests", asked, []string{"lost DE/1000"})
	equal(t, "events that are there once", d.command(f, resendNow, "verify", export, "--json").resendResult().Fates["once"].Events, 3)
}

// The receiver has no recorded_at by which to tell that its row is newer than the sender's snapshot.
func TestOtherDatabaseThatIsWrittenToAndLosesItsConnection(t *testing.T) {
	t.Parallel()
	d, bare := newDatabases(t), layout{"recorded_at": ""}
	d.put(inPostgres, "sent", nil, sale("e1", noon), sale("lost", noon))
	d.put(inClickHouse, "received", bare, sale("e1", noon))
	f := d.config(placements[0], "", sides[string]{})

	receiver, proxy := testenv.ClickHouseProxy(t, d.ReaderDSN)
	write := sync.OnceFunc(func() {
		d.add(inPostgres, "sent", standardIn(inPostgres), sale("e2", noon))
		d.insert("received", standard.with(bare), sale("e2", noon))
	})
	lookUps := 0
	proxy.Before(func(request string) {
		if request == "totals" {
			write()
		}
		if request != "look_up" {
			return
		}
		// By the second, the drill has taken a new snapshot of its own accord.
		if lookUps++; lookUps == 2 {
			d.other[inPostgres].Exec("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE usename = $1", d.other[inPostgres].Name)
		}
	})
	f.env = append(f.env, "RECEIVED="+receiver)
	r, _ := d.drillDay(f, longPast)
	equal(t, "rows", r.finds(findings{Missing: 1}).Totals.Sender.Rows, 3)
	mentions(t, r.stderr.String(), "trying again after: reading from PostgreSQL")
}

func TestWatermarkCopiesASampleOfOtherDatabase(t *testing.T) {
	t.Parallel()
	d := newDatabases(t)
	d.table("sent", "event_id String, occurred_at DateTime", "")
	d.other[inPostgres].Exec(`CREATE TABLE received AS SELECT n AS event_id, at AS occurred_at, at + interval '3 hours' AS recorded_at
		FROM generate_series(1, 100000) n, LATERAL (SELECT timestamptz '2025-11-30 21:00' - n * interval '6 seconds' AS at) times`)
	r, _ := d.drillDay(d.config(placements[3], "", sides[string]{}), longPast)
	if lag := longPast.Sub(r.report().Watermark); lag < 3*time.Hour || lag > 3*time.Hour+20*time.Minute || r.copied() > 30_000 {
		t.Errorf("the watermark is %s behind, from %d rows; want 3h15m from about a quarter of the rows", lag, r.copied())
	}
}

// Each column holds the same values as ClickHouse's, in a type of the other database.
func TestOtherDatabasesTypes(t *testing.T) {
	t.Parallel()
	const pair = `timezone: Europe/Berlin, custom_roles: [{name: fee, kind: money}, {name: rate, kind: money}, {name: exact, kind: money},
		{name: big, kind: text}, {name: flag, kind: text}, {name: raw, kind: text}, {name: code, kind: text}, {name: born, kind: text}]`
	d := newDatabases(t)
	d.table("received", `event_id String, occurred_at DateTime64(6, 'UTC'), status_version UInt8, status String, amount Nullable(Decimal(38, 6)), currency String,
		fee Nullable(Decimal(18, 2)), rate Nullable(Float64), exact Nullable(Decimal(38, 10)), big String, flag String, raw String, code String, born String`,
		`('0A000000-0000-0000-0000-0000000000F1', '2025-03-09 23:00:00.000001', 1, 'paid', 9007199254740993.01, 'USD',
			12345.67, 0.1234567890123, 1234567890123456789012.0000000001, '18446744073709551615', 'true', 'a\0\xff', 'ab', '1960-02-29'),
		('0a000000-0000-0000-0000-0000000000f2', '2025-03-10 22:59:59.999999', 2, 'new', NULL, 'EUR', NULL, NULL, NULL, '', '', '', '', '')`)
	d.other[inPostgres].Exec(`CREATE TYPE state AS ENUM ('new', 'paid');
		CREATE TABLE sent (event_id uuid, "madeAt" timestamp, status_version smallint, status state, amount numeric(22, 2), currency char(5),
			fee real, rate float8, exact numeric, big numeric(20), flag bool, raw bytea, code text, born date);
		INSERT INTO sent VALUES ('0a000000-0000-0000-0000-0000000000f1', '2025-03-09 19:00:00.000001', 1, 'paid', 9007199254740993.01, 'USD',
			12345.67, 0.1234567890123, 1234567890123456789012.0000000001, 18446744073709551615, true, '\x6100ff', 'ab', '1960-02-29');
		INSERT INTO sent (event_id, "madeAt", status_version, status, currency) VALUES ('0a000000-0000-0000-0000-0000000000f2', '2025-03-10 18:59:59.999999', 2, 'new', 'EUR');
		INSERT INTO sent ("madeAt") VALUES (NULL), ('-infinity'), ('infinity'), ('0044-03-15 BC'), ('20000-01-01'), ('2025-03-09 18:59:59.999999'), ('2025-03-10 19:00');
		ALTER ROLE ` + d.other[inPostgres].Name + ` SET datestyle = 'German'; ALTER ROLE ` + d.other[inPostgres].Name + ` SET extra_float_digits = -10`)
	d.other[inMariaDB].Exec(`SET sql_mode = '';
		CREATE TABLE sent (event_id binary(16), madeAt datetime(6), status_version tinyint(3) unsigned zerofill, status enum('new', 'paid'), amount decimal(18, 2) unsigned,
			currency char(5) CHARACTER SET latin1, fee float, rate double, exact decimal(60, 10), big bigint unsigned, flag bit(1), raw varbinary(9), code text, born date);
		INSERT INTO sent VALUES (x'0a0000000000000000000000000000f1', '2025-03-09 19:00:00.000001', 1, 'paid', 9007199254740993.01, 'USD',
			12345.67, 0.1234567890123, 1234567890123456789012.0000000001, 18446744073709551615, 1, x'6100ff', 'ab', '1960-02-29');
		INSERT INTO sent (event_id, madeAt, status_version, status, currency) VALUES (x'0a0000000000000000000000000000f2', '2025-03-10 18:59:59.999999', 2, 'new', 'EUR');
		INSERT INTO sent (madeAt) VALUES (NULL), ('0000-00-00'), ('1000-01-01'), ('9999-12-31'), ('2025-03-09 18:59:59.999999'), ('2025-03-10 19:00')`)
	for at, flag := range map[place]string{inPostgres: "flag", inMariaDB: `"if(flag = '', '', '1')"`} {
		// New York's clocks changed on the 9th.
		keys := sides[string]{"timezone: America/New_York, columns: {occurred_at: madeAt}", "columns: {flag: " + flag + "}"}
		r, _ := d.drillDay(d.config(sides[place]{at, inClickHouse}, pair, keys), longPast)
		rep := r.finds(findings{})
		equal(t, "rows", rep.Totals.Sender.Rows, 2)
		equal(t, "warnings", rep.Warnings, []string{"The sender has rows with no occurred_at, which are in no window: 3."})
	}
}

func TestInitAndCheckOnOtherDatabases(t *testing.T) {
	t.Parallel()
	d := newDatabases(t)
	d.other[inPostgres].Exec(`CREATE TABLE orders AS SELECT 'o' || n AS order_id, timestamp '2025-03-10' + n * interval '1 minute' AS created_at,
		'approved' AS status, (n + 100) * 10000 AS payout_micros, 'USD' AS currency, 'DE' AS geo FROM generate_series(1, 300) n`)
	d.other[inMariaDB].Exec(`CREATE TABLE conversions AS SELECT concat('o', seq) AS order_id, (1741564800 + seq * 60) * 1000 AS created_at,
		'approved' AS status, (seq + 100) / 10 AS payout, 'USD' AS currency, ' de' AS geo FROM seq_1_to_300;
		ALTER TABLE conversions MODIFY payout decimal(10, 2), ADD INDEX (created_at)`)
	f := newConfigFile(t, "", "")
	f.env = append(withEngine(t), "WHRECON_SENDER_DSN="+d.dsn(inPostgres), "WHRECON_RECEIVER_DSN="+d.dsn(inMariaDB))
	mentions(t, f.run("init", "--sender", "orders", "--receiver", "conversions").exits(exitMatch).output(), "The sender's times have no zone, and are read as UTC")
	if strings.Contains(f.text(), "s3cr3t") {
		t.Errorf("the config holds the password:\n%s", f.text())
	}
	c := f.check(exitMatch)
	equal(t, "warnings", len(c.Warnings), 2)
	mentions(t, fmt.Sprint(c.Notes), "No index of the sender's table starts with created_at")
	// The advice on the amounts and the GEO is in MariaDB's SQL.
	f.follow(c)
	equal(t, "rows", f.drill().finds(findings{}).Totals.Receiver.Rows, 300)
}

func TestOtherDatabasesRefusals(t *testing.T) {
	t.Parallel()
	d := newDatabases(t)
	for _, at := range []place{inClickHouse, inPostgres, inMariaDB} {
		d.put(at, "sent", nil)
		d.put(at, "received", nil)
	}
	for _, c := range []struct {
		at               place
		pair, keys, want string
	}{
		{inPostgres, "delivery_log: {table: log}", "", "delivery_log: it must be in ClickHouse"},
		{inClickHouse, "delivery_log: {table: log, dsn: 'mysql://reader@127.0.0.1:1/log'}", "", "delivery_log: it must be in ClickHouse"},
		{inClickHouse, "", "timezone: UTC", "sender.timezone: is for a file, or a table in PostgreSQL or MySQL"},
		{inMariaDB, "", "final: true", "sender.final: is for a table in ClickHouse"},
		{inMariaDB, "timezone: Europe/Berlin", "", "sender.timezone: missing; occurred_at is a time with no zone"},
		{inMariaDB, "", "columns: {geo: gep}", `sender.columns.geo: no column "gep"`},
		{inMariaDB, "", "columns: {geo: max(geo)}", "sender.columns.geo: MariaDB cannot use this SQL"},
		{inMariaDB, "", "columns: {occurred_at: geo}", "CAST(geo AS DATETIME(6))"},
		{inPostgres, "", "columns: {status_version: amount_minor}", "CAST(amount_minor AS bigint)"},
		{inPostgres, "", "where: geo", "sender.where: PostgreSQL cannot use this SQL"},
	} {
		r, _ := d.drillDay(d.config(sides[place]{c.at, inClickHouse}, c.pair, sides[string]{Sender: c.keys}), longPast)
		r.fails(exitUsage, c.want)
	}
	f := d.config(placements[0], "", sides[string]{})
	f.env = append(f.env, "WHRECON_CACHE="+t.TempDir(), "WHRECON_ENGINE_LIB=")
	mentions(t, f.drill().exits(exitUsage).output(), "tables in PostgreSQL are read by a local ClickHouse", "whrecon engine fetch")
}

func TestJobCopiesOnlyWhatChangedInOtherDatabases(t *testing.T) {
	t.Parallel()
	const perHour, days = 20, 5
	d, in := newDatabases(t), sides[place]{inPostgres, inMariaDB}
	sent := steadySales(days*24+4, perHour)
	lost, received := everyNth(sent, 2*24*perHour, 30)
	d.put(in.Sender, "sent", nil, sent...)
	d.put(in.Receiver, "received", nil, received...)
	f := d.config(in, "", sides[string]{})
	copiedAt := func(hour int) (rows int) {
		t.Helper()
		log := d.command(f, at(hour), "run", "--since", day.Format(time.RFC3339), "--log", "text").exits(exitMatch).output()
		for _, found := range regexp.MustCompile(`msg=copied .* side=sender rows=(\d+)`).FindAllStringSubmatch(log, -1) {
			rows += atoi(t, found[1])
		}
		return rows
	}
	copiedAt(days * 24)
	mentions(t, f.run("history", "--json").stdout.String(), `"missing": 1`)

	// The daily pass reads the day that has closed, and finds a lost event's update in an old one.
	update := lost[0].next("approved", at(80))
	update.At = at(80)
	d.add(in.Sender, "sent", standardIn(in.Sender), update)
	d.add(in.Receiver, "received", standardIn(in.Receiver), update)
	if rows := copiedAt(days*24 + 1); rows == 0 || rows > (3*24+1)*perHour {
		t.Errorf("the daily pass copied %d of the sender's rows; want at most those of three days", rows)
	}
	mentions(t, f.run("history", "--json").stdout.String(), `"status_mismatch": 1`)
	equal(t, "the sender's rows that a quiet run copies", copiedAt(days*24+2), perHour)
}
