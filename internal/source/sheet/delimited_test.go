package sheet

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"whrecon/internal/recon"
)

const (
	header = "event_id,occurred_at,amount,geo\n"
	row1   = "007,2026-07-31 10:00:01,1234.56,Köln\n"
	row2   = "e2,2026-08-01 11:20:02,-3,NA\n"
	clean  = header + row1 + row2
)

var both = []string{"007|2026-07-31 10:00:01|1234.56|Köln", "e2|2026-08-01 11:20:02|-3|NA"}

func csvOf(text string) files { return files{"a.csv": text} }

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(clean, ",", "\t"))
	latin, _ := charmap.Windows1252.NewEncoder().String(clean)
	for _, e := range []example{
		{name: "clean", files: csvOf(clean), words: words("2 rows, from 2026-07-31 10:00:01 UTC to 2026-08-01 11:20:02 UTC")},
		{name: "BOM and CRLF", files: csvOf("\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"))},
		{name: "CR alone", files: csvOf(strings.ReplaceAll(clean, "\n", "\r"))},
		{name: "CR CR LF after quotes", files: csvOf(strings.NewReplacer(",", `","`, "\n", "\"\r\r\n\"").Replace(`"`+strings.TrimSpace(clean)) + "\"\r\r\n")},
		{name: "bars", files: csvOf(strings.ReplaceAll(clean, ",", "|"))},
		{name: "padded", files: csvOf(strings.ReplaceAll(strings.Replace(clean, "Köln", `"Köln"`, 1), ",", ", "))},
		{name: "UTF-16 with its BOM", files: files{"a.txt": utf16}},
		{name: "a named encoding", keys: "encoding: windows-1252", files: csvOf(latin)},
		{name: "a BOM outranks the named encoding", keys: "encoding: cp1251", files: csvOf("\ufeff" + clean)},
		{name: "gzip", files: files{"A.CSV.GZ": zipped(clean)}},
		{name: "headers", files: csvOf(" Event ID,occurredAt,AMOUNT,\"Geo\n\"\n" + row1 + row2)},
		{name: "no last line break", files: csvOf(strings.TrimSpace(clean)), words: words("No line break ends a.csv line 3")},
		{name: "titles", files: csvOf("sep=,\nThe \"July\" report; all, event_id\n\nMade,2026-08-02\n" + clean), words: words("title above the header: a.csv line 1 and 2 more")},
		{name: "empty rows", files: csvOf(header + "\n,,,\n" + row1 + " \n" + row2 + "\n"), words: words("empty: a.csv line 3 and 1 more")},
		{name: "totals and a remark", files: csvOf(clean + "Grand total:,,\"1,231.56\",\nExported by Ann\n"), words: words("totals: a.csv line 4", "remark below the rows: a.csv line 5")},
		{name: "files joined end to end", files: csvOf(header + row1 + ",Total,1234.56\n" + header + row2), words: words("repeat of the header: a.csv line 4")},
		{name: "a glob's own orders", files: files{"a.csv": header + row1, "b.tsv": "geo\tnote\tAmount\toccurred at\tevent-id\nNA\t\t-3\t1785583202\te2\n"}},
		{
			name: "a partner's", keys: `timezone: Europe/Moscow, columns: {event_id: номер ЗАКАЗА, occurred_at: Дата, amount: "Сумма, руб.", geo: "` + "`Partner's city`" + `"}`,
			files: csvOf("Отчёт\nНомер заказа;Дата;Сумма, руб.;Partner's city\n007;31.07.2026 13:00:01;1\u00a0234,56;Köln\ne2;01.08.2026 14:20:02;−3;NA\nИтого;;1 231,56;\n"),
		},
		{
			name: "later cells settle earlier ones", files: files{
				"a.csv": header + "e2,01/08/2026 11:20:02,\"-3,000\",NA\n", "b.csv": header + "007,31/07/2026 10:00:01,\"1.234,56\",Köln\n"},
			rows: []string{"e2|2026-08-01 11:20:02|-3.000|NA", both[0]}, words: words(`read as dmy, because of "31/07/2026 10:00:01" in b.csv line 2`, "is a comma"),
		},
		{
			name: "settings settle", keys: "date_order: mdy, decimal: point, trim: false", files: csvOf(header + "a ,03/04/26 1:02 PM,\"1,234\", x\n"),
			rows: []string{"a |2026-03-04 13:02:00|1234| x"},
		},
		{
			name: "rows that only look like totals", files: csvOf(header + "total,2026-07-31 10:00:01,5,\n,2026-07-31 10:00:02,6,\n,,7,\nTotal,,8,DE\n"),
			rows: []string{"total|2026-07-31 10:00:01|5|", "|2026-07-31 10:00:02|6|", "||7|", "Total||8|DE"},
		},
		{
			name: "none", files: csvOf(header + "12e34,0000-00-00 00:00:00,NULL,\\N\nNULL,1970-01-01 00:00:00,\\N, DE\n"),
			rows: []string{"12e34|||", "|||DE"}, words: words("Space was taken from around a cell: a.csv line 3"),
		},
		{
			name: "a composite key and SQL", keys: `where: "Geo != 'amount'", columns: {event_id: [event id, geo], amount: null, geo: "upper(Geo)"}`,
			files: csvOf(header + row2), rows: []string{"e2|NA|2026-08-01 11:20:02|NA"},
		},
		{name: "only a header", files: csvOf(header), rows: []string{}, words: words("0 rows")},
	} {
		if e.rows == nil {
			e.rows = both
		}
		e.check(t)
	}
}

