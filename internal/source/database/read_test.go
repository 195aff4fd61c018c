package database

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"whrecon/internal/planner"
	"whrecon/internal/recon"
	"whrecon/internal/spelling"
	"whrecon/internal/testenv"
	"whrecon/internal/timeset"
)

func withIDs(exact bool, ids ...string) planner.Need {
	return planner.Need{Times: timeset.All(), Matches: []planner.Match{{Role: recon.EventID, Texts: ids, Exact: exact}}}
}

// The table has equal rows, and is emptied once the snapshot has been taken.
func TestEachRowIsGivenOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, s server) {
		random := rand.New(rand.NewPCG(1, 2))
		type stored struct {
			id     string
			second int64
			passes bool
		}
		var rows []stored
		var values [][]any
		for range 300 {
			id, hour, flag := random.IntN(20)+1, random.IntN(13), []any{nil, 0, 1}[random.IntN(3)]
			row, at := stored{second: timeset.First, passes: flag == 1}, any(nil)
			if hour < 12 {
				row.second, at = day.Unix()+int64(hour)*3600, day.Add(time.Duration(hour)*time.Hour)
			}
			row.id = fmt.Sprintf("%d/%d/%v", id, hour, row.passes)
			rows, values = append(rows, row), append(values, []any{row.id, at, flag})
		}
		s.Exec("CREATE TABLE t (event_id varchar(20), occurred_at timestamp NULL, flag int)")
		r := s.reader("where: flag = 1")
		for range 10 {
			s.Insert("t", values)
			must(t, r.Renew(t.Context()))
			s.Exec("DELETE FROM t")
			var given []string
			for range 8 {
				need := during(day.Add(time.Duration(random.IntN(12))*time.Hour), time.Duration(random.IntN(4))*time.Hour)
				wanted := ""
				if random.IntN(2) == 0 {
					wanted = rows[random.IntN(len(rows))].id
					need = withIDs(random.IntN(2) == 0, wanted)
				}
				need.Unfiltered = random.IntN(2) == 0
				given = append(given, read(t, r, need)...)
				for _, row := range rows {
					inTime := len(need.Times.Intersect(timeset.Of(timeset.Span{From: row.second, To: row.second + 1}))) > 0
					if inTime && (row.passes || need.Unfiltered) && (wanted == "" || wanted == row.id) && !slices.Contains(given, row.id) {
						t.Fatalf("%+v was not given for %+v", row, need)
					}
				}
			}
			given = append(given, read(t, r, planner.Need{Times: timeset.All(), Unfiltered: true})...)
			var all []string
			for _, row := range rows {
				all = append(all, row.id)
			}
			equal(t, "all rows", slices.Sorted(slices.Values(given)), slices.Sorted(slices.Values(all)))
		}
	})
}

