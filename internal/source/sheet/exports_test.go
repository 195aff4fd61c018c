package sheet

import (
	"strings"
	"testing"
)

const (
	noted  = "event_id,occurred_at,geo\n"
	first  = "a,2026-07-03 10:00:05,"
	second = "b,2026-07-31 11:00:05,"
)

func tsvOf(text string) files { return files{"a.tsv": strings.ReplaceAll(text, ",", "\t")} }

// twoRows spells the rows first and second, with these last cells.
func twoRows(a, b string) []string {
	return []string{"a|2026-07-03 10:00:05|" + a, "b|2026-07-31 11:00:05|" + b}
}

func TestQuotes(t *testing.T) {
	for _, e := range []example{
		{name: "an inch mark", files: csvOf(noted + first + "Pan 12\" wide\n" + second + "Lid 9\"\n"), rows: twoRows(`Pan 12" wide`, `Lid 9"`)},
		{name: "JSON in a cell", files: tsvOf(noted + first + `{"k":"v"}` + "\n" + second + "\n"), rows: twoRows(`{"k":"v"}`, "")},
		{
			name: "space after closing quotes", rows: twoRows("x, y", `say "hi" , ok`),
			files: csvOf(noted + "\"a\"\t,\"2026-07-03 10:00:05\"\t,\"x, y\" \n" + second + `"say ""hi"" , ok"` + "\n"),
		},
		{
			name: "an address", files: csvOf(noted + first + "\"1 Main St, Flat 2,\nTown, County, Land\"\n" + second + "\n"),
			rows: twoRows("1 Main St, Flat 2,\nTown, County, Land", ""), words: words("runs over several lines: a.csv line 2"),
		},
		{name: "a lone CR in a cell", files: csvOf(noted + first + "x\ry\n" + second + "\n"), rows: twoRows("x\ry", "")},
		{name: "cut in its last cell", files: csvOf(noted + first + "\n" + second + `"Ber`), words: words("line 3", "not closed")},
		{name: "a swallowed row with no time", files: csvOf(noted + first + "\"x\nb,,y\"\n"), words: words("line 2", "line 3", "quotes: false")},
		{name: "a header that swallows a row", files: csvOf("event_id,occurred_at,\"geo\n" + first + "x\"\n" + second + "\n"), words: words("line 1", "quotes: false")},
	} {
		e.check(t)
	}
}

func TestFooters(t *testing.T) {
	body := noted + first + "x\n" + second + "y\n"
	for _, e := range []example{
		{name: "counts", files: csvOf(body + "\"SF\",2\n\"RF\",2\n"), rows: twoRows("x", "y"), words: words("footer: a.csv line 4 and 1 more")},
		{name: "padded by a spreadsheet", files: csvOf(clean + "Total_Rows,2,,\n"), rows: both, words: words("footer: a.csv line 4")},
		{name: "of no rows", files: csvOf(noted + "Total_Rows,0\n"), rows: []string{}},
		{name: "that counts rows which are not there", files: csvOf(noted + "Total_Rows,2\n"), words: words("line 2", "no row of data")},
		{name: "with no line break", files: csvOf(body + "c,20"), words: words("line 4", "cut short")},
		{name: "a short row with a time", files: csvOf(body + "c,2026-07-31 12:00:00\n"), words: words("line 4", "3 cells, but 2")},
		{name: "amid the rows", files: csvOf(noted + first + "x\nc,5\n" + second + "y\n"), words: words("line 3", "line 4")},
		{name: "rows with another separator", files: csvOf(body + "\nc;2026-07-31 12:00:00;z\n"), words: words("line 5", "3 cells, but 1")},
	} {
		e.check(t)
	}
}

func TestATimeInSeveralColumns(t *testing.T) {
	const keys, top = "timezone: America/New_York, columns: {occurred_at: [Date, Time, Zone]}", "event_id,Date,Time,Zone\n"
	for _, e := range []example{
		{
			name: "a later date tells the order", files: csvOf(top + "a,07/03/2026,06:00:05,EDT\nb,07/31/2026,7:00:05 AM,\nc,,,EDT\n"),
			rows: []string{"a|2026-07-03 10:00:05", "b|2026-07-31 11:00:05", "c|"},
		},
		{
			name: "an hour that comes twice", files: csvOf(top + "a,2026-11-01 00:00:00,01:30:00,EDT\nb,2026-11-01,01:30:00,EST\nc,2026-11-01,01:30:00,+02:00\n"),
			rows: []string{"a|2026-11-01 05:30:00", "b|2026-11-01 06:30:00", "c|2026-10-31 23:30:00"},
		},
		{name: "a time with no date", files: csvOf(top + "a,,06:00:05,\n"), words: words("line 2", "no date")},
		{name: "winter time in summer", files: csvOf(top + "a,2026-07-03,06:00:05,EST\n"), words: words("line 2", "EST is not", "America/New_York")},
		{name: "a part is absent", files: csvOf("event_id,Date,Time\n"), words: words(`no header "Zone"`)},
	} {
		e.keys = keys
		e.check(t)
	}
}

func TestOtherExports(t *testing.T) {
	const priced = "event_id,occurred_at,qty-sold,Price (net),Fee\n" + first + "3,\"0,50\",\n"
	for _, e := range []example{
		{name: "NULL", files: csvOf("event_id,occurred_at,geo,click_id\nNULL,NULL,NULL,NULL\nnull,,Null,NULLS\n"), rows: []string{"|||", "null||Null|NULLS"}},
		{name: "no header, but a title", keys: "header: [event_id, occurred_at, '']", files: csvOf("July\n" + first + "x\n"), rows: []string{"a|2026-07-03 10:00:05"}},
		{name: "no header and no rows", keys: "header: [event_id, occurred_at]", files: csvOf(""), rows: []string{}},
		{name: "a header of another width", keys: "header: [event_id, occurred_at]", files: csvOf(first + "x\n"), words: words("line 1", "2 cells, but 3")},
		{name: "day numbers", files: csvOf(noted + "a,46206.4167,\n"), words: words("line 2", "count of days")},
		{name: "a formula", keys: `columns: {amount: "qty-sold * Price (net) - fee"}`, files: csvOf(priced), rows: []string{"a|2026-07-03 10:00:05|3|0.50|"}},
		{name: "a formula with a slip", keys: `columns: {amount: "qty * Fee"}`, files: csvOf(priced), words: words(`no header "qty"`)},
		{name: "half a formula", keys: `columns: {amount: "Fee *"}`, files: csvOf(priced), words: words("not a whole formula")},
	} {
		e.check(t)
	}
}