func TestRefusals(t *testing.T) {
	cell := func(id, at, amount string) files { return csvOf(clean + fmt.Sprintf("%q,%q,%q,DE\n", id, at, amount)) }
	const at = "2026-07-31 10:00:01"
	long := clean + strings.Repeat(row1, 5000)
	for _, e := range []example{
		{name: "day or month", files: cell("e", "03/04/2026 10:00", "1"), words: words("a.csv line 4", `"03/04/2026 10:00"`, `"date_order: dmy"`)},
		{name: "short year", files: cell("e", "31/07/26 10:00", "1"), words: words("line 4", "two digits", "date_order")},
		{name: "both orders", files: csvOf(header + "a,31/07/2026,1,\nb,07/31/2026,1,\n"), words: words("line 3", "line 2", "one way")},
		{name: "against the setting", keys: "decimal: comma", files: csvOf(clean), words: words("line 2", "the setting says comma")},
		{name: "thousands or decimals", files: csvOf(header + row2 + "e," + at + ",\"1,234\",\n"), words: words("line 3", `"1,234"`, `"decimal: point"`)},
		{name: "both marks", files: cell("e", at, "12,5"), words: words("line 4", `"1234.56" in a.csv line 2`)},
		{name: "skipped hour", keys: "timezone: Europe/Berlin", files: cell("e", "2026-03-29 02:30:00", "1"), words: words("line 4", "does not exist", "timezone")},
		{name: "repeated hour", keys: "timezone: Europe/Berlin", files: cell("e", "2026-10-25 02:30:00", "1"), words: words("line 4", "occurs twice")},
		{name: "no time", files: cell("e", "2026-02-30 10:00:00", "1"), words: words("line 4", "not a time")},
		{name: "no number", files: cell("e", at, "n/a"), words: words("line 4", `column "amount"`)},
		{name: "a sign with no currency", files: cell("e", at, "$5"), words: words("line 4", "currency")},
		{name: "a ruined ID", files: cell("1.23E+17", at, "1"), words: words("line 4", "1.23E+17", "as text")},
		{name: "a ruined ID, with a comma", files: cell("1,23457E+17", at, "1"), words: words("line 4")},
		{name: "space around an ID", files: cell("e ", at, "1"), words: words("line 4", `"trim: true"`)},
		{name: "mixed versions", files: csvOf("event_id,occurred_at,status_version\na," + at + ",1\nb," + at + "," + at + "\n"), words: words("line 3", "integer")},
		{name: "not UTF-8", files: csvOf(long + "e," + at + ",1,K\xf6ln\n"), words: words("line 5004", "encoding")},
		{name: "not the named encoding", keys: "encoding: windows-1251", files: csvOf(header + "\x98"), words: words("line 2", "encoding")},
		{name: "gzip under another name", files: csvOf(zipped(clean)), words: words("line 1", ".gz")},
		{name: "a short row", files: csvOf(clean + "e3,2026-07-3"), words: words("line 4", "cut short")},
		{name: "an ID alone after a gap", files: csvOf(clean + "\ne3"), words: words("line 5", "cut short")},
		{name: "a long row", files: csvOf(clean + "e," + at + ",1,5,\n"), words: words("line 4", "separator")},
		{name: "an open quote", files: csvOf("Title\n" + clean + "\"e3,\n" + row1), words: words("line 5", "quote")},
		{name: "an open quote in a large file", files: csvOf(clean + `"` + strings.Repeat(row1, 80_000)), words: words("line 3", "close its quote")},
		{name: "a cut gzip", files: files{"a.csv.gz": zipped(long)[:len(zipped(long))-4]}, words: words("a.csv.gz is cut short")},
		{name: "a long line", files: csvOf(clean + strings.Repeat("x", maxLine+1)), words: words("line 4", "1 MiB")},
		{name: "too many columns", files: csvOf(strings.Repeat("x,", maxColumns) + header), words: words("1000 columns")},
		{name: "empty", files: csvOf("\n"), words: words("a.csv is empty")},
		{name: "xls", files: files{"a.xls": clean}, words: words("save it as")},
		{name: "data above the header", files: csvOf(row1 + header + row2), words: words("line 1", "above the header")},
		{name: "totals amid data", files: csvOf(header + row1 + "total,,5,\n" + row2), words: words("line 3", "line 4")},
		{name: "a header twice", files: csvOf("Event ID," + header), words: words("columns 1 and 2")},
		{name: "no such header", keys: "columns: {event_id: Order Nr}", files: csvOf("Order No;occurred_at\n"), words: words(`"Order No"`, "receiver.columns.event_id")},
		{name: "no header at all", files: csvOf(row1), words: words(`no header "event_id"`, `"007"`)},
		{name: "SQL is no header", keys: `columns: {geo: "-geo"}`, files: csvOf(clean), words: words(`no header "-geo"`)},
		{name: "broken SQL", keys: `columns: {geo: "upper(geo"}`, files: csvOf(clean), words: words("brackets")},
		{name: "a file of a glob lacks a column", files: files{"a.csv": "event_id,occurred_at\n", "b.csv": clean}, words: words(`a.csv has no header "amount"`)},
	} {
		e.check(t)
	}
}