func TestMatchesFindEverySpelling(t *testing.T) {
	const uuid = "0a000000-0000-0000-0000-0000000000f0"
	onBoth(t, func(t *testing.T, s server) {
		for _, c := range []struct {
			columnType, stored string
			// asked starts with the value's own spelling.
			asked []string
		}{
			{"varchar(40)", "'Ab-10'", []string{"Ab-10", "ab10", ` "AB-10"`, "{00ab10.00}"}},
			{"text", "' {0Ab-10.0}\t'", []string{" {0Ab-10.0}\t", "ab10"}},
			{"char(10)", "'Ii'", []string{"Ii", "ii", "II"}},
			{s.either(`text COLLATE "tr-x-icu"`, "varchar(9) COLLATE utf8mb4_turkish_ci"), "'Ii'", []string{"Ii", "ii", "II"}},
			{s.either("text", "varchar(9) CHARACTER SET latin1"), "'é-1'", []string{"é-1", "é1"}},
			{"varchar(9)", "'K'", []string{"K"}},
			{"varchar(9)", s.either(`'a\''b'`, `'a\\''b'`), []string{`a\'b`, `A\'B`}},
			{"varchar(9)", "'a'') --'", []string{"a') --"}},
			{"varchar(9)", "NULL", []string{""}},
			{s.either("bytea", "varbinary(9)"), s.either(`'\x41ff'`, "x'41ff'"), []string{"A\xff", "a\xff"}},
			{"int", "-70", []string{"-70", "70", "0070.0"}},
			{s.either("numeric(20)", "bigint unsigned"), "18446744073709551615", []string{"18446744073709551615", "'18446744073709551615.0'"}},
			{"decimal(9, 2)", "12.50", []string{"12.5"}},
			{"uuid", "'" + uuid + "'", []string{uuid, strings.ToUpper(uuid), "{a0000000000000000000000000000F0}"}},
			{s.either("uuid", "binary(16)"), s.either("'", "x'") + strings.ReplaceAll(uuid, "-", "") + "'", []string{uuid, strings.ToUpper(uuid)}},
			{"uuid", "'00000000-0000-0000-0000-000000000000'", []string{""}},
		} {
			s.Exec(fmt.Sprintf("CREATE TABLE t (event_id %s, part int, occurred_at timestamp NULL); INSERT INTO t VALUES (%s, 1, NULL), (%[2]s, 2, NULL)", c.columnType, c.stored))
			r := s.reader("columns: {event_id: [event_id, part]}")
			for i, text := range c.asked {
				for _, exact := range []bool{false, i == 0} {
					must(t, r.Renew(t.Context()))
					id := strings.ReplaceAll(text, `\`, `\\`) + "|1"
					equal(t, "parts", spelling.KeyParts(id)[0], text)
					// The other IDs fit no column's type or encoding.
					found := read(t, r, withIDs(exact, id, "日本\x00|x", strings.Repeat("9", 40)+"|"+strings.Repeat("9", 40)))
					equal(t, fmt.Sprintf("rows of %s %s for %q", c.columnType, c.stored, text), len(found), 1)
				}
			}
			r.Close()
			s.Exec("DROP TABLE t")
		}
	})
}

func TestRowsThatLackAnID(t *testing.T) {
	onBoth(t, func(t *testing.T, s server) {
		s.Exec("CREATE TABLE t (event_id varchar(20), occurred_at timestamp NULL)")
		s.Insert("t (event_id)", [][]any{{nil}, {"-1"}, {"N/A"}, {"real"}, {"${txid}"}, {"{txid}"}})
		need := planner.Need{Times: timeset.All(), Matches: []planner.Match{{LacksID: true}}}
		equal(t, "IDs", read(t, s.reader(""), need), []string{"", "${txid}", "-1", "N/A", "{txid}"})
	})
}

func TestTimes(t *testing.T) {
	at := func(text string) time.Time {
		parsed, err := time.Parse(time.DateTime, text)
		must(t, err)
		return parsed
	}
	onBoth(t, func(t *testing.T, s server) {
		wall := s.either("timestamp", "datetime(6)")
		for _, c := range []struct{ columnType, stored, zone, want string }{
			{s.either("timestamptz(3)", "timestamp(3)"), "'2025-03-10 14:59:59.999'", "Europe/Berlin", "2025-03-10 14:59:59.999"},
			{wall, "'2025-03-10 14:00:00'", "UTC", "2025-03-10 14:00:00"},
			{wall, "'2025-03-10 14:00:00'", "Asia/Kathmandu", "2025-03-10 08:15:00"},
			// Clocks skipped the second of these, and showed the fourth twice.
			{wall, "'2025-03-30 01:59:59.5'", "Europe/Berlin", "2025-03-30 00:59:59.5"},
			{wall, "'2025-03-30 02:30:00'", "Europe/Berlin", "2025-03-30 01:30:00"},
			{wall, "'2025-03-30 03:00:00'", "Europe/Berlin", "2025-03-30 01:00:00"},
			{wall, "'2025-10-26 02:30:00'", "Europe/Berlin", "2025-10-26 00:30:00"},
			{wall, "'2025-10-26 03:00:00'", "Europe/Berlin", "2025-10-26 02:00:00"},
			{"int", "1741615199", "Europe/Berlin", "2025-03-10 13:59:59"},
			{"bigint", "1741615199999", "UTC", "2025-03-10 13:59:59.999"},
			{"bigint", "1741615199999999999", "UTC", "2025-03-10 13:59:59.999999999"},
			{"decimal(16, 6)", "1741615199.999999", "UTC", "2025-03-10 13:59:59.999999"},
			{"double precision", "1741615199.123", "UTC", "2025-03-10 13:59:59.123"},
		} {
			s.Exec(fmt.Sprintf("CREATE TABLE t (event_id int, occurred_at %s); INSERT INTO t VALUES (1, %s)", c.columnType, c.stored))
			r, want, name := s.reader("timezone: "+c.zone), at(c.want), c.columnType+" "+c.stored
			equal(t, "rows hours before "+name, read(t, r, during(want.Add(-5*time.Hour), 2*time.Hour)), nil)
			_, times, err := readRows(t.Context(), r, during(want.Truncate(time.Second), time.Second))
			must(t, err)
			equal(t, name, times, []time.Time{want})
			equal(t, "further rows of "+name, read(t, r, everything), nil)

			grid := recon.NewGrid(recon.Window{Start: want.Truncate(time.Hour).Add(-3 * time.Hour), End: want.Truncate(time.Hour).Add(3 * time.Hour)}, time.UTC)
			hours, err := r.HourSums(t.Context(), grid)
			must(t, err)
			equal(t, "the hours of "+name, []uint64{uint64(len(hours)), hours[3].Rows}, []uint64{1, 1})
			r.Close()
			s.Exec("DROP TABLE t")
		}
	})
}

func TestValueThatCannotBeReadIsAnError(t *testing.T) {
	onBoth(t, func(t *testing.T, s server) {
		s.Exec(s.either("CREATE TABLE t AS SELECT 1 AS event_id, now() AS occurred_at, 'NaN'::numeric(9, 2) AS amount",
			"SET sql_mode = ''; CREATE TABLE t (event_id int, occurred_at datetime); INSERT INTO t VALUES (1, '2025-03-00')"))
		_, _, err := readRows(t.Context(), s.reader(""), everything)
		fails(t, err, s.either("sender.columns.amount: NaN is not a number", "sender.columns.occurred_at: 2025-03-00 00:00:00 is not a date"))
	})
}

func TestHourSumsChangeWithAnyMappedValue(t *testing.T) {
	onBoth(t, func(t *testing.T, s server) {
		s.Exec(`CREATE TABLE t (event_id varchar(9), occurred_at timestamp NULL, status varchar(9), geo varchar(9), amount float4, other int);
			INSERT INTO t VALUES ('a', '2025-03-10 00:10', 'new', 'x', 12345.67, 0), ('b', '2025-03-10 00:50', 'paid', NULL, 1, 0), ('c', '2025-03-10 01:00', '', '', 1, 0)`)
		r, grid := s.reader(""), recon.NewGrid(recon.Window{Start: day, End: day.AddDate(0, 0, 1)}, time.UTC)
		sums := func() map[recon.Hour]recon.Checksum {
			must(t, r.Renew(t.Context()))
			hours, err := r.HourSums(t.Context(), grid)
			must(t, err)
			return hours
		}
		before := sums()
		equal(t, "rows", []uint64{before[0].Rows, before[1].Rows}, []uint64{2, 1})
		s.Exec("UPDATE t SET other = 1 WHERE event_id = 'a'")
		equal(t, "after a change to no role", sums(), before)
		for _, change := range []string{"status = 'NEW'", "status = 'NEW '", "status = 'NE', geo = 'W x'", "amount = 12345.68", "occurred_at = '2025-03-10 00:11'"} {
			s.Exec("UPDATE t SET " + change + " WHERE event_id = 'a'")
			after := sums()
			equal(t, "the hours that "+change+" changed", []bool{after[0] != before[0], after[1] != before[1]}, []bool{true, false})
			before = after
		}
	})
}

func TestPortions(t *testing.T) {
	onBoth(t, func(t *testing.T, s server) {
		s.numbered(100)
		r := s.reader(`columns: {recorded_at: "CASE WHEN event_id <> 'e50' THEN occurred_at + 10 END"}`)
		written := planner.Written{Times: during(day, 55*time.Second).Times, ByRecorded: true}
		for want, need := range map[string]planner.Need{
			"e1 e100":  {Portion: planner.EndRows},
			"e100 e99": {Portion: planner.LastRows, Rows: 2},
			"e45 e50":  {Portion: planner.LastWritten, Written: written},
			"e40 e50":  {Portion: planner.WrittenRows, Written: planner.Written{Times: during(day.Add(49*time.Second), time.Second).Times, ByRecorded: true}},
		} {
			must(t, r.Renew(t.Context()))
			need.Times = timeset.OfWindows(recon.TrueTimes)
			equal(t, "rows", strings.Join(read(t, r, need), " "), want)
		}
		count, err := r.Count(t.Context(), during(day, time.Minute).Times)
		must(t, err)
		equal(t, "count", count, 60)
	})
}

func TestTooManyRowsAreRefusedBeforeAnyIsCopied(t *testing.T) {
	onBoth(t, func(t *testing.T, s server) {
		s.numbered(100)
		s.Exec(s.either("ANALYZE t", "ANALYZE TABLE t"))
		r := s.reader("")
		r.MaxRows = 60
		equal(t, "rows", len(read(t, r, during(day, time.Minute))), 60)
		_, _, err := readRows(t.Context(), r, everything)
		fails(t, err, "replicate the table into ClickHouse")
		equal(t, "rows read", r.given.rows, 60)
	})
}

func TestTooManyMatchesTurnToSpans(t *testing.T) {
	s := server{testenv.Postgres(t), t, true}
	s.numbered(5)
	r := s.reader("")
	r.maxPicked = 1
	_, _, err := readRows(t.Context(), r, withIDs(true, "e1", "e2"))
	equal(t, "starts over", errors.Is(err, ErrStartOver), true)
	must(t, r.Renew(t.Context()))
	equal(t, "rows", len(read(t, r, withIDs(true, "e1", "e2"))), 5)
}

func TestLongListsTakeSeveralStatements(t *testing.T) {
	onBoth(t, func(t *testing.T, s server) {
		s.numbered(100)
		ids := []string{"e1"}
		for i := range 2 * listedValues {
			ids = append(ids, fmt.Sprintf("absent-%0100d", i))
		}
		r, need := s.reader(""), withIDs(true, append(ids, "e2", "e1")...)
		equal(t, "has several", len(r.matching(need.Matches)) > 1, true)
		equal(t, "rows", read(t, r, need), []string{"e1", "e2"})
	})
}

func TestUniqueKeyShowsATableOfStates(t *testing.T) {
	onBoth(t, func(t *testing.T, s server) {
		for key, want := range map[string]bool{
			"UNIQUE (event_id)": true, "PRIMARY KEY (partner, event_id)": true, "UNIQUE (event_id, status_version)": false, "PRIMARY KEY (id)": false,
		} {
			s.Exec("CREATE TABLE t (id int, event_id int, partner int, status_version int, occurred_at timestamp NULL, " + key + ")")
			r := s.reader("where: partner = 1")
			equal(t, key, r.Describe().KeepsLastState, want)
			r.Close()
			s.Exec("DROP TABLE t")
		}
	})
}