func TestShapes(t *testing.T) {
	got, err := read(t, "", csvOf("event_id,occurred_at,status_version,amount\na,2026-07-31T10:00:01.000Z,1.0,12345.6\nb,2026-07-31,18446744073709551615,0.125\n"))
	if err != nil {
		t.Fatal(err)
	}
	for role, want := range map[recon.Role]Shape{recon.OccurredAt: {Time, 0, 3}, recon.StatusVersion: {Meaning: Unsigned}, recon.Amount: {Amount, 5, 3}} {
		if shape := got.Roles[role][0].Column.Shape; shape != want {
			t.Errorf("%s is %+v, want %+v", role, shape, want)
		}
	}
}

// Whatever the bytes, they are read or refused as the user's, and no line that holds an event goes unaccounted for.
func FuzzDelimited(f *testing.F) {
	for _, seed := range []string{row1 + row2, "a,03/04/2026,\"1,234\",\n,,,\nTotal,,1,\nby Ann", "\"a\nb\",1785583202,(1 234),\\N\r\n" + header, "\xff\""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, body string) {
		got, err := read(t, "", csvOf(header+body))
		if err != nil && !errors.Is(err, recon.ErrUsage) {
			t.Fatal(err)
		}
		if err != nil || got.log.multiline.count > 0 {
			return
		}
		lines, log := 0, got.log
		for line := range strings.Lines(body) {
			if strings.TrimRight(line, "\r\n") != "" || len(line) > 1 && !strings.HasSuffix(line, "\n") {
				lines++
			}
		}
		if seen := len(got.rows) + log.titles.count + log.blanks.count + log.headers.count + log.totals.count + log.remarks.count + log.footers.count; seen != lines && log.titles.count == 0 {
			t.Errorf("%d of %d lines are accounted for", seen, lines)
		}
	})
}
